"""What became of each row of a log, and what was inferred from them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.faults import warn
from offshop.formats.cells.writing import as_text, write_rows
from offshop.formats.names import step_names
from offshop.logs.bookings import LEFT_OUT, NO_WORK, PAIRED, Bookings
from offshop.logs.model import Model
from offshop.support.arrays import Bools, Ints, owners
from offshop.support.files import replacing

OUTCOMES = ("operation", "merged", "repeat", "incomplete", "skipped")
OPERATION, MERGED, REPEAT, INCOMPLETE, SKIPPED = range(len(OUTCOMES))
USUAL_WAIT = 0.9  # the share of waits between steps that are no longer


def summary(log: Bookings, model: Model) -> dict[str, Any]:
    shop, kept = model.shop, model.steps.rows
    early, late = _cut_off(model)
    stations = Counter(shop.labels.machines)
    return {
        "rows": len(log),
        "outcomes": dict(
            zip(OUTCOMES, np.bincount(_outcomes(log, model), minlength=len(OUTCOMES)).tolist(), strict=True)
        ),
        "placeholders": int(model.steps.placeholder.sum()),
        "zero_lengths": int((log.start[kept] == log.end[kept]).sum()),
        "left_open": int(model.outliers.left_open.sum()),
        "unusually_long": int(model.outliers.unusual.sum()),
        "orders": shop.jobs,
        "orders_with_overlapping_steps": int(_overlapping(model).sum()),
        "orders_near_first_day": int(early.sum()),
        "orders_near_last_day": int(late.sum()),
        "resources": len(stations),
        "capacities": {name: count for name, count in stations.items() if count > 1},
        "shifts": "inferred" if shop.has_calendars else "none",
        "eligibility": dict(Counter(model.eligibility)),
        "measure": model.measure,
    }


def warn_of_doubtful_rows(log: Bookings, model: Model) -> None:
    """Names the first row of each kind that the user should look up in the audit."""
    left_open, unusual = (model.steps.rows[marked] for marked in model.outliers)
    kinds = {
        "rows without an order, a resource, a start or an end are left out": _outcomes(log, model) == INCOMPLETE,
        "bookings left open over a night or a weekend count only their working time": left_open,
        "unusually long bookings count in full, unless you correct them": unusual,
    }
    for remark, rows in kinds.items():
        if len(numbers := log.row[rows]):
            warn(f"{log.place}, row {numbers.min()}", f"{remark}: {len(numbers):,}")


def write_audit(log: Bookings, model: Model, figures: dict[str, Any], folder: Path) -> None:
    for name, columns in (
        ("rows", _rows(log, model)),
        ("orders", _orders(model)),
        ("resources", _resources(model)),
    ):
        write_rows(folder / f"{name}.csv", list(columns), zip(*columns.values(), strict=True))
    with replacing(folder / "summary.json") as scratch:
        scratch.write_text(json.dumps(figures, indent=2) + "\n")


def _outcomes(log: Bookings, model: Model) -> Ints:
    outcomes = np.where(log.complete, REPEAT, INCOMPLETE)
    outcomes[np.isin(log.role, (NO_WORK, LEFT_OUT))] = SKIPPED
    outcomes[log.role == PAIRED] = MERGED
    outcomes[model.steps.rows] = MERGED
    outcomes[model.steps.rows[model.steps.first[:-1]]] = OPERATION
    return outcomes


def _rows(log: Bookings, model: Model) -> dict[str, list[Any]]:
    steps, operation = model.steps, np.full(len(log), -1)
    operation[steps.rows] = owners(steps.first)
    note = np.where(log.complete & (log.start == log.end), "zero length", "").astype(object)
    note[steps.rows[steps.length < (log.end - log.start)[steps.rows]]] = "overlaps its step's other bookings"
    note[steps.rows[steps.placeholder]] = "placeholder"
    note[steps.rows[model.outliers.unusual]] = "outlier: unusually long"
    note[steps.rows[model.outliers.left_open]] = "outlier: left open"
    note[~log.complete] = "no start or no end"
    note[~log.machine.given], note[~log.job.given] = "no resource", "no order"
    for role, words in {PAIRED: "ends a booking", NO_WORK: "no work", LEFT_OUT: "left out"}.items():
        note[log.role == role] = words
    counted = np.full(len(log), "", object)
    counted[steps.rows] = [model.shop.clock.units(work) for work in model.booking_work.tolist()]

    def of_operation(values: list[str]) -> list[str]:
        return np.array([*values, ""], object)[operation].tolist()

    return {
        "row": log.row.tolist(),
        "job": as_text(log.job.tolist()),
        "activity": as_text(log.activity.tolist()),
        "machine": as_text(log.machine.tolist()),
        "outcome": [OUTCOMES[outcome] for outcome in _outcomes(log, model).tolist()],
        "step": of_operation(list(step_names(model.shop))),
        "eligibility": of_operation(model.eligibility),
        "note": note.tolist(),
        "counted": counted.tolist(),
    }


def _orders(model: Model) -> dict[str, list[Any]]:
    early, late = _cut_off(model)
    marks = {"steps_overlap": _overlapping(model), "near_first_day": early, "near_last_day": late}
    return {
        "job": as_text(model.shop.labels.jobs),
        "operations": np.diff(model.shop.first_operation).tolist(),
    } | {name: np.where(marked, "yes", "no").tolist() for name, marked in marks.items()}


def _resources(model: Model) -> dict[str, list[Any]]:
    shop = model.shop
    _, first, capacity = np.unique(model.station_resource, return_index=True, return_counts=True)
    weeks = [shop.calendars[station].shifts if shop.calendars else () for station in first]
    return {
        "machine": as_text([shop.machine_name(station) for station in first]),
        "operations": np.bincount(model.resource, minlength=len(first)).tolist(),
        "overlap_percent": [round(100 * times[2:].sum() / (times[1:].sum() or 1)) for times in model.at_once],
        "inferred_capacity": capacity.tolist(),
        "inferred_hours_a_week": [
            sum(end - start for start, end in week) // (60 * shop.clock.scale) or 168 for week in weeks
        ],
    }


def _waits(model: Model) -> tuple[Ints, Ints]:
    """Returns the wait between each two steps of an order, and that order."""
    job = model.shop.operation_job
    follows = job[1:] == job[:-1]
    return (model.start[1:] - model.end[:-1])[follows], job[1:][follows]


def _overlapping(model: Model) -> Bools:
    waits, job = _waits(model)
    return np.bincount(job[waits < 0], minlength=model.shop.jobs) > 0


def _cut_off(model: Model) -> tuple[Bools, Bools]:
    """Marks the orders so near the log's beginning, or its end, that a step of theirs may lie beyond it."""
    waits, first = _waits(model)[0], model.shop.first_operation[:-1]
    margin = max(np.quantile(waits, USUAL_WAIT), 0) if len(waits) else 0
    begun, ended = model.start[first], np.maximum.reduceat(model.end, first)
    return begun <= begun.min() + margin, ended >= ended.max() - margin
