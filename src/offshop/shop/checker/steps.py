"""The checker's rules for the order of steps, and for pins."""

import numpy as np

from offshop.shop.checker.evidence import Evidence, Faults, where
from offshop.shop.model import NO_PIN, share_of
from offshop.shop.traits import Trait
from offshop.support.arrays import Bools


def step_order(seen: Evidence) -> Faults:
    """Checks that each operation starts after its release, and after the steps before it and their waits."""
    schedule, shop, text = seen.schedule, seen.shop, seen.text
    before, after = shop.precedence.arcs.T
    ready = schedule.end[before] + shop.wait[before]
    too_soon = schedule.start[after] < ready
    if Trait.TRANSFERS in shop.traits:
        overlapping = too_soon & _may_overlap(seen)
        too_soon &= ~overlapping
        yield from _transfers(seen, overlapping)
    unreleased = schedule.start < shop.earliest
    unreleased[after[too_soon]] = False  # one message is enough
    for op in where(unreleased):
        yield "release", op, f"starts at {text(schedule.start[op])}, before its release at {text(shop.earliest[op])}"
    for arc in where(too_soon):
        op, other = int(after[arc]), before[arc]
        same_job = shop.operation_job[op] == shop.operation_job[other]
        name = f"step {shop.step_name(other)}" if same_job else shop.operation_name(other)
        ends = f"{name} and its wait end" if shop.wait[other] else f"{name} ends"
        yield "precedence", op, f"starts at {text(schedule.start[op])}, before {ends} at {text(ready[arc])}"


def _may_overlap(seen: Evidence) -> Bools:
    """Marks the arcs along which pieces pass early. An oven takes and gives a whole order at once."""
    shop = seen.shop
    piecewise = (shop.batch_size[seen.schedule.machine] == 0) & (seen.run > 0)
    return (shop.arc_transfer > 0) & piecewise[shop.precedence.arcs].all(axis=1)


def _transfers(seen: Evidence, overlapping: Bools) -> Faults:
    schedule, shop = seen.schedule, seen.shop
    before, after = shop.precedence.arcs[overlapping].T
    fixed, wait = shop.option_fixed[seen.options], shop.wait[before]
    per_order = seen.run - fixed
    # The earliest of the steps that follow decides whether enough pieces were done.
    sent = schedule.end.copy()
    np.minimum.at(sent, before, schedule.start[after] - wait)
    short = seen.work_done(sent) < fixed + share_of(per_order, shop.transfer)
    if seen.begun is not None:  # booked work may have been faster, so what is left of it counts
        short &= ~seen.begun | (
            schedule.working_time(sent, schedule.end) > per_order - share_of(per_order, shop.transfer)
        )
    for arc in where(short[before] & (sent[before] == schedule.start[after] - wait)):
        starts = f"starts at {seen.text(schedule.start[after[arc]])}"
        yield (
            "transfer",
            int(after[arc]),
            f"{starts}, before the first pieces of step {shop.step_name(before[arc])} come",
        )
    arrival, end = schedule.worked(
        schedule.machine[after], np.stack((schedule.end[before] + wait, schedule.end[after]))
    )
    for arc in where(end - arrival < np.maximum(share_of(per_order[after], shop.transfer[before]), 1)):
        ends = f"ends at {seen.text(schedule.end[after[arc]])}"
        yield (
            "transfer",
            int(after[arc]),
            f"{ends}, too soon after the last pieces of step {shop.step_name(before[arc])}",
        )


def pins(seen: Evidence) -> Faults:
    """Checks that work on a pinned step begins at its pin."""
    if Trait.PINS in seen.shop.traits:
        pin, start = seen.shop.pin, seen.schedule.start
        for op in where((pin != NO_PIN) & (start != pin)):
            yield "pin", op, f"starts at {seen.text(start[op])}, but is pinned to {seen.text(pin[op])}"
        for op in where((pin != NO_PIN) & (start == pin) & (seen.run > 0) & (seen.work_done(start + 1) == 0)):
            yield "pin", op, f"is pinned to {seen.text(pin[op])}, but its machine is closed or has no operator then"
