"""Calendars, as NumPy and as the kernels count them, against counting ticks."""

from datetime import datetime

import numpy as np
import plain
import pytest

from offshop.dispatch import hours as kernel_hours
from offshop.dispatch.compiling import kernel
from offshop.shop import Calendar, Clock
from offshop.shop.calendar import weekly
from offshop.shop.open_time import open_time

DAY, WEEK = 1440, 10080
BERLIN = Clock(1, datetime(2027, 3, 22, 6), "Europe/Berlin")
WEEKDAYS = tuple((day * DAY, day * DAY + 480) for day in range(5))
NIGHTS = weekly([(day * DAY + 960, day * DAY + 1500) for day in range(7)], WEEK)  # the last runs into the next week
FAR_DOWNTIME = ((-300 * WEEK - 700, -300 * WEEK + 90), (100, 200), (500 * WEEK + 30, 501 * WEEK + 70))
CASES = {
    "always": (Clock(), Calendar(), ()),
    "weekdays": (Clock(), Calendar(WEEKDAYS), ()),
    "nights": (Clock(), Calendar(NIGHTS), ()),
    "a shift that ends with the week": (Clock(), Calendar(((WEEK - 300, WEEK),)), ()),
    "the whole week as a shift": (Clock(), Calendar(((0, WEEK),), ((50, 90),)), ()),
    "only downtime": (Clock(), Calendar(downtime=FAR_DOWNTIME), ()),
    "far downtime": (Clock(), Calendar(NIGHTS, FAR_DOWNTIME), ()),
    "overtime": (Clock(), Calendar(WEEKDAYS, ((400, 700),), ((-90, -20), (450, 900), (40 * WEEK - 99, 40 * WEEK))), ()),
    "only overtime": (Clock(), Calendar((), ((60, 70),), ((-50, 100), (30 * WEEK, 30 * WEEK + 500))), ()),
    "half minutes": (Clock(2), Calendar(((7, 961), (WEEK + 3, 2 * WEEK))), ()),
    "clock changes": (BERLIN, Calendar(NIGHTS, ((8000, 8100),)), ()),
    "a shift that ends in the changing hour": (BERLIN, Calendar(((5 * DAY + 960, 5 * DAY + 1230),)), ()),
    "never closed, in a zone": (BERLIN, Calendar(((0, WEEK),)), ()),
    "a crew": (Clock(), Calendar(NIGHTS), (Calendar(WEEKDAYS), Calendar(((900, 1000),), (), ((3000, 9000),)))),
    "a crew with an absence": (Clock(), Calendar(), (Calendar(downtime=((10, 2000),)), Calendar(WEEKDAYS))),
    "a crew of only overtime": (Clock(), Calendar(WEEKDAYS), (Calendar(overtime=((100, 3000),)),)),
}
# Around tick 0, the ends of the written-out weeks, the autumn's clock change, and far outside.
FIRST_WEEKS = (-2000, -301, -4, -1, 26, 29, 30, 39, 499, 504, 100_000)


@kernel
def _ask_kernels(hours, times, work, answers):
    for row in range(len(times)):
        time = times[row]
        answers[row, 0] = kernel_hours.worked(hours, 0, time)
        answers[row, 1], answers[row, 2] = kernel_hours.open_span(hours, 0, time)
        answers[row, 3] = kernel_hours.after_work(hours, 0, time, work[row])
        answers[row, 4] = kernel_hours.before_work(hours, 0, time, work[row])


def windows(case):
    """Yields the calendar, two weeks of ticks, and whether it is open in each."""
    clock, calendar, crew = CASES[case]
    own, *others = (plain.hours(clock, one) for one in (calendar, *crew))
    for week in FIRST_WEEKS:
        if abs(week) < 1000 or not clock.zone:  # clock changes are followed for twenty years
            ticks = range(week * clock.week, (week + 2) * clock.week)
            is_open = np.array([*map(own, ticks)])
            if others:
                is_open &= np.any([[*map(other, ticks)] for other in others], axis=0)
            yield open_time(clock, calendar, frozenset(crew)), np.array(ticks), is_open


@pytest.mark.parametrize("case", CASES)
def test_open_time_agrees_with_counting_ticks(case):
    rng = np.random.default_rng(0)
    for time, ticks, is_open in windows(case):
        worked, open_ticks, earlier = time.worked(ticks), ticks[is_open], np.cumsum(is_open) - is_open
        assert time.worked(np.array(0)) == 0
        assert np.array_equal(worked - worked[0], earlier)
        assert np.array_equal(time.moment(worked[is_open]), open_ticks)
        edges = ticks[0] + np.flatnonzero(np.diff(is_open, prepend=False, append=False))
        assert time.between(int(ticks[0]), int(ticks[-1]) + 1).ravel().tolist() == edges.tolist()

        # The kernels, at times with open ticks on both sides in the window.
        inner = np.flatnonzero((earlier > 0) & (earlier < len(open_ticks)))
        at = np.intersect1d(inner, [*rng.integers(0, len(ticks), 100), *(edges - ticks[0]), *(edges - ticks[0] - 1)])
        work = rng.integers(1, np.minimum(earlier[at], len(open_ticks) - earlier[at]).clip(max=900) + 1)
        answers = np.empty((len(at), 5), np.int64)
        _ask_kernels(kernel_hours.hours_of((time,)), ticks[at], work, answers)
        answers[:, 2] = answers[:, 2].clip(max=ticks[-1] + 1)
        opens = open_ticks[earlier[at]]
        closes = edges[np.searchsorted(edges, opens, "right")]
        ends, begins = open_ticks[earlier[at] + work - 1] + 1, open_ticks[earlier[at] - work]
        assert answers.tolist() == np.column_stack((worked[at], opens, closes, ends, begins)).tolist()
