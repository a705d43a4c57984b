"""A shop as kernels see it: a `Floor`, which is a few tables that never change."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.dispatch.extras import Extras, extras_of
from offshop.dispatch.hours import ALWAYS_OPEN, Hours, hours_of
from offshop.shop import BASIC_TRAITS, NO_DUE, InputError, Shop, Trait
from offshop.shop.open_time import FAR, OpenTime, open_time
from offshop.shop.usability import require_usable
from offshop.support.arrays import Floats, Ints, owners

NEVER = 2**62
# In sharing an operation among its machines, a higher power favours the fastest, and more rounds even out the loads.
SPEED_POWER, BALANCING_ROUNDS = 6, 6

# To the simulator a job is a chain of operations, so an order with parallel steps is several jobs.
JOB = layout(
    first=int,
    stop=int,
    release=int,
    due=int,  # for its operations' tails to end, and thus earlier or later than its order's if it has a parent
    weight=float,  # likewise its parents', if they weigh more. Scaled to a mean of 1 over the orders
    by_due=int,  # not about this job: the job at this place in the order of due dates
    by_density=int,  # likewise, in the order of weight per work
)
# A job of the `Shop`, as the objective counts it.
ORDER = layout(first_job=int, stop_job=int, release=int, due=int, weight=float, scaled_weight=float)
OPERATION = layout(
    job=int,
    first=int,  # its options are first..stop-1
    stop=int,
    shortest=int,
    tail=int,  # the shortest durations and the waits that follow it, in working time
    family=int,
)
OPTION = layout(
    operation=int,
    machine=int,
    duration=int,  # of its own setup and its run
    share=float,  # how much of that this machine is expected to take
)
MACHINE = layout(
    available=int,
    family=int,
    setup_table=int,
    option_offset=int,  # the number of options on earlier machines
    calendar=int,  # among the floor's hours
)


class Floor(NamedTuple):
    jobs: Records
    operations: Records
    options: Records
    machines: Records
    orders: Records
    hours: Hours
    setups: Ints  # (tables, families, families), or empty
    unit: float  # the mean shortest duration, in which features and rewards are measured
    stretch: float  # how much closed time lengthens the average piece of work
    extras: Extras | Any  # None for a shop with only the basic traits, whose kernels then leave the rest out


_floors: WeakKeyDictionary[Shop, Floor] = WeakKeyDictionary()


def floor_of(shop: Shop) -> Floor:
    if shop not in _floors:
        build_floor(shop)
    return _floors[shop]


def build_floor(shop: Shop, attempt: int = 0) -> None:
    """Makes the floor that `floor_of` returns. Attempts differ in the machines of pins that name none."""
    floor = _build(shop, is_basic=shop.traits <= BASIC_TRAITS)
    if Trait.PINS in shop.traits:
        from offshop.dispatch.pins import with_pins_reserved  # which places them with the simulator

        floor = with_pins_reserved(shop, floor, attempt)
    _floors[shop] = floor


def floor_with_extras(shop: Shop) -> Floor:
    """Returns a floor for the kernels that have no basic form."""
    floor = floor_of(shop)
    return _build(shop, is_basic=False) if floor.extras is None else floor


def _build(shop: Shop, is_basic: bool) -> Floor:
    require_usable(shop)
    counts = np.bincount(shop.option_machine, minlength=shop.machines)
    calendars = {open_time(shop.clock): ALWAYS_OPEN}

    def number(time: OpenTime) -> int:
        return calendars.setdefault(time, len(calendars))

    machines = records(
        MACHINE,
        shop.machines,
        available=shop.available,
        family=shop.first_family,
        setup_table=shop.setup_table,
        option_offset=np.cumsum(counts) - counts,
        calendar=[number(shop.machine_time(m)) for m in range(shop.machines)] if shop.has_calendars else ALWAYS_OPEN,
    )
    duration = shop.option_duration if is_basic else shop.option_duration + shop.option_setup
    shortest = shop.shortest if is_basic else np.minimum.reduceat(duration, shop.first_option[:-1])
    stretch = _stretch(shop, duration, counts)
    waits = (shop.wait / stretch).astype(np.int64) if Trait.WAITS in shop.traits else shop.wait
    tail = shop.tail if is_basic else shop.tails(shortest, waits)
    first = np.append(np.flatnonzero(~shop.precedence.chained), shop.operations)
    operations = records(
        OPERATION,
        shop.operations,
        job=owners(first) if Trait.BRANCHES in shop.traits else shop.operation_job,
        first=shop.first_option[:-1],
        stop=shop.first_option[1:],
        shortest=shortest,
        tail=tail,
        family=shop.family if shop.traits & {Trait.CHANGEOVERS, Trait.OVENS} else -1,
    )
    share = _shares(shop) if shop.options > shop.operations else 1
    options = records(
        OPTION,
        shop.options,
        operation=shop.option_operation,
        machine=shop.option_machine,
        duration=duration,
        share=share if is_basic else share / capacity_of(shop)[shop.option_machine],
    )
    first_job, mean_weight = np.searchsorted(first, shop.first_operation), shop.weight.mean() or 1
    orders = records(
        ORDER,
        shop.jobs,
        first_job=first_job[:-1],
        stop_job=first_job[1:],
        release=shop.release,
        due=shop.due,
        weight=shop.weight,
        scaled_weight=shop.weight / mean_weight,
    )
    due, weight = (
        _urgency(shop, first, tail, shop.arc_lengths(shortest, waits))
        if Trait.BRANCHES in shop.traits
        else (shop.due, shop.weight)
    )
    jobs = records(
        JOB,
        len(first) - 1,
        first=first[:-1],
        stop=first[1:],
        release=shop.earliest[first[:-1]],
        due=due,
        weight=weight / mean_weight,
        by_due=np.argsort(due, kind="stable"),
        by_density=np.argsort(-weight / (np.add.reduceat(shortest, first[:-1]) + 1), kind="stable"),
    )
    extras = None if is_basic else extras_of(shop, due[operations["job"]] - (tail * stretch).astype(np.int64), number)
    unit = float(shortest.mean()) or 1.0
    return Floor(
        jobs, operations, options, machines, orders, hours_of(tuple(calendars)), shop.setups, unit, stretch, extras
    )


def capacity_of(shop: Shop) -> Floats:
    """Counts how many operations each machine, with its twins, can run at once."""
    return np.where(shop.unlimited, np.inf, np.bincount(shop.pool)[shop.pool] * np.maximum(shop.batch_size, 1))


def _stretch(shop: Shop, duration: Ints, counts: Ints) -> float:
    """Computes by what factor closed time lengthens the average piece of work."""
    if not shop.traits & {Trait.CALENDARS, Trait.OPERATORS}:
        return 1.0
    week = shop.clock.week
    times = [shop.staffed_time(m) if shop.attendance[m] else shop.machine_time(m) for m in range(shop.machines)]
    week_work = np.array([time.week_work or week for time in times])
    if ((duration + shop.setups.max(initial=0)) / week_work[shop.option_machine] + 1).sum() * week > FAR / 2:
        raise InputError("the shifts are too short for this much work; check the units of the durations")
    return float(counts @ (week / week_work) / shop.options)


def _urgency(shop: Shop, first: Ints, tail: Ints, arc_lengths: Ints) -> tuple[Ints, Floats]:
    """Finds each chain's due date and weight: a component is as urgent as its parent makes it."""
    precedence, job, last = shop.precedence, shop.operation_job, first[1:] - 1
    latest_end = -precedence.backward(-shop.due[job], arc_lengths)
    weight = precedence.backward((shop.weight * (shop.due != NO_DUE))[job], 0.0 * arc_lengths)
    is_due = latest_end[last] < NO_DUE // 2
    return np.where(is_due, (latest_end + tail)[last], NO_DUE), np.where(is_due, weight[last], shop.weight[job[last]])


def _shares(shop: Shop) -> Floats:
    """Splits each operation among its machines, favouring those that are fast and in little demand."""
    duration = shop.option_duration + 1e-3
    liking = ((shop.shortest[shop.option_operation] + 1e-3) / duration) ** SPEED_POWER
    appeal = np.ones(shop.machines)
    for _ in range(BALANCING_ROUNDS):
        share = liking * appeal[shop.option_machine]
        share /= np.add.reduceat(share, shop.first_option[:-1])[shop.option_operation]
        load = np.bincount(shop.option_machine, share * duration, shop.machines)
        appeal *= np.clip(load.mean() / (load + 1e-9), 0.5, 2)
    return share
