"""Annealing on a finished schedule, where a move takes a few operations out and fits them into its gaps.

All other work keeps its times and operators. Where operators are scarce that is what keeps a good plan good: timed
anew from its list, it loses its fit with their shifts after the first small delay.
"""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, inlined, kernel, layout
from offshop.dispatch.drafting import draft_run
from offshop.dispatch.extras import NONE
from offshop.dispatch.hours import worked
from offshop.dispatch.placing import setup_time
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.staffing import book_stints
from offshop.dispatch.timeline import Timeline
from offshop.search.priorities.evaluation import order_end, total_cost
from offshop.search.steady.sweeps import extend_chain, heaviest_chain
from offshop.support.arrays import Floats, Ints

MOST_CHANGES = 120  # operations taken out or put in, in one move
PULLING, RESTORING = 0.6, 0.15  # the shares of the moves. The rest fit a single operation anew
SPARE_STINTS = 1000  # rows, which one move may need

# The operations, and then a row for each machine that closes the ring of its turns.
ROW = layout(
    is_in=bool,
    before=int,
    after=int,
    option=int,
    machine=int,
    family=int,
    begin=int,
    start=int,
    end=int,
    setup=int,  # the working time that it has for one
    first_stint=int,
    stop_stint=int,
    fitted_by=int,  # the number of a move
)
HOME = layout(machine=int, place=int, weight=float, start=int, is_pinned=bool)
CHANGE = layout(operation=int, old=ROW)
LINE = layout(first=int, size=int, kept=float, trial=float, touched_by=int)  # kept: the weight still in its old order
WALK = layout(
    temperature=float,
    cost=float,
    moves=int,
    share=float,
    least=float,
    most=float,
    weight=float,  # of all operations
    changes=int,
    most_changes=int,
    waiting=int,
    has_failed=bool,
    leaders=int,  # the first so many of the waiting operations are what the move is about
    force=float,  # the chance that one of them takes the place of other work
    knock_on=float,  # and that such work does in turn
    homing=float,  # how much later than elsewhere an operation may end on its old machine
    is_restoring=bool,
)


class Gaps(NamedTuple):
    rows: Records
    homes: Records
    changes: Records  # of this move, to undo it
    waiting: Ints  # the operations that it has taken out
    lines: Records  # (machines,)
    chains: Floats
    walk: Records
    costs: Records
    stream: Stream


@kernel
def try_fits(floor: Floor, timeline: Timeline, gaps: Gaps, count: int) -> int:
    """The first move only fits in the operations that are waiting. Stops early when the table of stints is full."""
    walk, draft = gaps.walk[0], timeline.details.draft[0]
    for done in range(count):
        booked = draft.booked
        if walk.moves:
            if booked + SPARE_STINTS > len(timeline.details.stints):
                return done
            _propose(floor, timeline, gaps)
        _fit_waiting(floor, timeline, gaps)
        cost = np.inf if walk.has_failed else total_cost(floor, timeline, gaps.costs[0])[0]
        limit = walk.cost - walk.temperature * math.log(uniform(gaps.stream) + 1e-300)
        if cost < limit:
            cost += _moved_weight(floor, gaps) * min(max(walk.share * cost, walk.least), walk.most)
        if cost < limit:
            walk.cost = cost
            _keep(timeline, gaps)
        else:
            _undo(timeline, gaps)
            draft.booked = booked
        walk.moves += 1
        walk.changes = walk.waiting = 0
        walk.has_failed, walk.most_changes = False, MOST_CHANGES
    return count


