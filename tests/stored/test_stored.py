"""Files that a release saved must open in every later one. Add to them; never replace them."""

from pathlib import Path

import offshop
from offshop.dispatch.timing import timed

FOLDER = Path(__file__).parent / "version-1"


def test_a_saved_policy_still_makes_the_same_schedule():
    policy = offshop.Policy.load(FOLDER / "policy.safetensors")
    assert policy.training["settings"]["updates"] == 200
    assert offshop.solve("ta01", method="policy", policy=policy).makespan == 1472


def test_a_saved_dataset_opens_whole():
    (log,) = offshop.Dataset.load(FOLDER / "dataset.parquet").logs
    assert log.sources == ("random", "random")
    assert log.shop.has_setups and log.shop.has_calendars
    assert [timed(log.shop, decisions).tardiness for decisions in log.decisions] == [4223.0, 1505.0]


def test_a_saved_plan_is_still_feasible_for_its_shop():
    (shop,) = offshop.Dataset.load(FOLDER / "dataset.parquet").shops
    assert offshop.check(shop, FOLDER / "plan.json") == offshop.check(shop, FOLDER / "plan.csv") == []
