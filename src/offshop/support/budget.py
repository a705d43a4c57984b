"""When a search must stop."""

import signal
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import current_thread, main_thread
from typing import Any, TypeVar

from offshop.support.waiting import result_of

MOST_LANES = 32  # a lane is one thread's share of a search

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def usable_cores() -> int:
    """Counts the cores that this process may use, under its affinity and a container's quota."""
    from loky import cpu_count

    return cpu_count()


class Budget:
    """Seconds or, for a repeatable run, iterations; and the threads that spend them."""

    def __init__(self, pool: ThreadPoolExecutor, threads: int, seconds: float, iterations: int | None) -> None:
        self._pool, self.threads, self.iterations = pool, threads, iterations
        self.deadline = time.perf_counter() + seconds
        # Searches side by side. With iterations their number is fixed, so that any machine repeats the run.
        self.lanes = min(threads, MOST_LANES) if iterations is None else 2
        self.iterations_done = 0
        self._most_iterations = float("inf")  # a limit that the work is not laid out for
        self.stopped = self.interrupted = False
        self.should_stop: Callable[[], bool] | None = None  # the caller's own way to end the search
        self.report: Callable[[Any], None] = lambda schedule: None  # a search hands it each new best, between rounds

    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()

    def out_of_time(self) -> bool:
        if self.should_stop and self.should_stop():
            self.stopped = True
        return self.stopped or self.seconds_left() <= 0

    def over(self) -> bool:
        most = self._most_iterations if self.iterations is None else self.iterations
        return self.out_of_time() or self.iterations_done >= most

    def follow_tighter_limit(self, iterations_a_second: float) -> None:
        """Shares out seconds if they will end before the iterations, or a search would be cut off while still hot."""
        if self.iterations is not None and self.iterations > self.seconds_left() * iterations_a_second:
            self._most_iterations, self.iterations = self.iterations, None
            self.lanes = min(self.threads, MOST_LANES)

    def left(self) -> float:
        """Returns what is left: iterations where they are the limit, and otherwise seconds."""
        return self.seconds_left() if self.iterations is None else self.iterations - self.iterations_done

    @contextmanager
    def keeping(self, rest: float) -> Iterator[None]:
        """Keeps so much of what is `left` for later stages. Within the block, the budget ends that much sooner."""
        deadline, iterations = self.deadline, self.iterations
        if iterations is None:
            self.deadline -= rest
        else:
            self.iterations = iterations - int(rest)
        try:
            yield
        finally:
            self.deadline, self.iterations = deadline, iterations

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        futures = [self._pool.submit(work, item) for item in items]
        return [result_of(future) for future in futures]

    def start(self, work: Callable[[], Outcome]) -> Callable[[], Outcome]:
        """Starts work on one of the threads. The function that it returns waits for the outcome."""
        return partial(result_of, self._pool.submit(work))

    def interrupt(self, *_: object) -> None:
        """Stops the budget at a first Ctrl-C, so that the work hands back what it has. A second one is raised."""
        if self.interrupted:
            raise KeyboardInterrupt
        self.stopped = self.interrupted = True


@contextmanager
def spending(threads: int, seconds: float = float("inf"), iterations: int | None = None) -> Iterator[Budget]:
    # Only the main thread hears Ctrl-C, and a caller's own handler is left alone.
    listens = current_thread() is main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with ThreadPoolExecutor(threads) as pool:
        budget = Budget(pool, threads, seconds, iterations)
        try:
            if listens:
                signal.signal(signal.SIGINT, budget.interrupt)
            yield budget
        finally:
            budget.stopped = True
            if listens:
                signal.signal(signal.SIGINT, signal.default_int_handler)
