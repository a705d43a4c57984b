"""What each order waits for. Its work and its waits are exactly the time from the plan's start to its end."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offshop.formats.names import job_names, machine_names, step_names
from offshop.shop import NO_PIN, Schedule, Status, Trait
from offshop.shop.checker.evidence import Evidence
from offshop.shop.earliest import earliest_times
from offshop.support.arrays import Bools, Ints, offsets

CAUSES = {
    "release": "its release",
    "component": "components",
    "machine": "machines busy with other orders",
    "operator": "operators",
    "setup": "setups",
    "closed": "closed hours",
    "down": "downtime",
    "load": "the other steps of a load",
    "wait": "waits in its routing",
    "held": "being held back by the plan",
}
MOST_NAMED = 8  # orders ahead in one queue. The time behind earlier ones goes under the machine's name


class Wait(NamedTuple):
    step: str
    cause: str  # one of CAUSES
    by: str | None  # the order, operator or machine
    ticks: int


class Account(NamedTuple):
    work: int
    waits: list[Wait]

    def by_cause(self) -> dict[str, int]:
        """Adds up the waits, the longest first."""
        totals: dict[str, int] = defaultdict(int)
        for wait in self.waits:
            totals[wait.cause] += wait.ticks
        return dict(sorted(totals.items(), key=lambda total: -total[1]))

    def main_cause(self, lateness: int, unavoidable: int) -> str:
        """Names the longest wait. Nights and weekends lengthen any wait, so they count only if there is no other."""
        totals = self.by_cause()
        if unavoidable >= lateness > 0:  # then no queue is to blame
            own = {cause: totals.get(cause, 0) for cause in ("release", "component", "down", "wait")}
            return max([("work", self.work), *own.items()], key=lambda total: total[1])[0]
        return next((cause for cause in totals if cause != "closed"), "closed" if totals else "work")


def unavoidable_lateness(schedule: Schedule) -> Ints:
    """Finds how late each order would be with the shop to itself, from the plan's start."""
    shop, begun = schedule.shop, schedule.has_status(Status.RUNNING, Status.DONE)
    end = np.where(begun, schedule.end, 0)
    if not begun.all():
        left = np.flatnonzero(~begun)
        before, after = shop.precedence.arcs[begun[shop.precedence.arcs[:, 0]] & (shop.arc_transfer == 0)].T
        ready = shop.step_release.copy()
        np.maximum.at(ready, after, schedule.end[before] + shop.wait[before])
        end[left] = earliest_times(replace(shop, step_release=ready).part(left) if begun.any() else shop)[1]
    return np.clip(np.maximum.reduceat(end, shop.first_operation[:-1]) - shop.due, 0, schedule.lateness)


def accounts(schedule: Schedule, jobs: Iterable[int]) -> list[Account]:
    """Follows each of some orders along the steps that decide its end."""
    steps = _Steps(schedule)
    return [steps.account(job) for job in jobs]


def main_causes(schedule: Schedule, jobs: Ints) -> list[str]:
    if not len(jobs):
        return []
    late, unavoidable = schedule.lateness[jobs].tolist(), unavoidable_lateness(schedule)[jobs].tolist()
    return list(map(Account.main_cause, accounts(schedule, jobs.tolist()), late, unavoidable))


