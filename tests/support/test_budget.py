import builtins
import io
import os
import signal
import threading
import time

from offshop.support.budget import spending, usable_cores


def test_ctrl_c_is_heard_where_it_cannot_end_a_wait():
    """As on Windows, the signal is only noted: it reaches another thread, and does not wake the main one."""

    def search(budget):
        time.sleep(0.1)
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        while not budget.over():
            time.sleep(0.01)
        return budget.stopped

    with spending(1, seconds=30) as budget:
        assert budget.map(search, [budget]) == [True]
    assert budget.interrupted


def test_cores_are_counted_under_a_containers_quota(monkeypatch):
    quota, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or real_exists(path))
    monkeypatch.setattr(
        builtins,
        "open",
        lambda path, *more, **named: io.StringIO("250000 100000") if path == quota else real_open(path, *more, **named),
    )
    assert usable_cores() == 3


def test_iterations_still_end_a_budget_that_follows_the_clock():
    with spending(1, seconds=1000, iterations=5000) as budget:
        budget.follow_tighter_limit(iterations_a_second=1)
        assert budget.left() <= 1000
        assert not budget.over()
        budget.iterations_done = 5000
        assert budget.over()
