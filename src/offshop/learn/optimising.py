"""Gradient steps and target networks."""

import copy
from typing import TypeVar

import torch
from torch import Tensor, nn

Module = TypeVar("Module", bound=nn.Module)


class Optimiser:
    """Adam with a clipped gradient norm."""

    def __init__(self, network: nn.Module, rate: float, clip: float = 1.0) -> None:
        self.trained = list(network.parameters())
        self.adam = torch.optim.Adam(self.trained, rate, fused=True)
        self.rate, self.clip = rate, clip

    def minimise(self, loss: Tensor) -> None:
        for parameter in self.trained:
            parameter.grad = None
        loss.backward(inputs=self.trained)
        nn.utils.clip_grad_norm_(self.trained, self.clip, foreach=True)
        self.adam.step()

    def scale_rate(self, factor: float) -> None:
        self.adam.param_groups[0]["lr"] = self.rate * factor


def frozen_copy(network: Module) -> Module:
    return copy.deepcopy(network).requires_grad_(False)


@torch.no_grad()
def move_toward(target: nn.Module, source: nn.Module, rate: float) -> None:
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), rate)
