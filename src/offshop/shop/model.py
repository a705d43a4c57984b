"""The one shop type: a flexible job shop, with as much of a real plant as is needed."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from offshop.shop.building import Routes, fields_from_jobs
from offshop.shop.calendar import ALWAYS, Calendar
from offshop.shop.clock import Clock
from offshop.shop.fields import ArrayField, array, flags, is_default
from offshop.shop.labels import Labels
from offshop.shop.open_time import OpenTime, open_time
from offshop.shop.precedence import Precedence
from offshop.shop.traits import Trait
from offshop.shop.validation import validate
from offshop.support.arrays import Bools, Floats, Ints, members, offsets, owners
from offshop.support.errors import InputError, require_range
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS, MAX_OPERATORS, MAX_OPTIONS, MAX_SETUP_CELLS, MAX_TICKS

NO_DUE = 2**60
MAX_QUANTITY = 10**12
NO_FAMILY = NO_PIN = NO_TWIN = -1


@dataclass(frozen=True, eq=False, repr=False)
class Shop:
    """Jobs consist of operations, and an option is a machine that can run an operation.

    Operations are numbered in job order, and options in operation order. Times are ticks. Each station of a
    machine with a capacity is a machine here. A shop is validated when it is made and cannot be changed;
    `dataclasses.replace` makes a changed copy.
    """

    first_operation: Ints = array(None, required=True)  # (jobs + 1,)
    first_option: Ints = array(None, required=True)  # (operations + 1,)
    option_machine: Ints = array("options", required=True, default=-1)
    option_duration: Ints = array("options", required=True, default=-1, is_time=True)  # of the run
    machines: int = 0
    name: str = ""
    release: Ints = array("jobs", is_time=True)
    due: Ints = array("jobs", default=NO_DUE, low=-MAX_TICKS, high=NO_DUE, is_time=True)
    weight: Floats = array("jobs", default=1, high=10**9, dtype=np.float64)
    family: Ints = array("operations", default=NO_FAMILY, low=NO_FAMILY)  # NO_FAMILY needs no changeover
    setups: Ints = array(None, is_time=True)  # (tables, families, families): the changeover from, to
    setup_table: Ints = array("machines")
    calendars: tuple[Calendar, ...] = ()  # one per machine, or none
    available: Ints = array("machines", is_time=True)  # busy with earlier work until then
    first_family: Ints = array("machines", default=NO_FAMILY, low=NO_FAMILY)  # what it is set up for at first
    labels: Labels = field(default_factory=Labels)
    clock: Clock = field(default_factory=Clock)
    warnings: tuple[str, ...] = ()  # from reading it, on what cannot change a plan
    objective: str = ""  # to plan for unless another is asked for, as in `Objective.of`
    margin: int | None = None  # likewise

    option_setup: Ints = array("options", is_time=True)  # always paid, on top of any changeover
    option_fixed: Ints = array("options", is_time=True)  # the part of the run that comes before its first piece
    chained: Bools = flags("operations", default=True)  # whether it follows the step before it in its job
    arcs: Ints = array(None)  # (arcs, 2): further operations that must come before others, in any job
    wait: Ints = array("operations", is_time=True)  # elapsed time before anything can follow it
    step_release: Ints = array("operations", is_time=True)
    quantity: Floats = array("operations", high=MAX_QUANTITY, dtype=np.float64)  # of pieces, or 0 where unknown
    transfer: Floats = array("operations", high=1, dtype=np.float64)  # the share of pieces that frees the next step
    unbroken: Bools = flags("operations")  # its run may not pause
    pin: Ints = array("operations", default=NO_PIN, low=NO_PIN, is_time=True)  # when it must start
    pinned: Bools = flags("operations")  # the user fixed its machine, which is then its only option
    unlimited: Bools = flags("machines")  # it runs any number of operations at once, with no changeovers
    batch_size: Ints = array("machines", high=MAX_OPERATIONS)  # above 0, it is an oven that takes so many in a load
    twin_of: Ints = array("machines", default=NO_TWIN, low=NO_TWIN)  # an identical machine whose options it shares
    attendance: Floats = array("machines", default=1, high=1, dtype=np.float64)  # the share of a run that is attended
    skills: Bools = array(None, high=1, dtype=np.bool_)  # (operators, machines). A machine without any needs nobody
    operator_calendars: tuple[Calendar, ...] = ()  # one per operator, or none

    @classmethod
    def from_jobs(cls, jobs: Routes, **fields: Any) -> "Shop":
        """Builds a shop from a list or dict of jobs, each a list of operations as {machine: duration}.

        Machines are names, or numbers from 0. A field with a value for each job or machine may be a dict too.
        """
        return cls(**fields_from_jobs(jobs, fields, ARRAY_FIELDS))

    def __post_init__(self) -> None:
        require_range("the number of machines", self.machines, 1, MAX_MACHINES)
        require_range("the number of operations", self.operations, 1, MAX_OPERATIONS)
        require_range("the number of options", self.options, 1, MAX_OPTIONS)
        require_range("the number of setup cells", np.size(self.setups), 0, MAX_SETUP_CELLS)
        require_range("the number of operators", self.operators, 0, MAX_OPERATORS)
        require_range("the number of durations", len(self.option_duration), 1, MAX_OPTIONS)
        families = np.shape(self.setups)[-1] if np.size(self.setups) else 0
        shapes = {
            "first_operation": (max(self.jobs, 0) + 1,),
            "first_option": (self.operations + 1,),
            "setups": (len(self.setups) if families else 0, families, families),
            "arcs": (len(self.arcs), 2),
            "skills": (self.operators, self.machines),
        }
        for name, described in ARRAY_FIELDS.items():
            shape = (max(getattr(self, described.axis), 0),) if described.axis else shapes[name]
            object.__setattr__(self, name, described.checked(name, getattr(self, name), shape))
        validate(self)

    def __reduce__(self) -> tuple[Callable[[], "Shop"], tuple[()]]:
        """Makes a copy through validation, so that its arrays are read-only and need no kernels of their own."""
        values: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= {name: () for name in ARRAY_FIELDS if is_default(values[name])}
        return partial(Shop, **values), ()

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

    @property
    def operators(self) -> int:
        return len(self.skills)

    @cached_property
    def traits(self) -> frozenset[Trait]:
        """The constraints that this shop uses."""
        used = {
            Trait.CHANGEOVERS: self.has_setups,
            Trait.CALENDARS: self.has_calendars,
            Trait.STEP_SETUPS: not is_default(self.option_setup),
            Trait.WAITS: not is_default(self.wait),
            Trait.STEP_RELEASES: not is_default(self.step_release),
            Trait.BRANCHES: len(self.arcs) or np.count_nonzero(~self.precedence.chained) > self.jobs,
            Trait.UNBROKEN: not is_default(self.unbroken) and (self.has_calendars or self.skills.any()),
            Trait.UNLIMITED: not is_default(self.unlimited),
            Trait.TWINS: not is_default(self.twin_of),
            Trait.TRANSFERS: not is_default(self.transfer),
            Trait.OVENS: not is_default(self.batch_size),
            Trait.OPERATORS: self.operators and self.skills.any(),
            Trait.PINS: not is_default(self.pin),
        }
        return frozenset(trait for trait, is_used in used.items() if is_used)

    @cached_property
    def has_due_dates(self) -> bool:
        return not is_default(self.due)

    @cached_property
    def has_setups(self) -> bool:
        """Whether any changeover takes time."""
        return bool(self.setups.any())

    @cached_property
    def has_calendars(self) -> bool:
        """Whether any machine is ever closed."""
        return any(calendar != ALWAYS for calendar in self.calendars)

    @property
    def has_stations(self) -> bool:
        return len(set(self.labels.machines)) < len(self.labels.machines)

    @cached_property
    def operation_job(self) -> Ints:
        return owners(self.first_operation)

    @cached_property
    def option_operation(self) -> Ints:
        return owners(self.first_option)

    @cached_property
    def precedence(self) -> Precedence:
        chained = np.array(self.chained)
        chained[self.first_operation[:-1]] = False
        return Precedence(chained, self.arcs)

    @cached_property
    def earliest(self) -> Ints:
        """The later of each operation's own release and its job's."""
        return np.maximum(self.release[self.operation_job], self.step_release)

    @cached_property
    def shortest(self) -> Ints:
        """Each operation's shortest run."""
        return np.minimum.reduceat(self.option_duration, self.first_option[:-1])

    @cached_property
    def arc_transfer(self) -> Floats:
        """For each arc of `precedence`, the share of pieces that passes along it early. Only a job's own steps do."""
        before, after = self.precedence.arcs.T
        return self.transfer[before] * (self.operation_job[before] == self.operation_job[after])

    @cached_property
    def tail(self) -> Ints:
        """The least time that follows each operation, in runs and waits, up to the end of its job and any parents."""
        return self.tails(self.shortest, self.wait)

    def tails(self, lengths: np.ndarray, waits: np.ndarray) -> np.ndarray:
        """Finds the longest way from each operation's end to the end of all that follows it."""
        if self.traits & {Trait.BRANCHES, Trait.WAITS, Trait.TRANSFERS}:
            return self.precedence.backward(np.zeros_like(lengths), self.arc_lengths(lengths, waits))
        done = np.cumsum(lengths)
        return done[self.first_operation[1:] - 1][self.operation_job] - done

    def arc_lengths(self, lengths: np.ndarray, waits: np.ndarray) -> np.ndarray:
        """Finds, for each arc of `precedence`, the least time from the end of one operation to that of the other."""
        before, after = self.precedence.arcs.T
        return waits[before] + np.where(self.arc_transfer > 0, 0, lengths[after])

    @cached_property
    def job_work(self) -> Ints:
        return np.add.reduceat(self.shortest, self.first_operation[:-1])

    @cached_property
    def pool(self) -> Ints:
        """For each machine, the one under which its options are listed: itself, unless it is a twin."""
        return np.where(self.twin_of == NO_TWIN, np.arange(self.machines), self.twin_of)

    @cached_property
    def unpooled_options(self) -> int:
        """How many options there would be with one for each twin."""
        return int(np.bincount(self.pool)[self.option_machine].sum())

    @cached_property
    def staffed(self) -> Bools:
        """Whether each machine needs operators."""
        return self.skills.sum(axis=0) > 0

    @cached_property
    def option_attended(self) -> Ints:
        """How much of each option's run, from its start, needs an operator."""
        return share_of(self.option_duration, (self.attendance * self.staffed)[self.option_machine])

    @cached_property
    def option_unbroken(self) -> Bools:
        """Whether each option's run may not pause. No load of an oven may."""
        return self.unbroken[self.option_operation] | (self.batch_size > 0)[self.option_machine]

    def machine_time(self, machine: int) -> OpenTime:
        """Returns when a machine is open."""
        return open_time(self.clock, self.calendars[machine] if self.calendars else ALWAYS)

    def regular_time(self, machine: int) -> OpenTime:
        """Returns when a machine would be open if it had no downtime."""
        return open_time(self.clock, replace(self.calendars[machine], downtime=()) if self.calendars else ALWAYS)

    def operator_time(self, operator: int) -> OpenTime:
        """Returns when an operator is at work."""
        return open_time(self.clock, self.operator_calendars[operator] if self.operator_calendars else ALWAYS)

    def staffed_time(self, machine: int) -> OpenTime:
        """Returns when a machine is open and, if it needs operators, one of them is at work."""
        if not self.operator_calendars or not self.staffed[machine]:
            return self.machine_time(machine)
        crew = frozenset(self.operator_calendars[operator] for operator in np.flatnonzero(self.skills[:, machine]))
        return open_time(self.clock, self.calendars[machine] if self.calendars else ALWAYS, crew)

    def part(self, operations: Ints) -> "Shop":
        """Returns the shop with only these operations, in ascending order, and the arcs between them.

        They keep their names. A step also follows the one before it where only steps of their chain were left out.
        """
        jobs, counts = np.unique(self.operation_job[operations], return_counts=True)
        options = members(self.first_option, operations)
        kept = {"jobs": jobs, "operations": operations, "options": options}
        values = {name: getattr(self, name)[kept[one.axis]] for name, one in ARRAY_FIELDS.items() if one.axis in kept}
        chain = np.cumsum(~self.precedence.chained)[operations]
        number = np.full(self.operations, -1)
        number[operations] = np.arange(len(operations))
        names = {
            "jobs": tuple(map(self.job_name, jobs.tolist())),
            "steps": tuple(map(self.step_name, operations.tolist())),
        }
        values |= {
            "first_operation": offsets(counts),
            "first_option": offsets(np.diff(self.first_option)[operations]),
            "chained": (np.diff(chain, prepend=0) == 0) | (np.diff(self.operation_job[operations], prepend=-1) != 0),
            "arcs": number[self.arcs][(number[self.arcs] >= 0).all(axis=1)],
            "labels": replace(self.labels, **names | self.labels.picked(jobs.tolist(), operations.tolist())),  # type: ignore[arg-type]
        }
        return replace(self, **values)

    def with_options(self, options: Ints, **changes: Any) -> "Shop":
        """Returns the shop with only these options, in ascending order. Each operation must keep one."""
        values = {name: getattr(self, name)[options] for name, one in ARRAY_FIELDS.items() if one.axis == "options"}
        first = offsets(np.bincount(self.option_operation[options], minlength=self.operations))
        return replace(self, first_option=first, **values | changes)

    def unpooled(self) -> "Shop":
        """Returns the same shop with an option for each twin. Its machines keep their numbers."""
        if Trait.TWINS not in self.traits:
            return self
        first = offsets(np.bincount(self.pool, minlength=self.machines))
        counts = np.diff(first)[self.option_machine]
        require_range("the number of options", self.unpooled_options, 1, MAX_OPTIONS)
        machine = np.argsort(self.pool, kind="stable")[members(first, self.option_machine)]
        return self.with_options(np.repeat(np.arange(self.options), counts), option_machine=machine, twin_of=())

    def pooled(self) -> "Shop":
        """Returns the same shop with machines that nothing tells apart as twins. Its machines keep their numbers."""
        salts = np.random.default_rng(0).integers(2**63, size=(4, self.operations), dtype=np.uint64)
        work = np.zeros(self.machines, np.uint64)  # a fingerprint of each machine's options
        all_times = (np.ones(self.options), self.option_duration, self.option_setup, self.option_fixed)
        for salt, times in zip(salts, all_times, strict=True):
            np.add.at(work, self.option_machine, salt[self.option_operation] * times.astype(np.uint64))
        leader, kinds = np.arange(self.machines), {}  # type: ignore[var-annotated]
        for one in np.flatnonzero((work > 0) & ~self.unlimited & (self.batch_size == 0)).tolist():
            staffing = (self.attendance[one], self.skills[:, one].tobytes())
            kind = (work[one], self.setup_table[one], self.calendars[one : one + 1], staffing)
            leader[one] = kinds.setdefault(kind, one)
        twin_of = np.where(leader[self.pool] == np.arange(self.machines), NO_TWIN, leader[self.pool])
        kept = np.flatnonzero(twin_of[self.option_machine] == NO_TWIN)
        return self if len(kept) == self.options else self.with_options(kept, twin_of=twin_of)

    def refined(self, factor: int) -> "Shop":
        """Returns the same shop with `factor` ticks for each of its own."""
        if factor == 1:
            return self
        changes: dict[str, Any] = {"clock": replace(self.clock, scale=self.clock.scale * factor)}
        for name in (name for name, described in ARRAY_FIELDS.items() if described.is_time):
            values, default = getattr(self, name), ARRAY_FIELDS[name].default
            times = np.where(values == default, 0, values)
            if int(abs(times).max(initial=0)) * factor > MAX_TICKS:
                raise InputError(f"the shop's times are too large to count in steps of 1/{changes['clock'].scale}")
            changes[name] = np.where(values == default, values, times * factor)
        for name in ("calendars", "operator_calendars"):
            changes[name] = tuple(calendar.scaled(factor) for calendar in getattr(self, name))
        return replace(self, margin=self.margin and self.margin * factor, **changes)

    @cached_property
    def stations(self) -> tuple[int, ...]:
        """Each machine's number, from 1, among those of its name."""
        seen: dict[str, int] = {}
        numbers = []
        for name in map(self.machine_name, range(self.machines)):
            seen[name] = seen.get(name, 0) + 1
            numbers.append(seen[name])
        return tuple(numbers)

    def job_name(self, job: int) -> str:
        return self.labels.jobs[job] if self.labels.jobs else str(job + 1)

    def step_name(self, operation: int) -> str:
        if self.labels.steps:
            return self.labels.steps[operation]
        return str(operation - self.first_operation[self.operation_job[operation]] + 1)

    def machine_name(self, machine: int) -> str:
        return self.labels.machines[machine] if self.labels.machines else str(machine + 1)

    def operator_name(self, operator: int) -> str:
        return self.labels.operators[operator] if self.labels.operators else str(operator + 1)

    def operation_name(self, operation: int) -> str:
        return f"job {self.job_name(self.operation_job[operation])} step {self.step_name(operation)}"


ARRAY_FIELDS: dict[str, ArrayField] = {one.name: one.metadata["array"] for one in fields(Shop) if one.metadata}
ROUNDING = 1 - 1e-13  # so that 0.1 of 100 ticks is 10, although the product lies a hair above


def share_of(ticks: Ints, share: Floats) -> Ints:
    """Rounds a share of each time up to a whole tick."""
    return np.ceil(ticks * share * ROUNDING).astype(np.int64)
