"""Reads all of a plant's tables, and puts the shop together if none has a fault."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.table import Table
from offshop.formats.plant.calendars import Calendars, read_calendars, refuse_days_on_shifts
from offshop.formats.plant.carried import read_carried
from offshop.formats.plant.jobs import Orders, read_orders
from offshop.formats.plant.machines import Machines, read_machines, refuse_columns_of_names
from offshop.formats.plant.operators import Operators, read_operators
from offshop.formats.plant.options import (
    Options,
    Stations,
    only_pinned,
    pooled_stations,
    read_options,
    refuse_repeated_rows,
    without_idle,
)
from offshop.formats.plant.pins import Pin, read_pins
from offshop.formats.plant.routes import Routes, read_routes
from offshop.formats.plant.run_times import RunTimes, read_run_times, rounded_up
from offshop.formats.plant.settings import Settings
from offshop.formats.plant.setups import (
    ANY,
    Changeovers,
    named_families,
    read_changeovers,
    refuse_uncovered_families,
    setup_tables,
)
from offshop.formats.plant.sources import plant_tables
from offshop.formats.plant.timeline import Timeline, read_timeline
from offshop.formats.plant.work import Work, open_work, read_work
from offshop.formats.text import listing
from offshop.shop import NO_DUE, NO_FAMILY, NO_PIN, Calendar, Labels, Shop
from offshop.shop.calendar import ALWAYS
from offshop.shop.usability import unusable_options
from offshop.support.arrays import Floats, Ints, members, offsets


@dataclass
class Plant:
    """What the tables say, each by itself. Times are grains."""

    tables: dict[str, Table]
    timeline: Timeline
    machines: Machines
    operators: Operators
    calendars: Calendars
    changeovers: Changeovers
    routes: Routes
    orders: Orders
    times: RunTimes


def read_plant(name: str, place: str, sheets: Sheets, settings: Settings) -> Shop:
    """Reads in rounds, each of which reports its faults together: the cells, what they refer to, and the options."""
    faults = Faults()
    plant = _read_tables(place, sheets, settings, faults)
    tables, machines = plant.tables, plant.machines

    work = read_work(plant.routes, plant.orders, tables.get("jobs"))
    faults.raise_if_any()
    work = open_work(work)
    pins = read_pins(tables["pins"], work, machines, plant.timeline) if "pins" in tables else {}
    families = _families(plant, work)
    matrices, matrix_of = np.zeros(0, np.int64), dict.fromkeys(machines.capacity, 0)
    if plant.changeovers:
        matrices, matrix_of = setup_tables(tables["setups"].place, plant.changeovers, machines, families)
    stations = _stations(plant, pins, matrix_of)
    options = without_idle(read_options(work, machines, stations, plant.times), work, stations, plant.calendars.idle)
    if pins:
        options = only_pinned(options, work, stations, machines, pins, tables["pins"])
    _check_families(plant, work, stations, options)
    faults.raise_if_any()

    efficiency = np.array([machines.facts[machine].efficiency for machine in stations.names], float)
    run, fixed = plant.times.runs(options.row, work.quantity[options.owner], efficiency[options.station])
    first_option = offsets(np.bincount(options.owner))
    transfer = _transfer_shares(work)
    faults.raise_if_any()
    _note_transfer_times(plant, work, options, run - fixed, transfer)
    tick = plant.timeline.tick()
    faults.raise_if_any()

    fields = _work_fields(work, families, tick) | _machine_fields(plant, stations, families, tick)
    fields |= _pin_fields(plant, pins, len(work.step), tick)
    if matrices.any():
        fields |= {"setups": matrices // tick, "setup_table": np.array([matrix_of[one] for one in stations.names])}
    shop = Shop(
        first_option=first_option,
        option_machine=options.station,
        option_duration=run // tick,
        option_fixed=fixed // tick,
        option_setup=plant.times.setup[options.row] // tick,
        transfer=transfer,
        name=name,
        labels=_labels(plant, work, stations, families, pins, fields["first_operation"]),
        clock=plant.timeline.clock(tick),
        **fields,
    )
    return _usable(shop, options, pins, tables)


def _read_tables(place: str, sheets: Sheets, settings: Settings, faults: Faults) -> Plant:
    tables = plant_tables(place, sheets, settings.spelling, faults)
    operations, jobs = tables.get("operations"), tables.get("jobs")
    timeline = read_timeline(place, tables, settings, faults)
    machines = read_machines(tables.get("machines"), operations)
    operators = read_operators(tables.get("operators"), machines)
    calendars = read_calendars(tables, machines, operators, timeline)
    changeovers = read_changeovers(tables["setups"], machines, timeline) if "setups" in tables else {}
    routes = read_routes(operations, bool(jobs and "part" in jobs.present), timeline) if operations else None
    orders = read_orders(jobs, routes, timeline)
    times = routes and _read_alternatives(routes, orders, machines, timeline)
    for kind, table in tables.items():
        if kind != "operators":
            refuse_columns_of_names(table, [*machines.capacity, *machines.groups], "machine")
        if "operator" in table.columns:
            refuse_columns_of_names(table, operators.rows, "operator")
        for lengths in {"operations": ("duration", "per piece", "setup"), "setups": ("duration",)}.get(kind, ()):
            refuse_days_on_shifts(table[lengths], table["machine"], machines, operators, calendars)
    faults.raise_if_any()
    assert routes and times  # their absence is a fault
    for kind in (kind for kind in tables if kind not in ("operations", "jobs")):  # whose other columns are carried
        tables[kind].warn_of_unused()
    return Plant(tables, timeline, machines, operators, calendars, changeovers, routes, orders, times)


def _read_alternatives(routes: Routes, orders: Orders, machines: Machines, timeline: Timeline) -> RunTimes:
    """Reads the rows' times. A complete step needs neither those nor a machine."""
    table = routes.table
    is_open = ~np.append(routes.facts["status"], False)[routes.row_step]
    table["machine"].refuse(is_open & ~table["machine"].named(), "is empty")
    quantities = np.append(routes.facts["quantity"], list(orders.facts["quantity"].values()))
    has_quantities = bool((np.nan_to_num(quantities, nan=1) != 1).any())
    times = read_run_times(table, is_open, bool(routes.of_part), has_quantities, timeline)
    refuse_repeated_rows(routes, machines, times)
    return times


