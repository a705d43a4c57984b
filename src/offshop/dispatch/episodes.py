"""Whole episodes from Python, run in short calls that a time limit can end."""

from collections.abc import Callable

from offshop.dispatch.compiling import Records
from offshop.dispatch.random import Stream
from offshop.dispatch.rules import Choice, follow_rule, rule_state
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import State
from offshop.shop import Shop
from offshop.support.pacer import Pacer

GiveUp = Callable[[], bool]
# The size of the first call, before a step has been timed. More saves calls, and less notices a time limit sooner.
FIRST_CALL_COMPARISONS, FEWEST_FIRST_STEPS = 2**18, 16
LARGE_SHOP = 4096  # operations, from which the first call takes the fewest steps


class Dispatcher:
    """Runs episodes on one shop, reusing its memory. Each thread needs its own."""

    def __init__(self, shop: Shop, state: State, take_steps: Callable[[Stream, int, int], None]) -> None:
        self.shop, self.state, self._take_steps = shop, state, take_steps
        # At worst, a step weighs every pair of a front against every other.
        steps = max(FIRST_CALL_COMPARISONS // state.front.shape[1] ** 2, FEWEST_FIRST_STEPS)
        self._pacer = Pacer(steps if shop.operations < LARGE_SHOP else FEWEST_FIRST_STEPS)

    def run(self, stream: Stream) -> Records:
        """Runs an episode and returns its placed operations, which are valid until the next run."""
        return self.attempt(stream, lambda: False)

    def attempt(self, stream: Stream, give_up: GiveUp) -> Records | None:
        """Runs an episode as `run` does, but returns None if it gave up on the way."""
        taken = 0

        def take(steps: int) -> int:
            nonlocal taken
            self._take_steps(stream, taken, taken + steps)
            taken += steps
            return steps

        finished = not give_up() and self._pacer.run(take, self.shop.operations, give_up) == self.shop.operations
        return self.state.placed if finished else None


def rule_dispatcher(shop: Shop, name: str, choice: Choice, state: State | None = None) -> Dispatcher:
    floor = floor_of(shop)
    state = state or rule_state(shop, floor, name)
    return Dispatcher(shop, state, lambda *steps: follow_rule(floor, state, choice, *steps))
