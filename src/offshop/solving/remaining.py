"""Solving the work that is left, with figures for the whole plan."""

from dataclasses import replace

import numpy as np

from offshop.past import Past, Remainder, remainder
from offshop.plan import Plan
from offshop.shop import Objective, OffshopError, Schedule, violations
from offshop.solving.core import solve_shop
from offshop.solving.options import Options
from offshop.solving.result import Result


def solve_after(past: Past, options: Options) -> Result:
    """Schedules what has not begun, with no regard for any old plan of it."""
    objective = Objective.of(past.actual.shop, options.objective)
    if past.begun.all():
        return without_choices(past, past.actual, objective, options)
    rest = remainder(past.actual, past.begun, past.now, past.family)
    return for_the_whole(past, rest, solve_shop(rest.shop, options_for(rest, options)), objective)


def options_for(rest: Remainder, options: Options) -> Options:
    """Fits options to the remaining work, in which perhaps no order has a due date any more."""
    whole = rest.whole.shop
    objective = Objective.of(whole, options.objective)
    if rest.shop.has_due_dates or not whole.has_due_dates:
        return replace(options, objective=objective)
    objective = replace(objective, tardiness=0, late_orders=0)
    rule = "mwkr" if options.rule in ("edd", "atc") else options.rule
    objective = objective if objective.terms else replace(objective, makespan=1)
    return replace(options, objective=objective, rule=rule, just_in_time=False)


def for_the_whole(past: Past, rest: Remainder, result: Result, objective: Objective) -> Result:
    """Adds the placed work to the result of a remainder: to its plan, its bound and its stages."""
    plan = checked(past, rest.joined(result.schedule))
    units, own = plan.shop.clock.units, replace(result.aim, moves=None)
    value = units(objective.value(plan))
    placed_part = value - units(own.value(result.schedule))
    placed_end = units(objective.makespan * np.delete(plan.end, rest.operations).max(initial=0))

    def whole(part: float) -> float:
        if not own.terms.keys() <= objective.terms.keys():
            return value
        return max(part, placed_end) if objective.is_only("makespan") else part + placed_part

    bound = whole(result.lower_bound)
    if not objective.is_only("makespan") and own.terms.keys() <= objective.terms.keys():
        # What the placed work adds may depend on the plan, so the bound counts only the orders that it ends.
        bound = max(result.lower_bound + units(_cost_of_closed_orders(plan, rest, objective)), placed_end)
    stages = {stage: whole(part) for stage, part in result.stages.items()}
    return replace(result, schedule=plan, aim=objective, lower_bound=min(bound, value), stages=stages)


def _cost_of_closed_orders(plan: Schedule, rest: Remainder, objective: Objective) -> float:
    shop = plan.shop
    is_open = np.isin(np.arange(shop.jobs), shop.operation_job[rest.operations])
    flow_so_far = objective.flow_time * (rest.shop.weight * (rest.shop.release - shop.release[is_open])).sum()
    return float(objective.job_costs(shop, plan.completion)[~is_open].sum() + flow_so_far)


def without_choices(past: Past, whole: Schedule, objective: Objective, options: Options) -> Result:
    """Returns the result for a plan in which all work has begun or is frozen."""
    plan = checked(past, whole)
    value = plan.shop.clock.units(objective.value(plan))
    return Result(plan, objective, value, str(options.method), 0.0, {"initial": value})


def checked(past: Past, whole: Schedule) -> Plan:
    """Returns a whole plan as one of the user's own shop, once the checker has passed it."""
    plan = past.with_families(replace(whole, shop=past.actual.shop))
    if faults := violations(plan):
        raise OffshopError(f"planning the remaining work made an infeasible plan, which is a bug: {faults[0].message}")
    return Plan.of(plan)
