"""Which search improves which kind of schedule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing import annealer
from offshop.search.loosening import LOOSENED, loosened
from offshop.search.prices.pricing import dispatch_by_target
from offshop.search.priorities.pins import around_pins, keeping_pins
from offshop.search.priorities.search import improve_lists, lists_a_second
from offshop.search.steady.search import improve_steadily, sweeps_a_second
from offshop.search.tabu import network
from offshop.search.tabu.population import Breeding, Population
from offshop.search.tabu.search import TabuSearch
from offshop.search.targets import search as targets
from offshop.shop import Objective, Schedule, Shop, Trait
from offshop.support.budget import Budget, spending

# With no limit given, the search gets about a second up to the first size, and about ten from the second on.
SMALL, LARGE = 100, 10_000  # operations
GUIDE_SHARE, UNSTAFFED_GUIDE_SHARE = 0.6, 0.1  # of the budget, for a loosened shop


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


@dataclass(frozen=True)
class _Guided:
    """The search on lists, after another search has planned the loosened shop."""

    guide: Search
    share: float  # of the budget

    def __call__(
        self, starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
    ) -> Schedule:
        shop, loose, iterations = starts[0].shop, loosened(starts[0].shop), None
        if budget.iterations is not None:
            budget.iterations_done += (spent := int(self.share * budget.left()))
            iterations = math.ceil(spent * self.guide.iterations_a_second(loose) / lists_a_second(shop)) + 1
        seconds = budget.seconds_left() * (self.share if iterations is None else 1)
        with spending(budget.threads, seconds, iterations) as own:
            own.should_stop = budget.out_of_time
            start = timed(loose, decisions_in_time_order(_on_first_eligible(replace(starts[0], shop=loose))))
            model = self.guide.improve([start], objective, -1, own, seed)
        followed = keeping_pins(timed(shop, decisions_in_time_order(replace(model, shop=shop))))
        dispatched = around_pins(shop, partial(dispatch_by_target, target=model.start))
        best = min(filter(None, (starts[0], followed, dispatched)), key=objective.key)
        return improve_lists([best], objective, bound, budget, seed, model.start)


def _on_first_eligible(schedule: Schedule) -> Schedule:
    """Moves each operation that is on a machine that it may not use to its first option's."""
    shop = schedule.shop
    eligible = shop.option_machine[shop.first_option[:-1]]
    return replace(schedule, machine=np.where(schedule.options() < 0, eligible, schedule.machine))


def _is_makespan(objective: Objective) -> bool:
    return objective.is_only("makespan")


def _is_any(_: object) -> bool:
    return True


def _is_tardiness(objective: Objective) -> bool:
    return objective.is_only("tardiness")


def _is_long(shop: Shop) -> bool:
    return annealer.suits(shop) and shop.operations >= max(20 * shop.machines, 150)


def _is_long_and_flexible(shop: Shop) -> bool:
    """Says whether rolling windows beat the search over target dates, which is slower to choose among machines."""
    return _is_long(shop) and shop.options > max(shop.operations, 4000)


def _is_large(shop: Shop) -> bool:
    return shop.operations >= targets.LARGE


_ROLLING = Search("rolling", annealer.TRAITS, _is_any, annealer.roll_and_anneal, annealer.moves_a_second, _is_long)
# The first that supports a shop and an objective is the best for them.
SEARCHES = (
    Search("steady", frozenset(Trait), lambda aim: aim.moves is not None, improve_steadily, sweeps_a_second),
    Search("tabu", network.TRAITS, _is_makespan, _by_tabu, lambda shop: 6e8 / (shop.options + 100)),
    _ROLLING._replace(suits=_is_long_and_flexible),
    Search("windows", network.TRAITS, _is_tardiness, targets.improve_large, targets.iterations_a_second, _is_large),
    Search("targets", network.TRAITS, _is_tardiness, targets.improve_small, targets.iterations_a_second),
    _ROLLING,
    Search("annealing", annealer.TRAITS, _is_any, annealer.anneal, annealer.moves_a_second, annealer.suits),
    Search("lists", frozenset(Trait), _is_any, improve_lists, lists_a_second),
)


def search_for(shop: Shop, objective: Objective) -> Search:
    able = (search for search in SEARCHES if shop.traits <= search.traits and search.takes(objective))
    search = next(search for search in able if search.suits(shop))
    if search.improve is not improve_lists or not shop.traits & LOOSENED or shop.operations < SMALL:
        return search
    guide, has_operators = search_for(loosened(shop), objective), Trait.OPERATORS in shop.traits
    # A plan without operators says little about due dates, or about operators who keep hours.
    if guide.improve is improve_lists or (has_operators and (shop.operator_calendars or not _is_makespan(objective))):
        return search
    return search._replace(improve=_Guided(guide, UNSTAFFED_GUIDE_SHARE if has_operators else GUIDE_SHARE))


def default_iterations(shop: Shop, objective: Objective) -> int:
    """Counts the work that the search gets when no limit is given. It grows with the root of the shop's size."""
    seconds = math.sqrt(min(max(shop.operations, SMALL), LARGE) / SMALL)
    # A handful of operations has too few plans to fill a second.
    seconds *= min(shop.operations / 20, 1) ** 2
    return math.ceil(seconds * search_for(shop, objective).iterations_a_second(shop))
