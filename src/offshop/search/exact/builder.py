"""A CP-SAT model in which every variable has a value from one known schedule, so that a hint is complete."""

from typing import Any

from ortools.sat.python import cp_model

from offshop.support.budget import Budget

Term = Any  # a variable, a linear expression or a constant


class OutOfBudget(Exception):
    """The budget ended before the model was built."""


class Builder:
    """Adds variables and constraints to a model, and gives up when the budget ends."""

    def __init__(self, budget: Budget) -> None:
        self.model: Any = cp_model.CpModel()
        self.known_values: list[int] = []  # by variable
        self._highest: list[int] = []
        self._budget = budget

    def check_budget(self) -> None:
        if self._budget.over():
            raise OutOfBudget

    def integer(self, low: int, high: int, known: int) -> Term:
        self.check_budget()
        self.known_values.append(int(known))
        self._highest.append(int(high))
        return self.model.new_int_var(int(low), int(high), "")

    def boolean(self, known: bool) -> Term:
        return self.integer(0, 1, known)

    def known(self, variable: Term) -> int:
        return self.known_values[variable.index]

    def highest(self, variable: Term) -> int:
        return self._highest[variable.index]

    def reaches(self, term: Term, threshold: int, known: int) -> Term:
        """Adds a boolean that says whether the term, whose known value is given, is at least the threshold."""
        reached = self.boolean(known >= threshold)
        self.require(term >= threshold, reached)
        self.require(term < threshold, ~reached)
        return reached

    def require(self, constraint: Any, condition: Term = True) -> None:
        added = self.model.add(constraint)
        if condition is not True:
            added.only_enforce_if(condition)

    def interval(self, start: Term, length: int, present: Term) -> Any:
        self.check_budget()
        if present is True:
            return self.model.new_fixed_size_interval_var(start, length, "")
        return self.model.new_optional_fixed_size_interval_var(start, length, present, "")

    def start_from(self, values: list[int]) -> None:
        """Hints at a value for every variable."""
        self.model.clear_hints()
        self.model.proto.solution_hint.vars.extend(range(len(values)))
        self.model.proto.solution_hint.values.extend(values)
