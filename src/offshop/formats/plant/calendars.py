"""When each machine and operator works, in grains."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.moments import DATE
from offshop.formats.cells.numbers import BLANK, DAY, in_days
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.operators import Operators
from offshop.formats.plant.shifts import WEEK, Owner, read_hours
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.shop import Calendar
from offshop.shop.calendar import Span, weekly
from offshop.support.limits import MAX_TICKS

__all__ = ["WEEK", "Calendars", "read_calendars", "refuse_days_on_shifts"]


@dataclass
class Calendars:
    machines: dict[str, Calendar] = field(default_factory=dict)
    operators: dict[str, Calendar] = field(default_factory=dict)
    idle: dict[str, str] = field(default_factory=dict)  # the machines that never work, with the reason


def read_calendars(
    tables: dict[str, Table], machines: Machines, operators: Operators, timekeeper: Timekeeper
) -> Calendars:
    hours = read_hours(tables, machines, operators, timekeeper)
    downtime, gone = (
        ({}, set()) if "downtime" not in tables else _downtime(tables["downtime"], machines, operators, timekeeper)
    )

    def calendar(owner: Owner) -> Calendar:
        closed = tuple(downtime.get(owner, ()))
        if hours is None or (week := weekly(hours[owner].weekly, WEEK)) == ((0, WEEK),):
            return Calendar((), closed)
        return Calendar(week, closed, tuple(hours[owner].dated))

    found = Calendars()
    for name, capacity in machines.capacity.items():
        found.machines[name] = calendar(owner := ("machine", name))
        if capacity == 0:
            found.idle[name] = "its capacity is 0"
        elif hours and not weekly(hours[owner].weekly, WEEK):
            found.idle[name] = (
                "the shifts table gives it no weekly hours; give it a calendar, or rows such as daily,00:00,24:00"
            )
        elif owner in gone:
            found.idle[name] = "its downtime never ends"
        elif name in operators.crews and all(("operator", one) in gone for one in operators.crews[name]):
            found.idle[name] = "the absence of its operators never ends"
    for name, row in operators.rows.items():
        found.operators[name] = calendar(owner := ("operator", name))
        if hours and not Calendar(tuple(hours[owner].weekly + hours[owner].dated)).shifts:
            fault = f"the shifts table gives {name} no hours; name one of its calendars, or add rows for everyone"
            tables["operators"]["calendar"].fault(row, fault)
    return found


def refuse_days_on_shifts(
    lengths: Column, scopes: Column, machines: Machines, operators: Operators, calendars: Calendars
) -> None:
    """Refuses lengths in days where work stops for part of a day, so that a day could be 24 hours or a shift."""

    def has_whole_days(name: str) -> bool:
        crew = [calendars.operators[one].shifts for one in operators.crews.get(name, ())]
        attended = weekly((span for shifts in crew for span in shifts), WEEK)
        is_unhindered = not machines.facts[name].attendance or not all(crew) or _is_whole_days(attended)
        return is_unhindered and _is_whole_days(calendars.machines[name].shifts)

    if (days := in_days(lengths)).any():
        whole = np.array([all(map(has_whole_days, machines.members(scope))) for scope in scopes.texts])
        lengths.refuse(
            days & ~whole[scopes.codes],
            "is in days, which could be working days or 24 hours on a machine with shifts; write it in hours",
        )


def _is_whole_days(shifts: tuple[Span, ...]) -> bool:
    spans = [end - start for start, end in shifts]
    if len(spans) > 1 and shifts[0][0] == 0 and shifts[-1][1] == WEEK:
        last = spans.pop()  # one stretch with the first, cut where the plan's week begins
        spans[0] += last
    return all(span % DAY == 0 for span in spans)


def _downtime(
    table: Table, machines: Machines, operators: Operators, timekeeper: Timekeeper
) -> tuple[dict[Owner, list[Span]], set[Owner]]:
    """Returns the downtime of each machine and operator, and those that are away from the start and for ever."""
    first, last = table["start"], table["end" if "end" in table.present else "start"]
    if last is first:  # a list of holidays
        times = timekeeper.found[first]
        first.refuse((times.values != BLANK) & (times.kinds != DATE), "is not a whole day, so it needs an end column")
    starts, ends = timekeeper.moments(first), timekeeper.moments(last, whole_days=True)
    since_ever = timekeeper.found[first].placeholders & ~timekeeper.never(first)
    unset = (
        timekeeper.found[first].placeholders
        & timekeeper.found[last].placeholders
        & ~(since_ever & timekeeper.never(last))
    )
    given = (starts != BLANK) & (ends != BLANK) & ~unset
    last.refuse(given & (ends < starts), "is before the downtime's start")
    if last is not first:
        last.refuse(given & (ends == starts), "is also the downtime's start; for a whole day, write dates alone")
    starts = timekeeper.note(first, np.where(given & ~since_ever, starts, 0))
    ends = timekeeper.note(last, np.where(given, ends, 0), MAX_TICKS * 1000)
    for_ever = (starts <= 0) & timekeeper.never(last)
    downtime, gone = defaultdict(list), set()
    table["operator"].refuse(
        table["operator"].named() & table["machine"].named(),
        "stands beside a machine, so either could be away; give each that is away a row of its own",
    )
    cells = zip(machines.scopes(table["machine"]), operators.named(table["operator"]), strict=True)
    for row, (scope, absent) in enumerate(cells):
        owners = [("machine", name) for name in ([] if absent else machines.members(scope))]
        owners += [("operator", name) for name in absent or ([] if scope else operators.rows)]
        for owner in owners if given[row] else []:
            downtime[owner].append((starts[row], ends[row]))
            if for_ever[row]:
                gone.add(owner)
    return downtime, gone
