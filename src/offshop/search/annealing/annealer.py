"""Simulated annealing, for any objective and for shops with setups or calendars."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, records
from offshop.dispatch.costs import COSTS, costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing.chain import Chain
from offshop.search.annealing.effort import MOVES_PER_SECOND, Effort
from offshop.search.annealing.network import new_network
from offshop.search.annealing.rolling import Roller, by_scarcity
from offshop.search.prices.pricing import Assumptions, Pricer, slope_of, weighed_sum
from offshop.shop import Objective, Schedule, Shop, Trait, lower_bound
from offshop.support.arrays import Ints
from offshop.support.budget import Budget

TRAITS = frozenset(Trait) - {Trait.TRANSFERS, Trait.OVENS, Trait.OPERATORS, Trait.PINS}
MOST_SPREAD_OPTIONS = 1_000_000
SECONDS_TO_ROLL, SECONDS_TO_COOL = 8e-6, 1.5e-6  # for each operation, to set out and to hand back a plan
TIE_SHARE = 0.03  # of the budget
MOST_ROUNDS = 60  # after each, all chains go on from the best of them
SHORTEST_ROUND = 30  # moves for each operation
# Annealing a whole schedule settles within so many moves for each pair of operations. With more to spend, it starts
# over and over. With far fewer, it gains little, and most of the budget goes to rolling windows.
SETTLING = 3
MOST_ROLLING, LEAST_ROLLING = 0.95, 0.3  # shares of the budget
QUICK_ROLL = 300  # moves for each operation
# Temperatures, in typical changes of cost. A schedule that is good already is only warmed.
HOT, WARM, COLD = 3.0, 0.45, 0.1
MAKESPAN_HEAT, SETUP_HEAT = 0.25, 0.2  # such a change, in mean operations and in mean setups
DEADLINE = 0.5  # mean operations before the best makespan, from which on the end of an order is charged
STRETCHES, CHANGEOVERS = (1.01, 1.04), (0.45, 0.55)  # the lanes' assumptions for prices range over these
SCARCE_CHANGEOVERS = 0.15  # are added where there is too little effort to form long runs


def suits(shop: Shop) -> bool:
    """Says whether every twin can have options of its own without their number growing much."""
    return shop.unpooled_options <= max(shop.options, MOST_SPREAD_OPTIONS)


def moves_a_second(shop: Shop) -> float:
    return 2 * MOVES_PER_SECOND


def anneal(starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int) -> Schedule:
    return Annealer(starts[0], objective, bound, budget, seed).run(rolls=False)


def roll_and_anneal(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    return Annealer(starts[0], objective, bound, budget, seed).run(rolls=True)


class Part(NamedTuple):
    """One part of `Objective.key`."""

    place: int
    costs: Records
    bound: float


class Annealer:
    """Works on the parts of `Objective.key` in turn, each while the earlier ones weigh far more."""

    def __init__(self, start: Schedule, objective: Objective, bound: float, budget: Budget, seed: int) -> None:
        self.best, self.objective, self.budget, self.seed = start, objective, budget, seed
        self._key, self._shop = objective.key(start), start.shop.unpooled()
        self._parts = list(self._parts_of_key(bound))
        self._net, self._numbers = new_network(self._shop), count()
        self._unit = floor_of(self._shop).unit * floor_of(self._shop).stretch
        self._settling = max(SETTLING * self._shop.operations**2 / MOVES_PER_SECOND, 0.002)  # in seconds

    def run(self, rolls: bool) -> Schedule:
        """With `rolls`, the first part that can gain begins with a new schedule from rolling windows."""
        budget, is_first = self.budget, True
        for index, part in enumerate(self._parts):
            if self._can_gain(part):
                earlier, hot = [one.costs for one in self._parts[:index]], HOT if is_first else WARM
                for_later = 0 if part is self._parts[-1] else TIE_SHARE if is_first else 0.5
                with budget.keeping(for_later * budget.left()):
                    if rolls and is_first and slope_of(part.costs, self._shop):
                        for seconds in self._seconds_for_rolls():
                            if self._can_gain(part) and self._has(SECONDS_TO_ROLL):
                                self._roll(_on_top(part.costs, earlier, 10), seconds)
                        hot = min(WARM * (1 + Effort.seconds_in(budget) / self._settling), HOT)
                    self._cool(part, earlier, hot)
                is_first &= self._key[part.place] <= part.bound
        return self.best

    def _parts_of_key(self, bound: float) -> Iterator[Part]:
        """Yields the parts that can decide anything."""
        shop, objective = self._shop, self.objective
        only = partial(records, COSTS, 1, margin=objective.margin)
        yield Part(0, costs_of(objective, shop, tie_weight=0), max(bound, 0))
        if shop.has_due_dates and not objective.is_only("tardiness"):
            yield Part(1, only(tardiness=1), 0)
        if shop.has_due_dates and objective.margin:
            yield Part(2, only(within_margin=1), 0)
        if shop.traits & {Trait.CHANGEOVERS, Trait.STEP_SETUPS} and not objective.is_only("setups"):
            yield Part(3, only(setups=1), 0)
        if not objective.is_only("makespan"):
            yield Part(4, only(makespan=1), lower_bound(shop))

    def _can_gain(self, part: Part) -> bool:
        return self._key[part.place] > part.bound and not self.budget.over() and self._has(SECONDS_TO_COOL)

    def _has(self, seconds_for_each_operation: float) -> bool:
        return self.budget.seconds_left() > seconds_for_each_operation * self._shop.operations

    def _new_chains(self) -> list[Chain]:
        streams = [stream(self.seed, next(self._numbers)) for _ in range(self.budget.lanes)]
        return [Chain(self._shop, self._net, self.objective, one) for one in streams]

    def _seconds_for_rolls(self) -> list[float]:
        """With ample time a quick roll comes first, for whoever stops early and in case it meets the bound."""
        seconds, quick = Effort.seconds_in(self.budget), QUICK_ROLL * self._shop.operations / MOVES_PER_SECOND
        seconds *= max(MOST_ROLLING / (1 + math.sqrt(1.5 * seconds / self._settling)), LEAST_ROLLING)
        return [quick, seconds - quick] if seconds > 8 * quick else [seconds]

    def _roll(self, costs: Records, seconds: float) -> None:
        """Has each lane build a schedule of its own, since luck and the assumptions for prices count for much."""
        budget, plan, chains = self.budget, replace(self.best, shop=self._shop), self._new_chains()
        efforts = [Effort(budget, seconds) for _ in chains]
        offsets = [next(self._numbers) for _ in chains]

        def roll(lane: int) -> Ints:
            share = (lane + 0.5) / len(chains)
            stretch, changeovers = (low + share * (high - low) for low, high in (STRETCHES, CHANGEOVERS))
            changeovers += by_scarcity(self._shop, seconds, SCARCE_CHANGEOVERS, 0)
            chains[lane].net.goal["costs"] = costs
            pricer = Pricer(plan, costs, Assumptions(stretch, changeovers), self.seed + offsets[lane])
            return Roller(chains[lane], pricer, efforts[lane]).run()

        for decisions in budget.map(roll, range(len(chains))):
            self._offer(decisions)
        budget.iterations_done += sum(effort.moves for effort in efforts)

    def _cool(self, part: Part, earlier: list[Records], hot: float) -> None:
        """Anneals the whole schedule in rounds, with the rest of the budget."""
        if not self._can_gain(part):
            return
        budget, shop, heat, chains = self.budget, self._shop, self._heat(part.costs), self._new_chains()
        total = max(Effort.seconds_in(budget), 1e-9)
        length = max(total / MOST_ROUNDS, 0.002, SHORTEST_ROUND * shop.operations / MOVES_PER_SECOND)
        order_ends = np.arange(shop.options, len(self._net.options))
        decisions = np.append(decisions_in_time_order(replace(self.best, shop=shop)), order_ends)
        while self._can_gain(part):
            left = max(Effort.seconds_in(budget), 1e-9)
            if total > 2 * self._settling:
                seconds, temperatures = left / max(left // self._settling, 1), [heat * HOT, heat * COLD]
            else:
                seconds = left if left < 1.5 * length else length
                temperatures = [heat * COLD * (hot / COLD) ** (rest / total) for rest in (left, left - seconds)]
            # A small shop finds its way back after giving up an earlier part, and may have to on the way to a gain.
            costs = _on_top(part.costs, earlier, 1e3 ** max(min(shop.operations / 30, 1), 1 - left / total))
            sooner = math.ceil(DEADLINE * self._unit) if part.costs["makespan"] else 0
            for goal in (chain.net.goal for chain in chains):
                goal["costs"], goal["overrun"], goal["deadline"] = costs, costs["makespan"], self.best.makespan - sooner
            decisions = self._round(chains, decisions, temperatures, seconds)
        self._offer(decisions)

    def _round(self, chains: list[Chain], decisions: Ints, temperatures: list[float], seconds: float) -> Ints:
        """Runs every chain from the same decisions, and returns those of the one that ends best."""
        efforts = {chain: Effort(self.budget, seconds) for chain in chains}

        def walk(chain: Chain) -> None:
            chain.load(decisions)
            chain.cool(temperatures[0], temperatures[1], efforts[chain], keeps_best=True)

        self.budget.map(walk, chains)
        self.budget.iterations_done += sum(effort.moves for effort in efforts.values())
        key, best = min((chain.best() for chain in chains), key=lambda found: found[0])
        if key < self._key:
            self._offer(best)
        return min(chains, key=lambda chain: chain.cost).decisions()

    def _heat(self, costs: Records) -> float:
        """Says what a typical small change costs."""
        shop, terms = self._shop, costs[0]
        setup = sum(float(times[times > 0].mean()) for times in (shop.setups, shop.option_setup) if times.any())
        by_time = (slope_of(costs, shop) + MAKESPAN_HEAT * terms["makespan"]) * self._unit
        return float(by_time + SETUP_HEAT * terms["setups"] * setup) or 1.0

    def _offer(self, decisions: Ints) -> None:
        plan = timed(self._shop, decisions[decisions < self._shop.options])
        if (key := self.objective.key(plan)) < self._key:
            self.best, self._key = replace(plan, shop=self.best.shop), key
            self.budget.report(self.best)


def _on_top(costs: Records, earlier: list[Records], strictness: float) -> Records:
    """Adds the costs of the earlier parts of the key: the last so many times as heavy, and each before it ten more."""
    return weighed_sum([(1, costs), *((strictness * 10**back, part) for back, part in enumerate(reversed(earlier)))])
