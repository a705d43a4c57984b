"""Shops and the decisions of their schedules. No features are stored, so data outlives any encoder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from offshop.shop import Criterion, InputError, Shop
from offshop.shop.fields import is_default
from offshop.shop.model import ARRAY_FIELDS
from offshop.support.files import PathLike


def shop_digest(shop: Shop) -> bytes:
    """Returns a digest of all that decides a shop's schedules, which its names do not."""
    clock = shop.clock
    # Shifts follow the wall clock, so with a zone they depend on the date.
    times = (shop.calendars, shop.operator_calendars, int(clock.scale), clock.zone, clock.zone and clock.origin)
    digest = hashlib.sha256(repr((int(shop.machines), times)).encode())
    for name in ARRAY_FIELDS:
        if not is_default(values := getattr(shop, name)):
            digest.update(f"{name}{values.shape}".encode() + values.tobytes())
    return digest.digest()


@dataclass(frozen=True, eq=False)
class Log:
    """The schedules of one shop."""

    shop: Shop
    decisions: NDArray[np.int32]  # (schedules, operations): options, in the order of their scheduling
    sources: tuple[str, ...]  # who made each schedule

    def __post_init__(self) -> None:
        """Checks that each schedule takes every operation once, in job order, since compiled code checks no index."""
        shop, decisions = self.shop, self.decisions
        if decisions.shape != (len(self.sources), shop.operations) or not self.sources:
            raise InputError(f"{shop!r} needs schedules of {shop.operations} decisions, each with a source")
        if decisions.min() < 0 or decisions.max() >= shop.options:
            raise InputError(f"a schedule of {shop!r} uses an option that the shop lacks")
        rank = np.full(decisions.shape, -1)
        np.put_along_axis(rank, shop.option_operation[decisions], np.arange(shop.operations), axis=1)
        before, after = shop.precedence.arcs.T
        if rank.min() < 0 or (rank[:, after] < rank[:, before]).any():
            raise InputError(f"a schedule of {shop!r} does not take each operation once, in job order")


@dataclass(frozen=True, eq=False)
class Dataset:
    logs: Sequence[Log] = field(repr=False)
    objective: Criterion = "makespan"
    origin: dict[str, Any] = field(default_factory=dict)  # how it was made

    def __post_init__(self) -> None:
        if not self.logs:
            raise InputError("a dataset needs at least one schedule")

    @property
    def shops(self) -> list[Shop]:
        return [log.shop for log in self.logs]

    @property
    def schedules(self) -> int:
        return sum(len(log.sources) for log in self.logs)

    @property
    def decisions(self) -> int:
        return sum(log.decisions.size for log in self.logs)

    def fingerprint(self) -> str:
        """Returns a digest of all that a learner sees."""
        digest = hashlib.sha256()
        for log in self.logs:
            digest.update(log.decisions.tobytes() + shop_digest(log.shop))
        return digest.hexdigest()[:16]

    def save(self, path: PathLike) -> None:
        from offshop.data.storage import write_dataset

        write_dataset(self, path)

    @classmethod
    def load(cls, *sources: "PathLike | Dataset") -> "Dataset":
        """Loads one dataset, or joins several."""
        from offshop.data.storage import read_dataset

        parts = [source if isinstance(source, Dataset) else read_dataset(source) for source in sources]
        if len(parts) == 1:
            return parts[0]
        objective: Criterion = "tardiness" if all(part.objective == "tardiness" for part in parts) else "makespan"
        return cls(
            [log for part in parts for log in part.logs],
            objective,
            {"parts": [part.origin for part in parts]},
        )
