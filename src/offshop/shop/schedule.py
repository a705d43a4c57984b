"""Where and when each operation of a shop runs, and who attends it."""

from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Self

import numpy as np

from offshop.shop.model import NO_FAMILY, Shop
from offshop.shop.traits import Trait
from offshop.support.arrays import Bools, Ints, offsets

NOT_GIVEN = int(np.iinfo(np.int64).min)  # as a time


class Status(IntEnum):
    PLANNED = 0
    RUNNING = 1
    DONE = 2


class Pinned(IntEnum):
    """What of an operation's place in a plan must stay. The values are bits."""

    NO = 0
    MACHINE = 1
    START = 2
    BOTH = 3


@dataclass(frozen=True, eq=False, repr=False)
class Schedule:
    """Each array but `stints` has one entry per operation. Times, here and in the properties, are ticks."""

    shop: Shop
    machine: Ints
    start: Ints  # when the run begins
    end: Ints
    setup_start: Ints  # equal to start where there is no setup
    rank: Ints  # orders zero-length operations at one moment, on which setups depend
    # A row of operation, operator, start and end for each stretch in which an operator sets up or attends a run.
    stints: Ints = field(default_factory=lambda: np.empty((0, 4), np.int64))
    status: Ints | None = None  # of `Status`; None where all is planned. Work that has begun is a fact, and not judged
    pinned: Ints | None = None  # of `Pinned`: marks from a plan file, besides the shop's own pins
    # What a re-plan knows beyond its rows: the family that a machine was left set up for by work that has left the
    # tables (else NO_FAMILY), and how much of a running step was done at a time (else NOT_GIVEN).
    former_family: Ints | None = None
    work_done: Ints | None = None
    work_done_at: Ints | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shop!r}, makespan={self.shop.clock.units(self.makespan)})"

    def has_status(self, *statuses: Status) -> Bools:
        """Marks the operations with any of these statuses."""
        return np.isin(np.zeros_like(self.start) if self.status is None else self.status, statuses)

    @property
    def makespan(self) -> int:
        return int(self.end.max())

    @property
    def completion(self) -> Ints:
        """When the last of each job's steps ends."""
        if Trait.BRANCHES in self.shop.traits:
            return np.maximum.reduceat(self.end, self.shop.first_operation[:-1])
        return self.end[self.shop.first_operation[1:] - 1]

    @property
    def lateness(self) -> Ints:
        """How long after its due date each job ends; 0 for a job on time."""
        return np.maximum(self.completion - self.shop.due, 0)

    @property
    def tardiness(self) -> float:
        return float((self.shop.weight * self.lateness).sum())

    @property
    def setup_time(self) -> int:
        """The working time of all setups. A load counts once."""
        if not self.shop.traits & {Trait.CHANGEOVERS, Trait.STEP_SETUPS}:
            return 0
        turns = self.turns()
        return int(turns.setup[turns.opens_turn].sum())

    def order(self) -> Ints:
        """Lists the operations in time order."""
        return np.lexsort((self.rank, self.end, self.start))

    def options(self) -> Ints:
        """Finds the option that each operation runs as; -1 where its machine is not eligible."""
        shop, machine = self.shop, self.machine
        if Trait.TWINS in shop.traits:
            machine = np.where(machine < 0, -1, shop.pool[machine])
        used = np.flatnonzero(shop.option_machine == machine[shop.option_operation])
        options = np.full(shop.operations, -1)
        options[shop.option_operation[used]] = used
        return options

    def turns(self) -> "Turns":
        """Works out who follows whom on each machine, and the setups that this calls for."""
        shop, machine = self.shop, self.machine
        order = np.lexsort((self.rank, self.end, self.start, machine))
        if self.status is not None:  # booked work may overlap, and what ends last leaves the machine set up
            facts = order[self.status[order] != Status.PLANNED]
            order[self.status[order] != Status.PLANNED] = facts[np.lexsort((self.end[facts], machine[facts]))]
        follows = machine[order[1:]] == machine[order[:-1]]
        previous = np.full(shop.operations, -1)
        previous[order[1:][follows]] = order[:-1][follows]
        opens, setup = np.ones(shop.operations, bool), np.zeros(shop.operations, np.int64)
        if Trait.UNLIMITED in shop.traits:
            previous[shop.unlimited[machine]] = -1
        if Trait.STEP_SETUPS in shop.traits:
            options = self.options()
            setup += np.where(options < 0, 0, shop.option_setup[options])
        if Trait.OVENS in shop.traits:
            together = (self.start == self.start[previous]) & (self.end == self.end[previous]) & (self.end > self.start)
            opens = ~(together & (previous >= 0) & (shop.batch_size[machine] > 0))
            first, turn = np.flatnonzero(opens[order]), np.cumsum(opens[order]) - 1
            previous[order], setup[order] = previous[order[first]][turn], np.maximum.reduceat(setup[order], first)[turn]
        if shop.has_setups:
            before = np.where(previous < 0, shop.first_family[machine], shop.family[previous])
            if self.former_family is not None:
                before = np.where(self.former_family == NO_FAMILY, before, self.former_family)
            changes = (before != NO_FAMILY) & (shop.family != NO_FAMILY) & ~shop.unlimited[machine]
            setup += shop.setups[shop.setup_table[machine], before, shop.family] * changes
        return Turns(order, previous, opens, setup)

    def loads(self) -> Ints:
        """Numbers the loads of all ovens from 1, in time order. Other operations get 0."""
        turns, number = self.turns(), np.zeros(self.shop.operations, np.int64)
        order = self.order()
        openers = order[(turns.opens_turn & (self.shop.batch_size[self.machine] > 0))[order]]
        number[openers] = np.arange(1, len(openers) + 1)
        return number[turns.opener]

    def worked(self, machines: Ints, times: Ints) -> Ints:
        """Counts, for each machine and time, the machine's open time since tick 0. `times` may have several rows."""
        if not self.shop.has_calendars:
            return times
        worked, by_machine = np.empty_like(times), np.argsort(machines, kind="stable")
        first = offsets(np.bincount(machines, minlength=self.shop.machines))
        for machine in np.flatnonzero(np.diff(first)).tolist():
            rows = by_machine[first[machine] : first[machine + 1]]
            worked[..., rows] = self.shop.machine_time(machine).worked(times[..., rows])
        return worked

    def working_time(self, start: Ints, end: Ints) -> Ints:
        """Counts, for each operation, how long its machine is open between the two times."""
        since, until = self.worked(self.machine, np.stack((start, end)))
        return until - since

    def part(self, operations: Ints) -> Self:
        """Returns the schedule of only these operations, which must be in ascending order."""
        stints = self.stints[np.isin(self.stints[:, 0], operations)]
        stints[:, 0] = np.searchsorted(operations, stints[:, 0])
        names = (one.name for one in fields(Schedule) if one.name not in ("shop", "stints"))
        columns = {name: values[operations] for name in names if (values := getattr(self, name)) is not None}
        return replace(self, shop=self.shop.part(operations), stints=stints, **columns)


@dataclass(frozen=True, eq=False)
class Turns:
    """A turn on a machine is one operation, or one load of an oven."""

    order: Ints  # the operations by machine, and then by time
    previous: Ints  # for each operation, one of the turn before its own; -1 for none
    opens_turn: Bools  # whether it comes first in its turn
    setup: Ints  # the working time that its turn needs for setting up

    @property
    def opener(self) -> Ints:
        """For each operation, the first of its turn."""
        opens, opener = self.opens_turn[self.order], np.empty_like(self.order)
        opener[self.order] = self.order[opens][np.cumsum(opens) - 1]
        return opener
