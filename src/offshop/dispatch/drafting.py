"""Placing one operation in a shop with extras: first as a draft, which can then be kept."""

import math

from offshop.dispatch.compiling import Record, Records, compiled, inlined, signed
from offshop.dispatch.details import Details
from offshop.dispatch.extras import NONE
from offshop.dispatch.hours import before_work, moment, open_span, worked
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.staffing import book_stints, first_pause, place_staffed, when_done
from offshop.shop.model import ROUNDING


@compiled
def clear_details(floor: Floor, placed: Records, details: Details) -> None:
    """Leaves nothing placed but what the pins reserve."""
    extras, draft = floor.extras, details.draft[0]
    for index in range(len(extras.steps)):
        details.steps[index].waiting = extras.steps[index].before.stop - extras.steps[index].before.first
    for index in range(len(extras.stations)):
        station = details.stations[index]
        station.free, station.family = floor.machines[index].available, floor.machines[index].family
        station.next_pin, station.load_size = extras.stations[index].first_pin, 0
    for index in range(len(extras.stations)):
        _find_first_free(floor, details, index)
    for index in range(len(extras.operators)):
        details.operators[index] = extras.operators[index]
    for index in range(len(extras.stints)):
        details.stints[index] = extras.stints[index]
    draft.booked, draft.last, draft.is_loading = len(extras.stints), NONE, False
    draft.setup_time = draft.overdue = draft.changes = 0
    for pin in extras.pins:
        row, step = placed[pin.operation], details.steps[pin.operation]
        row.option, row.setup_start, row.start, row.end = pin.option, pin.begin, pin.start, pin.end
        step.passed, step.station, step.load_mate = pin.passed, pin.station, NONE
        draft.setup_time += pin.setup


@inlined
def arrival(floor: Floor, details: Details, operation: int) -> int:
    """Finds when an operation is ready. A transfer batch can then hold it back, depending on its machine."""
    step = floor.extras.steps[operation]
    ready = step.release if step.pin == NONE else floor.extras.pins[step.pin].start
    for link in range(step.before.first, step.before.stop):
        ready = max(ready, details.steps[floor.extras.lists[link]].passed)
    return ready


@inlined
def draft_option(floor: Floor, placed: Records, details: Details, option: int, ready: int) -> None:
    """Drafts an option at its earliest. A pinned operation has its times, whichever option is named."""
    chosen, draft = floor.options[option], details.draft[0]
    step = floor.extras.steps[chosen.operation]
    if step.pin != NONE:
        row = placed[chosen.operation]
        draft.option, draft.station = row.option, details.steps[chosen.operation].station
        draft.begin, draft.start, draft.end = row.setup_start, row.start, row.end
        draft.stints, draft.joins_load = 0, False
        return
    if step.follows_transfer:
        ready = _held_back(floor, placed, details, option, ready)
    draft_on(floor, placed, details, option, (_station_for(floor, details, chosen, ready), ready, signed(0)))


@inlined
def draft_on(floor: Floor, placed: Records, details: Details, option: int, request: tuple[int, int, int]) -> None:
    """Drafts an option on a station: in its last load, or else after its work, in the first gap between its pins."""
    (station, ready, least_changeover), draft, run = request, details.draft[0], floor.extras.runs[option]
    state, facts = details.stations[station], floor.extras.stations[station]
    family = floor.operations[floor.options[option].operation].family
    draft.option, draft.station, draft.stints, draft.next_pin = option, station, 0, NONE
    draft.joins_load = state.load_size > 0 and _joins_load(floor, placed, details, family, ready)
    if draft.joins_load:
        return
    free, former, pin = state.free, state.family, state.next_pin
    while True:
        changeover = 0 if facts.unlimited else setup_time(floor, station, former, family)
        draft.setup = run.setup + max(changeover, least_changeover)
        draft_run(floor, details, run, free, ready)
        if pin == NONE or _fits_before(floor, draft, family, floor.extras.pins[pin]):
            break
        passed = floor.extras.pins[pin]
        if passed.load_size < facts.batch_size and _fits_pinned_load(floor, option, ready, passed):
            load = placed[passed.operation]
            draft.begin, draft.start, draft.end, draft.stints = load.setup_start, load.start, load.end, 0
            draft.joins_load = True
            break
        free, former, pin = max(passed.end, passed.start + 1), floor.operations[passed.operation].family, passed.next
    draft.next_pin = pin


