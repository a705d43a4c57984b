"""A multilayer perceptron for kernels, with its shapes read from the weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from offshop.dispatch.compiling import compiled
from offshop.support.arrays import Ints

Singles = NDArray[np.float32]

# A tile of outputs for a group of candidates stays in vector registers, even with the sixteen of AVX2.
TILE, GROUP = 32, 3


class Network(NamedTuple):
    weights: Singles  # for each tile of each hidden layer its bias, then a row per input; then the output's row
    widths: Ints  # the input's, then each hidden layer's, padded to whole tiles


def pack(layers: Sequence[tuple[Singles, Singles]], columns: Ints) -> Network:
    """Packs (weight, bias) pairs in torch's layout, with ReLU between them, into a network that reads these columns.

    The last bias is left out, since it cannot change a choice.
    """
    first = np.zeros((len(layers[0][0]), columns.max() + 1), np.float32)
    first[:, columns] = layers[0][0]
    layers = [(first, layers[0][1]), *layers[1:]]
    widths = [layers[0][0].shape[1], *(-(-len(bias) // TILE) * TILE for _, bias in layers[:-1])]
    parts = []
    for (weight, bias), inputs, outputs in zip(layers[:-1], widths, widths[1:], strict=False):
        block = np.zeros((1 + inputs, outputs), np.float32)
        block[0, : len(bias)] = bias
        block[1 : 1 + weight.shape[1], : len(bias)] = weight.T
        parts += [tile.ravel() for tile in np.hsplit(block, outputs // TILE)]
    last = layers[-1][0][0]
    return Network(np.concatenate([*parts, np.pad(last, (0, widths[-1] - len(last)))]), np.array(widths))


def scratch_for(network: Network) -> Singles:
    return np.zeros((2, GROUP, network.widths.max()), np.float32)


@compiled
def score_rows(network: Network, features: Singles, count: int, scratch: Singles, logits: Singles) -> None:
    """Writes the logits of the first `count` rows. Both `features` and `logits` need room for a whole last group."""
    for first in range(0, count, GROUP):
        values, offset = features[first:], 0
        for layer in range(len(network.widths) - 1):
            inputs, target = network.widths[layer], scratch[layer & 1]
            for column in range(0, network.widths[layer + 1], TILE):
                _dense_relu_tile(network.weights[offset:], values, inputs, target, column)
                offset += (1 + inputs) * TILE
            values = target
        last = network.weights[offset:]
        for row in range(GROUP):
            total = np.float32(0)
            for index in range(len(last)):
                total += last[index] * values[row, index]
            logits[first + row] = total


def _type_tile(_context: Any, weights: Any, source: Any, inputs: Any, target: Any, column: Any) -> Any:
    """Declares `target[:GROUP, column : column + TILE] = relu(bias + source[:GROUP, :inputs] @ matrix)`.

    It is written with LLVM's portable vectors, since the vectoriser would keep the sums in memory.
    """
    return types.void(weights, source, inputs, target, column), _emit_tile


_dense_relu_tile: Any = intrinsic(_type_tile)


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    vector, fused = ir.VectorType(ir.FloatType(), TILE), ("contract",)
    lanes = ir.VectorType(ir.IntType(32), TILE)(None)

    def address(argument: int, *indices: Any) -> Any:
        kind = signature.args[argument]
        array = context.make_array(kind)(context, builder, arguments[argument])
        indices = tuple(cgutils.intp_t(index) if isinstance(index, int) else index for index in indices)
        return cgutils.get_item_pointer(context, builder, kind, array, indices)

    tile = builder.bitcast(address(0, 0), vector.as_pointer())
    sums = [cgutils.alloca_once_value(builder, builder.load(tile, align=4)) for _ in range(GROUP)]
    with cgutils.for_range(builder, arguments[2]) as loop:
        weights = builder.load(builder.gep(tile, [cgutils.increment_index(builder, loop.index)]), align=4)
        for row, total in enumerate(sums):
            value = builder.insert_element(vector(None), builder.load(address(1, row, loop.index)), ir.IntType(32)(0))
            product = builder.fmul(builder.shuffle_vector(value, value, lanes), weights, flags=fused)
            builder.store(builder.fadd(builder.load(total), product, flags=fused), total)
    for row, total in enumerate(map(builder.load, sums)):
        positive = builder.select(builder.fcmp_ordered(">", total, vector(None)), total, vector(None))
        builder.store(positive, builder.bitcast(address(3, row, arguments[4]), vector.as_pointer()), align=4)
