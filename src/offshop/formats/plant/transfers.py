"""Transfer batches, which let a step begin on the first pieces of the one before it."""

from fractions import Fraction

import numpy as np

from offshop.formats.plant.contents import Plant
from offshop.formats.plant.options import (
    OptionRows,
)
from offshop.formats.plant.run_times import rounded_up
from offshop.formats.plant.work import Work
from offshop.support.arrays import Floats, Ints, members, offsets


def transfer_shares(work: Work) -> Floats:
    """Returns the share of each operation's pieces that frees the next step. A batch of all of them frees nothing."""
    stated, quantity, column = work.fact("transfer"), work.quantity, work.routes.table["transfer"]
    column.refuse(
        np.isin(np.arange(len(column.codes)), work.row[(stated > 0) & np.isnan(quantity)]),
        "counts pieces, but an order of it has no quantity; give one, or write a share such as 10%",
    )
    return np.divide(stated, quantity, out=np.maximum(-stated, 0), where=(stated > 0) & (stated < quantity))


def note_transfer_times(plant: Plant, work: Work, options: OptionRows, piecewise: Ints, transfer: Floats) -> None:
    """Makes the tick fine enough for a transfer batch's time, on the step that sends it and those that take it."""
    before, after = work.arcs[(transfer[work.arcs[:, 0]] > 0) & (np.diff(work.order[work.arcs])[:, 0] == 0)].T
    first, operations = offsets(np.bincount(options.owner)), np.append(before, after)
    chosen = members(first, operations)
    times = piecewise[chosen] * np.repeat(np.tile(transfer[before], 2), np.diff(first)[operations])
    distinct, places = np.unique(times, return_inverse=True)
    rounded = [rounded_up(Fraction(time), plant.timekeeper.origin is not None) for time in distinct.tolist()]
    plant.times.note(options.row[chosen], np.array(rounded, np.int64)[places])
