"""Whether a plan from any source is feasible."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.plan_reading import names_operators, read_plan
from offshop.formats.reading import read_for_plan
from offshop.shop import InputError, Schedule, Shop, Violation, violations
from offshop.support.arrays import Bools

ORDER_IN_JOB = ("release", "precedence", "pin")  # the kinds that do not depend on the machine
GUESSED = "the plan has no column `operators`, so they were assigned in time order"


def check(shop: Any, plan: Any, **options: Any) -> list[Violation]:
    """Lists every violation of a plan; none if it is feasible. `options` are those of `read`.

    Without a start in the options or the settings, a dated plan begins when it says, or at its earliest time.
    """
    if isinstance(plan, Schedule) and plan.shop is shop:
        return violations(plan)
    shop, spelling = read_for_plan(shop, plan, **options)
    schedule, mismatches = read_plan(shop, plan, **spelling)
    return mismatches + _explained(_violations(schedule), plan, shop, spelling)


def feasible_plan(shop: Shop, plan: Any, **options: Any) -> Schedule:
    """Returns the plan as a schedule of the shop, or an error that names its first violation."""
    spelling = {name: options.get(name) for name in ("columns", "dates", "decimal")}
    schedule, faults = (
        (plan, []) if isinstance(plan, Schedule) and plan.shop is shop else read_plan(shop, plan, **spelling)
    )
    if schedule.status is not None:  # all of it is to be planned again, so all of it is judged
        schedule = replace(schedule, status=None)
    if faults := faults or _explained(violations(schedule), plan, shop, spelling):
        name = plan if isinstance(plan, str | os.PathLike) else "the plan"
        raise InputError(f"{name} is not feasible: {faults[0].message} (violation 1 of {len(faults)})")
    return schedule


def _explained(found: list[Violation], plan: Any, shop: Shop, spelling: dict[str, Any]) -> list[Violation]:
    """Says, of the faults of operators that the plan does not name, where those operators came from."""
    if all(one.kind != "operator" for one in found) or names_operators(plan, **spelling, zone=shop.clock.zone):
        return found
    for at, one in enumerate(found):
        if one.kind == "operator":
            found[at] = Violation(one.kind, f"{one.message}; {GUESSED}")
            vars(found[at]).update(vars(one))
    return found


def _violations(schedule: Schedule) -> list[Violation]:
    """Judges as much of a plan as is known."""
    placed, timed = schedule.machine >= 0, schedule.rank >= 0
    if placed.all():
        return violations(schedule)
    in_jobs = [found for found in _violations_among(schedule, timed) if found.kind in ORDER_IN_JOB]
    return in_jobs + [found for found in _violations_among(schedule, placed) if found.kind not in ORDER_IN_JOB]


def _violations_among(schedule: Schedule, kept: Bools) -> list[Violation]:
    """Judges part of a plan against the same part of its shop."""
    if not kept.any():
        return []
    return violations(replace(schedule, machine=np.maximum(schedule.machine, 0)).part(np.flatnonzero(kept)))
