"""Which sheet is which table, in a folder, a workbook or a mapping of frames."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.frames import frame_sheet
from offshop.formats.cells.headers import Layout, find_header, key
from offshop.formats.cells.lookalikes import refuse_lookalike_columns, refuse_other_dates, resembles, words
from offshop.formats.cells.sheet import Sheet, Sheets, csv_sheet
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table, find_table
from offshop.formats.cells.workbooks import WORKBOOK_SIGNATURES, filled_sheets, workbook_sheets
from offshop.formats.layouts import PLAN, PLANT, TABLE_HINTS, TABLE_NAMES, UNREAD_TABLES
from offshop.formats.text import decode, listing, read_bytes
from offshop.shop import InputError
from offshop.support.limits import MAX_OPERATIONS

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
OTHER_DATA_SUFFIXES = (
    ".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".toml", ".xml", ".parquet", ".feather", ".arrow", ".pkl", ".dbf",
    ".prn", ".psv", ".dat", ".numbers", ".fods", ".ots", ".xlt", ".xltx", ".xltm", ".gz", ".zip", "",
)  # fmt: skip
SET_ASIDE = (".", "~", "_")  # at the start of a name
KINDS = {name: kind for kind, others in TABLE_NAMES.items() for name in (kind, *others)}
RECORDS = {"plan", "progress", "dispatch", "late", "warnings"}  # words in the names of what lies beside a plant


def folder_files(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """Lists the files that may hold tables."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(SET_ASIDE))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    return [path for path in paths if path.suffix.lower() in suffixes and not path.is_dir()]


def folder_sheets(folder: Path) -> Sheets:
    sheets: Sheets = {}
    for path in folder_files(folder):
        if path.suffix.lower() in WORKBOOK_SUFFIXES and not _is_record(path.name):
            sheets |= _sheets_of_file(path)
        else:
            sheets[path.name] = cache(partial(_only_sheet, path))
    kinds = set(map(_kind_by_name, sheets))
    for path in folder_files(folder, OTHER_DATA_SUFFIXES):
        if (kind := KINDS.get(key(path.name.partition(".")[0]))) and kind not in kinds:
            raise InputError(f"{path} is named as the {kind} table; save it as CSV or as a workbook")
    return sheets


def _sheets_of_file(path: Path) -> Sheets:
    """Names a workbook's sheets. The first goes by the file's name if it is alone, or only the file names a table."""
    with suppress(InputError):  # raised again if the file turns out to be needed
        if (data := read_bytes(path)).startswith(WORKBOOK_SIGNATURES):
            sheets = filled_sheets(workbook_sheets(path, data))
            names, kind = [f"{path.name}/{name}" for name in sheets], _kind_by_name(path.name)
            if len(names) == 1 or (
                names and kind and kind not in map(_kind_by_name, names) and not _kind_by_name(names[0])
            ):
                names[0] = path.name
            return dict(zip(names, sheets.values(), strict=True)) or {path.name: partial(_only_sheet, path)}
    return {path.name: partial(_only_sheet, path)}


def _only_sheet(path: Path) -> Sheet:
    data = read_bytes(path)
    if not data.startswith(WORKBOOK_SIGNATURES):
        return csv_sheet(str(path), decode(data, path))
    sheets = filled_sheets(workbook_sheets(path, data))
    if len(sheets) != 1:
        raise InputError(f"{path} should hold one table, not: {listing(list(sheets)) or 'none'}")
    return next(iter(sheets.values()))()


def frame_sheets(source: Any) -> Sheets:
    """Takes one frame as the operations, or a mapping with a frame for each table."""

    def is_frame(value: Any) -> bool:
        records = isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)
        return records or isinstance(value, Mapping) or hasattr(value, "columns")

    if not (isinstance(source, Mapping) and any(map(is_frame, source.values()))):
        source = {"operations": source}
    return {
        str(name): partial(frame_sheet, f"table {name}", frame) for name, frame in source.items() if frame is not None
    }


def named_sheets(place: str, sheets: Sheets) -> dict[str, str]:
    """Returns, for each kind of table, the sheet that is named for it."""
    if len(sheets) == 1:
        return {"operations": next(iter(sheets))}
    found: dict[str, str] = {}
    for name in sheets:
        if (kind := _kind_by_name(name)) in found:
            raise InputError(
                f"{place}: {found[kind]} and {name} are both the {kind} table; keep one, with all the rows"
            )
        if kind:
            found[kind] = name
    return found


def plant_tables(place: str, sheets: Sheets, spelling: Spelling, faults: Faults) -> dict[str, Table]:
    """Returns the tables, other than the settings, that have rows and the columns that they need."""
    found = named_sheets(place, sheets)
    _account_for_others(place, sheets, found, spelling, faults)
    tables = {}
    for kind in (kind for kind in PLANT if kind in found and kind != "settings"):
        try:
            table = _table(kind, sheets[found[kind]](), spelling, faults)
        except InputError as error:
            faults.add(f"the {kind} table", str(error))
            continue
        if table is not None:
            tables[kind] = table
    of_orders = [tables[kind] for kind in ("operations", "jobs") if kind in tables]
    if not any("due" in table.present for table in of_orders):
        for table in of_orders:
            refuse_other_dates(table)
    return tables


