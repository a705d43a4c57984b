"""Sources, and the datasets that they make."""

from collections import Counter
from dataclasses import fields, replace
from datetime import datetime

import numpy as np
import pytest
from shops import random_plant, random_shop

from offshop.data import collect as collecting
from offshop.data import storage
from offshop.data.collect import collect
from offshop.data.dataset import Dataset, Log
from offshop.data.generators import generate
from offshop.data.sources import SOURCES, SourceRequest
from offshop.dispatch.random import stream
from offshop.dispatch.timing import timed
from offshop.shop import Clock, InputError, Labels, Shop, violations

THREE_JOBS = Shop.from_jobs([[{0: 1}], [{0: 2}], [{0: 3}]])


def made(source, shop, count):
    return [
        tuple(each.tolist()) for each in SOURCES[source].make(SourceRequest(shop, count, "makespan", 0.0, stream(0)))
    ]


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_makes_feasible_schedules(source):
    for shop in (random_shop(1), random_plant(2), random_plant(7)):
        (log,) = collect(shop, source=source, schedules=6).logs
        assert set(log.sources) == {source}
        assert not [found for decisions in log.decisions for found in violations(timed(shop, decisions))]


def test_random_is_uniform_over_the_candidates():
    counts = Counter(made("random", THREE_JOBS, 1200))
    assert len(counts) == 6 and all(150 < count < 250 for count in counts.values())


def test_the_rules_are_four_for_the_job_by_four_for_the_machine():
    # Job 0 has the most work and the fewest operations. Options 1 and 2 are its fast and slow machine.
    shop = Shop.from_jobs([[{0: 25, 1: 20, 2: 30}], [{0: 1}, {0: 1}]])
    first_steps = [decisions[0] for decisions in made("rules", shop, 16)]
    assert first_steps[:8] == [1, 3, 3, 1, 2, 3, 3, 2]


def test_noise_leaves_the_rules_now_and_then():
    noisy = made("noisy-rules", THREE_JOBS, 640)
    share = np.mean([ours == plain for ours, plain in zip(noisy, made("rules", THREE_JOBS, 640), strict=True)])
    # Two choices, among three and two candidates, at noise 0.1 and 0.2.
    assert share == pytest.approx(np.mean([(1 - 2 * noise / 3) * (1 - noise / 2) for noise in (0.1, 0.2)]), abs=0.05)


def test_the_genetic_algorithm_beats_random_schedules():
    (log,) = collect(generate("sd2", 6, 4), source={"random": 50, "ga": 50}).logs
    makespans = np.array([timed(log.shop, decisions).makespan for decisions in log.decisions])
    evolved = np.array(log.sources) == "ga"
    assert makespans[evolved].mean() < 0.85 * makespans[~evolved].mean()


@pytest.mark.parametrize(
    "source", ["random:5+noisy-rules:1", ["random:5", "noisy-rules"], {"random": 5, "noisy-rules": 1}]
)
def test_sources_mix_without_changing_each_other(source):
    shops = generate("sd1", count=1)
    (mixed,), (alone,) = collect(shops, source=source, schedules=1).logs, collect(shops, schedules=5).logs
    assert mixed.sources == ("random",) * 5 + ("noisy-rules",)
    np.testing.assert_array_equal(mixed.decisions[:5], alone.decisions)


def test_duplicates_are_dropped_and_the_first_source_keeps_the_credit():
    (log,) = collect(THREE_JOBS, source="rules+random", window=0).logs
    assert len(np.unique(log.decisions, axis=0)) == len(log.decisions) == 6
    assert Counter(log.sources) == {"rules": 2, "random": 4}


def test_the_seed_decides_the_data_and_the_workers_do_not(monkeypatch):
    options = {"generator": "sd1", "count": 4, "schedules": 3}
    alone = collect(workers=1, **options).fingerprint()
    monkeypatch.setattr(collecting, "DECISIONS_PER_TASK", 1)
    assert collect(workers=2, **options).fingerprint() == alone != collect(seed=1, **options).fingerprint()


def test_a_dataset_comes_back_whole_with_its_plant_fields(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "SHOPS_PER_GROUP", 2)
    shops = [random_plant(seed) for seed in range(5)]
    labels = Labels(jobs=tuple(f"Ä{job}" for job in range(shops[1].jobs)), families=("red", "blue", "007"))
    shops[1] = replace(shops[1], name="works", labels=labels, clock=Clock(10, datetime(2027, 1, 4)))
    data = collect(shops, source="random:3+rules:2", out=tmp_path / "data.parquet")
    loaded = Dataset.load(tmp_path / "data.parquet")
    assert (loaded.objective, loaded.origin) == ("tardiness", data.origin)
    for before, after in zip(data.logs, loaded.logs, strict=True):
        assert before.sources == after.sources
        np.testing.assert_array_equal(before.decisions, after.decisions)
        for field in fields(Shop):
            np.testing.assert_equal(getattr(after.shop, field.name), getattr(before.shop, field.name))


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([0, 1], "3 decisions"),
        ([0, 2, 4], "option that the shop lacks"),
        ([0, 1, 3], "once"),
        ([2, 0, 3], "job order"),
    ],
)
def test_a_log_refuses_impossible_decisions(decisions, message):
    shop = Shop.from_jobs([[{0: 1, 1: 1}, {0: 1}], [{1: 1}]])
    with pytest.raises(InputError, match=message):
        Log(shop, np.array([decisions], np.int32), ("plan",))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "expert"}, "unknown source 'expert'; choose from random, rules"),
        ({"source": "random:many"}, "whole number after its colon"),
        ({"schedules": 0}, "schedules must be"),
        ({"window": 1.5}, "window must be"),
        ({"objective": "tardiness", "shops": THREE_JOBS}, "no due dates"),
        ({"shops": []}, "at least one shop"),
        ({"count": 10**6, "schedules": 10**4}, "operations times schedules"),
        ({"count": 1, "workers": 0}, "workers must be"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        collect(**options)
