"""What an algorithm needs from an encoder, and the encoders by name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from offshop.data.transitions import Process, Trace, compact_trace, dan_trace
from offshop.dispatch.compiling import Records
from offshop.dispatch.random import stream
from offshop.learn.compact import CandidateBody, ShopBody
from offshop.learn.dan import DanBody
from offshop.learn.dan_rollout import dan_episodes
from offshop.learn.networks import Body
from offshop.learn.settings import Settings
from offshop.policy.episodes import policy_dispatcher
from offshop.policy.policy import Policy
from offshop.shop import Shop
from offshop.support.errors import unknown_name


class Encoder(NamedTuple):
    trace: Callable[[Shop, np.ndarray, Process, bool], Trace]  # the flag asks for the critic's tables too
    actor_body: Callable[[Settings], Body]
    critic_body: Callable[[Settings], Body]
    episodes: Callable[[Policy, Sequence[Shop], float, Sequence[int]], list[Records]]  # at a temperature and seed


def compact_episodes(policy: Policy, shops: Sequence[Shop], temperature: float, seed: Sequence[int]) -> list[Records]:
    dispatchers, chance = (
        {shop: policy_dispatcher(shop, policy, temperature) for shop in set(shops)},
        stream(*seed),
    )
    return [dispatchers[shop].run(chance).copy() for shop in shops]


ENCODERS = {
    "compact": Encoder(
        compact_trace,
        lambda settings: CandidateBody(settings.objective),
        lambda settings: ShopBody(settings.objective, settings.critic_width),
        compact_episodes,
    ),
    "dan": Encoder(dan_trace, lambda _: DanBody(), lambda _: DanBody(), dan_episodes),
}


def encoder_named(name: str) -> Encoder:
    if name not in ENCODERS:
        raise unknown_name("encoder", name, ENCODERS)
    return ENCODERS[name]
