import math
from pathlib import Path
from typing import Any

import offshop
from offshop.cli.display import print_json, print_table, progress_bar
from offshop.cli.options import Json, Workers


def bench(
    suite: str,
    /,
    *more: str,
    method: list[str] | None = None,
    objective: str | None = None,
    bounds: Path | None = None,
    reference: str = "best_known",
    every: int = 1,
    policy: str | None = None,
    samples: int = 1,
    time: float | None = None,
    threads: int | None = None,
    seed: int = 0,
    json: Json = False,
    workers: Workers | None = None,
) -> None:
    """Compare the gap and time of methods on benchmark suites.

    Args:
        suite: taillard, an instance file or a plant, a folder of them, or a folder of such folders.
        more: Further suites.
        method: A rule or a method, as in mwkr, policy:100 (samples) or auto:10 (seconds). Repeatable.
        objective: As for solve. By default that of the bounds, or else each shop's own.
        bounds: A CSV file with the columns name and best_known. By default, the bounds.csv in or beside the folder.
        reference: The column of the bounds to measure gaps against.
        every: Use only every so many-th instance.
        policy: A policy file, or the name of a shipped policy.
        samples: For the method policy.
        time: Seconds for auto, ga and cpsat.
        threads: For each shop.
        seed: For every random choice.
    """
    options: dict[str, Any] = {"policy": policy, "samples": samples, "time": time, "threads": threads, "seed": seed}
    options |= (workers or Workers()).keywords() | ({"method": method} if method else {})
    with progress_bar() as progress:
        rows = offshop.bench(
            [suite, *more],
            objective=objective,
            bounds=bounds,
            reference=reference,
            every=every,
            progress=progress,
            **options,
        )
    if json:
        # JSON has no infinity, which is the gap to a reference of 0.
        print_json(
            {
                "rows": [
                    {name: None if cell == math.inf else cell for name, cell in row._asdict().items()} for row in rows
                ]
            }
        )
        return
    header = ["suite", "method", "instances", "gap %", "seconds", "optimal", "against"]
    cells = [
        [row.suite, row.method, row.instances, f"{row.gap:.2f}", f"{row.seconds:.4f}", row.optimal, row.against]
        for row in rows
    ]
    if any(row.objective != "makespan" for row in rows):
        header += ["objective", "gap of sum %"]
        cells = [[*own, row.objective, f"{row.sum_gap:.2f}"] for own, row in zip(cells, rows, strict=True)]
    print_table(header, cells)
