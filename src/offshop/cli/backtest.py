from pathlib import Path

import offshop
from offshop.cli.display import print_json, print_table, progress_bar
from offshop.cli.options import Json
from offshop.logs.backtesting import UPDATES, Backtest
from offshop.logs.comparison import PLANT
from offshop.logs.datasets import RANDOM
from offshop.logs.intervals import LEAST_INDEPENDENT


def backtest(
    folder: Path,
    *,
    split: str | None = None,
    random: int = RANDOM,
    start_from: str | None = None,
    updates: int = UPDATES,
    seed: int = 0,
    out: Path | None = None,
    json: Json = False,
) -> None:
    """Learn from a log's earlier weeks; compare policies, rules and the plant's own sequences on later ones.

    Args:
        folder: What the command history wrote.
        split: The date on which the later weeks begin. By default, the Monday nearest to 60% of the bookings.
        random: Random schedules to put beside each of the plant's. 0 learns from the history alone.
        start_from: A policy to train further, such as plant.
        updates: The length of the training.
        seed: For every random choice.
        out: The folder for the table, the figure and the policy. By default, backtest within the folder.
    """
    with progress_bar() as progress:
        result = offshop.backtest(
            folder,
            split=split,
            random=random,
            start_from=start_from,
            updates=updates,
            seed=seed,
            out=out,
            progress=progress,
        )
    if json:
        print_json(result.figures() | {"out": result.out})
    else:
        _print(result)


def _print(result: Backtest) -> None:
    found = result.comparison
    worth = f"{len(found.costs[PLANT])} episodes, worth {found.independent:.1f} independent ones"
    print(f"from {result.split}: {worth}, all replayed under the same model")
    print_table(
        (
            "method",
            f"{found.measure} per order",
            "against the plant",
            f"against {found.best_rule}",
            "episodes ahead",
        ),
        [
            (
                method,
                f"{costs.mean():,.1f}",
                *(found.change(method, rival) or "" for rival in (PLANT, found.best_rule)),
                found.episodes_ahead(method),
            )
            for method, costs in found.costs.items()
        ],
    )
    print(f"By the log's own times the plant had {found.really:,.1f}; its row differs by the model's error.")
    enough = found.independent >= LEAST_INDEPENDENT
    print("Intervals are at 95%." if enough else "The later weeks are too few for intervals; use a longer log.")
    print(*found.verdict(), sep="\n")
    print(f"saved results.csv, results.png and policy.safetensors in {result.out}")
