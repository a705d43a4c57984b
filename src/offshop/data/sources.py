"""Who makes the schedules of a dataset."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from offshop.dispatch.chance import Stream
from offshop.dispatch.episodes import decisions_of, policy_state, rule_dispatcher
from offshop.dispatch.rules import Choice
from offshop.shop import Objective, Shop
from offshop.shop.arrays import Ints


class Request(NamedTuple):
    shop: Shop
    schedules: int
    objective: Objective
    window: float
    stream: Stream


def random(request: Request) -> Iterator[Ints]:
    """Uniform over the candidates."""
    state = policy_state(request.shop, request.objective)
    dispatcher = rule_dispatcher(request.shop, "random", Choice(request.window, noise=1.0), state)
    for _ in range(request.schedules):
        yield decisions_of(dispatcher.run(request.stream))


SOURCES: dict[str, Callable[[Request], Iterator[Ints]]] = {"random": random}