@inlined
def draft_run(floor: Floor, details: Details, run: Record, free: int, ready: int) -> None:
    """Times the draft's setup and a run on the draft's station, with operators if it needs them."""
    draft = details.draft[0]
    crew = floor.extras.stations[draft.station].crew
    while True:
        draft.stints = 0
        if crew.stop > crew.first and draft.setup + run.attended:
            times = place_staffed(floor, details, draft.station, (free, ready, draft.setup), run)
        else:
            times = place(floor, draft.station, free, ready, draft.setup, run.length)
        draft.begin, draft.start, draft.end = times
        if not run.unbroken or draft.end - draft.start == run.length:
            return
        ready = first_pause(floor, details)


@inlined
def keep_draft(floor: Floor, placed: Records, details: Details, ready: int) -> None:
    """Makes the draft part of the schedule, and books its station and operators."""
    draft = details.draft[0]
    operation = floor.options[draft.option].operation
    step, state, row = floor.extras.steps[operation], details.steps[operation], placed[operation]
    for link in range(step.after.first, step.after.stop):
        details.steps[floor.extras.lists[link]].waiting -= 1
    # Stints take operators from other machines, and a load is either lengthened now or closed to longer steps.
    draft.changes += draft.stints + draft.is_loading
    draft.is_loading = floor.extras.stations[draft.station].batch_size > 0
    if step.pin != NONE:
        draft.overdue += _held_back(floor, placed, details, draft.option, ready) - row.start
    else:
        row.option, row.setup_start, row.start, row.end = draft.option, draft.begin, draft.start, draft.end
        state.station, state.load_mate, state.passed = draft.station, NONE, draft.end + step.wait
        if step.transfer and _is_piecewise(floor, draft.option):
            run = floor.extras.runs[draft.option]
            state.passed = when_done(floor, details, run.fixed + _share(run, step.transfer)) + step.wait
        book_stints(details, operation)
        _occupy(floor, placed, details, operation)
    draft.last = operation


@inlined
def _occupy(floor: Floor, placed: Records, details: Details, operation: int) -> None:
    """Enters the drafted operation on its station, as a turn of its own or in the last load."""
    draft = details.draft[0]
    station, facts = details.stations[draft.station], floor.extras.stations[draft.station]
    if draft.joins_load and draft.next_pin != NONE:  # that pin's load becomes the station's last
        pin = floor.extras.pins[draft.next_pin]
        station.free, station.family, station.next_pin = pin.end, floor.operations[operation].family, pin.next
        station.last, station.load_size, station.load_limit = pin.operation, pin.load_size, pin.end
        station.load_setup = floor.extras.runs[pin.option].setup
    if draft.joins_load:
        details.steps[operation].load_mate = mate = station.last
        while mate != NONE and draft.end > station.free:
            placed[mate].end, details.steps[mate].passed = draft.end, draft.end + floor.extras.steps[mate].wait
            mate = details.steps[mate].load_mate
    else:
        draft.setup_time += draft.setup
        if facts.unlimited:
            return
        station.family, station.next_pin, limit = floor.operations[operation].family, draft.next_pin, NEVER
        if draft.next_pin != NONE:
            pin = floor.extras.pins[draft.next_pin]
            limit = placed[pin.operation].setup_start = _setup_start(floor, station.family, pin)
        if facts.batch_size:
            closes = open_span(floor.hours, floor.machines[draft.station].calendar, draft.start)[1]
            station.load_size, station.load_limit = 0, min(limit, closes)
            station.load_setup = floor.extras.runs[draft.option].setup
    if facts.batch_size:
        station.load_size += 1
        station.load_limit = min(station.load_limit, floor.extras.steps[operation].latest_end)
    station.free, station.last = draft.end, operation
    _find_first_free(floor, details, floor.options[draft.option].machine)


@inlined
def _joins_load(floor: Floor, placed: Records, details: Details, family: int, ready: int) -> bool:
    """Drafts a place in the oven's last load, if the operation is there in time and of its family.

    A longer step lengthens an unattended load, if it is decided right after the others and makes none of them late.
    """
    draft = details.draft[0]
    run, station = floor.extras.runs[draft.option], details.stations[draft.station]
    load = placed[station.last]
    has_room = station.load_size < floor.extras.stations[draft.station].batch_size and load.end > load.start
    if not has_room or family != station.family or ready > load.start or run.setup > station.load_setup:
        return False
    draft.begin, draft.start, draft.end = load.setup_start, load.start, max(load.end, load.start + run.length)
    return draft.end == load.end or (
        draft.last == station.last and not run.attended and draft.end <= station.load_limit
    )


