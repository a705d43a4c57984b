"""A shop as kernels see it: a few tables that never change."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.shop import InputError, Shop
from offshop.shop.calendar import Calendar, Span, merged
from offshop.support.arrays import Floats, Ints

NEVER = 2**62

JOB = layout(
    first=int,
    stop=int,
    release=int,
    due=int,
    weight=float,
    by_due=int,  # not about this job: the job at this place in the order of due dates
    by_density=int,  # likewise, in the order of weight per work
)
OPERATION = layout(
    job=int,
    first=int,  # its options are first..stop-1
    stop=int,
    shortest=int,
    tail=int,  # the shortest durations that follow it in its job
    family=int,
)
OPTION = layout(
    operation=int,
    machine=int,
    duration=int,
    share=float,  # how much of the operation this machine is expected to take; an operation's sum to 1
)
MACHINE = layout(
    available=int,
    family=int,
    setup_table=int,
    option_offset=int,  # the number of options on earlier machines
    pauses=bool,
    week_work=int,
    first_shift=int,  # rows of `spans`: shifts, then downtime measured in time on shift
    first_down=int,
    stop_down=int,
)
SPAN = layout(start=int, length=int, before=int)  # before: the lengths of the earlier spans


class Floor(NamedTuple):
    jobs: Records
    operations: Records
    options: Records
    machines: Records
    spans: Records
    setups: Ints  # (tables, families, families), or empty
    week: int
    unit: float  # the mean shortest duration, in which features and rewards are measured
    stretch: float  # how much closed time lengthens the average piece of work


_floors: WeakKeyDictionary[Shop, Floor] = WeakKeyDictionary()


def floor_of(shop: Shop) -> Floor:
    if shop not in _floors:
        _floors[shop] = _build(shop)
    return _floors[shop]


def _build(shop: Shop) -> Floor:
    counts = np.bincount(shop.option_machine, minlength=shop.machines)
    machines = records(
        MACHINE,
        shop.machines,
        available=shop.available,
        family=shop.first_family,
        setup_table=shop.setup_table,
        option_offset=np.cumsum(counts) - counts,
        week_work=shop.clock.week,
    )
    spans = _lay_out_calendars(shop, machines)
    jobs = records(
        JOB,
        shop.jobs,
        first=shop.first_operation[:-1],
        stop=shop.first_operation[1:],
        release=shop.release,
        due=shop.due,
        weight=shop.weight / (shop.weight.mean() or 1),
        by_due=np.argsort(shop.due, kind="stable"),
        by_density=np.argsort(-shop.weight / (shop.job_work + 1), kind="stable"),
    )
    operations = records(
        OPERATION,
        shop.operations,
        job=shop.operation_job,
        first=shop.first_option[:-1],
        stop=shop.first_option[1:],
        shortest=shop.shortest,
        tail=shop.tail,
        family=shop.family if shop.has_setups else -1,
    )
    options = records(
        OPTION,
        shop.options,
        operation=shop.option_operation,
        machine=shop.option_machine,
        duration=shop.option_duration,
        share=_shares(shop) if shop.options > shop.operations else 1,
    )
    unit = float(shop.shortest.mean()) or 1.0
    stretch = float(counts @ (shop.clock.week / machines["week_work"]) / shop.options)
    return Floor(jobs, operations, options, machines, spans, shop.setups, shop.clock.week, unit, stretch)


def _shares(shop: Shop) -> Floats:
    """Splits each operation among its machines, favouring those that are fast and in little demand."""
    duration = shop.option_duration + 1e-3
    liking = ((shop.shortest[shop.option_operation] + 1e-3) / duration) ** 6
    appeal = np.ones(shop.machines)
    for _ in range(6):
        share = liking * appeal[shop.option_machine]
        share /= np.add.reduceat(share, shop.first_option[:-1])[shop.option_operation]
        load = np.bincount(shop.option_machine, share * duration, shop.machines)
        appeal *= np.clip(load.mean() / (load + 1e-9), 0.5, 2)
    return share


def _lay_out_calendars(shop: Shop, machines: Records) -> Records:
    rows: list[tuple[int, int, int]] = []
    laid_out: dict[Calendar, tuple[int, ...]] = {Calendar(): (False, shop.clock.week, 0, 0, 0)}
    for machine, calendar in enumerate(shop.calendars):
        if calendar not in laid_out:
            first, shifts = len(rows), calendar.shifts or ((0, shop.clock.week),)
            rows += _span_rows(shifts) + _span_rows(_lost_shift_time(calendar, shifts, shop.clock.week))
            week_work = sum(end - start for start, end in shifts)
            laid_out[calendar] = (True, week_work, first, first + len(shifts), len(rows))
        machines[["pauses", "week_work", "first_shift", "first_down", "stop_down"]][machine] = laid_out[calendar]
    if rows:
        work = shop.option_duration + shop.setups.max(initial=0)
        if (work / machines["week_work"][shop.option_machine] + 1).sum() * shop.clock.week > NEVER / 8:
            raise InputError("the shifts are too short for this much work; check the units of the durations")
    return np.array(rows, SPAN)


def _lost_shift_time(calendar: Calendar, shifts: tuple[Span, ...], week: int) -> tuple[Span, ...]:
    def on_shift(time: int) -> int:
        weeks, rest = divmod(time, week)
        return sum(weeks * (end - start) + min(max(rest - start, 0), end - start) for start, end in shifts)

    return merged((on_shift(start), on_shift(end)) for start, end in calendar.downtime)


def _span_rows(spans: tuple[Span, ...]) -> list[tuple[int, int, int]]:
    rows, before = [], 0
    for start, end in spans:
        rows.append((start, end - start, before))
        before += end - start
    return rows
