"""Every plan that the simulator's decisions allow, for shops of a few operations."""

from functools import cache
from itertools import count, islice

import numpy as np
from plain import PlainSimulator
from shops import random_works

from offshop.dispatch.timing import timed
from offshop.shop import Trait, violations

OBJECTIVES = ("makespan", "tardiness", "late-orders", "flow-time", "setups", "tardiness=2,makespan=0.5,setups=3")


def decision_lists(shop):
    """Yields each choice of options in each order that the arcs allow."""
    simulator = PlainSimulator(shop)

    def extended(decisions):
        simulator.decided = [simulator.options[option].operation for option in decisions]
        if len(decisions) == shop.operations:
            yield decisions
        for option in simulator.feasible():
            yield from extended([*decisions, option])

    return extended([])


@cache
def every_plan(shop):
    plans = {}
    for decisions in decision_lists(shop):
        plan = timed(shop, np.array(decisions))
        plans.setdefault((plan.machine.tobytes(), plan.start.tobytes(), plan.end.tobytes(), plan.setup_time), plan)
    return [plan for plan in plans.values() if Trait.PINS not in shop.traits or not violations(plan)]


def best_key(shop, objective):
    return min(map(objective.key, every_plan(shop)))


@cache
def tiny_works(seed, traits=None, most_lists=300):
    """A random works of three to six operations, with few enough decisions to try them all."""
    for attempt in count():
        shop = random_works(seed + 1009 * attempt, traits, jobs=4, steps=2, machines=3)
        if 3 <= shop.operations <= 6 and 3 <= len([*islice(decision_lists(shop), most_lists + 1)]) <= most_lists:
            return shop
