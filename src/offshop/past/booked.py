"""The past as the floor has booked it."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from offshop.past.facts import NOT_GIVEN, Facts, Progress
from offshop.shop import InputError, Status
from offshop.shop.model import ROUNDING, share_of

OVERRUN_SHARE = 0.2  # of its duration is taken to be left of work that has had all of it and still runs


class Booking(NamedTuple):
    operation: int
    machine: int
    start: int
    end: int
    remaining: int
    pieces: float


def enter_bookings(facts: Facts, progress: Progress, source: str) -> None:
    """Adds the bookings to what the old plan has as begun. Nothing else has."""
    shop = facts.shop
    if (ahead := np.flatnonzero(np.maximum(progress.start, progress.end) > facts.now)).size:
        name, now = shop.operation_name(progress.operation[ahead[0]]), shop.clock.text(facts.now)
        raise InputError(f"{source}: {name} starts or ends after now ({now}); running work has no end")
    order = np.lexsort((progress.end == NOT_GIVEN, progress.start, progress.operation))
    bookings = map(Booking, *(column[order].tolist() for column in progress))
    for operation, own in groupby(bookings, key=lambda booking: booking.operation):
        _enter(facts, operation, list(own), source)
    _complete_earlier_steps(facts)
    for operation in np.flatnonzero(facts.status == Status.RUNNING).tolist():
        if operation not in facts.left:  # the old plan has it running, and nobody has reported its end
            facts.left[operation] = _left(facts, operation, facts.worked(operation, facts.now))


def _enter(facts: Facts, operation: int, bookings: list[Booking], source: str) -> None:
    first, last = bookings[0], bookings[-1]
    is_open, end = last.end == NOT_GIVEN, max(booking.end for booking in bookings)
    goes_on = facts.begun[operation] and first.start > facts.start[operation]  # the file lacks its first bookings
    if goes_on and facts.done[operation] and not is_open and end == facts.end[operation]:
        return
    goes_on = goes_on and facts.work_done_at[operation] != NOT_GIVEN
    start = facts.start[operation] if goes_on else first.start
    has_rest = is_open or last.remaining > 0 or (last.remaining == NOT_GIVEN and not math.isnan(last.pieces))
    left = 0
    if has_rest and last.remaining != NOT_GIVEN:
        left = last.remaining
    elif has_rest:
        if is_open and facts.option(operation, last.machine) < 0:
            raise InputError(
                f"{source}: {facts.shop.operation_name(operation)} runs on machine "
                f"{facts.shop.machine_name(last.machine)}, where it has no duration; say how much is `remaining`"
            )
        left = _left_after(facts, bookings, goes_on)
    if not left:
        facts.enter(operation, Status.DONE, last.machine, start, facts.now if is_open else end)
        return
    is_as_planned = last.machine == facts.machine[operation] and start == facts.start[operation]
    facts.enter(operation, Status.RUNNING, last.machine, start, facts.end[operation] if is_as_planned else start)
    facts.left[operation] = left
    if last.remaining != NOT_GIVEN:
        facts.stated.add(operation)
    if not is_open:
        facts.interrupted.add(operation)


def _left_after(facts: Facts, bookings: list[Booking], goes_on: bool) -> int:
    """Finds what the bookings leave of a run on the last one's machine: by their pieces, or else by their time."""
    shop, operation, last = facts.shop, bookings[0].operation, bookings[-1]

    def option_on(machine: int) -> int:
        option = facts.option(operation, machine)
        return option if option >= 0 else int(shop.first_option[operation])

    run, fixed = (int(times[option_on(last.machine)]) for times in (shop.option_duration, shop.option_fixed))
    fixed *= fixed < run  # a run with no time for each piece is spread over them
    a_piece = (run - fixed) / (shop.quantity[operation] or 1)
    had, since = (float(facts.work_done[operation]), facts.work_done_at[operation]) if goes_on else (0.0, NOT_GIVEN)
    ends = [
        min(after.start for after in bookings if after.start > one.start or after is last)
        if one.end == NOT_GIVEN
        else one.end
        for one in bookings[:-1]
    ]
    for booking, end in zip(bookings, [*ends, facts.now if last.end == NOT_GIVEN else last.end], strict=True):
        if end <= since:
            continue
        start, option = max(booking.start, since), option_on(booking.machine)
        if not math.isnan(booking.pieces) and (booking.pieces or booking.end != NOT_GIVEN):
            uncounted = (end - start) / (end - booking.start) if start > booking.start else 1
            had = max(had, fixed * (booking.pieces > 0)) + a_piece * booking.pieces * uncounted
        elif own_run := int(shop.option_duration[option]):
            had += _work_in(facts, option, booking.machine, (start, end), had / max(run, 1) * own_run) * run / own_run
    if math.isnan(last.pieces):
        return _left(facts, operation, had, run)
    return 0 if run - had < a_piece / 2 and last.pieces else _left(facts, operation, had, run)


def _work_in(facts: Facts, option: int, machine: int, span: tuple[int, int], had: float) -> int:
    """Counts the working time in a span. The attended share of a run goes on only while someone is at work."""
    shop, (start, end) = facts.shop, span
    attended = max(int(share_of(shop.option_duration[option], shop.attendance[machine]) - had), 0)
    staffed = shop.staffed_time(machine)
    if shop.attendance[machine] == 1 or staffed.work_between(start, end) <= attended > 0:
        return staffed.work_between(start, end)
    return attended + shop.machine_time(machine).work_between(staffed.after_work(start, attended), end)


def _left(facts: Facts, operation: int, had: float, run: int | None = None) -> int:
    run = facts.duration(operation) if run is None else run
    left = math.ceil((run - had) * ROUNDING)
    return left if left > 0 else max(math.ceil(OVERRUN_SHARE * run), 1)


def _complete_earlier_steps(facts: Facts) -> None:
    """Ends the steps before one that has begun. One may still run if it passes on batches, or says what remains."""
    shop, order = facts.shop, facts.shop.precedence.order
    before, after = shop.precedence.arcs.T
    if not (facts.begun[after] & ~facts.done[before]).any():
        return
    for operation in order[::-1].tolist():
        if facts.status[operation] == Status.PLANNED:
            continue
        for other in shop.precedence.before(operation).tolist():
            status, end = facts.status[other], int(facts.start[operation])
            if status == Status.RUNNING:
                overlaps = shop.transfer[other] and facts.status[operation] == Status.RUNNING
                if not overlaps and other not in facts.stated:
                    start = int(facts.start[other])
                    facts.enter(other, Status.DONE, facts.machine[other], start, max(start, end))
            elif status == Status.PLANNED:
                machine, start = int(facts.machine[other]), end
                if machine < 0:
                    machine = int(shop.option_machine[shop.first_option[other]])
                elif facts.end[other] <= end:
                    start, end = int(facts.start[other]), int(facts.end[other])
                facts.enter(other, Status.DONE, machine, start, end)
