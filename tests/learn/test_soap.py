import math

import torch

from offshop.learn.optimising import Optimiser


def error_after_fitting(kind):
    """The target is a small difference between inputs that are nearly the same."""
    torch.manual_seed(0)
    layer = torch.nn.Linear(8, 4)
    optimiser, truth = Optimiser(layer, 0.05, kind), 3 * torch.randn(8, 4)
    truth -= truth.mean(0)
    for number in range(400):
        inputs = torch.randn(64, 1) + 0.02 * torch.randn(64, 8)
        optimiser.scale_rate(1 - number / 400)
        optimiser.minimise((layer(inputs) - inputs @ truth).square().mean())
    return (layer.weight.T - truth).square().mean().item()


def test_soap_learns_from_correlated_inputs_what_adam_has_not_yet():
    assert error_after_fitting("soap") < error_after_fitting("adam") / 10


def test_a_diverged_run_is_left_for_the_trainer_to_report():
    layer = torch.nn.Linear(3, 3)
    Optimiser(layer, 0.1, "soap").minimise(layer(torch.full((3,), math.nan)).sum())
    assert layer.weight.isnan().all()