@inlined
def _propose(floor: Floor, timeline: Timeline, gaps: Gaps) -> None:
    """Takes out the steps that lead to a late order's end, or else a single operation."""
    walk, stream, kind = gaps.walk[0], gaps.stream, uniform(gaps.stream)
    operation, depth = below(stream, len(gaps.homes)), 0
    walk.force, walk.knock_on = uniform(stream), 0.7 * uniform(stream) ** 2
    walk.homing = floor.unit * floor.stretch * 4 * uniform(stream) ** 2
    walk.is_restoring = PULLING <= kind < PULLING + RESTORING
    for _ in range(20):
        other = below(stream, len(gaps.homes))
        order = floor.orders[floor.extras.steps[other].order]
        if kind < PULLING and order_end(floor, timeline, order) > order.due:
            operation, depth = floor.jobs[order.stop_job - 1].stop - 1, below(stream, 8)
            break
        if walk.is_restoring and gaps.rows[other].start != gaps.homes[other].start:
            operation, depth = other, below(stream, 3)
            break
    while True:
        _take_out(floor, timeline, gaps, operation)
        before, latest = floor.extras.steps[operation].before, NONE
        for other in floor.extras.lists[before.first : before.stop]:
            if gaps.rows[other].is_in and (latest == NONE or gaps.rows[other].end > gaps.rows[latest].end):
                latest = other
        if latest == NONE or depth == 0:
            break
        operation, depth = latest, depth - 1
    walk.leaders = walk.waiting


@inlined
def _fit_waiting(floor: Floor, timeline: Timeline, gaps: Gaps) -> None:
    """Fits in each waiting operation once the steps before it are in. Steps after it that are then too early wait."""
    walk, rows, first = gaps.walk[0], gaps.rows, 0
    while first < walk.waiting and not walk.has_failed:
        slot, ready = first - 1, NEVER
        while ready == NEVER:
            slot += 1
            ready = NEVER if gaps.waiting[slot] == NONE else _ready(floor, gaps, gaps.waiting[slot])
        operation, gaps.waiting[slot] = gaps.waiting[slot], NONE
        if walk.is_restoring and slot < walk.leaders:
            ready = max(ready, gaps.homes[operation].start)
        if uniform(gaps.stream) < (walk.force if slot < walk.leaders else walk.knock_on):
            _make_room(floor, timeline, gaps, operation, ready)
        _fit(floor, timeline, gaps, operation, ready)
        step = floor.extras.steps[operation]
        for other in floor.extras.lists[step.after.first : step.after.stop]:
            if rows[other].is_in and rows[other].start < rows[operation].end + step.wait:
                _take_out(floor, timeline, gaps, other)
        while first < walk.waiting and gaps.waiting[first] == NONE:
            first += 1


@inlined
def _ready(floor: Floor, gaps: Gaps, operation: int) -> int:
    step = floor.extras.steps[operation]
    ready = step.release
    for other in floor.extras.lists[step.before.first : step.before.stop]:
        if not gaps.rows[other].is_in:
            return NEVER
        ready = max(ready, gaps.rows[other].end + floor.extras.steps[other].wait)
    return ready


@inlined
def _make_room(floor: Floor, timeline: Timeline, gaps: Gaps, operation: int, ready: int) -> None:
    """Takes out some work that one of an operation's machines, or an operator of it, does soon after it is ready."""
    rows, own, stream, stints = gaps.rows, floor.operations[operation], gaps.stream, timeline.details.stints
    machine = floor.options[own.first + below(stream, own.stop - own.first)].machine
    if gaps.homes[operation].machine != NONE and uniform(stream) < 0.4:
        machine = gaps.homes[operation].machine
    ring, crew = len(gaps.homes) + machine, floor.extras.stations[machine].crew
    other = rows[ring].after
    while other != ring and (rows[other].end <= ready or uniform(stream) < 0.65):
        other = rows[other].after
    time, by_operator = ready if other == ring else max(ready, rows[other].begin), uniform(stream) < 0.3
    for _ in range(1 + int(3 * uniform(stream) ** 3)):
        victim = other
        if by_operator and crew.stop > crew.first:
            stint = stints[2 * floor.extras.lists[crew.first + below(stream, crew.stop - crew.first)]].after
            while stints[stint].end <= time:
                stint = stints[stint].after
            victim = stints[stint].operation if stints[stint].start < time + 4 * floor.unit else NONE
        elif other != ring:
            other = rows[other].after
        by_operator = uniform(stream) < 0.4
        if victim != ring and victim != NONE and rows[victim].is_in and rows[victim].fitted_by != gaps.walk[0].moves:
            _take_out(floor, timeline, gaps, victim)


