"""The compiled simulator against the plain one, on shops that mix all the constraints."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from plain import PlainSimulator
from shops import random_works, with_pins

from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import Choice, follow_rule
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import new_state
from offshop.dispatch.timing import decisions_of, schedule_of, timed
from offshop.shop import Clock, Trait, violations

# The clocks go forward, or back, during the first night.
CLOCKS = [Clock(), *(Clock(1, datetime(2027, *day, 6), "Europe/Berlin") for day in ((3, 27), (10, 30)))]


def works(seed, traits=None):
    return replace(random_works(seed, traits, jobs=6, steps=4, longest=200), clock=CLOCKS[max(seed % 8 - 5, 0)])


def random_decisions(shop, seed):
    rng = np.random.default_rng(seed)
    options = rng.integers(shop.first_option[:-1], shop.first_option[1:])
    return options[shop.precedence.repaired(rng.permutation(shop.operations))]


def assert_plain_agrees(schedule, decisions):
    plain, unpinned = PlainSimulator(schedule.shop, schedule), np.flatnonzero(schedule.shop.pin < 0)
    for option in decisions:
        plain.step(option)
    turns = [plain.turn[operation] for operation in range(schedule.shop.operations)]
    found = np.column_stack((schedule.machine, schedule.start, schedule.end))
    assert found.tolist() == [[turn.machine, turn.start, turn.end] for turn in turns]
    assert schedule.setup_start[unpinned].tolist() == [turns[operation].begin for operation in unpinned]
    assert {*map(tuple, schedule.stints[:, 1:].tolist())} == {stint for turn in turns for stint in turn.stints}


@pytest.mark.parametrize("seed", range(80))
def test_any_decisions_are_timed_as_by_the_plain_simulator(seed):
    shop = works(seed)
    decisions = random_decisions(shop, seed)
    schedule = timed(shop, decisions)
    assert_plain_agrees(schedule, decisions)
    assert violations(schedule) == []


@pytest.mark.parametrize("seed", range(40))
def test_work_goes_around_pins_as_in_the_plain_simulator(seed):
    shop = works(seed)
    if shop.operators:  # how long operators are kept free for a changeover that may never come is a free choice
        shop = replace(shop, setups=0 * shop.setups)
    shop = with_pins(timed(shop, random_decisions(shop, seed)), seed)
    decisions = random_decisions(shop, seed + 1)
    assert_plain_agrees(timed(shop, decisions), decisions)


@pytest.mark.parametrize("seed", range(40))
def test_the_dispatcher_places_work_as_the_plain_simulator_does(seed):
    shop = works(seed + 1000)
    state = new_state(floor_of(shop), 1 + seed % 4 * 3)
    placed = rule_dispatcher(shop, "random", Choice(seed % 3 / 2, noise=1.0), state).run(stream(seed))
    schedule = schedule_of(shop, placed)
    assert (placed["start"].tolist(), placed["end"].tolist()) == (schedule.start.tolist(), schedule.end.tolist())
    assert_plain_agrees(schedule, decisions_of(placed))


@pytest.mark.parametrize("seed", range(12))
def test_the_dispatcher_offers_exactly_the_work_that_can_begin_first(seed):
    shop = works(seed, set(Trait) - {Trait.TWINS, Trait.OVENS})
    floor, choice = floor_of(shop), Choice(0.0, noise=1.0)
    state = new_state(floor, shop.operations)
    placed = rule_dispatcher(shop, "random", choice, state).run(stream(seed)).copy()
    plain, chance = PlainSimulator(shop, schedule_of(shop, placed)), stream(seed)
    for rank, option in enumerate(decisions_of(placed)):
        follow_rule(floor, state, choice, chance, rank, rank + 1)
        assert set(state.candidates["option"][: state.totals["candidates"][0]].tolist()) == plain.non_delay()
        plain.step(option)
