"""Which sheet is which table, in a folder, a workbook or a mapping of frames."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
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
SPLIT_TABLES = ("operations", "downtime")  # routings beside the orders' own rows, and holidays beside absences
KEEP_ONE = "keep one, with all the rows"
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


def named_sheets(place: str, sheets: Sheets) -> dict[str, list[str]]:
    """Returns, for each kind of table, the sheets that are named for it."""
    if len(sheets) == 1:
        return {"operations": list(sheets)}
    found: dict[str, list[str]] = {}
    for name in sheets:
        if kind := _kind_by_name(name):
            for other in found.setdefault(kind, []):
                if kind not in SPLIT_TABLES or _plain_stem(other) == _plain_stem(name):
                    raise InputError(f"{place}: {other} and {name} are both the {kind} table; {KEEP_ONE}")
            found[kind].append(name)
    return found


def plant_tables(place: str, sheets: Sheets, spelling: Spelling, faults: Faults) -> dict[str, list[Table]]:
    """Returns by kind the tables, other than the settings, that have rows and the columns that they need."""
    found = named_sheets(place, sheets)
    _account_for_others(place, sheets, found, spelling, faults)
    kinds = (kind for kind in PLANT if kind in found and kind != "settings")
    tables = {kind: some for kind in kinds if (some := _tables(kind, found[kind], sheets, spelling, faults))}
    by_job = [any(table["job"].texts) for table in tables.get("operations", ())]
    if len(by_job) > 1 and sorted(by_job) != [False, True]:
        raise InputError(
            f"{place}: {' and '.join(found['operations'])} are both the operations table; {KEEP_ONE}, "
            "or one with the routings of parts and one with the rows of orders"
        )
    of_orders = [*tables.get("operations", ()), *tables.get("jobs", ())]
    if not faults.count and not any("due" in table.present for table in of_orders):
        for table in of_orders:
            refuse_other_dates(table)
    return tables


def _tables(kind: str, names: list[str], sheets: Sheets, spelling: Spelling, faults: Faults) -> list[Table]:
    """Reads the sheets of one kind. If one cannot be read none counts, since half the rows would bring false faults."""
    tables: list[Table | None] = []
    empty: dict[str, str] = {}
    for name in names:
        # Each of two tables answers to its own name in --column, since one header may mean two things.
        layout = PLANT[kind] if len(names) == 1 else replace(PLANT[kind], name=key(_stem(name)))
        try:
            sheet = sheets[name]()
            if kind == "operations":
                _refuse_too_many_operations(sheet, layout, spelling)
            if sheet.is_empty() and (kind != "operations" or len(names) > 1):
                empty[sheet.place] = "the table is empty"
            elif (table := find_table(sheet, layout, spelling, faults)) and not table.rows:
                empty[table.place] = "the table has a header but no rows"
            else:
                tables.append(table)
        except InputError as error:
            faults.add(f"the {kind} table", str(error))
            tables.append(None)
    for place, remark in empty.items():
        if kind == "shifts":
            faults.add(place, f"{remark}, so nothing would ever work; add the hours, or remove it to work all the time")
        else:
            (faults.add if kind == "operations" and not tables else warn)(place, remark)
    for table in filter(None, tables):
        refuse_lookalike_columns(table)
    return list(filter(None, tables)) if all(tables) else []


def _refuse_too_many_operations(sheet: Sheet, layout: Layout, spelling: Spelling) -> None:
    """Counts the steps of a long table without keeping its rows, which may be alternatives of fewer steps."""
    header = find_header(sheet, layout, spelling.columns) if sheet.most_rows > MAX_OPERATIONS else None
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


def _account_for_others(
    place: str, sheets: Sheets, found: dict[str, list[str]], spelling: Spelling, faults: Faults
) -> None:
    """Refuses the sheets that look like tables of a plant. One that looks like the missing operations joins `found`."""
    taken = {name for names in found.values() for name in names}
    others = [name for name in sheets if name not in taken and not _is_record(name)]
    by_content = {name: _kind_by_content(sheets, name, spelling) for name in others if not name.startswith(SET_ASIDE)}
    if "operations" not in found:
        fitting = [name for name, kind in by_content.items() if kind == "operations"]
        filled = [name for name, kind in by_content.items() if kind != "empty"]
        if len(candidates := fitting or ([] if found else filled)) != 1:
            raise InputError(f"{place}: no table is named operations, among: {listing(list(sheets)) or 'none'}")
        found["operations"] = candidates
    unused = []
    for name, content in by_content.items():
        if content == "empty" or name in found["operations"]:
            continue
        aside = "if the plan holds without it, move it away or begin its name with _"
        if content != "record" and resembles(_stem(name), UNREAD_TABLES):
            faults.add(f"{place}, {name}", f"it looks as if it should change the plan, but is not read; {aside}")
        elif content != "record" and (kind := content or _kind_resembled(name)):
            use = f"add its rows to {found[kind][0]}" if kind in found else f"name it {kind}"
            faults.add(f"{place}, {name}", f"it looks like the {kind} table; if it is, {use}; {aside}")
        else:
            unused.append(name)
    if unused:
        warn(place, f"tables that are not used: {listing(unused)} (the names are {', '.join(PLANT)})")


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name.rpartition("/")[2]


def _plain_stem(name: str) -> str:
    return key(_stem(name)).removesuffix("s")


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
