"""Solving with OR-Tools CP-SAT: a baseline, and a way to a proof."""

from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, NamedTuple

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.shop import Criterion, InputError, Schedule, Shop, lower_bound
from offshop.support.arrays import Ints
from offshop.support.budget import Budget
from offshop.support.errors import OffshopError, require_extra

if TYPE_CHECKING:
    from offshop.search.exact.model import ShopModel

ITERATIONS_PER_SECOND = 10_000  # of the solver's deterministic time
LARGE_MODEL = 20_000  # variables
POLL_SECONDS = 0.02


class Exact(NamedTuple):
    decisions: Ints | None  # None where the budget ended before the first solution
    bound: float  # proven, on the objective, in ticks


def solve_exactly(
    shop: Shop, objective: Criterion, budget: Budget, known: Schedule, from_known: bool, seed: int
) -> Exact:
    """`known` is a feasible schedule. It bounds the objective, and with `from_known` it is the start."""
    require_extra("ortools", "cpsat", "the method cpsat")
    from offshop.search.exact.builder import Builder, OutOfBudget
    from offshop.search.exact.model import ShopModel

    def build_and_solve(known: Schedule) -> Exact:
        try:
            model = ShopModel(Builder(budget), timed(shop, decisions_in_time_order(known)), objective)
        except OutOfBudget:
            return Exact(None, 0)
        if from_known:
            model.builder.start_from(model.builder.known_values)
        return _optimise(model, budget, seed)

    found: Exact = budget.map(build_and_solve, [known])[0]
    bound = max(found.bound, lower_bound(shop, objective))
    return Exact(found.decisions, min(bound, known.cost(objective)[0]))


def _optimise(model: "ShopModel", budget: Budget, seed: int) -> Exact:
    solution, bound = _run(model, budget, seed)
    if not solution:
        return Exact(None, bound / model.scale)
    found = [model.schedule(solution)]
    if model.objective == "tardiness" and model.value(solution) <= bound:
        model.shorten_ties(solution)
        if shorter := _run(model, budget, seed)[0]:
            found.append(model.schedule(shorter))
    best = min(found, key=lambda schedule: schedule.cost(model.objective))
    cost = best.cost(model.objective)[0]
    # A proof should not be lost to the rounding of weights such as 0.1.
    proven = abs(cost - bound / model.scale) <= 1e-12 * cost
    return Exact(decisions_in_time_order(best), cost if proven else bound / model.scale)


def _run(model: "ShopModel", budget: Budget, seed: int) -> tuple[list[int], int]:
    """The value of each variable, or none; and a bound in the model's units."""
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
