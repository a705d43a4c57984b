"""What has happened: the work that has finished or is running, and when the latter will end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import kernel
from offshop.dispatch.placing import place
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.timing import timed
from offshop.formats import NOT_GIVEN, Progress
from offshop.shop import Calendar, InputError, Schedule
from offshop.support.arrays import Bools, Ints


class Past(NamedTuple):
    actual: Schedule  # only the entries that the masks mark have a meaning
    begun: Bools
    setting_up: Bools  # not begun, but the machine has started on its setup


def as_planned(old: Schedule, now: int, source: str) -> Past:
    """The old plan has run until now, except where downtime that it did not allow for has held it up."""
    shop, actual = old.shop, _copy(old)
    if (lost := np.flatnonzero((old.rank >= 0) & (old.machine < 0) & (old.start < now))).size:
        raise InputError(
            f"{source}: {shop.operation_name(lost[0])} began on a machine that the shop lacks; "
            "keep the machine in the shop, and give it downtime"
        )
    touched = (old.machine >= 0) & (np.minimum(old.setup_start, old.start) < now)
    if any(calendar.downtime for calendar in shop.calendars):
        order = actual.order()
        _hold_up(actual, order[touched[order]])
    begun = touched & (actual.start < now)
    _require_earlier_steps(actual, begun, source)
    return Past(actual, begun, touched & ~begun & (actual.setup_start < now))


def _hold_up(actual: Schedule, order: Ints) -> None:
    """Delays, in place, the work that downtime has cut short, and whatever then had to wait for it."""
    shop, options = actual.shop, actual.options()
    standard = timed(shop, options[order][options[order] >= 0])
    setup, setup_cut = _work(actual, standard, "setup_start", "start")
    duration, duration_cut = _work(actual, standard, "start", "end")
    job_ready: dict[int, int] = {}
    machine_free: dict[int, int] = {}
    for op in order.tolist():
        job, machine = int(shop.operation_job[op]), int(actual.machine[op])
        free = max(actual.setup_start[op], machine_free.get(machine, NOT_GIVEN))
        ready = max(actual.start[op], job_ready.get(job, NOT_GIVEN))
        if setup_cut[op] or duration_cut[op] or free > actual.setup_start[op] or ready > actual.start[op]:
            times = _placed(floor_of(shop), machine, free, ready, setup[op], duration[op])
            actual.setup_start[op], actual.start[op], actual.end[op] = times
            job_ready[job] = machine_free[machine] = times[2]


def _work(actual: Schedule, standard: Schedule, since: str, until: str) -> tuple[Ints, Bools]:
    """The work between two of each operation's times, and whether downtime has cut it short.

    Any other difference from the standard time is kept, as it may come from an earlier progress table.
    """
    shop, span = actual.shop, (getattr(actual, since), getattr(actual, until))
    unbroken = replace(shop, calendars=tuple(Calendar(calendar.shifts) for calendar in shop.calendars))
    needed = standard.working_time(getattr(standard, since), getattr(standard, until))
    worked = actual.working_time(*span)
    cut = (worked < needed) & (needed <= replace(actual, shop=unbroken).working_time(*span))
    return np.where(cut, needed, worked), cut


def as_reported(old: Schedule, progress: Progress, now: int, source: str) -> Past:
    """The progress table alone says what has happened."""
    shop, actual, ops = old.shop, _copy(old), progress.operation
    if (ahead := np.flatnonzero(np.maximum(progress.start, progress.end) > now)).size:
        name, text = shop.operation_name(ops[ahead[0]]), shop.clock.text(now)
        raise InputError(f"{source}: {name} starts or ends after now ({text}); running work has no end")
    on_plan = (old.machine[ops] == progress.machine) & (old.start[ops] == progress.start)
    actual.setup_start[ops] = np.where(on_plan, old.setup_start[ops], progress.start)
    actual.machine[ops], actual.start[ops] = progress.machine, progress.start
    actual.end[ops] = np.where(progress.end == NOT_GIVEN, now, progress.end)
    begun = np.isin(np.arange(shop.operations), ops)
    _require_earlier_steps(actual, begun, source)
    _resume(actual, progress, now, source)
    return Past(actual, begun, np.zeros_like(begun))


def _resume(actual: Schedule, progress: Progress, now: int, source: str) -> None:
    """Ends running work, in place. Where several share a machine, they finish one after another."""
    shop, options = actual.shop, actual.options()
    done, free = actual.working_time(actual.start, actual.end), [now] * shop.machines
    rows = np.argsort(progress.start, kind="stable")
    for row in rows[progress.end[rows] == NOT_GIVEN].tolist():
        op, machine, left = progress.operation[row], progress.machine[row], progress.remaining[row]
        if left == NOT_GIVEN and options[op] < 0:
            raise InputError(
                f"{source}: {shop.operation_name(op)} runs on machine {shop.machine_name(machine)}, "
                "where it has no duration; say how much is `remaining`"
            )
        left = shop.option_duration[options[op]] - done[op] if left == NOT_GIVEN else left
        if left > 0:
            actual.end[op] = free[machine] = _placed(floor_of(shop), machine, free[machine], now, 0, left)[2]


def _require_earlier_steps(actual: Schedule, begun: Bools, source: str) -> None:
    shop = actual.shop
    if (skipped := np.flatnonzero(~begun[:-1] & begun[1:] & (np.diff(shop.operation_job) == 0))).size:
        name, step = shop.operation_name(skipped[0] + 1), shop.step_name(skipped[0])
        raise InputError(f"{source}: {name} has begun, but step {step} before it has not")


def _copy(old: Schedule) -> Schedule:
    times = (old.start.copy(), old.end.copy(), old.setup_start.copy())
    return Schedule(old.shop, np.maximum(old.machine, 0), *times, old.rank)


@kernel
def _placed(floor: Floor, machine: int, free: int, ready: int, setup: int, work: int) -> tuple[int, int, int]:
    return place(floor, machine, free, ready, setup, work)
