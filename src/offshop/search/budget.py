"""When a search must stop."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Budget:
    """Seconds or, for a repeatable run, iterations; and the threads that spend them."""

    def __init__(self, pool: ThreadPoolExecutor, threads: int, seconds: float, iterations: int | None) -> None:
        self._pool, self.threads, self.iterations = pool, threads, iterations
        self.deadline = time.perf_counter() + seconds
        # Searches side by side. With iterations their number is fixed, so that any machine repeats the run.
        self.lanes = threads if iterations is None else 2
        self.iterations_done = 0
        self.stopped = self.interrupted = False

    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()

    def out_of_time(self) -> bool:
        return self.stopped or self.seconds_left() <= 0

    def over(self) -> bool:
        return self.out_of_time() or (self.iterations is not None and self.iterations_done >= self.iterations)

    def left(self) -> float:
        """In iterations where they are the limit, and otherwise in seconds."""
        return self.seconds_left() if self.iterations is None else self.iterations - self.iterations_done

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        """Ctrl-C stops the budget, so that the work hands back what it has."""
        futures = [self._pool.submit(work, item) for item in items]
        try:
            wait(futures)
        except KeyboardInterrupt:
            self.stopped = self.interrupted = True
        return [future.result() for future in futures]


@contextmanager
def spending(threads: int, seconds: float = float("inf"), iterations: int | None = None) -> Iterator[Budget]:
    with ThreadPoolExecutor(threads) as pool:
        budget = Budget(pool, threads, seconds, iterations)
        try:
            yield budget
        finally:
            budget.stopped = True


class Pacer:
    """Cuts compiled work into calls of a few milliseconds, between which time limits and Ctrl-C are heard."""

    SECONDS = 0.004

    def __init__(self, per_call: int) -> None:
        self._per_call = per_call

    def run(self, call: Callable[[int], int], iterations: int, give_up: Callable[[], bool]) -> int:
        """`call` takes up to so many iterations and says how many it took. It is called at least once."""
        done = 0
        while True:
            asked, began = min(self._per_call, iterations - done), time.perf_counter()
            taken = call(asked)
            done += taken
            if taken < asked or done == iterations or give_up():
                return done
            self._per_call = 1 + int(asked * min(self.SECONDS / (time.perf_counter() - began + 1e-9), 8))
