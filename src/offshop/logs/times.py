"""Reads when each row of a log starts and ends."""

import re
from typing import NamedTuple

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.dates import TIME_OF_DAY, time_of_day
from offshop.formats.cells.moments import (
    DATE,
    DATE_TIME,
    Moments,
    moments_in_order,
    refuse_stray_numbers,
    seem_serials,
)
from offshop.formats.cells.numbers import BLANK, DAY, GRAINS, HOUR, by_row, is_number
from offshop.formats.cells.table import Table
from offshop.support.arrays import Bools, Ints

NEVER_CLOSED = 31 * DAY  # an end so long after the log's last start stands for none
LONGEST_BOOKING = 366 * DAY
UNIX_TIMES = range(10**9, 4 * 10**9)  # 2001 to 2096


class Times(NamedTuple):
    """The rows' starts and ends. Either column is empty where the log lacks it."""

    start: Moments
    end: Moments

    @property
    def dated(self) -> bool:
        return bool(self.start.dated.any() or self.end.dated.any())

    @property
    def has_lengths(self) -> bool:
        start, end = self.start.real(), self.end.real()
        return bool(((start != BLANK) & (end != BLANK) & (start != end)).any())


def is_filled(column: Column) -> bool:
    return any(column.texts)


def read_times(table: Table, order: str | None) -> Times:
    """Reads the columns for start and end. In an event log, the one time of each row may be either."""
    start_day = table["start_date"] if is_filled(table["start_date"]) else table["date"]
    end_day = table["end_date"] if is_filled(table["end_date"]) else start_day
    starts, ends = table["start"], table["end"]
    if not any(is_filled(table[name]) for name in ("start", "end", "end_date")):
        starts = table["timestamp"]
    start = _stamps(starts, start_day, order)
    if end_day is start_day and not is_filled(ends):
        end = moments_in_order(ends, False, order)
    else:
        same_days = end_day is start_day and is_filled(starts) and _holds_times_of_day(ends, end_day)
        end = _stamps(ends, end_day, order, start if same_days else None)
    refuse_stray_numbers([start, end], None)
    for found in (start, end):
        found.column.refuse((found.values != BLANK) & (found.values < 0), "is negative; count from 0")
    _refuse_numbered_dates(start)
    if (start.kinds == DATE_TIME).any() and (end.kinds == DATE).any() and not (end.kinds == DATE_TIME).any():
        end.column.fault(int(end.dated.argmax()), "the ends have no time of day; export the log with it")
    return Times(start, end)


def _refuse_numbered_dates(start: Moments) -> None:
    """Refuses a spreadsheet's days and Unix seconds, which would pass for minutes."""
    rows = np.flatnonzero((start.values != BLANK) & ~start.dated)
    units = start.values[rows] // GRAINS
    if rows.size and (seem_serials(start) or ((units >= UNIX_TIMES.start) & (units < UNIX_TIMES.stop)).all()):
        start.column.fault(
            rows[0], "the times seem to be dates saved as numbers; format them as dates, or count from 0"
        )


def booking_ends(times: Times) -> Ints:
    """Returns each end as its start plus the time that really passed, or BLANK for a booking that was never closed."""
    start, end = times
    given = (start.values != BLANK) & (end.values != BLANK)
    if times.dated:
        given &= end.values <= start.values.max() + NEVER_CLOSED
    length = np.where(given, end.real() - start.real(), 0)
    if not end.column.faults.count:  # dates that were misread would seem to run backwards
        remedy = "correct it, or empty it to skip the row"
        end.column.refuse(length < 0, f"is before the booking's start; {remedy}")
        end.column.refuse(times.dated & (length > LONGEST_BOOKING), f"is over a year after the start; {remedy}")
    return np.where(given, start.values + length, BLANK)


def utc_offsets(found: Moments) -> Ints:
    """Returns how far the wall clock is ahead of real time in each row, which without a zone is 0."""
    return found.values - found.real()


def _holds_times_of_day(times: Column, days: Column) -> bool:
    return is_filled(days) and any(TIME_OF_DAY.fullmatch(text.lower()) or is_number(text) for text in times.texts[:5])


def _times_of_day(times: Column) -> Ints:
    """Reads a column of times. Among the likes of 0930 or 093000, a shorter number has lost its leading zeros."""
    digits = max((len(text) for text in times.texts if text.isdecimal()), default=0)
    width = 6 if digits > 4 else 4

    def read(text: str) -> int:
        if digits > 2 and text.isdecimal() and len(text) <= width:
            text = ":".join(text.zfill(width)[at : at + 2] for at in range(0, width, 2))
        return time_of_day(text)

    return by_row(times, read, required=False)


def _refuse_missing_pm(ends: Column, fits_afternoon: Bools) -> None:
    """Refuses the end of `11:00` to `1:30`, unless other ends show that the clock has 24 hours."""
    if fits_afternoon.any() and not any(re.match(r"1[3-9]:|2\d:|0\d?:", text) for text in ends.texts):
        is_bare = np.array([bool(re.fullmatch(r"\d\d?(:\d\d){0,2}", text)) for text in ends.texts])
        reason = "could be that afternoon or the next morning; add am or pm, or use the 24-hour clock, as in 01:30"
        ends.refuse(fits_afternoon & is_bare[ends.codes], reason)


def _stamps(times: Column, days: Column, order: str | None, after: Moments | None = None) -> Moments:
    """Reads one column, or a date beside a time of day. `after` is a start that shares the date."""
    if not _holds_times_of_day(times, days):
        return moments_in_order(times if is_filled(times) else days, False, order).without_placeholders()
    day = moments_in_order(days, False, order).without_placeholders()
    time = _times_of_day(times)
    given = (day.values != BLANK) & (time != BLANK)
    values = np.where(given, day.values // DAY * DAY + time, BLANK)
    if after is not None:
        crosses_midnight = given & (values < after.values)
        _refuse_missing_pm(times, crosses_midnight & (values + DAY // 2 > after.values) & (time >= HOUR))
        values += DAY * crosses_midnight
    return Moments(times, values, np.where(day.dated, DATE_TIME, day.kinds))
