"""The candidates: those pairs of an operation and a machine among which the next decision chooses."""

from offshop.dispatch.compiling import compiled, inlined, unless_extras
from offshop.dispatch.queues import fill_pair, summarise, time_pair
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.state import State

NON_DELAY = 0.0  # the window that lets no machine wait while it has work


@compiled
def find_candidates(floor: Floor, state: State, window: float) -> int:
    """Fills state.candidates and returns their number."""
    _bring_up_to_date(floor, state)
    count = _non_delay(state) if window == NON_DELAY else _waiting(floor, state, window)
    state.totals[0].candidates = count
    return count


def _retime_first_machines(floor: Floor, state: State) -> None:
    """Times again the machines that seem to begin first, until one still does.

    Operators and loads let a step on one machine delay the others.
    """
    changes, is_stale = state.details.draft[0].changes, True
    while is_stale:
        now, is_stale = NEVER, False
        for machine in state.machines:
            now = min(now, machine.first_begin)
        for index in range(len(state.machines)):
            machine = state.machines[index]
            if machine.first_begin == now and machine.timed_at != changes:
                for pair in state.front[index, : machine.size]:
                    pair.ready = state.jobs[pair.job].ready
                    time_pair(floor, state, pair)
                summarise(state, index)
                machine.timed_at, is_stale = changes, True


@unless_extras(_retime_first_machines)
def _bring_up_to_date(floor: Floor, state: State) -> None:
    """Does nothing, since in a basic shop a step has already timed all the pairs that it changes."""


@inlined
def _non_delay(state: State) -> int:
    """Takes as candidates all pairs that begin at the earliest time, and counts them."""
    now, count = NEVER, 0
    for machine in state.machines:
        now = min(now, machine.first_begin)
    for index in range(len(state.machines)):
        if state.machines[index].first_begin == now:
            for pair in state.front[index, : state.machines[index].size]:
                if pair.begin == now:
                    state.candidates[count] = pair
                    count += 1
    return count


@inlined
def _waiting(floor: Floor, state: State, window: float) -> int:
    """Takes as candidates the rivals of the pair that ends first on the machine that can begin first.

    Candidates share its machine or its job, and begin within the window's share of the time until that end.
    """
    pivot, now, end = 0, NEVER, NEVER
    for index in range(len(state.machines)):
        machine = state.machines[index]
        if machine.first_begin < now or (machine.first_begin == now and machine.first_end < end):
            pivot, now, end = index, machine.first_begin, machine.first_end
    count, first = 0, NEVER
    for pair in state.front[pivot, : state.machines[pivot].size]:
        state.candidates[count] = pair
        count += 1
        if pair.end == end:
            first = min(first, pair.option)
    operation = floor.operations[floor.options[first].operation]
    for option in range(operation.first, operation.stop):
        if option != first:
            fill_pair(floor, state, state.candidates[count], option)
            count += 1
    kept = 0
    for pair in state.candidates[:count]:
        option, patience = floor.options[pair.option], window * (end - now)
        if pair.machine == pivot or option.duration >= floor.options[first].duration:
            # Waiting for an operation that can go elsewhere rarely pays, unless it then runs faster.
            patience /= floor.operations[option.operation].stop - floor.operations[option.operation].first
        if pair.begin == now or (pair.begin < end and pair.begin - now <= patience):
            state.candidates[kept] = pair
            kept += 1
    return kept


@inlined
def include(floor: Floor, state: State, option: int) -> int:
    """Returns the place of a feasible option among the candidates, and adds it to them if need be."""
    count = state.totals[0].candidates
    for index in range(count):
        if state.candidates[index].option == option:
            return index
    fill_pair(floor, state, state.candidates[count], option)
    state.totals[0].candidates += 1
    return count
