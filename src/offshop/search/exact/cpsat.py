"""Running CP-SAT on a shop that it can model exactly."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from offshop.search.exact.retiming import as_early_as_possible
from offshop.shop import InputError, Objective, Schedule, Shop, Trait, lower_bound, require_support
from offshop.shop.calendar import ALWAYS
from offshop.support.budget import Budget
from offshop.support.errors import OffshopError, require_extra

if TYPE_CHECKING:
    from offshop.search.exact.model import ShopModel

SUPPORTED = frozenset(Trait) - {Trait.TRANSFERS, Trait.OVENS}
# With none of these, an operator serves each run in one stint of known length.
NOT_WITH_OPERATORS = frozenset({Trait.CALENDARS, Trait.CHANGEOVERS, Trait.STEP_SETUPS, Trait.PINS})
ITERATIONS_PER_SECOND = 10_000  # of the solver's deterministic time
LARGE_MODEL = 20_000  # variables
POLL_SECONDS = 0.02


class Exact(NamedTuple):
    schedule: Schedule | None  # None where the budget ended before the first solution
    bound: float  # proven, on the objective, in ticks


def require_exact_model(shop: Shop) -> None:
    """Refuses, by name, whatever the model would only approximate, and shops that are too large for it."""
    require_extra("ortools", "cpsat", "the method cpsat")
    from offshop.search.exact.machines import require_few_stations

    names: set[str] = set(shop.traits)
    if Trait.OPERATORS in shop.traits:
        others: set[str] = set(shop.traits & NOT_WITH_OPERATORS)
        if any(calendar != ALWAYS for calendar in shop.operator_calendars):
            others.add(Trait.CALENDARS)
        if np.unique(shop.skills, axis=0).sum(axis=0).max() > 1:
            others.add("skills that only partly overlap")
        names |= {f"{Trait.OPERATORS} together with {other}" for other in others}
    require_support(names, SUPPORTED, "the method cpsat")
    require_few_stations(shop)


def solve_exactly(known: Schedule, objective: Objective, budget: Budget, from_known: bool, seed: int) -> Exact:
    """Looks for a best schedule, given a feasible one that bounds the model and, with `from_known`, starts it."""
    shop = known.shop
    require_exact_model(shop)
    from offshop.search.exact.builder import Builder, OutOfBudget
    from offshop.search.exact.model import ShopModel

    def build_and_solve(known: Schedule) -> Exact:
        try:
            model = ShopModel(Builder(budget), as_early_as_possible(known) or known, objective)
        except OutOfBudget:
            return Exact(None, 0)
        if from_known:
            model.builder.start_from(model.builder.known_values)
        return _optimise(model, shop, objective, budget, seed)

    # With an option for each twin, the solver picks the station, and the simulator does not pick another.
    best, bound = budget.map(build_and_solve, [replace(known, shop=shop.unpooled())])[0]
    bound = min(max(bound, lower_bound(shop, objective)), objective.value(known))
    return Exact(best, bound)


def _optimise(model: "ShopModel", shop: Shop, objective: Objective, budget: Budget, seed: int) -> Exact:
    """Minimises the objective and then, as long as each is proven, its ties."""
    found, bounds = [], []
    for goal in model.goals:
        model.builder.model.minimize(goal.total)
        solution, bound = _run(model, budget, seed)
        bounds.append(bound / goal.scale)
        if solution and (schedule := as_early_as_possible(model.schedule(solution))):
            found.append(replace(schedule, shop=shop))
            budget.report(found[-1])
        if not solution or solution[goal.total.index] > bound:
            break
        model.builder.require(goal.total <= bound)
        model.builder.start_from(solution)
    if not found:
        return Exact(None, bounds[0])
    best = min(found, key=objective.key)
    value = objective.value(best)
    # A proof should not be lost to the rounding of weights such as 0.1.
    return Exact(best, value if abs(value - bounds[0]) <= 1e-12 * value else bounds[0])


def _run(model: "ShopModel", budget: Budget, seed: int) -> tuple[list[int], int]:
    """Solves the model, and returns the value of each variable, or none, and a bound in the goal's units."""
    from ortools.sat.python import cp_model

    if budget.over():
        return [], 0
    solver = cp_model.CpSolver()
    _configure(solver.parameters, budget, seed, len(model.builder.known_values))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(solver.solve, model.builder.model)
        while not wait([running], POLL_SECONDS).done:
            if budget.out_of_time() and budget.stopped:
                solver.stop_search()
    status, response = running.result(), solver.response_proto
    if status == cp_model.MODEL_INVALID:
        raise InputError(f"the shop's times are too large for cpsat; use auto ({response.solution_info:.80})")
    if status == cp_model.INFEASIBLE:
        raise OffshopError("CP-SAT rejects a feasible schedule; this is a fault in offshop")
    budget.iterations_done += int(response.deterministic_time * ITERATIONS_PER_SECOND)
    return list(response.solution), max(response.inner_objective_lower_bound, 0)


def _configure(parameters: Any, budget: Budget, seed: int, variables: int) -> None:
    parameters.num_workers = budget.threads
    parameters.random_seed = seed % 2**31
    parameters.max_time_in_seconds = max(budget.seconds_left(), 0)
    parameters.catch_sigint_signal = False  # Ctrl-C reaches the solver through the budget
    if budget.iterations is not None:
        parameters.max_deterministic_time = budget.left() / ITERATIONS_PER_SECOND
        parameters.interleave_search = budget.threads > 1
    if variables > LARGE_MODEL:
        # These would take up the whole budget before the search begins.
        parameters.cp_model_probing_level = parameters.symmetry_level = 0
        parameters.max_presolve_iterations = 1
