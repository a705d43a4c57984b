"""The tables that offshop reads, and the other names under which people keep them and their columns."""

from dataclasses import replace

from offshop.formats.cells.headers import Layout


def _identifier(*words: str) -> str:
    return ",".join(
        f"{word} {suffix}" for word in words for suffix in ("", "id", "no", "nr", "num", "number", "name", "code")
    )


WORK_CENTER = _identifier("work center", "work centre")
JOB = {
    "job": _identifier(
        "job", "order", "work order", "production order", "manufacturing order", "shop order", "wo", "mo"
    )
}
STEP = {"step": _identifier("step", "operation", "op", "sequence", "seq", "op seq", "operation sequence", "task")}
MACHINE = {"machine": f"{_identifier('machine', 'resource', 'workstation', 'equipment')}, {WORK_CENTER}"}
# Per piece in a part's routing, and otherwise for the whole order.
RUN_TIME = "run time, run, run hours, run hrs, run minutes, run mins, std run time, standard run time"
# For the whole order, unless there is a quantity to leave it in doubt.
ANY_TIME = "time, processing time, process time, proc time, minutes, mins, hours"
DURATION = {"duration": f"fixed time, fixed, fixed run time, total run time, {RUN_TIME}, {ANY_TIME}"}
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
ORDER_FACTS = JOB_FACTS | {
    "part": "part id, part no, part nr, part num, part number, part code",
    "quantity": "qty, order qty, order quantity, qty ordered, quantity ordered, pieces, pcs, lot size, wo qty, "
    "job qty, planned qty, planned quantity, required qty, qty required, open qty, open quantity, remaining qty, "
    "qty remaining, remaining quantity, target qty, target quantity, qty pcs, quantity pcs",
    "parent": f"parents, {_identifier('parent order', 'parent job', 'parent wo')}, parent id, parent work order, "
    "superior order",
    "parent step": "parent operation, parent op, parent seq",
    "status": "state, op status, operation status, step status, order status, job status, complete, completed, "
    "done, finished, is complete",
}
# What SAP, Epicor, Odoo and the like call these. Each yields to any of the names above.
LOOSE_OF_ORDERS = {
    "quantity": "prod qty, production qty, production quantity, quantity to produce, make qty, run qty, "
    "operation quantity, operation quantity meinh, order quantity gmein",
    "due": "req due date, req by, basic finish date",
    "status": "system status, op complete, operation complete, job complete",
    "part": "item number, item no, item code, item id, material number, material no, product code, product id, "
    "article number, article no, sku, product, article, item, material, part name",
}
# Beside a number, a step's code or name only describes it.
STEP_NUMBERS = [name for name in STEP["step"].split(",") if not name.endswith(("code", "name"))]
LOOSE_OF_STEPS = {
    "step": "opr seq, opr, oper, operation activity, activity,"
    + ",".join(name for name in STEP["step"].split(",") if name not in STEP_NUMBERS),
    "machine": "resource group, resource group id, resource grp id, machine group",
    "duration": "expected duration, est prod hours",
    "setup": "est set hours",
}
ORDER_HINTS = JOB_HINTS | {"parent": "next assembly, used in, goes into, component of", "quantity": "batch size"}
UNREAD_OF_ORDERS = (
    "parent, status, predecessor, successor, depends on, complete, completed, done, remaining, scrap, yield, "
    "qty good, good qty, shipped, produced, balance, hold, cancelled, canceled, deleted, closed, blocked, "
    "active, inactive, obsolete"
)
OPERATOR = {"operator": _identifier("operator", "worker", "employee", "person")}
CALENDAR = {"calendar": f"{_identifier('calendar')}, shift calendar, shift pattern, shift model, work calendar"}
LOOSE_CALENDAR = {"calendar": "shift, shifts, shift name, shift code, shift id"}
STEP_FACTS = {
    "per piece": "time per piece, run per piece, run time per piece, cycle time per piece, piece time, unit time, "
    "unit run time, cycle time, cycle, processing time per piece, process time per piece, duration per piece",
    "setup": "setup time, setup duration, std setup, std setup time, standard setup time",
    "wait": "wait time, waiting time, wait after, lag, lag time, drying time, cooling time, cure time",
    "move": "move time, transport time",
    "after": "predecessor, predecessors, depends on, after step, after steps, follows, previous step, "
    "previous operation",
    "transfer": "transfer batch, transfer qty, transfer quantity, transfer lot, transfer batch size, send ahead, "
    "send ahead qty, send ahead quantity, overlap qty, overlap quantity",
    "pause": "may pause, can pause, pausable, pause allowed, interruptible, interruptable",
    "family": "recipe, setup family, product family, part family, setup group",
}

