"""What was read, as the arrays and labels of a `Shop`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from offshop.formats.cells.numbers import BLANK
from offshop.formats.plant.carried import read_carried
from offshop.formats.plant.contents import Plant
from offshop.formats.plant.options import (
    Stations,
)
from offshop.formats.plant.pins import Pin
from offshop.formats.plant.work import Work
from offshop.shop import NO_DUE, NO_FAMILY, NO_PIN, Calendar, Labels
from offshop.shop.calendar import ALWAYS
from offshop.support.arrays import Ints, offsets


def work_fields(work: Work, families: dict[str, int], tick: int) -> dict[str, Any]:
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
        "wait": (work.fact("wait") + work.fact("move")) // tick,
        "step_release": np.where(step_release > np.repeat(release, counts), step_release // tick, 0),
        "quantity": np.nan_to_num(work.quantity),
        "unbroken": ~work.fact("pause"),
    }


def machine_fields(plant: Plant, stations: Stations, families: dict[str, int], tick: int) -> dict[str, Any]:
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


def pin_fields(plant: Plant, pins: dict[int, Pin], operations: int, tick: int) -> dict[str, Any]:
    start, pinned = np.full(operations, NO_PIN), np.zeros(operations, bool)
    for operation, pin in pins.items():
        start[operation] = NO_PIN if pin.start == BLANK else pin.start // tick
        pinned[operation] = bool(pin.machine) and len(plant.machines.members(pin.machine)) == 1
    return {"pin": start, "pinned": pinned}


def labels(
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
