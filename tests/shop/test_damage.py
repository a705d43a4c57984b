"""The checker on feasible plans of mixed shops, after one thing is changed that makes them infeasible."""

from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
from shops import random_works

import offshop
from offshop.shop import NO_PIN, Calendar, violations


@cache
def feasible_plans():
    return [offshop.solve(random_works(seed, jobs=10), rule="random", seed=seed).schedule for seed in range(60)]


def changed(values, index, value):
    values = np.array(values)
    values[index] = value
    return values


def in_shop(plan, **changes):
    return replace(plan, shop=replace(plan.shop, **changes))


def lasting(plan):
    """The operations that take time, and are in no oven."""
    return np.flatnonzero((plan.end > plan.start) & (plan.shop.batch_size[plan.machine] == 0))


def arcs_without_transfer(plan):
    return plan.shop.precedence.arcs[plan.shop.arc_transfer == 0]


def load_mates(plan):
    return np.flatnonzero(~plan.turns().opens_turn)


def with_downtime(calendars, count, owners, tick):
    calendars = calendars or (Calendar(),) * count
    return tuple(
        replace(one, downtime=(*one.downtime, (tick, tick + 1))) if at in owners else one
        for at, one in enumerate(calendars)
    )


def end_too_soon(plan):
    for op in lasting(plan):
        yield replace(plan, end=changed(plan.end, op, plan.end[op] - 1))


def machine_down_during_a_run(plan):
    shop = plan.shop
    for op in lasting(plan):
        pool = np.flatnonzero(shop.pool == shop.pool[plan.machine[op]])
        yield in_shop(plan, calendars=with_downtime(shop.calendars, shop.machines, pool, plan.end[op] - 1))


def released_later(plan):
    for op in range(plan.shop.operations):
        yield in_shop(plan, step_release=changed(plan.shop.step_release, op, plan.start[op] + 1))


def longer_wait(plan):
    for before, after in arcs_without_transfer(plan):
        yield in_shop(plan, wait=changed(plan.shop.wait, before, plan.start[after] - plan.end[before] + 1))


def component_ends_too_late(plan):
    first, last = plan.start.argmin(), plan.end.argmax()
    if not len(plan.shop.arcs) and plan.shop.operation_job[first] != plan.shop.operation_job[last]:
        yield in_shop(plan, arcs=[[last, first]])


def no_transfer_batch(plan):
    for before, after in plan.shop.precedence.arcs:
        if plan.start[after] < plan.end[before]:
            yield in_shop(plan, transfer=changed(plan.shop.transfer, before, 0))


def larger_transfer_batch(plan):
    for before, after in plan.shop.precedence.arcs:
        if plan.start[after] < plan.end[before]:
            yield in_shop(plan, transfer=changed(plan.shop.transfer, before, 1))


def may_not_pause(plan):
    for op in lasting(plan):
        if plan.end[op] - plan.start[op] > plan.shop.option_duration[plan.options()[op]]:
            yield in_shop(plan, unbroken=changed(plan.shop.unbroken, op, True))


def longer_setup(plan):
    for op, option in enumerate(plan.options()):
        longer = plan.start[op] + 1 if plan.setup_start[op] == plan.start[op] else plan.turns().setup[op] + 1
        yield in_shop(plan, option_setup=changed(plan.shop.option_setup, option, longer))


def capacity_of_one(plan):
    for machine in np.flatnonzero(plan.shop.unlimited):
        own = plan.order()[plan.machine[plan.order()] == machine]
        if (plan.start[own[1:]] < plan.end[own[:-1]]).any():
            yield in_shop(plan, unlimited=changed(plan.shop.unlimited, machine, False))


def smaller_oven(plan):
    for op in load_mates(plan):
        yield in_shop(plan, batch_size=changed(plan.shop.batch_size, plan.machine[op], 1))


def mixed_load(plan):
    for op in load_mates(plan):
        yield in_shop(plan, family=changed(plan.shop.family, op, (plan.shop.family[op] + 1) % 3))


def pinned_elsewhere(plan):
    for op in range(plan.shop.operations):
        yield in_shop(plan, pin=changed(np.full(plan.shop.operations, NO_PIN), op, plan.start[op] + 1))


def stint_missing(plan):
    for row in range(len(plan.stints)):
        yield replace(plan, stints=np.delete(plan.stints, row, axis=0))


def operator_absent(plan):
    shop = plan.shop
    for _, operator, start, _ in plan.stints:
        yield in_shop(
            plan, operator_calendars=with_downtime(shop.operator_calendars, shop.operators, [operator], start)
        )


def operator_without_the_skill(plan):
    for row, operation in enumerate(plan.stints[:, 0]):
        for other in np.flatnonzero(~plan.shop.skills[:, plan.machine[operation]]):
            yield replace(plan, stints=changed(plan.stints, (row, 1), other))


def operator_in_two_places(plan):
    for row, (operation, operator, start, end) in enumerate(plan.stints):
        for _, other, other_start, other_end in plan.stints:
            is_able = other != operator and plan.shop.skills[other, plan.machine[operation]]
            if is_able and other_start <= start and end <= other_end:
                yield replace(plan, stints=changed(plan.stints, (row, 1), other))


DAMAGES = {
    end_too_soon: {"duration", "operator"},
    machine_down_during_a_run: {"duration", "operator"},
    released_later: {"release"},
    longer_wait: {"precedence"},
    component_ends_too_late: {"precedence"},
    no_transfer_batch: {"precedence"},
    larger_transfer_batch: {"transfer"},
    may_not_pause: {"pause"},
    longer_setup: {"setup", "operator"},
    capacity_of_one: {"overlap"},
    smaller_oven: {"load"},
    mixed_load: {"load"},
    pinned_elsewhere: {"pin"},
    stint_missing: {"operator"},
    operator_absent: {"operator"},
    operator_without_the_skill: {"operator"},
    operator_in_two_places: {"operator"},
}


@pytest.mark.parametrize("damage", DAMAGES, ids=lambda damage: damage.__name__)
def test_each_kind_of_damage_is_caught_and_named(damage):
    damaged = [one for plan in feasible_plans() for one in islice(damage(plan), 2)]
    assert len(damaged) >= 5
    for plan in damaged[:30]:
        assert {found.kind for found in violations(plan)} & DAMAGES[damage]
