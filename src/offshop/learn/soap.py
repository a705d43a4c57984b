"""SOAP (Vyas et al., 2024): Adam along the principal axes of each matrix's gradients.

Features are strongly correlated, and plain Adam is slow to learn the small differences between them.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

FIRST_DECAY, SECOND_DECAY, AXES_DECAY = 0.9, 0.99, 0.98  # of the running means: Adam's two moments, and the axes
SAMPLE_EVERY, TURN_EVERY = 4, 40  # steps, once the first few have set the axes


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        super().__init__(parameters, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is not None:
                matrix = parameter.grad.reshape(len(parameter) if parameter.dim() > 1 else 1, -1)
                parameter.sub_(_direction(matrix, self.state[parameter]).view_as(parameter), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        state.update(step=torch.tensor(0), mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        state.update(rows=gradient @ gradient.T, columns=gradient.T @ gradient)
    step = int(state["step"].add_(1))
    early = step < TURN_EVERY / 2
    if early or step % SAMPLE_EVERY == 0:
        state["rows"].addmm_(gradient, gradient.T, beta=AXES_DECAY)
        state["columns"].addmm_(gradient.T, gradient, beta=AXES_DECAY)
    if (early and step.bit_count() == 1) or step % TURN_EVERY == 0:
        state.update(left=_axes(state["rows"]), right=_axes(state["columns"]))
    left, right = state["left"], state["right"]
    mean = state["mean"].lerp_(gradient, 1 - FIRST_DECAY)
    square = state["square"].lerp_((left.T @ gradient @ right).square_(), 1 - SECOND_DECAY)
    deviation = (square / (1 - SECOND_DECAY**step)).sqrt_().add_(1e-8)
    return (left @ (left.T @ mean @ right).div_(deviation) @ right.T).div_(1 - FIRST_DECAY**step)


def _axes(covariance: Tensor) -> Tensor:
    # A diverged run goes on to the trainer's own check, which names the remedy.
    return torch.linalg.eigh(covariance.nan_to_num().double()).eigenvectors.float().contiguous()
