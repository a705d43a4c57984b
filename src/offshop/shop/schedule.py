"""Where and when each operation of a shop runs."""

from dataclasses import dataclass

import numpy as np

from offshop.shop.model import Objective, Shop
from offshop.support.arrays import Ints


@dataclass(frozen=True, eq=False, repr=False)
class Schedule:
    """Each array has one entry per operation. Times, here and in the properties, are ticks."""

    shop: Shop
    machine: Ints
    start: Ints  # when processing begins
    end: Ints
    setup_start: Ints  # equal to start where there is no setup
    rank: Ints  # orders zero-length operations at one moment, on which setups depend

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shop!r}, makespan={self.shop.clock.units(self.makespan)})"

    @property
    def makespan(self) -> int:
        return int(self.end.max())

    @property
    def completion(self) -> Ints:
        return self.end[self.shop.first_operation[1:] - 1]

    @property
    def lateness(self) -> Ints:
        """How long after its due date each job ends; 0 for a job on time."""
        return np.maximum(self.completion - self.shop.due, 0)

    @property
    def tardiness(self) -> float:
        return float((self.shop.weight * self.lateness).sum())

    def cost(self, objective: Objective) -> tuple[float, int]:
        """A key under which the better schedule is smaller. Ties in tardiness go to the shorter makespan."""
        return (self.tardiness if objective == "tardiness" else self.makespan, self.makespan)

    def order(self) -> Ints:
        """The operations in time order."""
        return np.lexsort((self.rank, self.end, self.start))

    def options(self) -> Ints:
        """The option that each operation runs as; -1 where its machine is not eligible."""
        shop = self.shop
        used = np.flatnonzero(shop.option_machine == self.machine[shop.option_operation])
        options = np.full(shop.operations, -1)
        options[shop.option_operation[used]] = used
        return options
