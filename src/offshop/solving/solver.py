"""`solve`: reads a shop, schedules it and saves the plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from offshop.past import Past, empty_plan, establish
from offshop.plan import plan_paths
from offshop.policy.policy import Policy
from offshop.shop import InputError, Objective, Schedule, Shop
from offshop.solving.core import solve_shop
from offshop.solving.options import Options
from offshop.solving.remaining import solve_after
from offshop.solving.result import Result
from offshop.support.files import PathLike


def solve(
    shop: Any,
    *,
    method: str | None = None,
    objective: str | Objective | None = None,
    margin: Any = None,
    just_in_time: bool = False,
    time: float | None = None,
    iterations: int | None = None,
    policy: Policy | PathLike | None = None,
    samples: int = 1,
    rule: str | None = None,
    initial: Any = None,
    progress: Any = None,
    threads: int | None = None,
    seed: int = 0,
    out: PathLike | Sequence[PathLike] = (),
    **reading: Any,
) -> Result:
    """Schedules a shop, or anything that `read` takes with its options.

    Args:
        method: auto, policy, rule, ga or cpsat. By default auto, unless `rule` or `samples` imply another.
        objective: makespan, tardiness, late-orders, flow-time, setups, or a mix such as
            "tardiness=1,late-orders=480". By default tardiness where there are due dates, and else makespan.
        margin: a duration. Among equally good plans, orders end this long before they are due where they can.
            By default a day in a shop with dates, and else 0.
        just_in_time: hold each step back as far as the margin permits.
        time: seconds; reading and loading compiled code come on top. Without it auto counts work instead, about
            1 to 10 seconds of it, and gives the same plan on every run. cpsat gets 10 seconds.
        iterations: a limit on the search that, unlike time, gives the same plan on every run; for cpsat,
            with the same threads.
        policy: a Policy, a file or a shipped name. By default a shipped one for the objective: for the method
            policy the offline one, and for auto the one refined in the simulator.
        samples: for the method policy: 1 is greedy, and more gives the best of that many.
        initial: a feasible plan to start from. It comes back unchanged unless a better one is found.
        progress: a table of the bookings up to the start, for work that is done or under way.
        out: files to save the plan in.
    """
    options = Options(method, None, time, iterations, policy, samples, rule, initial, just_in_time, threads, seed)
    paths = plan_paths(out, shop, initial, progress, policy)
    if progress is None:
        shop, initial = _read(shop, initial, reading)
        result = solve_shop(shop, replace(options, objective=read_objective(shop, objective, margin), initial=initial))
    elif initial is None:
        past = _read_past(shop, progress, reading)
        result = solve_after(past, replace(options, objective=read_objective(past.actual.shop, objective, margin)))
    else:
        raise InputError("solve takes an initial plan or a progress table; to go on from both, use replan")
    result.schedule.save_all(paths)
    return result


def read_objective(shop: Shop, objective: str | Objective | None, margin: Any) -> Objective:
    if margin is None:
        return Objective.of(shop, objective)
    from offshop.formats import parse_duration

    try:
        ticks = parse_duration(shop.clock, margin)
    except InputError as error:
        raise InputError(f"--margin: {error}") from None
    return Objective.of(shop, objective, ticks)


def _read_past(source: Any, progress: Any, reading: dict[str, Any]) -> Past:
    from offshop.formats import read_for_plan
    from offshop.formats.progress import read_bookings

    shop, spelling = read_for_plan(source, None, **reading)
    shop, bookings, name = read_bookings(shop, progress, spelling)
    if (latest := max(bookings.start.max(initial=0), bookings.end.max(initial=0))) > 0:
        times = f"{shop.clock.text(latest)}, after the plan's start at {shop.clock.text(0)}"
        raise InputError(f"{name} has a booking at {times}; give a later --start, or use replan with --now")
    return establish(empty_plan(shop), 0, bookings, source=name)


def _read(source: Any, initial: Any, reading: dict[str, Any]) -> tuple[Shop, Schedule | None]:
    if isinstance(source, Shop) and initial is None and not reading:
        return source, None
    from offshop.formats import feasible_plan, read_for_plan

    shop, spelling = read_for_plan(source, initial, **reading)
    if initial is None:
        return shop, None
    schedule = feasible_plan(shop, initial, **spelling)
    return schedule.shop, schedule
