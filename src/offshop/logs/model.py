"""The plant that some bookings show: one shop of all their orders, and when each operation really ran."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from offshop.formats.cells.dates import as_datetime
from offshop.formats.cells.numbers import BLANK, GRAINS, SECOND
from offshop.formats.plant.calendars import WEEK
from offshop.logs.bookings import Bookings
from offshop.logs.eligibility import eligibility
from offshop.logs.resources import (
    ENOUGH_HOURS,
    booked_hours,
    orders_at_once,
    shifts,
    usual_capacity,
    working_hours,
)
from offshop.logs.steps import Steps, merge_steps
from offshop.shop import NO_DUE, Calendar, Clock, InputError, Labels, Shop
from offshop.support.arrays import Bools, Floats, Ints, offsets, owners
from offshop.support.limits import MAX_TICKS

Ticks = Callable[[Ints], Ints]  # from grains


@dataclass(frozen=True, eq=False)
class Model:
    """Times are ticks of the shop's clock, which for a log with dates starts on a Monday."""

    shop: Shop
    steps: Steps
    booking_start: Ints  # one for each of steps.rows
    booking_end: Ints
    resource: Ints  # (operations,) on which it ran
    timed: Bools  # (operations,) false where placeholders are all there is
    station_resource: Ints  # (shop.machines,)
    at_once: list[Floats]  # by resource, the time for which 0, 1, 2 and more orders were booked on it
    eligibility: list[str]  # (operations,) how its machines are known
    has_due_dates: bool  # if not, each order is due at its release

    @property
    def start(self) -> Ints:
        return self.booking_start[self.steps.first[:-1]]

    @property
    def end(self) -> Ints:
        return np.maximum.reduceat(self.booking_end, self.steps.first[:-1])

    @property
    def measure(self) -> str:
        weighted = "weighted " * bool((self.shop.weight != 1).any())
        return weighted + ("tardiness" if self.has_due_dates else "flow time")


def infer_model(bookings: Bookings) -> Model:
    steps = merge_steps(bookings)
    log, heads = bookings[steps.rows], steps.first[:-1]
    clock, ticks = _clock(log)
    start, length = ticks(steps.moment), ticks(log.end) - ticks(log.start)
    operations = log[heads]
    eligible = eligibility(operations)
    named = set(log.machine.texts)
    resources = log.machine.texts + sorted({name for machines, _ in set(eligible) for name in machines} - named)

    on_resource = [np.flatnonzero((log.machine.codes == at) & ~steps.placeholder) for at in range(len(resources))]
    at_once = [orders_at_once(log.job.codes[rows], start[rows], start[rows] + length[rows]) for rows in on_resource]
    first_station = offsets([usual_capacity(times) for times in at_once])
    station_resource = owners(first_station)
    stations_of = dict(zip(resources, pairwise(first_station.tolist()), strict=True))
    stations = cache(lambda machines: sorted(at for name in machines for at in range(*stations_of[name])))
    options = [stations(machines) for machines, _ in eligible]
    counts = list(map(len, options))

    weeks = _calendars(clock, start, start + length, on_resource)
    first_operation = offsets(np.bincount(operations.job.codes))
    shop = Shop(
        first_operation,
        offsets(counts),
        np.fromiter(chain.from_iterable(options), np.int64),
        np.repeat(np.add.reduceat(length, heads), counts),
        len(station_resource),
        "history",
        calendars=tuple(weeks[at] for at in station_resource) if weeks else (),
        labels=Labels(
            tuple(log.job.texts),
            _step_names(operations, first_operation),
            tuple(resources[at] for at in station_resource),
        ),
        clock=clock,
        **_job_fields(log, steps.first[first_operation[:-1]], start, ticks),
    )
    return Model(
        shop,
        steps,
        start,
        start + length,
        operations.machine.codes,
        ~np.logical_and.reduceat(steps.placeholder, heads),
        station_resource,
        at_once,
        [source for _, source in eligible],
        bool((log.due != BLANK).any()),
    )


def _clock(log: Bookings) -> tuple[Clock, Ticks]:
    """Dates lose their fractions of a second."""
    earliest = int(min(log.start.min(), log.release[log.release != BLANK].min(initial=log.start[0])))
    zero = earliest // WEEK * WEEK if log.dated else 0
    times = np.concatenate((log.start, log.end, log.release, log.due))
    tick = math.gcd(GRAINS, int(np.gcd.reduce(times[times != BLANK])))
    if log.dated and tick < GRAINS:
        tick = SECOND
    if (log.end.max() - zero) // tick > MAX_TICKS:
        row = log.row[log.end.argmax()]
        raise InputError(f"{log.place}, row {row}: ends too long after the log begins; check its times")
    return Clock(GRAINS // tick, as_datetime(zero) if log.dated else None), lambda grains: (grains - zero) // tick


def _calendars(clock: Clock, start: Ints, end: Ints, on_resource: list[Ints]) -> list[Calendar]:
    """None for a log of less than a week, which cannot show on which days the plant works."""
    if clock.origin is None or end.max() - start.min() < clock.week:
        return []
    booked = [booked_hours(start[rows] // clock.scale, end[rows] // clock.scale) for rows in on_resource]
    plant = np.sum([own / max(own.sum(), ENOUGH_HOURS) for own in booked], axis=0)  # each resource has one vote
    return [Calendar(shifts(working_hours(own, plant), clock.scale)) for own in booked]


def _step_names(operations: Bookings, first_operation: Ints) -> tuple[str, ...]:
    """The log's own, if they are numbers that rise within each order. Otherwise steps count from 1."""
    texts = operations.step.texts
    if not all(text.isdecimal() for text in texts):
        return ()
    rising = np.diff(np.array([float(text) for text in texts])[operations.step.codes]) > 0
    rising[first_operation[1:-1] - 1] = True
    return tuple(operations.step.tolist()) if rising.all() else ()


def _job_fields(log: Bookings, first_booking: Ints, start: Ints, ticks: Ticks) -> dict[str, Any]:
    begun = start[first_booking]
    stated, due = (np.maximum.reduceat(times, first_booking) for times in (log.release, log.due))
    release = np.where(stated == BLANK, begun, np.clip(ticks(stated), 0, begun))
    return {
        "release": release,
        "due": release if (due == BLANK).all() else np.where(due == BLANK, NO_DUE, ticks(due)),
        "weight": np.nan_to_num(np.fmax.reduceat(log.weight, first_booking), nan=1),
    }
