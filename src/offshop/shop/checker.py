"""Whether a schedule is feasible. It shares no code with the simulator, so that each tests the other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from offshop.shop.calendar import Calendar
from offshop.shop.model import NO_FAMILY
from offshop.shop.schedule import Schedule
from offshop.support.arrays import Bools, Ints, offsets


class Violation(NamedTuple):
    kind: str
    message: str


def violations(schedule: Schedule, begun: Bools | None = None) -> list[Violation]:
    """Every constraint that the schedule breaks.

    `begun` marks operations whose times are facts from the shop floor. They are not judged themselves, but
    the others must still keep clear of them.
    """
    shop = schedule.shop
    if (stray := np.flatnonzero((schedule.machine < 0) | (schedule.machine >= shop.machines))).size:
        return [Violation("machine", f"{shop.operation_name(op)} is on no known machine") for op in stray.tolist()]
    return [
        Violation(kind, f"{shop.operation_name(operation)} {fault}")
        for rule in (_durations, _job_order, _machine_order)
        for kind, operation, fault in rule(schedule)
        if begun is None or not begun[operation]
    ]


Faults = Iterator[tuple[str, int, str]]


def _durations(schedule: Schedule) -> Faults:
    shop, clock = schedule.shop, schedule.shop.clock
    options = schedule.options()
    for op in np.flatnonzero(options < 0).tolist():
        yield "machine", op, f"cannot run on machine {shop.machine_name(schedule.machine[op])}"
    worked = working_time(schedule, schedule.start, schedule.end)
    needed = shop.option_duration[options]
    for op in np.flatnonzero((options >= 0) & ((worked != needed) | (schedule.end < schedule.start))).tolist():
        has, needs = clock.units(worked[op]), clock.units(needed[op])
        span = f"from {clock.text(schedule.start[op])} to {clock.text(schedule.end[op])}"
        yield "duration", op, f"has {has} of working time {span}, but takes {needs}"
    if shop.has_calendars and (instant := needed == 0).any():
        closed = working_time(schedule, schedule.start, schedule.start + 1) == 0
        for op in np.flatnonzero(instant & closed & (options >= 0)).tolist():
            yield "duration", op, f"takes no time, but its machine is closed at {clock.text(schedule.start[op])}"


def _job_order(schedule: Schedule) -> Faults:
    shop, text = schedule.shop, schedule.shop.clock.text
    first = shop.first_operation[:-1]
    ready = np.concatenate(([0], schedule.end[:-1]))
    ready[first] = shop.release
    for op in np.flatnonzero(schedule.start < ready).tolist():
        starts = f"starts at {text(schedule.start[op])}"
        if op == first[shop.operation_job[op]]:
            yield "release", op, f"{starts}, before its release at {text(ready[op])}"
        else:
            yield (
                "precedence",
                op,
                f"{starts}, before step {shop.step_name(op - 1)} ends at {text(ready[op])}",
            )


def _machine_order(schedule: Schedule) -> Faults:
    shop, text = schedule.shop, schedule.shop.clock.text
    order = np.lexsort((schedule.rank, schedule.end, schedule.start, schedule.machine))
    follows = schedule.machine[order[1:]] == schedule.machine[order[:-1]]
    previous = np.full(shop.operations, -1)
    previous[order[1:][follows]] = order[:-1][follows]
    free = np.where(previous < 0, shop.available[schedule.machine], schedule.end[previous])
    if (schedule.start < free).any():
        yield from _overlaps(schedule, order)
    if not shop.has_setups:
        return
    before = np.where(previous < 0, shop.first_family[schedule.machine], shop.family[previous])
    needed = shop.setups[shop.setup_table[schedule.machine], before, shop.family]
    needed[(before == NO_FAMILY) | (shop.family == NO_FAMILY)] = 0
    # A plan without setup times has setup_start = start, and then the whole gap counts.
    stated = schedule.setup_start != schedule.start
    begin = np.where(stated, np.maximum(schedule.setup_start, free), free)
    short = (working_time(schedule, begin, schedule.start) < needed) & (schedule.start >= free)
    for op in np.flatnonzero(short).tolist():
        span = f"from {text(begin[op])} to {text(schedule.start[op])}"
        yield "setup", op, f"needs a setup of {shop.clock.units(needed[op])}, which does not fit {span}"


def _overlaps(schedule: Schedule, order: Ints) -> Faults:
    shop, text = schedule.shop, schedule.shop.clock.text
    machine, holder, free = -1, "", 0
    for op in order:
        if schedule.machine[op] != machine:
            machine = schedule.machine[op]
            holder, free = "is not available", shop.available[machine]
        if schedule.start[op] < free:
            place = f"at {text(schedule.start[op])} on machine {shop.machine_name(machine)}"
            yield "overlap", op, f"starts {place}, which {holder} until {text(free)}"
        if schedule.end[op] > free:
            holder, free = f"runs {shop.operation_name(op)}", schedule.end[op]


def working_time(schedule: Schedule, start: Ints, end: Ints) -> Ints:
    """For each operation, how long its machine works between the two times."""
    shop = schedule.shop
    worked = end - start
    if shop.has_calendars:
        by_machine = np.argsort(schedule.machine, kind="stable")
        first = offsets(np.bincount(schedule.machine, minlength=shop.machines))
        for machine, calendar in enumerate(shop.calendars):
            ops = by_machine[first[machine] : first[machine + 1]]
            until = worked_until(calendar, shop.clock.week, np.stack((start[ops], end[ops])))
            worked[ops] = until[1] - until[0]
    return worked


def worked_until(calendar: Calendar, week: int, times: Ints) -> Ints:
    """A running count of working time, of which only differences have a meaning."""
    shifts = np.array(calendar.shifts or [(0, week)])

    def on_shift(moments: Ints) -> Ints:
        weeks, rest = np.divmod(moments, week)
        return weeks * np.diff(shifts).sum() + _covered(shifts, rest)

    counted = on_shift(times)
    return counted - _covered(on_shift(np.array(calendar.downtime)), counted) if calendar.downtime else counted


def _covered(spans: Ints, times: Ints) -> Ints:
    """How much of the sorted spans lies before each time."""
    lengths = spans[:, 1] - spans[:, 0]
    last = np.maximum(np.searchsorted(spans[:, 0], times, side="right") - 1, 0)
    return offsets(lengths)[last] + np.clip(times - spans[last, 0], 0, lengths[last])