@inlined
def _fit(floor: Floor, timeline: Timeline, gaps: Gaps, operation: int, ready: int) -> None:
    """Puts an operation into the gap, or the load, in which it ends first."""
    walk, rows, own, draft = gaps.walk[0], gaps.rows, floor.operations[operation], timeline.details.draft[0]
    best, previous, soonest, joins = NONE, NONE, np.inf, False
    for attempt in range(own.first, own.stop + 1):  # the last one drafts the best again
        option = attempt if attempt < own.stop else best
        machine, run = floor.options[option].machine, floor.extras.runs[option]
        ring, calendar, end = len(gaps.homes) + machine, floor.machines[machine].calendar, 0
        bonus = walk.homing * (machine == gaps.homes[operation].machine)
        after = ring if attempt < own.stop else previous
        while not (joins and attempt == own.stop):
            row, following = rows[after], rows[rows[after].after]
            if attempt < own.stop and max(row.end, ready) + run.length - bonus >= soonest and row.start < ready:
                break
            if attempt < own.stop and after != ring and row.start - bonus >= soonest:
                break
            if attempt < own.stop and _can_join(floor, gaps, after, option, ready) and row.end - bonus < soonest:
                best, previous, soonest, joins = option, after, row.end - bonus, True
            is_last = row.after == ring or floor.extras.stations[machine].unlimited
            if is_last or (
                following.begin >= max(max(row.end, ready) + max(run.length, 1), end)
                and _setup(floor, following.option, own.family) <= following.setup
                and worked(floor.hours, calendar, following.begin) - worked(floor.hours, calendar, row.end)
                >= run.setup + run.length
            ):
                draft.station, draft.setup = machine, _setup(floor, option, row.family)
                draft_run(floor, timeline.details, run, row.end, ready)
                if is_last or (draft.end <= following.begin and draft.start < following.begin):
                    if draft.end - bonus < soonest:
                        best, previous, soonest, joins = option, after, draft.end - bonus, False
                    break
                end = 0 if len(floor.setups) else draft.end  # no later gap can end sooner
            after = row.after
    if not _note(gaps, operation):
        return
    row, mate = rows[operation], rows[previous]
    row.begin, row.start, row.end, row.setup = draft.begin, draft.start, draft.end, draft.setup
    if joins:
        row.begin, row.start, row.end, row.setup, draft.stints = mate.begin, mate.start, mate.end, mate.setup, 0
    row.option, row.machine, row.before, row.after = best, floor.options[best].machine, previous, mate.after
    row.is_in, row.fitted_by, row.first_stint, row.stop_stint = (
        True,
        walk.moves,
        draft.booked,
        draft.booked + draft.stints,
    )
    rows[row.before].after = rows[row.after].before = operation
    gaps.lines[row.machine].touched_by, timeline.placed[operation].end = walk.moves, row.end
    book_stints(timeline.details, operation)


@inlined
def _setup(floor: Floor, option: int, former: int) -> int:
    chosen = floor.options[option]
    changeover = setup_time(floor, chosen.machine, former, floor.operations[chosen.operation].family)
    return floor.extras.runs[option].setup + changeover * (not floor.extras.stations[chosen.machine].unlimited)


@inlined
def _can_join(floor: Floor, gaps: Gaps, last: int, option: int, ready: int) -> bool:
    """Tells whether the load that ends with a row has room, and is long enough."""
    rows, run, room = (
        gaps.rows,
        floor.extras.runs[option],
        floor.extras.stations[floor.options[option].machine].batch_size,
    )
    load, family = rows[last], floor.operations[floor.options[option].operation].family
    if not room or load.start < ready or load.end - load.start < max(run.length, 1) or load.family != family:
        return False
    while rows[last].start == load.start and rows[last].end == load.end:
        room, last = room - 1, rows[last].before
    return room > 0 and rows[load.after].start != load.start and run.setup <= floor.extras.runs[load.option].setup


@inlined
def _note(gaps: Gaps, operation: int) -> bool:
    """Saves a row that is about to change. A move that has grown too large fails instead."""
    walk = gaps.walk[0]
    walk.has_failed |= walk.changes >= walk.most_changes or gaps.homes[operation].is_pinned
    if not walk.has_failed:
        gaps.changes[walk.changes].operation = operation
        _copy(gaps.rows[operation], gaps.changes[walk.changes].old)
        walk.changes += 1
    return not walk.has_failed


