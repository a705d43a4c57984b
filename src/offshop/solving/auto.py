"""The method `auto`: rules and the policy propose, and search improves."""

import time
from collections.abc import Callable, Iterable
from functools import partial

from offshop.policy.policy import Policy
from offshop.search.improving import Search, search_for
from offshop.search.prices.bound import price_bound
from offshop.shop import Schedule, lower_bound, violations
from offshop.shop.bounds import tight_makespan_bound
from offshop.solving.proposing import by_rule, greedy, rules_for, sampled
from offshop.solving.request import Outcome, Request
from offshop.support.budget import Budget

SAMPLING_SHARE = 0.04  # of the time, ahead of the tabu search
BOUND_SHARE = 0.1  # of the time, on one thread beside the search
POLICY_SHARE = 0.2  # of the time, at most, where the search does not build on the policy's plan
MOST_SAMPLES = 256
STARTS = 32


def auto(request: Request, budget: Budget) -> Outcome:
    shop, objective, policy = request.shop, request.objective, request.policy
    assert policy is not None
    search = search_for(shop, objective)
    budget.follow_tighter_limit(search.iterations_a_second(shop))

    def ranked(schedules: Iterable[Schedule | None]) -> list[Schedule]:
        return sorted(filter(None, schedules), key=objective.key)

    def can_improve(*schedules: Schedule | None) -> bool:
        return not budget.over() and bool(
            shop.traits or shop.has_due_dates or objective.value(ranked(schedules)[0]) > bound
        )

    bound = tight_makespan_bound(shop) if str(objective) == "makespan" else lower_bound(shop, objective)
    ruled, proposed = map(ranked, _dispatch(request, policy, search, budget))
    if proposed and policy.encoder == "compact" and can_improve(request.initial, *ruled, *proposed):
        proposed = ranked([*proposed, *_propose_more(request, policy, search, budget)])
    found = {"initial": ranked([request.initial]), "rule": ruled, "policy": proposed}
    stages = {stage: schedules[0] for stage, schedules in found.items() if schedules}
    leader = ranked(stages.values())[0]
    budget.report(leader)
    left_out = ["policy"] * (not proposed) + ["search"] * (budget.over() and objective.value(leader) > bound)
    if can_improve(leader):
        starts = [leader, *(schedule for schedule in proposed if schedule is not leader)]
        seconds = budget.left() / (1 if budget.iterations is None else search.iterations_a_second(shop))
        seconds *= BOUND_SHARE * (objective.value(leader) > bound)
        better_bound = budget.start(partial(price_bound, leader, objective, seconds, budget.out_of_time))
        stages["search"] = search.improve(starts, objective, bound, budget, request.seed)
        bound = max(bound, better_bound())
    values = {stage: objective.value(schedule) for stage, schedule in stages.items()}
    return Outcome(ranked(stages.values())[0], bound, values, tuple(left_out))


def _dispatch(
    request: Request, policy: Policy, search: Search, budget: Budget
) -> tuple[list[Schedule | None], list[Schedule | None]]:
    """By every rule, and by the greedy policy. Only the first rule goes on when time has run out."""
    first_rule, *other_rules = rules_for(request.shop, request.criterion)
    first = by_rule(request, first_rule)
    assert first is not None
    _reserve_for_checking(first, budget)
    give_up = budget.out_of_time
    tasks: list[Callable[[], Schedule | None]] = [partial(by_rule, request, name, give_up) for name in other_rules]
    # With threads to spare the slower policy starts at once. Alone, it must not keep a rule from its turn.
    place = 0 if budget.threads > 1 else len(tasks)
    # The search in windows lays out a plan of its own, so on a vast shop the policy must not take all its time.
    is_brief = budget.iterations is None and search.name == "windows"
    until = (1 - POLICY_SHARE) * budget.seconds_left() if is_brief else 0
    tasks.insert(place, partial(greedy, request, policy, lambda: give_up() or budget.seconds_left() < until))
    found = budget.map(lambda task: task(), tasks)
    proposed = found.pop(place)
    return [first, *found], [proposed]


def _propose_more(request: Request, policy: Policy, search: Search, budget: Budget) -> list[Schedule]:
    """Samples varied starts, if the search has a population."""
    shop = request.shop
    if search.name not in ("tabu", "targets"):
        return []
    if budget.iterations is not None:
        samples = min(STARTS, budget.iterations // shop.operations // 10)
        return sampled(request, policy, samples, STARTS, budget, budget.over)
    until = (1 - SAMPLING_SHARE) * budget.seconds_left()
    return sampled(
        request, policy, MOST_SAMPLES, STARTS, budget, lambda: budget.over() or budget.seconds_left() < until
    )


def _reserve_for_checking(schedule: Schedule, budget: Budget) -> None:
    """The last steps of a search, and the check of its result, each cost about what one check does."""
    began = time.thread_time()
    violations(schedule)
    budget.deadline -= 4 * (time.thread_time() - began)
