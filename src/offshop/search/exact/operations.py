"""The variables of each operation, and the order between steps."""

from collections.abc import Callable
from functools import cache

import numpy as np

from offshop.search.exact.builder import Builder, Term
from offshop.search.exact.working_time import WorkingTime
from offshop.shop import NO_PIN, Calendar, Schedule
from offshop.shop.earliest import heads
from offshop.support.arrays import Ints


class Operations:
    """Starts and ends count the working time of whichever machine is chosen, so intervals have fixed sizes.

    Wall times are made only where they are needed: across a wait or between different calendars, for a step that may
    not pause, and at the end of a job.
    """

    def __init__(self, builder: Builder, known: Schedule, latest_end: Ints) -> None:
        self.builder, self.known, self.shop, self.latest_end = builder, known, known.shop, latest_end
        shop, owner = self.shop, self.shop.option_operation
        calendars = shop.calendars or (Calendar(),) * shop.machines
        numbers = {calendar: number for number, calendar in enumerate(dict.fromkeys(calendars))}
        self._times = [WorkingTime(calendar, shop.clock, int(latest_end.max())) for calendar in numbers]
        self._calendar = np.array([numbers[calendar] for calendar in calendars])
        self.durations: list[int] = shop.option_duration.tolist()
        self.setups: list[int] = shop.option_setup.tolist()
        self.available = self.count(np.arange(shop.machines), shop.available)
        self.known_options = known.options()

        set_up = self.available[shop.option_machine] + shop.option_setup
        earliest = np.maximum(self.count(shop.option_machine, heads(shop)[owner]), set_up)
        latest = self.count(shop.option_machine, self.latest_end[owner]) - shop.option_duration
        self._low = np.minimum.reduceat(earliest, shop.first_option[:-1]).tolist()
        self._high = np.maximum.reduceat(latest, shop.first_option[:-1]).tolist()
        known_start = self.count(known.machine, known.start).tolist()
        self.start = list(map(builder.integer, self._low, self._high, known_start))
        self.present: list[Term] = []  # by option
        self.end = [self._choose_machine(operation, earliest) for operation in range(shop.operations)]
        self._wall_start, self._wall_end = cache(self._add_wall_start), cache(self._add_wall_end)
        for before, after in shop.precedence.arcs.tolist():
            self._precede(before, after)
        self._add_pins()
        for option in np.flatnonzero(shop.option_unbroken & (shop.option_duration > 0) & shop.has_calendars).tolist():
            elapsed = self._wall_end(int(owner[option])) - self._wall_start(int(owner[option]))
            builder.require(elapsed == self.durations[option], self.present[option])

    def interval(self, option: int, before: int, after: int) -> Term:
        """Adds an interval from so long before an option's start to so long after it, present if it is chosen."""
        start = self.start[self.shop.option_operation[option]]
        return self.builder.interval(start - before, before + after, self.present[option])

    def own_setups(self) -> list[tuple[float, Term]]:
        """Lists each own setup with the variable that says whether it is paid."""
        options, always = np.flatnonzero(self.shop.option_setup).tolist(), self.builder.integer(1, 1, 1)
        return [(self.setups[one], always if self.present[one] is True else self.present[one]) for one in options]

    def job_ends(self) -> list[list[Term]]:
        """Lists, for each job, the wall times at which its steps end that no other step of it follows."""
        job, (before, after) = self.shop.operation_job, self.shop.precedence.arcs.T
        ends: list[list[Term]] = [[] for _ in range(self.shop.jobs)]
        for operation in np.setdiff1d(np.arange(len(job)), before[job[before] == job[after]]).tolist():
            ends[job[operation]].append(self._wall_end(operation))
        return ends

    def count(self, machines: Ints, times: Ints) -> Ints:
        """Turns wall times into each machine's working time."""
        return self._convert(WorkingTime.count, machines, times)

    def moment(self, machines: Ints, counts: Ints) -> Ints:
        """Turns each machine's working time into wall times."""
        return self._convert(WorkingTime.moment, machines, counts)

    def _convert(self, how: Callable[[WorkingTime, Ints], Ints], machines: Ints, values: Ints) -> Ints:
        converted, calendar = np.empty_like(values), self._calendar[machines]
        for number, time in enumerate(self._times):
            converted[calendar == number] = how(time, values[calendar == number])
        return converted

    def _options(self, operation: int) -> range:
        return range(*self.shop.first_option[operation : operation + 2])

    def _choose_machine(self, operation: int, earliest: Ints) -> Term:
        """Adds the choice among an operation's options, and returns its end."""
        builder, start, options = self.builder, self.start[operation], self._options(operation)
        chosen = self.known_options[operation]
        if len(options) == 1:
            self.present.append(True)
        else:
            self.present += [builder.boolean(option == chosen) for option in options]
            builder.model.add_exactly_one(self.present[options.start :])
        for option in options:
            if earliest[option] > self._low[operation]:
                builder.require(start >= int(earliest[option]), self.present[option])
        durations = self.durations[options.start : options.stop]
        if min(durations) == max(durations):
            return start + durations[0]
        duration = builder.integer(min(durations), max(durations), self.durations[chosen])
        builder.require(duration == sum(self.durations[option] * self.present[option] for option in options))
        return start + duration

    def _precede(self, before: int, after: int) -> None:
        wait = int(self.shop.wait[before])
        if not wait and len(self._calendars(before).keys() | self._calendars(after).keys()) == 1:
            self.builder.require(self.end[before] <= self.start[after])
        else:
            self.builder.require(self._wall_end(before) + wait <= self._wall_start(after))

    def _add_pins(self) -> None:
        for operation in np.flatnonzero(self.shop.pin != NO_PIN).tolist():
            self.builder.require(self._wall_start(operation) == int(self.shop.pin[operation]))

    def _calendars(self, operation: int) -> dict[int, list[int]]:
        """Groups an operation's options by their calendar."""
        grouped: dict[int, list[int]] = {}
        for option in self._options(operation):
            grouped.setdefault(int(self._calendar[self.shop.option_machine[option]]), []).append(option)
        return grouped

    def _add_wall_start(self, operation: int) -> Term:
        return self._wall(operation, self.start[operation], 0, 0, self.known.start[operation])

    def _add_wall_end(self, operation: int) -> Term:
        """Models the end as just after the last tick of work, since the next tick may come only after a pause."""
        options = self._options(operation)
        instants = [option for option in options if self.durations[option] == 0]
        lasts = 0 if len(instants) == len(options) else 1 - sum(self.present[option] for option in instants)
        known = self.durations[self.known_options[operation]]
        longest = max(self.durations[option] for option in options)
        known_tick = self.known.end[operation] - (known > 0)
        return self._wall(operation, self.end[operation] - lasts, longest, max(known - 1, 0), known_tick) + lasts

    def _wall(self, operation: int, tick: Term, most_ahead: int, known_ahead: int, known_wall: int) -> Term:
        """Models the wall time of a working tick that lies up to `most_ahead` after the operation's start."""
        builder, calendars = self.builder, self._calendars(operation)
        low, high = self._low[operation], self._high[operation] + most_ahead
        known = builder.known(self.start[operation]) + known_ahead
        moments = [self._times[number].moment_term(builder, tick, low, high, known) for number in calendars]
        if not self.shop.has_calendars:
            return moments[0]
        wall = builder.integer(low, self.latest_end[operation], known_wall)
        for moment, options in zip(moments, calendars.values(), strict=True):
            for condition in [True] if len(moments) == 1 else [self.present[option] for option in options]:
                builder.require(wall == moment, condition)
        return wall
