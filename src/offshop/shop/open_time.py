"""A calendar written out as the spans in which it is open, so that working time can be counted and looked up."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from offshop.shop.calendar import ALWAYS, Calendar, Span
from offshop.shop.clock import Clock
from offshop.support.arrays import Ints, members, offsets
from offshop.support.errors import InputError
from offshop.support.limits import MAX_OPEN_SPANS

FAR = 2**60  # further from tick 0 than any time
LEAST_WEEKS = 26  # written out, since a later time costs a division to look up
ZONE_WEEKS = 20 * 52  # for which clock changes are followed, on either side of tick 0
MARGIN_WEEKS = 3  # of plain weeks at each end, into which earlier and later times are folded


@dataclass(frozen=True, eq=False)
class OpenTime:
    """Sorted spans that neither touch nor overlap. Before `since` and from `until` on, every week is like the next."""

    start: Ints
    end: Ints
    since: int
    until: int
    week: int
    week_work: int  # the open time in such a week

    @cached_property
    def before(self) -> Ints:
        """The open time from tick 0 to each span's start."""
        return offsets(self.end - self.start)[:-1] - np.clip(-self.start, 0, self.end - self.start).sum()

    def worked(self, times: Ints) -> Ints:
        """Counts the open time from tick 0 to each time."""
        weeks = _periods_outside(times, self.since, self.until, self.week)
        times = times - weeks * self.week
        span = np.minimum(np.searchsorted(self.end, times), len(self.end) - 1)
        return weeks * self.week_work + self.before[span] + np.maximum(times - self.start[span], 0)

    def moment(self, work: Ints) -> Ints:
        """Finds when the tick of work that follows each such count is done."""
        since, until = self.worked(np.array([self.since, self.until]))
        weeks = _periods_outside(work, since, until, self.week_work) if self.week_work else 0 * work
        work = work - weeks * self.week_work
        span = np.maximum(np.searchsorted(self.before, work, side="right") - 1, 0)
        return weeks * self.week + self.start[span] + work - self.before[span]

    def next_span(self, time: int) -> Span:
        """Finds the first open moment from a time on, and the end of its span."""
        weeks = max((time - self.until) // self.week + 1, 0) + min((time - self.since) // self.week, 0)
        shift = int(weeks * self.week)
        span = min(int(self.end.searchsorted(time - shift, side="right")), len(self.end) - 1)
        return max(int(self.start[span]) + shift, int(time)), int(self.end[span]) + shift

    def work_between(self, since: int, until: int) -> int:
        first, last = self.worked(np.array([since, until])).tolist()
        return max(last - first, 0)

    def after_work(self, time: int, work: int) -> int:
        """Finds when so much work, begun at a time, is done."""
        return int(self.moment(self.worked(np.array(time)) + work - 1)) + 1 if work else int(time)

    def between(self, first: int, last: int) -> Ints:
        """Lists the open spans between two times, as rows of start and end."""
        spans = np.column_stack((self.start, self.end))
        if first < self.since or last > self.until:
            plain = _clipped(spans, self.until - self.week, self.until) % self.week
            plain[plain[:, 1] == 0, 1] = self.week
            early = _clipped(spans, self.since, self.since + self.week) - self.since
            later = _repeated(plain, self.week, np.array([[max(self.until, first), last]]))
            earlier = _repeated(early, self.week, np.array([[first, min(self.since, last)]]))
            spans = _covered(earlier, _clipped(spans, self.since, self.until), later)
        return _clipped(spans, first, last)

    def plain_week(self) -> Ints:
        """Lists the spans that begin in a week after all dated changes. One that never ends lasts until `FAR`."""
        chosen = (self.start >= self.until - self.week) & (self.start < self.until) | (self.end == FAR)
        return np.column_stack((self.start, self.end))[chosen]


@lru_cache(maxsize=4096)
def open_time(clock: Clock, calendar: Calendar = ALWAYS, crew: frozenset[Calendar] = frozenset()) -> OpenTime:
    """Writes out when a calendar is open and, if there is a crew, at least one of the crew's calendars is too."""
    week, calendars = clock.week, (calendar, *crew)
    dated = [tick for one in calendars for span in one.downtime + one.overtime for tick in span]
    if any(one.shifts for one in calendars):
        weeks = (-ZONE_WEEKS, ZONE_WEEKS) if clock.zone and clock.origin else (0, LEAST_WEEKS)
        first = (min(weeks[0], min(dated, default=0) // week) - MARGIN_WEEKS) * week
        last = (max(weeks[1], max(dated, default=0) // week + 1) + MARGIN_WEEKS + 1) * week
        since, until = first + week, last - 2 * week
    else:
        first, last = since, until = -FAR, FAR
    spans = _open_spans(clock, calendar, np.array([[first, last]]))
    if crew:
        outside_downtime = _without(np.array([[first, last]]), calendar.downtime)
        spans = _covered(spans, _covered(*(_open_spans(clock, one, outside_downtime) for one in crew)), at_least=2)
    final_week = _clipped(spans, until - week, until)
    week_work = int((final_week[:, 1] - final_week[:, 0]).sum())
    if week_work == week:
        spans[-1, 1] = until = FAR
    elif week_work == 0:  # a last span that is never reached spares each look-up a test
        spans, until = np.vstack((spans, [FAR, FAR + 1])), FAR
    if spans[0, 0] > since + week or (spans[0, 0] <= since and spans[0, 1] >= since + week):
        since = -FAR
        spans[0, 0] = -FAR if spans[0, 0] == first else spans[0, 0]
    return OpenTime(spans[:, 0].copy(), spans[:, 1].copy(), since, until, week, week_work)


def _open_spans(clock: Clock, calendar: Calendar, ranges: Ints) -> Ints:
    ranges = _without(ranges, calendar.downtime)
    if not calendar.shifts and not calendar.overtime:
        return ranges
    regular = np.empty((0, 2), np.int64)
    if calendar.shifts:
        # A week more on each side, because a clock change may move a shift into a range.
        regular = _by_the_wall_clock(clock, _repeated(np.array(calendar.shifts), clock.week, ranges, spare_weeks=1))
    return _covered(_covered(regular, _rows(calendar.overtime)), ranges, at_least=2)


def _repeated(shifts: Ints, week: int, ranges: Ints, spare_weeks: int = 0) -> Ints:
    """Repeats the spans of the first week in each week that the ranges touch."""
    ranges = ranges[ranges[:, 1] > ranges[:, 0]]
    weeks = _covered(ranges // week + np.array([-spare_weeks, 1 + spare_weeks]))
    if int((weeks[:, 1] - weeks[:, 0]).sum()) * len(shifts) > MAX_OPEN_SPANS:
        raise InputError(f"a calendar has more than {MAX_OPEN_SPANS:,} shifts before its last date; check the years")
    numbers = members(weeks.ravel(), np.arange(0, weeks.size, 2))
    return (numbers[:, None, None] * week + shifts).reshape(-1, 2)


def _by_the_wall_clock(clock: Clock, spans: Ints) -> Ints:
    """Moves times that were counted on the wall clock to the ticks at which they really come."""
    if not clock.zone or not clock.origin:
        return spans
    changes, gains = _clock_changes(clock)
    return spans - gains[np.searchsorted(changes, spans, side="right")]


@lru_cache(maxsize=16)
def _clock_changes(clock: Clock) -> tuple[Ints, Ints]:
    """Finds the wall-clock tick of each clock change, and how far ahead the wall clock is before each and at last."""
    minutes_per_day = 24 * 60

    def gain(minute: int) -> int:
        return (clock.moment(minute * clock.scale) - clock.origin) // timedelta(minutes=1) - minute  # type: ignore[operator, return-value]

    days = range(-7 * ZONE_WEEKS * minutes_per_day, 7 * ZONE_WEEKS * minutes_per_day, 7 * minutes_per_day)
    changes, gains = [], [gain(days[0])]
    for low, high in pairwise(days):
        if gain(high) != gains[-1]:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if gain(middle) == gains[-1] else (low, middle)
            # A wall-clock time that is skipped, or comes twice, keeps the earlier offset.
            changes.append(high + max(gains[-1], gain(high)))
            gains.append(gain(high))
    return np.array(changes, np.int64) * clock.scale, np.array(gains) * clock.scale


def _periods_outside(values: Ints, low: int, high: int, period: int) -> Ints:
    """Counts the whole periods by which each value must move back to lie from `low` up to `high`."""
    return np.maximum((values - high) // period + 1, 0) + np.minimum((values - low) // period, 0)


def _rows(spans: tuple[Span, ...]) -> Ints:
    return np.array(spans, np.int64).reshape(-1, 2)


def _clipped(spans: Ints, first: int, last: int) -> Ints:
    spans = np.clip(spans, first, last)
    return spans[spans[:, 1] > spans[:, 0]]


def _without(spans: Ints, removed: tuple[Span, ...]) -> Ints:
    rest = np.concatenate(([-FAR], _rows(removed).ravel(), [FAR])).reshape(-1, 2)
    return _covered(spans, rest, at_least=2) if removed else spans


def _covered(*span_lists: Ints, at_least: int = 1) -> Ints:
    """Finds the time that so many spans cover: the union or, with two lists and `at_least=2`, the intersection."""
    spans = np.concatenate(span_lists)
    spans = spans[spans[:, 1] > spans[:, 0]]
    times = spans.T.ravel()
    order = np.argsort(times, kind="stable")  # starts come before ends, so that spans that touch are joined
    is_covered = np.cumsum(np.where(order < len(spans), 1, -1)) >= at_least
    found = times[order][np.flatnonzero(np.diff(is_covered, prepend=False))].reshape(-1, 2)
    return found[found[:, 1] > found[:, 0]]
