"""Cuts a history into shops: the work in progress at some moment, and the orders that came next."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from offshop.logs.model import Model
from offshop.logs.replay import replayed
from offshop.shop import NO_DUE, Calendar, Labels, OffshopError, Schedule, Shop, violations
from offshop.shop.calendar import weekly
from offshop.support.arrays import Ints, members, offsets


class Size(NamedTuple):
    episodes: int  # at most
    in_progress: int  # orders, at most
    orders: int  # up to which later arrivals are added


TRAINING = Size(1000, 24, 32)  # a return over more orders says little about one choice
TESTING = Size(60, 2000, 64)  # the actor has no limit, so it is tried on whole queues


class LoggedEpisode(NamedTuple):
    """A stretch of the log as a shop of its own, with what the plant did in it."""

    plant: Schedule  # the plant's own machine orders
    operations: Ints  # their numbers in the model
    really: float  # the measure in ticks, by the log's own times


def episodes(model: Model, size: Size, since: int = 0) -> list[LoggedEpisode]:
    """Cuts episodes that begin at `since` and at later releases, evenly spread. Work begun earlier is in none."""
    release = model.shop.release
    moments = np.unique(np.maximum(release, since))
    # The last orders would make ever smaller copies of the same episode.
    last = np.sort(release)[-min(size.orders // 4, len(release))]
    moments = moments[moments <= max(last, moments[0])]
    spread = np.linspace(0, len(moments) - 1, min(size.episodes, len(moments))).round().astype(int)
    return list(_Cutter(model, size).cut(moments[spread].tolist()))


class _Cutter:
    def __init__(self, model: Model, size: Size) -> None:
        self.model, self.size, self.start, self.end = model, size, model.start, model.end
        self.first_length = (model.booking_end - model.booking_start)[model.steps.first[:-1]]
        self.completion = np.maximum.reduceat(self.end, model.shop.first_operation[:-1])
        self.by_release = np.argsort(model.shop.release, kind="stable")

    def cut(self, moments: list[int]) -> Iterator[LoggedEpisode]:
        whole = self.model.shop
        for number, now in enumerate(moments):
            jobs = self._orders(now, np.random.default_rng(number))
            if not (whole.due[jobs] != NO_DUE).any():
                continue
            operations = members(whole.first_operation, jobs)
            operations = operations[self.start[operations] >= now]
            plant = self._schedule(operations, whole.shortest[operations], now, *self._under_way(now))
            if faults := violations(plant):
                raise OffshopError(f"the replay of {plant.shop.name} is not feasible: {faults[0].message}")
            lateness = np.maximum(self.completion[jobs] - whole.due[jobs], 0)
            yield LoggedEpisode(plant, operations, float(whole.weight[jobs] @ lateness))

    def _orders(self, now: int, rng: np.random.Generator) -> Ints:
        whole = self.model.shop
        unfinished = self.start[whole.first_operation[1:] - 1] >= now
        here = np.flatnonzero(unfinished & (whole.release <= now))
        fits_one_episode = whole.jobs <= self.size.orders
        if not fits_one_episode and len(here) > self.size.in_progress:
            # Whole queues are kept, since orders drawn one by one would seldom compete for a machine.
            begun = np.add.reduceat(self.start < now, whole.first_operation[:-1], dtype=np.int64)[here]
            queue = self.model.resource[whole.first_operation[here] + begun]
            turn = rng.permutation(len(self.model.at_once))[queue] + rng.random(len(here))
            here = here[np.argsort(turn)[: self.size.in_progress]]
        coming = self.by_release[(whole.release <= now).sum() :][: max(self.size.orders - len(here), 0)]
        return np.sort(np.concatenate((here, coming)))

    def _under_way(self, now: int) -> tuple[Ints, Ints]:
        """Finds when each order and each station is free of the work that has begun, which nobody may move."""
        model, whole = self.model, self.model.shop
        ready, free = np.maximum(whole.release - now, 0), np.zeros(whole.machines, np.int64)
        if (running := np.flatnonzero((self.start < now) & (self.end > now))).size:
            rows = members(model.steps.first, running)
            after = np.maximum(model.booking_end[rows] - np.maximum(model.booking_start[rows], now), 0)
            after = np.minimum(after, model.booking_work[rows])
            left = np.add.reduceat(after, offsets(np.diff(model.steps.first)[running])[:-1])
            rest = self._schedule(running, left, now, ready, free)
            np.maximum.at(ready, whole.operation_job[running], rest.end)
            np.maximum.at(free, self._stations(running)[0][rest.machine], rest.end)
        return ready, free

    def _stations(self, operations: Ints) -> tuple[Ints, Ints]:
        """Finds the stations that the operations can use, and each option's place among them."""
        whole = self.model.shop
        return np.unique(whole.option_machine[members(whole.first_option, operations)], return_inverse=True)

    def _schedule(self, operations: Ints, durations: Ints, now: int, ready: Ints, free: Ints) -> Schedule:
        model, whole = self.model, self.model.shop
        jobs, steps = np.unique(whole.operation_job[operations], return_counts=True)
        stations, option_station = self._stations(operations)
        options = whole.first_option[operations + 1] - whole.first_option[operations]
        shop = Shop(
            offsets(steps),
            offsets(options),
            option_station,
            np.repeat(durations, options),
            len(stations),
            f"history at {whole.clock.text(now)}",
            release=ready[jobs],
            due=np.where(whole.due[jobs] == NO_DUE, NO_DUE, whole.due[jobs] - now),
            weight=whole.weight[jobs],
            available=free[stations],
            labels=Labels(
                tuple(map(whole.job_name, jobs)),
                tuple(map(whole.step_name, operations)),
                tuple(map(whole.machine_name, stations)),
            ),
            **_from_moment(whole, stations, now),
        )
        logged = model.station_resource[stations[option_station]] == np.repeat(model.resource[operations], options)
        order = np.lexsort((self.first_length[operations], self.start[operations]))
        # Ties must not turn an order's steps around.
        order[np.argsort(shop.operation_job[order], kind="stable")] = np.arange(len(order))
        return replayed(shop, order, logged, model.timed[operations])


def _from_moment(whole: Shop, stations: Ints, now: int) -> dict[str, Any]:
    """Returns the clock and the calendars with tick 0 moved to that moment."""
    origin = whole.clock.moment(now)
    calendars = [whole.calendars[station] for station in stations] if whole.has_calendars else []
    moved = {
        calendar: Calendar(weekly(((start - now, end - now) for start, end in calendar.shifts), whole.clock.week))
        for calendar in set(calendars)
    }
    return {
        "clock": replace(whole.clock, origin=origin if isinstance(origin, datetime) else None),
        "calendars": tuple(moved[calendar] for calendar in calendars),
    }
