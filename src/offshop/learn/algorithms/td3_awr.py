"""TD3 with advantage-weighted regression, for discrete actions."""

from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import gumbel_softmax, mse_loss, one_hot

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import advantage_weighted, expectile
from offshop.learn.networks import Actor, Critic, Value
from offshop.learn.optimising import Optimiser, frozen_copy, move_toward
from offshop.learn.settings import Count, Rate, Settings, Weight


class Td3AwrConfig(Settings):
    critic_rate: Rate = 2e-3
    actor_rate: Rate = 2e-3
    target_rate: Rate = 0.1
    delay: Count = 4
    noise: Weight = 0.2
    noise_clip: Weight = 0.5
    expectile: Rate = 0.7
    beta: Weight = 10
    critic_cloning: Weight = 0.01
    actor_cloning: Weight = 0.03
    logit_penalty: Weight = 1e-5


class Td3Awr(Offline):
    Config = Td3AwrConfig
    paper: ClassVar = {"critic_rate": 3e-4, "actor_rate": 3e-4, "target_rate": 0.005}

    def __init__(self, config: Td3AwrConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.critic = Critic(encoder.critic_body(config), config.critic_hidden, activation="relu-norm")
        self.value = Value(encoder.critic_body(config), config.critic_hidden)
        self.target, self.target_actor = frozen_copy(self.critic), frozen_copy(self.actor)
        self.actor_optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)
        self.critic_optimiser = Optimiser(self.critic, config.critic_rate, config.optimiser)
        self.value_optimiser = Optimiser(self.value, config.critic_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        config, states = self.config, batch.states
        target, q = self.target_value(batch), self.critic.q(states)
        critic_loss = 2 * mse_loss(q[:, batch.logged], target.expand(2, -1))
        self.critic_optimiser.minimise(critic_loss)

        lower_q = q.detach().amin(0)
        advantage = lower_q[batch.logged] - self.value(states)
        value_loss = expectile(advantage, config.expectile)
        self.value_optimiser.minimise(value_loss)
        figures = {"critic_loss": critic_loss, "value_loss": value_loss, "q": target.mean()}

        if number % config.delay == 0:
            logits = self.actor.logits(states)
            log_policy = states.pad(logits).log_softmax(-1)
            chosen_q = (gumbel_softmax(log_policy, hard=True) * states.pad(lower_q, fill=0)).sum(-1)
            figures["actor_loss"] = (
                -chosen_q.mean() / (chosen_q.detach().abs().mean() + 1e-8)
                + config.actor_cloning * advantage_weighted(log_policy, batch.action, advantage, config.beta)
                + config.logit_penalty * logits.square().mean()
            )
            self.actor_optimiser.minimise(figures["actor_loss"])
            move_toward(self.target_actor, self.actor, config.target_rate)

        move_toward(self.target, self.critic, config.target_rate)
        return figures

    @torch.no_grad()
    def target_value(self, batch: Batch) -> Tensor:
        config, following = self.config, batch.next_states
        policy = self.target_actor(following).exp()
        noise = (config.noise * torch.randn_like(following.unpad(policy))).clamp(-config.noise_clip, config.noise_clip)
        chosen = following.row_of((policy + following.pad(noise)).argmax(-1))
        distance = (policy - one_hot(batch.next_action, policy.shape[1])).square().sum(-1)
        return batch.target(self.target.q(following).amin(0)[chosen] - config.critic_cloning * distance)
