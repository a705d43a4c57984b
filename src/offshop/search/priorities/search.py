"""The search for shops and objectives that the searches on graphs cannot time."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import floor_with_extras
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.priorities.pins import misses_a_pin
from offshop.search.priorities.shifting import Lists, Shifter
from offshop.shop import Objective, Schedule, Shop
from offshop.support.budget import Budget

ROUNDS = 40
HOT, COLD = 2.0, 0.02  # temperatures, in mean durations


def lists_a_second(shop: Shop) -> float:
    return 2e7 / shop.operations


def improve_lists(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    best, shop = starts[0], starts[0].shop
    floor, costs = floor_with_extras(shop), costs_of(objective, shop)
    shifters, total, decisions = (
        [Shifter(floor) for _ in range(budget.lanes)],
        budget.left(),
        decisions_in_time_order(best),
    )

    def walk(number: int, left: float, lane: int) -> Lists:
        temperature = floor.unit * COLD * (HOT / COLD) ** (left / total)
        moves = 2**60 if budget.iterations is None else int(total / ROUNDS / budget.lanes) + 2
        until = left - total / ROUNDS if budget.iterations is None else -np.inf
        return shifters[lane].walk(
            decisions,
            costs,
            temperature,
            stream(seed, number, lane),
            moves,
            lambda: budget.over() or budget.left() < until,
        )

    number = 0
    while not budget.over():
        walks = budget.map(partial(walk, number, budget.left()), range(budget.lanes))
        budget.iterations_done += sum(int(one.walk["moves"][0]) for one in walks)
        decisions, number = min(walks, key=lambda one: one.walk["cost"][0]).current, number + 1
        found = timed(shop, min(walks, key=lambda one: one.walk["lowest"][0]).best)
        if objective.key(found) < objective.key(best) and not misses_a_pin(found):
            budget.report(best := found)
    return best
