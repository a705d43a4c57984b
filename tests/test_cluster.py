"""Real Dask schedulers and workers on loopback, some of which are killed on the way."""

import json
import logging
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import offshop
from offshop.benchmarking import Suite
from offshop.data import collect as collecting
from offshop.support.parallel import finished

distributed = pytest.importorskip("distributed")

# Even without a dashboard, each process serves its health over HTTP.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *arguments, **settings):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=os.environ | settings, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(folder, address):
    return dask(folder, "worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", folder)


@contextmanager
def scheduler(folder, **settings):
    """Yields the process and its address. `settings` are environment variables."""
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", file, **settings) as process:
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        yield process, address


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a scheduler with one worker, which runs in a folder of its own."""
    folder = tmp_path_factory.mktemp("cluster")
    with scheduler(folder) as (_, address), worker(folder, address):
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


def test_a_study_gives_the_same_table_and_its_driver_keeps_the_runs(losing_a_worker, tmp_path, monkeypatch):
    (instances := tmp_path / "shops").mkdir()
    (instances / "a.fjs").write_text("2 2 2\n2 2 1 5 2 9 2 1 6 2 1\n2 2 1 2 2 7 2 1 8 2 3\n")
    options = {"instances": instances, "sizes": ["5"], "seeds": 4, "updates": 4, "batch": 8, "samples": 2}
    monkeypatch.chdir(tmp_path)
    offshop.train(updates=1, shops=2, validation_shops=1, out="start")  # which the workers do not have
    options |= {
        "tune": False,
        "device": "cpu",
        "config": {"schedules": 2, "validation_shops": 3, "start_from": "start"},
    }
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


def test_workers_get_a_policys_content_and_not_its_path(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    offshop.Policy.load("refined").save("mine")
    (here,), (there,) = (offshop.bench("ta01", method="policy", policy="mine", cluster=at) for at in (None, address))
    assert there.gap == here.gap


def test_a_tasks_own_error_comes_back_as_it_is(address):
    with pytest.raises(offshop.InputError, match="no-such-shop"):
        list(finished(offshop.read, ["no-such-shop"], cluster=address))


def test_a_module_that_the_cluster_lacks_is_named(address, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def work(task): pass")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(offshop.OffshopError, match=r"scheduler cannot unpack.*install offshop there"):
        list(finished(__import__("only_here").work, [1], cluster=address))
    with pytest.raises(offshop.OffshopError, match=r"no_such_module.*install offshop there"):
        list(finished(__import__, ["no_such_module"], cluster=address))


@pytest.mark.filterwarnings("ignore:.*has no workers")
def test_each_failure_of_a_cluster_gets_a_message(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("offshop.support.cluster.SECONDS_BETWEEN_COUNTS", 0.1)
    with scheduler(tmp_path, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0") as (process, address):
        with worker(tmp_path, address), pytest.raises(offshop.OffshopError, match="died"):
            list(finished(os._exit, [1], cluster=address))

        with monkeypatch.context() as patch:
            patch.setattr("offshop.support.cluster.PATIENCE_SECONDS", 1)
            with pytest.warns(match="no workers"), pytest.raises(offshop.OffshopError, match="dask worker tcp://"):
                list(finished(abs, [1], cluster=address))

        # The warning shows that the client has connected, and is waiting.
        monkeypatch.setattr("offshop.support.cluster.CONNECT_SECONDS", 1)
        monkeypatch.setattr("offshop.support.cluster.warnings", SimpleNamespace(warn=lambda *_, **__: process.kill()))
        monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
        with pytest.raises(offshop.OffshopError, match="lost the Dask scheduler"):
            list(finished(abs, [1], cluster=address))
        assert "Traceback" not in caplog.text