LAYOUTS = {
    "operations": Layout(
        JOB | {"step": ",".join(STEP_NUMBERS)} | MACHINE | DURATION,
        STEP_FACTS | ORDER_FACTS,
        stand_ins={"job": "part", "duration": "per piece"},
        second_meanings={"per piece": RUN_TIME},
        loose_names=LOOSE_OF_ORDERS | LOOSE_OF_STEPS,
        hints=ORDER_HINTS
        | {
            "per piece": "per unit",
            "wait": "waiting, delay",
            "transfer": "overlap",
            "after": "next op, next operation, next step, prev op, prev step",
            "pause": "preemptive, preemptable, preemptible, splittable, uninterrupted, nonstop",
        },
        unread=f"{UNREAD_OF_ORDERS}, per piece, piece time, unit time, cycle time, fixed time, run time, machine time, "
        "labor time, labour time, per hour, setup, changeover, teardown, wait, waiting, queue, move time, lag, "
        "delay, after, transfer, overlap, pause, recipe, operator, skill, crew, attendance, pin, pinned, capacity, "
        "batch size, base qty, base quantity, efficiency, alternative machine, alternate machine, alt machine, "
        "machine 2, time unit, time basis, run basis, run code, run rate, per, cavities, valid, effective, "
        "routing version, alternate routing, alternative routing, alt routing, assembly seq, asm, asm seq",
    ),
    "jobs": Layout(
        JOB,
        ORDER_FACTS,
        loose_names=LOOSE_OF_ORDERS,
        hints=ORDER_HINTS,
        unread=f"{UNREAD_OF_ORDERS}, family, recipe, after, machine, routing",
    ),
    "machines": Layout(
        MACHINE,
        CALENDAR
        | {
            "group": "machine group, resource group, pool",
            "capacity": "stations, count, units",
            "efficiency": "eff, efficiency factor, efficiency pct, efficiency percent, speed factor, time efficiency",
            "family": "recipe, current family, present family, initial family, current setup, current recipe, "
            "set up for, setup family, setup state",
            "batch size": "load size, batch capacity, max batch size, orders per load",
            "attendance": "attended, operator attendance, attendance pct, attendance percent",
        },
        second_meanings={"group": WORK_CENTER},
        loose_names=LOOSE_CALENDAR,
        hints={
            "capacity": "quantity, qty, parallel, number of",
            "efficiency": "speed, oee, utilization, utilisation, performance, productivity",
            "batch size": "max load, load capacity, per load",
            "attendance": "manning, manned, unmanned, staffing",
        },
        unread="calendar, shift, hours, efficiency, setup, changeover, batch, attendance, unattended, lights out, "
        "operator, skill, crew, available, availability, status, active",
    ),
    "operators": Layout(
        {
            "operator": ",".join(name for name in OPERATOR["operator"].split(",") if not name.endswith("name")),
            "skills": "skill, qualifications, qualification, qualified for, can run, machine, machines, group, "
            "groups, work center, work centers, work centre, work centres",
        },
        CALENDAR,
        loose_names=LOOSE_CALENDAR | {"operator": "operator name, worker name, employee name, person name, id, name"},
        unread="skill, shift, calendar, hours, efficiency, capacity, count, headcount, level, available, absent, "
        "absence, vacation, holiday, leave, from, until, status, active",
    ),
    "shifts": Layout(
        {
            "day": "days, weekday, weekdays, day of week, date",
            "from": "start, start time, begin, shift start",
            "to": "end, end time, until, shift end",
        },
        MACHINE | CALENDAR | OPERATOR,
        loose_names=LOOSE_CALENDAR,
        hints={"machine": "group"},
        unread="calendar, operator, date, valid, break, lunch, pause, capacity, efficiency",
    ),
    "downtime": Layout(
        {"start": f"{START['start']}, date, day"},
        END | MACHINE | OPERATOR,
        hints={"machine": "group", "end": "duration, length, hours, days, minutes, through, last day"},
        unread="calendar, repeat, recurring, every",
    ),
    "pins": Layout(
        JOB | STEP,
        MACHINE | {"start": f"{START['start']}, pinned start, fixed start"},
        hints={"start": "date, time, when, at"},
        unread="end, finish, station, operator, pinned, active, position, after, before",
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
    "jobs": ("job", "orders", "workorders", "productionorders"),
    "machines": ("machine", "resources", "workcenters", "workcentres"),
    "operators": ("operator", "workers", "employees", "staff", "skills"),
    "shifts": ("shift", "workinghours", "calendars"),
    "downtime": ("downtimes", "holidays", "absences"),
    "pins": ("pin",),
    "setups": ("setup", "setuptimes", "changeovers"),
    "settings": ("setting",),
}
# Words that suggest a table, too loosely to be taken for it.
TABLE_HINTS = {
    "jobs": ("order", "due dates"),
    "machines": ("resource", "work center", "work centre", "capacity", "capacities"),
    "operators": ("worker", "employee", "skill", "crew", "personnel"),
    "shifts": ("calendar", "overtime"),
    "downtime": ("holiday", "maintenance", "breakdown", "closure", "shutdown", "outage", "absence", "vacation"),
    "pins": ("pinned",),
    "setups": ("changeover",),
}
UNREAD_TABLES = ("part", "bom", "precedence")

PLAN = Layout(
    JOB | STEP | MACHINE | START | END,
    {"station": "", "setup_start": "setup from", "status": "", "pinned": "", "operators": "operator"}
    | {"family": "", "former_family": "", "work_done": "", "work_done_at": ""},
    name="plan",
)
PROGRESS = Layout(
    JOB | STEP | MACHINE | {"start": f"{START['start']}, started, actual start"},
    {
        "end": f"{END['end']}, finished, actual end",
        "remaining": "remaining time, left, time left",
        "station": "",
        "pieces": "pieces done, good pieces, quantity done, qty done, yield",
    },
    hints={"end": "stop, stopped, ended, completed, completion", "pieces": "quantity, qty"},
    unread="percent",
    name="progress",
)
