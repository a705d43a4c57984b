"""The methods of `solve`, other than `auto`."""

from offshop.dispatch.random import stream
from offshop.dispatch.timing import timed
from offshop.search.genetic import GENERATIONS, evolve
from offshop.shop import BASIC_TRAITS, InputError, Schedule, lower_bound, require_support
from offshop.solving.proposing import by_rule, greedy, rules_for, sampled
from offshop.solving.request import Outcome, Request
from offshop.support.budget import Budget
from offshop.support.errors import require_extra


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
    """A rule's schedule bounds the model, and stands if the solver finds nothing better."""
    require_extra("ortools", "cpsat", "the method cpsat")
    from offshop.search.exact.cpsat import solve_exactly

    require_support(request.shop.traits, BASIC_TRAITS, "the method cpsat")
    if str(request.objective) != request.criterion:
        raise InputError(f"the method cpsat does not handle the objective {request.objective}")

    shop, objective = request.shop, request.objective
    known = _outcome(request, "initial", request.initial) if request.initial else rule(request, budget)
    from_known = request.initial is not None or request.rule is not None
    exact = solve_exactly(shop, request.criterion, budget, known.schedule, from_known, request.seed)
    known.bound = max(known.bound, exact.bound)
    if exact.decisions is not None:
        found = _outcome(request, "cpsat", timed(shop, exact.decisions))
        known.stages |= found.stages
        known.schedule = min(known.schedule, found.schedule, key=objective.key)
    return known


def _outcome(request: Request, stage: str, *schedules: Schedule | None) -> Outcome:
    best = min(filter(None, schedules), key=request.objective.key)
    return Outcome(best, lower_bound(request.shop, request.objective), {stage: request.objective.value(best)})
