"""One thread's share of a budget."""

import time
from collections.abc import Iterator

from offshop.support.budget import Budget

MOVES_PER_SECOND = 1_200_000  # nominal, on one core
FEWEST_STEPS = 16
OVERDRAFT = 1.1


class Effort:
    """Nominal seconds, which pass with the clock or, where the budget counts iterations, with the moves tried."""

    def __init__(self, budget: Budget, seconds: float, within: "Effort | None" = None) -> None:
        self._budget, self._within, self.seconds, self.moves = budget, within, seconds, 0
        self._began = time.perf_counter()

    @staticmethod
    def seconds_in(budget: Budget) -> float:
        """Says how long each lane can still work."""
        return max(budget.left(), 0) / (1 if budget.iterations is None else budget.lanes * MOVES_PER_SECOND)

    def part(self, seconds: float) -> "Effort":
        """Sets some of the effort aside. What the part spends is spent here too."""
        return Effort(self._budget, seconds, self)

    def spend(self, moves: int) -> None:
        self.moves += moves
        if self._within:
            self._within.spend(moves)

    def spent(self) -> float:
        return time.perf_counter() - self._began if self._budget.iterations is None else self.moves / MOVES_PER_SECOND

    def left(self) -> float:
        return 0.0 if self._budget.out_of_time() else self.seconds - self.spent()

    def is_overdrawn(self) -> bool:
        """Says whether even work that is nearly done must stop."""
        return self._budget.out_of_time() or self.spent() > OVERDRAFT * self.seconds

    def steps(self) -> Iterator[tuple[float, int]]:
        """Yields the share that is spent, and the most moves to try next, at least once and until all is spent."""
        most = max(int(self.seconds * MOVES_PER_SECOND / FEWEST_STEPS), 0) + 1
        yield 0.0, 1
        while (left := self.left()) > 0:
            yield 1 - left / self.seconds, most
