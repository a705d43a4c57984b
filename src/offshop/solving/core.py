"""The one way in to every method, and the one way out: through the checker."""

import math
from collections.abc import Callable
from time import perf_counter

from offshop.dispatch.just_in_time import held_back
from offshop.plan import Plan
from offshop.policy.policy import Policy
from offshop.search.priorities.pins import pinned_work
from offshop.shop import InputError, Objective, OffshopError, Schedule, Shop, Trait, violations
from offshop.solving import methods
from offshop.solving.options import DEFAULT_SECONDS, TAKEN_BY, Options
from offshop.solving.request import Outcome, Request
from offshop.solving.result import Result
from offshop.support.budget import Budget, spending, usable_cores


def _auto(request: Request, budget: Budget) -> Outcome:
    from offshop.solving.auto import auto  # here and below, so that a rule or a policy need not load the searches

    return auto(request, budget)


RUN: dict[str, Callable[[Request, Budget], Outcome]] = {
    "auto": _auto,
    "policy": methods.policy,
    "rule": methods.rule,
    "ga": methods.ga,
    "cpsat": methods.cpsat,
}
OFFLINE_POLICIES = {"makespan": "offline", "tardiness": "plant"}
REFINED_POLICIES = {"makespan": "refined", "tardiness": "plant-refined"}


def solve_shop(
    shop: Shop,
    options: Options | None = None,
    stop: Callable[[], bool] | None = None,
    on_better: Callable[[Plan], None] | None = None,
) -> Result:
    """Schedules a shop that is already read.

    Args:
        stop: is asked every few milliseconds, from any thread. Once it is true, the best plan so far comes back.
        on_better: gets each plan that beats those before it, after the checker has passed it.
    """
    options = options or Options()
    method, objective = str(options.method), Objective.of(shop, options.objective)
    if options.rule in ("edd", "atc") and not shop.has_due_dates:
        raise InputError(f"the rule {options.rule} needs due dates, and {shop.name or 'the shop'} has none")
    if options.just_in_time and not shop.has_due_dates:
        raise InputError(f"just-in-time needs due dates, and {shop.name or 'the shop'} has none")
    policy, policy_name = _policy(shop, objective, options)
    request = Request(shop, objective, options.seed, policy, options.samples, options.rule, options.initial)
    seconds, iterations = _limits(request, options)
    if Trait.PINS in shop.traits:
        pinned_work(shop)
    if seconds < math.inf:
        from offshop.solving.warm_up import load_kernels

        load_kernels(request, method, options.just_in_time)

    threads = options.threads or usable_cores()
    began = perf_counter()
    with spending(threads, seconds, iterations) as budget:
        budget.should_stop = stop
        if on_better:
            budget.report = _passing_on_better_plans(objective, method, on_better)
        outcome = RUN[method](request, budget)
        budget.report(outcome.schedule)
    schedule = held_back(outcome.schedule, objective) if options.just_in_time else outcome.schedule
    return Result(
        _checked(schedule, method),
        objective,
        shop.clock.units(outcome.bound),
        method,
        perf_counter() - began,
        {stage: shop.clock.units(value) for stage, value in outcome.stages.items()},
        policy_name,
        budget.iterations_done,
        budget.interrupted,
        outcome.left_out,
    )


def _policy(shop: Shop, objective: Objective, options: Options) -> tuple[Policy | None, str | None]:
    if options.policy is not None:
        return Policy.load(options.policy), "given" if isinstance(options.policy, Policy) else str(options.policy)
    if options.method not in TAKEN_BY["policy"]:
        return None, None
    name = (REFINED_POLICIES if options.method == "auto" else OFFLINE_POLICIES)[objective.criterion(shop)]
    return Policy.shipped(name), name


def _limits(request: Request, options: Options) -> tuple[float, int | None]:
    """Finds the seconds and iterations. Unless told otherwise `auto` counts work, so that a run can be repeated."""
    if options.time is not None or options.iterations is not None:
        return math.inf if options.time is None else options.time, options.iterations
    if options.method == "auto":
        from offshop.search.improving import default_iterations

        return math.inf, default_iterations(request.shop, request.objective)
    return DEFAULT_SECONDS.get(str(options.method), math.inf), None


def _passing_on_better_plans(
    objective: Objective, method: str, on_better: Callable[[Plan], None]
) -> Callable[[Schedule], None]:
    best: tuple[float, ...] = (math.inf,)

    def report(schedule: Schedule) -> None:
        nonlocal best
        if (key := objective.key(schedule)) < best:
            best = key
            on_better(_checked(schedule, method))

    return report


def _checked(schedule: Schedule, method: str) -> Plan:
    if faults := violations(schedule):
        raise OffshopError(f"the method {method} made an infeasible plan, which is a bug: {faults[0].message}")
    return Plan.of(schedule)
