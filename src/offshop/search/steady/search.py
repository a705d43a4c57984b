"""Improves a plan by the few moves that are worth their price."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import floor_with_extras
from offshop.dispatch.timeline import new_timeline
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.priorities.pins import misses_a_pin
from offshop.search.steady.fitting import Fitter
from offshop.search.steady.sweeps import Sweeps, new_sweeps, try_moves
from offshop.shop import Objective, Schedule, Shop, Trait
from offshop.shop.moves import MoveCosts
from offshop.support.arrays import Ints
from offshop.support.budget import Budget
from offshop.support.pacer import Pacer

PLACEMENTS_A_SECOND = 2e7  # on two ordinary cores. A sweep places every operation once
ROUNDS = 12  # of each search, after each of which all threads go on from the best
FEWEST_MOVES = 100  # in a round
PLACEMENTS_A_FIT = 300  # take about as long as one move in the gaps
REPLAY_LOSS = 1.1  # a plan that gets so much worse when its list is timed anew gains nothing from sweeps
HOT, COLD = 0.5, 0.05  # temperatures, in prices of a move


def sweeps_a_second(shop: Shop) -> float:
    return PLACEMENTS_A_SECOND / (shop.operations + 100)


def improve_steadily(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    """Sweeps through the list of decisions. In a shop with operators, it then moves work among the schedule's gaps."""
    search, shop = _Search(starts[0], objective, budget, seed), starts[0].shop
    decisions = decisions_in_time_order(starts[0])
    if Trait.OPERATORS not in shop.traits:
        search.sweep(decisions, 1)
        return search.best
    if objective.value(timed(shop, decisions)) <= REPLAY_LOSS * objective.value(starts[0]):
        search.sweep(decisions, 0.5)
    search.fit()
    return search.best


class _Search:
    def __init__(self, start: Schedule, objective: Objective, budget: Budget, seed: int) -> None:
        self.best, self._objective, self._budget, self._seed = start, objective, budget, seed
        self._shop, self._key, self._moves = start.shop, objective.key(start), objective.moves or MoveCosts.of(start)
        self._price = min(max(self._moves.share * self._key[0], self._moves.least), self._moves.most)

    def sweep(self, decisions: Ints, share: float) -> None:
        budget, floor = self._budget, floor_with_extras(self._shop)
        timelines, costs = [new_timeline(floor) for _ in range(budget.lanes)], costs_of(self._objective, self._shop)

        def walk(start: Ints, turn: _Round, lane: int) -> Sweeps:
            sweeps = new_sweeps(
                floor, self._moves, start, costs, turn.temperature, stream(self._seed, turn.number, lane)
            )
            Pacer(1).run(partial(try_moves, floor, timelines[lane], sweeps), turn.moves, turn.is_over)
            return sweeps

        for turn in self._rounds(share, 1):
            walks = budget.map(partial(walk, decisions, turn), range(budget.lanes))
            decisions = min(walks, key=lambda one: one.walk["cost"][0]).current
            found = timed(self._shop, min(walks, key=lambda one: one.walk["lowest"][0]).best)
            self._offer(found, may_miss_a_pin=True)

    def fit(self) -> None:
        current = self.best

        def walk(start: Schedule, turn: _Round, lane: int) -> Fitter:
            chance = stream(self._seed, ROUNDS + turn.number, lane)
            fitter = Fitter(start, np.ones(self._shop.operations, bool), self._objective, chance)
            fitter.walk(turn.temperature, turn.moves, turn.is_over)
            return fitter

        for turn in self._rounds(1, (self._shop.operations + 100) / (PLACEMENTS_A_FIT + self._shop.operations / 3)):
            fitters = self._budget.map(partial(walk, current, turn), range(self._budget.lanes))
            current = min(fitters, key=lambda one: one.cost).schedule() or current
            self._offer(current, may_miss_a_pin=False)

    def _rounds(self, share: float, moves_a_sweep: float) -> Iterator["_Round"]:
        """Spends a share of what is left of the budget, in rounds that cool down. Small budgets get fewer."""
        budget, whole = self._budget, self._budget.left()
        by_time = budget.iterations is None
        count = ROUNDS if by_time else int(np.clip(share * whole / FEWEST_MOVES / budget.lanes, 1, ROUNDS))
        for number in range(count):
            if budget.over():
                return
            temperature = self._price * HOT * (COLD / HOT) ** ((number + 1) / count)
            until = whole * (1 - share * (number + 1) / count) if by_time else -np.inf
            moves = 2**60 if by_time else int(share * whole / count / budget.lanes * moves_a_sweep) + 2
            yield _Round(number, temperature, moves, partial(self._is_past, until))
            budget.iterations_done += 0 if by_time else int(share * whole / count)

    def _is_past(self, until: float) -> bool:
        return self._budget.out_of_time() or self._budget.left() < until

    def _offer(self, found: Schedule, may_miss_a_pin: bool) -> None:
        if (key := self._objective.key(found)) < self._key and not (may_miss_a_pin and misses_a_pin(found)):
            self.best, self._key = found, key
            self._budget.report(found)


class _Round(NamedTuple):
    number: int
    temperature: float
    moves: int  # for each thread
    is_over: Callable[[], bool]
