"""Independent tasks, on local processes or on a Dask cluster."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from typing import TypeVar

from offshop.support.budget import usable_cores
from offshop.support.errors import OffshopError, require_extra, require_range
from offshop.support.waiting import outcomes_as_finished

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def finished(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    workers: int | None = None,
    cluster: str | None = None,
    processes: bool = False,
) -> Iterator[tuple[int, Outcome]]:
    """Yields each task's index and outcome as it finishes.

    Local workers are threads, which suit compiled work, unless `processes` are asked for.
    """
    workers = usable_cores() if workers is None else workers
    require_range("workers", workers, 1, 1024)
    if cluster:
        require_extra("distributed", "cluster", "a Dask cluster")
        from offshop.support.cluster import on_cluster

        yield from on_cluster(work, tasks, cluster)
    elif workers == 1 or len(tasks) == 1:
        yield from enumerate(map(work, tasks))
    elif processes:
        # Unlike concurrent.futures, loky needs no main guard in the caller's script, and can kill its workers.
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(
            min(workers, len(tasks)),
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env={"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"},  # a training run's data is no leak
        )
        try:
            yield from _from_pool(pool, work, tasks)
        finally:
            pool.shutdown(kill_workers=True)
    else:
        threads = ThreadPoolExecutor(workers)
        try:
            yield from _from_pool(threads, work, tasks)
        finally:
            threads.shutdown(cancel_futures=True)


def _from_pool(pool: Executor, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> Iterator[tuple[int, Outcome]]:
    try:
        yield from outcomes_as_finished([pool.submit(work, task) for task in tasks])
    except BrokenExecutor as error:
        raise OffshopError("a worker process was killed, perhaps for lack of memory; try fewer workers") from error
