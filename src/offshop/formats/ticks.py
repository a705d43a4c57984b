"""From ticks to the times that the user sees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from offshop.shop import Clock
from offshop.shop.arrays import Ints


def user_lengths(clock: Clock, ticks: Ints) -> list[Any]:
    return ticks.tolist() if clock.scale == 1 else [clock.units(tick) for tick in ticks.tolist()]


def user_moments(clock: Clock, ticks: Ints) -> list[Any]:
    """Numbers, or datetimes where the clock has an origin."""
    return user_lengths(clock, ticks) if clock.origin is None else _instants(clock, ticks).tolist()


def written_moments(clock: Clock, ticks: Ints) -> list[Any]:
    """Numbers, or dates as text that is no longer than it has to be."""
    if clock.origin is None or not len(ticks):
        return user_lengths(clock, ticks)
    instants = _instants(clock, ticks)
    unit: Any = next(unit for unit in ("m", "s", "us") if (instants.astype(f"M8[{unit}]") == instants).all())
    return [text.replace("T", " ") for text in np.datetime_as_string(instants, unit).tolist()]


def _instants(clock: Clock, ticks: Ints) -> NDArray[np.datetime64]:
    clock.moment(ticks.max(initial=0))  # refuses a time that no date can express
    minutes, rest = np.divmod(ticks, clock.scale)
    microseconds = minutes * 60_000_000 + rest * 60_000_000 // clock.scale
    return np.datetime64(clock.origin, "us") + microseconds.astype("m8[us]")
