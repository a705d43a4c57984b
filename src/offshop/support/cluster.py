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

from offshop.support.errors import InputError, OffshopError
from offshop.support.waiting import outcomes_as_finished

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30  # with a cluster that has no workers, or a scheduler that does not answer
SECONDS_BETWEEN_COUNTS = 1


def on_cluster(work: Callable[[Any], Any], tasks: Sequence[Any], address: str) -> Iterator[tuple[int, Any]]:
    """Yields each task's index and outcome. The scheduler runs a lost worker's tasks again elsewhere."""
    with _connected(address) as client:
        try:
            futures = [client.submit(partial(work, task), pure=False) for task in tasks]
            yield from outcomes_as_finished(futures, _WorkerWatch(client, address).check)
        except distributed.KilledWorker as error:
            raise OffshopError(
                f"the workers of {address} died each time that they ran one task, perhaps for lack of memory; "
                "see their logs, and give them more memory or fewer threads"
            ) from error
        except ImportError as error:
            raise OffshopError(
                f"a worker of {address} lacks a module ({error}); install offshop there as here"
            ) from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise  # the task's own
            raise OffshopError(
                f"lost the Dask scheduler at {address}; start it again, and repeat the command"
            ) from error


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
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield client
    finally:
        with suppress(OSError):  # a lost scheduler cannot take its leave
            client.close()
        log.setLevel(level)
