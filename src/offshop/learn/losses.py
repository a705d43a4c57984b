"""Losses that algorithms share. Each is a mean over the batch, summed over any leading axis of heads."""

import torch
from torch import Tensor

BLOCK = 2**16  # pairs of quantiles at a time, so that they stay in the cache


def quantile_huber(predicted: Tensor, target: Tensor) -> Tensor:
    """Computes the quantile Huber loss of (..., batch, quantiles) against (batch, quantiles), with threshold 1.

    The gradient is written out, which spares autograd a pass over every pair of quantiles.
    """
    count = predicted.shape[-1]
    fractions = (torch.arange(count, device=predicted.device)[:, None] + 0.5) / count
    rows, slopes, value = max(BLOCK // (predicted[..., 0, :].numel() * count), 1), [], predicted.new_zeros(())
    for some, their_target in zip(predicted.detach().split(rows, -2), target.split(rows), strict=True):
        error = their_target[:, None, :] - some[..., None]
        clipped = error.clamp(-1, 1)
        slope = clipped.clamp(max=0).mul_(1 - 2 * fractions).addcmul_(clipped, fractions)
        value += torch.dot(slope.flatten(), error.sub_(clipped, alpha=0.5).flatten())
        slopes.append(slope.sum(-1))
    return (value - (torch.cat(slopes, -2) * (predicted - predicted.detach())).sum()) / target.numel()


def conservative_penalty(padded_q: Tensor, logged_q: Tensor) -> Tensor:
    """Computes CQL's penalty: how far the soft maximum over the candidates lies above the logged pair."""
    return (padded_q.logsumexp(-1) - logged_q).mean(-1).sum()


def entropy(log_probabilities: Tensor) -> Tensor:
    """Computes each state's entropy from padded log-probabilities."""
    return -(log_probabilities.exp() * log_probabilities).sum(-1)


def expectile(error: Tensor, level: float) -> Tensor:
    return (torch.where(error > 0, level, 1 - level) * error.square()).mean()


def log_likelihood(log_probabilities: Tensor, action: Tensor) -> Tensor:
    """Picks the log-probability of each state's action."""
    return log_probabilities.gather(1, action[:, None])[:, 0]


def advantage_weighted(log_probabilities: Tensor, action: Tensor, advantage: Tensor, beta: float) -> Tensor:
    """Computes minus the log-likelihood, weighted by exp(beta x advantage) up to 100."""
    weight = (beta * advantage.detach()).exp().clamp(max=100)
    return -(weight * log_likelihood(log_probabilities, action)).mean()


def clipped_surrogate(log_ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    ratio = log_ratio.exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()


def standardised(values: Tensor, group: Tensor) -> Tensor:
    """Scales values to mean 0 and deviation 1 within each group."""
    counts = group.bincount()

    def mean(of: Tensor) -> Tensor:
        return (of.new_zeros(len(counts)).index_add_(0, group, of) / counts)[group]

    centred = values - mean(values)
    return centred / (mean(centred.square()).sqrt() + 1e-4)
