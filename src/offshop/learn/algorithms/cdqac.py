"""Conservative Discrete Quantile Actor-Critic (van Remmerden, Bukhsh and Zhang, 2026)."""

from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import conservative_penalty, entropy, quantile_huber
from offshop.learn.networks import Actor, Critic
from offshop.learn.optimising import Optimiser, frozen_copy, move_toward
from offshop.learn.settings import Count, Rate, Settings, Weight


class CdqacConfig(Settings):
    critic_rate: Rate = 2e-3
    actor_rate: Rate = 2e-3
    target_rate: Rate = 0.1  # the paper's rho: how fast the target network follows the critic
    entropy: Weight = 0.005  # the paper's lambda: the weight of the actor's entropy
    # The four ablations set one of these to 1, false, 1 and 0.
    delay: Count = 4  # the paper's eta: the critic's updates for each of the actor's
    dueling: bool = True
    quantiles: int = Field(8, ge=1, le=512)
    conservatism: Weight = 0.05  # the paper's alpha: the weight of the conservative penalty


class Cdqac(Offline):
    Config = CdqacConfig
    paper: ClassVar = {
        "critic_rate": 2e-4,
        "actor_rate": 2e-5,
        "target_rate": 0.005,
        "entropy": 0.001,
        "quantiles": 64,
    }

    def __init__(self, config: CdqacConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.critic = Critic(encoder.critic_body(config), config.critic_hidden, 2, config.quantiles, config.dueling)
        self.target = frozen_copy(self.critic)
        self.actor_optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)
        self.critic_optimiser = Optimiser(self.critic, config.critic_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        config, states = self.config, batch.states
        target = self.target_quantiles(batch)

        quantiles = self.critic(states)
        logged = quantiles.index_select(1, batch.logged)
        error = quantile_huber(logged, target)
        penalty = conservative_penalty(states.pad(quantiles.mean(-1)), logged.mean(-1))
        self.critic_optimiser.minimise(error + config.conservatism * penalty)
        figures = {"critic_loss": error, "cql": penalty, "q": target.mean()}

        if number % config.delay == 0:
            with torch.no_grad():
                q = states.pad(self.critic.q(states).amin(0), fill=0)
            log_policy = self.actor(states)
            figures["entropy"] = entropy(log_policy).mean()
            figures["actor_loss"] = -(log_policy.exp() * q).sum(-1).mean() - config.entropy * figures["entropy"]
            self.actor_optimiser.minimise(figures["actor_loss"])

        move_toward(self.target, self.critic, config.target_rate)
        return figures

    @torch.no_grad()
    def target_quantiles(self, batch: Batch) -> Tensor:
        """Computes the target from the lower head of each next candidate, averaged with the actor's probabilities."""
        following = batch.next_states
        first, second = self.target(following)
        lower = torch.where(first.mean(-1, keepdim=True) <= second.mean(-1, keepdim=True), first, second)
        probability = following.unpad(self.actor(following)).exp()
        return batch.target(following.pairs.total(probability[:, None] * lower))
