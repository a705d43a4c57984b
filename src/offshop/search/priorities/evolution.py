"""An evolution strategy on the keys of the quick dispatcher.

Any change to the keys reshuffles the whole plan, so one trial says little about it. Each generation therefore tries
many random changes, each with its opposite, and moves the keys by the mean of the better half. Later on, a growing
opening of the best plan is kept, which holds on to its luck and makes trials cheaper.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, kernel
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import Timeline, new_timeline
from offshop.search.priorities.dispatching import Queues, dispatch_by_keys, new_queues
from offshop.search.priorities.evaluation import total_cost
from offshop.search.priorities.keys import KeyChanges
from offshop.support.arrays import Floats, Ints
from offshop.support.budget import Budget
from offshop.support.pacer import Pacer

GENERATIONS = 300  # more would settle too soon, so a larger budget goes into larger generations
FEWEST_TRIALS, MOST_KEYS = 32, 2_000_000  # in a generation
LAST_STEP = 0.25  # the size of the changes at the end, over that at first
OPEN_SHARE, LONGEST_OPENING = 0.4, 0.85  # of the search in which nothing is kept; of the plan that is kept at last
DISPATCH_COST = 4  # of making a decision, over that of taking one again


class Batch(NamedTuple):
    keys: Floats  # (trials, keys)
    costs: Floats  # (trials,) the smoothed ones
    lowest: Floats  # (1,) the least true cost
    best: Ints  # the decisions of the trial that cost least
    kept: int


class _Lane(NamedTuple):
    timeline: Timeline
    queues: Queues
    pacer: Pacer


class Evolution:
    """Keeps the best decisions that any keys have given, and their cost."""

    def __init__(self, floor: Floor, prices: Records, changes: KeyChanges, budget: Budget, trials: float) -> None:
        self._floor, self._prices, self._changes, self._budget = floor, prices, changes, budget
        self._lanes = [_Lane(new_timeline(floor), new_queues(floor), Pacer(1)) for _ in range(budget.lanes)]
        self.best, self.cost = np.zeros(len(floor.operations), np.int64), np.inf
        self._keys = np.zeros(0)
        in_generation = min(trials / GENERATIONS, MOST_KEYS / len(self.best))
        self._pairs = int(max(in_generation, FEWEST_TRIALS, 2 * budget.lanes)) // 2

    def begin_with_best_of(self, keys: Floats) -> None:
        self._keys = keys[self._try(keys, 0).argmin()].copy()

    def breed(self, progress: float) -> None:
        """Runs one generation. `progress` goes from 0 to 1 over the search."""
        pairs = self._pairs
        changes = self._changes.draw(pairs) * LAST_STEP**progress
        changes = np.vstack((changes, -changes))
        kept = int(len(self.best) * LONGEST_OPENING * max(progress - OPEN_SHARE, 0) / (1 - OPEN_SHARE))
        costs = self._try(self._keys + changes, kept)
        weights = np.log(pairs + 0.5) - np.log(np.arange(1, pairs + 1))
        better_half = changes[np.argsort(costs, kind="stable")[:pairs]]
        self._keys += (weights[:, None] * better_half).sum(axis=0) / weights.sum()

    def _try(self, keys: Floats, kept: int) -> Floats:
        """Finds the cost of each row of keys, or infinity where time ran out first."""
        shares = np.array_split(keys, min(len(self._lanes), len(keys)))
        batches = self._budget.map(partial(self._run, kept), zip(self._lanes, shares, strict=False))
        for batch in batches:
            if batch.lowest[0] < self.cost:
                self.best, self.cost = batch.best, batch.lowest[0]
        self._budget.iterations_done += int(len(keys) * (DISPATCH_COST - (DISPATCH_COST - 1) * kept / len(self.best)))
        return np.concatenate([batch.costs for batch in batches])

    def _run(self, kept: int, task: tuple[_Lane, Floats]) -> Batch:
        lane, keys = task
        batch, done = Batch(keys, np.full(len(keys), np.inf), np.full(1, np.inf), np.empty_like(self.best), kept), 0
        lane.queues.decisions[:] = self.best

        def take(trials: int) -> int:
            nonlocal done
            _try_keys(self._floor, lane.timeline, lane.queues, self._prices, batch, done, done + trials)
            done += trials
            return trials

        lane.pacer.run(take, len(keys), self._budget.out_of_time)
        return batch


@kernel
def _try_keys(
    floor: Floor, timeline: Timeline, queues: Queues, prices: Records, batch: Batch, first: int, stop: int
) -> None:
    for trial in range(first, stop):
        dispatch_by_keys(floor, timeline, queues, batch.keys[trial], batch.kept)
        cost, batch.costs[trial] = total_cost(floor, timeline, prices[0])
        is_best = cost < batch.lowest[0]
        batch.lowest[0] = min(batch.lowest[0], cost)
        for index in range(len(batch.best) if is_best else 0):
            batch.best[index] = queues.decisions[index]
