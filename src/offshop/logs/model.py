"""The plant that some bookings show: one shop of all their orders, and when each operation really ran."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.cells.dates import as_datetime, instant
from offshop.formats.cells.numbers import BLANK, GRAINS, SECOND
from offshop.formats.cells.zones import real_instant, real_times
from offshop.formats.plant.calendars import WEEK
from offshop.logs.bookings import Bookings
from offshop.logs.eligibility import eligibility
from offshop.logs.outliers import Outliers, find_outliers, working_time
from offshop.logs.resources import orders_at_once, usual_capacity, working_weeks
from offshop.logs.steps import Steps, merge_steps
from offshop.shop import NO_DUE, Calendar, Clock, InputError, Labels, Shop
from offshop.support.arrays import Bools, Floats, Ints, offsets, owners
from offshop.support.limits import MAX_TICKS

Ticks = Callable[[Ints], Ints]  # from grains


@dataclass(frozen=True, eq=False)
class Model:
    """A plant inferred from a log. Times are ticks of its clock, which for a log with dates starts on a Monday."""

    shop: Shop
    steps: Steps
    booking_start: Ints  # one for each of steps.rows
    booking_end: Ints
    booking_work: Ints  # what each adds to its operation's duration
    outliers: Outliers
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


class _Timing(NamedTuple):
    start: Ints  # by booking
    end: Ints
    work: Ints
    outliers: Outliers
    at_once: list[Floats]  # by resource
    weeks: list[Calendar]


def infer_model(bookings: Bookings) -> Model:
    """Builds the shop that the bookings show."""
    steps = merge_steps(bookings)
    log, heads = bookings[steps.rows], steps.first[:-1]
    clock, ticks = _clock(log)
    operations = log[heads]
    eligible = eligibility(operations)
    named = set(log.machine.texts)
    resources = log.machine.texts + sorted({name for machines, _ in set(eligible) for name in machines} - named)

    start, end, work, outliers, at_once, weeks = _timing(log, steps, clock, ticks, len(resources))
    first_station = offsets([usual_capacity(times) for times in at_once])
    station_resource = owners(first_station)
    stations_of = dict(zip(resources, pairwise(first_station.tolist()), strict=True))
    stations = cache(lambda machines: sorted(at for name in machines for at in range(*stations_of[name])))
    options = [stations(machines) for machines, _ in eligible]
    counts = list(map(len, options))

    first_operation = offsets(np.bincount(operations.job.codes))
    shop = Shop(
        first_operation,
        offsets(counts),
        np.fromiter(chain.from_iterable(options), np.int64),
        np.repeat(np.add.reduceat(work, heads), counts),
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
        end,
        work,
        outliers,
        operations.machine.codes,
        ~np.logical_and.reduceat(steps.placeholder, heads),
        station_resource,
        at_once,
        [source for _, source in eligible],
        bool((log.due != BLANK).any()),
    )


def in_zone(shop: Shop, zone: str | None) -> Shop:
    """Returns the shop to write as tables: a model's ticks follow the wall clock, but a zone's follow real time."""
    origin, tick = shop.clock.origin, GRAINS // shop.clock.scale
    if origin is None or zone is None:
        return shop

    def real(ticks: Ints) -> Ints:
        return (real_times(instant(origin) + ticks * tick, zone) - real_instant(origin, zone)) // tick

    due, has_due = shop.due.copy(), shop.due != NO_DUE
    due[has_due] = real(due[has_due])
    return replace(shop, release=real(shop.release), due=due, clock=replace(shop.clock, zone=zone))


def _clock(log: Bookings) -> tuple[Clock, Ticks]:
    """Chooses the coarsest tick that fits the log. Dates lose their fractions of a second."""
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


def _timing(log: Bookings, steps: Steps, clock: Clock, ticks: Ticks, resources: int) -> _Timing:
    """Infers overlaps and shifts from the ordinary bookings, and then the work in those that were left open."""
    start, end = ticks(log.start), ticks(log.end)
    on_resource = [np.flatnonzero((log.machine.codes == at) & ~steps.placeholder) for at in range(resources)]
    outliers = find_outliers(clock, start, end, on_resource)
    ordinary = [rows[~outliers.either[rows]] for rows in on_resource]
    at_once = [orders_at_once(log.job.codes[rows], start[rows], end[rows]) for rows in ordinary]
    weeks = working_weeks(clock, start, end, ordinary) if clock.origin else []

    own_start = ticks(steps.moment)
    own_end = np.where(steps.placeholder, own_start + end - start, ticks(steps.moment + steps.length))
    work = own_end - own_start
    if outliers.left_open.any():
        worked = working_time(clock, weeks, own_start, own_end, on_resource)
        # Some work was done, even in a booking that lies wholly outside the shifts.
        usual = np.minimum(work, int(np.median((end - start)[np.concatenate(ordinary)])))
        work = np.where(outliers.left_open, np.where(worked > 0, worked, usual), work)
    # A log of less than a week cannot show on which days the plant works.
    shows_week = own_end.max() - own_start.min() >= clock.week
    return _Timing(own_start, own_end, work, outliers, at_once, weeks if shows_week else [])


def _step_names(operations: Bookings, first_operation: Ints) -> tuple[str, ...]:
    """Returns the log's own step names if they are numbers that rise within each order, or else none."""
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
