"""Each job's release, due date and weight, from the jobs table or from the operations' rows."""

from typing import Any

import numpy as np

from offshop.formats.cells.column import two_spellings
from offshop.formats.cells.faults import warn
from offshop.formats.cells.headers import key
from offshop.formats.cells.numbers import BLANK, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.timeline import Timeline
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
    if "operations" in tables:
        listed = set(tables["jobs"]["job"].texts if "jobs" in tables else ())
        tables["operations"]["job"].refuse_lookalikes(listed, "jobs", "jobs")
        if "jobs" in tables:
            _match_jobs(tables["jobs"], tables["operations"])
    return facts


def _match_jobs(jobs: Table, operations: Table) -> None:
    """Points out the jobs that only one table has, and refuses what seems a slip, which would lose their dates."""
    listed, routed = (dict.fromkeys(filter(None, table["job"].texts)) for table in (jobs, operations))
    unrouted, unlisted = (
        [name for name in listed if name not in routed],
        [name for name in routed if name not in listed],
    )
    near = {key(name).lstrip("0"): name for name in unlisted}
    slips = {name: near[plain] for name in unrouted if (plain := key(name).lstrip("0")) in near}
    jobs["job"].refuse_texts({name: two_spellings(other, "jobs", "jobs") for name, other in slips.items()})
    if routed and listed and len(unrouted) == len(listed) and not slips:
        jobs["job"].faults.add(jobs.place, f"names none of the jobs that have operations: {listing(unlisted, 3)}")
    if unrouted:
        warn(jobs.place, f"jobs without operations are left out: {listing(unrouted)}")
    if unlisted:
        warn(jobs.place, f"jobs that have operations but are not listed: {listing(unlisted)}")


def _columns(table: Table, timeline: Timeline) -> dict[str, tuple[Any, Any]]:
    """The values of each column, and the rows that give one."""
    release = timeline.moments(table["release"])
    due = timeline.moments(table["due"], whole_days=True)
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    return {
        "release": (timeline.note(table["release"], np.maximum(release, 0)), release != BLANK),
        "due": (timeline.note(table["due"], due), due != BLANK),
        "weight": (weight, ~np.isnan(weight)),
    }
