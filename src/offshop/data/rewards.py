"""The reward variants and early endings of the paper's study of rewards."""

import numpy as np

from offshop.data.transitions import Trace

ENDING_CHANCE = 0.1


def with_reward(trace: Trace, variant: str, shop_seed: tuple[int, int]) -> Trace:
    """Returns the trace under a variant of the reward, by rewriting the potentials whose steps are the rewards."""
    if variant == "dense":
        return trace
    visits = trace.visits.copy()
    potential = visits["potential"]
    if variant == "final":
        potential[:-1] = potential[0]
    elif variant == "sign":
        potential[:] = np.cumsum(np.diff(potential, prepend=potential[0]) > 0) * trace.unit
    else:
        last_step = np.random.default_rng([*shop_seed, 2]).geometric(ENDING_CHANCE)
        visits = visits[: np.searchsorted(visits["step"][:-1], last_step) + 1]
        rows = visits["rows"][:-1].sum(axis=0)
        return Trace(tuple(table[:count] for table, count in zip(trace.tables, rows, strict=False)), visits, trace.unit)
    return trace._replace(visits=visits)
