"""The shifts table: weekly hours and dated overtime, for everyone, for a named calendar, or for one worker."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from offshop.formats.cells.dates import instant, weekdays
from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import BLANK, DAY
from offshop.formats.cells.table import Table
from offshop.formats.cells.zones import real_instant, real_times
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.operators import Operators
from offshop.formats.plant.shift_times import shift_times
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.plant.words import names_in
from offshop.formats.text import listing, shown
from offshop.shop.calendar import Span
from offshop.support.arrays import Ints

WEEK = 7 * DAY
Owner = tuple[str, str]  # machine, operator or calendar, and its name
GENERAL: Owner = ("calendar", "")


@dataclass
class ShiftHours:
    weekly: list[Span] = field(default_factory=list)  # in grains after the origin, in any week
    days: set[int] = field(default_factory=set)  # of the week that rows name, even as a day off
    dated: list[Span] = field(default_factory=list)

    def __add__(self, other: "ShiftHours") -> "ShiftHours":
        return ShiftHours(self.weekly + other.weekly, self.days | other.days, self.dated + other.dated)


def read_hours(
    tables: dict[str, Table], machines: Machines, operators: Operators, timekeeper: Timekeeper
) -> dict[Owner, ShiftHours] | None:
    """Returns the hours of each machine and operator, or None if there are no shifts or faults leave them unknown."""
    followed = {("machine", name): machines.facts[name].calendar for name in machines.capacity}
    followed |= {("operator", name): operators.calendars.get(name, "") for name in operators.rows}
    if (table := tables.get("shifts")) is None:
        _refuse_unknown_calendars(tables, set())
        return None
    if (
        not any(followed.values())
        and not table.is_told("calendar")
        and not table.layout.meaning(table["calendar"].header)
    ):
        table.columns["calendar"] = table["calendar"].emptied()
    faults, named = table["day"].faults, set(table["calendar"].texts) - {""}
    earlier = faults.count
    _refuse_unknown_calendars(tables, named)
    rows = _hours_by_row(table, timekeeper)
    owners = _owners_by_row(table, machines, operators)
    if faults.count > earlier or timekeeper.origin is None:
        return None
    stated: dict[Owner, ShiftHours] = defaultdict(ShiftHours)
    for own, row in zip(owners, rows, strict=True):
        for hours in (stated[owner] for owner in own):
            hours.weekly += row.weekly
            hours.days |= row.days
            hours.dated += row.dated
    found, used = {}, set()
    for owner, cell in followed.items():
        calendars = names_in(cell, named) if cell else [""]
        used.update(calendars)
        base = sum((stated["calendar", name] for name in calendars), ShiftHours())
        found[owner] = stated[owner] if stated[owner].days & base.days else base + stated[owner]
    if "" not in used and [GENERAL] in owners:
        fault = "the cell is empty, but every machine and operator has a calendar; name the calendar that it is for"
        table["calendar"].fault(owners.index([GENERAL]), fault)
    if any(facts.calendar for facts in machines.facts.values()):
        for at, name in enumerate(tables["machines"]["machine"].names(required=False)):
            if machines.capacity.get(name) and found["machine", name] == ShiftHours():
                fault = f"the shifts table gives {name} no hours; name one of its calendars, or give it the capacity 0"
                tables["machines"]["calendar"].fault(at, fault)
    if unused := sorted(named - used):
        warn(table.place, f"calendars that no machine or operator has: {listing(unused)}")
    return found


def _refuse_unknown_calendars(tables: dict[str, Table], named: set[str]) -> None:
    known = f"it has {listing(sorted(named))}" if named else "give it rows with that name in a calendar column"
    for column in (tables[kind]["calendar"] for kind in ("machines", "operators") if kind in tables):
        unknown = [text for text in column.texts if text and not named.issuperset(names_in(text, named))]
        column.refuse_texts(dict.fromkeys(unknown, f"is not a calendar of the shifts table; {known}"))


def _owners_by_row(table: Table, machines: Machines, operators: Operators) -> list[list[Owner]]:
    slips = {text: f"is nearly {shown(other)}; spell them alike" for other, text in table["calendar"].lookalikes()}
    table["calendar"].refuse_texts(slips)
    table["calendar"].refuse(
        table["calendar"].named() & (table["machine"].named() | table["operator"].named()),
        "stands beside a machine or an operator; a row is for one or the other, so empty one cell",
    )
    cells = machines.scopes(table["machine"]), operators.named(table["operator"]), table["calendar"].names(False)
    return [
        [("machine", name) for name in (machines.members(scope) if scope else ())]
        + [("operator", name) for name in crew]
        or [("calendar", calendar)]
        for scope, crew, calendar in zip(*cells, strict=True)
    ]


def _hours_by_row(table: Table, timekeeper: Timekeeper) -> list[ShiftHours]:
    column, dates = table["day"], timekeeper.found[table["day"]]
    texts = ["daily" if date else text for text, date in zip(column.texts, dates.column.texts, strict=True)]
    days: list[list[int]] = replace(column, texts=texts).convert(weekdays, [], required=True)
    is_dated = dates.column.named()
    opens, closes = _times_of_day(table)
    works = opens != BLANK
    column.refuse(is_dated & (dates.values != BLANK) & (~dates.dated | (dates.values % DAY != 0)), "is not a day")
    column.refuse(is_dated & ~works, "has no hours, but a date only adds hours; put a day off in the downtime table")
    if timekeeper.origin is None:
        return []
    works &= ~is_dated | dates.dated
    origin, zone = timekeeper.origin, timekeeper.zone

    def since_origin(times: Ints) -> Ints:
        walls = np.where(works & is_dated, dates.values + times, instant(origin))
        on_date = (real_times(walls, zone) if zone else walls) - real_instant(origin, zone)
        return np.where(works, np.where(is_dated, on_date, times - instant(origin) % WEEK), 0)  # year 1 began on Monday

    starts, ends = (
        timekeeper.note(table["from"], since_origin(opens)),
        timekeeper.note(table["to"], since_origin(closes)),
    )
    return [
        ShiftHours(dated=[(start, end)])
        if dated
        else ShiftHours([(start + day * DAY, end + day * DAY) for day in days[code]], set(days[code]))
        for dated, code, start, end in zip(is_dated, column.codes, starts.tolist(), ends.tolist(), strict=True)
    ]


def _times_of_day(table: Table) -> tuple[Ints, Ints]:
    """Returns each row's start and end in grains after its day's midnight. A day off starts at BLANK."""
    faults = table["day"].faults
    earlier = faults.count
    opens, closes = shift_times(table["from"], table["to"])
    if faults.count == earlier:
        table["from"].refuse((opens == BLANK) & (closes != BLANK), "gives no time, though the shift ends")
        table["to"].refuse((closes == BLANK) & (opens != BLANK), "gives no time, though the shift starts")
    works = (opens != BLANK) & (closes != BLANK)
    table["to"].refuse(
        works & (opens == closes),
        "is also the shift's start; write 00:00 to 24:00 for a whole day, or leave both empty for a day off",
    )
    return np.where(works, opens, BLANK), np.where(closes < opens, closes + DAY, closes)
