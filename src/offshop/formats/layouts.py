"""The tables that offshop reads, and the other names under which people keep them and their columns.

To read a new column, move its words from the layout's `unread` to its `optional`. To read a new table, give it a
layout, and move its names from UNREAD_TABLES to TABLE_NAMES.
"""

from dataclasses import replace

from offshop.formats.cells.headers import Layout


def _identifier(*words: str) -> str:
    return ",".join(f"{word} {suffix}" for word in words for suffix in ("", "id", "no", "nr", "number", "name", "code"))


WORK_CENTER = _identifier("work center", "work centre")
JOB = {"job": _identifier("job", "order", "work order", "production order", "shop order", "wo", "mo")}
STEP = {"step": _identifier("step", "operation", "op", "sequence", "seq", "op seq", "operation sequence", "task")}
MACHINE = {"machine": f"{_identifier('machine', 'resource', 'workstation', 'equipment')}, {WORK_CENTER}"}
DURATION = {"duration": "time, processing time, process time, proc time, run time, minutes, mins, hours"}
START = {"start": "start time, start date, starts, begin, from, planned start"}
END = {"end": "end time, end date, ends, finish, finish time, to, until, planned end"}
JOB_FACTS = {
    "release": "release date, release time, released, ready, ready date, ready time, earliest start, arrival",
    "due": "due date, due time, due by, due at, due on, deadline, delivery date, promised date",
    "weight": "tardiness weight, priority weight, importance",
}
JOB_HINTS = {
    "release": "start, earliest, not before, available",
    "due": "delivery, promise, promised, required date, requested date, need date, needed, need by, ship date, "
    "ship by, finish, end date, target date",
    "weight": "priority, prio, urgency, urgent, rush",
}
UNREAD_OF_ORDERS = "part, quantity, qty, pieces, lot size, batch size, parent, status, predecessor, depends on"

LAYOUTS = {
    "operations": Layout(
        JOB | STEP | MACHINE | DURATION,
        {"family": "setup family, product family, part family, setup group"} | JOB_FACTS,
        hints=JOB_HINTS,
        unread=f"{UNREAD_OF_ORDERS}, per piece, per unit, piece time, unit time, cycle time, fixed time, setup, "
        "changeover, teardown, wait, waiting, queue, move time, lag, delay, after, successor, transfer, overlap, "
        "pause, recipe, operator, skill, pin, pinned, capacity, efficiency, alternative machine, alternate machine, "
        "alt machine, machine 2",
    ),
    "jobs": Layout(JOB, JOB_FACTS, hints=JOB_HINTS, unread=f"{UNREAD_OF_ORDERS}, family, recipe, after, machine"),
    "machines": Layout(
        MACHINE,
        {"group": "machine group, resource group, pool", "capacity": "stations, count, units"},
        second_meanings={"group": WORK_CENTER},
        hints={"capacity": "quantity, qty, parallel, number of"},
        unread="calendar, shift, hours, efficiency, speed, family, recipe, setup, changeover, batch, attendance, "
        "operator, skill, available, availability, status, active",
    ),
    "shifts": Layout(
        {
            "day": "days, weekday, weekdays, day of week",
            "from": "start, start time, begin, shift start",
            "to": "end, end time, until, shift end",
        },
        MACHINE,
        hints={"machine": "group"},
        unread="calendar, operator, date, valid, break, lunch, pause, capacity, efficiency",
    ),
    "downtime": Layout(
        {"start": f"{START['start']}, date, day"},
        END | MACHINE,
        hints={"machine": "group", "end": "duration, length, hours, days, minutes, through, last day"},
        unread="operator, employee, worker, person, calendar, repeat, recurring, every",
    ),
    "setups": Layout(
        {
            "from": "from family, previous, before",
            "to": "to family, next, after",
            "duration": "time, setup, setup time, changeover, changeover time, minutes, mins, hours",
        },
        MACHINE,
        hints={"machine": "group"},
        unread="operator, symmetric, both ways",
    ),
    "settings": Layout({"name": "setting, option, key", "value": ""}),
}
PLANT = {name: replace(layout, name=name) for name, layout in LAYOUTS.items()}
TABLE_NAMES = {
    "operations": ("operation", "ops", "routing", "routings", "routes", "steps", "tasks"),
    "jobs": ("job", "orders", "workorders"),
    "machines": ("machine", "resources", "workcenters", "workcentres"),
    "shifts": ("shift", "workinghours"),
    "downtime": ("downtimes", "holidays"),
    "setups": ("setup", "setuptimes", "changeovers"),
    "settings": ("setting",),
}
# Words that suggest a table, too loosely to be taken for it.
TABLE_HINTS = {
    "jobs": ("order", "due dates"),
    "machines": ("resource", "work center", "work centre", "capacity", "capacities"),
    "shifts": ("calendar",),
    "downtime": ("holiday", "maintenance", "breakdown", "closure", "shutdown", "outage"),
    "setups": ("changeover",),
}
UNREAD_TABLES = ("operator", "worker", "employee", "staff", "skill", "absence", "pin", "part", "bom", "precedence")

PLAN = Layout(
    JOB | STEP | MACHINE | START | END,
    {"station": "", "setup_start": "setup from", "status": "", "pinned": "", "operators": "operator"},
    name="plan",
)
PROGRESS = Layout(
    JOB | STEP | MACHINE | {"start": f"{START['start']}, started, actual start"},
    {
        "end": f"{END['end']}, finished, actual end",
        "remaining": "remaining time, left, time left",
        "station": "",
    },
    hints={"end": "stop, stopped, ended, completed, completion"},
    unread="pieces, quantity, qty, percent",
    name="progress",
)
