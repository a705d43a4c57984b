"""Shops that are built from names, or made from other shops."""

from dataclasses import replace

import numpy as np
import pytest
from shops import random_works, with_pins

import offshop
from offshop.dispatch.timing import timed
from offshop.shop import NO_DUE, InputError, Shop, Trait, violations


def random_plan(seed, traits=None):
    plan = offshop.solve(random_works(seed, traits), rule="random", seed=seed).schedule
    return replace(plan, shop=with_pins(plan, seed))


def test_a_shop_is_built_with_its_own_names():
    jobs = {"Frame": [{"Saw": 10}, {"Mill": 5, "Lathe": 7}], "Axle": [{"Lathe": 20}]}
    shop = Shop.from_jobs(jobs, due={"Axle": 25}, available={"Saw": 3})
    assert (shop.labels.jobs, shop.labels.machines) == (("Frame", "Axle"), ("Saw", "Mill", "Lathe"))
    assert (shop.due.tolist(), shop.available.tolist()) == ([NO_DUE, 25], [3, 0, 0])
    rows = offshop.solve(shop).schedule.rows()
    found = {(row["job"], row["machine"], row["end"]) for row in rows}
    assert found == {("Frame", "Saw", 13), ("Frame", "Mill", 18), ("Axle", "Lathe", 20)}


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"due": {"Fram": 5}}, "Fram.*Frame"), ({"wait": {"Frame": 5}}, "wait takes a list.*each of the operations")],
)
def test_values_by_name_must_name_something(fields, message):
    with pytest.raises(InputError, match=message):
        Shop.from_jobs({"Frame": [{"Saw": 10}]}, **fields)


def test_a_part_keeps_names_and_the_order_of_its_steps():
    jobs = {"A": [{0: 1}, {0: 2}, {0: 3}], "B": [{0: 4}], "C": [{0: 5}, {0: 6}]}
    shop = Shop.from_jobs(jobs, arcs=[[2, 5], [3, 4]], due={"C": 9}, wait=[1, 2, 3, 4, 5, 6])
    part = shop.part(np.array([0, 2, 5]))
    assert [*map(part.operation_name, range(3))] == ["job A step 1", "job A step 3", "job C step 2"]
    assert part.precedence.arcs.tolist() == [[0, 1], [1, 2]]
    assert (part.option_duration.tolist(), part.wait.tolist(), part.due[1]) == ([1, 3, 6], [1, 3, 6], 9)


@pytest.mark.parametrize("seed", range(20))
def test_the_opening_of_a_plan_is_a_plan_of_that_part_of_the_shop(seed):
    shop = random_works(seed)
    decisions = shop.first_option[shop.precedence.order][: shop.operations // 2 + 1]
    operations = np.sort(shop.option_operation[decisions])
    assert violations(timed(shop, decisions).part(operations)) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_refined_shop_has_the_same_plans_in_finer_ticks(seed):
    plan = random_plan(seed)
    if plan.shop.traits & {Trait.OPERATORS, Trait.TRANSFERS}:  # whose shares are rounded up to a tick
        plan = random_plan(seed, set(Trait) - {Trait.OPERATORS, Trait.TRANSFERS})
    times = {name: 60 * getattr(plan, name) for name in ("start", "end", "setup_start")}
    finer = replace(plan, shop=plan.shop.refined(60), **times)
    assert violations(finer) == []
    assert (finer.tardiness, finer.setup_time) == (60 * plan.tardiness, 60 * plan.setup_time)


@pytest.mark.parametrize("seed", range(10))
def test_an_unpooled_shop_has_the_same_plans_without_twins(seed):
    plan = random_plan(seed, set(Trait))
    unpooled = replace(plan, shop=plan.shop.unpooled())
    assert Trait.TWINS not in unpooled.shop.traits
    assert violations(unpooled) == []
    assert unpooled.setup_time == plan.setup_time