@inlined
def _fits_pinned_load(floor: Floor, option: int, ready: int, pin: Record) -> bool:
    run, operations = floor.extras.runs[option], floor.operations
    is_alike = operations[floor.options[option].operation].family == operations[pin.operation].family
    is_small = run.length <= pin.end - pin.start > 0 and run.setup <= floor.extras.runs[pin.option].setup
    return is_alike and is_small and ready <= pin.start


@inlined
def _station_for(floor: Floor, details: Details, option: Record, ready: int) -> int:
    """Picks the station of a pool that can start first, and of those the one with the shortest changeover."""
    best, pool = details.stations[option.machine].first_free, floor.extras.stations[option.machine].pool
    if len(floor.setups) + len(floor.extras.pins) and pool.stop - pool.first > 1:
        soonest, family = (NEVER, NEVER), floor.operations[option.operation].family
        for link in range(pool.first, pool.stop):
            twin = floor.extras.lists[link]
            changeover = setup_time(floor, option.machine, details.stations[twin].family, family)
            start, pin = max(details.stations[twin].free + changeover, ready), details.stations[twin].next_pin
            while pin != NONE and start + option.duration > floor.extras.pins[pin].begin:  # closed time apart
                start, pin = max(start, floor.extras.pins[pin].end), floor.extras.pins[pin].next
            if (start, changeover) < soonest:
                best, soonest = twin, (start, changeover)
    return best


@inlined
def _find_first_free(floor: Floor, details: Details, machine: int) -> None:
    best, free, pool = machine, details.stations[machine].free, floor.extras.stations[machine].pool
    for link in range(pool.first, pool.stop):
        twin = floor.extras.lists[link]
        if details.stations[twin].free < free:
            best, free = twin, details.stations[twin].free
    details.stations[machine].first_free = best


@inlined
def _fits_before(floor: Floor, draft: Record, family: int, pin: Record) -> bool:
    """Tells whether the draft leaves a pinned operation the time for its setup."""
    changeover = setup_time(floor, pin.station, family, floor.operations[pin.operation].family)
    return (
        draft.start < pin.end and changeover <= pin.longest_changeover and draft.end <= _setup_start(floor, family, pin)
    )


@compiled
def _setup_start(floor: Floor, family: int, pin: Record) -> int:
    """Finds when a pinned operation's setup must begin, after work of a family."""
    changeover = setup_time(floor, pin.station, family, floor.operations[pin.operation].family)
    calendar = floor.extras.stations[pin.station].staffed_calendar
    return before_work(floor.hours, calendar, pin.start, floor.extras.runs[pin.option].setup + changeover)


@compiled
def _held_back(floor: Floor, placed: Records, details: Details, option: int, ready: int) -> int:
    """Delays a step that starts on a transfer batch, so that it never runs out of pieces."""
    step, run = floor.extras.steps[floor.options[option].operation], floor.extras.runs[option]
    calendar = floor.machines[floor.options[option].machine].calendar
    for link in range(step.before.first, step.before.stop):
        other = floor.extras.lists[link]
        before = floor.extras.steps[other]
        start = all_there = placed[other].end + before.wait
        if details.steps[other].passed < all_there and before.order == step.order and _is_piecewise(floor, option):
            last_batch = max(_share(run, before.transfer), 1)
            start = moment(floor.hours, calendar, worked(floor.hours, calendar, all_there) + last_batch - run.length)
        ready = max(ready, min(start, all_there))
    return ready


@inlined
def _is_piecewise(floor: Floor, option: int) -> bool:
    """Tells whether pieces pass through an option one by one. An oven takes and gives a whole order at once."""
    return floor.extras.runs[option].length > 0 and not floor.extras.stations[floor.options[option].machine].batch_size


@inlined
def _share(run: Record, share: float) -> int:
    """Computes how long a share of the pieces takes, without the run's fixed time."""
    return math.ceil((run.length - run.fixed) * share * ROUNDING)
