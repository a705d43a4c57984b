"""The search for shops and objectives that the searches on graphs cannot time."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import floor_with_extras
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.priorities.evolution import DISPATCH_COST, Evolution
from offshop.search.priorities.keys import KeyChanges
from offshop.search.priorities.pins import misses_a_pin
from offshop.search.priorities.shifting import Lists, Shifter
from offshop.shop import Objective, Schedule, Shop, Trait
from offshop.support.arrays import Ints
from offshop.support.budget import Budget

MOST_QUEUE_WORK = 2e9  # options times jobs: the quick dispatcher shifts whole queues, and would be slow beyond
REPORTS = 20  # of the best plan so far, while keys evolve
ROUNDS = 40  # of shifting, after each of which all threads go on from the best
HOT, COLD = 1.0, 0.03  # temperatures for shifting, in mean durations


def lists_a_second(shop: Shop) -> float:
    """Estimates how often two ordinary cores place every operation, which counts as one iteration."""
    stations = shop.unpooled_options / shop.operations
    crew, queue = shop.skills.sum(axis=0)[shop.option_machine].mean(), shop.jobs / len(np.unique(shop.option_machine))
    nanoseconds = 70 + 10 * crew + 2 * stations + 0.1 * queue * (shop.options / shop.operations)
    return 2e9 / (nanoseconds * (shop.operations + 4))


def improve_lists(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int, model: Ints | None = None
) -> Schedule:
    """Evolves priorities for the broad lines, and then shifts single decisions. Small shops gain most from shifting."""
    search, shop = _Search(starts[0], objective, bound, budget, seed), starts[0].shop
    iterations = budget.left() * (lists_a_second(shop) * budget.lanes / 2 if budget.iterations is None else 1)
    # Shifting needs thousands of moves for each operation before it can redraw a plan.
    thoroughness = iterations / shop.operations
    shifting_share = float(np.interp(math.log10(thoroughness + 1), [1, 3, 5], [0, 0.2, 0.9]))
    if shop.options * shop.jobs <= MOST_QUEUE_WORK:
        search.evolve(1 - shifting_share, iterations * (1 - shifting_share) / DISPATCH_COST, model)
    search.shift(HOT * min(thoroughness / 1e4, 1))
    return search.best


class _Search:
    def __init__(self, start: Schedule, objective: Objective, bound: float, budget: Budget, seed: int) -> None:
        self.best, self._objective, self._bound, self._budget, self._seed = start, objective, bound, budget, seed
        # Among identical machines, the one that is free first is as good as any.
        has_choices = start.shop.traits & {Trait.CHANGEOVERS, Trait.PINS}
        self._shop = start.shop if has_choices else start.shop.pooled()
        self._floor, self._prices = floor_with_extras(self._shop), costs_of(objective, self._shop)
        self._decisions = decisions_in_time_order(replace(start, shop=self._shop))

    def evolve(self, share: float, trials: float, model: Ints | None) -> None:
        budget, changes = self._budget, KeyChanges(self._shop, self._floor, self._seed, trials)
        whole, evolution, reported = budget.left(), Evolution(self._floor, self._prices, changes, budget, trials), 0.0
        evolution.begin_with_best_of(changes.first_guesses([self.best.start], model))
        while not self._is_done() and (progress := (1 - budget.left() / whole) / share) < 1:
            evolution.breed(progress)
            if progress >= reported:
                self._offer(evolution.best)
                reported = progress + 1 / REPORTS
        self._offer(evolution.best)

    def shift(self, hot: float) -> None:
        budget, whole, decisions = self._budget, max(self._budget.left(), 1e-9), self._decisions
        shifters = [Shifter(self._floor) for _ in range(budget.lanes)]
        unit = (
            self._floor.unit
            * min(self._objective.terms.values())
            * (1 if self._objective.is_only("makespan") else self._shop.weight.mean())
        )

        def walk(start: Ints, number: int, left: float, lane: int) -> Lists:
            temperature = unit * hot * (COLD / HOT) ** min(1 - left / whole, 1)
            by_time = budget.iterations is None
            moves = 2**60 if by_time else int(whole / ROUNDS / budget.lanes) + 2
            until = left - whole / ROUNDS if by_time else -math.inf
            chance = stream(self._seed, number, lane)
            return shifters[lane].walk(
                start, self._prices, temperature, chance, moves, lambda: budget.out_of_time() or budget.left() < until
            )

        for number in itertools.count():
            # With counted work it takes one round in any case, which is how its kernel gets loaded ahead of time.
            if self._is_done() and (number or budget.iterations is None or budget.out_of_time()):
                break
            walks = budget.map(partial(walk, decisions, number, budget.left()), range(budget.lanes))
            budget.iterations_done += sum(int(one.walk["moves"][0]) for one in walks)
            decisions = min(walks, key=lambda one: one.walk["cost"][0]).current
            self._offer(min(walks, key=lambda one: one.walk["lowest"][0]).best)

    def _offer(self, decisions: Ints) -> None:
        found = timed(self._shop, decisions)
        if self._objective.key(found) < self._objective.key(self.best) and not misses_a_pin(found):
            self.best, self._decisions = replace(found, shop=self.best.shop), decisions
            self._budget.report(self.best)

    def _is_done(self) -> bool:
        has_ties = self._shop.has_due_dates or self._shop.has_setups or not self._objective.is_only("makespan")
        return self._budget.over() or (not has_ties and self._objective.value(self.best) <= self._bound)
