"""The tables that offshop reads, and the other names under which people keep them and their columns."""

from offshop.formats.cells.table import Layout


def _identifier(*words: str) -> str:
    return ",".join(f"{word} {suffix}" for word in words for suffix in ("", "id", "no", "nr", "number", "name", "code"))


JOB = {"job": _identifier("job", "order", "work order", "production order", "shop order", "wo", "mo")}
STEP = {"step": _identifier("step", "operation", "op", "sequence", "seq", "op seq", "operation sequence", "task")}
MACHINE = {"machine": _identifier("machine", "resource", "work center", "work centre", "workstation", "equipment")}
DURATION = {"duration": "time, processing time, process time, proc time, run time, minutes, mins, hours"}
START = {"start": "start time, start date, starts, begin, from, planned start"}
END = {"end": "end time, end date, ends, finish, finish time, to, until, planned end"}
JOB_FACTS = {
    "release": "release date, release time, released, ready, ready date, ready time, earliest start, arrival",
    "due": "due date, due time, due by, due at, due on, deadline, delivery date, promised date",
    "weight": "tardiness weight, priority weight, importance",
}

PLANT = {
    "operations": Layout(
        JOB | STEP | MACHINE | DURATION,
        {"family": "setup family, product family, part family, setup group"} | JOB_FACTS,
    ),
    "jobs": Layout(JOB, JOB_FACTS),
    "machines": Layout(MACHINE, {"group": "machine group, resource group, pool", "capacity": "stations, count, units"}),
    "shifts": Layout(
        {
            "day": "days, weekday, weekdays, day of week",
            "from": "start, start time, begin, shift start",
            "to": "end, end time, until, shift end",
        },
        MACHINE,
    ),
    "downtime": Layout(START | END, MACHINE),
    "setups": Layout(
        {
            "from": "from family, previous, before",
            "to": "to family, next, after",
            "duration": "time, setup, setup time, changeover, changeover time, minutes, mins, hours",
        },
        MACHINE,
    ),
}
TABLE_NAMES = {
    "operations": ("operation", "ops", "routing", "routings", "routes", "steps", "tasks"),
    "jobs": ("job", "orders", "workorders"),
    "machines": ("machine", "resources", "workcenters", "workcentres"),
    "shifts": ("shift", "workinghours"),
    "downtime": ("downtimes", "holidays"),
    "setups": ("setup", "setuptimes", "changeovers"),
}
PLAN = Layout(JOB | STEP | MACHINE | START | END, {"station": "", "setup_start": ""})
PROGRESS = Layout(
    JOB | STEP | MACHINE | {"start": f"{START['start']}, started, actual start"},
    {
        "end": f"{END['end']}, finished, actual end",
        "remaining": "remaining time, left, time left",
        "station": "",
    },
)
