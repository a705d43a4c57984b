"""What the workbook and the page both say about a schedule. Times are ticks."""

from typing import NamedTuple

import numpy as np

from offshop.formats.names import machine_names
from offshop.shop import NO_FAMILY, Calendar, Schedule, Shop
from offshop.shop.open_time import open_time
from offshop.support.arrays import Ints, offsets


class Queues(NamedTuple):
    """The operations by machine, each machine's in the order that it runs them."""

    operations: Ints  # (operations,)
    first: Ints  # (machines + 1,)


class Load(NamedTuple):
    """Working time between the plan's beginning and its end, per machine."""

    processing: Ints
    setup: Ints
    open: Ints


def queues(schedule: Schedule) -> Queues:
    in_time = schedule.order()
    return Queues(
        in_time[np.argsort(schedule.machine[in_time], kind="stable")],
        offsets(np.bincount(schedule.machine, minlength=schedule.shop.machines)),
    )


def beginning(schedule: Schedule) -> int:
    """Tick 0, or earlier where work was already under way."""
    return min(0, int(schedule.setup_start.min()))


def processing_times(schedule: Schedule) -> Ints:
    """Without the time that each operation spends paused."""
    return schedule.working_time(schedule.start, schedule.end)


def setup_times(schedule: Schedule) -> Ints:
    """From the changeovers, since `setup_start` may be unstated or be followed by a wait."""
    shop = schedule.shop
    times = np.zeros(shop.operations, np.int64)
    if shop.has_setups:
        operations, first = queues(schedule)
        family = shop.family[operations]
        used = np.diff(first) > 0
        before = np.roll(family, 1)
        before[first[:-1][used]] = shop.first_family[used]
        changeover = shop.setups[shop.setup_table[schedule.machine[operations]], before, family]
        times[operations] = np.where((before == NO_FAMILY) | (family == NO_FAMILY), 0, changeover)
    return times


def machine_calendars(schedule: Schedule) -> list[Calendar]:
    """With the time that a machine spends on work from before this plan counted as downtime."""
    shop, begin = schedule.shop, beginning(schedule)
    return [
        Calendar(calendar.shifts, (*calendar.downtime, (begin, available)), calendar.overtime)
        if available
        else calendar
        for calendar, available in zip(
            shop.calendars or [Calendar()] * shop.machines, shop.available.tolist(), strict=True
        )
    ]


def machine_load(schedule: Schedule) -> Load:
    shop = schedule.shop
    processing, setup = np.zeros((2, shop.machines), np.int64)
    np.add.at(processing, schedule.machine, processing_times(schedule))
    np.add.at(setup, schedule.machine, setup_times(schedule))
    span = np.array([beginning(schedule), schedule.makespan])
    worked = [open_time(shop.clock, calendar).worked(span) for calendar in machine_calendars(schedule)]
    return Load(processing, setup, np.diff(worked)[:, 0])


def late_jobs(schedule: Schedule) -> Ints:
    """The largest weighted lateness first."""
    lateness = schedule.lateness
    worst_first = np.lexsort((-lateness, -lateness * schedule.shop.weight))
    return worst_first[lateness[worst_first] > 0]


def station_names(shop: Shop) -> list[str]:
    """Each machine's name, with its number where the name has several stations."""
    names = machine_names(shop)
    shared = {name for name, station in zip(names, shop.stations, strict=True) if station > 1}
    return [
        f"{name} #{station}" if name in shared else name for name, station in zip(names, shop.stations, strict=True)
    ]
