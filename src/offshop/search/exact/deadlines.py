"""How late each operation need ever end, which gives the model's variables their ranges."""

import numpy as np

from offshop.shop import NO_DUE, Objective, Schedule, Shop
from offshop.support.arrays import Ints

ROUNDING_ALLOWANCE = 1 + 1e-9


def latest_ends(known: Schedule, objective: Objective) -> Ints:
    """Finds times by which the operations end in some best schedule, and in the known one."""
    shop, value, horizon = known.shop, objective.value(known) * ROUNDING_ALLOWANCE, _horizon(known.shop)
    deadline = np.full(shop.jobs, horizon)
    # No single term of the objective can cost more than the whole known schedule does.
    for since, rate in (
        (np.zeros(shop.jobs, np.int64), np.full(shop.jobs, objective.makespan)),
        (shop.due, objective.tardiness * shop.weight * (shop.due != NO_DUE)),
        (shop.release, objective.flow_time * shop.weight),
    ):
        limited = rate * (horizon - since) > value
        deadline[limited] = np.minimum(deadline[limited], since[limited] + (value / rate[limited]).astype(np.int64))
    deadline = np.maximum(deadline, known.completion)
    return -shop.precedence.backward(-deadline[shop.operation_job], shop.arc_lengths(shop.shortest, shop.wait))


def _horizon(shop: Shop) -> int:
    """Finds the end of one operation after another, after all downtime. No plan without needless waits is longer."""
    length = shop.option_duration + shop.option_setup + shop.setups.max(initial=0)
    if shop.has_calendars:
        week = shop.clock.week
        week_work = np.array([shop.machine_time(machine).week_work for machine in range(shop.machines)])
        week_work = week_work[shop.option_machine]
        # A step that may not pause can wait a week for its stretch, and a clock change can shorten a shift.
        weeks = (length // week_work + 1 + shop.option_unbroken) * (2 if shop.clock.zone else 1)
        length = np.where(week_work < week, weeks * week, length)
    repaired = max((end for calendar in shop.calendars for _, end in calendar.downtime), default=0)
    begin = max(shop.earliest.max(), shop.pin.max() + 1, shop.available.max(), repaired)
    return int(begin + np.maximum.reduceat(length, shop.first_option[:-1]).sum() + shop.wait.sum())
