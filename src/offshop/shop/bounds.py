"""Values that no schedule can beat. Changeovers only add to them, and are left out.

An operation's head is its earliest start, and its tail is the least time that must follow its end.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from offshop.shop.earliest import MachineCalendars, earliest_times, pool_available
from offshop.shop.model import Shop
from offshop.shop.objective import Objective
from offshop.shop.open_time import FAR, OpenTime
from offshop.shop.traits import Trait
from offshop.support.arrays import Bools, Ints

MOST_SETS = 32  # of machines, heads and tails that `tight_makespan_bound` tries
GRID = 256  # times tried at once in the search for the moment at which some work is done


def lower_bound(shop: Shop, objective: Objective | str = "makespan") -> float:
    """Bounds an objective, in ticks, by each job on its own and by the work that machines and operators must do."""
    objective, (head, end) = Objective.of(shop, objective), earliest_times(shop)
    makespan = _makespan_bound(shop, head, end) if objective.makespan else 0
    if str(objective) == "makespan":
        return makespan
    setups = int(_least_share(shop, shop.option_setup).sum()) if objective.setups else 0
    job_costs = objective.job_costs(shop, np.maximum.reduceat(end, shop.first_operation[:-1]))
    return objective.makespan * makespan + objective.setups * setups + float(job_costs.sum())


def tight_makespan_bound(shop: Shop) -> int:
    """Adds to `lower_bound`, at a cost, the work that is confined to a set of machines and has long heads and tails."""
    head, end = earliest_times(shop)
    bound = _makespan_bound(shop, head, end)
    for operations, stations in _confined(shop):
        parts = head[operations], shop.shortest[operations], shop.tail[operations]
        bound = max(bound, _one_machine_bound(*parts) if stations == 1 else _shared_work_bound(*parts, stations))
    return bound


def _makespan_bound(shop: Shop, head: Ints, end: Ints) -> int:
    return max(int(end.max()), _busiest_machine(shop, head), _all_machines(shop, head), _all_operators(shop))


def _busiest_machine(shop: Shop, head: Ints) -> int:
    """Counts the work that only one machine or pool can take, after its least head and before its least tail."""
    fixed = np.flatnonzero((np.diff(shop.first_option) == 1) & ~shop.unlimited[_first_machine(shop)])
    options = shop.first_option[fixed]
    machine = shop.option_machine[options]
    load, first_setup = np.zeros((2, shop.machines), np.int64)
    least_head, least_tail = np.full((2, shop.machines), FAR)
    np.add.at(load, machine, _in_fullest_loads(shop, options, shop.option_duration))
    np.minimum.at(least_head, machine, head[fixed])
    np.minimum.at(least_tail, machine, shop.tail[fixed])
    if not shop.traits:
        return int((np.maximum(least_head, shop.available) + load + least_tail)[load > 0].max(initial=0))

    np.add.at(load, machine, _in_fullest_loads(shop, options, shop.option_setup))
    np.maximum.at(first_setup, machine, shop.option_setup[options])  # which may come before the head
    used = np.flatnonzero(load)
    work = -(-load[used] // _stations(shop)[used])
    hours = MachineCalendars(
        shop.staffed_time(one) if shop.attendance[one] == 1 else shop.machine_time(one) for one in range(shop.machines)
    )
    from_available = hours.after_work(used, pool_available(shop)[used], work)
    from_head = hours.after_work(used, least_head[used], work - first_setup[used])
    return int((np.maximum(from_available, from_head) + least_tail[used]).max(initial=0))


def _in_fullest_loads(shop: Shop, options: Ints, lengths: Ints) -> Ints:
    """Returns the options' lengths, with 0 for each step that can share a load with a longer one of its family."""
    lengths = lengths[options]
    if Trait.OVENS in shop.traits:
        machine = shop.option_machine[options]
        kind = shop.family[shop.option_operation[options]] * shop.machines + machine
        order = np.lexsort((-lengths, kind))
        place = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
        lengths[order[place % np.maximum(shop.batch_size[machine[order]], 1) > 0]] = 0
    return lengths


