"""From a shop to its prices and target dates, and from those to a schedule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import Choice
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import new_state
from offshop.dispatch.timing import schedule_of
from offshop.search.prices.market import Sweep, new_market, take_turns
from offshop.search.prices.relaxation import bucket_edges, relax
from offshop.search.prices.ways import new_ways
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Floats, Ints
from offshop.support.pacer import Pacer

FIRST_STIFFNESS, LAST_STIFFNESS = 1.0, 0.1
STEPS_PER_SECOND = 1_500_000  # nominal: operations times sweeps


@dataclass(frozen=True)
class Prices:
    """Times are ticks. The targets are means over several sweeps, so they need not be feasible."""

    edges: Ints  # (buckets + 1,)
    price: Floats  # (machines, buckets): the weighted tardiness that one more tick of working time would save
    start: Floats  # (operations,) targets
    end: Floats


def find_prices(
    shop: Shop,
    sweeps: int = 60,
    seed: int = 0,
    give_up: Callable[[], bool] = lambda: False,
    stretch: float = 1.06,
    buckets: int = 256,
) -> Prices:
    """Prices a shop with due dates, on one thread. `stretch` lengthens all work, to allow for queues."""
    plan = dispatch_by_target(shop, shop.due[shop.operation_job] - shop.tail)
    edges = bucket_edges(plan, buckets)
    relaxation = relax(shop, edges, stretch * (shop.option_duration + _mean_setups(plan)[shop.option_machine]))
    ways, market, pacer = new_ways(relaxation), new_market(relaxation, stream(seed)), Pacer(16)
    start, end, price = plan.start.astype(float), plan.end.astype(float), np.zeros_like(market.price)
    for number in range(sweeps):
        stiffness = FIRST_STIFFNESS * (LAST_STIFFNESS / FIRST_STIFFNESS) ** (number / sweeps)
        sweep, taken = Sweep(stiffness, reach=16, far_share=0.3, updates=16, learning=2.0), 0

        def take(turns: int, sweep: Sweep = sweep) -> int:
            nonlocal taken
            take_turns(relaxation, ways, market, sweep, taken, taken + turns)
            taken += turns
            return turns

        if give_up() or pacer.run(take, len(market.turns), give_up) < len(market.turns):
            break
        share = max(1 / (number + 1), min(5 / sweeps, 1))
        start += share * (np.interp(ways.steps["start"], np.arange(len(edges)), edges) - start)
        end += share * (np.interp(ways.steps["end"], np.arange(len(edges)), edges) - end)
        price += share * (market.price - price)
    return Prices(edges, price * shop.weight.mean(), start, end)


def dispatch_by_target(shop: Shop, target: Floats | Ints) -> Schedule:
    """Never leaves a machine idle while work waits for it, and takes the operation with the earliest target."""
    state = new_state(floor_of(shop), 8, -target[shop.option_operation])
    return schedule_of(shop, rule_dispatcher(shop, "edd", Choice(), state).run(stream(0)))


def _mean_setups(plan: Schedule) -> Floats:
    """Guesses the setup that each machine needs for an operation, once like work is run together."""
    shop = plan.shop
    return 0.4 * shop.setups.mean(axis=(1, 2))[shop.setup_table] if shop.has_setups else np.zeros(shop.machines)
