"""Written tables read back as the same shop, or are refused by name."""

import warnings
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from shops import random_works

from offshop.formats import read, write_tables
from offshop.shop import NO_PIN, Calendar, Clock, InputError, Labels, Shop

EXAMPLES = Path(__file__).parents[2] / "examples"


def expressible(seed):
    """A random plant with pins and quantities, in which a step waits for all of a component or none of it."""
    shop, rng = random_works(seed), np.random.default_rng(seed)
    job, inside = shop.operation_job, shop.arcs[np.diff(shop.operation_job[shop.arcs])[:, 0] == 0]
    arcs = replace(shop, arcs=inside).precedence.arcs
    lasts = np.setdiff1d(np.arange(shop.operations), arcs[:, 0])
    joins = [(last, b) for a, b in shop.arcs if job[a] != job[b] for last in lasts[job[lasts] == job[a]]]
    has_shifts = any(calendar.shifts for calendar in shop.calendars + shop.operator_calendars)
    origin = datetime(2027, 3, 1 + seed % 28, seed % 2 + 6, 10) if has_shifts or seed % 2 else None
    is_alone = (np.diff(shop.first_option) == 1) & (
        np.bincount(shop.pool)[shop.option_machine[shop.first_option[:-1]]] == 1
    )
    return replace(
        shop,
        arcs=np.unique(np.array([*inside, *joins], int).reshape(-1, 2), axis=0),
        available=(),
        quantity=rng.choice([1, 7, 40, 2.5], shop.operations),
        pin=np.where(rng.random(shop.operations) < 0.1, rng.integers(0, 900, shop.operations), NO_PIN),
        pinned=is_alone & (rng.random(shop.operations) < 0.2),
        clock=Clock(1 if has_shifts else 3, origin, "Europe/Berlin" if origin and seed % 7 == 0 else None),
    )


@pytest.mark.parametrize("seed", range(80))
def test_written_tables_read_back(tmp_path, meaning, seed):
    shop = expressible(seed)
    write_tables(shop, tmp_path)
    with warnings.catch_warnings(action="ignore"):
        assert meaning(read(tmp_path)) == meaning(shop)


@pytest.mark.filterwarnings("error")
def test_the_examples_read_without_a_warning_and_write_back(tmp_path, meaning):
    for name in ("works", "plant"):  # nothing of the first may remain
        write_tables(shop := read(EXAMPLES / name), tmp_path)
        back = read(tmp_path)
        assert meaning(back) == meaning(shop)
        assert replace(back.labels, pins=()) == replace(shop.labels, pins=())


def test_twins_keep_one_row_and_stay_twins(tmp_path):
    machines = [{"machine": f"M{number}", "group": "G"} for number in range(30)]
    write_tables(
        read({"operations": [{"job": 1, "step": 1, "machine": "G", "duration": 5}], "machines": machines}), tmp_path
    )
    assert len((tmp_path / "operations.csv").read_text().splitlines()) == 2
    assert read(tmp_path).twin_of.tolist() == [-1] + [0] * 29


def test_carried_text_stays_text(tmp_path):
    labels = Labels(job_columns={"=Customer": ("=1+1",)}, step_columns={"Note": ("@home",)})
    write_tables(Shop.from_jobs([[{0: 1}]], labels=labels), tmp_path)
    assert "'=Customer" in (text := (tmp_path / "jobs.csv").read_text()) and "'=1+1" in text
    assert (read(tmp_path).labels.job_columns, read(tmp_path).labels.step_columns) == (
        labels.job_columns,
        labels.step_columns,
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"available": [5, 0]}, "machine 1 is busy at the start"),
        ({"arcs": [[0, 2]]}, "job 2 step 1 waits for only a part of job 1"),
        ({"labels": Labels(machines=("M", "M"))}, "stations of machine M differ for job 1 step 1"),
        ({"labels": Labels(machines=("M", "M")), "batch_size": [2, 0]}, "stations of machine M differ;"),
        ({"labels": Labels(steps=("20", "10", "1"))}, "rising numbers"),
        ({"labels": Labels(steps=("saw", "mill", "1"))}, "rising numbers"),
        ({"labels": Labels(jobs=("A", "A"))}, "two jobs have one name"),
        ({"labels": Labels(job_columns={"Due": ("x", "y")})}, "'Due' is only carried"),
        ({"calendars": (Calendar(((0, 5),)),) * 2}, "needs a start date"),
    ],
)
def test_what_tables_cannot_say_is_refused(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        write_tables(Shop.from_jobs([[{0: 3}, {1: 4}], [{1: 5}]], **fields), tmp_path / "out")
    assert not (tmp_path / "out").exists()
