from pathlib import Path
from typing import Any

import offshop
from offshop.cli.display import print_json, progress_bar
from offshop.cli.options import Json, Reading, Workers


def collect(
    *shops: str,
    out: Path,
    source: list[str] | None = None,
    schedules: int | None = None,
    plan: list[Path] | None = None,
    objective: str | None = None,
    window: float | None = None,
    seed: int = 0,
    generator: str | None = None,
    jobs: int | None = None,
    machines: int | None = None,
    count: int | None = None,
    json: Json = False,
    reading: Reading | None = None,
    workers: Workers | None = None,
) -> None:
    """Make a dataset of schedules, on generated shops when none is given.

    Args:
        shops: Instance files, folders of tables or workbooks.
        out: The Parquet file to write.
        source: random (the default), rules, noisy-rules or ga, as in random:50 with a number. Repeatable.
        schedules: For each shop and source.
        plan: A feasible plan of the shop, whoever made it. Repeatable.
        objective: makespan or tardiness.
        window: How long a random schedule's machine may wait, from 0 (never) to 1. The default is 0.5.
        seed: For every random choice.
        generator: mix, flexible-mix, plant, jsp, sd1, sd2, two-stage, multi-purpose or uneven.
        jobs: In each generated shop.
        machines: In each generated shop.
        count: Shops to generate. The default is 500.
    """
    options = {
        "source": source,
        "schedules": schedules,
        "plan": plan,
        "objective": objective,
        "window": window,
    }
    options |= {"generator": generator, "jobs": jobs, "machines": machines, "count": count}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    given |= (reading or Reading()).keywords() | (workers or Workers()).keywords()
    with progress_bar() as progress:
        data = offshop.collect(list(shops) or None, out=out, seed=seed, progress=progress, **given)
    if json:
        print_json({"shops": len(data.logs), "schedules": data.schedules, "decisions": data.decisions, "out": out})
    else:
        print(f"saved {out}: {data.schedules:,} schedules of {len(data.logs):,} shops")
