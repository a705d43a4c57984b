"""A plan as a workbook: the plan itself, a dispatch list for each machine, the late orders and any warnings."""

from datetime import datetime
from io import BytesIO

import numpy as np
from xlsxwriter import Workbook

from offshop.formats.names import family_names, step_names
from offshop.formats.plans import plan_rows
from offshop.formats.ticks import user_moments
from offshop.report.measures import late_jobs, queues, setup_times, station_names
from offshop.report.sheets import MAX_CELL_LENGTH, MAX_PAGE_BREAKS, MAX_ROWS, Table, add_sheet
from offshop.shop import NO_DUE, InputError, Schedule, Shop
from offshop.support.arrays import Ints
from offshop.support.files import PathLike, replacing


def write_workbook(schedule: Schedule, path: PathLike) -> None:
    if (operations := schedule.shop.operations) > MAX_ROWS:
        raise InputError(f"cannot write {path}: a sheet holds {MAX_ROWS:,} operations, not {operations:,}; use .csv")
    # Built in memory, so that a full disk can strike only at the one write below.
    content = BytesIO()
    book = Workbook(content, {"in_memory": True})
    header, rows = plan_rows(schedule)
    add_sheet(book, "plan", dict(zip(header, zip(*rows, strict=True), strict=True)))
    _add_dispatch_lists(book, schedule)
    add_sheet(book, "late orders", _late_orders(schedule))
    if schedule.shop.warnings:
        add_sheet(book, "warnings", {"warning": [text[:MAX_CELL_LENGTH] for text in schedule.shop.warnings]})
    book.close()
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())


def _add_dispatch_lists(book: Workbook, schedule: Schedule) -> None:
    """Each machine begins a printed page. More sheets follow when one has used up its page breaks."""
    operations, first = queues(schedule)
    table = _dispatch_list(schedule, operations)
    edges = np.unique(first).tolist()
    for number, page in enumerate(range(0, len(edges) - 1, MAX_PAGE_BREAKS + 1), 1):
        top, *breaks, bottom = edges[page : page + MAX_PAGE_BREAKS + 2]
        part: Table = {title: cells[top:bottom] for title, cells in table.items()}
        sheet = add_sheet(book, "dispatch" if number == 1 else f"dispatch {number}", part)
        sheet.set_h_pagebreaks([row - top + 1 for row in breaks])


def _dispatch_list(schedule: Schedule, operations: Ints) -> Table:
    shop = schedule.shop
    jobs = shop.operation_job[operations]
    stations, steps = station_names(shop), step_names(shop)
    machines = [stations[machine] for machine in schedule.machine.tolist()]
    goes_on = operations + 1 < shop.first_operation[jobs + 1]
    table: Table = {
        "machine": [machines[op] for op in operations.tolist()],
        "job": [shop.job_name(job) for job in jobs.tolist()],
        "step": [steps[op] for op in operations.tolist()],
    }
    if shop.has_setups:
        families = family_names(shop)
        table["family"] = [families[family] for family in shop.family[operations].tolist()]
        needs_setup = setup_times(schedule)[operations] > 0
        table["setup from"] = _moments(shop, np.where(needs_setup, schedule.setup_start[operations], NO_DUE))
    table["start"] = _moments(shop, schedule.start[operations])
    table["end"] = _moments(shop, schedule.end[operations])
    table["next machine"] = [machines[op + 1] if on else "" for op, on in zip(operations, goes_on, strict=True)]
    if shop.has_due_dates:
        table["due"] = _moments(shop, shop.due[jobs])
    return table


def _late_orders(schedule: Schedule) -> Table:
    shop, jobs = schedule.shop, late_jobs(schedule)
    # Minutes are the plan's unit, but days of lateness are hard to read in them.
    unit, size = (" (hours)", 60) if shop.clock.origin else ("", 1)
    lateness = schedule.lateness[jobs] / (shop.clock.scale * size)
    return {
        "job": [shop.job_name(job) for job in jobs.tolist()],
        "due": _moments(shop, shop.due[jobs]),
        "end": _moments(shop, schedule.completion[jobs]),
        f"late by{unit}": lateness.tolist(),
        "weight": shop.weight[jobs].tolist(),
        f"weighted{unit}": (lateness * shop.weight[jobs]).tolist(),
    }


def _moments(shop: Shop, ticks: Ints) -> list[datetime | float | None]:
    """An empty cell stands for NO_DUE."""
    known = ticks != NO_DUE
    moments = user_moments(shop.clock, ticks * known)
    return [moment if is_known else None for moment, is_known in zip(moments, known.tolist(), strict=True)]
