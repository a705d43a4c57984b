"""Gradient steps and target networks."""

import copy
from typing import TypeVar

import torch
from torch import Tensor, nn

from offshop.learn.soap import Soap

Module = TypeVar("Module", bound=nn.Module)


class Adam(torch.optim.Adam):
    """Adam without its check for a CUDA graph, which starts CUDA even where every weight is on the CPU."""

    def _accelerator_graph_capture_health_check(self) -> None:
        """Does nothing, since training captures no graphs."""

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check  # its name in older versions


class Optimiser:
    """Adam or SOAP, with a clipped gradient norm."""

    def __init__(self, network: nn.Module, rate: float, kind: str = "adam") -> None:
        self.trained = list(network.parameters())
        self.stepper = Soap(self.trained, rate) if kind == "soap" else Adam(self.trained, rate, fused=True)
        self.rate = rate

    def minimise(self, loss: Tensor) -> None:
        for parameter in self.trained:
            parameter.grad = None
        loss.backward(inputs=self.trained)
        nn.utils.clip_grad_norm_(self.trained, 1.0, foreach=True)
        self.stepper.step()

    def scale_rate(self, factor: float) -> None:
        self.stepper.param_groups[0]["lr"] = self.rate * factor


def frozen_copy(network: Module) -> Module:
    return copy.deepcopy(network).requires_grad_(False)


@torch.no_grad()
def move_toward(target: nn.Module, source: nn.Module, rate: float) -> None:
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), rate)
