"""Counts time once where bookings overlap."""

import numpy as np

from offshop.support.arrays import Ints


def without_overlap(group: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Cuts from each span the time that an earlier span of its group covers, which may leave nothing."""
    order = np.lexsort((end, start, group))
    ends, rank = np.unique(end, return_inverse=True)
    # Each group's ranks lie above those of the one before, so that one running maximum serves them all.
    apart = group[order] * len(ends)
    covered = ends[np.maximum.accumulate(rank[order] + apart) - apart]
    follows = np.flatnonzero(np.diff(group[order]) == 0) + 1
    begins = start.copy()
    begins[order[follows]] = np.maximum(start[order[follows]], covered[follows - 1])
    return begins, np.maximum(begins, end)
