"""The orders: which there are, the route of each, and what the jobs table or the operations' rows say of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from offshop.formats.cells.column import NOTHING, loosely, non_names, two_spellings
from offshop.formats.cells.faults import warn
from offshop.formats.cells.headers import key
from offshop.formats.cells.lookalikes import refuse_column
from offshop.formats.cells.numbers import BLANK, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.routes import Routes, quantities
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.plant.words import UNSAID, names_in, statuses
from offshop.formats.text import listing, shown

MAX_WEIGHT = 10**9
SHORTEST_DISTINCTIVE_NAME = 4  # a revision B or a line 12 is an order's name by chance
Facts = dict[str, dict[str, Any]]  # by column, then by job; times in grains


@dataclass
class Orders:
    routes: dict[str, int]  # of each order that has one, in the shop's order
    facts: Facts

    def values(self, name: str, default: Any) -> np.ndarray:
        return np.array([self.facts[name].get(job, default) for job in self.routes])


def read_orders(jobs: Table | None, routes: Routes | None, timekeeper: Timekeeper) -> Orders:
    facts: Facts = {name: {} for name in ("release", "due", "weight", "quantity", "part", "status")}
    if jobs:
        _gather(jobs, jobs["job"].names(), _dues(jobs, timekeeper) | _others(jobs, timekeeper), facts)
    if routes is None:
        return Orders({}, facts)
    operations = routes.table
    _gather(operations, operations["job"].names(required=False), _dues(operations, timekeeper), facts)
    named = set(jobs["job"].texts if jobs else ())
    operations["job"].refuse_lookalikes(named, "jobs", "jobs")
    operations["job"].refuse_texts(non_names((job for job in operations["job"].texts if job not in named), "jobs"))
    if not jobs:
        if routes.of_part and not operations["part"].faults.count:  # a jobs table with a fault is missing too
            remedy = f'add a jobs table with job, part and quantity, or pass --column "{operations["part"].header}=job"'
            operations["part"].faults.add(
                operations.place, f"the routings are by part, but there are no orders; {remedy}"
            )
        return Orders(routes.of_job, facts)
    if not any(jobs["parent"].texts) and not any(operations["parent"].texts):
        _refuse_columns_of_orders(jobs)
    by_part = {job: routes.of_part[part] for job, part in facts["part"].items() if part in routes.of_part}
    found = by_part | routes.of_job
    _match_jobs(jobs, routes, found, facts)
    listed = {job: found[job] for job in jobs["job"].texts if job in found}
    return Orders(listed | found if routes.of_part else found, facts)


def _refuse_columns_of_orders(jobs: Table) -> None:
    """Refuses a column that names other orders, since under any header these may be the parents."""
    known = {name for name in jobs["job"].texts if len(name) >= SHORTEST_DISTINCTIVE_NAME}
    for column in jobs.others:
        if all(known.issuperset(names_in(text, known)) for text in column.texts if text.lower() not in NOTHING):
            cells = zip(jobs["job"].names(required=False), column.names(required=False), strict=True)
            if any(text != job and text.lower() not in NOTHING for job, text in cells):
                refuse_column(jobs, column, "it holds names of other orders", "parent")


def _gather(table: Table, jobs: list[str], columns: dict[str, tuple[Any, Any]], facts: Facts) -> None:
    for name, (values, given) in columns.items():
        for row in np.flatnonzero(given).tolist():
            if jobs[row] and facts[name].setdefault(jobs[row], values[row]) != values[row]:
                table[name].fault(row, f"job {jobs[row]} was given another {name} before")


def _dues(table: Table, timekeeper: Timekeeper) -> dict[str, tuple[Any, Any]]:
    """Returns the values of the columns that may stand beside the operations too, and the rows that give one."""
    due = timekeeper.moments(table["due"], whole_days=True)
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    return {"due": (timekeeper.note(table["due"], due), due != BLANK), "weight": (weight, ~np.isnan(weight))}


def _others(table: Table, timekeeper: Timekeeper) -> dict[str, tuple[Any, Any]]:
    release, quantity = timekeeper.moments(table["release"]), quantities(table["quantity"])
    status = statuses(table["status"])
    return {
        "release": (timekeeper.note(table["release"], np.maximum(release, 0)), release != BLANK),
        "quantity": (quantity, ~np.isnan(quantity)),
        "part": (table["part"].names(required=False), table["part"].named()),
        "status": (status == 1, status != UNSAID),
    }


def _match_jobs(jobs: Table, routes: Routes, routed: dict[str, int], facts: Facts) -> None:
    """Refuses open orders without a route, and what seems a slip, which would lose an order's dates or its rows."""
    listed = dict.fromkeys(filter(None, jobs["job"].texts))
    unlisted = [name for name in routes.of_job if name not in listed]
    near = {key(name).lstrip("0"): name for name in unlisted}
    slips = {
        name: near[plain] for name in listed if name not in routes.of_job and (plain := key(name).lstrip("0")) in near
    }
    jobs["job"].refuse_texts({name: two_spellings(other, "jobs", "jobs") for name, other in slips.items()})
    unrouted = {name for name in listed if name not in routed and name not in slips and not facts["status"].get(name)}
    lacking = np.array([name in unrouted for name in jobs["job"].texts])[jobs["job"].codes]
    remedy = "add its rows to the operations, delete the order, or give it the status complete"
    if routes.of_part and "part" not in jobs.present:
        jobs["job"].faults.add(
            jobs.place, 'the routings are by part, but no column is; pass --column "YOUR HEADER=part"'
        )
    elif routes.of_part:
        parts = {loosely(part).lstrip("0"): part for part in routes.of_part}

        def reason(code: int) -> str:
            other = parts.get(loosely(jobs["part"].texts[code]).lstrip("0"))
            return (
                f"has no routing, but is nearly {shown(other)}; spell them alike"
                if other
                else f"has no routing; {remedy}"
            )

        jobs["part"].refuse(lacking & jobs["part"].named(), reason)
        jobs["job"].refuse(lacking & ~jobs["part"].named(), f"has no part and no operations; {remedy}")
    elif routed and unrouted and len(unrouted) == len(listed):
        jobs["job"].faults.add(jobs.place, f"names none of the jobs that have operations: {listing(unlisted, 3)}")
    else:
        jobs["job"].refuse(lacking, f"has no operations; {remedy}")
    if unlisted:
        warn(jobs.place, f"jobs that have operations but are not listed: {listing(unlisted)}")
