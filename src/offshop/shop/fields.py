"""How an array of `Shop` is described. Validation, cutting, rescaling and storage all work from these descriptions."""

from dataclasses import field
from typing import Any, Literal, NamedTuple

import numpy as np

from offshop.support.errors import InputError, require_range
from offshop.support.limits import MAX_TICKS

# What an array has one entry for. An array without an axis has a shape and checks of its own.
Axis = Literal["jobs", "operations", "options", "machines"] | None


class ArrayField(NamedTuple):
    axis: Axis
    default: float = 0
    low: float = 0
    high: float = MAX_TICKS
    is_time: bool = False  # in ticks, except where it holds a default that means "none"
    dtype: Any = np.int64

    def checked(self, name: str, given: Any, shape: tuple[int, ...]) -> np.ndarray:
        """Returns a validated, read-only copy, since compiled code checks no index. No values mean the default."""
        given = np.asarray(given)
        if given.size == 0:
            return self._filled(shape)
        if given.shape != shape:
            raise InputError(f"{name} must have shape {shape}, not {given.shape}")
        lowest, highest = given.min(), given.max()
        require_range(name, lowest, self.low, self.high)
        require_range(name, highest, self.low, self.high)
        if self.axis and lowest == highest == self.default:
            return self._filled(shape)
        values = given.astype(self.dtype)
        if given.dtype != self.dtype and (values != given).any():
            raise InputError(f"{name} must hold whole numbers, not {given[values != given][0]}")
        values.flags.writeable = False
        return values

    def _filled(self, shape: tuple[int, ...]) -> np.ndarray:
        """Repeats the default in a view of one value, so that an unused constraint takes no memory."""
        return np.ndarray(shape, self.dtype, np.array(self.default, self.dtype).tobytes(), strides=(0,) * len(shape))


def is_default(values: np.ndarray) -> bool:
    """Tells, without a pass over it, whether an array of a shop holds only its default."""
    return values.size == 0 or not any(values.strides)


def array(axis: Axis, required: bool = False, **description: Any) -> Any:
    """Declares an array of `Shop`."""
    metadata = {"array": ArrayField(axis, **description)}
    return field(metadata=metadata) if required else field(default=(), metadata=metadata)


def flags(axis: Axis, default: bool = False) -> Any:
    return array(axis, default=default, high=1, dtype=np.bool_)