class _Steps:
    """Cuts the time before each step's end at the moments when its cause changes."""

    def __init__(self, schedule: Schedule) -> None:
        shop = self._shop = schedule.shop
        self._jobs, self._steps, self._machines = job_names(shop), step_names(shop), machine_names(shop)
        self._job, self._machine = shop.operation_job.tolist(), schedule.machine.tolist()
        passed, seen = schedule.end + shop.wait, Evidence(schedule, None)
        previous, component = _deciding(schedule, passed, own=True), _deciding(schedule, passed, own=False)
        self._previous, self._component, self._end = previous.tolist(), component.tolist(), schedule.end.tolist()
        self._completion = schedule.completion.tolist()
        # Booked steps may end out of order, and before the plan's start.
        until = (
            -shop.precedence.backward(-schedule.end, 0 * shop.precedence.arcs[:, 0])
            if schedule.status is not None
            else schedule.end
        )
        until = np.maximum(np.where(np.isin(np.arange(shop.operations), previous), until, schedule.end), 0)
        since = np.where(previous < 0, 0, until[previous])
        passing = [
            np.where(previous < 0, 0, passed[previous]),
            shop.earliest,
            np.where(component < 0, 0, passed[component]),
        ]
        readies = np.maximum.accumulate(np.minimum(passing, schedule.start))
        moments = np.clip([since, *readies], since, until)
        self._before_ready = np.diff(moments, axis=0).T.tolist()
        self._last_cut = (np.maximum(schedule.end, 0) - until).tolist()
        self._on_machine(schedule, seen, readies[-1], np.stack((moments[-1], until)))

    def _on_machine(self, schedule: Schedule, seen: Evidence, ready: Ints, span: Ints) -> None:
        """Splits the span from each step's arrival to its end. Within it, times count the machine's open hours."""
        shop, machine, turns, opener = self._shop, schedule.machine, seen.turns, seen.turns.opener
        free = np.where(turns.previous < 0, shop.available[machine], schedule.end[turns.previous])
        times = np.stack(
            (free, np.maximum(seen.longest_in_load(ready), ready), schedule.setup_start, schedule.start, schedule.end)
        )
        free, loaded, begin, start, end = schedule.worked(machine, times)
        begin, (arrives, leaves) = np.minimum(begin, start - turns.setup), schedule.worked(machine, span)
        free = np.minimum(free, begin)
        loaded = np.clip(loaded, free, begin)
        queue, load, idle, setting, running = np.diff(
            np.clip([arrives, free, loaded, begin, start, end], arrives, leaves), axis=0
        )
        is_fact, staffed = schedule.has_status(Status.RUNNING, Status.DONE), shop.staffed[machine]
        done = np.clip(seen.work_done(span[1]) - seen.work_done(np.maximum(span[0], schedule.start)), 0, running)
        done = np.where(is_fact | ~staffed, running, done)
        work = np.where(shop.batch_size[machine] > 0, np.minimum(done, shop.option_duration[seen.options]), done)
        setup, operator = np.minimum(setting, turns.setup), _first_operators(schedule, seen)
        lacked_operator = _lacked_operator(schedule, seen, operator) & (shop.pin == NO_PIN)
        did_not_fit = shop.option_unbroken[seen.options] & (
            schedule.working_time(schedule.start - 1, schedule.start) == 0
        )
        did_not_fit &= ~lacked_operator & (shop.pin == NO_PIN)
        calendars = tuple(replace(calendar, downtime=()) for calendar in shop.calendars)
        regular = np.diff(replace(schedule, shop=replace(shop, calendars=calendars)).worked(machine, span), axis=0)[0]
        parts = {
            "load": load + done - work,
            "operator": idle * lacked_operator + (setting - setup) * staffed + running - done,
            "held": idle * ~(lacked_operator | did_not_fit) + (setting - setup) * ~staffed,
            "setup": setup,
            "down": regular - (leaves - arrives),
            "closed": span[1] - span[0] - regular + idle * did_not_fit,
        }
        self._causes, self._parts, self._work = list(parts), np.array(list(parts.values())).T.tolist(), work.tolist()
        self._operator, self._queue = operator.tolist(), np.column_stack((arrives, arrives + queue)).tolist()

        # The machines' turns, and how long each stood for want of an operator.
        firsts = turns.order[turns.opens_turn[turns.order]]
        paused = (start - begin - turns.setup + end - start - seen.run) * (staffed & ~is_fact)
        starved = np.clip((begin - loaded) * lacked_operator + paused, 0, end - free)[firsts]
        self._first_turn = offsets(np.bincount(machine[firsts], minlength=shop.machines)).tolist()
        self._turn_job, self._turn_end = shop.operation_job[firsts].tolist(), end[firsts].tolist()
        self._starved_from = np.minimum(loaded[firsts], end[firsts] - starved).tolist()
        self._starved_before = offsets(starved).tolist()
        self._turn = np.zeros_like(opener)
        self._turn[firsts] = np.arange(len(firsts))
        self._turn = self._turn[opener]

    def account(self, job: int) -> Account:
        own = range(self._shop.first_operation[job], self._shop.first_operation[job + 1])
        chain = [next(step for step in reversed(own) if self._end[step] == self._completion[job])]
        while self._previous[chain[-1]] >= 0:
            chain.append(self._previous[chain[-1]])
        waits: dict[tuple[str, str, str | None], int] = defaultdict(int)
        for step in reversed(chain):
            name, machine, operator = self._steps[step], self._machines[self._machine[step]], self._operator[step]
            routing, release, component = self._before_ready[step]
            waits[self._steps[self._previous[step]], "wait", None] += routing
            waits[name, "release", None] += release
            waits[name, "component", self._jobs[self._job[self._component[step]]]] += component
            ahead, starved = self._ahead(step)
            for by, ticks in ahead:
                waits[name, "machine", by] += ticks
            crew = self._shop.operator_name(operator) if operator >= 0 else machine
            waits[name, "operator", crew] += starved
            for cause, ticks in zip(self._causes, self._parts[step], strict=True):
                waits[name, cause, crew if cause == "operator" else None if cause == "held" else machine] += ticks
        work = sum(self._work[step] for step in chain) + self._last_cut[chain[0]]
        return Account(work, [Wait(*key, ticks) for key, ticks in waits.items() if ticks])

    def _ahead(self, step: int) -> tuple[list[tuple[str, int]], int]:
        """Shares a step's time in the queue among the orders ahead. Also returns how long those lacked operators."""
        (time, until), machine, own = self._queue[step], self._machine[step], int(self._turn[step])
        ahead, starved = [], 0
        turn = bisect_right(self._turn_end, time, self._first_turn[machine], own)
        while time < until:
            last = max(turn, own - MOST_NAMED - 1)
            end = min(max(self._turn_end[last], time), until) if last < own - 1 else until
            lacking = min(max(self._starved_by(last, end) - self._starved_by(turn, time), 0), end - time) * (turn < own)
            by = self._jobs[self._turn_job[turn]] if turn == last < own else self._machines[machine]
            ahead.append((by, end - time - lacking))
            time, turn, starved = end, last + 1, starved + lacking
        return ahead, starved

    def _starved_by(self, turn: int, time: int) -> int:
        before, after = self._starved_before[turn : turn + 2]
        return min(before + max(time - self._starved_from[turn], 0), after)


