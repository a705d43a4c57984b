"""Whether a plan from any source is feasible."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.plan_reading import read_plan
from offshop.formats.reading import read_for_plan
from offshop.shop import InputError, Schedule, Shop, Violation, violations
from offshop.support.arrays import Bools

ORDER_IN_JOB = ("release", "precedence")  # the kinds that do not depend on the machine


def check(shop: Any, plan: Any, **options: Any) -> list[Violation]:
    """Every violation of a plan; none if it is feasible. `options` are those of `read`.

    Without a start in the options or the settings, a dated plan is taken to begin at its earliest time.
    """
    if isinstance(plan, Schedule) and plan.shop is shop:
        return violations(plan)
    shop, spelling = read_for_plan(shop, plan, **options)
    schedule, mismatches = read_plan(shop, plan, **spelling)
    placed, timed = schedule.machine >= 0, schedule.rank >= 0
    if placed.all():
        return mismatches + violations(schedule)
    in_jobs = [found for found in _violations_among(schedule, timed) if found.kind in ORDER_IN_JOB]
    on_machines = [found for found in _violations_among(schedule, placed) if found.kind not in ORDER_IN_JOB]
    return mismatches + in_jobs + on_machines


def feasible_plan(shop: Shop, plan: Any, **options: Any) -> Schedule:
    """The plan as a schedule of the shop, or an error that names its first violation."""
    spelling = {name: options.get(name) for name in ("columns", "dates", "decimal")}
    schedule, faults = (
        (plan, []) if isinstance(plan, Schedule) and plan.shop is shop else read_plan(shop, plan, **spelling)
    )
    if faults := faults or violations(schedule):
        name = plan if isinstance(plan, str | os.PathLike) else "the plan"
        raise InputError(f"{name} is not feasible: {faults[0].message} (violation 1 of {len(faults)})")
    return schedule


def _violations_among(schedule: Schedule, kept: Bools) -> list[Violation]:
    """Judges part of a plan against the same part of its shop."""
    if not kept.any():
        return []
    return violations(replace(schedule, machine=np.maximum(schedule.machine, 0)).part(np.flatnonzero(kept)))
