"""Keeping the near future as it was planned."""

from contextlib import suppress

import numpy as np

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.past import Remainder, remainder
from offshop.planning.repairing import back_in_service
from offshop.search.priorities.pins import pinned_work
from offshop.shop import InputError, Schedule, Trait, violations
from offshop.shop.open_time import FAR
from offshop.support.arrays import Bools


def after_frozen_work(rest: Remainder, now: int, freeze: int) -> Remainder | Schedule:
    """Places the work that was to start within so much working time, on its old machines and in its old order.

    Returns what then remains, or the whole plan if nothing does. The window shrinks until it leaves room for the pins.
    """
    if not freeze:
        return rest
    old, shop = rest.cut(rest.whole), rest.shop
    if has_pins := Trait.PINS in shop.traits:
        pinned_work(shop)
    while freeze and (frozen := _frozen(old, now, freeze)).any():
        rows = np.flatnonzero(frozen)
        options, part = old.options(), old.part(rows)
        placed = timed(shop, options[rows[part.shop.option_operation[decisions_in_time_order(part)]]])
        freeze //= 2
        if has_pins and violations(placed.part(rows)):
            continue
        if frozen.all():
            return rest.joined(placed)
        later = remainder(placed, frozen, now)
        with suppress(InputError):
            if Trait.PINS in later.shop.traits:
                pinned_work(later.shop)
            whole = Remainder(shop, rest.operations[rows], rest.whole).joined(placed.part(rows))
            return Remainder(later.shop, rest.operations[later.operations], whole)
    return rest


def _frozen(old: Schedule, now: int, freeze: int) -> Bools:
    """Marks the work in the window and what comes before it, except what cannot run there."""
    shop, machine = old.shop, old.machine.tolist()
    limit = np.array([shop.regular_time(one).after_work(now, freeze) for one in range(shop.machines)])[old.machine]
    can_run = (
        (old.options() >= 0) & (back_in_service(old, now) == -FAR) & (shop.earliest <= np.maximum(limit, old.start))
    )
    frozen, order = can_run & (old.start < limit), shop.precedence.repaired(old.order()).tolist()
    in_line, started = (~shop.unlimited).tolist(), set()
    for operation in reversed(order):
        if frozen[operation] or machine[operation] in started:
            frozen[operation] = frozen[shop.precedence.before(operation)] = True
            started |= {machine[operation]} if in_line[machine[operation]] else set()
    for operation in order:
        frozen[operation] = frozen[operation] and can_run[operation] and frozen[shop.precedence.before(operation)].all()
    return frozen
