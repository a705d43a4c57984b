"""Making any schedule reach its pins in time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from offshop.dispatch.costs import costs_of
from offshop.dispatch.pins import pin_error
from offshop.dispatch.random import stream
from offshop.dispatch.shop_arrays import build_floor, floor_of
from offshop.dispatch.timing import timed
from offshop.search.priorities.evaluation import MISSED_PIN
from offshop.search.priorities.shifting import Shifter
from offshop.shop import NO_DUE, NO_PIN, InputError, Objective, Schedule, Shop, Trait, violations
from offshop.support.arrays import Ints, members

MOST_PLACEMENTS = 20_000_000  # in the search for a way to the pins, which takes a second or two
ROUNDS = 20
ATTEMPTS = 12  # at choosing machines for the pins that name none

_found: WeakKeyDictionary[Shop, tuple[Ints, Ints]] = WeakKeyDictionary()
_ways_pinned: WeakKeyDictionary[Shop, Shop] = WeakKeyDictionary()


def misses_a_pin(schedule: Schedule) -> bool:
    """The simulator always gives a pinned step its time, so a miss shows as a step before it that ends too late."""
    return Trait.PINS in schedule.shop.traits and bool(violations(schedule))


def around_pins(shop: Shop, dispatch: Callable[[Shop], Schedule | None]) -> Schedule | None:
    """Dispatches a shop. If that misses a pin, it dispatches again with the steps before all pins pinned as well."""
    first = dispatch(shop)
    if first is None or not misses_a_pin(first):
        return first
    with suppress(InputError):  # reserving can fail where placing did not
        again = dispatch(_with_ways_pinned(shop))
        if again is None or not misses_a_pin(again := replace(again, shop=shop)):
            return again
    return keeping_pins(first)


def _with_ways_pinned(shop: Shop) -> Shop:
    if shop not in _ways_pinned:
        decisions, pin = pinned_work(shop)[0], np.array(shop.pin)
        operations = shop.option_operation[decisions]
        pin[operations] = timed(shop, decisions).start[operations]
        others = np.flatnonzero(~np.isin(shop.option_operation, operations))
        _ways_pinned[shop] = shop.with_options(np.union1d(others, decisions), pin=pin)
    return _ways_pinned[shop]


def keeping_pins(schedule: Schedule) -> Schedule:
    """Returns the schedule or, if it misses a pin, one in which the work that leads to pins has enough priority.

    This always succeeds, but leaves machines idle.
    """
    if not misses_a_pin(schedule):
        return schedule
    shop, options, turn = schedule.shop, schedule.options(), schedule.setup_start.astype(float)
    decisions, starts = pinned_work(shop)
    urgent, lead = shop.option_operation[decisions], floor_of(shop).unit / 4
    options[urgent] = decisions
    while misses_a_pin(schedule):
        # In the end all of it comes first, as it did when it was found.
        turn[urgent] = np.maximum.accumulate(starts) - lead
        rank = schedule.rank.copy() if lead < 1 else np.zeros(shop.operations, np.int64)
        rank[urgent] = np.arange(-len(urgent), 0)
        schedule, lead = timed(shop, options[shop.precedence.repaired(np.lexsort((rank, turn)))]), 2 * lead
    return schedule


def pinned_work(shop: Shop) -> tuple[Ints, Ints]:
    """Finds decisions for the pinned steps and all that comes before them, with their starts, or says why not.

    This settles the machines of pins that name none, so it comes before any other use of the shop's floor.
    """
    if shop not in _found:
        has_choice = ((np.diff(shop.first_option) > 1) & (shop.pin != NO_PIN)).any() or Trait.TWINS in shop.traits
        errors = []
        for attempt in range(ATTEMPTS if has_choice else 1):
            try:
                _found[shop] = _way_to_pins(shop, attempt, MOST_PLACEMENTS // (1 + ATTEMPTS * bool(attempt)))
                break
            except InputError as error:
                errors.append(error)
        else:
            raise errors[0]
    return _found[shop]


def _way_to_pins(shop: Shop, attempt: int, placements: int) -> tuple[Ints, Ints]:
    build_floor(shop, attempt)
    pinned_end = np.where(shop.pin == NO_PIN, NO_DUE, shop.pin + shop.shortest)
    latest_end = -shop.precedence.backward(-pinned_end, shop.arc_lengths(shop.shortest, shop.wait))
    operations = np.flatnonzero(latest_end < NO_DUE // 2)
    part = shop.part(operations)
    build_floor(part, attempt)
    by_urgency = np.argsort((latest_end - shop.shortest)[operations], kind="stable")
    schedule = _search(part, part.precedence.repaired(by_urgency), placements)
    for fault in violations(schedule):
        assert fault.operation is not None
        cause = fault.message.removeprefix(part.operation_name(fault.operation))
        raise pin_error(part, fault.operation, f"even with the steps before it done first, it{cause}")
    order = np.argsort(schedule.rank)
    decisions = members(shop.first_option, operations)[schedule.options()[order]]
    return decisions, schedule.setup_start[order]


def _search(part: Shop, order: Ints, placements: int) -> Schedule:
    fastest = np.lexsort((part.option_duration + part.option_setup, part.option_operation))[part.first_option[:-1]]
    decisions, floor = fastest[order], floor_of(part)
    shifter, costs = Shifter(floor), costs_of(Objective(makespan=1), part)
    costs[0] = 0  # so that only missed pins count
    moves = min(placements // ROUNDS // part.operations, 50 * part.options) + 1
    for number in range(ROUNDS):
        if not misses_a_pin(schedule := timed(part, decisions)):
            return schedule
        temperature = MISSED_PIN * floor.unit * 0.5 ** (number % 10)
        decisions = shifter.walk(decisions, costs, temperature, stream(number), moves, lambda: False).best
    return timed(part, decisions)
