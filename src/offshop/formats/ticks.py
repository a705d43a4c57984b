"""From ticks to the times that the user sees, and to finer ticks."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from offshop.shop import Clock
from offshop.support.arrays import Ints

Moment = datetime | float  # as the user sees it


def user_lengths(clock: Clock, ticks: Ints) -> list[Any]:
    return ticks.tolist() if clock.scale == 1 else [clock.units(tick) for tick in ticks.tolist()]


def user_moments(clock: Clock, ticks: Ints) -> list[Any]:
    """Returns numbers, or datetimes where the clock has an origin. They carry its zone, if it has one."""
    if clock.origin and clock.zone:
        return [moment.replace(tzinfo=ZoneInfo(clock.zone)) for moment in _wall_times(clock, ticks)]
    return user_lengths(clock, ticks) if clock.origin is None else _instants(clock, ticks).tolist()


def written_moments(clock: Clock, ticks: Ints) -> list[Any]:
    """Numbers, or dates as text that is no longer than it has to be. Only a repeated hour shows its offset."""
    if clock.origin is None or not len(ticks):
        return user_lengths(clock, ticks)
    walls = _wall_times(clock, ticks) if clock.zone else []
    instants = np.array(walls, "M8[us]") if walls else _instants(clock, ticks)
    unit: Any = next(unit for unit in ("m", "s", "us") if (instants.astype(f"M8[{unit}]") == instants).all())
    texts = [text.replace("T", " ") for text in np.datetime_as_string(instants, unit).tolist()]
    for at, wall in enumerate(walls):
        if clock.unmistakable(wall).tzinfo:
            texts[at] = clock.text(ticks[at])
    return texts


def _wall_times(clock: Clock, ticks: Ints) -> list[datetime]:
    moments: dict[int, Any] = {tick: clock.moment(tick) for tick in set(ticks.tolist())}
    return [moments[tick] for tick in ticks.tolist()]


def _instants(clock: Clock, ticks: Ints) -> NDArray[np.datetime64]:
    clock.moment(ticks.max(initial=0))  # refuses a time that no date can express
    minutes, rest = np.divmod(ticks, clock.scale)
    microseconds = minutes * 60_000_000 + rest * 60_000_000 // clock.scale
    return np.datetime64(clock.origin, "us") + microseconds.astype("m8[us]")
