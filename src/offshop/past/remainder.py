"""The shop from a moment on: the work that is left once some has been placed."""

from dataclasses import dataclass, replace

import numpy as np

from offshop.shop import NO_PIN, InputError, Schedule, Shop, Status, Trait
from offshop.shop.calendar import ALWAYS, Calendar
from offshop.shop.model import share_of
from offshop.support.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Remainder:
    shop: Shop  # with the whole shop's machines and operators
    operations: Ints  # their numbers in the whole shop
    whole: Schedule  # its other rows are the placed work

    def joined(self, rest: Schedule) -> Schedule:
        """Returns the whole schedule, with the remaining operations as in a schedule of this shop."""
        whole, columns = self.whole, {}
        for name in ("machine", "start", "end", "setup_start", "rank"):
            columns[name] = getattr(whole, name).copy()
            columns[name][self.operations] = getattr(rest, name) + (whole.rank.max() + 1) * (name == "rank")
        later = np.column_stack((self.operations[rest.stints[:, 0]], rest.stints[:, 1:]))
        stints = np.concatenate((whole.stints[~np.isin(whole.stints[:, 0], self.operations)], later))
        return replace(whole, stints=stints[np.lexsort((stints[:, 2], stints[:, 0]))], **columns)

    def cut(self, plan: Schedule) -> Schedule:
        """Returns the rows that a plan of the whole shop has for the remaining operations."""
        rows, stints = self.operations, plan.stints[np.isin(plan.stints[:, 0], self.operations)]
        stints[:, 0] = np.searchsorted(rows, stints[:, 0])
        times = (plan.start[rows], plan.end[rows], plan.setup_start[rows])
        return Schedule(self.shop, plan.machine[rows], *times, plan.rank[rows], stints)


def remainder(schedule: Schedule, placed: Bools, now: int, family: Ints | None = None) -> Remainder:
    """Makes a shop of the operations that are not placed. Nothing starts in it before now.

    Its orders, machines and operators become free after their placed work. `family` is what each machine is set up
    for after the work that has begun.
    """
    shop, left = schedule.shop, np.flatnonzero(~placed)
    if (missed := left[(shop.pin[left] != NO_PIN) & (shop.pin[left] < now)]).size:
        raise InputError(
            f"the pin of {shop.operation_name(missed[0])} at {shop.clock.text(shop.pin[missed[0]])} cannot hold: that "
            "time has passed, and the step has not begun; book its start, or change or remove the pin"
        )
    order = schedule.order()
    queued = order[(placed & ~shop.unlimited[schedule.machine])[order]]
    available = np.maximum(shop.available, now)
    np.maximum.at(available, schedule.machine[queued], schedule.end[queued])
    family = (shop.first_family if family is None else family).copy()
    queued = queued[schedule.has_status(Status.PLANNED)[queued]]
    machines, from_end = np.unique(schedule.machine[queued[::-1]], return_index=True)
    family[machines] = shop.family[queued[::-1][from_end]]

    part, ready = shop.part(left), _ready(schedule, placed, now)[left]
    release = np.minimum.reduceat(np.where(part.precedence.chained, ready.max(), ready), part.first_operation[:-1])
    rest = replace(
        part,
        release=release,
        step_release=np.where(ready > release[part.operation_job], ready, 0),
        available=available,
        first_family=family,
        operator_calendars=_operator_calendars(schedule, placed, now),
    )
    return Remainder(rest, left, schedule)


def _ready(schedule: Schedule, placed: Bools, now: int) -> Ints:
    """Finds when each operation is released, and the placed steps before it and their waits let it start."""
    shop, ready = schedule.shop, np.maximum(schedule.shop.earliest, now)
    before, after = shop.precedence.arcs.T
    passed = schedule.end[before] + shop.wait[before]
    crosses = placed[before] & ~placed[after]
    if Trait.TRANSFERS in shop.traits:
        for arc in np.flatnonzero(crosses & (shop.arc_transfer > 0) & (passed > now)).tolist():
            passed[arc] = min(passed[arc], _after_first_pieces(schedule, before[arc], after[arc]))
    np.maximum.at(ready, after[crosses], passed[crosses])
    return ready


def _after_first_pieces(schedule: Schedule, before: int, after: int) -> int:
    """Finds from when a step that starts on a transfer batch never runs out of pieces, on any of its machines."""
    shop, machine = schedule.shop, schedule.machine[before]
    all_there, share = int(schedule.end[before] + shop.wait[before]), shop.transfer[before]
    own = np.arange(shop.first_option[before], shop.first_option[before + 1])
    own, options = own[shop.option_machine[own] == shop.pool[machine]], np.arange(*shop.first_option[after : after + 2])
    both = np.append(own, options)
    if not len(own) or shop.batch_size[shop.option_machine[both]].any() or not shop.option_duration[both].all():
        return all_there
    by_piece = shop.option_duration[both] - shop.option_fixed[both]
    batch, hours = share_of(by_piece, share), shop.machine_time(machine)
    starts = [hours.moment(hours.worked(schedule.end[before]) - (by_piece[0] - batch[0])) + shop.wait[before]]
    for option, last_batch in zip(options, np.maximum(batch[1:], 1), strict=True):
        hours = shop.machine_time(shop.option_machine[option])
        starts.append(hours.moment(hours.worked(np.array(all_there)) + last_batch - shop.option_duration[option]))
    return int(max(starts))


def _operator_calendars(schedule: Schedule, placed: Bools, now: int) -> tuple[Calendar, ...]:
    """Makes each operator absent while they attend placed work.

    An operator leaves other work for what has begun. Before a stint of planned work they take none in that shift.
    """
    shop, stints, planned = schedule.shop, schedule.stints, schedule.has_status(Status.PLANNED)
    absences: dict[int, list[tuple[int, int]]] = {}
    for operation, operator, start, end in stints[placed[stints[:, 0]] & (stints[:, 3] > now)].tolist():
        if planned[operation] and start > now:
            start = int(shop.operator_time(operator).between(now, start + 1)[:, 0].max(initial=now))
        absences.setdefault(operator, []).append((start, end))
    if not absences:
        return shop.operator_calendars
    return tuple(
        replace(calendar, downtime=(*calendar.downtime, *absences[operator])) if operator in absences else calendar
        for operator, calendar in enumerate(shop.operator_calendars or [ALWAYS] * shop.operators)
    )
