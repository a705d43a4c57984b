"""A multilayer perceptron for kernels, with its shapes read from the weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offshop.dispatch.compiling import compiled, inlined
from offshop.shop.arrays import Ints

Singles = NDArray[np.float32]
BLOCK = 8  # inputs per pass over a layer's outputs; widths are padded to it


class Network(NamedTuple):
    weights: Singles  # for each hidden layer its bias, then its (inputs, outputs) matrix; then the output's row
    widths: Ints  # the input's, then each hidden layer's


def pack(layers: Sequence[tuple[Singles, Singles]]) -> Network:
    """From (weight, bias) pairs in torch's layout, with ReLU between. The last bias cannot change a choice."""
    widths = [-(-weight.shape[1] // BLOCK) * BLOCK for weight, _ in layers]
    parts = []
    for (weight, bias), inputs, outputs in zip(layers[:-1], widths, widths[1:], strict=False):
        block = np.zeros((1 + inputs, outputs), np.float32)
        block[0, : len(bias)] = bias
        block[1 : 1 + weight.shape[1], : len(bias)] = weight.T
        parts.append(block.ravel())
    last = layers[-1][0][0]
    return Network(np.concatenate([*parts, np.pad(last, (0, widths[-1] - len(last)))]), np.array(widths))


def scratch_for(network: Network) -> Singles:
    return np.zeros((2, network.widths.max()), np.float32)


@compiled
def logit(network: Network, features: Singles, scratch: Singles) -> float:
    values, offset = features, 0
    for layer in range(len(network.widths) - 1):
        inputs, outputs = network.widths[layer], network.widths[layer + 1]
        target = scratch[layer & 1, :outputs]
        _dense_relu(network.weights[offset:], values[:inputs], target)
        values, offset = target, offset + (1 + inputs) * outputs
    total, last = np.float32(0), network.weights[offset:]
    for index in range(len(last)):
        total += last[index] * values[index]
    return float(total)


@inlined
def _dense_relu(weights: Singles, source: Singles, target: Singles) -> None:
    width = len(target)
    for out in range(width):
        target[out] = weights[out]
    for first in range(0, len(source), BLOCK):
        # Unsigned indices spare the test for negative ones, which would keep this loop from being vectorised.
        base, row = np.uint64((1 + first) * width), np.uint64(width)
        a, b, c, d = source[first], source[first + 1], source[first + 2], source[first + 3]
        e, f, g, h = source[first + 4], source[first + 5], source[first + 6], source[first + 7]
        for out in range(width):
            low = base + np.uint64(out)
            high = low + np.uint64(4) * row
            target[out] += (
                a * weights[low] + b * weights[low + row] + c * weights[low + row + row] + d * weights[high - row]
            ) + (
                e * weights[high]
                + f * weights[high + row]
                + g * weights[high + row + row]
                + h * weights[high + row + row + row]
            )
    for out in range(width):
        target[out] = max(target[out], np.float32(0))
