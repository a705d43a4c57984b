"""From bookings to operations: repeats go, placeholders lose their time of day, and the rest merge."""

from typing import NamedTuple

import numpy as np

from offshop.formats.cells.numbers import DAY
from offshop.logs.bookings import Bookings
from offshop.shop import InputError
from offshop.support.arrays import Bools, Ints


class Steps(NamedTuple):
    """The bookings that count, by order and then in time."""

    rows: Ints  # their places in the log
    moment: Ints  # the start; for a placeholder, the moment of its day that it is taken to have
    placeholder: Bools
    first: Ints  # (operations + 1,) each operation's first booking


def merge_steps(log: Bookings) -> Steps:
    rows = np.flatnonzero(log.complete)
    _require_order(log, rows)
    work = _kinds(log.job.codes, log.step.codes, log.activity.codes, log.machine.codes)
    rows = rows[np.unique(_kinds(work[rows], log.start[rows], log.end[rows]), return_index=True)[1]]
    work, start, end = work[rows], log.start[rows], log.end[rows]
    placeholder = _placeholders(log.machine.codes[rows], start, end) & log.dated
    moment = _moments(work, start, placeholder)
    order = np.lexsort((work, end - start, moment, log.job.codes[rows]))
    first = np.flatnonzero(np.diff(work[order], prepend=-1, append=-1))
    return Steps(rows[order], moment[order], placeholder[order], first)


def _kinds(*columns: Ints) -> Ints:
    """Numbers the distinct combinations of values, in sorted order."""
    order = np.lexsort(columns[::-1])
    changes = np.any([np.diff(column[order], prepend=0) != 0 for column in columns], axis=0)
    kinds = np.empty(len(order), np.int64)
    kinds[order] = np.cumsum(changes) - changes[0]
    return kinds


def _require_order(log: Bookings, rows: Ints) -> None:
    if not len(rows):
        where = f"{log.place}, row {log.row[0]}" if len(log) else log.place
        raise InputError(f"{where}: no row has an order, a resource, a start and an end; export all four")
    starts = log.start[rows]
    at_midnight = log.dated and not (starts % DAY).any()
    if at_midnight or starts.min() == starts.max():
        raise InputError(
            f"{log.place}, row {log.row[rows[0]]}: every booking starts at "
            f"{'midnight' if at_midnight else 'the same moment'}, so the log does not say in which order the "
            "work ran; export it with the time of day of each start and end"
        )


def _placeholders(machine: Ints, start: Ints, end: Ints) -> Bools:
    """Midnight plus no time or a length that recurs on other days, unless earlier work ends just then."""
    length, at_midnight = end - start, start % DAY == 0
    begins, ends = np.split(_kinds(np.tile(machine, 2), np.concatenate((start, end))), 2)
    suspect = at_midnight & ~np.isin(begins, ends[~at_midnight])
    lengths, days = np.unique(np.unique(np.c_[length, start][suspect], axis=0)[:, 0], return_counts=True)
    return suspect & (np.isin(length, lengths[days > 1]) | (length == 0))


def _moments(work: Ints, start: Ints, placeholder: Bools) -> Ints:
    """A placeholder joins its step's timed work of that day, or else follows all of the day's work."""
    if not placeholder.any():
        return start
    day = _kinds(work, start // DAY)
    latest = np.full(day.max() + 1, -1)
    np.maximum.at(latest, day[~placeholder], start[~placeholder])
    return np.where(placeholder, np.where(latest[day] < 0, start + DAY - 1, latest[day]), start)
