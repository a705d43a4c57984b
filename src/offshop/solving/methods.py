"""The methods of `solve`, other than `auto`."""

from offshop.dispatch.random import stream
from offshop.dispatch.timing import timed
from offshop.search.genetic import GENERATIONS, evolve
from offshop.shop import Schedule, lower_bound
from offshop.solving.proposing import by_rule, greedy, rules_for, sampled
from offshop.solving.request import Outcome, Request
from offshop.support.budget import Budget


def policy(request: Request, budget: Budget) -> Outcome:
    """The network alone. The greedy schedule counts as the first sample."""
    assert request.policy is not None
    found = [greedy(request, request.policy)]
    if request.samples > 1:
        found += sampled(request, request.policy, request.samples - 1, 1, budget, budget.over)
    return _outcome(request, "policy", *found)


def rule(request: Request, budget: Budget) -> Outcome:
    name = request.rule or rules_for(request.shop, request.criterion)[0]
    return _outcome(request, "rule", by_rule(request, name))


def ga(request: Request, budget: Budget) -> Outcome:
    """Its iterations are generations. Given a time, it goes on for as long as that lasts."""
    generations = budget.iterations or (10**9 if budget.seconds_left() < float("inf") else GENERATIONS)
    ((population, bred),) = budget.map(
        lambda chance: evolve(request.shop, request.objective, chance, generations=generations, give_up=budget.over),
        [stream(request.seed)],
    )
    budget.iterations_done = bred
    return _outcome(request, "ga", timed(request.shop, population[0]))


def cpsat(request: Request, budget: Budget) -> Outcome:
    """Runs the exact solver. A rule's schedule bounds the model, and stands if the solver finds nothing better."""
    from offshop.search.exact.cpsat import require_exact_model, solve_exactly

    require_exact_model(request.shop)
    known = _outcome(request, "initial", request.initial) if request.initial else rule(request, budget)
    from_known = request.initial is not None or request.rule is not None
    exact = solve_exactly(known.schedule, request.objective, budget, from_known, request.seed)
    known.bound = max(known.bound, exact.bound)
    if exact.schedule:
        known.stages["cpsat"] = request.objective.value(exact.schedule)
        known.schedule = min(known.schedule, exact.schedule, key=request.objective.key)
    return known


def _outcome(request: Request, stage: str, *schedules: Schedule | None) -> Outcome:
    best = min(filter(None, schedules), key=request.objective.key)
    return Outcome(best, lower_bound(request.shop, request.objective), {stage: request.objective.value(best)})
