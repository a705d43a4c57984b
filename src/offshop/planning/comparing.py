"""`compare`: what a change to the tables is worth."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from offshop.formats import read
from offshop.formats.names import job_names, machine_names, step_names
from offshop.formats.ticks import Moment, user_moments
from offshop.past import Past, empty_plan, establish, remainder
from offshop.plan import Plan
from offshop.planning.repairing import repair
from offshop.planning.rescheduling import pinned_shop
from offshop.planning.situation import read_situation
from offshop.shop import InputError, Objective, Schedule, Shop, violations
from offshop.solving import Options, Result, solve_shop
from offshop.solving.remaining import for_the_whole, options_for
from offshop.support.arrays import Ints

ROUNDS = 2  # of solving each plant. After each, both take over the other's plan if that suits them better


class OrderChange(NamedTuple):
    job: str
    old_end: Moment
    end: Moment
    change: float  # in how late it is or, without a due date, in its end


@dataclass(frozen=True)
class Comparison:
    before: Result
    after: Result
    gains: list[OrderChange]  # the largest first, as are the losses
    losses: list[OrderChange]

    def figures(self) -> dict[str, Any]:
        """Returns each figure as a pair of before and after, ready for JSON."""
        names = ("objective", "value", "tardiness", "late_jobs", "makespan")
        pairs = {name: [getattr(self.before, name), getattr(self.after, name)] for name in names}
        lists = {name: [row._asdict() for row in getattr(self, name)] for name in ("gains", "losses")}
        return pairs | lists | {"interrupted": self.before.interrupted or self.after.interrupted}


def compare(
    shop: Any,
    other: Any,
    *,
    plan: Any = None,
    now: Any = None,
    progress: Any = None,
    objective: str | None = None,
    time: float | None = None,
    iterations: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> Comparison:
    """Solves two versions of a plant with equal effort, each from the other's best, so that luck is no gain.

    Args:
        plan: a plan for both to start from. What it has as begun stays.
        now, progress: as for `replan`, with a plan.
        time, iterations: the limit for each plant, as in `solve`.
    """
    options = Options(None, objective, time, iterations, threads=threads, seed=seed)
    options = replace(options, time=time and time / ROUNDS, iterations=iterations and -(-iterations // ROUNDS))
    if plan is None and (now is not None or progress is not None):
        raise InputError("now and progress say how far a plan has come; give the plan too")
    sides = [_Side(_past(source, plan, now, progress, reading), options) for source in (shop, other)]
    for number in range(ROUNDS):
        for side in sides:
            side.solve(seed + number if seed < 2**31 else seed - number, any(one.interrupted for one in sides))
        while sides[0].take_over(sides[1].best) | sides[1].take_over(sides[0].best):
            pass
    before, after = (side.result() for side in sides)
    changes = _changes(before.schedule, after.schedule)
    return Comparison(
        before, after, [one for one in changes if one.change < 0], [one for one in changes[::-1] if one.change > 0]
    )


def _past(source: Any, plan: Any, now: Any, progress: Any, reading: dict[str, Any]) -> Past:
    if plan is None:
        return establish(empty_plan(read(source, **reading)), 0)
    return read_situation(source, plan, now, progress, reading).past


class _Side:
    """One of the two plants, with its best plan of the work that has not begun."""

    def __init__(self, past: Past, options: Options) -> None:
        if past.begun.all():
            raise InputError("all of the plan's work has begun, so there is nothing to compare")
        actual = past.actual if past.actual.pinned is None else replace(past.actual, shop=pinned_shop(past))
        self._past, self._rest = past, remainder(actual, past.begun, past.now, past.family)
        self._aim, self._options = Objective.of(actual.shop, options.objective), options_for(self._rest, options)
        self._objective = Objective.of(self._rest.shop, self._options.objective)
        self.best: Schedule | None = self._feasible(self._rest.cut(actual)) if (actual.rank >= 0).any() else None
        self.interrupted = False

    def solve(self, seed: int, is_hurried: bool) -> None:
        options = replace(self._options, initial=self.best, seed=seed)
        self._solved = solve_shop(self._rest.shop, options, stop=lambda: is_hurried)
        self.best, self.interrupted = self._solved.schedule, self.interrupted or self._solved.interrupted

    def take_over(self, theirs: Schedule | None) -> bool:
        """Keeps the other plant's plan, repaired if need be, if it is better than its own."""
        assert theirs is not None
        assert self.best is not None
        plan = self._feasible(_by_names(theirs, self._rest.shop))
        is_better = self._objective.key(plan) < self._objective.key(self.best)
        self.best = plan if is_better else self.best
        return is_better

    def result(self) -> Result:
        assert self.best is not None
        solved = replace(self._solved, schedule=Plan.of(self.best), interrupted=self.interrupted)
        return for_the_whole(self._past, self._rest, solved, self._aim)

    def _feasible(self, plan: Schedule) -> Schedule:
        is_whole = (plan.machine >= 0).all() and (plan.stints[:, 1] >= 0).all()
        is_sound = is_whole and plan.setup_start.min() >= self._past.now and not violations(plan)
        return plan if is_sound else repair(plan, self._objective, self._past.now)


def _by_names(plan: Schedule, shop: Shop) -> Schedule:
    """Returns a plan's rows as those of another shop, for the operations, machines and operators that it has too."""

    def steps(one: Shop) -> list[Hashable]:
        return list(zip(map(one.job_name, one.operation_job.tolist()), step_names(one), strict=True))

    def stations(one: Shop) -> list[Hashable]:
        return list(zip(machine_names(one), one.stations, strict=True))

    def crew(one: Shop) -> list[Hashable]:
        return list(map(one.operator_name, range(one.operators)))

    def ticks(times: Ints) -> Ints:
        whole, rest = np.divmod(times, plan.shop.clock.scale)
        return whole * shop.clock.scale + rest * shop.clock.scale // plan.shop.clock.scale

    row, machine = _places(steps(shop), steps(plan.shop)), _places(stations(plan.shop), stations(shop))[plan.machine]
    operation = _places(steps(plan.shop), steps(shop))[plan.stints[:, 0]]
    stints = np.column_stack(
        (operation, _places(crew(plan.shop), crew(shop))[plan.stints[:, 1]], ticks(plan.stints[:, 2:]))
    )
    start, end, begin = (ticks(one)[row] * (row >= 0) for one in (plan.start, plan.end, plan.setup_start))
    machine, rank = (np.where(row < 0, -1, one[row]) for one in (machine, plan.rank))
    return Schedule(shop, machine, start, end, begin, rank, stints[(operation >= 0) & shop.staffed[machine[operation]]])


def _places(names: Sequence[Hashable], among: Sequence[Hashable]) -> Ints:
    place = {name: at for at, name in enumerate(among)}
    return np.array([place.get(name, -1) for name in names], np.int64)


def _changes(before: Schedule, after: Schedule) -> list[OrderChange]:
    """Lists the orders of both plants, from the largest gain to the largest loss."""
    match = _places(job_names(after.shop), job_names(before.shop))
    jobs, by_dates = np.flatnonzero(match >= 0), before.shop.has_due_dates and after.shop.has_due_dates
    old, new = ((one.lateness if by_dates else one.completion) / one.shop.clock.scale for one in (before, after))
    ends = (
        user_moments(before.shop.clock, before.completion[match[jobs]]),
        user_moments(after.shop.clock, after.completion[jobs]),
    )
    changes = map(OrderChange, map(after.shop.job_name, jobs.tolist()), *ends, (new[jobs] - old[match[jobs]]).tolist())
    return sorted(changes, key=lambda one: one.change)
