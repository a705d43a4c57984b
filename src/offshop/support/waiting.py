"""Waiting for other threads in short spells, since on Windows Ctrl-C cannot end a wait on a lock."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

POLL_SECONDS = 0.05  # the longest that Ctrl-C goes unheard

Outcome = TypeVar("Outcome")


def result_of(future: Future[Outcome]) -> Outcome:
    """Waits for a future's result, and hears Ctrl-C meanwhile."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()


def outcomes_as_finished(
    futures: Sequence[Any], while_idle: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, Any]]:
    """Yields each future's index and result as it finishes. The futures are a pool's or Dask's."""
    finished: SimpleQueue[int] = SimpleQueue()
    for index, future in enumerate(futures):
        future.add_done_callback(partial(lambda index, _: finished.put(index), index))
    left = len(futures)
    while left:
        try:
            index = finished.get(timeout=POLL_SECONDS)
        except Empty:
            while_idle()
        else:
            left -= 1
            yield index, futures[index].result()
