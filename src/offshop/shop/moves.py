"""Which operations a new plan moves, and what that costs. Times that merely shift are not moves."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from offshop.shop.schedule import Schedule
from offshop.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class MoveCosts:
    """The price of a move is a share of the plan's own cost, within limits, times the operation's weight."""

    home: Ints  # each operation's old machine; -1 for one that had none
    place: Ints  # its turn in the old plan, counted through all machines. Steps in one load share theirs
    start: Ints
    weight: Floats
    share: float = 0.0
    least: float = 0.0
    most: float = 0.0

    @classmethod
    def of(cls, old: Schedule, weight: Floats | None = None, **prices: float) -> "MoveCosts":
        in_line = (old.machine >= 0) & ~old.shop.unlimited[old.machine]
        keys = np.stack((old.end * in_line, old.start * in_line, old.machine))
        order, place = np.lexsort(keys), np.empty_like(old.machine)
        place[order] = np.cumsum(np.diff(keys[:, order], prepend=keys[:, order[:1]]).any(axis=0))
        return cls(old.machine, place, old.start, np.ones(len(place)) if weight is None else weight, **prices)

    def moved(self, new: Schedule) -> Bools:
        """Marks the operations on another machine, and the lightest set without which all keep their order."""
        stay = np.flatnonzero((new.machine == self.home) & (self.home >= 0) & (self.weight > 0))
        stay = stay[np.lexsort((self.place[stay], new.end[stay], new.start[stay], self.home[stay]))]
        place, moved = self.place[stay], (self.home >= 0) & (new.machine != self.home)
        crossing = stay[(place < np.maximum.accumulate(place)) | (place > np.minimum.accumulate(place[::-1])[::-1])]
        moved[crossing] = True
        moved[crossing[_heaviest_rising(self.place[crossing].tolist(), self.weight[crossing].tolist())]] = False
        return moved

    def cost(self, new: Schedule, value: float) -> float:
        """Prices the moves of a plan that costs `value` without them."""
        return float(self.weight[self.moved(new)].sum()) * min(max(self.share * value, self.least), self.most)


def _heaviest_rising(places: list[int], weights: list[float]) -> Ints:
    """Finds the heaviest subsequence in which the places never fall."""
    # The best chains so far, whose last places and weights both rise.
    ends, totals, lasts, previous = [-1], [0.0], [-1], []
    for index, (place, weight) in enumerate(zip(places, weights, strict=True)):
        at = bisect_right(ends, place)
        previous.append(lasts[at - 1])
        total = totals[at - 1] + weight
        beaten = slice(at, max(bisect_right(totals, total), at))
        ends[beaten], totals[beaten], lasts[beaten] = [place], [total], [index]
    chain, index = [], lasts[-1]
    while index >= 0:
        chain.append(index)
        index = previous[index]
    return np.array(chain, np.int64)
