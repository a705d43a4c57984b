"""What `replan` returns: a result, and how it differs from the old plan."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.ticks import user_moments
from offshop.shop import Schedule
from offshop.solving import Result
from offshop.support.arrays import Bools

Moment = datetime | float


class Move(NamedTuple):
    job: str
    step: str
    old_machine: str | None  # None where the shop no longer has it
    machine: str
    old_start: Moment
    start: Moment


class LateJob(NamedTuple):
    job: str
    due: Moment
    end: Moment


@dataclass(frozen=True, kw_only=True)
class Replan(Result):
    """Figures are those of the whole plan. The bound holds for plans that keep what is begun or frozen."""

    moved: list[Move]  # of the work that has not begun, in the order of the new starts
    became_late: list[LateJob]  # new jobs included
    begun: int  # operations, as are the next three
    frozen: int
    added: int
    dropped: int

    def figures(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("begun", "frozen", "added", "dropped")}
        lists = {name: [row._asdict() for row in getattr(self, name)] for name in ("moved", "became_late")}
        return super().figures() | counts | lists


def has_moved(old: Schedule, new: Schedule) -> Bools:
    return (old.rank >= 0) & ((new.machine != old.machine) | (new.start != old.start))


def moves(old: Schedule, new: Schedule, begun: Bools) -> list[Move]:
    shop, order = new.shop, new.order()
    ops = order[(has_moved(old, new) & ~begun)[order]]
    shared = {shop.machine_name(machine) for machine, station in enumerate(shop.stations) if station > 1}
    names: list[Any] = [
        f"{name} #{station}" if (name := shop.machine_name(machine)) in shared else name
        for machine, station in enumerate(shop.stations)
    ]
    names.append(None)  # for machine -1
    return list(
        map(
            Move,
            map(shop.job_name, shop.operation_job[ops].tolist()),
            map(shop.step_name, ops.tolist()),
            (names[machine] for machine in old.machine[ops].tolist()),
            (names[machine] for machine in new.machine[ops].tolist()),
            user_moments(shop.clock, old.start[ops]),
            user_moments(shop.clock, new.start[ops]),
        )
    )


def newly_late(old: Schedule, new: Schedule) -> list[LateJob]:
    shop = new.shop
    past_due = (old.rank >= 0) & (old.end > shop.due[shop.operation_job])
    was_late = np.logical_or.reduceat(past_due, shop.first_operation[:-1])
    return [
        LateJob(shop.job_name(job), shop.clock.moment(shop.due[job]), shop.clock.moment(new.completion[job]))
        for job in np.flatnonzero((new.lateness > 0) & ~was_late).tolist()
    ]
