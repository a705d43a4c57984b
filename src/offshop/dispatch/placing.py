"""When work fits on one machine, given its changeovers and its calendar."""

from offshop.dispatch.compiling import inlined
from offshop.dispatch.hours import ALWAYS_OPEN, place_in_hours
from offshop.dispatch.shop_arrays import Floor


@inlined
def setup_time(floor: Floor, machine: int, before: int, after: int) -> int:
    """Looks up a machine's changeover from one family to another."""
    if before < 0 or after < 0 or len(floor.setups) == 0:
        return 0
    return floor.setups[floor.machines[machine].setup_table, before, after]


@inlined
def place(floor: Floor, machine: int, free: int, ready: int, setup: int, run: int) -> tuple[int, int, int]:
    """Finds the earliest (setup start, start, end). A setup may run before the job is ready, and ends at the start."""
    calendar = floor.machines[machine].calendar
    if calendar != ALWAYS_OPEN:
        return place_in_hours(floor.hours, calendar, (free, ready, setup, run))
    start = max(free + setup, ready)
    return start - setup, start, start + run
