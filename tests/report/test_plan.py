import errno
import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from offshop.plan import WRITERS, Plan, require_plan_path
from offshop.shop import InputError, Schedule


def test_a_plan_is_its_schedule(plant):
    plan = Plan.of(Schedule(**vars(plant)))
    assert (plan.makespan, plan.tardiness) == (1590, 20 * 60 + 0.5 * 630)
    assert repr(plan) == "Plan(Shop('works', jobs=3, machines=3, operations=5), makespan=1590)"


def test_rows_are_in_the_users_names_and_dates(plant):
    assert len(plant.rows()) == 5
    assert plant.rows()[2] == {
        "job": "B",
        "step": "10",
        "machine": "Saw",
        "start": datetime(2027, 3, 29, 10, 30),
        "end": datetime(2027, 3, 30, 9, 30),
        "station": 1,
        "setup_start": datetime(2027, 3, 29, 10),
        "family": "ash",
    }


@pytest.mark.parametrize(
    ("name", "mark"),
    [("a.csv", b"job,step"), ("a.Json", b'{"kind"'), ("a.XLSX", b"PK"), ("new/a.html", b"<!doctype")],
)
def test_the_suffix_picks_the_format(plant, tmp_path, name, mark):
    plant.save(str(tmp_path / name))
    assert mark in (tmp_path / name).read_bytes()[:16]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("plan.pdf", r"plan\.pdf.*\.csv, \.json, \.xlsx, \.html"),
        ("plan", "must end in"),
        ("folder.csv", "it is a folder"),
        ("file/plan.csv", "not a writable folder"),
    ],
)
def test_a_bad_target_is_refused(plant, tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    for use in (require_plan_path, plant.save):
        with pytest.raises(InputError, match=cause):
            use(tmp_path / name)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_write_that_runs_out_of_room_keeps_the_earlier_file(plant, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    path = tmp_path / f"plan{suffix}"
    plant.save(path)
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="cannot write") as refusal:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            plant.save(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert refusal.value.__cause__.errno == errno.EFBIG
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_incomplete_plan_is_not_saved(plant, tmp_path, suffix):
    with pytest.raises(InputError, match="the plan lacks"):
        replace(plant, machine=np.array([0, 1, 0, -1, 2])).save(tmp_path / f"plan{suffix}")


def test_importing_loads_no_writer():
    code = "import sys, offshop.plan; sys.exit('xlsxwriter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
