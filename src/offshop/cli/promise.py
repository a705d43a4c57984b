from pathlib import Path

import offshop
from offshop.cli.display import announcing_compilation, print_json
from offshop.cli.options import Json, Reading
from offshop.cli.wording import counted, moment, print_some


def promise(
    shop: str,
    plan: Path,
    /,
    *,
    order: str,
    now: str | None = None,
    progress: Path | None = None,
    threads: int | None = None,
    seed: int = 0,
    out: list[Path] | None = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Say when an order that the plan lacks can be done, and whom that hurts.

    Args:
        shop: The shop with the order in its tables.
        plan: The present plan.
        order: The order's name.
        now: The date and time. By default nothing has happened beyond what the plan says.
        progress: A table of bookings.
        threads: By default, one for each core.
        seed: For every random choice.
        out: Save the harmless plan as .csv, .json, .xlsx or .html. Repeatable.
    """
    given = {"now": now, "progress": progress, "threads": threads, "seed": seed, "out": out}
    with announcing_compilation():
        found = offshop.promise(shop, plan, order=order, **given, **(reading or Reading()).keywords())  # type: ignore[arg-type]
    if json:
        print_json(found.figures())
        return
    if found.harmless_end is None:
        print(f"No plan was found in which {found.order} makes no other order late or later.")
    else:
        print(f"{found.order} can be done by {moment(found.harmless_end)} without making any order late or later.")
    if found.due is not None:
        print(f"It is due at {moment(found.due)}.")
    if found.hurt:
        rows = [(row.job, moment(row.old_end), moment(row.end)) for row in found.hurt]
        title = f"Ahead of all else it ends at {moment(found.fastest_end)}, which hurts {counted(len(rows), 'order')}"
        print_some(title, ("order", "planned end", "new end"), rows)
    else:
        print("Putting it ahead of all else would gain nothing.")
    if found.left_out:
        print(
            f"Left out: {counted(len(found.left_out), 'other order')} that the plan lacks, such as {found.left_out[0]}."
        )
    for path in out or ():
        print(f"saved {path}")
