"""A shop as a CP-SAT model, and the model's solutions as schedules."""

import numpy as np

from offshop.dispatch.timing import timed
from offshop.search.exact.builder import Builder, Term
from offshop.search.exact.limits import deadlines, whole_tardiness, whole_weights
from offshop.search.exact.machines import add_machine, machines_of
from offshop.search.exact.operations import Operations
from offshop.shop import Criterion, InputError, Schedule, lower_bound
from offshop.support.arrays import Ints


class ShopModel:
    """`known` comes from the simulator. Schedules worse than it are left out."""

    def __init__(self, builder: Builder, known: Schedule, objective: Criterion) -> None:
        self.builder, self.objective, self._shop = builder, objective, known.shop
        shop, machines = known.shop, machines_of(known.shop)
        weights, scale = whole_weights(shop)
        latest = deadlines(known, objective, weights)
        self._operations = Operations(builder, known, latest)
        self._ranks = self._add_ranks(known) if any(machines.values()) else {}
        for machine, circuit in machines.items():
            add_machine(self._operations, machine, circuit, self._ranks)

        ends = [self._operations.wall_end(last) for last in (shop.first_operation[1:] - 1).tolist()]
        self._makespan = builder.integer(int(lower_bound(shop)), latest.max(), known.makespan)
        for end in ends:
            builder.require(end <= self._makespan)
        self.scale = 1 if objective == "makespan" else scale  # the model's units in a tick of the objective
        self._goal = self._makespan if objective == "makespan" else self._add_tardiness(ends, weights, latest)
        builder.model.minimize(self._goal)

    def _add_ranks(self, known: Schedule) -> dict[int, Term]:
        """Times alone cannot order zero-length operations, so circuits could deadlock on them."""
        instants = np.flatnonzero(self._shop.shortest == 0).tolist()
        ranks = {op: self.builder.integer(0, self._shop.operations, known.rank[op]) for op in instants}
        for op in instants:
            if op + 1 in ranks and self._shop.operation_job[op] == self._shop.operation_job[op + 1]:
                self.builder.require(ranks[op] < ranks[op + 1])
        return ranks

    def _add_tardiness(self, ends: list[Term], weights: Ints, latest: Ints) -> Term:
        builder, due, known = self.builder, self._shop.due, self._operations.known
        most, known_lateness, terms = whole_tardiness(known, weights), known.lateness, []
        if most >= 2**62:
            raise InputError("the shop's weights and times are too large for cpsat; use auto")
        for job in np.flatnonzero(weights).tolist():
            lateness = builder.integer(0, max(latest[job] - due[job], 0), known_lateness[job])
            builder.require(ends[job] - int(due[job]) <= lateness)
            terms.append(int(weights[job]) * lateness)
        total = builder.integer(0, most, most)
        builder.require(total == sum(terms))
        return total

    def value(self, solution: list[int]) -> int:
        return solution[self._goal.index]

    def shorten_ties(self, solution: list[int]) -> None:
        """Turns to the shortest makespan among the solutions that are as good as this one."""
        self.builder.require(self._goal <= self.value(solution))
        self.builder.model.minimize(self._makespan)
        self.builder.start_from(solution)

    def schedule(self, solution: list[int]) -> Schedule:
        shop, operations = self._shop, self._operations
        options = np.flatnonzero([chosen is True or solution[chosen.index] for chosen in operations.present])
        counts = np.array([solution[start.index] for start in operations.start])
        rank = np.zeros(shop.operations, np.int64)
        rank[list(self._ranks)] = [solution[variable.index] for variable in self._ranks.values()]
        starts = operations.moment(shop.option_machine[options], counts)
        return timed(shop, options[np.lexsort((rank, shop.option_duration[options] > 0, starts))])
