"""Finding operators for a setup and the attended share of a run."""

from offshop.dispatch.compiling import Record, inlined
from offshop.dispatch.details import Details
from offshop.dispatch.hours import after_work, before_work, open_span
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.support.errors import InputError


@inlined
def place_staffed(
    floor: Floor, details: Details, station: int, request: tuple[int, int, int], run: Record
) -> tuple[int, int, int]:
    """Finds (setup start, start, end) on a machine that needs operators, and drafts their stints.

    Where an operator's hours end, the next who is free takes over. If there is none, the work pauses.
    """
    (free, ready, setup), facts, draft = request, floor.extras.stations[station], details.draft[0]
    calendar, time = floor.machines[station].calendar, max(free, ready)
    if setup and ready > free:
        time = max(free, before_work(floor.hours, facts.staffed_calendar, ready, setup))
    left, begin, start = setup + run.attended, NEVER, NEVER
    while left:
        time, closes = open_span(floor.hours, calendar, time)
        row = draft.booked + draft.stints
        if row == len(details.stints):
            raise InputError("the operators' work is cut into too many pieces; check for very short shifts")
        stint = details.stints[row]
        stint.start = closes
        for place in range(facts.crew.first, facts.crew.stop):
            _offer_stint(floor, details, floor.extras.lists[place], (time, closes, left), stint)
            if stint.start == time:
                break
        if stint.start == closes:
            time = closes
            continue
        draft.stints += 1
        begin, time, left = min(begin, stint.start), stint.end, left - (stint.end - stint.start)
        if start == NEVER and left < run.attended:
            start = stint.end - (run.attended - left)
    if run.attended == 0:
        start = time = open_span(floor.hours, calendar, max(time, ready))[0]
    return begin, start, after_work(floor.hours, calendar, time, run.length - run.attended)


@inlined
def _offer_stint(floor: Floor, details: Details, operator: int, request: tuple[int, int, int], best: Record) -> None:
    """Replaces the best stint if this operator can begin sooner, and stay until the work or someone's hours end."""
    (time, machine_closes, work), stints, own = request, details.stints, details.operators[operator]
    if not own.busy_since <= time <= own.busy_until:
        own.busy_since = own.busy_until = time
    if own.busy_until >= best.start:
        return
    (opens, leaves), following, has_gap = open_span(floor.hours, own.calendar, own.busy_until), own.cursor, False
    while stints[stints[following].before].end > opens:
        following = stints[following].before
    while True:
        own.busy_until = own.busy_until if has_gap else opens
        if opens >= best.start:
            break
        while stints[following].end <= opens:
            following = stints[following].after
        end = min(opens + work, leaves, machine_closes)
        if end <= stints[following].start:
            best.operator, best.start, best.end, best.after = operator, opens, end, following
            break
        has_gap |= opens < stints[following].start
        opens = stints[following].end
        if opens >= leaves:
            opens, leaves = open_span(floor.hours, own.calendar, opens)
    own.cursor = following


@inlined
def book_stints(details: Details, operation: int) -> None:
    """Enters the drafted stints in their operators' lists."""
    draft, stints = details.draft[0], details.stints
    for row in range(draft.booked, draft.booked + draft.stints):
        stint = stints[row]
        stint.operation, stint.before = operation, stints[stint.after].before
        stints[stint.before].after = stints[stint.after].before = row
    draft.booked += draft.stints


@inlined
def first_pause(floor: Floor, details: Details) -> int:
    """Finds when the drafted run first stops for want of an operator, or because its machine closes."""
    draft = details.draft[0]
    time = draft.start
    for stint in details.stints[draft.booked : draft.booked + draft.stints]:
        if stint.start > time:
            return time
        time = max(time, stint.end)
    return open_span(floor.hours, floor.machines[draft.station].calendar, draft.start)[1]


@inlined
def when_done(floor: Floor, details: Details, work: int) -> int:
    """Finds when so much of the drafted run is done."""
    draft = details.draft[0]
    time = draft.start
    for stint in details.stints[draft.booked : draft.booked + draft.stints]:
        if stint.end > time and work:
            time = max(time, stint.start)
            done = min(work, stint.end - time)
            time, work = time + done, work - done
    return after_work(floor.hours, floor.machines[draft.station].calendar, time, work)
