"""Which operations must come before which: the steps of a job, its branches, and the components of an assembly."""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from offshop.support.arrays import Bools, Ints, offsets


@dataclass(frozen=True, eq=False)
class Precedence:
    """The arcs between operations. Most join one to the one numbered before it, and the others are listed."""

    chained: Bools  # whether each operation follows the one numbered before it
    further: Ints  # (arcs, 2): before, after

    @cached_property
    def arcs(self) -> Ints:
        """Every arc, once, as a row of before and after, sorted by after."""
        following = np.flatnonzero(self.chained)
        arcs = np.concatenate((np.column_stack((following - 1, following)), self.further))
        return np.unique(arcs[:, ::-1], axis=0)[:, ::-1] if len(self.further) else arcs

    @cached_property
    def first_arc(self) -> Ints:
        """Where the arcs into each operation begin, followed by their total."""
        return offsets(np.bincount(self.arcs[:, 1], minlength=len(self.chained)))

    @cached_property
    def order(self) -> Ints:
        """The operations in an order that respects every arc. Those in or behind a circle are missing."""
        return self.repaired(np.arange(len(self.chained)))

    def before(self, operation: int) -> Ints:
        return self.arcs[self.first_arc[operation] : self.first_arc[operation + 1], 0]

    def repaired(self, order: Ints) -> Ints:
        """Puts off each operation of an order until those that it must follow have come."""
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        arcs = place[self.arcs]
        if (arcs[:, 0] < arcs[:, 1]).all():
            return order
        waiting = np.bincount(arcs[:, 1], minlength=len(order)).tolist()
        following: list[list[int]] = [[] for _ in waiting]
        for before, after in arcs.tolist():
            following[before].append(after)
        free, taken = [at for at, count in enumerate(waiting) if not count], []
        while free:
            taken.append(heapq.heappop(free))
            for after in following[taken[-1]]:
                waiting[after] -= 1
                if not waiting[after]:
                    heapq.heappush(free, after)
        return order[np.array(taken, np.int64)]

    def circle(self) -> list[int]:
        """Finds operations of which each must come before the next, and the last before the first. Mostly none."""
        stuck = np.ones(len(self.chained), bool)
        stuck[self.order] = False
        seen: dict[int, int] = {}
        operation = int(stuck.argmax())
        while stuck.any() and operation not in seen:
            seen[operation] = len(seen)
            operation = next(before for before in self.before(operation).tolist() if stuck[before])
        return list(seen)[seen.get(operation, 0) :][::-1]

    def forward(self, least: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Raises each operation's value to at least each earlier one's plus the length of the arc between them."""
        return self._longest(least, self.arcs, lengths, self._place[self.arcs[:, 0]])

    def backward(self, least: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Raises each operation's value to at least each later one's plus the length of the arc between them."""
        return self._longest(least, self.arcs[:, ::-1], lengths, -self._place[self.arcs[:, 1]])

    @cached_property
    def _place(self) -> Ints:
        return np.argsort(self.order)

    @staticmethod
    def _longest(least: np.ndarray, arcs: Ints, lengths: np.ndarray, turn: Ints) -> np.ndarray:
        values, order = least.tolist(), np.argsort(turn, kind="stable")
        for source, target, length in zip(*arcs[order].T.tolist(), lengths[order].tolist(), strict=True):
            if values[source] + length > values[target]:
                values[target] = values[source] + length
        return np.array(values, least.dtype)