@inlined
def _copy(source: Record, target: Record) -> None:
    target.is_in, target.before, target.after, target.option = source.is_in, source.before, source.after, source.option
    target.machine, target.begin, target.start, target.end = source.machine, source.begin, source.start, source.end
    target.setup, target.first_stint, target.stop_stint = source.setup, source.first_stint, source.stop_stint


@inlined
def _take_out(floor: Floor, timeline: Timeline, gaps: Gaps, operation: int) -> None:
    """Takes out an operation, and its neighbours on the machine that cannot stay as they are without it."""
    rows, walk, count = gaps.rows, gaps.walk[0], len(gaps.homes)
    while operation < count and rows[operation].is_in and _note(gaps, operation):
        row = rows[operation]
        _unlink(timeline, gaps, row)
        row.is_in, gaps.waiting[walk.waiting], gaps.lines[row.machine].touched_by = False, operation, walk.moves
        walk.waiting += 1
        operation, earlier, later = count, rows[row.before], rows[row.after]
        mate = row.before if earlier.start == row.start else row.after if later.start == row.start else count
        if floor.extras.stations[row.machine].batch_size and mate < count:
            is_as_long = floor.extras.runs[rows[mate].option].length == row.end - row.start
            if not is_as_long or row.stop_stint > row.first_stint:
                walk.has_failed |= row.stop_stint > row.first_stint
                operation = mate
        elif row.after < count and _setup(floor, later.option, earlier.family) > later.setup:
            operation = row.after


@inlined
def _unlink(timeline: Timeline, gaps: Gaps, row: Record) -> None:
    stints = timeline.details.stints
    gaps.rows[row.before].after, gaps.rows[row.after].before = row.after, row.before
    for index in range(row.stop_stint - 1, row.first_stint - 1, -1):
        stint = stints[index]
        stints[stint.before].after, stints[stint.after].before = stint.after, stint.before
        operator = timeline.details.operators[stint.operator]
        operator.cursor, operator.busy_until = stint.after, operator.busy_since


@inlined
def _undo(timeline: Timeline, gaps: Gaps) -> None:
    rows, stints = gaps.rows, timeline.details.stints
    for number in range(gaps.walk[0].changes - 1, -1, -1):
        operation = gaps.changes[number].operation
        row = rows[operation]
        if row.is_in:
            _unlink(timeline, gaps, row)
        _copy(gaps.changes[number].old, row)
        if row.is_in:
            rows[row.before].after = rows[row.after].before = operation
            timeline.placed[operation].end = row.end
            for index in range(row.first_stint, row.stop_stint):
                stints[stints[index].before].after = stints[stints[index].after].before = index


@inlined
def _keep(timeline: Timeline, gaps: Gaps) -> None:
    """Empties the stints that the move gave up, and takes over the weights of the machines that it touched."""
    for change in gaps.changes[: gaps.walk[0].changes]:
        if change.old.is_in:
            for stint in timeline.details.stints[change.old.first_stint : change.old.stop_stint]:
                stint.end = stint.start
    for line in gaps.lines:
        if line.touched_by == gaps.walk[0].moves:
            line.kept = line.trial


@inlined
def _moved_weight(floor: Floor, gaps: Gaps) -> float:
    """Weighs what `MoveCosts.moved` marks."""
    moved = gaps.walk[0].weight
    for machine in range(len(gaps.lines)):
        line, ring = gaps.lines[machine], len(gaps.homes) + machine
        if line.touched_by == gaps.walk[0].moves:
            for at in range(line.first + 1, line.first + line.size + 1):
                gaps.chains[at] = 0
            operation = gaps.rows[ring].after
            while operation != ring:
                if gaps.homes[operation].machine == machine:
                    extend_chain(gaps.chains, line, gaps.homes[operation].place, gaps.homes[operation].weight)
                operation = gaps.rows[operation].after
            line.trial = heaviest_chain(gaps.chains, line, line.size)
        moved -= line.trial if line.touched_by == gaps.walk[0].moves else line.kept
    return moved if moved > 1e-6 else 0.0
