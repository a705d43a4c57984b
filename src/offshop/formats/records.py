"""What plans and progress tables share: rows that name an operation, a machine and times."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.column import tidy
from offshop.formats.cells.faults import Faults
from offshop.formats.cells.frames import frame_sheet
from offshop.formats.cells.moments import moments_together, refuse_mixed_offsets, refuse_stray_numbers
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.sheet import Sheet, Sheets, csv_sheet
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Layout, Table, find_table, key
from offshop.formats.cells.workbooks import WORKBOOK_SIGNATURES, filled_sheets, workbook_sheets
from offshop.formats.layouts import PLAN
from offshop.formats.names import job_names, machine_names, places_by_name, step_names
from offshop.formats.plan_writing import PLAN_KIND, PLAN_VERSION
from offshop.formats.stints import operators_cell
from offshop.formats.text import decode, is_json, listing, parse_json, read_bytes, shown
from offshop.formats.values import NEEDS_START, shared_offset
from offshop.shop import InputError, Shop
from offshop.support.arrays import Ints


def record_table(source: Any, name: str, layout: Layout, spelling: Spelling, faults: Faults) -> Table:
    """Reads a table from CSV, JSON, a data frame, or a workbook's sheet of that name."""
    table = find_table(record_sheet(source, name)[0], layout, spelling, faults)
    if table is None:
        faults.raise_if_any()
    assert table is not None
    return table


def record_sheet(source: Any, name: str) -> tuple[Sheet, Sheets]:
    """Returns the sheet with the records and, if it is in a workbook, all of that workbook's sheets."""
    if isinstance(source, Sheet):
        return source, {}
    if not isinstance(source, str | os.PathLike):
        return frame_sheet(f"the {name}", _flat(source)), {}
    path = Path(source)
    data = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        sheets = workbook_sheets(path, data)
        titles = [title for title in sheets if key(title) == name] or list(filled_sheets(sheets))
        if len(titles) != 1:
            raise InputError(f"{path}: no sheet is named {name}, among: {listing(list(sheets))}")
        return sheets[titles[0]](), sheets
    text = decode(data, path)
    return _json_sheet(path, parse_json(text, path)) if is_json(text) else csv_sheet(str(path), text), {}


def _json_sheet(path: Path, document: Any) -> Sheet:
    if isinstance(document, dict):
        if (kind := document.get("kind", PLAN_KIND)) != PLAN_KIND:
            raise InputError(f"{path} is not a plan: its kind is {shown(kind)}")
        if (version := document.get("version", PLAN_VERSION)) != PLAN_VERSION:
            raise InputError(
                f"{path} has format version {shown(version)}, but this offshop reads version {PLAN_VERSION}; "
                "a newer file needs a newer offshop"
            )
        document = document.get("operations")
    if not (isinstance(document, list) and all(isinstance(record, dict) for record in document)):
        raise InputError(f"{path}: expected 'operations', a list of objects")
    return frame_sheet(str(path), _flat(document))


def _flat(records: Any) -> Any:
    """Turns each record's list of operators, as JSON has it, into the one cell that a table has."""
    if not isinstance(records, list | tuple):
        return records
    return [
        {**record, "operators": operators_cell(record["operators"])}
        if isinstance(record, Mapping) and isinstance(record.get("operators"), list)
        else record
        for record in records
    ]


def plan_spelling(sheet: Sheet, spelling: Spelling) -> Spelling:
    """Drops what was said of the plant's tables, where it would spoil a plan as offshop writes it."""
    header = list(next(iter(sheet.rows()), ()))
    if not set(PLAN.required) <= set(header):
        return spelling
    own = {key(title) for title in header if PLAN.meaning(title) == title}
    columns = {
        theirs: ours
        for theirs, ours in (spelling.columns or {}).items()
        if not own & {key(theirs), key(PLAN.meaning(ours) or "")}
    }
    has_points = sheet.separator == "," and header[:5] == list(PLAN.required)
    return replace(spelling, columns=columns, decimal=None if has_points else spelling.decimal)


def row_operations(shop: Shop, table: Table) -> Ints:
    """Returns the operation that each row names, or -1. Steps are numbers, so 10 also finds 010."""
    jobs = [tidy(name) for name in job_names(shop)]
    exact: dict[tuple[str, str], int] = {}
    by_number: dict[tuple[str, float | str], int] = {}
    for operation, (job, step) in enumerate(zip(shop.operation_job.tolist(), step_names(shop), strict=True)):
        exact[jobs[job], step] = operation
        numbered = jobs[job], _step_key(step)
        by_number[numbered] = -1 if numbered in by_number else operation  # 1.1 and 1.10 are found only as written
    rows = zip(table["job"].names(), table["step"].names(), strict=True)
    found = [
        exact[job, step] if (job, step) in exact else by_number.get((job, _step_key(step)), -1) for job, step in rows
    ]
    return np.array(found, np.int64)


def _step_key(step: str) -> float | str:
    if re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", step):  # as a spreadsheet shows 1020
        step = re.sub(r"\D", "", step)
    with suppress(ValueError):
        if (number := float(step.replace(",", "."))) == number:
            return number
    return tidy(step)


def row_stations(shop: Shop, table: Table) -> list[list[int]]:
    """Lists the machines that each row may mean: none, one, or all stations where it does not say which."""
    stations = places_by_name(map(tidy, machine_names(shop)))
    rows = list(zip(table["machine"].names(), table["station"].names(required=False), strict=True))

    def meant(name: str, station: str) -> list[int]:
        every = stations.get(name, [])
        return [at for number, at in enumerate(every, 1) if not station or number == _step_key(station)]

    found = {row: meant(*row) for row in set(rows)}
    return [found[row] for row in rows]


def row_machine_name(table: Table, row: int) -> str:
    station = table["station"].text(row)
    return table["machine"].text(row) + (f" station {station}" if station else "")


def row_operation_name(table: Table, row: int) -> str:
    return f"job {table['job'].text(row)} step {table['step'].text(row)}"


def row_times(shop: Shop, table: Table, required: dict[str, bool]) -> list[Ints]:
    """Reads each of the columns as grains after the shop's start, or BLANK."""
    origin = shop.clock.origin
    columns = {table[name]: needed for name, needed in required.items()}
    found = moments_together(columns, origin, undashed=origin is not None)
    found = [times if columns[times.column] else times.without_placeholders() for times in found]
    if refuse_mixed_offsets(found) not in (None, BLANK):  # times without an offset are on the shop's own clock
        refuse_mixed_offsets(found[:1], shared_offset(shop.clock))
    refuse_stray_numbers(found, origin)
    if origin is None and (dated := next((times for times in found if times.dated.any()), None)):
        row = int(dated.dated.argmax())
        dated.column.fault(row, f"{shown(dated.column.text(row))} {NEEDS_START}")
    return [times.since(origin) for times in found]
