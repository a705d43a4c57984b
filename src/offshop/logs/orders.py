"""Reads each order's release, due date and weight, from the log or from a jobs table."""

from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.cells.column import loosely
from offshop.formats.cells.faults import warn
from offshop.formats.cells.lookalikes import refuse_lookalike_columns
from offshop.formats.cells.moments import DATE, moments_in_order, refuse_mixed_offsets
from offshop.formats.cells.numbers import BLANK, DAY, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.jobs import MAX_WEIGHT
from offshop.formats.plant.timekeeper import refuse_day_or_midnight
from offshop.formats.text import listing
from offshop.logs.layouts import FACTS_IN_LOG


def order_facts(log: Table, jobs: Table | None, dated: bool, order: str | None, offset: int | None) -> dict[str, Any]:
    """Returns the three for each row of the log. The last arguments say how the log's own times are written."""
    facts = _job_facts(log, dated, order, offset)
    refuse_lookalike_columns(jobs or replace(log, layout=FACTS_IN_LOG))
    if jobs is not None:
        _join(facts, log, jobs, _job_facts(jobs, dated, order, offset))
    _refuse_conflicts(facts, log)
    return facts


def _job_facts(table: Table, dated: bool, order: str | None, offset: int | None) -> dict[str, Any]:
    release, due = (moments_in_order(table[name], False, order).without_placeholders() for name in ("release", "due"))
    refuse_day_or_midnight(table["due"])
    refuse_mixed_offsets([release, due], offset)
    for found in (release, due):
        stray = (found.values != BLANK) & (found.dated != dated)
        found.column.refuse(stray, "must be a date if the log has dates, and a plain number if it has not")
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    return {"release": release.values.copy(), "due": due.values + DAY * (due.kinds == DATE), "weight": weight}


def _refuse_conflicts(facts: dict[str, Any], log: Table) -> None:
    """Refuses an order whose rows give it several due dates or weights."""
    jobs = log["job"]
    named = np.array([bool(text) for text in jobs.texts])[jobs.codes]
    for name in ("due", "weight"):
        rows = np.flatnonzero(named & (facts[name] > BLANK))
        _, first, order = np.unique(jobs.codes[rows], return_index=True, return_inverse=True)
        differs = np.zeros(log.rows, bool)
        differs[rows] = facts[name][rows] != facts[name][rows[first[order]]]
        log[name].refuse(differs, "differs from an earlier row of its order; make them agree, or give it in --jobs")


def _join(facts: dict[str, Any], log: Table, jobs: Table, listed_facts: dict[str, Any]) -> None:
    """Lets what the jobs table says outrank the log's own columns."""
    jobs.warn_of_unused()
    listed: dict[str, int] = {}
    for row, name in enumerate(jobs["job"].names()):
        if listed.setdefault(loosely(name), row) != row:
            jobs["job"].fault(row, f"order {name} is already in row {jobs['job'].row_numbers[listed[loosely(name)]]}")
    rows = np.array([listed.get(loosely(name), -1) for name in log["job"].texts])[log["job"].codes]
    if (rows < 0).all():
        jobs["job"].faults.add(jobs.place, f"names none of the log's orders: {listing(log['job'].texts, 3)}")
        return
    if missing := [name for name in log["job"].texts if name and loosely(name) not in listed]:
        warn(jobs.place, f"orders of the log that are not listed: {listing(missing)}")
    for name, values in listed_facts.items():
        given = (rows >= 0) & (values[rows] > BLANK)
        facts[name][given] = values[rows[given]]
