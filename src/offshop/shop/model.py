"""The one shop type: a flexible job shop, optionally with due dates, setups and calendars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from offshop.shop.calendar import Calendar
from offshop.shop.clock import Clock
from offshop.support.arrays import Floats, Ints, members, offsets, owners
from offshop.support.errors import InputError, require_range, unknown_name
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS, MAX_OPTIONS, MAX_SETUP_CELLS, MAX_TICKS

Objective = Literal["makespan", "tardiness"]
NO_DUE = 2**60
NO_FAMILY = -1


def _unset() -> Any:
    return field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Labels:
    """The user's names. Where a tuple is empty, things count from 1."""

    jobs: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()  # one per operation
    machines: tuple[str, ...] = ()  # a name repeats for each station of a machine with a capacity
    families: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Shop:
    """Jobs are chains of operations, and an option is a machine that can run an operation.

    Operations are numbered in job order, and options in operation order. Times are ticks. Each station of a
    machine with a capacity is a machine here. A shop is validated when it is made and cannot be changed;
    `dataclasses.replace` makes a changed copy.
    """

    first_operation: Ints  # (jobs + 1,)
    first_option: Ints  # (operations + 1,)
    option_machine: Ints  # (options,)
    option_duration: Ints  # (options,)
    machines: int
    name: str = ""
    release: Ints = _unset()  # (jobs,) 0 by default
    due: Ints = _unset()  # (jobs,) NO_DUE by default
    weight: Floats = _unset()  # (jobs,) 1 by default
    family: Ints = _unset()  # (operations,) NO_FAMILY needs no setup, before or after
    setups: Ints = _unset()  # (tables, families, families) from, to
    setup_table: Ints = _unset()  # (machines,) 0 by default
    calendars: tuple[Calendar, ...] = ()  # one per machine, or none
    available: Ints = _unset()  # (machines,) busy with earlier work until then
    first_family: Ints = _unset()  # (machines,) what that earlier work left the machine set up for
    labels: Labels = field(default_factory=Labels)
    clock: Clock = field(default_factory=Clock)
    warnings: tuple[str, ...] = ()  # what reading it passed over; none of it can change a plan

    @classmethod
    def from_jobs(cls, jobs: Sequence[Sequence[Mapping[int, int]]], **fields: Any) -> "Shop":
        """Each job lists its operations as {machine: duration}. Machines count from 0."""
        operations = [operation for job in jobs for operation in job]
        machine = [machine for operation in operations for machine in operation]
        fields.setdefault("machines", max(machine, default=0) + 1)
        return cls(
            offsets([len(job) for job in jobs]),
            offsets([len(operation) for operation in operations]),
            np.array(machine),
            np.array([duration for operation in operations for duration in operation.values()]),
            **fields,
        )

    def __post_init__(self) -> None:
        require_range("the number of machines", self.machines, 1, MAX_MACHINES)
        require_range("the number of operations", self.operations, 1, MAX_OPERATIONS)
        require_range("the number of options", len(self.option_machine), 1, MAX_OPTIONS)
        require_range("the number of setup cells", np.size(self.setups), 0, MAX_SETUP_CELLS)
        self._adopt_routes()
        self._adopt("release", (self.jobs,), 0, MAX_TICKS)
        self._adopt("due", (self.jobs,), -MAX_TICKS, NO_DUE, default=NO_DUE)
        self._adopt("weight", (self.jobs,), 0, 10**9, default=1, dtype=np.float64)
        self._adopt("available", (self.machines,), 0, MAX_TICKS)
        self._adopt_setups()
        self._validate_calendars()
        counts = {"jobs": self.jobs, "steps": self.operations, "machines": self.machines}
        for kind, count in counts.items():
            if len(getattr(self.labels, kind)) not in (0, count):
                raise InputError(f"labels.{kind} must hold {count} names or none")

    def _adopt(
        self, name: str, shape: tuple[int, ...], low: int, high: int, default: int = 0, dtype: Any = np.int64
    ) -> None:
        """Keeps a validated, read-only copy, since compiled code checks no index."""
        given = np.asarray(getattr(self, name))
        if given.size == 0:
            given = np.full(shape, default)
        if given.shape != shape:
            raise InputError(f"{name} must have shape {shape}, not {given.shape}")
        if given.size:
            require_range(name, given.min(), low, high)
            require_range(name, given.max(), low, high)
        values = given.astype(dtype)
        if given.dtype != dtype and (values != given).any():
            raise InputError(f"{name} must hold whole numbers, not {given[values != given][0]}")
        values.flags.writeable = False
        object.__setattr__(self, name, values)

    def _adopt_routes(self) -> None:
        options = len(self.option_machine)
        self._adopt("option_machine", (options,), 0, self.machines - 1)
        self._adopt("option_duration", (options,), 0, MAX_TICKS, default=-1)
        for name, total, fault in (
            ("first_operation", self.operations, "job {} has no operations"),
            ("first_option", options, "operation {} has no machine"),
        ):
            self._adopt(name, (max(len(getattr(self, name)), 1),), 0, total)
            first = getattr(self, name)
            if first[0] != 0 or first[-1] != total:
                raise InputError(f"{name} must run from 0 to {total}")
            if (empty := np.flatnonzero(np.diff(first) <= 0)).size:
                raise InputError(fault.format(empty[0] + 1))
        if options > self.operations:
            pairs = np.sort(self.option_operation * self.machines + self.option_machine)
            if (twice := pairs[1:][pairs[1:] == pairs[:-1]]).size:
                raise InputError(f"operation {twice[0] // self.machines + 1} lists a machine twice")

    def _adopt_setups(self) -> None:
        if np.size(self.setups) == 0:
            families = int(max(np.max(self.family, initial=-1), np.max(self.first_family, initial=-1))) + 1
            self._adopt("setups", (0, 0, 0), 0, 0)
        else:
            families = np.shape(self.setups)[-1]
            self._adopt("setups", (len(self.setups), families, families), 0, MAX_TICKS)
        self._adopt("setup_table", (self.machines,), 0, max(len(self.setups) - 1, 0))
        self._adopt("family", (self.operations,), NO_FAMILY, families - 1, default=NO_FAMILY)
        self._adopt("first_family", (self.machines,), NO_FAMILY, families - 1, default=NO_FAMILY)

    def _validate_calendars(self) -> None:
        if len(self.calendars) not in (0, self.machines):
            raise InputError(f"calendars must hold one calendar for each of {self.machines} machines, or none")
        for calendar in set(self.calendars):
            for tick in (tick for span in calendar.shifts for tick in span):
                require_range("a shift's time in the week", tick, 0, self.clock.week)
            for tick in (tick for span in calendar.downtime for tick in span):
                require_range("a downtime's start or end", tick, -MAX_TICKS, MAX_TICKS * 1000)

    def __repr__(self) -> str:
        return f"Shop({self.name!r}, jobs={self.jobs}, machines={self.machines}, operations={self.operations})"

    @property
    def jobs(self) -> int:
        return len(self.first_operation) - 1

    @property
    def operations(self) -> int:
        return len(self.first_option) - 1

    @property
    def options(self) -> int:
        return len(self.option_machine)

    @cached_property
    def operation_job(self) -> Ints:
        return owners(self.first_operation)

    @cached_property
    def option_operation(self) -> Ints:
        return owners(self.first_option)

    @cached_property
    def shortest(self) -> Ints:
        """Each operation's shortest duration."""
        return np.minimum.reduceat(self.option_duration, self.first_option[:-1])

    @cached_property
    def tail(self) -> Ints:
        """The shortest durations that follow each operation in its job."""
        done = np.cumsum(self.shortest)
        return done[self.first_operation[1:] - 1][self.operation_job] - done

    @cached_property
    def job_work(self) -> Ints:
        return np.add.reduceat(self.shortest, self.first_operation[:-1])

    @cached_property
    def has_due_dates(self) -> bool:
        return bool((self.due != NO_DUE).any())

    @cached_property
    def has_setups(self) -> bool:
        return bool(self.setups.any())

    @cached_property
    def has_calendars(self) -> bool:
        return any(calendar.shifts or calendar.downtime for calendar in self.calendars)

    @property
    def has_stations(self) -> bool:
        return len(set(self.labels.machines)) < len(self.labels.machines)

    @cached_property
    def stations(self) -> tuple[int, ...]:
        """Each machine's number, from 1, among those of its name."""
        seen: dict[str, int] = {}
        numbers = []
        for name in map(self.machine_name, range(self.machines)):
            seen[name] = seen.get(name, 0) + 1
            numbers.append(seen[name])
        return tuple(numbers)

    def objective(self, asked: str | None = None) -> Objective:
        """The objective asked for; by default, tardiness where there are due dates."""
        if asked is None:
            return "tardiness" if self.has_due_dates else "makespan"
        if asked not in get_args(Objective):
            raise unknown_name("objective", asked, get_args(Objective))
        if asked == "tardiness" and not self.has_due_dates:
            raise InputError(f"{self.name or 'the shop'} has no due dates, so tardiness cannot be its objective")
        return "tardiness" if asked == "tardiness" else "makespan"

    def part(self, operations: Ints) -> "Shop":
        """The shop with only these operations, which must be in ascending order. They keep their names."""
        jobs, counts = np.unique(self.operation_job[operations], return_counts=True)
        options = members(self.first_option, operations)
        names = {
            "jobs": tuple(map(self.job_name, jobs.tolist())),
            "steps": tuple(map(self.step_name, operations.tolist())),
        }
        return replace(
            self,
            first_operation=offsets(counts),
            first_option=offsets(np.diff(self.first_option)[operations]),
            option_machine=self.option_machine[options],
            option_duration=self.option_duration[options],
            release=self.release[jobs],
            due=self.due[jobs],
            weight=self.weight[jobs],
            family=self.family[operations],
            labels=Labels(**names, machines=self.labels.machines, families=self.labels.families),
        )

    def job_name(self, job: int) -> str:
        return self.labels.jobs[job] if self.labels.jobs else str(job + 1)

    def step_name(self, operation: int) -> str:
        if self.labels.steps:
            return self.labels.steps[operation]
        return str(operation - self.first_operation[self.operation_job[operation]] + 1)

    def machine_name(self, machine: int) -> str:
        return self.labels.machines[machine] if self.labels.machines else str(machine + 1)

    def operation_name(self, operation: int) -> str:
        return f"job {self.job_name(self.operation_job[operation])} step {self.step_name(operation)}"
