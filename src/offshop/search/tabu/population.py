"""A population of local searches, joined by path relinking.

Survivors must keep a distance from each other that shrinks to nothing as the budget runs out (Constantino and
Segura, 2022), so the search explores for as long as it can afford to.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import NamedTuple, Protocol

import numpy as np

from offshop.dispatch.random import Stream, stream
from offshop.dispatch.timing import decisions_in_time_order
from offshop.search.tabu.search import Found, Solution
from offshop.shop import Schedule, Trait
from offshop.support.arrays import Ints, offsets
from offshop.support.budget import Budget

MOST_MEMBERS = 32
OTHER_MACHINE = 3  # the distance of an operation on two machines, in places on one


class LocalSearch(Protocol):
    def improve(self, start: Solution, iterations: int, stream: Stream, give_up: Callable[[], bool]) -> Found:
        """Improves a start. The start times of a child are a blend of its parents', and need not be feasible."""


class Breeding(NamedTuple):
    """How the budget is split."""

    members: float  # for each root of the iterations that an operation gets in all
    generations: int
    fewest_iterations: int  # for each operation, in one search; fewer would not recover from relinking


class Member(NamedTuple):
    cost: float
    start: Ints  # each of these by operation
    rank: Ints
    option: Ints
    place: Ints  # in its machine's order

    def solution(self) -> Solution:
        return Solution(self.option[np.lexsort((self.rank, self.start))], self.start)


class Population:
    def __init__(
        self, starts: Sequence[Schedule], new_search: Callable[[], LocalSearch], bound: float, budget: Budget, seed: int
    ) -> None:
        """The starts come best first. Each thread makes a search of its own."""
        self.shop, self.bound, self.budget, self.seed = starts[0].shop, bound, budget, seed
        self.rng = np.random.default_rng(seed)
        self.members: list[Member] = []
        self._starts = cycle(Solution(decisions_in_time_order(start), start.start) for start in starts)
        self._new_search, self._local = new_search, threading.local()
        self._searches = 0
        self._rate = 1.0  # iterations for each unit of the budget

    def evolve(self, breeding: Breeding, report: Callable[[Ints], None]) -> Ints:
        """Returns the decisions of the best schedule found, and reports better ones on the way."""
        budget, shop = self.budget, self.shop
        # A short first search shows how many iterations the time will buy.
        probe = min(10**6 // shop.options + 20, (budget.iterations or 2**62) // 2 + 1)
        self.members = self._improve(list(islice(self._starts, budget.lanes)), probe)
        total = max(budget.left(), 1e-9)
        iterations = total * self._rate
        size = _population_size(breeding.members * math.sqrt(iterations / shop.operations), budget.lanes)
        length = max(int(iterations / size / breeding.generations), breeding.fewest_iterations * shop.operations)
        if not self._finished():
            founders = [*(member.solution() for member in self.members), *islice(self._starts, size - budget.lanes)]
            self.members = self._improve(founders, length)
        spacing = 0.0 if self._finished() else 0.5 * float(self._distances(self.members).mean())
        reported = math.inf
        while not self._finished():
            if self._best().cost < reported:
                reported = self._best().cost
                report(self._best().solution().decisions)
            children = [self._relink(*self._parents()) for _ in range(size)]
            self.members += self._improve(children, length)
            if not self._finished():
                self._select(size, spacing * budget.left() / total)
        return self._best().solution().decisions

    def _best(self) -> Member:
        return min(self.members, key=lambda member: member.cost)

    def _finished(self) -> bool:
        return self.budget.over() or self._best().cost <= self.bound

    def _improve(self, starts: list[Solution], iterations: int) -> list[Member]:
        budget, began, solved = self.budget, time.perf_counter(), threading.Event()
        if budget.iterations is not None:
            iterations = max(min(iterations, math.ceil(budget.left() / len(starts))), 0)

        def search(task: tuple[int, Solution]) -> tuple[Member, int]:
            if not hasattr(self._local, "search"):
                self._local.search = self._new_search()
            found = self._local.search.improve(
                task[1], iterations, stream(self.seed, task[0]), lambda: solved.is_set() or budget.over()
            )
            if found.cost <= self.bound and budget.iterations is None:
                solved.set()
            return self._member(found), found.iterations

        outcomes = budget.map(search, enumerate(starts, self._searches))
        done = sum(done for _, done in outcomes)
        self._searches += len(starts)
        budget.iterations_done += done
        if budget.iterations is None:
            self._rate = done / (time.perf_counter() - began)
        return [member for member, _ in outcomes]

    def _member(self, found: Found) -> Member:
        shop, count, decisions = self.shop, np.arange(self.shop.operations), found.best.decisions
        operations, machines = shop.option_operation[decisions], shop.option_machine[decisions]
        rank, option, place = np.empty((3, shop.operations), np.int64)
        rank[operations], option[operations] = count, decisions
        by_machine = np.argsort(machines.astype(np.int16), kind="stable")
        place[operations[by_machine]] = count - offsets(np.bincount(machines))[machines[by_machine]]
        return Member(found.cost, found.best.start, rank, option, place)

    def _parents(self) -> tuple[Member, Member]:
        first, second = self.rng.permutation(len(self.members))[[0, -1]]
        return self.members[first], self.members[second]

    def _relink(self, first: Member, second: Member) -> Solution:
        """Makes a child between two parents: every start is blended, or each job takes one parent's starts."""
        shop, share = self.shop, self.rng.uniform(0.3, 0.7)
        if self.rng.random() < 0.5:
            from_first = self.rng.random(shop.operations) < share
            start = share * first.start + (1 - share) * second.start
            order = np.lexsort((first.rank, start))
        else:
            from_first = (self.rng.random(shop.jobs) < share)[shop.operation_job]
            start = np.where(from_first, first.start, second.start)
            order = np.argsort(start, kind="stable")
            if Trait.BRANCHES in shop.traits:
                order = shop.precedence.repaired(order)
        return Solution(np.where(from_first, first.option, second.option)[order], start.astype(np.int64))

    def _distances(self, members: list[Member]) -> Ints:
        place, option = np.array([one.place for one in members]), np.array([one.option for one in members])
        return np.array(
            [np.where(option == one.option, np.abs(place - one.place), OTHER_MACHINE).sum(axis=1) for one in members]
        )

    def _select(self, size: int, spacing: float) -> None:
        """Takes the best member that is far enough from those taken, or else the farthest. Newer ones win ties."""
        members = sorted(reversed(self.members), key=lambda member: member.cost)
        distances, chosen = self._distances(members), [0]
        nearest = distances[0]
        while len(chosen) < size:
            far_enough = np.flatnonzero(nearest > max(spacing, 0))
            chosen.append(int(far_enough[0] if far_enough.size else nearest.argmax()))
            nearest = np.minimum(nearest, distances[chosen[-1]])
        self.members = [members[index] for index in chosen]


def _population_size(wanted: float, lanes: int) -> int:
    """Rounds to a multiple of the lanes, so that no thread waits for a generation to end."""
    return max(round(min(max(wanted, 2), MOST_MEMBERS) / lanes), 1) * lanes