def _families(plant: Plant, work: Work) -> dict[str, int]:
    """Numbers the families. One that only the setups name may be what a machine last ran, in an earlier plan."""
    texts = plant.tables["operations"]["family"].texts
    present = [facts.family for facts in plant.machines.facts.values()]
    changed = named_families(plant.changeovers)
    if unused := sorted(set(changed) - {ANY, *texts, *present}):
        warn(plant.tables["setups"].place, f"families that no operation has: {listing(unused)}")
    planned = [texts[code] for code in dict.fromkeys(work.fact("family").tolist())]
    named = dict.fromkeys(name for name in (*planned, *present, *changed) if name not in ("", ANY))
    return {family: number for number, family in enumerate(named)}


def _stations(plant: Plant, pins: dict[int, Pin], matrix_of: dict[str, int]) -> Stations:
    machines, calendars = plant.machines, plant.calendars

    def traits(name: str) -> Hashable:
        facts, crew = machines.facts[name]._replace(calendar=""), frozenset(plant.operators.crews.get(name, ()))
        return facts, crew, calendars.machines[name], name in calendars.idle, matrix_of[name]

    cells = {*plant.tables["operations"]["machine"].texts, *(pin.machine for pin in pins.values())}
    return pooled_stations(machines, cells, traits)


def _check_families(plant: Plant, work: Work, stations: Stations, options: Options) -> None:
    column, machines = plant.tables["operations"]["family"], plant.machines
    if not plant.changeovers and not any(facts.batch_size for facts in machines.facts.values()):
        column.warn_of_lookalikes()
        return
    earlier = column.faults.count
    column.refuse_lookalikes(set(named_families(plant.changeovers)), "families", "setups")
    if not plant.changeovers or column.faults.count > earlier:
        return
    family = work.fact("family")[options.owner]
    first_rows: dict[str, dict[str, int]] = defaultdict(dict)
    for option in np.sort(np.unique(options.station * len(column.texts) + family, return_index=True)[1]).tolist():
        by_family = first_rows[stations.names[options.station[option]]]
        by_family.setdefault(column.texts[family[option]], work.row[options.owner[option]])
    refuse_uncovered_families(column, first_rows, plant.changeovers, machines)
    if table := plant.tables.get("machines"):
        rows = np.flatnonzero(table["family"].named()).tolist()
        present = {table["machine"].text(row): {table["family"].text(row): row} for row in rows}
        refuse_uncovered_families(table["family"], present, plant.changeovers, machines)


