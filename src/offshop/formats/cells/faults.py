"""Collects a source's faults, so that the user can mend them all in one go."""

import warnings
from dataclasses import dataclass, field

from offshop.shop import InputError

MOST_LISTED = 25


@dataclass
class Faults:
    count: int = 0
    listed: list[str] = field(default_factory=list)

    def add(self, place: str, fault: str, rows: int = 1) -> None:
        """`rows` is how many rows share the fault; `place` names the first."""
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
    warnings.warn(f"{place}: {remark}", stacklevel=2)
