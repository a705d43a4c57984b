"""A population of tabu searches, joined by path relinking.

Survivors must keep a distance from each other that shrinks to nothing as the budget runs out (Constantino and
Segura, 2022), so the search explores for as long as it can afford to.
"""

import math
import threading
import time
from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from offshop.dispatch.random import stream
from offshop.search.tabu.search import Solution, TabuSearch
from offshop.shop import Shop
from offshop.support.arrays import Ints, offsets
from offshop.support.budget import Budget

GENERATIONS = 20
MOST_MEMBERS = 32
FEWEST_ITERATIONS = 8  # for each operation, in one search; less would not recover from relinking


class Member(NamedTuple):
    makespan: int
    start: Ints  # each of these by operation
    rank: Ints
    option: Ints
    place: Ints  # in its machine's order

    def decisions(self) -> Ints:
        return self.option[np.lexsort((self.rank, self.start))]


class Population:
    def __init__(self, shop: Shop, bound: int, budget: Budget, seed: int) -> None:
        self.shop, self.bound, self.budget, self.seed = shop, bound, budget, seed
        self.rng = np.random.default_rng(seed)
        self.members: list[Member] = []
        self._local = threading.local()
        self._searches = 0
        self._rate = 1.0  # iterations for each unit of the budget

    def evolve(self, starts: Sequence[Ints]) -> Ints:
        """The decisions of the best schedule found from these starts, which come best first."""
        budget, shop, supply = self.budget, self.shop, cycle(starts)
        # A short first search shows how many iterations the time will buy.
        probe = min(10**6 // shop.options + 20, (budget.iterations or 2**62) // 2 + 1)
        self.members = self._improve(list(islice(supply, budget.lanes)), probe)
        total = max(budget.left(), 1e-9)
        iterations = total * self._rate
        size = population_size(iterations / shop.operations, budget.lanes)
        length = max(int(iterations / size / GENERATIONS), FEWEST_ITERATIONS * shop.operations)
        if not self._finished():
            founders = [
                *(member.decisions() for member in self.members),
                *islice(supply, size - budget.lanes),
            ]
            self.members = self._improve(founders, length)
        spacing = 0.0 if self._finished() else 0.5 * float(self._distances(self.members).mean())
        while not self._finished():
            children = [self._relink(*self._parents()) for _ in range(size)]
            self.members += self._improve(children, length)
            if not self._finished():
                self._select(self.members, size, spacing * budget.left() / total)
        return min(self.members, key=lambda member: member.makespan).decisions()

    def _finished(self) -> bool:
        return self.budget.over() or min(member.makespan for member in self.members) <= self.bound

    def _improve(self, starts: list[Ints], iterations: int) -> list[Member]:
        budget, began = self.budget, time.perf_counter()
        if budget.iterations is not None:
            iterations = max(min(iterations, math.ceil(budget.left() / len(starts))), 0)

        def search(task: tuple[int, Ints]) -> tuple[Member, int]:
            if not hasattr(self._local, "tabu"):
                self._local.tabu = TabuSearch(self.shop, self.bound)
            best, makespan, done = self._local.tabu.improve(
                task[1], iterations, stream(self.seed, task[0]), budget.over
            )
            if makespan <= self.bound and budget.iterations is None:
                budget.stopped = True
            return self._member(best, makespan), done

        outcomes = budget.map(search, enumerate(starts, self._searches))
        done = sum(done for _, done in outcomes)
        self._searches += len(starts)
        budget.iterations_done += done
        if budget.iterations is None:
            self._rate = done / (time.perf_counter() - began)
        return [member for member, _ in outcomes]

    def _member(self, solution: Solution, makespan: int) -> Member:
        shop, count = self.shop, np.arange(self.shop.operations)
        operations, machines = (
            shop.option_operation[solution.decisions],
            shop.option_machine[solution.decisions],
        )
        rank, option, place = np.empty((3, shop.operations), np.int64)
        rank[operations], option[operations] = count, solution.decisions
        by_machine = np.argsort(machines.astype(np.int16), kind="stable")
        place[operations[by_machine]] = count - offsets(np.bincount(machines))[machines[by_machine]]
        return Member(makespan, solution.start, rank, option, place)

    def _parents(self) -> tuple[Member, Member]:
        first, second = self.rng.permutation(len(self.members))[[0, -1]]
        return self.members[first], self.members[second]

    def _relink(self, first: Member, second: Member) -> Ints:
        """A schedule on a path between two: every start is blended, or each job takes one parent's starts."""
        share = self.rng.uniform(0.3, 0.7)
        if self.rng.random() < 0.5:
            option = np.where(self.rng.random(self.shop.operations) < share, first.option, second.option)
            return option[np.lexsort((first.rank, share * first.start + (1 - share) * second.start))]
        from_first = (self.rng.random(self.shop.jobs) < share)[self.shop.operation_job]
        order = np.argsort(np.where(from_first, first.start, second.start), kind="stable")
        return np.where(from_first, first.option, second.option)[order]

    def _distances(self, members: list[Member]) -> Ints:
        place, option = (
            np.array([member.place for member in members]),
            np.array([member.option for member in members]),
        )
        return np.array(
            [np.where(option == member.option, np.abs(place - member.place), 3).sum(axis=1) for member in members]
        )

    def _select(self, members: list[Member], size: int, spacing: float) -> None:
        """Takes the best member that is far enough from those taken, or else the farthest. Newer ones win ties."""
        members = sorted(reversed(members), key=lambda member: member.makespan)
        distances, chosen = self._distances(members), [0]
        nearest = distances[0]
        while len(chosen) < size:
            far_enough = np.flatnonzero(nearest > max(spacing, 0))
            chosen.append(int(far_enough[0] if far_enough.size else nearest.argmax()))
            nearest = np.minimum(nearest, distances[chosen[-1]])
        self.members = [members[index] for index in chosen]


def population_size(iterations_per_operation: float, lanes: int) -> int:
    """A multiple of the lanes, so that no thread waits for a generation to end."""
    size = min(max(0.1 * math.sqrt(iterations_per_operation), 2), MOST_MEMBERS)
    return max(round(size / lanes), 1) * lanes
