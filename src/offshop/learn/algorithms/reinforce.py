"""Policy gradient in the simulator, with a shop's other episodes as the baseline. It is not offline."""

import numpy as np
import torch
from pydantic import Field

from offshop.learn.algorithm import Figures, Online, Play
from offshop.learn.batch import States
from offshop.learn.encoders import Encoder
from offshop.learn.losses import entropy, log_likelihood, standardised
from offshop.learn.networks import Actor
from offshop.learn.optimising import Optimiser
from offshop.learn.settings import Count, Rate, Settings, Weight


class ReinforceConfig(Settings):
    updates: int = Field(2000, ge=1)
    validate_every: Count = 100
    actor_rate: Rate = 1e-3
    parallel_shops: Count = 12
    episodes: int = Field(8, ge=2, le=4096)  # on each shop
    entropy: Weight = 0.0


class Reinforce(Online):
    Config = ReinforceConfig

    def __init__(self, config: ReinforceConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)

    def iterate(self, play: Play, number: int) -> Figures:
        config = self.config
        shops = range(number * config.parallel_shops, (number + 1) * config.parallel_shops)
        played, episode = play([shop for shop in shops for _ in range(config.episodes)], False)
        reward = torch.as_tensor(played.reward, dtype=torch.float32, device=episode.device)
        returns = reward.new_zeros(len(shops) * config.episodes).index_add_(0, episode, reward)
        advantage = standardised(returns, torch.arange(len(returns), device=episode.device) // config.episodes)

        states = States.take(played, np.arange(len(played)), episode.device)
        log_policy = self.actor(states)
        likelihood = log_likelihood(log_policy, torch.as_tensor(played.action, device=episode.device))
        actor_loss, spread = -(advantage[episode] * likelihood).mean(), entropy(log_policy).mean()
        self.optimiser.minimise(actor_loss - config.entropy * spread)
        return {"actor_loss": actor_loss, "entropy": spread}
