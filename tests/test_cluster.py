"""A real Dask scheduler with two workers on loopback, one of which is killed on the way."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import offshop
from offshop.benchmarking import Suite
from offshop.data import collect as collecting

distributed = pytest.importorskip("distributed")

# Even without a dashboard, each process serves its health over HTTP.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(folder, address):
    return dask(folder, "worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", folder)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a scheduler with one worker."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", file) as scheduler:
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        with worker(folder, address):
            yield address


@pytest.fixture
def losing_a_worker(address, tmp_path_factory):
    """Options under which a second worker is killed as soon as one task has finished, with more to come."""
    with worker(tmp_path_factory.mktemp("doomed"), address) as doomed:
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

        def progress(task, done, total, remark):
            if 0 < done < total and doomed.poll() is None:
                doomed.kill()
                doomed.wait()

        yield {"cluster": address, "progress": progress}
        assert doomed.poll() is not None


def test_collect_gives_the_same_data(losing_a_worker, monkeypatch):
    monkeypatch.setattr(collecting, "DECISIONS_PER_TASK", 1)
    options = {"generator": "sd1", "count": 12, "schedules": 5}
    here = offshop.collect(workers=1, **options)
    assert offshop.collect(**losing_a_worker, **options).fingerprint() == here.fingerprint()


def test_bench_gives_the_same_gaps(losing_a_worker):
    suite = Suite("generated", offshop.generate("sd1", count=12), [100.0] * 12)
    (here,), (there,) = (offshop.bench(suite, method="mwkr", **where) for where in ({}, losing_a_worker))
    assert (there.instances, there.gap) == (12, here.gap)


def test_a_study_gives_the_same_table_and_its_driver_keeps_the_runs(losing_a_worker, tmp_path):
    (instances := tmp_path / "shops").mkdir()
    (instances / "a.fjs").write_text("2 2 2\n2 2 1 5 2 9 2 1 6 2 1\n2 2 1 2 2 7 2 1 8 2 3\n")
    options = {"instances": instances, "sizes": ["5"], "seeds": 4, "updates": 4, "batch": 8, "samples": 2}
    options |= {"tune": False, "device": "cpu", "config": {"schedules": 2, "validation_shops": 3}}
    places = {"there": losing_a_worker, "here": {"workers": 1}}
    there, here = (
        offshop.study("data-size", out=tmp_path / name, **where, **options) for name, where in places.items()
    )
    assert there["data-size"].scores == here["data-size"].scores
    there, here = (
        {path.name: json.loads(path.read_text())["outcome"]["final_gap"] for path in (tmp_path / name).glob("runs/*")}
        for name in places
    )
    assert len(there) == 4 and there == here
