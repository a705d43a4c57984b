"""What has a price: the time of each machine with its twins, and that of each crew of operators."""

from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.shop import Shop, Trait
from offshop.support.arrays import Bools, Floats, Ints

USE = layout(resource=int, machine=int, share=float)  # how much of the resource a tick on the machine takes
MOST_CREWS = 64


class Resources(NamedTuple):
    """The first resources are the machines. A twin or an unlimited machine has no use, and so no price."""

    capacity: Floats  # (resources, buckets) in ticks of working time
    uses: Records  # sorted by resource


def machine_resources(shop: Shop, edges: Ints, worked: Ints, oven_fill: float) -> Resources:
    """`worked` is each machine's working time up to each edge. An oven's loads are taken to be so full."""
    unavailable = np.array([np.interp(shop.available[m], edges, worked[m]) for m in range(shop.machines)])
    places = np.maximum(oven_fill * shop.batch_size, 1)
    capacity = np.zeros((shop.machines, len(edges) - 1))
    np.add.at(capacity, shop.pool, np.diff(np.maximum(worked, unavailable[:, None])) * places[:, None])
    priced = np.unique(shop.option_machine[~shop.unlimited[shop.option_machine]])
    # Counting a pool as one machine that takes a share of each operation makes all prices answer equally fast.
    stations = (np.bincount(shop.pool, minlength=shop.machines) * places)[priced]
    capacity[priced] /= stations[:, None]
    return Resources(capacity, records(USE, len(priced), resource=priced, machine=priced, share=1 / stations))


def with_crews(machines: Resources, shop: Shop, edges: Ints, duration: Floats) -> Resources:
    """Adds groups of operators. Each must find the time for all machines that nobody outside it can run."""
    if Trait.OPERATORS not in shop.traits:
        return machines
    attended = np.bincount(shop.option_machine, duration - shop.option_duration + shop.option_attended, shop.machines)
    share = attended / (np.bincount(shop.option_machine, duration, shop.machines) + 1e-9) * (shop.attendance > 0)
    share /= np.maximum(shop.batch_size, 1)
    needy = np.flatnonzero(shop.staffed & (share > 0))
    crews = _crews(shop.skills[:, needy].T)
    crew, served = np.nonzero(~((~crews).astype(float) @ shop.skills[:, needy] > 0))
    size = crews.sum(axis=1)
    hours = np.array([np.diff(shop.operator_time(operator).worked(edges)) for operator in range(shop.operators)])
    uses = records(
        USE, len(crew), resource=shop.machines + crew, machine=needy[served], share=share[needy[served]] / size[crew]
    )
    return Resources(np.vstack((machines.capacity, crews @ hours / size[:, None])), np.append(machines.uses, uses))


def _crews(skilled: Bools) -> Bools:
    """Lists who can run each machine, then everybody, then the unions of two crews that share an operator."""
    own = np.unique(skilled, axis=0)[: MOST_CREWS - 1]
    unions = (first | second for first, second in combinations(own, 2) if (first & second).any())
    crews = np.unique([*own, skilled.any(axis=0), *islice(unions, MOST_CREWS - 1 - len(own))], axis=0)
    return crews[crews.any(axis=1)]
