"""`history`: from a production log to plant tables, a dataset and an audit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from offshop.data.dataset import Dataset
from offshop.formats import write_tables
from offshop.formats.cells.faults import warn
from offshop.formats.cells.spelling import Spelling
from offshop.formats.plant.folders import require_own_folder
from offshop.logs.audit import summary, warn_of_doubtful_rows, write_audit
from offshop.logs.datasets import RANDOM, own_schedules, with_random
from offshop.logs.model import in_zone, infer_model
from offshop.logs.reading import read_bookings
from offshop.logs.selecting import LeaveOut
from offshop.shop import Shop
from offshop.support.errors import require_range
from offshop.support.files import PathLike
from offshop.support.limits import MAX_SEED
from offshop.support.progress import Progress, silent

DATASET, AUDIT, BOOKINGS = "dataset.parquet", "audit", "audit/bookings.parquet"
AUDIT_FILES = tuple(f"{AUDIT}/{name}" for name in ("rows.csv", "orders.csv", "resources.csv", "summary.json"))


@dataclass(frozen=True)
class History:
    shop: Shop  # all of the log's orders
    dataset: Dataset
    audit: dict[str, Any] = field(repr=False)


def history(
    log: Any,
    *,
    out: PathLike | None = None,
    routing: Any = None,
    jobs: Any = None,
    random: int = RANDOM,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    zone: str | None = None,
    leave_out: LeaveOut | None = None,
    progress: Progress = silent,
) -> History:
    """Models the plant that a log shows. Each table is a CSV file, a workbook or a data frame.

    Args:
        log: a row per booking, with an order, a resource, a start, an end, and usually an activity.
            An event log, or an XES file, has a row for each start and each end instead.
        out: the folder for the plant's tables, dataset.parquet and the audit.
        routing: the machines that may run each activity or step; without it, those seen doing it.
        jobs: each order's release, due date and weight; without due dates, flow time is the measure.
        random: how many random schedules stand beside each of the plant's; 0 keeps the history alone.
        columns: what unusual headers mean, such as {"Cell": "machine"}.
        dates: day-first or month-first, where the dates fit both.
        decimal: point or comma, where the numbers fit both.
        zone: the plant's time zone, such as Europe/Berlin, so that lengths are true across a clock change.
        leave_out: by header, the values of rows that are no work, such as {"Type": ["Breakdown", "Repair"]}.
    """
    require_range("random", random, 0, 1000)
    require_range("seed", seed, 0, MAX_SEED)
    if out is not None:
        require_own_folder(out, (DATASET, BOOKINGS, *AUDIT_FILES), (log, routing, jobs))
    progress("reading the log", 0, 1, "")
    bookings, unused = read_bookings(log, routing, jobs, Spelling(columns, dates, decimal, zone), leave_out or {})
    progress("reading the log", 1, 1, "")
    model = infer_model(bookings)
    dataset = with_random(own_schedules(model), random, seed, progress)
    audit = summary(bookings, model)
    audit |= {"episodes": len(dataset.logs), "unused_columns": unused}
    warn_of_doubtful_rows(bookings, model)
    if routing is not None and (unrouted := audit["eligibility"].get("as logged")):
        warn("the routing table", f"operations that match no row stay on their logged machine: {unrouted:,}")
    if out is not None:

        def write_records() -> None:
            bookings.save(Path(out) / BOOKINGS)
            write_audit(bookings, model, audit, Path(out) / AUDIT)
            dataset.save(Path(out) / DATASET)

        write_tables(in_zone(model.shop, zone), out, write_records)
    return History(model.shop, dataset, audit)
