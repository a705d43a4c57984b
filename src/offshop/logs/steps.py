"""From bookings to operations: repeats go, placeholders lose their time of day, and the rest merge."""

from typing import NamedTuple

import numpy as np

from offshop.formats.cells.numbers import DAY
from offshop.logs.bookings import Bookings
from offshop.logs.overlaps import without_overlap
from offshop.shop import InputError
from offshop.support.arrays import Bools, Ints


class Steps(NamedTuple):
    """The bookings that count, by order and then in time."""

    rows: Ints  # their places in the log
    moment: Ints  # when its own work begins; for a placeholder, the moment of its day that it is taken to have
    length: Ints  # without the time that an earlier booking of the step covers
    placeholder: Bools
    first: Ints  # (operations + 1,) each operation's first booking


def merge_steps(log: Bookings) -> Steps:
    """Groups the bookings into operations. Two people on one step at once do not make it longer."""
    rows = np.flatnonzero(log.complete)
    _require_work(log, rows)
    work = _kinds(log.job.codes, log.step.codes, log.activity.codes, log.machine.codes)
    _require_order(log, rows, work)
    rows = rows[np.unique(_kinds(work[rows], log.real_start[rows], log.end[rows]), return_index=True)[1]]
    placeholder = _placeholders(log.machine.codes[rows], log.start[rows], log.end[rows]) & log.dated
    work, offset = work[rows], log.offset[rows]
    start, end = log.start[rows] - offset, log.end[rows] - offset
    timed = np.flatnonzero(~placeholder)
    begins, ends, leader = start.copy(), end.copy(), np.arange(len(rows))
    begins[timed], ends[timed] = without_overlap(work[timed], start[timed], end[timed])
    # The rows are sorted by work and start. One that overlaps its predecessors takes its turn with the first of them.
    leader[timed] = np.maximum.accumulate(np.where(begins[timed] > start[timed], 0, timed))
    turn = _turns(work, log.start[rows] // DAY, start, start[leader], placeholder)
    order = np.lexsort((work, (end - start)[leader], turn, log.job.codes[rows]))
    first = np.flatnonzero(np.diff(work[order], prepend=-1, append=-1))
    moment = np.where(placeholder, turn, begins) + offset
    return Steps(rows[order], moment[order], (ends - begins)[order], placeholder[order], first)


def _kinds(*columns: Ints) -> Ints:
    """Numbers the distinct combinations of values, in sorted order."""
    order = np.lexsort(columns[::-1])
    changes = np.any([np.diff(column[order], prepend=0) != 0 for column in columns], axis=0)
    kinds = np.empty(len(order), np.int64)
    kinds[order] = np.cumsum(changes) - changes[0]
    return kinds


def _require_work(log: Bookings, rows: Ints) -> None:
    if not len(rows):
        where = f"{log.place}, row {log.row[0]}" if len(log) else log.place
        raise InputError(f"{where}: no row has an order, a resource, a start and an end; export all four")
    if (log.start[rows] == log.end[rows]).all():
        raise InputError(
            f"{log.place}, row {log.row[rows[0]]}: every booking ends as it starts, so the log does not say how long "
            "the work took; export it with the date and the time of day of each start and end"
        )


def _require_order(log: Bookings, rows: Ints, work: Ints) -> None:
    starts, one_of_each = log.start[rows], rows[np.unique(work[rows], return_index=True)[1]]
    has_turns = any(len(np.unique(names.codes[one_of_each])) < len(one_of_each) for names in (log.job, log.machine))
    at_midnight = log.dated and not (starts % DAY).any()
    if at_midnight or (has_turns and starts.min() == starts.max()):
        raise InputError(
            f"{log.place}, row {log.row[rows[0]]}: every booking starts at "
            f"{'midnight' if at_midnight else 'the same moment'}, so the log does not say in which order the "
            "work ran; export it with the time of day of each start and end"
        )


def _placeholders(machine: Ints, start: Ints, end: Ints) -> Bools:
    """Marks midnight plus no time or a length that recurs on other days, unless earlier work ends just then."""
    length, at_midnight = end - start, start % DAY == 0
    begins, ends = np.split(_kinds(np.tile(machine, 2), np.concatenate((start, end))), 2)
    suspect = at_midnight & ~np.isin(begins, ends[~at_midnight])
    lengths, days = np.unique(np.unique(np.c_[length, start][suspect], axis=0)[:, 0], return_counts=True)
    return suspect & (np.isin(length, lengths[days > 1]) | (length == 0))


def _turns(work: Ints, date: Ints, start: Ints, turn: Ints, placeholder: Bools) -> Ints:
    """Gives a placeholder the turn of its step's timed work of that day, or else one after all of the day's work."""
    if not placeholder.any():
        return turn
    day = _kinds(work, date)
    latest = np.full(day.max() + 1, -1)
    np.maximum.at(latest, day[~placeholder], turn[~placeholder])
    return np.where(placeholder, np.where(latest[day] < 0, start + DAY - 1, latest[day]), turn)
