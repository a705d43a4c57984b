from pathlib import Path
from typing import TYPE_CHECKING

import offshop
from offshop.cli import INTERRUPTED
from offshop.cli.display import announcing_compilation, print_json
from offshop.cli.options import Json, Reading, Solving

if TYPE_CHECKING:
    from offshop.solving import Result


def solve(
    shop: str,
    /,
    *,
    initial: Path | None = None,
    progress: Path | None = None,
    margin: str | None = None,
    just_in_time: bool = False,
    json: Json = False,
    solving: Solving | None = None,
    reading: Reading | None = None,
) -> int:
    """Schedule a shop.

    Args:
        shop: An instance file, a folder of tables, a workbook, or ta01 to ta80.
        initial: A feasible plan for auto or cpsat to start from.
        progress: A table of the bookings up to the start, for work that is done or under way.
        margin: How long before their due dates orders should end, where that costs nothing. By default a day.
        just_in_time: Hold each step back as far as the margin permits.
    """
    solving = solving or Solving()
    with announcing_compilation():
        result = offshop.solve(
            shop,
            initial=initial,
            progress=progress,
            margin=margin,
            just_in_time=just_in_time,
            **solving.keywords(),
            **(reading or Reading()).keywords(),
        )
    if json:
        print_json(result.figures())
    else:
        print_result(result, solving.out)
    return INTERRUPTED * result.interrupted


def print_result(result: "Result", saved: list[Path]) -> None:
    shop, amount = result.schedule.shop, "{:,.15g}".format
    print(f"{shop.name}: {shop.jobs:,} jobs, {shop.machines:,} machines, {shop.operations:,} operations")
    if shop.clock.origin:
        print(f"starting {shop.clock.text(0)} {shop.clock.zone or ''}".rstrip())
    unit = " minutes" if shop.clock.origin else ""
    verdict = "optimal" if result.optimal else f"lower bound {amount(result.lower_bound)}"
    lines = {"makespan": f"makespan {amount(result.makespan)}{unit}"}
    if shop.clock.origin:
        lines["makespan"] += f", ending {shop.clock.text(result.schedule.makespan)}"
    if shop.has_due_dates:
        lines["tardiness"] = f"weighted tardiness {amount(result.tardiness)}{unit}, {result.late_jobs:,} late"
    headline = lines.pop(result.objective, f"{result.objective} {amount(result.value)}")
    print(f"{headline} ({verdict})", *lines.values(), sep="\n")
    names = {"rule": "best rule" if result.method == "auto" else "rule", "policy": f"policy {result.policy}"}
    stages = ", ".join(f"{names.get(stage, stage)} {amount(value)}" for stage, value in result.stages.items())
    print(f"{result.method} in {result.seconds:.3g} s{', interrupted' * result.interrupted}: {stages}")
    if result.left_out:
        print(f"the limit left no room for the {' or the '.join(result.left_out)}")
    for path in saved:
        print(f"saved {path}")
