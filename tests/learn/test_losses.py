"""Each loss against a plain NumPy version."""

import numpy as np
import pytest
import torch

from offshop.data.transitions import Transitions
from offshop.learn import losses
from offshop.learn.algorithms.ppo import generalised_advantage
from offshop.learn.batch import ABSENT, Rows


def normal(*shape, seed=0):
    return 2 * np.random.default_rng(seed).normal(size=shape)


def plain_quantile_huber(predicted, target):
    total, count = 0.0, predicted.shape[-1]
    for (*_, state, index), value in np.ndenumerate(predicted):
        error = target[state] - value
        huber = np.where(abs(error) <= 1, error**2 / 2, abs(error) - 0.5)
        total += (abs((index + 0.5) / count - (error < 0)) * huber).mean()
    return total / len(target)


def log_softmax(logits):
    return logits - np.log(np.exp(logits).sum(-1, keepdims=True))


@pytest.mark.parametrize("shape", [(2, 5, 4), (5, 4), (2, 3, 1)])
@pytest.mark.parametrize("block", [losses.BLOCK, 70])
def test_the_quantile_loss_and_its_written_out_gradient(monkeypatch, shape, block):
    monkeypatch.setattr(losses, "BLOCK", block)
    values, target = normal(*shape), normal(*shape[-2:], seed=1)
    predicted = torch.tensor(values, requires_grad=True)
    loss = losses.quantile_huber(predicted, torch.tensor(target))
    loss.backward()
    assert loss.item() == pytest.approx(plain_quantile_huber(values, target), rel=1e-6)
    slopes = [
        (plain_quantile_huber(values + nudge, target) - plain_quantile_huber(values - nudge, target)) / 2e-6
        for nudge in 1e-6 * np.eye(values.size).reshape(-1, *shape)
    ]
    np.testing.assert_allclose(predicted.grad.flatten(), slopes, atol=1e-6)


def test_the_conservative_penalty_adds_the_heads_and_ignores_padding():
    q = normal(2, 3, 4)
    expected = (np.log(np.exp(q[..., :3]).sum(-1)) - q[..., 1]).mean(-1).sum()
    q[..., 3] = ABSENT
    assert losses.conservative_penalty(torch.tensor(q), torch.tensor(q[..., 1])) == pytest.approx(expected)


def test_entropy_ignores_padding():
    log_policy = torch.tensor([[0.0, 0, ABSENT], [5, ABSENT, ABSENT], [0, 0, 0]]).log_softmax(-1)
    np.testing.assert_allclose(losses.entropy(log_policy), np.log([2, 1, 3]), atol=1e-6)


def test_the_expectile_loss_weighs_underestimates_more():
    assert losses.expectile(torch.tensor([2.0, -1.0]), 0.7) == pytest.approx((0.7 * 4 + 0.3) / 2)


def test_advantage_weights_are_capped_at_100():
    log_policy, action, advantage = log_softmax(normal(3, 4)), [2, 0, 3], np.array([-0.1, 0.2, 9.0])
    expected = -(np.array([np.exp(-1.5), np.exp(3), 100]) * log_policy[range(3), action]).mean()
    tensors = map(torch.tensor, (log_policy, action, advantage))
    assert losses.advantage_weighted(*tensors, beta=15) == pytest.approx(expected)


def test_the_surrogate_clips_only_what_would_gain():
    ratio, advantage = torch.tensor([1.5, 1.5, 0.5, 0.5]), torch.tensor([1.0, -1, 1, -1])
    assert losses.clipped_surrogate(ratio.log(), advantage, 0.2) == pytest.approx(-(1.2 - 1.5 + 0.5 - 0.8) / 4)


def test_standardising_keeps_groups_apart():
    values = normal(8)
    expected = np.concatenate([(part - part.mean()) / part.std() for part in (values[:3], values[3:7])])
    result = losses.standardised(torch.tensor(values), torch.tensor([0, 0, 0, 1, 1, 1, 1, 2]))
    np.testing.assert_allclose(result, [*expected, 0], atol=1e-3)


def test_generalised_advantages_stop_at_the_end_of_an_episode():
    played = Transitions((), (), np.zeros(3), np.array([-1.0, -2, -4]), np.array([2, 1, 1]))
    # The errors are -1 - 1 + 4, -2 + 1 and -4 + 3.
    np.testing.assert_allclose(generalised_advantage(played, np.array([-4.0, -1, -3]), 0.5), [1.5, -1, -1])


def test_sums_by_state_and_their_written_out_gradients():
    values = torch.tensor(normal(6, 2), requires_grad=True)
    rows = Rows.of(np.zeros((6, 2)), np.array([1, 3, 2]), torch.device("cpu"))
    np.testing.assert_allclose(rows.total(values).detach(), np.add.reduceat(normal(6, 2), [0, 1, 4]))
    assert torch.autograd.gradcheck(lambda each: rows.spread(rows.mean(each)), values)
