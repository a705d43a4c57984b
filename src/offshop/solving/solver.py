"""The one way in to every method, and the one way out: through the checker."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from time import perf_counter
from typing import Any

from offshop.plan import Plan, plan_paths
from offshop.policy.policy import Policy
from offshop.search.improving import improve, uses_tabu
from offshop.shop import InputError, Objective, OffshopError, Schedule, Shop, violations
from offshop.solving import methods
from offshop.solving.auto import auto
from offshop.solving.options import DEFAULT_SECONDS, TAKEN_BY, checked_method
from offshop.solving.proposing import greedy
from offshop.solving.request import Outcome, Request
from offshop.solving.result import Result
from offshop.support.budget import Budget, spending, usable_cores
from offshop.support.files import PathLike

RUN: dict[str, Callable[[Request, Budget], Outcome]] = {
    "auto": auto,
    "policy": methods.policy,
    "rule": methods.rule,
    "ga": methods.ga,
    "cpsat": methods.cpsat,
}
OFFLINE_POLICIES = {"makespan": "offline", "tardiness": "plant"}
REFINED_POLICIES = {"makespan": "refined", "tardiness": "plant-refined"}
TINY = Shop.from_jobs([[{0: 2}, {1: 1}], [{0: 1, 1: 2}]], due=[1, 1])


def solve(
    shop: Any,
    *,
    method: str | None = None,
    objective: str | None = None,
    time: float | None = None,
    iterations: int | None = None,
    policy: Policy | PathLike | None = None,
    samples: int = 1,
    rule: str | None = None,
    initial: Any = None,
    threads: int | None = None,
    seed: int = 0,
    out: PathLike | Sequence[PathLike] = (),
    **reading: Any,
) -> Result:
    """Schedules a shop, or anything that `read` takes with its options.

    Args:
        method: auto, policy, rule, ga or cpsat. By default auto, unless `rule` or `samples` imply another.
        objective: makespan or tardiness. By default tardiness where there are due dates.
        time: seconds; by default 1 for auto and 10 for cpsat. Reading and loading compiled code come on top.
        iterations: a limit on the search that, unlike time, gives the same plan on every run.
        policy: a Policy, a file or a shipped name. By default a shipped one for the objective: for the method
            policy the offline one, and for auto the one refined in the simulator.
        samples: for the method policy: 1 is greedy, and more gives the best of that many.
        initial: a feasible plan to start from. It comes back unchanged unless a better one is found.
        out: files to save the plan in.
    """
    chosen = {"policy": policy, "samples": samples, "rule": rule, "initial": initial}
    method = checked_method(method, **chosen, time=time, iterations=iterations, threads=threads, seed=seed)
    paths = plan_paths(out, shop, initial, policy)
    shop, initial = _read(shop, initial, reading)
    aim = shop.objective(objective)
    if rule in ("edd", "atc") and not shop.has_due_dates:
        raise InputError(f"the rule {rule} needs due dates, and {shop.name or 'the shop'} has none")
    loaded = None if policy is None else Policy.load(policy)
    if policy is None and method in TAKEN_BY["policy"]:
        policy = (REFINED_POLICIES if method == "auto" else OFFLINE_POLICIES)[aim]
        loaded = Policy.shipped(policy)
    request = Request(shop, aim, seed, loaded, samples, rule, initial)
    if time is None:
        time = DEFAULT_SECONDS.get(method, math.inf) if iterations is None else math.inf
    if method != "rule" and time < math.inf:
        _load_kernels(method, uses_tabu(shop, aim))
        if request.policy and request.policy.encoder != "compact":
            greedy(Request(TINY, "makespan"), request.policy)

    began = perf_counter()
    with spending(threads or usable_cores(), time, iterations) as budget:
        outcome = RUN[method](request, budget)
    if faults := violations(outcome.schedule):
        raise OffshopError(f"the method {method} made an infeasible plan, which is a bug: {faults[0].message}")
    units = shop.clock.units
    result = Result(
        Plan.of(outcome.schedule),
        aim,
        units(outcome.bound),
        method,
        perf_counter() - began,
        {stage: units(value) for stage, value in outcome.stages.items()},
        None if policy is None else "given" if isinstance(policy, Policy) else str(policy),
        budget.iterations_done,
        budget.interrupted,
    )
    result.schedule.save_all(paths)
    return result


def _read(source: Any, initial: Any, reading: dict[str, Any]) -> tuple[Shop, Schedule | None]:
    if isinstance(source, Shop) and initial is None and not reading:
        return source, None
    from offshop.formats import feasible_plan, read_for_plan

    shop, spelling = read_for_plan(source, initial, **reading)
    if initial is None:
        return shop, None
    schedule = feasible_plan(shop, initial, **spelling)
    return schedule.shop, schedule


@cache
def _load_kernels(method: str, by_tabu: bool) -> None:
    """Runs the method on a tiny shop, so that a time limit is not spent on compiling or loading it."""
    objective: Objective = "makespan" if by_tabu else "tardiness"
    with spending(1, iterations=2) as budget:
        request = Request(TINY, objective, policy=Policy.shipped("offline"))
        start = methods.rule(request, budget).schedule
        if method == "auto":
            methods.policy(request, budget)
            improve([start], objective, 0, budget, 0)
        else:
            RUN[method](request, budget)
