"""The one function that places an operation. Setups and calendars enter here, and nowhere else."""

from offshop.dispatch.compiling import Record, Records, compiled, inlined
from offshop.dispatch.shop_arrays import Floor


@inlined
def setup_time(floor: Floor, machine: int, before: int, after: int) -> int:
    if before < 0 or after < 0 or len(floor.setups) == 0:
        return 0
    return floor.setups[floor.machines[machine].setup_table, before, after]


@inlined
def place(floor: Floor, machine: int, free: int, ready: int, setup: int, duration: int) -> tuple[int, int, int]:
    """The earliest (setup start, start, end). A setup may run before the job is ready, and ends at the start."""
    if floor.machines[machine].pauses:
        return _place_around_pauses(floor.spans, floor.machines[machine], floor.week, (free, ready, setup, duration))
    start = max(free + setup, ready)
    return start - setup, start, start + duration


@compiled
def _place_around_pauses(
    spans: Records, machine: Record, week: int, request: tuple[int, int, int, int]
) -> tuple[int, int, int]:
    free, ready, setup, duration = request
    if machine.first_down == machine.stop_down:  # most work fits the shift in which it could begin
        begin = max(free, ready - setup)
        into_week = begin % week
        for shift in spans[machine.first_shift : machine.first_down]:
            if shift.start <= into_week and into_week + setup + duration < shift.start + shift.length:
                return begin, begin + setup, begin + setup + duration
    work = worked(spans, machine, week, max(free, ready))
    if setup:
        work = max(work, worked(spans, machine, week, free) + setup) if ready > free else work + setup
    start = moment(spans, machine, week, work)
    setup_start = moment(spans, machine, week, work - setup) if setup else start
    return setup_start, start, moment(spans, machine, week, work + duration - 1) + 1 if duration else start


@inlined
def worked(spans: Records, machine: Record, week: int, time: int) -> int:
    """A running count of the machine's working time."""
    weeks = time // week
    on_shift = weeks * machine.week_work + _covered(spans, machine.first_shift, machine.first_down, time - weeks * week)
    return on_shift - _covered(spans, machine.first_down, machine.stop_down, on_shift)


@inlined
def moment(spans: Records, machine: Record, week: int, work: int) -> int:
    """When the machine does the tick of work that follows that count."""
    low, high = machine.first_down, machine.stop_down
    while low < high:
        middle = (low + high) >> 1
        if spans[middle].start - spans[middle].before <= work:
            low = middle + 1
        else:
            high = middle
    if low > machine.first_down:
        work += spans[low - 1].before + spans[low - 1].length
    weeks = work // machine.week_work
    rest = work - weeks * machine.week_work
    shift = machine.first_shift
    while spans[shift].before + spans[shift].length <= rest:
        shift += 1
    return weeks * week + spans[shift].start + rest - spans[shift].before


@inlined
def _covered(spans: Records, first: int, stop: int, time: int) -> int:
    low, high = first, stop
    while low < high:
        middle = (low + high) >> 1
        if spans[middle].start <= time:
            low = middle + 1
        else:
            high = middle
    if low == first:
        return 0
    return spans[low - 1].before + min(time - spans[low - 1].start, spans[low - 1].length)
