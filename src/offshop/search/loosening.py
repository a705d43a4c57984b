"""A simpler likeness of a shop, which the searches on graphs can time. Its plan guides the search on lists."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from offshop.dispatch.compiling import Records
from offshop.dispatch.shop_arrays import floor_of
from offshop.search.prices.pricing import Assumptions
from offshop.shop import Labels, Shop, Trait
from offshop.shop.model import ARRAY_FIELDS

LOOSENED = frozenset({Trait.OPERATORS, Trait.OVENS, Trait.PINS, Trait.TRANSFERS})
PIN_WEIGHT = 20  # over that of the most important order
_DROPPED: dict[str, Any] = dict.fromkeys("skills operator_calendars transfer option_fixed batch_size pin".split(), ())

_loosened: WeakKeyDictionary[Shop, Shop] = WeakKeyDictionary()


def loosened(shop: Shop) -> Shop:
    """Returns the shop without operators or transfer batches, with ovens as quick machines and pins as due dates.

    Its operations and machines keep their numbers.
    """
    if shop not in _loosened:
        in_a_load = np.maximum(Assumptions().oven_fill * shop.batch_size, 1)[shop.option_machine]
        duration = np.ceil(shop.option_duration / in_a_load).astype(np.int64)
        wait = shop.wait + shop.shortest - np.minimum.reduceat(duration, shop.first_option[:-1])
        # A wait that nothing follows changes no plan, but spares compiling the simulator's basic form too.
        wait[shop.precedence.order[-1]] = 1
        loose = replace(shop, option_duration=duration, wait=wait, labels=Labels(), **_DROPPED)
        _loosened[shop] = _due_at_pins(loose, floor_of(shop).extras.pins) if Trait.PINS in shop.traits else loose
    return _loosened[shop]


def _due_at_pins(shop: Shop, pins: Records) -> Shop:
    """Cuts each job after a pinned step, which is released at its pin and is due, with great weight, at its end."""
    first = np.union1d(shop.first_operation, pins["operation"] + 1)
    job, pinned_job = shop.operation_job[first[:-1]], np.searchsorted(first, pins["operation"], side="right") - 1
    due, weight, release = shop.due[job], shop.weight[job], np.array(shop.step_release)
    due[pinned_job], release[pins["operation"]] = pins["end"], pins["start"]
    weight[pinned_job] = min(PIN_WEIGHT * shop.weight.max(), ARRAY_FIELDS["weight"].high)
    cut = first[:-1][shop.precedence.chained[first[:-1]]]
    kept = np.union1d(np.flatnonzero(~np.isin(shop.option_operation, pins["operation"])), pins["option"])
    arcs = np.concatenate((shop.arcs, np.column_stack((cut - 1, cut))))
    return shop.with_options(
        kept, first_operation=first, release=shop.release[job], due=due, weight=weight, step_release=release, arcs=arcs
    )