def _table(kind: str, sheet: Sheet, spelling: Spelling, faults: Faults) -> Table | None:
    if kind == "operations":
        _refuse_too_many_operations(sheet, spelling)
    elif sheet.is_empty():
        _report_empty(kind, sheet.place, "the table is empty", faults)
        return None
    if (table := find_table(sheet, PLANT[kind], spelling, faults)) is None:
        return None
    if not table.rows:
        _report_empty(kind, table.place, "the table has a header but no rows", faults)
        return None
    refuse_lookalike_columns(table)
    return table


def _report_empty(kind: str, place: str, remark: str, faults: Faults) -> None:
    if kind == "shifts":
        faults.add(place, f"{remark}, so nothing would ever work; add the hours, or remove it to work all the time")
    else:
        (faults.add if kind == "operations" else warn)(place, remark)


def _refuse_too_many_operations(sheet: Sheet, spelling: Spelling) -> None:
    """Counts the steps of a long table without keeping its rows, which may be alternatives of fewer steps."""
    header = find_header(sheet, PLANT["operations"], spelling.columns) if sheet.most_rows > MAX_OPERATIONS else None
    if header is None or not {"job", "step"} <= header.claims.keys():
        return
    job_at, step_at = header.claims["job"][0], header.claims["step"][0]

    def hashes() -> Iterator[int]:
        job, width = "", max(job_at, step_at)
        for row in sheet.rows():
            if len(row) > width and row[step_at] and row[step_at] != header.row[step_at]:
                yield hash((job := row[job_at] or job, row[step_at]))

    steps = np.sort(np.fromiter(hashes(), np.int64))
    if (count := np.count_nonzero(np.diff(steps)) + 1) > MAX_OPERATIONS:
        raise InputError(f"{sheet.place} has {count:,} operations, more than the limit of {MAX_OPERATIONS:,}")


def _account_for_others(place: str, sheets: Sheets, found: dict[str, str], spelling: Spelling, faults: Faults) -> None:
    """Refuses the sheets that look like tables of a plant. One that looks like the missing operations joins `found`."""
    others = [name for name in sheets if name not in found.values() and not _is_record(name)]
    by_content = {name: _kind_by_content(sheets, name, spelling) for name in others if not name.startswith(SET_ASIDE)}
    if "operations" not in found:
        fitting = [name for name, kind in by_content.items() if kind == "operations"]
        filled = [name for name, kind in by_content.items() if kind != "empty"]
        if len(candidates := fitting or ([] if found else filled)) != 1:
            raise InputError(f"{place}: no table is named operations, among: {listing(list(sheets)) or 'none'}")
        found["operations"] = candidates[0]
    unused = []
    for name, content in by_content.items():
        if content == "empty" or name == found["operations"]:
            continue
        aside = "if the plan holds without it, move it away or begin its name with _"
        if content != "record" and resembles(_stem(name), UNREAD_TABLES):
            faults.add(f"{place}, {name}", f"it looks as if it should change the plan, but is not read; {aside}")
        elif content != "record" and (kind := content or _kind_resembled(name)):
            use = f"add its rows to {found[kind]}" if kind in found else f"name it {kind}"
            faults.add(f"{place}, {name}", f"it looks like the {kind} table; if it is, {use}; {aside}")
        else:
            unused.append(name)
    if unused:
        warn(place, f"tables that are not used: {listing(unused)} (the names are {', '.join(PLANT)})")


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name.rpartition("/")[2]


def _is_record(name: str) -> bool:
    """Recognises the likes of plan.csv, and the other sheets of a plan's workbook."""
    stem = _stem(name)
    word = key(stem.rstrip(" 0123456789")).removesuffix("orders")
    return word in {*RECORDS, "dispatchbyoperator", "finishandslack"} and key(stem) not in KINDS


def _kind_by_name(name: str) -> str | None:
    return None if _stem(name).startswith(SET_ASIDE) else KINDS.get(key(_stem(name)))


def _kind_resembled(name: str) -> str | None:
    if RECORDS & set(words(_stem(name))):
        return None
    kinds = (kind for kind in PLANT if resembles(_stem(name), (kind, *TABLE_NAMES[kind], *TABLE_HINTS.get(kind, ()))))
    return next(kinds, None)


def _kind_by_content(sheets: Sheets, name: str, spelling: Spelling) -> str | None:
    """Returns the table whose columns a sheet has, or "record" for a plan or a log, or "empty"."""

    def fits(layout: Layout) -> bool:
        header = find_header(sheet, layout, spelling.columns)
        return header is not None and len(header.claims) > 1 and not layout.missing(header.claims)

    with suppress(InputError):
        sheet = sheets[name]()
        if sheet.is_empty():
            return "empty"
        if fits(PLANT["operations"]) and not fits(PLAN):
            return "operations"
        if fits(Layout({name: PLAN.required[name] for name in ("job", "machine", "start")})):
            return "record"
        kinds = ("shifts", "setups", "downtime", "operators", "jobs", "machines")
        return next((kind for kind in kinds if fits(PLANT[kind])), None)
    return None
