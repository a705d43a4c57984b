from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import offshop
from offshop.cli.display import print_json, progress_bar
from offshop.cli.options import Json, Workers


def study(
    name: str,
    /,
    *more: str,
    out: Path = Path("studies"),
    instances: Path | None = None,
    suites: list[str] | None = None,
    seeds: int = 3,
    preset: str = "default",
    encoder: str | None = None,
    updates: int | None = None,
    batch: int | None = None,
    shops: int | None = None,
    config: Path | None = None,
    samples: int = 100,
    sampled_shops: int | None = None,
    tune: Annotated[bool | None, Parameter(negative="--no-tune")] = None,
    variants: list[str] | None = None,
    sizes: list[str] | None = None,
    device: str = "auto",
    json: Json = False,
    workers: Workers | None = None,
) -> None:
    """Run the paper's experiments over seeds, each into a table and a figure.

    Args:
        name: methods, ablation, data-size, coverage, reward, online, or all.
        more: Further studies.
        out: The folder for tables, figures and finished runs. A study goes on from the runs in it.
        instances: A folder of test instances, or of such folders. By default, Taillard and generated shops.
        suites: Test on these only. By default, the paper's where they are present. Repeatable.
        seeds: Runs for each row.
        preset: default, or paper for the published settings and size.
        encoder: compact or dan.
        updates: The length of each run. An online run takes a tenth as many iterations.
        batch: Transitions in each offline update.
        shops: In each dataset.
        config: A TOML file of training settings for every run.
        samples: For the sampled gap.
        sampled_shops: The sampled gap's shops from a large suite. By default 5, or all with paper.
        tune: Choose each algorithm's learning rates from three first. On by default, but off with paper.
        variants: Only these methods or variants, as in no-delay. Repeatable.
        sizes: Only these groups of rows, as in 10x5. Repeatable.
        device: auto takes CUDA where there is one. Otherwise cpu, cuda or cuda:N.
    """
    options: dict[str, Any] = {"instances": instances, "suites": suites, "seeds": seeds, "preset": preset}
    options |= {"encoder": encoder, "updates": updates, "batch": batch, "shops": shops, "config": config}
    options |= {"samples": samples, "sampled_shops": sampled_shops, "tune": tune, "device": device}
    options |= {"variants": variants, "sizes": sizes} | (workers or Workers()).keywords()
    with progress_bar() as progress:
        tables = offshop.study([name, *more], out=out, progress=progress, **options)
    if json:
        print_json({name: table.rows() for name, table in tables.items()})
        return
    for table in tables.values():
        print(table.markdown())
        print(f"saved {out / table.name}.md, .csv and .png\n")
