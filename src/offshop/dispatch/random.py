"""Random numbers for kernels (SplitMix64). Each stream is an array, so results do not depend on threads."""

import numpy as np
from numpy.typing import NDArray

from offshop.dispatch.compiling import inlined, signed

Stream = NDArray[np.uint64]


def stream(*keys: int) -> Stream:
    return np.random.SeedSequence(keys).generate_state(1, np.uint64).view(np.uint64)


@inlined
def uniform(stream: Stream) -> float:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(signed((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@inlined
def below(stream: Stream, count: int) -> int:
    return int(uniform(stream) * count)
