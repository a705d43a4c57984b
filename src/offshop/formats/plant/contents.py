"""Reads each of a plant's tables by itself."""

from dataclasses import dataclass

import numpy as np

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.stacking import stacked
from offshop.formats.cells.table import Table
from offshop.formats.plant.calendars import Calendars, read_calendars, refuse_days_on_shifts
from offshop.formats.plant.jobs import Orders, read_orders
from offshop.formats.plant.machines import Machines, read_machines, refuse_columns_of_names
from offshop.formats.plant.operators import Operators, read_operators
from offshop.formats.plant.options import (
    refuse_repeated_rows,
)
from offshop.formats.plant.routes import Routes, quantities, read_routes, rows_of_parts
from offshop.formats.plant.run_times import RunTimes, read_run_times, settle_run_time
from offshop.formats.plant.settings import PlantSettings
from offshop.formats.plant.setups import (
    Changeovers,
    read_changeovers,
)
from offshop.formats.plant.sources import plant_tables
from offshop.formats.plant.timekeeper import Timekeeper, read_timekeeper
from offshop.support.arrays import Bools


@dataclass
class Plant:
    """What the tables say, each by itself. Times are grains."""

    tables: dict[str, Table]
    timekeeper: Timekeeper
    machines: Machines
    operators: Operators
    calendars: Calendars
    changeovers: Changeovers
    routes: Routes
    orders: Orders
    times: RunTimes


def read_contents(place: str, sheets: Sheets, settings: PlantSettings, faults: Faults) -> Plant:
    found = plant_tables(place, sheets, settings.spelling, faults)
    by_part = _settle_operations(found.get("operations", []), found.get("jobs", []))
    if len(found.get("downtime", ())) > 1:
        for table in (table for table in found["downtime"] if "end" not in table.present):
            table.columns["end"] = table["start"]  # a list of holidays
    tables = {kind: stacked(several) for kind, several in found.items()}
    operations, jobs = tables.get("operations"), tables.get("jobs")
    timekeeper = read_timekeeper(place, tables, settings, faults)
    machines = read_machines(tables.get("machines"), operations)
    operators = read_operators(tables.get("operators"), machines)
    calendars = read_calendars(tables, machines, operators, timekeeper)
    changeovers = read_changeovers(tables["setups"], machines, timekeeper) if "setups" in tables else {}
    routes = read_routes(operations, np.concatenate(by_part), timekeeper) if operations else None
    orders = read_orders(jobs, routes, timekeeper)
    times = routes and _read_alternatives(routes, machines, timekeeper)
    for kind, table in tables.items():
        refuse_columns_of_names(table, [*machines.capacity, *machines.groups], "machine")
        if "operator" in table.columns:
            refuse_columns_of_names(table, operators.rows, "operator")
        for lengths in {"operations": ("duration", "per piece", "setup"), "setups": ("duration",)}.get(kind, ()):
            refuse_days_on_shifts(table[lengths], table["machine"], machines, operators, calendars)
    faults.raise_if_any()
    assert routes and times  # their absence is a fault
    for kind in (kind for kind in tables if kind not in ("operations", "jobs")):  # whose other columns are carried
        tables[kind].warn_of_unused()
    return Plant(tables, timekeeper, machines, operators, calendars, changeovers, routes, orders, times)


def _settle_operations(operations: list[Table], jobs: list[Table]) -> list[Bools]:
    """Marks each table's rows that are routings, and settles what its run times are for."""
    stated = (quantities(table["quantity"].quietly()) for table in (*operations, *jobs))
    has_quantities = any((np.nan_to_num(values, nan=1) != 1).any() for values in stated)
    by_part = [rows_of_parts(table, any("part" in orders.present for orders in jobs)) for table in operations]
    for table, rows in zip(operations, by_part, strict=True):
        settle_run_time(table, bool(rows.any()), has_quantities, is_alone=len(operations) == 1)
    return by_part


def _read_alternatives(routes: Routes, machines: Machines, timekeeper: Timekeeper) -> RunTimes:
    """Reads the rows' times. A complete step needs neither those nor a machine."""
    table = routes.table
    is_open = ~np.append(routes.facts["status"], False)[routes.row_step]
    table["machine"].refuse(is_open & ~table["machine"].named(), "is empty")
    times = read_run_times(table, is_open, timekeeper)
    refuse_repeated_rows(routes, machines, times)
    return times
