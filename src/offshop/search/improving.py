"""Which search improves which kind of schedule."""

from collections.abc import Sequence

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing.annealer import Annealer
from offshop.search.tabu.population import Population
from offshop.shop import Objective, Schedule, Shop
from offshop.support.budget import Budget


def uses_tabu(shop: Shop, objective: Objective) -> bool:
    """Its estimates from heads and tails hold only where an operation's length does not depend on its place."""
    return objective == "makespan" and not shop.has_setups and not shop.has_calendars


def improve(starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int) -> Schedule:
    """From feasible schedules, best first. The result is never worse than the first."""
    shop = starts[0].shop
    if uses_tabu(shop, objective):
        return timed(shop, Population(shop, int(bound), budget, seed).evolve([*map(decisions_in_time_order, starts)]))
    return Annealer(starts[0], objective, bound, budget, seed).run()
