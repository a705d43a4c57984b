"""Offline-LD with a masked quantile-regression DQN (van Remmerden, Bukhsh and Zhang, 2024)."""

from typing import ClassVar

import torch
from pydantic import Field
from torch import Tensor

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import conservative_penalty, quantile_huber
from offshop.learn.networks import Actor
from offshop.learn.optimising import Optimiser, frozen_copy, move_toward
from offshop.learn.settings import Rate, Settings, Weight


class QrDqnConfig(Settings):
    critic_rate: Rate = 2e-3
    target_rate: Rate = 0.1
    quantiles: int = Field(8, ge=1, le=512)
    conservatism: Weight = 0.05


class QrDqn(Offline):
    """Q-learning whose one network also acts, and so has the actor's body, which sees one candidate when compact."""

    Config = QrDqnConfig
    paper: ClassVar = {"critic_rate": 3e-4, "target_rate": 0.005, "quantiles": 64}

    def __init__(self, config: QrDqnConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden, outputs=config.quantiles)
        self.target = frozen_copy(self.actor)
        self.critic_optimiser = Optimiser(self.actor, config.critic_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        states, following = batch.states, batch.next_states
        with torch.no_grad():
            chosen = following.row_of(self.actor(following).argmax(-1))
            target = batch.target(self.target.outputs(following)[chosen])

        quantiles = self.actor.outputs(states)
        logged = quantiles[batch.logged]
        error = quantile_huber(logged, target)
        penalty = conservative_penalty(states.pad(quantiles.mean(-1)), logged.mean(-1))
        self.critic_optimiser.minimise(error + self.config.conservatism * penalty)

        move_toward(self.target, self.actor, self.config.target_rate)
        return {"critic_loss": error, "cql": penalty, "q": target.mean()}

    def actor_weights(self) -> dict[str, Tensor]:
        """Returns the weights of Q. That is the mean of the quantiles, so the last layer's rows are averaged."""
        last, weights = f"head.layers.{len(self.config.hidden)}.", self.actor.state_dict()
        return {
            name: weight.mean(0, keepdim=True) if name.startswith(last) else weight for name, weight in weights.items()
        }