def _transfer_shares(work: Work) -> Floats:
    """Returns the share of each operation's pieces that frees the next step. A batch of all of them frees nothing."""
    stated, quantity, column = work.fact("transfer"), work.quantity, work.routes.table["transfer"]
    column.refuse(
        np.isin(np.arange(len(column.codes)), work.row[(stated > 0) & np.isnan(quantity)]),
        "counts pieces, but an order of it has no quantity; give one, or write a share such as 10%",
    )
    return np.divide(stated, quantity, out=np.maximum(-stated, 0), where=(stated > 0) & (stated < quantity))


def _note_transfer_times(plant: Plant, work: Work, options: Options, piecewise: Ints, transfer: Floats) -> None:
    """Has the tick count the time for a transfer batch, on the step that sends it and on those that take it."""
    before, after = work.arcs[(transfer[work.arcs[:, 0]] > 0) & (np.diff(work.order[work.arcs])[:, 0] == 0)].T
    first, operations = offsets(np.bincount(options.owner)), np.append(before, after)
    chosen = members(first, operations)
    times = piecewise[chosen] * np.repeat(np.tile(transfer[before], 2), np.diff(first)[operations])
    distinct, places = np.unique(times, return_inverse=True)
    rounded = [rounded_up(Fraction(time), plant.timeline.origin is not None) for time in distinct.tolist()]
    plant.times.note(options.row[chosen], np.array(rounded, np.int64)[places])


