"""What several of the checker's rules need to know of a schedule, worked out once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from offshop.shop.schedule import Schedule
from offshop.shop.traits import Trait
from offshop.support.arrays import Bools, Ints, offsets

Faults = Iterator[tuple[str, int, str]]  # the kind, the operation, and the rest of a sentence about it


def where(mask: Bools) -> list[int]:
    return np.flatnonzero(mask).tolist()


class Evidence:
    def __init__(self, schedule: Schedule, begun: Bools | None) -> None:
        self.schedule, self.shop, self.begun = schedule, schedule.shop, begun
        self.options, self.turns = schedule.options(), schedule.turns()
        self.text, self.units = self.shop.clock.text, self.shop.clock.units

    def span(self, start: int, end: int) -> str:
        return f"from {self.text(start)} to {self.text(end)}"

    def machine_name(self, operation: int) -> str:
        return self.shop.machine_name(self.schedule.machine[operation])

    def longest_in_load(self, values: Ints) -> Ints:
        if Trait.OVENS not in self.shop.traits:
            return values
        longest, opener = np.zeros_like(values), self.turns.opener
        np.maximum.at(longest, opener, values)
        return longest[opener]

    @cached_property
    def run(self) -> Ints:
        """The working time that each run needs. A load takes as long as its longest step."""
        return self.longest_in_load(np.where(self.options < 0, 0, self.shop.option_duration[self.options]))

    @cached_property
    def attended(self) -> Ints:
        """How much of each run needs an operator."""
        return self.longest_in_load(np.where(self.options < 0, 0, self.shop.option_attended[self.options]))

    @cached_property
    def stints(self) -> Ints:
        """The operators' stints by operation and time. A load's belong to its first step, each once."""
        stints = self.schedule.stints.copy()
        stints[:, 0] = self.turns.opener[stints[:, 0]]
        return np.unique(stints[:, [0, 2, 3, 1]], axis=0)[:, [0, 3, 1, 2]]

    def stint_work(self, since: Ints, until: Ints) -> Ints:
        """Counts the machine's open time in each stint, between two times of its operation."""
        operation, _, start, end = self.stints.T
        times = np.clip(np.stack((start, end)), since[operation], np.maximum(since, until)[operation])
        first, last = self.schedule.worked(self.schedule.machine[operation], times)
        return np.maximum(last - first, 0)

    def staffed_work(self, since: Ints, until: Ints) -> Ints:
        """Counts, for each operation, the open time with an operator between two times."""
        total = np.zeros(self.shop.operations, np.int64)
        np.add.at(total, self.stints[:, 0], self.stint_work(since, until))
        return total[self.turns.opener]

    def work_done(self, until: Ints) -> Ints:
        """Counts how much of each run is done by a time: first with an operator, and then alone."""
        schedule = self.schedule
        if Trait.OPERATORS not in self.shop.traits:
            return schedule.working_time(schedule.start, until)
        with_operator = np.minimum(self.staffed_work(schedule.start, until), self.attended)
        alone = np.maximum(schedule.working_time(self.left_alone, until), 0)
        return with_operator + np.where(with_operator == self.attended, alone, 0)

    @cached_property
    def left_alone(self) -> Ints:
        """When the attended share of each run is done."""
        schedule, (operation, _, start, _) = self.schedule, self.stints.T
        work = self.stint_work(schedule.start, schedule.end)
        earlier = offsets(work)[:-1]
        left = self.attended[operation] - (earlier - earlier[np.searchsorted(operation, operation)])
        last = (left > 0) & (left <= work)
        times = schedule.start.copy()
        times[operation[last]] = np.maximum(start, schedule.start[operation])[last] + left[last]
        return times[self.turns.opener]
