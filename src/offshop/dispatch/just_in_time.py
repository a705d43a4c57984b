"""Starting work as late as the due dates allow, so that less of it waits on the floor."""

import numpy as np

from offshop.dispatch.compiling import Record, Records, inlined, kernel, layout, records
from offshop.dispatch.details import Details
from offshop.dispatch.drafting import draft_run
from offshop.dispatch.extras import NONE
from offshop.dispatch.hours import before_work, worked
from offshop.dispatch.shop_arrays import Floor, floor_with_extras
from offshop.dispatch.staffing import book_stints
from offshop.dispatch.timeline import Timeline
from offshop.dispatch.timing import schedule_from, timeline_of
from offshop.shop import NO_DUE, NO_PIN, Objective, Schedule
from offshop.support.arrays import Ints, offsets

MOST_TRIES = 40  # to find a later place with a free operator, each further back than the last

TURN = layout(option=int, station=int, setup=int, previous=int, opener=int, stays=bool, first_stint=int, stop_stint=int)


def held_back(schedule: Schedule, objective: Objective) -> Schedule:
    """Delays each step, in its place on its machine, until its job would end later than its margin permits.

    No job ends later than before unless it keeps that margin. A job without a due date or a parent keeps its end.
    """
    shop, floor, turns = schedule.shop, floor_with_extras(schedule.shop), schedule.turns()
    job, completion = shop.operation_job, schedule.completion
    before, after = shop.precedence.arcs.T
    is_component = np.bincount(job[before], job[before] != job[after], shop.jobs) > 0
    deadline = np.where(shop.due == NO_DUE, completion, np.maximum(shop.due - objective.margin, completion))
    deadline[is_component & (shop.due == NO_DUE)] = deadline.max()  # so that only its parents hold it
    if objective.flow_time:
        deadline = completion
    elif objective.makespan:
        deadline = np.minimum(deadline, schedule.makespan)

    # A load moves as one, under the name of its first step and with the run of its longest.
    opener, options = turns.opener, schedule.options()
    by_length = np.argsort(shop.option_duration[options], kind="stable")
    options[opener[by_length]] = options[by_length]
    stints = np.unique(np.column_stack((opener[schedule.stints[:, 0]], schedule.stints[:, 1:])), axis=0)
    first_stint = 2 * shop.operators + offsets(np.bincount(stints[:, 0], minlength=shop.operations))
    table = records(
        TURN,
        shop.operations,
        option=options,
        station=schedule.machine,
        setup=turns.setup,
        previous=np.where(turns.previous < 0, NONE, opener[turns.previous]),
        opener=opener,
        stays=np.bincount(opener, (shop.pin != NO_PIN) | (schedule.end == schedule.start), shop.operations) > 0,
        first_stint=first_stint[:-1],
        stop_stint=first_stint[1:],
    )
    timeline = timeline_of(floor, schedule, stints)
    limit = np.full(shop.operations, NO_DUE)
    np.minimum.at(limit, opener, deadline[job])
    order = shop.precedence.repaired(schedule.order())
    _hold_back(floor, timeline, table, order[::-1].copy(), limit)
    for name in ("setup_start", "start", "end"):
        timeline.placed[name] = timeline.placed[name][opener]
    return schedule_from(shop, timeline)


@kernel
def _hold_back(floor: Floor, timeline: Timeline, turns: Records, last_first: Ints, limit: Ints) -> None:
    """Delays each turn, the last one first, as far as its limit allows.

    `limit` holds the time by which each turn must end, and tightens as what follows it is settled.
    """
    for operation in last_first:
        turn, step, row = turns[operation], floor.extras.steps[operation], timeline.placed[operation]
        for link in range(step.after.first, step.after.stop):
            following = timeline.placed[turns[floor.extras.lists[link]].opener]
            limit[turn.opener] = min(limit[turn.opener], following.start - step.wait)
        if turn.opener != operation:
            continue
        if not turn.stays and row.end < limit[operation]:
            _delay(floor, timeline.details, turn, row, limit[operation])
        if turn.previous != NONE:
            begin = before_work(floor.hours, floor.machines[turn.station].calendar, row.start, turn.setup)
            limit[turn.previous] = min(limit[turn.previous], row.setup_start, begin)


@inlined
def _delay(floor: Floor, details: Details, turn: Record, row: Record, limit: int) -> None:
    """Gives back the turn's operators, and takes the last place found that ends by the limit."""
    run, draft, stints = floor.extras.runs[turn.option], details.draft[0], details.stints
    for stint in stints[turn.first_stint : turn.stop_stint]:
        stints[stint.before].after, stints[stint.after].before = stint.after, stint.before
        operator = details.operators[stint.operator]
        operator.cursor, operator.busy_until = stint.after, operator.busy_since
    calendar = floor.machines[turn.station].calendar
    if run.attended == run.length:
        calendar = floor.extras.stations[turn.station].staffed_calendar
    ready, draft.station, draft.setup = before_work(floor.hours, calendar, limit, run.length), turn.station, turn.setup
    for _ in range(MOST_TRIES):
        if ready <= row.start:
            break
        draft_run(floor, details, run, row.setup_start, ready)
        if row.end <= draft.end <= limit:
            row.setup_start, row.start, row.end = draft.begin, draft.start, draft.end
            for stint in stints[turn.first_stint : turn.stop_stint]:
                stint.end = stint.start
            book_stints(details, turn.opener)
            return
        too_late = worked(floor.hours, calendar, draft.end) - worked(floor.hours, calendar, limit)
        ready = before_work(floor.hours, calendar, ready, min(max(too_late, 1), run.length + turn.setup))
    for index in range(turn.stop_stint - 1, turn.first_stint - 1, -1):
        stints[stints[index].before].after = stints[stints[index].after].before = index
