"""Waiting for other threads in short spells, since on Windows Ctrl-C cannot end a wait on a lock."""

from concurrent.futures import Future, wait
from typing import TypeVar

POLL_SECONDS = 0.05

Outcome = TypeVar("Outcome")


def result_of(future: Future[Outcome]) -> Outcome:
    """Waits for a future's result, and hears Ctrl-C meanwhile."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()
