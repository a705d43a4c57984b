"""What the workbook and the page both say about a schedule. Times are ticks."""

import heapq
from typing import NamedTuple

import numpy as np

from offshop.formats.names import machine_names
from offshop.shop import Calendar, Schedule, Shop, Trait
from offshop.shop.checker.evidence import Evidence
from offshop.shop.open_time import open_time
from offshop.support.arrays import Ints, offsets


class MachineSequences(NamedTuple):
    """The operations by machine, each machine's in the order that it runs them."""

    operations: Ints  # (operations,)
    first: Ints  # (machines + 1,)


class MachineUse(NamedTuple):
    """Working time between the plan's beginning and its end, per machine. A load of an oven counts once."""

    processing: Ints
    setup: Ints
    open: Ints  # 0 for a machine of unlimited capacity, which has no share to use


def queues(schedule: Schedule) -> MachineSequences:
    in_time = schedule.order()
    return MachineSequences(
        in_time[np.argsort(schedule.machine[in_time], kind="stable")],
        offsets(np.bincount(schedule.machine, minlength=schedule.shop.machines)),
    )


def beginning(schedule: Schedule) -> int:
    """Returns tick 0, or earlier where work was already under way."""
    return min(0, int(schedule.setup_start.min()))


def processing_times(schedule: Schedule) -> Ints:
    """Counts the time that each operation runs, without its pauses for closed hours or for want of an operator."""
    open_time = schedule.working_time(schedule.start, schedule.end)
    if Trait.OPERATORS not in schedule.shop.traits:
        return open_time
    seen = Evidence(schedule, None)
    # Work reported from the floor may name no operators, or take another time than planned.
    return np.where((seen.options >= 0) & (seen.work_done(schedule.end) == seen.run), seen.run, open_time)


def setup_times(schedule: Schedule) -> Ints:
    """Finds the setup that each operation or its load needs. `setup_start` may be unstated, or precede a wait."""
    return schedule.turns().setup


def turn_stints(schedule: Schedule) -> dict[int, list[list[int]]]:
    """Lists operator, start and end for each operation that has stints. The steps of a load share theirs."""
    if not len(schedule.stints):
        return {}
    seen, stints = Evidence(schedule, None), dict[int, list[list[int]]]()
    for opener, *stint in seen.stints.tolist():
        stints.setdefault(opener, []).append(stint)
    return {op: stints[opener] for op, opener in enumerate(seen.turns.opener.tolist()) if opener in stints}


def crews(schedule: Schedule) -> list[list[str]]:
    """Names each operation's operators, in the order that they come."""
    shop, stints = schedule.shop, turn_stints(schedule)
    return [
        [*dict.fromkeys(shop.operator_name(one) for one, *_ in stints.get(op, ()))] for op in range(shop.operations)
    ]


def unattended(schedule: Schedule) -> dict[int, list[tuple[int, int]]]:
    """Lists the spans in which an operation holds its machine between operators, or before the first."""
    gaps = {}
    for op, stints in turn_stints(schedule).items():
        ends = [int(schedule.setup_start[op]), *(end for *_, end in stints)]
        if spans := [(left, start) for left, (_, start, _) in zip(ends, stints, strict=False) if start > left]:
            gaps[op] = spans
    return gaps


def lanes(schedule: Schedule) -> Ints:
    """Numbers, from 0, the operations that are in an oven or outside at one time, so that each can be drawn apart."""
    shop, lane = schedule.shop, np.zeros(schedule.shop.operations, np.int64)
    shared = np.flatnonzero((shop.unlimited | (shop.batch_size > 0))[schedule.machine])
    machine, taken, free = -1, list[tuple[int, int]](), list[int]()
    for op in shared[np.lexsort((schedule.setup_start[shared], schedule.machine[shared]))].tolist():
        if schedule.machine[op] != machine:
            machine, taken, free = schedule.machine[op], [], []
        while taken and taken[0][0] <= schedule.setup_start[op]:
            heapq.heappush(free, heapq.heappop(taken)[1])
        lane[op] = heapq.heappop(free) if free else len(taken)
        heapq.heappush(taken, (schedule.end[op], lane[op]))
    return lane


def machine_calendars(schedule: Schedule) -> list[Calendar]:
    """Returns the calendars, with the time that a machine spends on work from before this plan counted as downtime."""
    shop, begin = schedule.shop, beginning(schedule)
    return [
        Calendar(calendar.shifts, (*calendar.downtime, (begin, available)), calendar.overtime)
        if available
        else calendar
        for calendar, available in zip(
            shop.calendars or [Calendar()] * shop.machines, shop.available.tolist(), strict=True
        )
    ]


def machine_load(schedule: Schedule) -> MachineUse:
    shop = schedule.shop
    processing, setup = np.zeros((2, shop.machines), np.int64)
    turns = schedule.turns()
    np.add.at(processing, schedule.machine, processing_times(schedule) * turns.opens_turn)
    np.add.at(setup, schedule.machine, turns.setup * turns.opens_turn)
    span = np.array([beginning(schedule), schedule.makespan])
    worked = [open_time(shop.clock, calendar).worked(span) for calendar in machine_calendars(schedule)]
    return MachineUse(processing, setup, np.diff(worked)[:, 0] * ~shop.unlimited)


def late_jobs(schedule: Schedule) -> Ints:
    """Lists the late jobs, the largest weighted lateness first."""
    lateness = schedule.lateness
    worst_first = np.lexsort((-lateness, -lateness * schedule.shop.weight))
    return worst_first[lateness[worst_first] > 0]


def station_names(shop: Shop) -> list[str]:
    """Names each machine, with its number where the name has several stations."""
    names = machine_names(shop)
    shared = {name for name, station in zip(names, shop.stations, strict=True) if station > 1}
    return [
        f"{name} #{station}" if name in shared else name for name, station in zip(names, shop.stations, strict=True)
    ]
