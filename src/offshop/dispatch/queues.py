"""Each machine's queue: a short front that is scanned, and two heaps for the overflow.

The front holds the pairs that are ready first and, among those, have the highest priority.
"""

from offshop.dispatch.compiling import Record, Records, compiled, inlined
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.state import State
from offshop.dispatch.timeline import try_option

WAITING, ARRIVING = 0, 1  # the heaps: pairs that are ready when the machine is free, and those that come later


@inlined
def time_pair(floor: Floor, state: State, pair: Record) -> None:
    pair.begin, pair.start, pair.end = try_option(floor, state, pair.option, pair.ready)


@inlined
def fill_pair(floor: Floor, state: State, pair: Record, option: int) -> None:
    operation = floor.operations[floor.options[option].operation]
    pair.option = option
    pair.job = operation.job
    pair.machine = floor.options[option].machine
    pair.ready = state.jobs[operation.job].ready
    pair.work = operation.shortest + operation.tail
    pair.priority = state.priority[option] - state.ageing * pair.ready
    time_pair(floor, state, pair)


@compiled
def enqueue(floor: Floor, state: State, option: int) -> None:
    """Puts an option in its machine's front. If that is full, the worst pair is parked in a heap."""
    index = floor.options[option].machine
    machine, front = state.machines[index], state.front[index]
    slot = machine.size
    if slot < len(front):
        machine.size += 1
    else:
        ready = state.jobs[floor.operations[floor.options[option].operation].job].ready
        loser, slot = option, -1
        worst = (max(ready, machine.free), state.ageing * ready - state.priority[option])
        for other in range(len(front)):
            key = (max(front[other].ready, machine.free), -front[other].priority)
            if key > worst:
                loser, slot, worst = front[other].option, other, key
        heap = ARRIVING if worst[0] > machine.free else WAITING
        rows = state.heaps[heap, floor.machines[index].option_offset :]
        _push(rows, machine.parked[heap], worst[0] if heap == ARRIVING else 0, -worst[1], loser)
        machine.parked[heap] += 1
    if slot >= 0:
        fill_pair(floor, state, front[slot], option)


@compiled
def dequeue(floor: Floor, state: State, option: int) -> None:
    """Takes a scheduled operation's option out of the front. Parked ones are dropped when they surface."""
    index = floor.options[option].machine
    machine, front = state.machines[index], state.front[index]
    for slot in range(machine.size):
        if front[slot].option == option:
            machine.size -= 1
            front[slot] = front[machine.size]
            break
    while machine.parked[WAITING] or machine.parked[ARRIVING]:
        has_room = machine.size < len(front)
        heap = WAITING if has_room and machine.parked[WAITING] else ARRIVING
        rows = state.heaps[heap, floor.machines[index].option_offset :]
        if not has_room and (machine.parked[ARRIVING] == 0 or rows[0].time > machine.free):
            break
        machine.parked[heap] -= 1
        surfaced = _pop(rows, machine.parked[heap])
        operation = floor.options[surfaced].operation
        if state.jobs[floor.operations[operation].job].next == operation:
            enqueue(floor, state, surfaced)


@inlined
def summarise(state: State, index: int) -> None:
    """Notes the earliest begin, the earliest end and the most work in a machine's front."""
    machine = state.machines[index]
    begin, end, work = NEVER, NEVER, 0
    for pair in state.front[index, : machine.size]:
        begin, end, work = min(begin, pair.begin), min(end, pair.end), max(work, pair.work)
    machine.first_begin, machine.first_end, machine.top_work = begin, end, work


@inlined
def _before(first: Record, time: int, priority: float) -> bool:
    return first.time < time or (first.time == time and first.priority >= priority)


@compiled
def _push(heap: Records, size: int, time: int, priority: float, option: int) -> None:
    while size and not _before(heap[(size - 1) >> 1], time, priority):
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size].time, heap[size].priority, heap[size].option = time, priority, option


@compiled
def _pop(heap: Records, last: int) -> int:
    top, hole = heap[0].option, 0
    while 2 * hole + 1 < last:
        child = 2 * hole + 1
        if child + 1 < last and _before(heap[child + 1], heap[child].time, heap[child].priority):
            child += 1
        if _before(heap[last], heap[child].time, heap[child].priority):
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = heap[last]
    return top
