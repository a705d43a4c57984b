"""The objective and its ties, as sums in the whole numbers that CP-SAT needs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.search.exact.builder import Term
from offshop.search.exact.operations import Operations
from offshop.shop import NO_DUE, InputError, Objective, lower_bound
from offshop.support.arrays import Ints

FINEST_WEIGHT = 10**6  # steps, in the largest weight
LARGEST_OBJECTIVE, LARGEST_TIE = 2**61, 2**56  # so that CP-SAT's sums stay within 64 bits

Costs = list[tuple[float, Term]]  # weights and their variables


class Goal(NamedTuple):
    total: Term
    scale: int  # its units in a tick


class Goals:
    """Follows `Objective.key`: `in_order` holds the objective, and then each tie that can decide anything."""

    def __init__(self, operations: Operations, objective: Objective, setups: Costs) -> None:
        self._builder, self._known, shop = operations.builder, operations.known, operations.shop
        self._ends = operations.job_ends()
        self._latest = np.maximum.reduceat(operations.latest_end, shop.first_operation[:-1])
        makespan = self._builder.integer(int(lower_bound(shop)), self._latest.max(), self._known.makespan)
        for end in (end for ends in self._ends for end in ends):
            self._builder.require(end <= makespan)
        terms = {
            "makespan": [(1.0, makespan)],
            "tardiness": self._time_after(shop.due),
            "late-orders": self._late_orders() if objective.late_orders else [],
            "flow-time": self._time_after(shop.release) if objective.flow_time else [],
            "setups": setups,
        }
        value = [(rate * weight, cost) for term, rate in objective.terms.items() for weight, cost in terms[term]]
        self.in_order = [self._objective(value)]

        brought_forward = np.where(shop.due == NO_DUE, NO_DUE, shop.due - objective.margin)
        ties = [
            [] if objective.is_only("tardiness") else terms["tardiness"],
            self._time_after(brought_forward) if objective.margin else [],
            [] if objective.is_only("setups") else setups,
            [] if objective.is_only("makespan") else terms["makespan"],
        ]
        for tie in filter(None, ties):
            if (most := _weighted_sum(tie, self._builder.highest)) >= LARGEST_TIE:
                break
            self.in_order.append(self._goal(tie, most))

    def _counted_jobs(self, dates: Ints) -> list[int]:
        return np.flatnonzero((self._known.shop.weight > 0) & (dates < self._latest)).tolist()

    def _time_after(self, dates: Ints) -> Costs:
        """Adds, for each job, a variable for how long after its date it ends."""
        costs, known = [], np.maximum(self._known.completion - dates, 0)
        for job in self._counted_jobs(dates):
            excess = self._builder.integer(0, self._latest[job] - dates[job], known[job])
            for end in self._ends[job]:
                self._builder.require(end - int(dates[job]) <= excess)
            costs.append((self._known.shop.weight[job], excess))
        return costs

    def _late_orders(self) -> Costs:
        costs, shop, known = [], self._known.shop, self._known.lateness > 0
        for job in self._counted_jobs(shop.due):
            is_late = self._builder.boolean(known[job])
            for end in self._ends[job]:
                self._builder.require(end <= int(shop.due[job]), ~is_late)
            costs.append((shop.weight[job] * shop.clock.scale, is_late))
        return costs

    def _objective(self, costs: Costs) -> Goal:
        """Adds up the objective, which may be no worse than in the known schedule."""
        if (known := _weighted_sum(costs, self._builder.known)) >= LARGEST_OBJECTIVE:
            raise InputError("the shop's weights and times are too large for cpsat; use auto")
        return self._goal(costs, known)

    def _goal(self, costs: Costs, most: int) -> Goal:
        total = self._builder.integer(0, most, _weighted_sum(costs, self._builder.known))
        self._builder.require(total == _weighted_sum(costs, lambda variable: variable))
        return Goal(total, _whole_weights(costs)[1])


def _weighted_sum(costs: Costs, value_of: Callable[[Term], Term]) -> Term:
    return sum(whole * value_of(cost[1]) for whole, cost in zip(_whole_weights(costs)[0], costs, strict=True))


def _whole_weights(costs: Costs) -> tuple[list[int], int]:
    """Multiplies the weights by a scale. Where none makes them whole they are rounded down, so that bounds hold."""
    weights = np.array([weight for weight, _ in costs])
    for scale in (10**power for power in range(19)):
        scaled = weights * scale
        if np.allclose(scaled, scaled.round(), rtol=1e-14, atol=0):
            return [*map(round, scaled.tolist())], scale
        if scaled.max() >= FINEST_WEIGHT:
            break
    return [*map(int, scaled.tolist())], scale
