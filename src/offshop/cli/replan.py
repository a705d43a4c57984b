from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import offshop
from offshop.cli import INTERRUPTED
from offshop.cli.display import announcing_compilation, print_json, print_table
from offshop.cli.options import Json, Reading, Solving
from offshop.cli.solve import print_result

MOST_ROWS = 20


def replan(
    shop: str,
    plan: Path,
    /,
    *,
    now: str,
    progress: Path | None = None,
    stability: str = "normal",
    freeze: str | None = None,
    margin: str | None = None,
    just_in_time: bool = False,
    json: Json = False,
    solving: Solving | None = None,
    reading: Reading | None = None,
) -> int:
    """Make a new plan from what has happened.

    Args:
        shop: The shop as it is now, with any new orders and downtime.
        plan: The old plan.
        now: The date and time, or a number in a shop without dates.
        progress: A table of bookings. Without it, the old plan has run until now.
        stability: none, low, normal, high or strict: how much a move must gain. strict only repairs.
        freeze: Work that was to start within this much working time, such as 2h, keeps its machine and order.
        margin: How long before their due dates orders should end, where that costs nothing. By default a day.
        just_in_time: Hold each step back as far as the margin permits.
    """
    solving = solving or Solving()
    keywords = solving.keywords() | (reading or Reading()).keywords()
    keywords |= {"stability": stability, "margin": margin, "just_in_time": just_in_time}
    with announcing_compilation():
        result = offshop.replan(shop, plan, now=now, progress=progress, freeze=freeze, **keywords)
    if json:
        print_json(result.figures())
    else:
        print_result(result, solving.out)
        counts = f"{result.frozen:,} frozen, {result.added:,} added, {result.dropped:,} dropped"
        print(f"operations: {result.begun:,} begun, {counts}")
        print(f"operations that moved: {len(result.moved):,}, counting those whose times merely shift")
        print_rows("operations with another machine or place in the order", result.rearranged)
        if result.schedule.shop.has_due_dates:
            print_rows("jobs that became late", result.became_late)
    return INTERRUPTED * result.interrupted


def print_rows(title: str, rows: Sequence[Any]) -> None:
    cut = f" (the first {MOST_ROWS} follow; --json lists all)" * (len(rows) > MOST_ROWS)
    print(f"\n{title}: {len(rows):,}{cut}")
    if rows:
        header = [name.replace("_", " ") for name in rows[0]._fields]
        print_table(header, [list(map(_cell, row)) for row in rows[:MOST_ROWS]])


def _cell(value: object) -> object:
    return value.isoformat(" ", "minutes") if isinstance(value, datetime) else "-" if value is None else value
