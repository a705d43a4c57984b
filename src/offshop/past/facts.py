"""What can be known of the past, and the record in which it is put together."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from offshop.shop import Schedule, Shop, Status
from offshop.shop.schedule import NOT_GIVEN
from offshop.support.arrays import Bools, Floats, Ints

__all__ = ["NOT_GIVEN", "Departed", "Facts", "Progress", "Stint", "empty_plan"]

Stint = tuple[int, int, int]  # operator, start and end


class Progress(NamedTuple):
    """One entry for each booking. Times are ticks, and may be negative."""

    operation: Ints
    machine: Ints
    start: Ints
    end: Ints  # NOT_GIVEN while it runs
    remaining: Ints  # or NOT_GIVEN
    pieces: Floats  # made in this booking, or NaN


class Departed(NamedTuple):
    """A row of an old plan whose operation has left the tables. It may have left its machine set up."""

    machine: int
    start: int
    end: int
    was_reported: bool
    family: int
    former_family: int


def empty_plan(shop: Shop) -> Schedule:
    """Returns a plan that lacks every operation."""
    lacking, zero = np.full(shop.operations, -1), np.zeros(shop.operations, np.int64)
    return Schedule(shop, lacking, zero, zero, zero, lacking)


class Facts:
    """A copy of an old plan, in which what has happened is entered. The arrays are those of a schedule."""

    def __init__(self, old: Schedule, now: int) -> None:
        self.old, self.shop, self.now = old, old.shop, now
        self.machine, self.start, self.end = old.machine.copy(), old.start.copy(), old.end.copy()
        self.setup_start = np.minimum(old.setup_start, old.start)
        self.status = np.zeros_like(old.start) if old.status is None else old.status.copy()
        self.work_done = np.zeros_like(old.start) if old.work_done is None else old.work_done.copy()
        self.work_done_at = np.full_like(old.start, NOT_GIVEN) if old.work_done_at is None else old.work_done_at.copy()
        self.stints: dict[int, list[Stint]] = defaultdict(list)
        for operation, operator, start, end in old.stints.tolist():
            self.stints[operation].append((operator, start, end))
        self.left: dict[int, int] = {}  # of running work, where bookings say so
        self.stated: set[int] = set()  # running work whose booking says outright what remains
        self.interrupted: set[int] = set()  # running work that has given up its machine
        self._options = old.options()
        # A row that someone marked by hand may still have its planned times.
        for times, marked in ((self.setup_start, self.begun), (self.start, self.begun), (self.end, self.done)):
            times[marked] = np.minimum(times[marked], now)

    @property
    def begun(self) -> Bools:
        return self.status != Status.PLANNED

    @property
    def done(self) -> Bools:
        return self.status == Status.DONE

    def option(self, operation: int, machine: int | None = None) -> int:
        """Finds the option of an operation on a machine, by default its own; -1 if it has none."""
        shop, machine = self.shop, self.machine[operation] if machine is None else machine
        if machine == self.old.machine[operation]:
            return int(self._options[operation])
        own = range(shop.first_option[operation], shop.first_option[operation + 1])
        return next((option for option in own if shop.option_machine[option] == shop.pool[machine]), -1)

    def duration(self, operation: int) -> int:
        """Finds an operation's run in the tables. On a machine that they do not list for it, its shortest counts."""
        option = self.option(operation)
        return int(self.shop.shortest[operation] if option < 0 else self.shop.option_duration[option])

    def enter(self, operation: int, status: Status, machine: int, start: int, end: int) -> None:
        """Replaces an operation's row. Who attended it is then unknown, unless it went as planned."""
        if (machine, start) != (self.machine[operation], self.start[operation]):
            self.setup_start[operation] = start
            self.stints.pop(operation, None)
        self.cut_stints(operation, end)
        self.status[operation], self.machine[operation] = status, machine
        self.start[operation], self.end[operation] = start, end

    def cut_stints(self, operation: int, time: int) -> None:
        self.stints[operation] = [(who, a, min(b, time)) for who, a, b in self.stints[operation] if a < time]

    def worked(self, operation: int, until: int) -> int:
        """Counts the work that an operation's row gives it by a time, under the present calendars."""
        since, had = self.work_done_at[operation], self.work_done[operation]
        if since == NOT_GIVEN:
            since, had = self.start[operation], 0
        spans = [(start, end) for _, start, end in self.stints[operation]]
        spans.append((max((end for _, end in spans), default=since), until))  # after the last stint it runs alone
        times = self.shop.machine_time(self.machine[operation]).worked(np.clip(spans, since, max(since, until)))
        return int(had + np.maximum(np.diff(times), 0).sum())

    def schedule(self) -> Schedule:
        rows = [(operation, *stint) for operation in sorted(self.stints) for stint in self.stints[operation]]
        is_noted = (self.status == Status.RUNNING) & (self.work_done_at != NOT_GIVEN)
        return Schedule(
            self.shop,
            self.machine,
            self.start,
            self.end,
            self.setup_start,
            np.where(self.begun, np.maximum(self.old.rank, 0), self.old.rank),
            np.array(rows, np.int64).reshape(-1, 4),
            self.status,
            self.old.pinned,
            work_done=self.work_done * is_noted if is_noted.any() else None,
            work_done_at=np.where(is_noted, self.work_done_at, NOT_GIVEN) if is_noted.any() else None,
        )
