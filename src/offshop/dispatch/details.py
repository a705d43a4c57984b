"""What a schedule under construction must remember beyond each machine's last end, in a shop with extras."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout
from offshop.dispatch.extras import OPERATOR, STINT
from offshop.dispatch.shop_arrays import Floor

STEP_STATE = layout(
    waiting=int,  # the operations before it that are not placed yet
    passed=int,  # from when the steps after it may start, at best
    station=int,
    load_mate=int,  # the step that joined its load before it
)
STATION_STATE = layout(
    free=int,
    family=int,
    next_pin=int,  # the first that its work has not passed
    first_free=int,  # the station of its pool that is free first
    last=int,  # the last operation placed on it
    load_size=int,
    load_setup=int,  # the own setup of the step that opened the load
    load_limit=int,  # up to when the load may be lengthened
)
# The placement last tried, and totals over those kept.
DRAFT = layout(
    option=int,
    station=int,
    begin=int,
    start=int,
    end=int,
    setup=int,
    next_pin=int,
    joins_load=bool,
    stints=int,  # rows that follow the booked ones
    booked=int,
    last=int,  # the last operation placed
    is_loading=bool,  # whether that was in an oven
    setup_time=int,
    overdue=int,  # by how much steps come too late for their pins
    changes=int,  # counts what can delay work on other machines
)


class Details(NamedTuple):
    steps: Records
    stations: Records
    operators: Records
    stints: Records
    draft: Records  # (1,)


def new_details(floor: Floor) -> Details | None:
    if floor.extras is None:
        return None
    return Details(
        np.empty(len(floor.operations), STEP_STATE),
        np.empty(len(floor.machines), STATION_STATE),
        np.empty(len(floor.extras.operators), OPERATOR),
        np.empty(floor.extras.most_stints, STINT),
        np.zeros(1, DRAFT),
    )
