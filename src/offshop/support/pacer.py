"""Keeping compiled calls short."""

import time
from collections.abc import Callable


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
            self._per_call = 1 + int(asked * min(self.SECONDS / (time.perf_counter() - began + 1e-9), 4))
