"""A quick dispatcher for fixed priorities, which a search can run thousands of times.

Each operation has a key, in ticks. The next to be placed is the one with the least sum of its key and the time at which
it could begin. So keys that lie close together only order the queues, and keys far apart make machines wait.
"""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, inlined, layout, records
from offshop.dispatch.drafting import arrival, clear_details, draft_option, keep_draft
from offshop.dispatch.extras import NONE
from offshop.dispatch.placing import setup_time
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import Timeline
from offshop.support.arrays import Floats, Ints

ENTRY = layout(key=float, begin=int, option=int)  # begin: the earliest that is known to be possible
QUEUE = layout(
    first=int,  # its entries are first..stop-1, with the least key last
    stop=int,
    begin=int,  # before this, the machine or its operators are busy
    best=int,  # the entry that it would take
)
# After the operations' keys come the logarithms of two factors: what a tick of changeover, and a tick lost on a slower
# machine, add to a key.
FACTORS = 2
TUNING = layout(changeover=float, slowness=float)


class Queues(NamedTuple):
    machines: Records
    entries: Records
    scores: Floats  # of each machine's best entry
    tuning: Records
    decisions: Ints


def new_queues(floor: Floor) -> Queues:
    return Queues(
        records(QUEUE, len(floor.machines), first=floor.machines["option_offset"]),
        np.empty(len(floor.options), ENTRY),
        np.empty(len(floor.machines)),
        records(TUNING, 1),
        np.empty(len(floor.operations), np.int64),
    )


@inlined
def dispatch_by_keys(floor: Floor, timeline: Timeline, queues: Queues, keys: Floats, kept: int) -> None:
    """Takes the first `kept` of the queues' decisions again, and makes the others anew."""
    placed, details = timeline.placed, timeline.details
    clear_details(floor, placed, details)
    queues.tuning[0].changeover, queues.tuning[0].slowness = math.exp(keys[-2]), math.exp(keys[-1])
    for option in queues.decisions[:kept]:
        operation = floor.options[option].operation
        ready = arrival(floor, details, operation)
        draft_option(floor, placed, details, option, ready)
        keep_draft(floor, placed, details, ready)
        details.steps[operation].waiting = NONE
    for machine in range(len(queues.machines)):
        queue = queues.machines[machine]
        queue.stop, queues.scores[machine] = queue.first, np.inf
        queue.begin = details.stations[details.stations[machine].first_free].free
    for operation in range(len(placed)):
        if details.steps[operation].waiting == 0:
            _enqueue(floor, timeline, queues, keys, operation)
    draft, loading = details.draft[0], NONE
    for rank in range(kept, len(placed)):
        machine, entry, ready = _draft_next(floor, timeline, queues, loading)
        operation = floor.options[queues.entries[entry].option].operation
        queues.decisions[rank] = draft.option
        keep_draft(floor, placed, details, ready)
        queue, station = queues.machines[machine], details.stations[details.stations[machine].first_free]
        queue.begin = max(station.free, queue.begin)
        loading = machine if 0 < station.load_size < floor.extras.stations[machine].batch_size else NONE
        for option in range(floor.operations[operation].first, floor.operations[operation].stop):
            _dequeue(floor, timeline, queues, option)
        after = floor.extras.steps[operation].after
        for link in range(after.first, after.stop):
            if details.steps[floor.extras.lists[link]].waiting == 0:
                _enqueue(floor, timeline, queues, keys, floor.extras.lists[link])


