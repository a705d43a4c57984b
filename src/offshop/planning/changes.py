"""What `replan` returns: a result, and how it differs from the old plan."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.ticks import Moment, user_moments
from offshop.shop import Schedule
from offshop.shop.moves import MoveCosts
from offshop.solving import Result
from offshop.support.arrays import Bools, Ints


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

    moved: list[Move]  # the open work with another machine or start, in the order of the new starts
    rearranged: list[Move]  # the open work with another machine, or another place in its machine's order
    became_late: list[LateJob]  # new jobs included
    begun: int  # operations, as are the next three
    frozen: int
    added: int
    dropped: int

    def figures(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("begun", "frozen", "added", "dropped")}
        lists = {
            name: [row._asdict() for row in getattr(self, name)] for name in ("moved", "rearranged", "became_late")
        }
        return super().figures() | counts | lists


def moves(old: Schedule, new: Schedule, begun: Bools) -> tuple[list[Move], list[Move]]:
    """Lists the open work that has another machine or start, and that which has another machine or place."""
    was_open, order = (old.rank >= 0) & ~begun, new.order()
    differs = was_open & ((new.machine != old.machine) | (new.start != old.start))
    # Where either of two steps could count as the one that moved, it is the one whose start changed more.
    shift = abs(new.start - old.start)
    weight = was_open * (1 + 1 / (2 + shift) / len(shift))
    is_rearranged = was_open & (MoveCosts.of(old, weight).moved(new) | (old.machine < 0))
    return _rows(old, new, order[differs[order]]), _rows(old, new, order[is_rearranged[order]])


def _rows(old: Schedule, new: Schedule, ops: Ints) -> list[Move]:
    shop = new.shop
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
