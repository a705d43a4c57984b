import json

import numpy as np
import pytest

from offshop.data.collect import collect
from offshop.data.dataset import Dataset, Log
from offshop.data.statistics import describe_dataset, distinct_prefixes
from offshop.shop import Shop


def test_prefixes_are_counted_as_a_set_would():
    rows = np.random.default_rng(0).choice([0, 1, 256], (40, 5)).astype(np.int32)
    assert distinct_prefixes(rows) == len({tuple(row[:stop]) for row in rows for stop in range(1, 6)})


def test_measures_worked_out_by_hand():
    # One operation, which takes 2, 4 or 10. The rules take the shortest or the longest machine.
    shop, copy = (Shop.from_jobs([[{0: 2, 1: 4, 2: 10}]]) for _ in range(2))
    logs = [
        Log(shop, np.array([[0], [1]], np.int32), ("a", "a")),
        Log(copy, np.array([[2]], np.int32), ("b",)),
    ]
    facts = describe_dataset(Dataset(logs))
    assert (facts["shops"], facts["schedules"], facts["decisions"]) == (1, 3, 3)
    assert facts["sources"] == {
        "a": {"schedules": 2, "sampled_shops": 1, "mean_cost": 3, "gap": 50, "quality": 7 / 8, "coverage": 1},
        "b": {"schedules": 1, "sampled_shops": 1, "mean_cost": 10, "gap": 400, "quality": 0, "coverage": 0.5},
    }


def test_large_datasets_are_counted_whole_and_measured_on_a_sample():
    data = collect(generator="sd1", count=9, source="rules+random", window=0)
    sources = describe_dataset(data, sample=4)["sources"]
    assert (sources["random"]["schedules"], sources["random"]["sampled_shops"]) == (900, 4)
    assert sources["rules"]["coverage"] == 1
    assert sources["random"]["coverage"] == pytest.approx(7.7, abs=1.5)  # as published


def test_measures_without_a_meaning_are_none():
    facts = describe_dataset(collect(Shop.from_jobs([[{0: 2}]], due=np.array([5]))))
    measures = json.loads(json.dumps(facts))["sources"]["random"]
    assert (measures["mean_cost"], measures["gap"], measures["quality"]) == (0, None, None)
