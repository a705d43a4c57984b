"""One way in for every kind of shop."""

import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from offshop.formats.cells.faults import collecting_warnings
from offshop.formats.cells.sheet import SEPARATORS, Sheets, csv_sheet, is_marked_up, opening_rows
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.workbooks import WORKBOOK_SIGNATURES, workbook_sheets
from offshop.formats.instances import INSTANCE_FORMATS, Instance, choose, instances
from offshop.formats.instances.blocks import HEADER
from offshop.formats.layouts import PLANT
from offshop.formats.plan_reading import plan_families, plan_start, recorded_clock
from offshop.formats.plant.reader import read_plant
from offshop.formats.plant.settings import PlantSettings, with_table
from offshop.formats.plant.sources import folder_sheets, frame_sheets, named_sheets
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.formats.text import decode, is_json, read_bytes
from offshop.formats.values import parse_start
from offshop.shop import InputError, Schedule, Shop
from offshop.support.errors import unknown_name
from offshop.support.files import PathLike

FORMATS = (*INSTANCE_FORMATS, "tables")


def read(
    source: Any,
    *,
    format: str | None = None,
    instance: str | int | None = None,
    start: str | date | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    zone: str | None = None,
) -> Shop:
    """Reads the shop in an instance file, a CSV file, a folder of them, a workbook or data frames; or ta01 to ta80.

    Options override those of a settings table. Warnings are given, and are also kept in `Shop.warnings`.

    Args:
        format: jsp, fjs, taillard, json or tables, for a file whose content fits two.
        instance: the name, or the number from 1, of one of a file's several instances.
        start: the date and time at which the plan begins, or "now". A plant with dates or shifts needs one.
        columns: what unusual headers mean, such as {"Cell": "machine"}; "ignore" drops a column.
        dates: day-first, month-first or year-first, where the dates fit several.
        decimal: point or comma, where the numbers fit both.
        zone: the plant's time zone, such as Europe/Berlin.
    """
    return _read(source, format, instance, PlantSettings(Spelling(columns, dates, decimal, zone), start))[0]


def read_for_plan(
    source: Any,
    plan: Any,
    *,
    format: str | None = None,
    instance: str | int | None = None,
    start: str | date | None = None,
    **spelling: Any,
) -> tuple[Shop, dict[str, Any]]:
    """Reads a shop that, for want of another start or zone, has the plan's. The options are those of `read`.

    Also returns the options for `read_plan` and `read_progress`, which include the shop's settings.
    """
    settings = PlantSettings(Spelling(**spelling), start)
    if plan is not None and not isinstance(source, Shop):
        began, zone = recorded_clock(plan)
        settings = replace(settings, plan_start=lambda _: began, plan_zone=zone)
        settings = replace(settings, plan_families=partial(plan_families, plan))
        if not began and not isinstance(plan, Schedule):
            settings = replace(settings, plan_start=lambda spelling: plan_start(plan, **asdict(spelling)))
    shop, settings = _read(source, format, instance, settings)
    return shop, {name: getattr(settings.spelling, name) for name in ("columns", "dates", "decimal")}


def read_all(path: PathLike) -> list[Shop]:
    """Returns every instance of a file."""
    held = _held(Path(path), None, Spelling())
    if isinstance(held, dict):
        return [_plant(Path(path), held, PlantSettings(Spelling()))[0]]
    return [found.shop() for found in held]


def _read(
    source: Any, format: str | None, instance: str | int | None, settings: PlantSettings
) -> tuple[Shop, PlantSettings]:
    if format not in (None, *FORMATS):
        raise unknown_name("format", format, FORMATS)
    if isinstance(source, Shop):
        return _with_start(source, settings), settings
    with collecting_warnings() as warnings:
        if not isinstance(source, str | os.PathLike):
            shop, settings = _plant(None, frame_sheets(source), settings)
        elif isinstance(held := _held(path := Path(source), format, settings.spelling), dict):
            shop, settings = _plant(path, held, settings)
            choose(path, [Instance(shop.name, lambda: shop)], instance)
        else:
            shop = _with_start(choose(path, held, instance), settings.with_plan_zone())
    return replace(shop, warnings=tuple(warnings)) if warnings else shop, settings


def _plant(path: Path | None, sheets: Sheets, settings: PlantSettings) -> tuple[Shop, PlantSettings]:
    place = str(path or "the tables")
    for title in named_sheets(place, sheets).get("settings", ()):
        settings = with_table(settings, sheets[title]())
    name = "" if path is None else path.resolve().name if path.is_dir() else path.stem
    return read_plant(name, place, sheets, settings.with_plan_zone()), settings


def _with_start(shop: Shop, settings: PlantSettings) -> Shop:
    """Dates a shop whose times are plain numbers."""
    clock, zone = shop.clock, settings.spelling.zone or shop.clock.zone
    start = parse_start(settings.start or settings.plan_start(settings.spelling), settings.spelling.dates, zone)
    if clock.origin is None:
        return replace(shop, clock=start.clock(clock.scale, zone)) if start.moment else shop
    if start.moment not in (None, clock.origin) or zone != clock.zone:
        raise InputError(f"the shop already begins at {clock.text(0)}; give a start or a zone when its tables are read")
    return shop


def _held(path: Path, format: str | None, spelling: Spelling) -> Sheets | list[Instance]:
    """Returns a plant's sheets, or a file's instances."""
    if (name := str(path).lower()) in BEST_KNOWN and not path.exists():
        return [Instance(name, partial(taillard, name))]
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return folder_sheets(path)
    data = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return workbook_sheets(path, data)
    text = decode(data, path)
    if format == "tables" or (format is None and _is_table(text, spelling)):
        return {path.stem: partial(csv_sheet, str(path), text)}
    return instances(path, text, format)


def _is_table(text: str, spelling: Spelling) -> bool:
    """Tells a table from an instance: it has our headers, or separators where an instance has a line of sizes."""
    if is_json(text):
        return False
    if is_marked_up(text):
        return True
    opening = text[:20_000]
    rows = [row for mark in SEPARATORS if mark in opening for row in opening_rows(opening, mark) if len(row) > 2]
    if any(len(PLANT["operations"].claims(row, spelling.columns)) > 2 for row in rows if not row[0][:1].isdigit()):
        return True
    return bool(rows) and not any(HEADER.fullmatch(line.strip()) for line in opening.splitlines())
