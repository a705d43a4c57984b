"""The way in to re-planning, and the way out: through the checker."""

from collections.abc import Sequence
from typing import Any

from offshop.plan import plan_paths
from offshop.planning.changes import Replan, moves, newly_late
from offshop.planning.repairing import repair
from offshop.planning.searching import reschedule, without_choices
from offshop.planning.situation import read_situation
from offshop.policy.policy import Policy
from offshop.shop import BASIC_TRAITS, OffshopError, criterion_of, require_support, violations
from offshop.solving import Result
from offshop.solving.options import checked_method
from offshop.support.files import PathLike


def replan(
    shop: Any,
    plan: Any,
    *,
    now: Any,
    progress: Any = None,
    freeze: Any = None,
    method: str | None = None,
    objective: str | None = None,
    time: float | None = None,
    iterations: int | None = None,
    policy: Policy | PathLike | None = None,
    samples: int = 1,
    rule: str | None = None,
    threads: int | None = None,
    seed: int = 0,
    out: PathLike | Sequence[PathLike] = (),
    **reading: Any,
) -> Replan:
    """A new plan that keeps what has happened, and moves the rest only for a gain or out of need.

    The options after `freeze` are those of `solve` and `read`.

    Args:
        shop: the shop as it is now, with any new orders and downtime.
        plan: the old plan, as a file, a data frame, a schedule or a result.
        now: a date and time, or a number of the shop's units after its start.
        progress: a table of the operations that have begun. Without it, the old plan has run until now.
        freeze: a duration. Work that was to start within it keeps its machine and order.
    """
    options: dict[str, Any] = dict(
        method=method, time=time, iterations=iterations, policy=policy, samples=samples, rule=rule
    )
    options["method"] = checked_method(**options, threads=threads, seed=seed)
    paths = plan_paths(out, shop, plan, progress, policy)
    plan = plan.schedule if isinstance(plan, Result) else plan
    situation = read_situation(shop, plan, now, progress, freeze, reading)
    old, begun, aim = situation.old, situation.past.begun, criterion_of(situation.old.shop, objective)
    require_support(old.shop.traits, BASIC_TRAITS, "replan")
    if begun.all():
        result, frozen = without_choices(situation.past.actual, aim, options), 0
    else:
        repaired = repair(situation)
        result = reschedule(situation, repaired, aim, options | {"threads": threads, "seed": seed})
        frozen = len(repaired.frozen)

    new = result.schedule
    if faults := violations(new, begun):
        raise OffshopError(f"re-planning made an infeasible plan, which is a bug: {faults[0].message}")
    new.save_all(paths)
    return Replan(
        **vars(result),
        moved=moves(old, new, begun),
        became_late=newly_late(old, new),
        begun=int(begun.sum()),
        frozen=frozen,
        added=int((old.rank < 0).sum()),
        dropped=situation.dropped,
    )
