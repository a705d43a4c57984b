"""When each machine works, in grains."""

from collections import defaultdict

import numpy as np

from offshop.formats.cells.dates import instant, time_of_day, weekdays
from offshop.formats.cells.numbers import BLANK, DAY, by_row
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.timeline import Timeline
from offshop.shop import Calendar
from offshop.shop.calendar import Span, weekly
from offshop.support.limits import MAX_TICKS

WEEK = 7 * DAY
DAY_OFF = ("closed", "off")


def read_calendars(
    tables: dict[str, Table], machines: Machines, timeline: Timeline
) -> tuple[dict[str, Calendar], dict[str, str]]:
    """Each machine's calendar; and for the machines that never work, the reason."""
    shifts = _shifts(tables["shifts"], machines, timeline) if "shifts" in tables else None
    downtime = _downtime(tables["downtime"], machines, timeline) if "downtime" in tables else {}
    calendars, idle = {}, {}
    for name, capacity in machines.capacity.items():
        week = ((0, WEEK),) if shifts is None else weekly(shifts.get(name, shifts.get("", [])), WEEK)
        calendar = Calendar(() if week == ((0, WEEK),) else week, tuple(downtime.get(name, ())))
        calendars[name] = calendar
        if capacity == 0:
            idle[name] = "its capacity is 0"
        elif not week:
            idle[name] = "the shifts table gives it no hours"
        elif any(start <= 0 and timeline.is_never(end) for start, end in calendar.downtime):
            idle[name] = "its downtime never ends"
    return calendars, idle


def _shifts(table: Table, machines: Machines, timeline: Timeline) -> dict[str, list[Span]] | None:
    """By machine, and under "" for the machines without rows. None where faults leave them unknown."""
    faults = table["day"].faults
    earlier = faults.count
    days: list[list[int]] = table["day"].convert(weekdays, [], required=True)
    opens, closes = (
        by_row(table[name], lambda text: BLANK if text.lower() in DAY_OFF else time_of_day(text), False)
        for name in ("from", "to")
    )
    if faults.count == earlier:
        table["from"].refuse((opens == BLANK) & (closes != BLANK), "gives no time, though the shift ends")
        table["to"].refuse((closes == BLANK) & (opens != BLANK), "gives no time, though the shift starts")
    works = (opens != BLANK) & (closes != BLANK)
    table["to"].refuse(
        works & (opens == closes),
        "is also the shift's start; write 00:00 to 24:00 for a whole day, or leave both empty for a day off",
    )
    scopes = machines.scopes(table["machine"])
    if faults.count > earlier or timeline.origin is None:
        return None
    since_monday = instant(timeline.origin) % WEEK  # the year 1 began on a Monday
    closes = np.where(closes < opens, closes + DAY, closes)
    opens = timeline.note(table["from"], np.where(works, opens - since_monday, 0))
    closes = timeline.note(table["to"], np.where(works, closes - since_monday, 0))
    shifts: dict[str, list[Span]] = defaultdict(list)
    for scope, code, start, end in zip(scopes, table["day"].codes, opens, closes, strict=True):
        for name in machines.members(scope) if scope else [""]:
            shifts[name] += [(start + day * DAY, end + day * DAY) for day in days[code]]
    return shifts


def _downtime(table: Table, machines: Machines, timeline: Timeline) -> dict[str, list[Span]]:
    starts = timeline.note(table["start"], timeline.moments(table["start"]))
    ends = timeline.note(table["end"], timeline.moments(table["end"], whole_days=True), MAX_TICKS * 1000)
    given = (starts != BLANK) & (ends != BLANK)
    table["end"].refuse(given & (ends < starts), "is before the downtime's start")
    downtime = defaultdict(list)
    for row, scope in enumerate(machines.scopes(table["machine"])):
        for name in machines.members(scope) if given[row] else []:
            downtime[name].append((starts[row], ends[row]))
    return downtime