def _work_fields(work: Work, families: dict[str, int], tick: int) -> dict[str, Any]:
    kept, counts = np.unique(work.order, return_counts=True)
    first, (before, after) = offsets(counts), work.arcs.T
    is_inside = work.order[before] == work.order[after]
    is_chain = is_inside & (after == before + 1)
    chained = np.zeros(len(work.step), bool)
    chained[np.append(after[is_chain], first[:-1])] = True
    # A release that holds back all of a job's first steps is the job's.
    step_release = work.fact("release")
    of_first_steps = step_release.copy()
    of_first_steps[after[is_inside]] = NO_DUE
    release = np.maximum(work.orders.values("release", 0)[kept], np.minimum.reduceat(of_first_steps, first[:-1]))
    due = work.orders.values("due", BLANK)[kept]
    family = np.array([families.get(text, NO_FAMILY) for text in work.routes.table["family"].texts])
    return {
        "first_operation": first,
        "release": release // tick,
        "due": np.where(due == BLANK, NO_DUE, due // tick),
        "weight": work.orders.values("weight", 1.0)[kept],
        "family": family[work.fact("family")],
        "chained": chained,
        "arcs": work.arcs[~is_chain],
        "wait": work.fact("wait") // tick,
        "step_release": np.where(step_release > np.repeat(release, counts), step_release // tick, 0),
        "quantity": np.nan_to_num(work.quantity),
        "unbroken": ~work.fact("pause"),
    }


def _machine_fields(plant: Plant, stations: Stations, families: dict[str, int], tick: int) -> dict[str, Any]:
    facts = [plant.machines.facts[name] for name in stations.names]
    number = {name: operator for operator, name in enumerate(plant.operators.rows)}
    skills = np.zeros((len(number), len(facts)), bool)
    for station, name in enumerate(stations.names if number else ()):
        skills[[number[operator] for operator in plant.operators.crews.get(name, ())], station] = True
    return {
        "machines": len(facts),
        "twin_of": stations.twin_of,
        "first_family": [families.get(one.family, NO_FAMILY) for one in facts],
        "unlimited": [one.unlimited for one in facts],
        "batch_size": [one.batch_size for one in facts],
        "attendance": [one.attendance for one in facts],
        "skills": skills,
        "calendars": _in_ticks((plant.calendars.machines[name] for name in stations.names), tick),
        "operator_calendars": _in_ticks(plant.calendars.operators.values(), tick),
    }


def _in_ticks(calendars: Iterable[Calendar], tick: int) -> tuple[Calendar, ...]:
    calendars = list(calendars)
    scaled = {calendar: calendar.scaled(1, tick) for calendar in set(calendars)}
    return tuple(map(scaled.__getitem__, calendars)) if scaled.keys() - {ALWAYS} else ()


def _pin_fields(plant: Plant, pins: dict[int, Pin], operations: int, tick: int) -> dict[str, Any]:
    start, pinned = np.full(operations, NO_PIN), np.zeros(operations, bool)
    for operation, pin in pins.items():
        start[operation] = NO_PIN if pin.start == BLANK else pin.start // tick
        pinned[operation] = bool(pin.machine) and len(plant.machines.members(pin.machine)) == 1
    return {"pin": start, "pinned": pinned}


def _labels(
    plant: Plant, work: Work, stations: Stations, families: dict[str, int], pins: dict[int, Pin], first_operation: Ints
) -> Labels:
    places = [""] * len(work.step) if pins else []
    for operation, pin in pins.items():
        places[operation] = f"{plant.tables['pins'].place}, row {plant.tables['pins']['job'].row_numbers[pin.row]}"
    return Labels(
        tuple(str(work.jobs[order]) for order in work.order[first_operation[:-1]].tolist()),
        tuple(work.routes.names[step] for step in work.step.tolist()),
        tuple(map(str, stations.names)),
        tuple(map(str, families)),
        tuple(map(str, plant.operators.rows)),
        tuple(places),
        *read_carried(work, plant.tables.get("jobs"), first_operation),
    )


def _usable(shop: Shop, options: Options, pins: dict[int, Pin], tables: dict[str, Table]) -> Shop:
    """Drops the options that the hours never allow, and refuses an operation that has no other."""
    causes = {option: cause for found, cause in unusable_options(shop) for option in found.tolist()}
    if not causes:
        return shop
    column, kept = tables["operations"]["machine"], np.setdiff1d(np.arange(shop.options), list(causes))
    reported = set()
    for operation in np.setdiff1d(options.owner, options.owner[kept]).tolist():
        option, name = int(shop.first_option[operation]), shop.operation_name(operation)
        if operation in pins and pins[operation].machine:
            tables["pins"]["machine"].fault(pins[operation].row, f"the pin of {name} cannot hold: {causes[option]}")
        elif options.row[option] not in reported:
            reported.add(options.row[option])
            column.fault(options.row[option], f"{name} cannot run: {causes[option]}")
    column.faults.raise_if_any()
    examples = {cause: shop.operation_name(options.owner[option]) for option, cause in causes.items()}
    remarks = [f"{name} ({cause})" for cause, name in examples.items()]
    warn(column.sheet.place, f"some steps are kept to their other machines, such as: {listing(remarks, 3)}")
    return shop.with_options(kept)
