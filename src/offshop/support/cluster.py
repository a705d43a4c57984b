"""Tasks on a Dask cluster, and a plain message for each way in which one fails."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import distributed
from distributed.client import ClosedClientError

from offshop.support.errors import InputError, OffshopError
from offshop.support.waiting import outcomes_as_finished

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30  # with a cluster that has no workers, or a scheduler that does not answer
SECONDS_BETWEEN_COUNTS = 1


def on_cluster(work: Callable[[Any], Any], tasks: Sequence[Any], address: str) -> Iterator[tuple[int, Any]]:
    """Yields each task's index and outcome. The scheduler runs a lost worker's tasks again elsewhere."""
    futures: list[distributed.Future] = []
    with _connected(address) as client:
        try:
            futures += (client.submit(partial(work, task), pure=False) for task in tasks)
            yield from outcomes_as_finished(futures, _WorkerWatch(client, address).check)
        except Exception as error:
            task_failed = any(future.status == "error" for future in futures)
            if message := _explanation(error, task_failed, address):
                raise OffshopError(message) from error
            raise


def _explanation(error: Exception, task_failed: bool, address: str) -> str | None:
    """Says what went wrong with the cluster, or None where the error is a task's own or ours."""
    if isinstance(error, distributed.KilledWorker):
        return (
            f"the workers of {address} died each time that they ran one task, perhaps for lack of memory; "
            "see their logs, and give them more memory or fewer threads"
        )
    # Where the scheduler cannot unpack a task, Dask has no error type of its own.
    if isinstance(error, ImportError) or "deserialization of the task graph" in str(error):
        cause = error if isinstance(error, ImportError) else "the scheduler cannot unpack them"
        return f"the cluster at {address} cannot load its tasks ({cause}); install offshop there as it is here"
    if isinstance(error, OSError | CancelledError | ClosedClientError) and not task_failed:
        return f"lost the Dask scheduler at {address}; start it again, and repeat the command"
    return None


class _WorkerWatch:
    """Warns as soon as a cluster has no workers, and gives up if none comes."""

    def __init__(self, client: distributed.Client, address: str) -> None:
        self._client, self._address = client, address
        self._counted = time.monotonic()
        self._empty_since: float | None = None

    def check(self) -> None:
        if (now := time.monotonic()) - self._counted < SECONDS_BETWEEN_COUNTS:
            return
        self._counted = now
        if self._client.nthreads(callback_timeout=PATIENCE_SECONDS):
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            warnings.warn(f"{self._address} has no workers; waiting {PATIENCE_SECONDS} s for one", stacklevel=1)
        elif now - self._empty_since > PATIENCE_SECONDS:
            remedy = f"start some with `dask worker {self._address}`"
            raise OffshopError(f"the Dask scheduler at {self._address} has no workers; {remedy}")


@contextmanager
def _connected(address: str) -> Iterator[distributed.Client]:
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    # Dask logs tracebacks of the failures that are reported here.
    levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield client
    finally:
        with suppress(OSError):  # a lost scheduler cannot take its leave
            client.close()
        for log, level in levels.items():
            log.setLevel(level)
