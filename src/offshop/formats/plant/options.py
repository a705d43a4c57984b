"""Which stations can run each operation. Many identical ones become twins, which share one option."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offshop.formats.cells.faults import warn
from offshop.formats.cells.table import Table
from offshop.formats.names import places_by_name
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.pins import Pin
from offshop.formats.plant.routes import NO_STEP, Routes
from offshop.formats.plant.run_times import RunTimes
from offshop.formats.plant.work import Work
from offshop.formats.text import listing
from offshop.shop import NO_TWIN, InputError
from offshop.support.arrays import Bools, Ints, members, offsets, owners
from offshop.support.limits import MAX_OPTIONS

MOST_UNPOOLED = 8  # up to so many identical stations each keep an option, so that the search chooses among them


@dataclass
class Stations:
    names: tuple[str, ...]
    twin_of: Ints
    leading: dict[str, list[int]]  # each machine's stations that have options of their own


class OptionRows(NamedTuple):
    """Each option's owner and station, and the row of the operations table that gives its times."""

    owner: Ints  # the step or the operation, ascending
    station: Ints
    row: Ints

    def only(self, chosen: Bools | Ints) -> "OptionRows":
        return OptionRows(self.owner[chosen], self.station[chosen], self.row[chosen])


def pooled_stations(machines: Machines, cells: Iterable[str], traits: Callable[[str], Hashable]) -> Stations:
    """Pools the machines that have the same traits, and that every cell names in the same way."""
    names = tuple(machines.stations())
    places, twin_of = places_by_name(names), np.full(len(names), NO_TWIN)
    mentions = defaultdict(list)
    for number, text in enumerate(cells if len(names) > MOST_UNPOOLED else ()):
        own = set(machines.lists.get(text, [text]))
        for name in machines.members(text) if text else ():
            mentions[name].append((number, name in own))
    pools: dict[Hashable, list[int]] = defaultdict(list)
    for name, stations in places.items():
        if not (facts := machines.facts[name]).batch_size and not facts.unlimited:
            pools[traits(name), tuple(mentions[name])] += stations
    for pool in pools.values():
        if len(pool) > MOST_UNPOOLED:
            twin_of[pool[1:]] = pool[0]
    return Stations(
        names, twin_of, {name: [at for at in own if twin_of[at] == NO_TWIN] for name, own in places.items()}
    )


def refuse_repeated_rows(routes: Routes, machines: Machines, times: RunTimes) -> None:
    """Refuses rows of one step that name the same machine or group."""
    column, steps = routes.table["machine"], routes.row_step
    has_alternatives = (steps != NO_STEP) & (np.bincount(steps + 1)[steps + 1] > 1) & column.named()
    rows = np.flatnonzero(has_alternatives)
    stated: dict[tuple[int, str], int] = {}
    for row, step, code in zip(rows.tolist(), steps[rows].tolist(), column.codes[rows].tolist(), strict=True):
        for name in machines.lists.get(column.texts[code]) or (column.texts[code],):
            if (first := stated.setdefault((step, name), row)) != row:
                what = "another duration on" if times.differ(np.array(first), np.array(row)) else "a row for"
                fault = f"{routes.describe(row)} already has {what} {name}, in row {column.row_numbers[first]}"
                routes.table["step"].fault(row, f"{fault}; delete one, or give each its own step")


def read_options(work: Work, machines: Machines, stations: Stations, times: RunTimes) -> OptionRows:
    of_steps = _options_of_steps(work, machines, stations, times)
    first = offsets(np.bincount(of_steps.owner, minlength=len(work.routes.row)))
    counts = np.diff(first)[work.step]
    _require_few(work.routes.table, counts)
    return of_steps.only(members(first, work.step))._replace(owner=owners(offsets(counts)))


def _options_of_steps(work: Work, machines: Machines, stations: Stations, times: RunTimes) -> OptionRows:
    routes, column = work.routes, work.routes.table["machine"]
    cells = []  # for each text, its stations and whether it names each one's machine itself
    for text in column.texts:
        own = set(machines.lists.get(text, [text]))
        cells.append(
            [(at, name in own) for name in (machines.members(text) if text else ()) for at in stations.leading[name]]
        )
    first = offsets(list(map(len, cells)))
    rows = np.flatnonzero(np.isin(routes.row_step, work.step) & column.named())
    counts = np.diff(first)[column.codes[rows]]
    _require_few(routes.table, counts)
    station, is_own = np.array([pair for cell in cells for pair in cell])[members(first, column.codes[rows])].T
    rows = np.repeat(rows, counts)
    # A machine's own row comes first, and so overrides its group's.
    order = np.argsort((routes.row_step[rows] * len(stations.names) + station) * 2 - is_own, kind="stable")
    found, is_own = OptionRows(routes.row_step[rows], station, rows).only(order), is_own[order]
    is_first = (np.diff(found.owner, prepend=-1) != 0) | (np.diff(found.station, prepend=-1) != 0)
    repeats = np.flatnonzero(~is_first)
    chosen = np.flatnonzero(is_first)[np.cumsum(is_first)[repeats] - 1]
    clashes = found.only(repeats[(is_own[chosen] == 0) & times.differ(found.row[repeats], found.row[chosen])])
    for row, at in dict(zip(clashes.row.tolist(), clashes.station.tolist(), strict=True)).items():
        fault = f"{routes.describe(row)} already has another duration on {stations.names[at]}"
        routes.table["duration"].fault(row, f"{fault}; add a row for that machine")
    return found.only(is_first)


def _require_few(table: Table, counts: Ints) -> None:
    if counts.sum() > MAX_OPTIONS:
        raise InputError(f"{table.place}: more than {MAX_OPTIONS:,} pairs of an operation and a machine")


def without_idle(options: OptionRows, work: Work, stations: Stations, idle: dict[str, str]) -> OptionRows:
    """Drops the options on machines that never work, and refuses an operation that has no other."""
    is_idle = np.array([name in idle for name in stations.names])[options.station]
    if not is_idle.any():
        return options

    def reasons(chosen: Ints) -> str:
        return listing([f"{name} ({idle[name]})" for name in Counter(stations.names[at] for at in np.unique(chosen))])

    first, kept = offsets(np.bincount(options.owner)), options.only(~is_idle)
    stranded = np.setdiff1d(options.owner, kept.owner)
    for operation in stranded[np.sort(np.unique(work.row[stranded], return_index=True)[1])].tolist():
        fault = f"{work.describe(operation)} has only machines that never work"
        own = options.station[first[operation] : first[operation + 1]]
        work.routes.table["machine"].fault(work.row[operation], f"{fault}: {reasons(own)}")
    if not len(stranded):
        warn(
            work.routes.table.place, f"machines that never work get no operations: {reasons(options.station[is_idle])}"
        )
    return kept


def only_pinned(
    options: OptionRows, work: Work, stations: Stations, machines: Machines, pins: dict[int, Pin], table: Table
) -> OptionRows:
    """Leaves each operation that is pinned to a machine only that machine's options."""
    first, kept = offsets(np.bincount(options.owner, minlength=len(work.step))), np.ones(len(options.owner), bool)
    for operation, pin in pins.items():
        own = slice(first[operation], first[operation + 1])
        names = [stations.names[at] for at in options.station[own]]
        kept[own] = np.isin(names, machines.members(pin.machine)) if pin.machine else True
        if names and not kept[own].any():
            fault = f"the pin of {work.describe(operation)} cannot hold: it can run on {listing(list(Counter(names)))}"
            table["machine"].fault(pin.row, f"{fault}, but not on {pin.machine}")
    return options.only(kept)
