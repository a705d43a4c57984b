"""`replan`: reads a shop with its old plan, plans what is left and saves the new plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from offshop.formats import parse_duration
from offshop.plan import plan_paths
from offshop.planning.changes import Replan, moves, newly_late
from offshop.planning.rescheduling import reschedule
from offshop.planning.situation import parsed_option, read_situation
from offshop.planning.stability import DEFAULT_STABILITY, scale_of
from offshop.policy.policy import Policy
from offshop.shop import InputError, Objective
from offshop.solving import Options
from offshop.solving.solver import read_objective
from offshop.support.files import PathLike


def replan(
    shop: Any,
    plan: Any,
    *,
    now: Any,
    progress: Any = None,
    stability: str = DEFAULT_STABILITY,
    freeze: Any = None,
    method: str | None = None,
    objective: str | Objective | None = None,
    margin: Any = None,
    just_in_time: bool = False,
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
        progress: a table of bookings. Without it, the old plan has run until now.
        stability: none, low, normal, high or strict: how much a move must gain. strict only repairs.
        freeze: a length of working time. Work that was to start within it keeps its machine and order.
    """
    options = Options(method, None, time, iterations, policy, samples, rule, None, just_in_time, threads, seed)
    scale_of(stability)
    if now is None:
        raise InputError("replan needs the time: give now")
    paths = plan_paths(out, shop, plan, progress, policy)
    old, dropped, past = read_situation(shop, plan, now, progress, reading)
    window = 0 if freeze is None else parsed_option("--freeze", parse_duration, old.shop.clock, freeze)
    options = replace(options, objective=read_objective(old.shop, objective, margin))
    result, frozen = reschedule(past, options, stability, window)
    new = result.schedule
    new.save_all(paths)
    moved, rearranged = moves(old, new, past.begun)
    return Replan(
        **vars(result),
        moved=moved,
        rearranged=rearranged,
        became_late=newly_late(old, new),
        begun=int(past.begun.sum()),
        frozen=frozen,
        added=int((old.rank < 0).sum()),
        dropped=dropped,
    )
