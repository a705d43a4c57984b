"""Options that no plan can use, because the hours of their machine or its operators never allow them."""

from collections.abc import Iterator

import numpy as np

from offshop.shop.model import Shop
from offshop.shop.open_time import FAR
from offshop.shop.traits import Trait
from offshop.support.arrays import Ints, offsets
from offshop.support.errors import InputError


def unusable_options(shop: Shop) -> Iterator[tuple[Ints, str]]:
    """Yields such options with the cause. Only weekly hours count, since dated ones can be taken by other work."""
    if not shop.traits & {Trait.CALENDARS, Trait.OPERATORS}:
        return
    by_machine = np.argsort(shop.option_machine, kind="stable")
    first = offsets(np.bincount(shop.option_machine, minlength=shop.machines))
    for machine in np.flatnonzero(np.diff(first)).tolist():
        options, name = by_machine[first[machine] : first[machine + 1]], shop.machine_name(machine)
        own, staffed = shop.machine_time(machine), shop.staffed_time(machine)
        if not staffed.week_work:
            whose = "shares no weekly hours with its operators" if own.week_work else "has no weekly hours"
            yield options, f"machine {name} {whose}"
        elif len(whole := options[shop.option_unbroken[options]]):
            runs, attended = shop.option_duration[whole], shop.option_attended[whole]
            fits_alone = _fits_alone(shop, machine, runs)
            unattended = fits_alone & (attended > 0) & ~_fits(shop, machine, runs, attended)
            for chosen, who in (
                (~fits_alone, "machine {} never works"),
                (unattended, "the operators of {} never work"),
            ):
                if chosen.any():
                    cause = f"it may not pause, and {who.format(name)} that long without a break"
                    yield whole[chosen], f"{cause} in the weekly hours"


def _fits_alone(shop: Shop, machine: int, runs: Ints) -> np.ndarray:
    return runs <= np.diff(shop.machine_time(machine).plain_week()).max()


def _fits(shop: Shop, machine: int, runs: Ints, attended: Ints) -> np.ndarray:
    """Tries each run at the start of each stretch that has operators."""
    own, fits = shop.machine_time(machine), np.zeros(len(runs), bool)
    for start, end in shop.staffed_time(machine).plain_week().tolist():
        is_open = end == FAR or own.worked(start + runs) - own.worked(np.array(start)) == runs
        fits |= (attended <= end - start) & is_open
    return fits


def require_usable(shop: Shop) -> None:
    for options, cause in unusable_options(shop):
        raise InputError(f"{shop.operation_name(shop.option_operation[options[0]])} cannot run: {cause}")
