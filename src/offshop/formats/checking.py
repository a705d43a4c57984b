"""Whether a plan from any source is feasible."""

from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.names import job_names, step_names
from offshop.formats.plan_reading import plan_start, read_plan
from offshop.formats.reading import read
from offshop.shop import Schedule, Shop, Violation, violations
from offshop.shop.arrays import Bools, members, offsets

ORDER_IN_JOB = ("release", "precedence")  # the kinds that do not depend on the machine


def check(shop: Any, plan: Any, **options: Any) -> list[Violation]:
    """Every violation of a plan; none if it is feasible. `options` are those of `read`.

    Without `start`, a dated plan is taken to begin at its earliest time.
    """
    if isinstance(plan, Schedule) and plan.shop is shop:
        return violations(plan)
    spelling = {name: options.get(name) for name in ("columns", "dates", "decimal")}
    if not isinstance(shop, Shop) and options.get("start") is None:
        options["start"] = plan_start(plan, **spelling)
    schedule, mismatches = read_plan(read(shop, **options), plan, **spelling)
    placed, timed = schedule.machine >= 0, schedule.rank >= 0
    if placed.all():
        return mismatches + violations(schedule)
    in_jobs = [found for found in _violations_among(schedule, timed) if found.kind in ORDER_IN_JOB]
    on_machines = [found for found in _violations_among(schedule, placed) if found.kind not in ORDER_IN_JOB]
    return mismatches + in_jobs + on_machines


def _violations_among(schedule: Schedule, kept: Bools) -> list[Violation]:
    """Judges part of a plan against the same part of its shop."""
    if not kept.any():
        return []
    shop, operations = schedule.shop, np.flatnonzero(kept)
    jobs, counts = np.unique(shop.operation_job[operations], return_counts=True)
    options = members(shop.first_option, operations)
    job_name, step_name = job_names(shop), step_names(shop)
    part = replace(
        shop,
        first_operation=offsets(counts),
        first_option=offsets(np.diff(shop.first_option)[operations]),
        option_machine=shop.option_machine[options],
        option_duration=shop.option_duration[options],
        release=shop.release[jobs],
        due=shop.due[jobs],
        weight=shop.weight[jobs],
        family=shop.family[operations],
        labels=replace(
            shop.labels,
            jobs=tuple(job_name[job] for job in jobs),
            steps=tuple(step_name[op] for op in operations),
        ),
    )
    arrays = (
        np.maximum(schedule.machine, 0),
        schedule.start,
        schedule.end,
        schedule.setup_start,
        schedule.rank,
    )
    return violations(Schedule(part, *(array[operations] for array in arrays)))
