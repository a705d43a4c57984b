"""Each job's release, due date and weight, from the jobs table or from the operations' rows."""

from typing import Any

import numpy as np

from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import BLANK, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.timeline import NEVER, Timeline
from offshop.formats.text import listing

MAX_WEIGHT = 10**9
Facts = dict[str, dict[str, Any]]  # by column, then by job; times in grains


def read_job_facts(tables: dict[str, Table], timeline: Timeline) -> Facts:
    facts: Facts = {"release": {}, "due": {}, "weight": {}}
    for table in (tables[kind] for kind in ("jobs", "operations") if kind in tables):
        # The operations' empty jobs are reported with their routes.
        jobs = table["job"].names(required=table is tables.get("jobs"))
        for name, (values, given) in _columns(table, timeline).items():
            for row in np.flatnonzero(given).tolist():
                if facts[name].setdefault(jobs[row], values[row]) != values[row] and jobs[row]:
                    table[name].fault(row, f"job {jobs[row]} was given another {name} before")
    if "jobs" in tables and "operations" in tables:
        listed, routed = tables["jobs"]["job"].texts, tables["operations"]["job"].texts
        for names, others, remark in (
            (listed, set(routed), "jobs without operations are left out"),
            (routed, set(listed), "jobs that have operations but are not listed"),
        ):
            if alone := [name for name in names if name and name not in others]:
                warn(tables["jobs"].place, f"{remark}: {listing(alone)}")
    return facts


def _columns(table: Table, timeline: Timeline) -> dict[str, tuple[Any, Any]]:
    """The values of each column, and the rows that give one."""
    release = timeline.moments(table["release"])
    due = timeline.moments(table["due"], whole_days=True)
    if timeline.origin is not None:
        due[due >= NEVER] = BLANK
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    return {
        "release": (timeline.note(table["release"], np.maximum(release, 0)), release != BLANK),
        "due": (timeline.note(table["due"], due), due != BLANK),
        "weight": (weight, ~np.isnan(weight)),
    }
