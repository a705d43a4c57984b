from pathlib import Path
from typing import Any

import offshop
from offshop.cli import INTERRUPTED
from offshop.cli.display import announcing_compilation, print_json, print_table
from offshop.cli.options import Json, Reading
from offshop.cli.wording import counted, length, moment, print_some


def compare(
    shop: str,
    other: str,
    /,
    *,
    plan: Path | None = None,
    now: str | None = None,
    progress: Path | None = None,
    objective: str | None = None,
    time: float | None = None,
    iterations: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    json: Json = False,
    reading: Reading | None = None,
) -> int:
    """Say what a change to the tables is worth.

    Args:
        shop: The plant as it is.
        other: The plant with the change, such as another machine or a Saturday shift.
        plan: A plan for both to start from.
        now: With a plan: the date and time up to which it has run.
        progress: With a plan: a table of bookings.
        objective: As for solve.
        time: Seconds to spend on each plant.
        iterations: A limit for each plant that gives the same answer on every run.
        threads: By default, one for each core.
        seed: For every random choice.
    """
    given: dict[str, Any] = {"plan": plan, "now": now, "progress": progress, "objective": objective, "time": time}
    given |= {"iterations": iterations, "threads": threads, "seed": seed} | (reading or Reading()).keywords()
    with announcing_compilation():
        found = offshop.compare(shop, other, **given)
    before, after, clock = found.before, found.after, found.after.schedule.shop.clock
    if json:
        print_json(found.figures())
        return INTERRUPTED * (before.interrupted or after.interrupted)
    if before.value == after.value:
        print(f"The change makes no difference to the {after.objective}.")
    else:
        share = f" by {abs(after.value / before.value - 1):.1%}" if before.value else ""
        print(f"The change {'lowers' if after.value < before.value else 'raises'} the {after.objective}{share}.")
    rows = [
        ("last order ends", *(moment(one.schedule.shop.clock.moment(one.schedule.makespan)) for one in (before, after)))
    ]
    if after.schedule.shop.has_due_dates:
        rows += [("late orders", f"{before.late_jobs:,}", f"{after.late_jobs:,}")]
        rows += [("weighted lateness", length(clock, before.tardiness), length(clock, after.tardiness))]
    print()
    print_table(("", "before", "after"), rows)
    for title, orders in (("Better off", found.gains), ("Worse off", found.losses)):
        table = [(one.job, moment(one.old_end), moment(one.end), length(clock, abs(one.change))) for one in orders]
        print_some(f"{title}: {counted(len(orders), 'order')}", ("order", "end before", "end after", "by"), table)
    return INTERRUPTED * (before.interrupted or after.interrupted)
