"""What a known schedule says about a better one, in the whole numbers that CP-SAT needs."""

import numpy as np

from offshop.shop import NO_DUE, Criterion, Schedule, Shop
from offshop.support.arrays import Ints

FINEST_WEIGHT = 10**6  # steps, in the largest weight


def whole_weights(shop: Shop) -> tuple[Ints, int]:
    """The weights times a scale. Where none makes them whole they are rounded down, so that bounds hold."""
    weight = np.where(shop.due == NO_DUE, 0, shop.weight)
    for scale in (10**power for power in range(19)):
        scaled = weight * scale
        if np.allclose(scaled, scaled.round(), rtol=1e-14, atol=0):
            return scaled.round().astype(np.int64), scale
        if scaled.max() >= FINEST_WEIGHT:
            break
    return scaled.astype(np.int64), scale


def whole_tardiness(schedule: Schedule, weights: Ints) -> int:
    return sum(w * late for w, late in zip(weights.tolist(), schedule.lateness.tolist(), strict=True))


def deadlines(known: Schedule, objective: Criterion, weights: Ints) -> Ints:
    """By job, a time by which it ends in some best schedule, and in the known one."""
    if objective == "makespan":
        return np.full(known.shop.jobs, known.makespan)
    horizon, tardiness = _horizon(known.shop), whole_tardiness(known, weights)
    jobs = zip(known.shop.due.tolist(), weights.tolist(), strict=True)
    return np.array([min(due + tardiness // weight, horizon) if weight else horizon for due, weight in jobs])


def _horizon(shop: Shop) -> int:
    """No schedule without needless waits ends later than one operation after another, after all downtime."""
    week = shop.clock.week
    length = shop.option_duration + shop.setups.max(initial=0)
    if shop.has_calendars:
        open_time = np.array([sum(end - start for start, end in own.shifts) for own in shop.calendars])
        week_work = open_time[shop.option_machine]
        length = np.where(week_work > 0, (length // np.maximum(week_work, 1) + 1) * week, length)
    repaired = max((end for calendar in shop.calendars for _, end in calendar.downtime), default=0)
    begin = max(shop.release.max(), shop.available.max(), repaired)
    return int(begin + np.maximum.reduceat(length, shop.first_option[:-1]).sum())
