"""Collects a source's faults, so that the user can mend them all in one go."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from offshop.shop import InputError

MOST_LISTED = 25
_collected: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


@dataclass
class Faults:
    count: int = 0
    listed: list[str] = field(default_factory=list)

    def add(self, place: str, fault: str, rows: int = 1) -> None:
        """Notes a fault. `rows` is how many rows share it, and `place` names the first."""
        self.count += 1
        if len(self.listed) < MOST_LISTED:
            others = f" (and in {rows - 1:,} more row{'s' if rows > 2 else ''})" if rows > 1 else ""
            self.listed.append(f"{place}: {fault}{others}")

    def raise_if_any(self) -> None:
        if self.count == 1:
            raise InputError(self.listed[0])
        if self.count:
            rest = [f"and {self.count - MOST_LISTED:,} more"] if self.count > MOST_LISTED else []
            raise InputError("\n  ".join([f"{self.count:,} faults:", *self.listed, *rest]))


def warn(place: str, remark: str) -> None:
    """Points out something that cannot change the plan."""
    message = f"{place}: {remark}"
    if (collected := _collected.get()) is not None:
        collected.append(message)
    warnings.warn(message, stacklevel=2)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Keeps the warnings that the block gives, besides giving them."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
