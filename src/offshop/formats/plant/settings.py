"""The options of reading, and the settings table that keeps them beside the data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.headers import key
from offshop.formats.cells.sheet import Sheet
from offshop.formats.cells.spelling import IGNORE, Spelling
from offshop.formats.cells.table import find_table
from offshop.formats.layouts import PLAN, PLANT, PROGRESS
from offshop.formats.text import shown
from offshop.formats.values import parse_duration
from offshop.shop import InputError, Objective, Shop
from offshop.support.errors import unknown_name

SETTINGS = ("start", "zone", "column", "dates", "decimal", "objective", "margin")
OTHER_NAMES = {"timezone": "zone", "columns": "column"}
MEANINGS = {key(name): name for layout in (*PLANT.values(), PLAN, PROGRESS) for name in (*layout.names, IGNORE)}


@dataclass(frozen=True)
class PlantSettings:
    spelling: Spelling
    start: object = None  # as the user wrote it
    start_place: str = "--start"
    plan_start: Callable[[Spelling], datetime | None] = lambda _: None  # for want of another start
    plan_zone: str | None = None  # for want of another zone
    plan_families: Callable[[Spelling], list[str]] = lambda _: []  # which machines may still be set up for

    def with_plan_zone(self) -> "PlantSettings":
        return replace(self, spelling=replace(self.spelling, zone=self.spelling.zone or self.plan_zone))

    aims: dict[str, tuple[str, str]] = field(default_factory=dict)  # the objective and the margin, with their places

    @property
    def yields_to_plan(self) -> bool:
        """Whether a given plan sets the start. A table's `now` meant the time at which that plan was made."""
        return self.start is None or (self.start_place != PlantSettings.start_place and key(str(self.start)) == "now")

    def __post_init__(self) -> None:
        for name in (self.spelling.columns or {}).values():
            if key(name) not in MEANINGS:
                raise unknown_name("column", name, MEANINGS.values())


def with_table(given: PlantSettings, sheet: Sheet) -> PlantSettings:
    """Adds a settings table's options to those given, which override it."""
    faults = Faults()
    table = None if sheet.is_empty() else find_table(sheet, PLANT["settings"], Spelling(), faults)
    faults.raise_if_any()
    if table is None:
        return given
    settings, seen = given, dict[str, str]()
    for row, (written, value) in enumerate(zip(table["name"].names(), table["value"].names(False), strict=True)):
        name = OTHER_NAMES.get(key(written), key(written))
        subject = f"column {key(value.rpartition('=')[0])}" if name == "column" else name
        if written and name not in SETTINGS:
            table["name"].fault(row, str(unknown_name("setting", written, SETTINGS)))
        elif value and seen.setdefault(subject, value) != value:
            table["value"].fault(row, f"an earlier row gives {shown(seen[subject])}")
        elif written and value:
            try:
                settings = _with_setting(settings, name, value, f"{table['value'].place(row)}:")
            except InputError as error:
                table["value"].fault(row, str(error))
    faults.raise_if_any()
    return settings


def with_aims(shop: Shop, settings: PlantSettings) -> Shop:
    """Gives a shop the objective and the margin of its settings table."""
    for name, (value, place) in settings.aims.items():
        try:
            if name == "margin":
                shop = replace(shop, margin=parse_duration(shop.clock, value))
            else:
                shop = replace(shop, objective=str(Objective.of(shop, value)))
        except InputError as error:
            raise InputError(f"{place} {error}") from None
    return shop


def _with_setting(settings: PlantSettings, name: str, value: str, place: str) -> PlantSettings:
    spelling = settings.spelling
    if name == "start":
        return settings if settings.start is not None else replace(settings, start=value, start_place=place)
    if name in ("objective", "margin"):
        return replace(settings, aims=settings.aims | {name: (value, place)})
    if name == "column":
        header, _, meaning = value.rpartition("=")
        if not header:
            raise InputError(f"expected HEADER=MEANING, such as Cell=machine, not {shown(value)}")
        return replace(settings, spelling=replace(spelling, columns={header: meaning, **(spelling.columns or {})}))
    if getattr(spelling, name) is not None:
        return settings
    return replace(settings, spelling=replace(spelling, **{name: value}))  # type: ignore[arg-type]
