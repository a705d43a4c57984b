"""A plan as a workbook: the plan itself, lists for the machines and the operators, the orders and any warnings."""

from io import BytesIO

import numpy as np
from xlsxwriter import Workbook

from offshop.formats.plans import plan_rows
from offshop.report.lists import all_orders, dispatch_list, late_orders, operator_list
from offshop.report.sheets import MAX_CELL_LENGTH, MAX_PAGE_BREAKS, MAX_ROWS, SheetColumns, add_sheet
from offshop.shop import InputError, Schedule, Trait
from offshop.support.arrays import Ints
from offshop.support.files import PathLike, replacing


def write_workbook(schedule: Schedule, path: PathLike) -> None:
    shop = schedule.shop
    for count, things in ((shop.operations, "operations"), (len(schedule.stints), "stints of operators")):
        if count > MAX_ROWS:
            raise InputError(f"cannot write {path}: a sheet holds {MAX_ROWS:,} {things}, not {count:,}; use .csv")
    # Built in memory, so that a full disk can strike only at the one write below.
    content = BytesIO()
    book = Workbook(content, {"in_memory": True})
    header, rows = plan_rows(schedule)
    add_sheet(book, "plan", dict(zip(header, zip(*rows, strict=True), strict=True)))
    _add_lists(book, "dispatch", *dispatch_list(schedule))
    if Trait.OPERATORS in shop.traits:
        _add_lists(book, "dispatch by operator", *operator_list(schedule))
    add_sheet(book, "late orders", late_orders(schedule))
    if shop.has_due_dates or shop.clock.origin:
        add_sheet(book, "finish and slack", all_orders(schedule))
    if shop.warnings:
        add_sheet(book, "warnings", {"warning": [text[:MAX_CELL_LENGTH] for text in shop.warnings]})
    book.close()
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())


def _add_lists(book: Workbook, name: str, table: SheetColumns, owners: Ints) -> None:
    """Begins a printed page wherever the owner changes. More sheets follow when one has used up its page breaks."""
    edges = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)]
    for number, page in enumerate(range(0, len(edges) - 1, MAX_PAGE_BREAKS + 1), 1):
        top, *breaks, bottom = edges[page : page + MAX_PAGE_BREAKS + 2]
        part: SheetColumns = {title: cells[top:bottom] for title, cells in table.items()}
        sheet = add_sheet(book, name if number == 1 else f"{name} {number}", part)
        sheet.set_h_pagebreaks([row - top + 1 for row in breaks])
