"""The further tables of a shop that goes beyond chains of operations on single machines."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.shop import Shop
from offshop.shop.open_time import FAR, OpenTime
from offshop.support.arrays import Ints, offsets
from offshop.support.limits import MAX_STINTS

NONE = -1  # stands for no row, in any table

RANGE = layout(first=int, stop=int)  # a slice of `Extras.lists`
STEP = layout(
    order=int,
    release=int,
    wait=int,
    before=RANGE,  # the operations that it must follow
    after=RANGE,
    transfer=float,
    follows_transfer=bool,
    latest_end=int,  # if its order is to be on time
    pin=int,
)
RUN = layout(setup=int, length=int, attended=int, fixed=int, unbroken=bool)  # an option's own setup and run
STATION = layout(
    crew=RANGE,  # its operators, the least versatile first
    staffed_calendar=int,  # when it is open and one of them is at work
    pool=RANGE,  # itself and its twins
    batch_size=int,
    unlimited=bool,
    first_pin=int,
)
PIN = layout(
    operation=int,
    option=int,
    station=int,
    begin=int,  # of its setup, as long as no work comes between it and the pin before it
    start=int,
    end=int,
    passed=int,
    setup=int,
    longest_changeover=int,  # for which operators are reserved
    next=int,  # on its station
    opener=int,  # the operation that opens its load, or itself
    load_size=int,  # the pinned steps of the load that it opens
)
# Each operator's stints are a linked list in time order, between two rows that stand for the far past and future.
STINT = layout(operation=int, operator=int, start=int, end=int, before=int, after=int)
OPERATOR = layout(
    calendar=int,
    cursor=int,  # a stint near the time last asked about
    busy_since=int,  # a stretch known to hold no idle moment, which spares most searches in a large crew
    busy_until=int,
)


class Extras(NamedTuple):
    steps: Records  # (operations,)
    runs: Records  # (options,)
    stations: Records  # (machines,)
    operators: Records
    lists: Ints
    pins: Records
    stints: Records  # those that every schedule has: the ends of the lists, and the pinned work's
    most_stints: int


def extras_of(shop: Shop, latest_end: Ints, calendar_number: Callable[[OpenTime], int]) -> Extras:
    """Builds the tables, with no pins reserved yet."""
    lists: list[Ints] = []

    def listed(owners: Ints, items: Ints, count: int) -> Records:
        first = sum(map(len, lists)) + offsets(np.bincount(owners, minlength=count))
        lists.append(items[np.argsort(owners, kind="stable")])
        return records(RANGE, count, first=first[:-1], stop=first[1:])

    before, after = shop.precedence.arcs.T
    steps = records(
        STEP,
        shop.operations,
        order=shop.operation_job,
        release=shop.earliest,
        wait=shop.wait,
        before=listed(after, before, shop.operations),
        after=listed(before, after, shop.operations),
        transfer=shop.transfer,
        follows_transfer=np.bincount(after, shop.transfer[before], shop.operations) > 0,
        latest_end=latest_end,
        pin=NONE,
    )
    runs = records(
        RUN,
        shop.options,
        setup=shop.option_setup,
        length=shop.option_duration,
        attended=shop.option_attended,
        fixed=shop.option_fixed,
        unbroken=shop.option_unbroken,
    )
    preferred = _least_needed_first(shop)
    machine, place = np.nonzero(shop.skills[preferred].T)
    staffed = [shop.staffed_time(one) for one in range(shop.machines)]
    stations = records(
        STATION,
        shop.machines,
        crew=listed(machine, preferred[place], shop.machines),
        staffed_calendar=[*map(calendar_number, staffed)],
        pool=listed(shop.pool, np.arange(shop.machines), shop.machines),
        batch_size=shop.batch_size,
        unlimited=shop.unlimited,
        first_pin=NONE,
    )
    at_work, past = [shop.operator_time(one) for one in range(shop.operators)], 2 * np.arange(shop.operators)
    operators = records(OPERATOR, shop.operators, calendar=[*map(calendar_number, at_work)], cursor=past + 1)
    far, ends = np.tile([-2 * FAR, 2 * FAR], shop.operators), np.repeat(past, 2)
    stints = records(STINT, 2 * shop.operators, operation=NONE, start=far, end=far, before=ends, after=ends + 1)
    most = _most_stints(shop, {*staffed, *at_work})
    return Extras(steps, runs, stations, operators, np.concatenate(lists), records(PIN, 0), stints, most)


def _least_needed_first(shop: Shop) -> Ints:
    """Ranks operators by the work that each could be asked to do, so that the versatile ones stay free."""
    choices = np.diff(shop.first_option)[shop.option_operation]
    work = np.bincount(shop.option_machine, (shop.option_setup + shop.option_attended) / choices, shop.machines)
    return np.argsort(shop.skills @ (work / np.maximum(shop.skills.sum(axis=0), 1)), kind="stable")


def _most_stints(shop: Shop, calendars: set[OpenTime]) -> int:
    """Sizes the table of stints, generously, by the operations and the shifts. Unused rows take no memory."""
    if not shop.operators:
        return 0
    work = np.maximum.reduceat(shop.option_setup + shop.option_attended, shop.first_option[:-1]).sum()
    shortest = min(np.diff(time.plain_week()).min(initial=FAR) for time in calendars)
    shifts = (int(work) + shop.operations * int(shop.setups.max(initial=0))) // shortest
    return min(
        8 * (shop.operations + shifts + sum(len(time.start) for time in calendars)) + 2 * shop.operators, MAX_STINTS
    )
