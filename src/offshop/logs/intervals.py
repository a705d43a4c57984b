"""Confidence intervals for costs on episodes that share orders."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offshop.support.arrays import Floats, Ints

LEAST_INDEPENDENT = 2
# Student's t for 95%, by degrees of freedom.
T_95 = {10**9: 1.96, 20: 2.086, 10: 2.228, 6: 2.447, 4: 2.776, 3: 3.182, 2: 4.303, 1.5: 6.017, 1: 12.706}


class Change(NamedTuple):
    """A difference in cost, in percent of a reference's. Below 0 is better."""

    percent: float
    margin: float | None  # either way, at 95%; None where the episodes are too few to say

    def __str__(self) -> str:
        margin = "" if self.margin is None else f" +/- {self.margin:.1f}"
        return f"{self.percent:+.1f}%{margin}"


def independent_episodes(operations: Sequence[Ints]) -> float:
    """Computes how many episodes of the mean size their distinct operations would fill."""
    every = np.concatenate(operations)
    return len(np.unique(every)) * len(operations) / len(every)


def change(costs: Floats, reference: Floats, independent: float) -> Change | None:
    """Estimates the change from the reference's costs, in percent. Returns None where the reference costs nothing.

    The interval comes from overlapping batch means, on each episode's pair of costs.
    """
    if not reference.any():
        return None
    ratio = float(costs.sum() / reference.sum())
    if independent < LEAST_INDEPENDENT:
        return Change(100 * (ratio - 1), None)
    error = (costs - ratio * reference).std() / reference.mean() / math.sqrt(independent - 1)
    # Overlap buys up to half as many degrees of freedom again.
    freedom = max(min(1.5 * (independent - 1), len(costs) - 1), 1)
    t = np.interp(1 / freedom, [1 / degrees for degrees in T_95], list(T_95.values()))
    return Change(100 * (ratio - 1), float(100 * t * error))
