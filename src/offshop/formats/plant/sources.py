"""Which sheet is which table, in a folder, a workbook or a mapping of frames."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.sheet import Sheet, Sheets, file_sheets, frame_sheet
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table, find_table, key
from offshop.formats.layouts import PLANT, TABLE_NAMES
from offshop.formats.text import listing
from offshop.shop import InputError

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
KINDS = {name: kind for kind, others in TABLE_NAMES.items() for name in (kind, *others)}


def folder_sheets(folder: Path) -> Sheets:
    def load(path: Path) -> Sheet:
        return next(iter(file_sheets(path).values()))()

    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    return {
        path.name: partial(load, path)
        for path in paths
        if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~"))
    }


def frame_sheets(source: Any) -> Sheets:
    """One frame is the operations; a mapping may hold a frame for each table."""

    def is_frame(value: Any) -> bool:
        records = isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)
        return records or isinstance(value, Mapping) or hasattr(value, "columns")

    if not (isinstance(source, Mapping) and any(map(is_frame, source.values()))):
        source = {"operations": source}
    return {
        str(name): partial(frame_sheet, f"table {name}", frame) for name, frame in source.items() if frame is not None
    }


def plant_tables(place: str, sheets: Sheets, spelling: Spelling, faults: Faults) -> dict[str, Table]:
    """The tables that have rows and the columns that they need."""
    tables = {}
    for kind, name in _sheet_of_each_kind(place, sheets).items():
        try:
            sheet = sheets[name]()
        except InputError as error:
            faults.add(f"the {kind} table", str(error))
            continue
        if kind != "operations" and not any(cell.strip() for row in sheet.rows for cell in row):
            warn(sheet.place, "the table is empty")
            continue
        if (table := find_table(sheet, PLANT[kind], spelling, faults)) is None:
            continue
        table.warn_of_unused()
        if table.rows:
            tables[kind] = table
        elif kind == "operations":
            faults.add(table.place, "the table has a header but no rows")
        else:
            warn(table.place, "the table has a header but no rows")
    return tables


def _sheet_of_each_kind(place: str, sheets: Sheets) -> dict[str, str]:
    if len(sheets) == 1:
        return {"operations": next(iter(sheets))}
    found: dict[str, str] = {}
    others = []
    for name in sheets:
        stem = key(Path(name).stem if name.lower().endswith(SUFFIXES) else name)
        if (kind := KINDS.get(stem)) in found:
            raise InputError(f"{place}: {found[kind]} and {name} are both the {kind} table; keep one")
        if kind:
            found[kind] = name
        elif stem not in ("plan", "progress"):
            others.append(name)
    if "operations" not in found:
        raise InputError(f"{place}: no table is named operations, among: {listing(list(sheets)) or 'none'}")
    if others:
        warn(place, f"tables that are not used: {listing(others)} (the names are {', '.join(PLANT)})")
    return {kind: found[kind] for kind in PLANT if kind in found}