def _all_machines(shop: Shop, head: Ints) -> int:
    """Spreads the work that needs a station to itself over all such stations."""
    if not shop.traits:
        return _shared_work_bound(head, shop.shortest, shop.tail, int((np.bincount(shop.option_machine) > 0).sum()))
    is_single = _takes_one_at_a_time(shop)
    operations = np.logical_and.reduceat(is_single[shop.option_machine], shop.first_option[:-1])
    if not operations.any():
        return 0
    is_used = is_single & (np.bincount(shop.option_machine, minlength=shop.machines) > 0)
    stations, tail = np.flatnonzero(is_used[shop.pool]).tolist(), shop.tail[operations]
    bound = _shared_work_bound(head[operations], shop.shortest[operations], tail, len(stations))
    if shop.traits & {Trait.CALENDARS, Trait.STEP_SETUPS}:
        work = _least_share(shop, shop.option_setup + shop.option_duration)[operations]
        bound = max(bound, _when_done(map(shop.machine_time, stations), int(work.sum())) + int(tail.min()))
    return bound


def _all_operators(shop: Shop) -> int:
    """Spreads the setups and attended runs over the hours of all operators."""
    if Trait.OPERATORS not in shop.traits:
        return 0
    work = _least_share(shop, shop.option_setup * shop.staffed[shop.option_machine] + shop.option_attended)
    hours = map(shop.operator_time, np.flatnonzero(shop.skills.any(axis=1)).tolist())
    return _when_done(hours, int(work.sum())) + int(shop.tail[work > 0].min()) if work.any() else 0


def _least_share(shop: Shop, lengths: Ints) -> Ints:
    """Finds the least of each operation's options' lengths, where a full load shares one length among its steps."""
    shares = lengths // np.maximum(shop.batch_size, 1)[shop.option_machine]
    return np.minimum.reduceat(shares, shop.first_option[:-1])


def _when_done(calendars: Iterable[OpenTime], work: int) -> int:
    """Finds when the calendars together have been open for so long since tick 0."""
    counts, too_soon, enough = Counter(calendars), -1, FAR
    while enough - too_soon > 1:
        times = np.append(np.arange(too_soon + 1, enough, (enough - too_soon) // GRID + 1), enough)
        worked = sum(count * np.minimum(time.worked(times), work // count + 1) for time, count in counts.items())
        first = min(int(np.searchsorted(worked, work)), len(times) - 1)
        too_soon, enough = int(times[first - 1]) if first else too_soon, int(times[first])
    return enough


def _shared_work_bound(head: Ints, duration: Ints, tail: Ints, stations: int) -> int:
    """Spreads work over some stations, of which each one in use waits for a head and is followed by a tail."""
    most = min(stations, len(head))
    idle = np.cumsum(np.sort(head)[:most] + np.sort(tail)[:most])
    return int((-(-(idle + duration.sum()) // np.arange(1, most + 1))).min())


def _confined(shop: Shop) -> Iterator[tuple[Ints, int]]:
    """Yields operations that can only run on some stations, and the number of those."""
    flexible, stations, is_single = np.diff(shop.first_option) > 1, _stations(shop), _takes_one_at_a_time(shop)
    machine = np.where(flexible, shop.machines, _first_machine(shop))
    work = np.bincount(machine, shop.shortest, shop.machines + 1)[:-1] * is_single
    for busy in np.argsort(-work)[: min(MOST_SETS, np.count_nonzero(work))]:
        yield np.flatnonzero(machine == busy), int(stations[busy])
    if flexible.any() and shop.machines < 63:
        masks = np.bitwise_or.reduceat(1 << shop.option_machine, shop.first_option[:-1])
        sets, counts = np.unique(masks[flexible], return_counts=True)
        for mask in sets[np.argsort(-counts)[:MOST_SETS]]:
            machines = np.flatnonzero(mask >> np.arange(shop.machines) & 1)
            if is_single[machines].all():
                yield np.flatnonzero(masks & ~mask == 0), int(stations[machines].sum())


def _one_machine_bound(head: Ints, duration: Ints, tail: Ints) -> int:
    """Adds up a head, a tail, and the work that has at least both. Only the smaller heads and tails are tried."""
    least_head, least_tail = np.unique(head)[:MOST_SETS], np.unique(tail)[:MOST_SETS]
    work = np.zeros((len(least_head), len(least_tail)), np.int64)
    cells = np.searchsorted(least_head, head, "right") - 1, np.searchsorted(least_tail, tail, "right") - 1
    np.add.at(work, cells, duration)
    work = work[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1]
    return int((least_head[:, None] + work + least_tail)[work > 0].max(initial=0))


def _first_machine(shop: Shop) -> Ints:
    return shop.option_machine[shop.first_option[:-1]]


def _stations(shop: Shop) -> Ints:
    """Counts the stations that share each machine's options."""
    return np.bincount(shop.pool, minlength=shop.machines)


def _takes_one_at_a_time(shop: Shop) -> Bools:
    return ~shop.unlimited & (shop.batch_size <= 1)
