"""The four things that every method does to a schedule under construction. All constraints enter here.

Each has a basic form, for chains on single machines, and one for shops with extras. A kernel holds only one of them.
"""

from typing import Any, NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, compiled, inlined, layout, records, unless_extras
from offshop.dispatch.details import Details, new_details
from offshop.dispatch.drafting import arrival, clear_details, draft_option, keep_draft
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.shop_arrays import Floor

PLACED = layout(option=int, setup_start=int, start=int, end=int, rank=int)
MACHINE_END = layout(free=int, family=int)  # for a pool, those of the station that is free first


class Timeline(NamedTuple):
    placed: Records  # (operations,)
    machines: Records
    details: Details | Any


AnyTimeline = Any  # a `Timeline`, or a simulator's `State`, which has the same three fields


def new_timeline(floor: Floor) -> Timeline:
    return Timeline(
        records(PLACED, len(floor.operations)), records(MACHINE_END, len(floor.machines)), new_details(floor)
    )


def _clear_with_extras(floor: Floor, timeline: AnyTimeline) -> None:
    clear_details(floor, timeline.placed, timeline.details)
    for machine in range(len(floor.machines)):
        _show_first_free(timeline, machine)


@unless_extras(_clear_with_extras)
def clear(floor: Floor, timeline: AnyTimeline) -> None:
    """Takes all work off the machines."""
    for index in range(len(floor.machines)):
        machine = timeline.machines[index]
        machine.free, machine.family = floor.machines[index].available, floor.machines[index].family


def _ready_time_with_extras(floor: Floor, timeline: AnyTimeline, operation: int) -> int:
    return arrival(floor, timeline.details, operation)


@unless_extras(_ready_time_with_extras)
def ready_time(floor: Floor, timeline: AnyTimeline, operation: int) -> int:
    """Finds from when an operation may start, once those before it are placed."""
    job = floor.jobs[floor.operations[operation].job]
    return job.release if operation == job.first else timeline.placed[operation - 1].end


@compiled
def _draft(floor: Floor, placed: Records, details: Details, option: int, ready: int) -> None:
    """Calls `draft_option`, so that the many places that try an option share one copy of its long code."""
    draft_option(floor, placed, details, option, ready)


def _try_with_extras(floor: Floor, timeline: AnyTimeline, option: int, ready: int) -> tuple[int, int, int]:
    _draft(floor, timeline.placed, timeline.details, option, ready)
    draft = timeline.details.draft[0]
    # A step that can join a load seems to begin just before it, so that dispatching fills the load first.
    return draft.begin - draft.joins_load, draft.start, draft.end


@unless_extras(_try_with_extras)
def try_option(floor: Floor, timeline: AnyTimeline, option: int, ready: int) -> tuple[int, int, int]:
    """Finds the (setup start, start, end) that an option would get after the work now on its machine."""
    chosen = floor.options[option]
    machine = timeline.machines[chosen.machine]
    setup = setup_time(floor, chosen.machine, machine.family, floor.operations[chosen.operation].family)
    return place(floor, chosen.machine, machine.free, ready, setup, chosen.duration)


def _take_with_extras(floor: Floor, timeline: AnyTimeline, option: int, ready: int) -> None:
    draft_option(floor, timeline.placed, timeline.details, option, ready)
    keep_draft(floor, timeline.placed, timeline.details, ready)
    _show_first_free(timeline, floor.options[option].machine)


@unless_extras(_take_with_extras)
def take_option(floor: Floor, timeline: AnyTimeline, option: int, ready: int) -> None:
    """Places an option where `try_option` says."""
    chosen = floor.options[option]
    row, machine = timeline.placed[chosen.operation], timeline.machines[chosen.machine]
    row.setup_start, row.start, row.end = try_option(floor, timeline, option, ready)
    row.option, machine.free, machine.family = option, row.end, floor.operations[chosen.operation].family


@inlined
def _show_first_free(timeline: AnyTimeline, machine: int) -> None:
    station = timeline.details.stations[np.uint64(timeline.details.stations[machine].first_free)]
    timeline.machines[machine].free, timeline.machines[machine].family = station.free, station.family
