"""Finds bookings that are too long to be all work, such as one left open over a weekend."""

from typing import NamedTuple

import numpy as np

from offshop.logs.resources import LONGEST_SHIFT, working_weeks
from offshop.shop import Calendar, Clock
from offshop.shop.open_time import open_time
from offshop.support.arrays import Bools, Ints

DAY = 24 * 60  # minutes
LEAST_CLOSURE = 6 * 60  # minutes outside the usual hours; fewer pass for overtime
# A booking of under a day may be a night shift, so more days of other bookings are needed to rule that out.
DAYS_TO_JUDGE_A_NIGHT, DAYS_TO_JUDGE_LONGER = 5, 2
UNUSUAL_LENGTH = 10  # times the median of a resource's bookings


class Outliers(NamedTuple):
    """Marks, with an entry for each booking, of those that seem too long."""

    left_open: Bools  # through a night or a weekend, so that only its working time counts
    unusual: Bools  # very long for its resource, but with no sign of when the work stopped

    @property
    def either(self) -> Bools:
        return self.left_open | self.unusual


def find_outliers(clock: Clock, start: Ints, end: Ints, on_resource: list[Ints]) -> Outliers:
    """Judges the bookings that `on_resource` lists, by those that are no longer than a shift."""
    length = end - start
    long = length > LONGEST_SHIFT * clock.scale
    left_open, unusual = np.zeros((2, len(start)), bool)
    for rows in filter(len, on_resource):
        unusual[rows] = long[rows] & (length[rows] > UNUSUAL_LENGTH * _lower_median(length[rows]))
        # Where most bookings are long, as in a furnace, the resource does run through the night.
        if long[rows].sum() <= max(len(rows) / 2, 1):
            left_open[rows] = long[rows]
    first_day, last_day = start // (DAY * clock.scale), end // (DAY * clock.scale)
    left_open &= last_day > first_day
    ordinary = [rows[~left_open[rows]] for rows in on_resource]
    days_seen = len(np.unique(first_day[np.concatenate(ordinary)])) if clock.origin else 0
    left_open &= days_seen >= np.where(length > DAY * clock.scale, DAYS_TO_JUDGE_LONGER, DAYS_TO_JUDGE_A_NIGHT)
    if not left_open.any():
        return Outliers(left_open, unusual)
    worked = working_time(clock, working_weeks(clock, start, end, ordinary), start, end, on_resource)
    left_open &= length - worked >= LEAST_CLOSURE * clock.scale
    return Outliers(left_open, unusual & ~left_open)


def working_time(clock: Clock, weeks: list[Calendar], start: Ints, end: Ints, on_resource: list[Ints]) -> Ints:
    """Returns the part of each booking that lies in its resource's shifts."""
    worked = end - start
    for calendar, rows in zip(weeks, on_resource, strict=True):
        since, until = open_time(clock, calendar).worked(np.stack((start[rows], end[rows])))
        worked[rows] = until - since
    return worked


def _lower_median(lengths: Ints) -> float:
    """Leaves out bookings of no length, beside which any other would seem unusual."""
    return float(np.quantile(lengths[lengths > 0], 0.5, method="lower")) if lengths.any() else 0
