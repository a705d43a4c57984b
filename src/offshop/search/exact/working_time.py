"""Working time, in which work never pauses, and its link to wall time."""

import numpy as np

from offshop.search.exact.builder import Builder, Term
from offshop.shop import Calendar, Clock
from offshop.shop.open_time import open_time
from offshop.support.arrays import Ints, offsets


class WorkingTime:
    """Numbers the ticks in which one calendar works, from 0 and at least up to `horizon`."""

    def __init__(self, calendar: Calendar, clock: Clock, horizon: int) -> None:
        if calendar.overtime or (calendar.shifts and clock.zone):
            # Its weeks are not all alike, so each closed span counts as downtime.
            edges = [0, *open_time(clock, calendar).between(0, horizon + 1).ravel().tolist(), horizon + 1]
            calendar = Calendar(downtime=tuple(zip(edges[::2], edges[1::2], strict=True)))
        week = clock.week
        downtime = tuple((max(start, 0), end) for start, end in calendar.downtime)
        self._calendar, self._week, self._clock = Calendar(calendar.shifts, downtime), week, clock
        opens, closes = np.array(calendar.shifts or [(0, week)]).T
        before = offsets(closes - opens)
        self._week_work, self._first_opens = int(before[-1]), int(opens[0])
        # A pause is (the count at which it comes, its length).
        self._breaks = np.stack((before[1:-1], opens[1:] - closes[:-1]), axis=1)
        down = np.array(self._calendar.downtime, np.int64).reshape(-1, 2)
        lost = np.diff(open_time(clock, Calendar(calendar.shifts)).worked(down))[:, 0]
        self._downtime = np.stack((self.count(down[:, 0]), lost), axis=1)[lost > 0]

    def count(self, times: Ints) -> Ints:
        """Counts the working ticks before each time."""
        return open_time(self._clock, self._calendar).worked(times)

    def moment(self, counts: Ints) -> Ints:
        """Finds when each of these working ticks comes."""
        return open_time(self._clock, self._calendar).moment(counts)

    def moment_term(self, builder: Builder, count: Term, low: int, high: int, known: int) -> Term:
        """Models `moment` of a term within low..high, by a week number and a boolean for each break and downtime."""
        on_shift, low_lost, high_lost, known_lost = count, 0, 0, 0
        for at, length in self._downtime.tolist():
            if at <= high:
                on_shift = on_shift + length * (1 if at <= low else builder.reaches(count, at, known))
                low_lost += length * (at <= low)
                high_lost += length
                known_lost += length * (at <= known)
        if not self._calendar.shifts:
            return on_shift
        known_weeks, known_rest = divmod(known + known_lost, self._week_work)
        weeks = builder.integer((low + low_lost) // self._week_work, (high + high_lost) // self._week_work, known_weeks)
        rest = builder.integer(0, self._week_work - 1, known_rest)
        builder.require(on_shift == weeks * self._week_work + rest)
        breaks = sum(length * builder.reaches(rest, at, known_rest) for at, length in self._breaks.tolist())
        return weeks * self._week + self._first_opens + rest + breaks
