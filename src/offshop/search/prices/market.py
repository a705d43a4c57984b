"""Finding prices: orders take turns to choose their cheapest way, and prices rise where machines are overbooked."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import compiled, inlined, kernel, unsigned
from offshop.dispatch.random import Stream, below, uniform
from offshop.search.prices.relaxation import NONE, Relaxation
from offshop.search.prices.ways import Ways, at, find_way
from offshop.support.arrays import Floats, Ints

# Overload is smoothed over these numbers of buckets, and the results are added at these weights. Work moves between
# nearby buckets at a small difference in price, so a wide overload needs a higher price than a narrow one.
WIDTHS = (1.0, 4.0, 16.0, 64.0)
WEIGHTS = (0.5, 1.5, 3.0, 3.0)
MOST_UNDERLOAD = 0.3  # as a share of the base price


class Market(NamedTuple):
    """Its tables have a row for each machine, and a column for each bucket."""

    load: Floats  # the working time that is booked
    base: Floats  # the price where load equals capacity
    price: Floats  # for a tick of working time, in ticks of lateness at the mean weight
    overload: Floats  # (buckets,) scratch
    turns: Ints  # the trees, in the order in which they choose
    stream: Stream


class Sweep(NamedTuple):
    """The settings for one turn of every tree."""

    stiffness: float  # how strongly prices answer to overload
    reach: int  # in buckets: how far most trees look
    far_share: float  # the share of trees that look at all buckets
    updates: int  # of the prices
    learning: float  # how far the base moves to the price in a sweep


def new_market(shop: Relaxation, stream: Stream) -> Market:
    load, base, price = np.zeros((3, len(shop.worked), len(shop.edges) - 1))
    return Market(load, base, price, np.zeros(len(shop.edges) - 1), np.arange(len(shop.first_step) - 1), stream)


@kernel
def take_turns(shop: Relaxation, ways: Ways, market: Market, sweep: Sweep, first: int, stop: int) -> None:
    """Runs turns first..stop-1 of a sweep."""
    trees = len(market.turns)
    between_updates = max(trees // sweep.updates, 1)
    for turn in range(first, stop):
        other = turn + below(market.stream, trees - turn)
        tree, market.turns[other] = market.turns[other], market.turns[turn]
        market.turns[turn] = tree
        steps = shop.first_step[tree], shop.first_step[tree + 1]
        looks_far = ways.steps[steps[0]].option == NONE or uniform(market.stream) < sweep.far_share
        _book(shop, ways, market, steps, -1.0)
        if turn % between_updates == 0:
            _update_prices(shop, ways, market, sweep.stiffness, sweep.learning * between_updates / trees)
        find_way(shop, ways, steps[0], steps[1], len(shop.edges) if looks_far else sweep.reach)
        _book(shop, ways, market, steps, 1.0)


@compiled
def _book(shop: Relaxation, ways: Ways, market: Market, steps: tuple[int, int], sign: float) -> None:
    for way in ways.steps[steps[0] : steps[1]]:
        if way.option != NONE:
            machine = shop.options[way.option].machine
            work, last = at(shop.worked, machine, way.start), at(shop.worked, machine, way.end)
            for bucket in range(int(way.start), min(int(way.end) + 1, market.load.shape[1])):
                until = min(shop.worked[machine, bucket + 1], last)
                market.load[machine, bucket] += sign * (until - work)
                work = until


@inlined
def _update_prices(shop: Relaxation, ways: Ways, market: Market, stiffness: float, learning: float) -> None:
    buckets, overload = market.load.shape[1], market.overload
    for machine in range(len(market.load)):
        worked, base, price = shop.worked[machine], market.base[machine], market.price[machine]
        scale = stiffness / shop.unit
        for bucket in range(buckets):
            excess = scale * (market.load[machine, bucket] - (worked[bucket + 1] - worked[bucket]))
            # Idle time cannot push a price below 0, and so must not hide the overload next to it.
            overload[bucket], price[bucket] = max(excess, -base[bucket] * MOST_UNDERLOAD), base[bucket]
        _add_smoothed(overload, price, 0, 1)
        _add_smoothed(overload, price, buckets - 1, -1)
        paid = 0.0
        for bucket in range(buckets):
            price[bucket] = max(price[bucket], 0.0)
            base[bucket] += learning * (price[bucket] - base[bucket])
            paid += price[bucket] * (worked[bucket + 1] - worked[bucket])
            ways.paid[machine, bucket + 1] = paid


@inlined
def _add_smoothed(values: Floats, sums: Floats, first: int, direction: int) -> None:
    """Adds running means of the values, taken in one direction."""
    narrow = medium = wide = widest = 0.0
    for count in range(len(values)):
        bucket = unsigned(first + direction * count)
        narrow += (values[bucket] - narrow) / WIDTHS[0]
        medium += (values[bucket] - medium) / WIDTHS[1]
        wide += (values[bucket] - wide) / WIDTHS[2]
        widest += (values[bucket] - widest) / WIDTHS[3]
        sums[bucket] += WEIGHTS[0] * narrow + WEIGHTS[1] * medium + WEIGHTS[2] * wide + WEIGHTS[3] * widest
