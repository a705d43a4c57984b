"""Reads all of a plant's tables, and puts the shop together if none has a fault."""

from typing import Any

import numpy as np

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.sheet import Sheets
from offshop.formats.names import places_by_name
from offshop.formats.plant.calendars import read_calendars, refuse_days_on_shifts
from offshop.formats.plant.jobs import Facts, read_job_facts
from offshop.formats.plant.machines import read_machines, refuse_columns_of_machines
from offshop.formats.plant.operations import Operation, fill_in_jobs, read_routes
from offshop.formats.plant.settings import Settings
from offshop.formats.plant.setups import ANY, read_changeovers, refuse_uncovered_families, setup_tables
from offshop.formats.plant.sources import plant_tables
from offshop.formats.plant.timeline import read_timeline
from offshop.shop import NO_DUE, NO_FAMILY, Labels, Shop


def read_plant(name: str, place: str, sheets: Sheets, settings: Settings) -> Shop:
    faults = Faults()
    tables = plant_tables(place, sheets, settings.spelling, faults)
    if "operations" in tables:
        fill_in_jobs(tables["operations"])
    timeline = read_timeline(place, tables, settings, faults)
    machines = read_machines(tables.get("machines"), tables.get("operations"))
    facts = read_job_facts(tables, timeline)
    calendars, idle = read_calendars(tables, machines, timeline)
    routes = read_routes(tables["operations"], machines, idle, timeline) if "operations" in tables else {}
    changeovers = read_changeovers(tables["setups"], machines, timeline) if "setups" in tables else {}
    operations = [operation for route in routes.values() for operation in route]
    if changeovers and operations:
        refuse_uncovered_families(tables["operations"], operations, changeovers, machines)
    elif operations:
        tables["operations"]["family"].warn_of_lookalikes()
    for kind, table in tables.items():
        refuse_columns_of_machines(table, machines)
        if kind in ("operations", "setups"):
            refuse_days_on_shifts(table["duration"], table["machine"], machines, calendars)
    tick = timeline.tick()
    faults.raise_if_any()
    for table in tables.values():
        table.warn_of_unused()

    stations = tuple(machines.stations())
    named = dict.fromkeys(operation.family for operation in operations if operation.family not in ("", ANY))
    families = {family: number for number, family in enumerate(named)}
    fields = _job_fields(list(routes), facts, tick)
    if changeovers:
        matrices, chosen = setup_tables(tables["setups"].place, changeovers, machines, families)
        if matrices.any():
            fields |= {"setups": matrices // tick, "setup_table": np.array(chosen)}
    if any(calendar.shifts or calendar.downtime for calendar in calendars.values()):
        fields["calendars"] = tuple(calendars[name].scaled(1, tick) for name in stations)
    return Shop.from_jobs(
        _options(list(routes.values()), stations, tick),
        machines=len(stations),
        name=name,
        family=np.array([families.get(operation.family, NO_FAMILY) for operation in operations]),
        labels=Labels(
            tuple(map(str, routes)),
            tuple(str(operation.step) for operation in operations),
            tuple(map(str, stations)),
            tuple(map(str, families)),
        ),
        clock=timeline.clock(tick),
        **fields,
    )


def _job_fields(jobs: list[str], facts: Facts, tick: int) -> dict[str, Any]:
    return {
        "release": np.array([facts["release"].get(job, 0) // tick for job in jobs]),
        "due": np.array([facts["due"][job] // tick if job in facts["due"] else NO_DUE for job in jobs]),
        "weight": np.array([facts["weight"].get(job, 1.0) for job in jobs]),
    }


def _options(routes: list[list[Operation]], stations: tuple[str, ...], tick: int) -> list[list[dict[int, int]]]:
    numbers = places_by_name(stations)

    def options(operation: Operation) -> dict[int, int]:
        durations = operation.durations.items()
        return dict(sorted((number, length // tick) for name, length in durations for number in numbers[name]))

    return [[options(operation) for operation in route] for route in routes]
