"""The method `auto`: rules and the policy propose, and search improves."""

import time
from collections.abc import Callable
from functools import partial

from offshop.search.budget import Budget
from offshop.search.improving import improve
from offshop.shop import Schedule, lower_bound, violations
from offshop.shop.bounds import tight_makespan_bound
from offshop.solving.proposing import by_rule, greedy, rules_for, sampled
from offshop.solving.request import Outcome, Request

SAMPLING_SHARE = 0.04  # of the time
MOST_SAMPLES = 256
STARTS = 16


def auto(request: Request, budget: Budget) -> Outcome:
    shop, objective, policy = request.shop, request.objective, request.policy
    assert policy is not None
    sampling_seconds = SAMPLING_SHARE * budget.seconds_left()
    first_rule, *other_rules = rules_for(shop, objective)
    first = by_rule(request, first_rule)
    assert first is not None
    _reserve_for_checking(first, budget)
    bound = tight_makespan_bound(shop) if objective == "makespan" else lower_bound(shop, objective)

    tasks: list[Callable[[], Schedule | None]] = [partial(by_rule, request, name, budget.over) for name in other_rules]
    # With threads to spare the slower policy starts at once. Alone, it must not keep a rule from its turn.
    place = 0 if budget.threads > 1 else len(tasks)
    tasks.insert(place, partial(greedy, request, policy, budget.over))
    ruled = budget.map(lambda task: task(), tasks)
    proposed = list(filter(None, [ruled.pop(place)]))
    found = {"initial": [request.initial], "rule": [first, *ruled], "policy": proposed}

    def best(*schedules: Schedule | None) -> Schedule:
        return min(filter(None, schedules), key=lambda schedule: schedule.cost(objective))

    def is_unbeatable(schedule: Schedule) -> bool:
        return objective == "makespan" and schedule.makespan <= bound

    if proposed and not is_unbeatable(best(first, *ruled, *proposed)):
        until = time.perf_counter() + sampling_seconds
        samples = MOST_SAMPLES if budget.iterations is None else min(STARTS, budget.iterations // shop.operations)
        proposed += sampled(request, policy, samples, STARTS, budget, lambda: budget.over() or time.perf_counter() > until)

    stages = {stage: best(*schedules) for stage, schedules in found.items() if any(schedules)}
    leader = best(*stages.values())
    if not budget.over() and not is_unbeatable(leader):
        others = sorted((found for found in proposed if found is not leader), key=lambda found: found.cost(objective))
        stages["search"] = improve([leader, *others], objective, bound, budget, request.seed)
    return Outcome(best(*stages.values()), bound, {stage: found.cost(objective)[0] for stage, found in stages.items()})


def _reserve_for_checking(schedule: Schedule, budget: Budget) -> None:
    """The last steps of a search, and the check of its result, each cost about what one check does."""
    began = time.perf_counter()
    violations(schedule)
    budget.deadline -= 4 * (time.perf_counter() - began)
