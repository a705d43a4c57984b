"""Simulated annealing, for tardiness and for shops with setups or calendars."""

from itertools import count

import numpy as np

from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing.chain import Chain, Walk
from offshop.shop import Criterion, Schedule, lower_bound
from offshop.support.arrays import Ints
from offshop.support.budget import Budget

ROUNDS = 60  # after each, all chains go on from the best of them
TIE_BREAKING = 0.03  # the share of the budget that shortens the makespan at equal tardiness
HOT, COLD = 8.0, 0.08  # temperatures for tardiness, in mean durations
FOR_MAKESPAN = 0.1  # of those


class Annealer:
    def __init__(self, start: Schedule, objective: Criterion, bound: float, budget: Budget, seed: int) -> None:
        self.best, self.objective, self.bound, self.budget, self.seed = start, objective, bound, budget, seed
        self._total, self._rounds = budget.left(), count()
        self._chains = [Chain(start.shop) for _ in range(budget.lanes)]
        self._unit = floor_of(start.shop).unit * floor_of(start.shop).stretch
        self._makespan_bound = lower_bound(start.shop)

    def run(self) -> Schedule:
        if self.objective == "tardiness":
            self._cool(by_tardiness=True, until=TIE_BREAKING * self._total)
        self._cool(by_tardiness=False, until=0)
        return self.best

    def _cool(self, by_tardiness: bool, until: float) -> None:
        budget, span = self.budget, self.budget.left() - until
        decisions = decisions_in_time_order(self.best)
        while not budget.over() and budget.left() > until and not self._is_done(by_tardiness):
            heat = COLD * (HOT / COLD) ** ((budget.left() - until) / span)
            self._set_prices(by_tardiness)
            walks = self._round(decisions, heat * self._unit * (1 if by_tardiness else FOR_MAKESPAN), span / ROUNDS)
            decisions = min(walks, key=lambda walk: walk.course["cost"][0]).current
            found = (timed(self.best.shop, walk.best) for walk in walks)
            self.best = min(self.best, *found, key=lambda schedule: schedule.cost(self.objective))
            budget.report(self.best)

    def _is_done(self, by_tardiness: bool) -> bool:
        if by_tardiness:
            return self.best.tardiness <= self.bound
        return self.best.makespan <= (self.bound if self.objective == "makespan" else self._makespan_bound)

    def _set_prices(self, by_tardiness: bool) -> None:
        """The makespan is pressed down by charging each job that ends near it, which leaves fewer plateaus."""
        for chain in self._chains:
            chain.prices["tardiness_price"] = 1 if by_tardiness else 1e6 * (self.objective == "tardiness")
            chain.prices["overrun_price"] = not by_tardiness
            chain.prices["deadline"] = self.best.makespan - int(np.ceil(self._unit))
            chain.prices["own_share"] = 0.7 if by_tardiness else 0.1

    def _round(self, decisions: Ints, temperature: float, length: float) -> list[Walk]:
        budget, number, lanes = self.budget, next(self._rounds), len(self._chains)
        by_time = budget.iterations is None
        moves = 2**60 if by_time else int(min(length, budget.left()) / lanes) + 1
        end = budget.seconds_left() - max(length, 0.005) if by_time else -np.inf

        def walk(lane: int) -> Walk:
            chance = stream(self.seed, number, lane)
            return self._chains[lane].walk(
                decisions, temperature, chance, moves, lambda: budget.over() or budget.seconds_left() < end
            )

        walks = budget.map(walk, range(lanes))
        budget.iterations_done += sum(int(walk.course["moves"][0]) for walk in walks)
        return walks
