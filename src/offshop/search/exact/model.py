"""A shop as a CP-SAT model, and the model's solutions as schedules."""

import numpy as np

from offshop.search.exact.builder import Builder, Term
from offshop.search.exact.deadlines import latest_ends
from offshop.search.exact.goals import Goals
from offshop.search.exact.machines import add_machine, machines_of
from offshop.search.exact.operations import Operations
from offshop.shop import Objective, Schedule


class ShopModel:
    """`known` is a feasible schedule of a shop without twins. Schedules worse than it are left out."""

    def __init__(self, builder: Builder, known: Schedule, objective: Objective) -> None:
        self.builder, self._shop, machines = builder, known.shop, machines_of(known.shop)
        self._operations = Operations(builder, known, latest_ends(known, objective))
        self._ranks = self._add_ranks(known) if any(machines.values()) else {}
        setups = self._operations.own_setups()
        for machine, has_circuit in machines.items():
            setups += add_machine(self._operations, machine, has_circuit, self._ranks)
        self._add_crews()
        self.goals = Goals(self._operations, objective, setups).in_order

    def _add_ranks(self, known: Schedule) -> dict[int, Term]:
        """Orders the zero-length operations. Times alone cannot, so circuits could deadlock on them."""
        instants = np.flatnonzero(self._shop.shortest == 0).tolist()
        ranks = {op: self.builder.integer(0, self._shop.operations, known.rank[op]) for op in instants}
        for before, after in self._shop.precedence.arcs.tolist():
            if before in ranks and after in ranks:
                self.builder.require(ranks[before] < ranks[after])
        return ranks

    def _add_crews(self) -> None:
        """Lets each crew of equal operators attend no more runs at once than it has members."""
        shop, operations = self._shop, self._operations
        for skills, members in zip(*np.unique(shop.skills, axis=0, return_counts=True), strict=True):
            options = np.flatnonzero(skills[shop.option_machine] & (shop.option_attended > 0)).tolist()
            stints = [operations.interval(option, 0, int(shop.option_attended[option])) for option in options]
            self.builder.model.add_cumulative(stints, [1] * len(stints), int(members))

    def schedule(self, solution: list[int]) -> Schedule:
        """Reads a solution's machines and times. They may hold needless waits, and no operators are named."""
        shop, operations = self._shop, self._operations
        options = np.flatnonzero([chosen is True or solution[chosen.index] for chosen in operations.present])
        machine, run = shop.option_machine[options], shop.option_duration[options]
        counts = np.array([solution[start.index] for start in operations.start])
        start = operations.moment(machine, counts)
        end = np.where(run > 0, operations.moment(machine, counts + run - 1) + 1, start)
        rank = np.zeros(shop.operations, np.int64)
        rank[list(self._ranks)] = [solution[variable.index] for variable in self._ranks.values()]
        return Schedule(shop, machine, start, end, start, rank)