@inlined
def _draft_next(floor: Floor, timeline: Timeline, queues: Queues, loading: int) -> tuple[int, int, int]:
    """Drafts a step for the load that is being filled, or else the best entry of all. Returns where it is queued."""
    details, draft, entries = timeline.details, timeline.details.draft[0], queues.entries
    at = queues.machines[loading].stop if loading != NONE else 0
    while True:
        if loading != NONE:
            machine, at, station = loading, at - 1, details.stations[loading]
            if at < queues.machines[machine].first:
                loading = NONE
                continue
            if floor.operations[floor.options[entries[at].option].operation].family != station.family:
                continue
        else:
            machine, score = 0, queues.scores[0]
            for other in range(1, len(queues.scores)):
                if queues.scores[other] < score:
                    machine, score = other, queues.scores[other]
            at = queues.machines[machine].best
        entry, queue = entries[at], queues.machines[machine]
        ready = arrival(floor, details, floor.options[entry.option].operation)
        draft_option(floor, timeline.placed, details, entry.option, ready)
        if loading != NONE:
            if draft.joins_load:
                return machine, at, ready
        elif draft.begin <= max(entry.begin, queue.begin) or _is_still_best(floor, timeline, queues, machine):
            return machine, at, ready


@inlined
def _is_still_best(floor: Floor, timeline: Timeline, queues: Queues, machine: int) -> bool:
    """Notes that the drafted entry begins later than was known."""
    draft, queue = timeline.details.draft[0], queues.machines[machine]
    at, entry = queue.best, queues.entries[queue.best]
    may_wait_alone = floor.extras.runs[entry.option].unbroken or len(floor.extras.pins) > 0
    may_wait_alone |= floor.extras.steps[floor.options[entry.option].operation].follows_transfer
    if entry.begin <= queue.begin and not may_wait_alone:
        queue.begin = draft.begin  # what holds up this step holds up the whole queue
    entry.begin = draft.begin
    _find_best(floor, timeline, queues, machine)
    is_best = queue.best == at
    for score in queues.scores:
        is_best &= score >= queues.scores[machine]
    return is_best


@inlined
def _enqueue(floor: Floor, timeline: Timeline, queues: Queues, keys: Floats, index: int) -> None:
    operation, entries, ready = floor.operations[index], queues.entries, arrival(floor, timeline.details, index)
    for option in range(operation.first, operation.stop):
        machine = floor.options[option].machine
        key = keys[index] + queues.tuning[0].slowness * (floor.options[option].duration - operation.shortest)
        queue = queues.machines[machine]
        at = queue.stop
        while at > queue.first and entries[at - 1].key < key:
            entries[at] = entries[at - 1]
            at -= 1
        entries[at].key, entries[at].begin, entries[at].option = key, ready - floor.extras.runs[option].setup, option
        queue.stop += 1
        queue.best += queue.best >= at
        score = _score(floor, timeline, queues, machine, at)
        if score < queues.scores[machine]:
            queue.best, queues.scores[machine] = at, score


@inlined
def _dequeue(floor: Floor, timeline: Timeline, queues: Queues, option: int) -> None:
    machine, entries = floor.options[option].machine, queues.entries
    queue = queues.machines[machine]
    queue.stop -= 1
    at = queue.stop
    while entries[at].option != option:
        at -= 1
    for later in range(at, queue.stop):
        entries[later] = entries[later + 1]
    _find_best(floor, timeline, queues, machine)


@inlined
def _find_best(floor: Floor, timeline: Timeline, queues: Queues, machine: int) -> None:
    queue, least = queues.machines[machine], np.inf
    for at in range(queue.stop - 1, queue.first - 1, -1):
        if queue.begin + queues.entries[at].key >= least:
            break
        score = _score(floor, timeline, queues, machine, at)
        if score < least:
            queue.best, least = at, score
    queues.scores[machine] = least


@inlined
def _score(floor: Floor, timeline: Timeline, queues: Queues, machine: int, at: int) -> float:
    entry, stations = queues.entries[at], timeline.details.stations
    score = max(entry.begin, queues.machines[machine].begin) + entry.key
    if len(floor.setups):
        former = stations[stations[machine].first_free].family
        family = floor.operations[floor.options[entry.option].operation].family
        score += queues.tuning[0].changeover * setup_time(floor, machine, former, family)
    return score
