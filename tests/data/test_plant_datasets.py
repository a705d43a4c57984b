"""Datasets of shops that use the whole model."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from shops import random_works, with_pins

import offshop
from offshop.data.dataset import Dataset, Log, shop_digest
from offshop.dispatch.timing import timed
from offshop.shop import Calendar, Clock, InputError, Labels, Trait, violations
from offshop.shop.model import ARRAY_FIELDS


@pytest.fixture(scope="module")
def data():
    shops = [random_works(seed) for seed in range(30)]
    shops += [with_pins(offshop.solve(shop, rule="edd").schedule, seed) for seed, shop in enumerate(shops[:4])]
    assert {trait for shop in shops for trait in shop.traits} == set(Trait)
    return offshop.collect(shops, source="random:3,rules,noisy-rules:3", workers=1)


def test_every_collected_schedule_is_feasible(data):
    for log in data.logs:
        assert not any(violations(timed(log.shop, decisions)) for decisions in log.decisions)
    assert offshop.inspect(data)["shops"] == len({shop_digest(shop) for shop in data.shops})


def test_a_dataset_reads_back_whole(data, tmp_path):
    log = next(log for log in data.logs if log.shop.operators == 1)
    labels = Labels(operators=("Ann",), job_columns={"Customer": ("=x",) * log.shop.jobs})
    clock = Clock(1, datetime(2027, 10, 31, 2, 30, fold=1), "Europe/Berlin", timedelta(hours=1))
    data = replace(data, logs=[*data.logs, replace(log, shop=replace(log.shop, labels=labels, clock=clock))])
    data.save(tmp_path / "data.parquet")
    back = Dataset.load(tmp_path / "data.parquet")
    assert back.fingerprint() == data.fingerprint()
    for shop, saved in zip(back.shops, data.shops, strict=True):
        assert all(np.array_equal(getattr(shop, name), getattr(saved, name)) for name in ARRAY_FIELDS)
        for name in ("calendars", "operator_calendars", "labels", "clock"):
            assert repr(getattr(shop, name)) == repr(getattr(saved, name))


def test_the_fingerprint_tells_apart_shops_that_plan_differently():
    shop = offshop.Shop.from_jobs([[{0: 5}, {0: 5}]], skills=[[1]])
    shift, autumn = (Calendar(((0, 60),)),), datetime(2027, 10, 31, 2, 30)
    changes = [
        {},
        {"wait": [1, 0]},
        {"step_release": [1, 0]},
        {"skills": [[1], [0]]},
        {"attendance": [0.5]},
        {"calendars": shift},
        {"operator_calendars": shift},
        *({"calendars": shift, "clock": Clock(1, autumn.replace(fold=fold), "Europe/Berlin")} for fold in (0, 1)),
    ]
    logs = [Log(replace(shop, **change), np.array([[0, 1]], np.int32), ("plan",)) for change in changes]
    assert len({Dataset([log]).fingerprint() for log in logs}) == len(changes)


def test_a_plan_with_operators_joins_a_dataset(tmp_path):
    shop = random_works(7, {Trait.OPERATORS, Trait.OVENS, Trait.BRANCHES})
    plan = offshop.solve(shop, rule="edd", out=tmp_path / "plan.csv").schedule
    (log,) = offshop.collect(shop, plan=tmp_path / "plan.csv").logs
    replayed = timed(shop, log.decisions[0])
    assert not violations(replayed) and replayed.machine.tolist() == plan.machine.tolist()


def test_the_genetic_algorithm_refuses_by_name():
    with pytest.raises(InputError, match="the genetic algorithm does not handle assemblies"):
        offshop.collect(offshop.Shop.from_jobs([[{0: 5}], [{0: 5}]], arcs=[(0, 1)]), source="ga")


def test_a_policy_trains_on_them_and_dan_refuses(data):
    pytest.importorskip("torch")
    settings = {"updates": 3, "batch": 16, "validate_every": 3, "validation_shops": 2, "device": "cpu"}
    policy = offshop.train(data, **settings)
    assert all(np.isfinite(weight).all() for weight in policy.weights.values())
    assert not violations(offshop.solve(data.shops[1], method="policy", policy=policy).schedule)
    with pytest.raises(InputError, match="DAN policy does not handle"):
        offshop.train(data, encoder="dan", objective="makespan", **settings)


def test_collected_schedules_reach_their_pins():
    shop = offshop.Shop.from_jobs([[{0: 5}, {1: 5}], [{0: 9}], [{0: 7}]], pin=[-1, 5, -1, -1])
    (log,) = offshop.collect(shop, schedules=30).logs
    assert len(log.decisions) > 1
    assert not any(violations(timed(shop, decisions)) for decisions in log.decisions)


def test_a_number_of_schedules_beside_a_plan_needs_a_source():
    plan = offshop.solve("ta01", rule="spt").schedule
    with pytest.raises(InputError, match="schedules is for a source"):
        offshop.collect(plan.shop, plan=plan, schedules=5)
