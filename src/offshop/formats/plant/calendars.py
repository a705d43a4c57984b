"""When each machine works, in grains."""

from collections import defaultdict

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.dates import instant, weekdays
from offshop.formats.cells.moments import DATE
from offshop.formats.cells.numbers import BLANK, DAY, in_days
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.shift_times import shift_times
from offshop.formats.plant.timeline import Timeline
from offshop.shop import Calendar
from offshop.shop.calendar import Span, weekly
from offshop.support.limits import MAX_TICKS

WEEK = 7 * DAY


def read_calendars(
    tables: dict[str, Table], machines: Machines, timeline: Timeline
) -> tuple[dict[str, Calendar], dict[str, str]]:
    """Returns each machine's calendar; and for the machines that never work, the reason."""
    shifts = _shifts(tables["shifts"], machines, timeline) if "shifts" in tables else None
    downtime, gone = _downtime(tables["downtime"], machines, timeline) if "downtime" in tables else ({}, set())
    calendars, idle = {}, {}
    for name, capacity in machines.capacity.items():
        week = ((0, WEEK),) if shifts is None else weekly(shifts[name], WEEK)
        calendars[name] = Calendar(() if week == ((0, WEEK),) else week, tuple(downtime.get(name, ())))
        if capacity == 0:
            idle[name] = "its capacity is 0"
        elif not week:
            idle[name] = "the shifts table gives it no hours"
        elif name in gone:
            idle[name] = "its downtime never ends"
    return calendars, idle


def refuse_days_on_shifts(lengths: Column, scopes: Column, machines: Machines, calendars: dict[str, Calendar]) -> None:
    """Refuses lengths in days on machines that close for part of a day, where a day could be 24 hours or a shift."""

    def has_whole_days(name: str) -> bool:
        spans = [end - start for start, end in calendars[name].shifts]
        if len(spans) > 1 and calendars[name].shifts[0][0] == 0 and calendars[name].shifts[-1][1] == WEEK:
            spans[0] += spans.pop()  # one stretch, cut where the plan's week begins
        return all(span % DAY == 0 for span in spans)

    if (days := in_days(lengths)).any():
        whole = np.array([all(map(has_whole_days, machines.members(scope))) for scope in scopes.texts])
        lengths.refuse(
            days & ~whole[scopes.codes],
            "is in days, which could be working days or 24 hours on a machine with shifts; write it in hours",
        )


def _shifts(table: Table, machines: Machines, timeline: Timeline) -> dict[str, list[Span]] | None:
    """Returns each machine's shifts, or None where faults leave them unknown."""
    faults = table["day"].faults
    earlier = faults.count
    days: list[list[int]] = table["day"].convert(weekdays, [], required=True)
    opens, closes = shift_times(table["from"], table["to"])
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
    shifts: dict[str, list[Span]] = defaultdict(list)  # the general ones are under ""
    named_days: dict[str, set[int]] = defaultdict(set)
    for scope, code, start, end in zip(scopes, table["day"].codes, opens, closes, strict=True):
        for name in machines.members(scope) if scope else [""]:
            shifts[name] += [(start + day * DAY, end + day * DAY) for day in days[code]]
            named_days[name].update(days[code])
    general, general_days = shifts[""], named_days[""]
    return {name: shifts[name] + ([] if named_days[name] & general_days else general) for name in machines.capacity}


def _downtime(table: Table, machines: Machines, timeline: Timeline) -> tuple[dict[str, list[Span]], set[str]]:
    """Returns each machine's downtime, and the machines that are down from the start and for ever."""
    first, last = table["start"], table["end" if "end" in table.present else "start"]
    if last is first:  # a list of holidays
        times = timeline.found[first]
        first.refuse((times.values != BLANK) & (times.kinds != DATE), "is not a whole day, so it needs an end column")
    starts, ends = timeline.moments(first), timeline.moments(last, whole_days=True)
    since_ever = timeline.found[first].placeholders & ~timeline.never(first)
    unset = (
        timeline.found[first].placeholders & timeline.found[last].placeholders & ~(since_ever & timeline.never(last))
    )
    given = (starts != BLANK) & (ends != BLANK) & ~unset
    last.refuse(given & (ends < starts), "is before the downtime's start")
    if last is not first:
        last.refuse(given & (ends == starts), "is also the downtime's start; for a whole day, write dates alone")
    starts = timeline.note(first, np.where(given & ~since_ever, starts, 0))
    ends = timeline.note(last, np.where(given, ends, 0), MAX_TICKS * 1000)
    for_ever = (starts <= 0) & timeline.never(last)
    downtime, gone = defaultdict(list), set()
    for row, scope in enumerate(machines.scopes(table["machine"])):
        for name in machines.members(scope) if given[row] else []:
            downtime[name].append((starts[row], ends[row]))
            if for_ever[row]:
                gone.add(name)
    return downtime, gone
