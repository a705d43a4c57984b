"""How much a plan prefers to stay as it is."""

import numpy as np

from offshop.planning.repairing import back_in_service
from offshop.shop import NO_PIN, Objective, Schedule
from offshop.shop.moves import MoveCosts
from offshop.shop.objective import MINUTES_PER_DAY
from offshop.shop.open_time import FAR
from offshop.support.errors import unknown_name

# Each scales the price of a move and the gain that replaces a sound plan. `strict` only repairs.
STABILITIES = {"none": 0.0, "low": 0.3, "normal": 1.0, "high": 3.0, "strict": 3.0}
DEFAULT_STABILITY = "normal"
LEAST_GAIN = 0.05
# A move costs this share of the plan's cost, but no more than delaying a typical order by a typical operation, and no
# less than a twentieth of that.
PRICE_SHARE, LEAST_PRICE = 0.02, 0.05
SOONEST_WEIGHT, LATEST_WEIGHT = 2.0, 0.5  # of work that was to start now, and far ahead


def scale_of(stability: str) -> float:
    if stability not in STABILITIES:
        raise unknown_name("stability", stability, STABILITIES)
    return STABILITIES[stability]


def move_costs(old: Schedule, objective: Objective, now: int, scale: float) -> MoveCosts:
    """Prices the moves from an old plan of the remaining work."""
    shop = old.shop
    typical = float(np.minimum.reduceat(shop.option_duration + shop.option_setup, shop.first_option[:-1]).mean()) or 1.0
    by_order = objective.tardiness + objective.flow_time + objective.late_orders * shop.clock.scale / typical / 10
    # A move gains the makespan or the setups far less than a whole operation's time.
    price = typical * (by_order * shop.weight.mean() + (objective.makespan + objective.setups) / 50)
    soon = MINUTES_PER_DAY * shop.clock.scale if shop.clock.origin else 10 * typical
    weight = LATEST_WEIGHT + (SOONEST_WEIGHT - LATEST_WEIGHT) / (1 + np.maximum(old.start - now, 0) / soon)
    prices = {"share": PRICE_SHARE, "least": LEAST_PRICE * price, "most": price}
    # Passing a pin is no move, and work on a machine that is down has no place to keep.
    is_free = (shop.pin != NO_PIN) | (back_in_service(old, now) > -FAR)
    return MoveCosts.of(old, weight * ~is_free, **{name: scale * one for name, one in prices.items()})
