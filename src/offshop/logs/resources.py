"""What a resource's timed bookings show of its capacity and its working week."""

import numpy as np

from offshop.logs.overlaps import without_overlap
from offshop.shop import Calendar, Clock
from offshop.shop.calendar import Span, merged
from offshop.shop.clock import MINUTES_PER_WEEK
from offshop.support.arrays import Bools, Floats, Ints

USUAL_OVERLAP = 0.15  # of a resource's busy time; rarer overlaps are taken as slips in booking
USUAL_HOUR = 0.25  # of a busy hour's bookings; quieter hours are taken as overtime
ENOUGH_HOURS = 60  # of the week's bookings in all, below which a resource says little about its own week
LONGEST_SHIFT = 12 * 60  # minutes; nobody was present throughout a longer booking


def orders_at_once(job: Ints, start: Ints, end: Ints) -> Floats:
    """Returns the time for which 0, 1, 2 and more orders were booked at once."""
    times = np.concatenate(without_overlap(job, start, end))
    events = np.argsort(times, kind="stable")
    levels = np.cumsum(np.where(events < len(job), 1, -1))
    return np.bincount(levels[:-1], np.diff(times[events]), minlength=2).astype(float)


def usual_capacity(at_once: Floats) -> int:
    at_least = np.cumsum(at_once[:0:-1])
    return max(int((at_least > USUAL_OVERLAP * at_least[-1]).sum()), 1)


def working_weeks(clock: Clock, start: Ints, end: Ints, on_resource: list[Ints]) -> list[Calendar]:
    """Infers each resource's shifts from its bookings, and from the plant's where it has few."""
    start, end = start // clock.scale, end // clock.scale
    attended = [rows[end[rows] - start[rows] <= LONGEST_SHIFT] for rows in on_resource]
    votes = [booked_hours(start[rows], end[rows]) for rows in attended]
    plant = np.sum([own / max(own.sum(), ENOUGH_HOURS) for own in votes], axis=0)  # each resource has one vote
    hours = (working_hours(booked_hours(start[rows], end[rows]), plant) for rows in on_resource)
    return [Calendar(shifts(working, clock.scale)) for working in hours]


def booked_hours(start: Ints, end: Ints) -> Floats:
    """Returns the hours booked in each of the week's (7, 24) hours, from minutes since a Monday."""
    (first_week, begins), (last_week, ends) = (np.divmod(times, MINUTES_PER_WEEK) for times in (start, end))
    changes = np.bincount(begins, minlength=MINUTES_PER_WEEK) - np.bincount(ends, minlength=MINUTES_PER_WEEK)
    return (np.cumsum(changes) + (last_week - first_week).sum()).reshape(7, 24, 60).mean(axis=2)


def working_hours(own: Floats, plant: Floats) -> Bools:
    return _usual(own) | (_usual(plant) & (own.sum() < ENOUGH_HOURS))


def _usual(booked: Floats) -> Bools:
    """Marks the busy hours. A usual hour of a usual day also counts, since a resource may be idle there by chance."""
    if not (total := booked.sum()):
        return np.zeros(booked.shape, bool)
    expected = np.outer(booked.sum(axis=1), booked.sum(axis=0)) / total
    return np.any([hours >= USUAL_HOUR * (hours**2).sum() / total for hours in (booked, expected)], axis=0)


def shifts(working: Bools, scale: int) -> tuple[Span, ...]:
    """Returns spans in ticks since Monday, or none for a resource that never stops."""
    hours = [] if working.all() else np.flatnonzero(working).tolist()
    return merged((hour * 60 * scale, (hour + 1) * 60 * scale) for hour in hours)
