"""Finding prices: orders take turns to choose their cheapest way, and prices rise where a resource is overbooked."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, compiled, inlined, kernel, unsigned
from offshop.dispatch.random import Stream, below, uniform
from offshop.search.prices.relaxation import NONE, Relaxation
from offshop.search.prices.resources import Resources
from offshop.search.prices.ways import Ways, at, find_way
from offshop.support.arrays import Floats, Ints

# Overload is smoothed over these numbers of buckets. Work moves between nearby buckets at a small difference in
# price, so a wide overload needs a higher price than a narrow one.
WIDTHS = (1.0, 4.0, 16.0, 64.0)
UPDATES = 16  # of the prices in a sweep
LEARNING = 2.0  # how often the base closes its gap to the price in a sweep
REACH = 16  # in buckets: how far a tree looks from where it is...
FAR_SHARE = 0.3  # ...except in this share of its turns


class Response(NamedTuple):
    """How prices answer to overload."""

    weights: tuple[float, float, float, float]  # for each of the `WIDTHS`
    most_underload: float  # as a share of the base price, so that idle time does not hide the overload next to it
    first_stiffness: float  # scales the weights, and falls from sweep to sweep
    last_stiffness: float


FIRM = Response((0.5, 1.5, 3.0, 3.0), 0.3, 1.0, 0.1)  # keeps the ways nearly feasible, which makes good targets
GENTLE = Response((0.1, 0.5, 2.0, 8.0), 2.0, 1.0, 0.01)  # lets the prices settle, which makes a good bound


class Market(NamedTuple):
    """Its tables have a column for each bucket."""

    capacity: Floats  # by resource
    uses: Records
    load: Floats  # by machine: the working time that is booked
    base: Floats  # by resource: the price where load equals capacity
    price: Floats  # by resource: for a tick of its time
    overload: Floats  # (buckets,) scratch
    turns: Ints  # the trees, in the order in which they choose
    stream: Stream
    response: Response


def new_market(shop: Relaxation, resources: Resources, response: Response, stream: Stream) -> Market:
    buckets, turns = len(shop.edges) - 1, np.arange(len(shop.first_step) - 1)
    base, price = np.zeros((2, *resources.capacity.shape))
    load = np.zeros((len(shop.worked), buckets))
    return Market(*resources, load, base, price, np.zeros(buckets), turns, stream, response)


@kernel
def take_turns(shop: Relaxation, ways: Ways, market: Market, stiffness: Floats, first: int, stop: int) -> None:
    """Runs turns first..stop-1 of a sweep, in which each tree has one. `stiffness` is by resource."""
    trees = len(market.turns)
    between_updates = max(trees // UPDATES, 1)
    for turn in range(first, stop):
        other = turn + below(market.stream, trees - turn)
        tree, market.turns[other] = market.turns[other], market.turns[turn]
        market.turns[turn] = tree
        steps = shop.first_step[tree], shop.first_step[tree + 1]
        looks_far = ways.steps[steps[1] - 1].option == NONE or uniform(market.stream) < FAR_SHARE
        _book(shop, ways.steps[steps[0] : steps[1]], market.load, -1.0)
        if turn % between_updates == 0:
            _update_prices(market, stiffness, min(LEARNING * between_updates / trees, 0.5))
            add_up_prices(shop.worked, market.uses, market.price, ways.paid)
        find_way(shop, ways, steps[0], steps[1], len(shop.edges) if looks_far else REACH)
        _book(shop, ways.steps[steps[0] : steps[1]], market.load, 1.0)


@kernel
def withdraw(shop: Relaxation, ways: Records, load: Floats, steps: Ints) -> None:
    """Takes steps off the market for good."""
    for step in steps:
        _book(shop, ways[step : step + 1], load, -1.0)
        ways[step].option, shop.steps[step].is_placed = NONE, True


@compiled
def _book(shop: Relaxation, ways: Records, load: Floats, sign: float) -> None:
    for way in ways:
        if way.option != NONE:
            machine = shop.options[way.option].machine
            work, last = at(shop.worked, machine, way.start), at(shop.worked, machine, way.end)
            for bucket in range(int(way.start), min(int(way.end) + 1, load.shape[1])):
                until = min(shop.worked[machine, bucket + 1], last)
                load[machine, bucket] += sign * (until - work)
                work = until


@inlined
def _update_prices(market: Market, stiffness: Floats, learning: float) -> None:
    overload, uses, index = market.overload, market.uses, 0
    while index < len(uses):
        resource = uses[index].resource
        base, price, factor = market.base[resource], market.price[resource], stiffness[resource]
        for bucket in range(len(overload)):
            overload[bucket], price[bucket] = -market.capacity[resource, bucket], base[bucket]
        while index < len(uses) and uses[index].resource == resource:
            share, load = uses[index].share, market.load[uses[index].machine]
            for bucket in range(len(overload)):
                overload[bucket] += share * load[bucket]
            index += 1
        for bucket in range(len(overload)):
            overload[bucket] = max(factor * overload[bucket], -base[bucket] * market.response.most_underload)
        _add_smoothed(overload, price, market.response.weights, 1)
        _add_smoothed(overload, price, market.response.weights, -1)
        for bucket in range(len(overload)):
            price[bucket] = max(price[bucket], 0.0)
            base[bucket] += learning * (price[bucket] - base[bucket])


@inlined
def _add_smoothed(values: Floats, sums: Floats, weights: tuple[float, float, float, float], direction: int) -> None:
    """Adds running means of the values, taken in one direction."""
    narrow = medium = wide = widest = 0.0
    for count in range(len(values)):
        bucket = unsigned(count if direction > 0 else len(values) - 1 - count)
        narrow += (values[bucket] - narrow) / WIDTHS[0]
        medium += (values[bucket] - medium) / WIDTHS[1]
        wide += (values[bucket] - wide) / WIDTHS[2]
        widest += (values[bucket] - widest) / WIDTHS[3]
        sums[bucket] += weights[0] * narrow + weights[1] * medium + weights[2] * wide + weights[3] * widest


@kernel
def add_up_prices(worked: Floats, uses: Records, price: Floats, paid: Floats) -> None:
    """Works out what all of each machine's working time costs, up to each edge."""
    for machine in range(len(paid)):
        for edge in range(paid.shape[1]):
            paid[machine, edge] = 0.0
    for use in uses:
        total = 0.0
        for bucket in range(price.shape[1]):
            work = worked[use.machine, bucket + 1] - worked[use.machine, bucket]
            total += use.share * price[use.resource, bucket] * work
            paid[use.machine, bucket + 1] += total