def _deciding(schedule: Schedule, passed: Ints, own: bool) -> Ints:
    """Finds, among the steps before each in its own order or else in its components, the last to let it start."""
    job, arcs = schedule.shop.operation_job, schedule.shop.precedence.arcs
    arcs = arcs[(job[arcs[:, 0]] == job[arcs[:, 1]]) == own]
    before, after = arcs[np.argsort(passed[arcs[:, 0]], kind="stable")].T
    deciding = np.full(len(job), -1)
    deciding[after] = before
    return deciding


def _first_operators(schedule: Schedule, seen: Evidence) -> Ints:
    operator = np.full(schedule.shop.operations, -1)
    operator[seen.stints[::-1, 0]] = seen.stints[::-1, 1]
    return operator[seen.turns.opener]


def _lacked_operator(schedule: Schedule, seen: Evidence, operator: Ints) -> Bools:
    """Marks the steps whose operator came straight from other work, or had just come to work."""
    shop, lacked = schedule.shop, np.zeros(schedule.shop.operations, bool)
    if Trait.OPERATORS not in shop.traits:
        return lacked
    begin = np.zeros_like(operator)
    begin[seen.stints[::-1, 0]] = seen.stints[::-1, 2]
    begin = begin[seen.turns.opener]
    for one in np.unique(operator[operator >= 0]).tolist():
        rows, ends = np.flatnonzero(operator == one), seen.stints[seen.stints[:, 1] == one, 3]
        just_before, then = shop.operator_time(one).worked(np.stack((begin[rows] - 1, begin[rows])))
        lacked[rows] = (just_before == then) | np.isin(begin[rows], ends)
    return lacked
