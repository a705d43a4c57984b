"""Taking the needless waits out of a solution, without changing any of its choices."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from offshop.dispatch.timing import timed
from offshop.shop import NO_PIN, InputError, Schedule, Trait, violations
from offshop.support.arrays import Ints


def as_early_as_possible(schedule: Schedule) -> Schedule | None:
    """Has the simulator time the same machines and orders. It is None if that leaves no way to keep the pins."""
    shop, options, order = schedule.shop, schedule.options(), schedule.shop.precedence.repaired(schedule.order())
    if Trait.PINS not in shop.traits:
        return timed(shop, options[order])
    found = []
    with suppress(InputError):
        # Left to itself, the simulator would pick a pin's machine, and fill the gap before it.
        settled = shop.with_options(options, step_release=np.maximum(shop.step_release, _pin_passed(schedule)))
        found.append(replace(timed(settled, order), shop=shop))
    # It cannot reach every plan with pins, such as one in which other work shortens a pin's changeover.
    if not found or (found[0].end > schedule.end).any():
        found.insert(0, replace(schedule, rank=np.argsort(order), setup_start=_setup_starts(schedule)))
    return next((one for one in found if not violations(one)), None)


def _pin_passed(schedule: Schedule) -> Ints:
    """Finds, for each operation, the start of the last pin before it on its machine, or 0."""
    turns, passed = schedule.turns(), np.zeros(schedule.shop.operations, np.int64)
    for operation in turns.order.tolist():
        if (previous := turns.previous[operation]) >= 0:
            pin = schedule.shop.pin[previous]
            passed[operation] = passed[previous] if pin == NO_PIN else pin
    return passed


def _setup_starts(schedule: Schedule) -> Ints:
    setup, starts = schedule.turns().setup, schedule.start.copy()
    counts = schedule.worked(schedule.machine, schedule.start) - setup
    for operation in np.flatnonzero(setup).tolist():
        starts[operation] = schedule.shop.machine_time(schedule.machine[operation]).moment(counts[operation])
    return starts
