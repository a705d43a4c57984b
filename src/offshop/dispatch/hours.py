"""Calendars as kernels see them: tables in which a time, or a count of working time, is found in constant time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout, records
from offshop.shop.open_time import FAR, OpenTime
from offshop.support.arrays import Ints

ALWAYS_OPEN = 0  # the number of that calendar

# An index cuts the range of a sorted column into buckets of 2**shift, and holds the first span of each.
INDEX = layout(origin=int, shift=int, first=int, last=int, since=int, until=int, period=int)
CALENDAR = layout(by_time=INDEX, by_work=INDEX)
SPAN = layout(start=int, end=int, before=int, after=int)  # before, after: the working time up to its start and end


class Hours(NamedTuple):
    calendars: Records
    spans: Records
    buckets: Ints


@lru_cache(maxsize=64)
def hours_of(calendars: tuple[OpenTime, ...]) -> Hours:
    table, spans, buckets = records(CALENDAR, len(calendars)), [], []
    first_span = first_bucket = 0
    for row, time in zip(table, calendars, strict=True):
        after = time.before + (time.end - time.start)
        spans.append(records(SPAN, len(after), start=time.start, end=time.end, before=time.before, after=after))
        work_range = np.where(
            [time.since == -FAR, time.until == FAR], [-FAR, FAR], time.worked(np.array([time.since, time.until]))
        )
        for name, keys, folding in (
            ("by_time", time.end, (time.since, time.until, time.week)),
            ("by_work", after, (*work_range, time.week_work)),
        ):
            origin, top = keys[0], keys[time.end < FAR].max(initial=keys[0])
            shift = int((top - origin) // (4 * len(keys))).bit_length()
            firsts = np.searchsorted(keys, origin + (np.arange(((top - origin) >> shift) + 1) << shift))
            row[name] = (origin, shift, first_bucket, len(firsts) - 1, *folding)
            buckets.append(first_span + firsts)
            first_bucket += len(firsts)
        first_span += len(after)
    return Hours(table, np.concatenate(spans), np.concatenate(buckets))


@inlined
def _weeks_outside(index: Record, key: int) -> int:
    if key >= index.until:
        return (key - index.until) // index.period + 1
    return (key - index.since) // index.period if key < index.since else 0


@inlined
def _first_guess(hours: Hours, index: Record, key: int) -> np.uint64:
    return np.uint64(hours.buckets[np.uint64(index.first + min(max(key - index.origin, 0) >> index.shift, index.last))])


@inlined
def _span_at(hours: Hours, calendar: int, time: int) -> tuple[int, int, int]:
    """Finds the start, end and earlier working time of the first open span that ends after a time."""
    row = hours.calendars[np.uint64(calendar)]
    weeks = _weeks_outside(row.by_time, time)
    skipped = weeks * row.by_time.period
    at = _first_guess(hours, row.by_time, time - skipped)
    while hours.spans[at].end <= time - skipped:
        at += np.uint64(1)
    span = hours.spans[at]
    return span.start + skipped, span.end + skipped, span.before + weeks * row.by_work.period


@inlined
def open_span(hours: Hours, calendar: int, time: int) -> tuple[int, int]:
    """Finds the first open moment from a time on, and when the calendar next closes."""
    start, end, _ = _span_at(hours, calendar, time)
    return max(start, time), end


@inlined
def worked(hours: Hours, calendar: int, time: int) -> int:
    """Counts the working time from tick 0 to a time."""
    start, _, before = _span_at(hours, calendar, time)
    return before + max(time - start, 0)


@inlined
def moment(hours: Hours, calendar: int, work: int) -> int:
    """Finds when the tick of work that follows such a count is done."""
    row = hours.calendars[np.uint64(calendar)]
    weeks = _weeks_outside(row.by_work, work)
    work -= weeks * row.by_work.period
    at = _first_guess(hours, row.by_work, work)
    while hours.spans[at].after <= work:
        at += np.uint64(1)
    return weeks * row.by_time.period + hours.spans[at].start + work - hours.spans[at].before


@inlined
def after_work(hours: Hours, calendar: int, time: int, work: int) -> int:
    """Finds when so much work, begun at a time, is done."""
    start, end, before = _span_at(hours, calendar, time)
    if work == 0 or (start <= time and time + work <= end):
        return time + work
    return moment(hours, calendar, before + max(time - start, 0) + work - 1) + 1


@inlined
def before_work(hours: Hours, calendar: int, time: int, work: int) -> int:
    """Finds the last moment at which so much work can begin and be done by a time."""
    start, _, before = _span_at(hours, calendar, time)
    if work == 0 or start <= time - work:
        return time - work
    return moment(hours, calendar, before + max(time - start, 0) - work)


@compiled
def place_in_hours(hours: Hours, calendar: int, request: tuple[int, int, int, int]) -> tuple[int, int, int]:
    """Finds the earliest (setup start, start, end) on a machine with a calendar, for (free, ready, setup, run)."""
    free, ready, setup, run = request
    begin = max(free, ready - setup)
    opens, closes, before = _span_at(hours, calendar, begin)
    if opens <= begin and begin + setup + run < closes:  # most work fits the shift in which it could begin
        return begin, begin + setup, begin + setup + run
    work = before + max(begin - opens, 0) + setup
    if setup and ready > free:
        work = max(worked(hours, calendar, ready), worked(hours, calendar, free) + setup)
    start = moment(hours, calendar, work)
    setup_start = moment(hours, calendar, work - setup) if setup else start
    return setup_start, start, moment(hours, calendar, work + run - 1) + 1 if run else start
