"""Looking ahead with a policy: keep a growing opening of the best schedule, and sample the rest again.

Independent samples must be lucky all the way through. This keeps the luck of each stretch.
"""

from functools import partial

from offshop.dispatch.random import Stream, stream
from offshop.dispatch.timing import decisions_in_time_order, schedule_of
from offshop.policy.episodes import policy_dispatcher
from offshop.policy.policy import Policy
from offshop.shop import Objective, Schedule, Shop
from offshop.support.arrays import Ints
from offshop.support.budget import Budget

LONGEST_OPENING = 0.9
MOST_ROUNDS = 200


def roll_out(policy: Policy, best: Schedule, objective: Objective, budget: Budget, share: float, seed: int) -> Schedule:
    """Spends that share of the budget, in which a step counts as an iteration."""
    shop, total = best.shop, share * budget.left()
    until = budget.left() - total
    for number in range(MOST_ROUNDS):
        if budget.over() or budget.left() <= until:
            break
        progress = max(1 - (budget.left() - until) / total, number / MOST_ROUNDS)
        # Later rounds are shorter, so the opening grows faster in them.
        opening = decisions_in_time_order(best)[: int(shop.operations * LONGEST_OPENING * (1 - (1 - progress) ** 0.6))]
        found = budget.map(
            partial(_finish, policy, shop, opening, budget),
            [stream(seed, number, lane) for lane in range(budget.lanes)],
        )
        budget.iterations_done += budget.lanes * (shop.operations - len(opening))
        best = min((best, *filter(None, found)), key=objective.key)
    return best


def _finish(policy: Policy, shop: Shop, opening: Ints, budget: Budget, chance: Stream) -> Schedule | None:
    placed = policy_dispatcher(shop, policy, policy.temperature, opening).attempt(chance, budget.over)
    return None if placed is None else schedule_of(shop, placed)
