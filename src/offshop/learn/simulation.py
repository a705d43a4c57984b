"""Where training meets the simulator: validation, and the play of online algorithms. Both use generated shops."""

from functools import lru_cache
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from offshop.data.generators import generate_one
from offshop.data.transitions import Trace, Transitions, sampled_traces
from offshop.dispatch.compiling import Records
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import rule_choice
from offshop.dispatch.timing import decisions_of, schedule_of
from offshop.learn.encoders import Encoder
from offshop.learn.settings import Settings
from offshop.policy.policy import Policy
from offshop.shop import InputError, Objective, Shop, lower_bound

VALIDATION, PLAY = 1, 2  # a third key keeps these shops apart from any that `generate` makes


class Validation:
    """The greedy gap in percent: for makespan to the lower bound, for tardiness to the rule `atc`."""

    def __init__(self, config: Settings, encoder: Encoder) -> None:
        self._encoder = encoder
        jobs, machines = config.validation_size or (config.jobs, config.machines)
        keys = [(0, index, VALIDATION) for index in range(config.validation_shops)]
        self._shops = [generate_one(config.generator, jobs, machines, key) for key in keys]
        self._objective = Objective.of(self._shops[0], config.objective)
        if config.objective == "makespan":
            self._reference = np.array([lower_bound(shop) for shop in self._shops])
        else:
            rules = (rule_dispatcher(shop, "atc", rule_choice(shop, "atc")) for shop in self._shops)
            self._reference = np.full(len(keys), self._costs([rule.run(stream(0)) for rule in rules]).mean() or 1)

    def gap(self, policy: Policy) -> float:
        return 100 * float(
            (self._costs(self._encoder.episodes(policy, self._shops, 0.0, (0,))) / self._reference).mean() - 1
        )

    def _costs(self, episodes: list[Records]) -> np.ndarray:
        return np.array([self._objective.value(schedule) for schedule in map(schedule_of, self._shops, episodes)])


class Playground:
    def __init__(self, config: Settings, encoder: Encoder, device: torch.device) -> None:
        self._config, self._encoder, self._device = config, encoder, device
        self._shop = lru_cache(256)(self._generate)

    def _generate(self, index: int) -> Shop:
        config = self._config
        return generate_one(config.generator, config.jobs, config.machines, (config.seed, index, PLAY))

    def play(self, policy: Policy, number: int, indices: list[int], for_critic: bool) -> tuple[Transitions, Tensor]:
        traces = self._traces(policy, [self._shop(index) for index in indices], (self._config.seed, number), for_critic)
        episode = np.repeat(np.arange(len(traces)), [len(trace.visits) - 1 for trace in traces])
        if not episode.size:
            raise InputError("the generated shops hold no choice to learn from; make them larger")
        return Transitions.join(traces), torch.as_tensor(episode, device=self._device)

    def _traces(self, policy: Policy, shops: list[Shop], seed: tuple[int, int], for_critic: bool) -> list[Trace]:
        encoder, process = self._encoder, self._config.process
        if policy.encoder == "compact" and not for_critic:
            chance, runs = stream(*seed), ((shop, len(list(run))) for shop, run in groupby(shops))
            return [trace for shop, count in runs for trace in sampled_traces(policy, shop, count, process, chance)]
        episodes = zip(shops, encoder.episodes(policy, shops, 1.0, seed), strict=True)
        return [encoder.trace(shop, decisions_of(placed), process, for_critic) for shop, placed in episodes]
