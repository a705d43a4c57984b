"""From the numbers of an instance to a shop, whatever their layout was."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.shop import Clock, InputError, Labels, Shop
from offshop.support.arrays import Bools, Floats, Ints, offsets, owners
from offshop.support.limits import MAX_OPERATIONS, MAX_OPTIONS, MAX_TICKS

MAX_DECIMALS = 6
Blame = Callable[[int, str], InputError]  # an error from a job and its fault


class Route(NamedTuple):
    """A job as it was written."""

    options: list[int]  # how many each operation has
    machine: Floats
    duration: Floats


def routes_shop(
    routes: list[Route], machines: int, base: int, name: str, blame_machine: Blame, blame_duration: Blame
) -> Shop:
    """Builds a shop from routes. Machines count from `base`, the dialect's own, unless the numbers show otherwise."""
    first_operation = offsets([len(route.options) for route in routes])
    first_option = offsets([count for route in routes for count in route.options])
    machine = np.concatenate([route.machine for route in routes])
    duration = np.concatenate([route.duration for route in routes])
    job_options = first_option[first_operation]

    def refuse(wrong: Bools, values: Floats, blame: Blame, fault: str) -> None:
        if wrong.any():
            option = wrong.argmax()
            job = int(np.searchsorted(job_options, option, side="right")) - 1
            raise blame(job, fault.format(f"{values[option]:.15g}"))

    if first_operation[-1] > MAX_OPERATIONS or len(machine) > MAX_OPTIONS:
        raise blame_machine(-1, f"more than {MAX_OPERATIONS:,} operations or {MAX_OPTIONS:,} options")
    zeros, lasts = np.count_nonzero(machine == 0), np.count_nonzero(machine == machines)
    if zeros != lasts:
        base = int(lasts > zeros)
    known = (machine >= base) & (machine < base + machines) & (machine == np.floor(machine))
    refuse(~known, machine, blame_machine, f"machine {{}} is not one of {base} to {base + machines - 1}")
    index = machine.astype(np.int64) - base
    refuse(
        _repeats(owners(first_option) * machines + index),
        machine,
        blame_machine,
        "an operation lists machine {} twice",
    )

    refuse(duration < 0, duration, blame_duration, "the duration {} is negative")
    refuse(
        ~(duration <= MAX_TICKS),
        duration,
        blame_duration,
        f"the duration {{}} is not within 0 to {MAX_TICKS:,}",
    )
    for scale in (10**decimals for decimals in range(MAX_DECIMALS + 1)):
        ticks = np.rint(duration * scale)
        if not (inexact := ticks / scale != duration).any():
            break
    refuse(inexact, duration, blame_duration, f"the duration {{}} has more than {MAX_DECIMALS} decimals")
    refuse(
        ticks > MAX_TICKS,
        duration,
        blame_duration,
        f"the duration {{}} is too long to count in steps of 1/{scale}",
    )
    labels = Labels(machines=tuple(str(base + number) for number in range(machines)))
    return Shop(
        first_operation,
        first_option,
        index,
        ticks.astype(np.int64),
        machines,
        name,
        labels=labels,
        clock=Clock(scale),
    )


def _repeats(keys: Ints) -> Bools:
    order = np.argsort(keys, kind="stable")
    repeats = np.zeros(len(keys), bool)
    repeats[order[1:]] = keys[order[1:]] == keys[order[:-1]]
    return repeats
