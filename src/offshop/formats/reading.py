"""One way in for every kind of shop."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from offshop.formats.cells.sheet import (
    SEPARATORS,
    WORKBOOK_SIGNATURES,
    Sheets,
    csv_sheet,
    opening_rows,
    workbook_sheets,
)
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import key
from offshop.formats.instances import INSTANCE_FORMATS, Instance, choose, instances
from offshop.formats.instances.blocks import HEADER
from offshop.formats.layouts import PLAN, PLANT, PROGRESS
from offshop.formats.plant.assembly import read_plant
from offshop.formats.plant.sources import folder_sheets, frame_sheets
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.formats.text import decode, is_json, read_bytes
from offshop.formats.values import parse_start
from offshop.shop import Shop
from offshop.support.errors import unknown_name
from offshop.support.files import PathLike

FORMATS = (*INSTANCE_FORMATS, "tables")
COLUMN_NAMES = {key(name): name for layout in (*PLANT.values(), PLAN, PROGRESS) for name in layout.names}


def read(
    source: Any,
    *,
    format: str | None = None,
    instance: str | int | None = None,
    start: str | date | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> Shop:
    """The shop in an instance file, a CSV file, a folder of them, a workbook or data frames; or ta01 to ta80.

    Args:
        format: jsp, fjs, taillard, json or tables, for a file whose content fits two.
        instance: the name, or the number from 1, of one of a file's several instances.
        start: the date and time at which the plan begins; by default, the earliest release.
        columns: what unusual headers mean, such as {"Cell": "machine"}.
        dates: day-first or month-first, where the dates fit both.
        decimal: point or comma, where the numbers fit both.
    """
    if isinstance(source, Shop):
        return source
    if format not in (None, *FORMATS):
        raise unknown_name("format", format, FORMATS)
    for name in (columns or {}).values():
        if key(name) not in COLUMN_NAMES:
            raise unknown_name("column", name, COLUMN_NAMES.values())
    spelling, origin = Spelling(columns, dates, decimal), parse_start(start, dates)
    if not isinstance(source, str | os.PathLike):
        return read_plant("", "the tables", frame_sheets(source), origin, spelling)
    shop = choose(Path(source), _held(Path(source), format, origin, spelling), instance)
    return shop if origin in (None, shop.clock.origin) else replace(shop, clock=replace(shop.clock, origin=origin))


def read_all(path: PathLike) -> list[Shop]:
    """Every instance of a file."""
    return [found.shop() for found in _held(Path(path), None, None, Spelling())]


def _held(path: Path, format: str | None, origin: datetime | None, spelling: Spelling) -> list[Instance]:
    def plant(name: str, sheets: Sheets) -> list[Instance]:
        return [Instance(name, partial(read_plant, name, str(path), sheets, origin, spelling))]

    if (name := str(path).lower()) in BEST_KNOWN and not path.exists():
        return [Instance(name, partial(taillard, name))]
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return plant(path.resolve().name, folder_sheets(path))
    data = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return plant(path.stem, workbook_sheets(path, data))
    text = decode(data, path)
    if format == "tables" or (format is None and _is_table(text, spelling)):
        return plant(path.stem, {path.stem: partial(csv_sheet, str(path), text)})
    return instances(path, text, format)


def _is_table(text: str, spelling: Spelling) -> bool:
    """A table has our headers, or at least has separators where an instance has a line of sizes."""
    if is_json(text):
        return False
    opening = text[:20_000]
    rows = [row for mark in SEPARATORS if mark in opening for row in opening_rows(opening, mark) if len(row) > 2]
    if any(len(PLANT["operations"].claims(row, spelling.columns)) > 2 for row in rows if not row[0][:1].isdigit()):
        return True
    return bool(rows) and not any(HEADER.fullmatch(line.strip()) for line in opening.splitlines())
