"""Keeping compiled calls short."""

import time
from collections.abc import Callable


class Pacer:
    """Cuts compiled work into calls of a few milliseconds, between which time limits and Ctrl-C are heard."""

    SECONDS = 0.004  # for a call. Longer ones waste less time in Python, and overshoot a time limit by more
    MOST_GROWTH = 4  # from one call to the next, since a very short call is timed poorly

    def __init__(self, per_call: int) -> None:
        self._per_call = per_call

    def run(self, call: Callable[[int], int], iterations: int, give_up: Callable[[], bool]) -> int:
        """Runs the iterations in short calls until they are done or it gives up, and counts those done.

        `call` takes up to so many iterations and says how many it took. It is called at least once.
        """
        done = 0
        while True:
            asked, began = min(self._per_call, iterations - done), time.perf_counter()
            taken = call(asked)
            done += taken
            if taken < asked or done == iterations or give_up():
                return done
            self._per_call = 1 + int(asked * min(self.SECONDS / (time.perf_counter() - began + 1e-9), self.MOST_GROWTH))
