"""Reads all of a plant's tables, and puts the shop together if none has a fault."""

from collections.abc import Hashable

import numpy as np

from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.table import Table
from offshop.formats.plant.contents import Plant, read_contents
from offshop.formats.plant.families import check_families, numbered_families
from offshop.formats.plant.fields import labels, machine_fields, pin_fields, work_fields
from offshop.formats.plant.options import (
    OptionRows,
    Stations,
    only_pinned,
    pooled_stations,
    read_options,
    without_idle,
)
from offshop.formats.plant.pins import Pin, read_pins
from offshop.formats.plant.settings import PlantSettings, with_aims
from offshop.formats.plant.setups import (
    setup_tables,
)
from offshop.formats.plant.transfers import note_transfer_times, transfer_shares
from offshop.formats.plant.work import open_work, read_work
from offshop.formats.text import listing
from offshop.shop import Shop
from offshop.shop.usability import unusable_options
from offshop.support.arrays import offsets


def read_plant(name: str, place: str, sheets: Sheets, settings: PlantSettings) -> Shop:
    """Reads in rounds, each of which reports its faults together: the cells, what they refer to, and the options."""
    faults = Faults()
    plant = read_contents(place, sheets, settings, faults)
    tables, machines = plant.tables, plant.machines

    work = read_work(plant.routes, plant.orders, tables.get("jobs"))
    faults.raise_if_any()
    work = open_work(work)
    pins = read_pins(tables["pins"], work, machines, plant.timekeeper) if "pins" in tables else {}
    families = numbered_families(plant, work, settings)
    matrices, matrix_of = np.zeros(0, np.int64), dict.fromkeys(machines.capacity, 0)
    if plant.changeovers:
        matrices, matrix_of = setup_tables(tables["setups"].place, plant.changeovers, machines, families)
    stations = _stations(plant, pins, matrix_of)
    options = without_idle(read_options(work, machines, stations, plant.times), work, stations, plant.calendars.idle)
    if pins:
        options = only_pinned(options, work, stations, machines, pins, tables["pins"])
    check_families(plant, work, stations, options)
    faults.raise_if_any()

    efficiency = np.array([machines.facts[machine].efficiency for machine in stations.names], float)
    run, fixed = plant.times.runs(options.row, work.quantity[options.owner], efficiency[options.station])
    first_option = offsets(np.bincount(options.owner))
    transfer = transfer_shares(work)
    faults.raise_if_any()
    note_transfer_times(plant, work, options, run - fixed, transfer)
    tick = plant.timekeeper.tick()
    faults.raise_if_any()

    fields = work_fields(work, families, tick) | machine_fields(plant, stations, families, tick)
    fields |= pin_fields(plant, pins, len(work.step), tick)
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
        labels=labels(plant, work, stations, families, pins, fields["first_operation"]),
        clock=plant.timekeeper.clock(tick),
        **fields,
    )
    return with_aims(_usable(shop, options, pins, tables), settings)


def _stations(plant: Plant, pins: dict[int, Pin], matrix_of: dict[str, int]) -> Stations:
    machines, calendars = plant.machines, plant.calendars

    def traits(name: str) -> Hashable:
        facts, crew = machines.facts[name]._replace(calendar=""), frozenset(plant.operators.crews.get(name, ()))
        return facts, crew, calendars.machines[name], name in calendars.idle, matrix_of[name]

    cells = {*plant.tables["operations"]["machine"].texts, *(pin.machine for pin in pins.values())}
    return pooled_stations(machines, cells, traits)


def _usable(shop: Shop, options: OptionRows, pins: dict[int, Pin], tables: dict[str, Table]) -> Shop:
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
