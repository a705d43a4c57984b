"""The random moves of the annealer. A moved operation drags along the steps of its order that are in the way."""

from offshop.dispatch.compiling import Record, inlined, signed, unsigned
from offshop.dispatch.random import Stream, below, uniform
from offshop.search.annealing.network import Network
from offshop.search.annealing.trial import Trial, move

REASSIGNING, REGROUPING = 0.35, 0.3  # shares of the moves, where they apply
NUDGE = 0.25  # ticks by which a key lies ahead of another, or behind it
FARTHEST = 8  # places that an operation jumps
LONGEST_RUN = 24  # operations of one family that move together, and runs that they pass


@inlined
def propose(net: Network, trial: Trial, stream: Stream, number: int) -> bool:
    """Makes a trial's moves, starting from a node. Returns False if they must be undone unseen."""
    if net.first_option[number + 1] - net.first_option[number] > 1 and uniform(stream) < REASSIGNING:
        has_moved = _reassign(net, trial, stream, number)
    elif len(net.setups) and uniform(stream) < REGROUPING:
        has_moved = _regroup(net, trial, stream, number)
    else:
        has_moved = _resequence(net, trial, stream, number)
    return has_moved and _drag(net, trial, uniform(stream) < 0.6)


@inlined
def _reassign(net: Network, trial: Trial, stream: Stream, number: int) -> bool:
    """Moves to another machine, from which a neighbour may come over in exchange."""
    node, first = net.nodes[number], net.first_option[number]
    option = first + below(stream, net.first_option[number + 1] - first - 1)
    option += option >= node.option
    home, behind, key = node.machine, node.before, node.times.key
    aim = key + (uniform(stream) - 0.5) * (3 * node.run + 1)
    move(net, trial, option, aim, net.first_ring + net.options[unsigned(option)].machine)
    other = _next(net, number, uniform(stream) < 0.5)
    if other < net.first_ring and uniform(stream) < 0.6:
        for back in range(net.first_option[other], net.first_option[other + 1]):
            if net.options[unsigned(back)].machine == home:
                return move(net, trial, back, key, signed(behind))
    return True


@inlined
def _resequence(net: Network, trial: Trial, stream: Stream, number: int) -> bool:
    """Picks another operation of the machine, mostly a near and earlier one. One passes the other, or they swap."""
    draw, other, looks_back = uniform(stream), number, uniform(stream) < 0.7
    places = 1 + int(draw + (FARTHEST - 1) * draw**4)
    for _ in range(places):
        if _next(net, other, looks_back) < net.first_ring:
            other = _next(net, other, looks_back)
    if other == number:
        return False
    first, last = (other, number) if looks_back else (number, other)
    early, late = net.nodes[first].times.key - NUDGE, net.nodes[last].times.key + NUDGE
    draw, swapping = uniform(stream), 0.1 * (places > 1)
    if draw < 0.5 + swapping:
        _shift(net, trial, last, early, first)
    if draw >= 0.5 - swapping:
        _shift(net, trial, first, late, first)
    return True


@inlined
def _regroup(net: Network, trial: Trial, stream: Stream, number: int) -> bool:
    """Moves an operation, or all or part of its run, past whole runs of other families: mostly to its own next one."""
    earlier, draw, family = uniform(stream) < 0.5, uniform(stream), net.nodes[number].family
    other = _end_of_run(net, number, earlier)
    front = number if draw < 0.3 else other
    back = number if draw < 0.5 else _end_of_run(net, number, not earlier)
    for _ in range(LONGEST_RUN if uniform(stream) < 0.75 else 1 + below(stream, 3)):
        following = _next(net, other, earlier)
        if following >= net.first_ring or net.nodes[following].family == family:
            break
        other = _end_of_run(net, following, earlier)
    if net.nodes[other].family == family:
        return False
    key, nudge = net.nodes[other].times.key, -NUDGE if earlier else NUDGE
    while True:
        following = _next(net, front, not earlier)
        _shift(net, trial, front, key + nudge, other)
        if front == back:
            return True
        front, nudge = following, 0.75 * nudge


@inlined
def _next(net: Network, number: int, earlier: bool) -> int:
    return net.nodes[number].before if earlier else net.nodes[number].after


@inlined
def _end_of_run(net: Network, number: int, earlier: bool) -> int:
    for _ in range(LONGEST_RUN):
        other = _next(net, number, earlier)
        if other >= net.first_ring or net.nodes[other].family != net.nodes[number].family:
            break
        number = other
    return number


@inlined
def _shift(net: Network, trial: Trial, number: int, key: float, near: int) -> bool:
    return move(net, trial, signed(net.nodes[number].option), key, signed(near))


@inlined
def _drag(net: Network, trial: Trial, roomy: bool) -> bool:
    """Moves further nodes until keys rise strictly along every arc of a moved one, which rules out circles.

    If `roomy`, nodes that lie in the direction of a move also give way where they would only overlap.
    """
    index = 0
    while index < trial.tally[0].moved:
        was = trial.moved[unsigned(index)]
        node, index = net.nodes[was.node], index + 1
        went = (node.times.key - was.key) * roomy
        for row in range(node.first_in, node.stop_in):
            arc = net.arcs[row]
            if not _make_room(net, trial, node, arc.node, -(net.nodes[arc.node].run + arc.lag + NUDGE), went < 0):
                return False
        for row in range(node.first_out, node.stop_out):
            arc = net.arcs[row]
            if not _make_room(net, trial, node, arc.node, node.run + arc.lag + NUDGE, went > 0):
                return False
    return True


@inlined
def _make_room(net: Network, trial: Trial, node: Record, number: int, room: float, needs_all: bool) -> bool:
    """Moves another node `room` away from a node, unless it is on the right side already and far enough."""
    other = net.nodes[number]
    gap = (other.times.key - node.times.key) * (1 if room > 0 else -1)
    if not other.is_member or (gap > 0 and (not needs_all or gap >= abs(room) - NUDGE)):
        return True
    return _shift(net, trial, number, node.times.key + room, other.before)
