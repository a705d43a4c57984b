"""Which search improves which kind of schedule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing import annealer
from offshop.search.annealing.rolling import window_width
from offshop.search.priorities.search import improve_lists, lists_a_second
from offshop.search.tabu import network
from offshop.search.tabu.population import Breeding, Population
from offshop.search.tabu.search import TabuSearch
from offshop.search.targets import search as targets
from offshop.shop import Labels, Objective, Schedule, Shop, Trait
from offshop.support.budget import Budget

# With no limit given, the search gets about a second up to the first size, and about ten from the second on.
SMALL, LARGE = 100, 10_000  # operations
UNSTAFFED_SHARE = 0.1  # of the budget


class Search(NamedTuple):
    name: str
    traits: frozenset[Trait]  # that it can time
    takes: Callable[[Objective], bool]
    # From feasible schedules, best first, with a lower bound, a budget and a seed. It never returns a worse one.
    improve: Callable[[Sequence[Schedule], Objective, float, Budget, int], Schedule]
    iterations_a_second: Callable[[Shop], float]  # on two ordinary cores
    suits: Callable[[Shop], bool] = lambda shop: True


def _by_tabu(starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int) -> Schedule:
    shop, shortest = starts[0].shop, int(bound / objective.makespan)
    population = Population(starts, partial(TabuSearch, *network.network_of(shop), shortest), shortest, budget, seed)
    breeding = Breeding(members=0.1, generations=20, fewest_iterations=8)
    return timed(shop, population.evolve(breeding, lambda decisions: budget.report(timed(shop, decisions))))


def _by_tabu_and_lists(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    """Finds a short plan as if no operators were needed, and fits the operators to it."""
    unstaffed = replace(starts[0].shop, skills=(), operator_calendars=(), labels=Labels())  # type: ignore[arg-type]
    report, budget.report = budget.report, lambda schedule: None
    with budget.keeping((1 - UNSTAFFED_SHARE) * budget.left()):
        model = _by_tabu([timed(unstaffed, decisions_in_time_order(starts[0]))], objective, -1, budget, seed)
    budget.report = report
    return improve_lists(starts, objective, bound, budget, seed, model.start)


def _is_makespan(objective: Objective) -> bool:
    return objective.is_only("makespan")


def _is_any(_: object) -> bool:
    return True


def _is_tardiness(objective: Objective) -> bool:
    return objective.is_only("tardiness")


def _is_long(shop: Shop) -> bool:
    return annealer.suits(shop) and shop.operations >= max(2 * window_width(shop), 600)


def _is_long_and_flexible(shop: Shop) -> bool:
    return _is_long(shop) and shop.options > shop.operations


def _is_large(shop: Shop) -> bool:
    return shop.operations >= targets.LARGE


_ROLLING = Search("rolling", annealer.TRAITS, _is_any, annealer.roll_and_anneal, annealer.moves_a_second, _is_long)
# The first that supports a shop and an objective is the best for them.
SEARCHES = (
    Search("tabu", network.TRAITS, _is_makespan, _by_tabu, lambda shop: 6e8 / (shop.options + 100)),
    Search("lists", network.TRAITS | {Trait.OPERATORS}, _is_makespan, _by_tabu_and_lists, lists_a_second),
    _ROLLING._replace(suits=_is_long_and_flexible),
    Search("windows", network.TRAITS, _is_tardiness, targets.improve_large, targets.iterations_a_second, _is_large),
    Search("targets", network.TRAITS, _is_tardiness, targets.improve_small, targets.iterations_a_second),
    _ROLLING,
    Search("annealing", annealer.TRAITS, _is_any, annealer.anneal, annealer.moves_a_second, annealer.suits),
    Search("lists", frozenset(Trait), _is_any, improve_lists, lists_a_second),
)


def search_for(shop: Shop, objective: Objective) -> Search:
    able = (search for search in SEARCHES if shop.traits <= search.traits and search.takes(objective))
    return next(search for search in able if search.suits(shop))


def default_iterations(shop: Shop, objective: Objective) -> int:
    """Counts the work that the search gets when no limit is given. It grows with the root of the shop's size."""
    seconds = math.sqrt(min(max(shop.operations, SMALL), LARGE) / SMALL)
    # A handful of operations has too few plans to fill a second.
    seconds *= min(shop.operations / 20, 1) ** 2
    return math.ceil(seconds * search_for(shop, objective).iterations_a_second(shop))
