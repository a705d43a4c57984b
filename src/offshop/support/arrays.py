"""Array types, and the index arithmetic of ragged arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def offsets(counts: ArrayLike) -> Ints:
    """Turns the groups' sizes into where each group starts, followed by the total."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def owners(first: Ints) -> Ints:
    """Finds the group of each item, from the groups' offsets."""
    return np.repeat(np.arange(len(first) - 1), first[1:] - first[:-1])


def members(first: Ints, groups: Ints) -> Ints:
    """Lists the items of the given groups, one group after another."""
    counts = first[groups + 1] - first[groups]
    starts = offsets(counts)
    return np.repeat(first[groups] - starts[:-1], counts) + np.arange(starts[-1])
