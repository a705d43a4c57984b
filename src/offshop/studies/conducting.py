"""`study`: from the names of studies to their tables and figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offshop.policy.policy import Policy
from offshop.shop import InputError
from offshop.studies.budget import SAMPLED_SHOPS, StudyBudget
from offshop.studies.designs import DESIGNS, Cell
from offshop.studies.experiment import Experiment, table_name
from offshop.studies.store import Store
from offshop.studies.suites import tests_by_generator
from offshop.studies.tables import StudyTable, require_table_files
from offshop.studies.tuning import tune as tune_rates
from offshop.support.errors import require_extra, require_range, unknown_name
from offshop.support.files import PathLike, real_path, replacing_together, require_writable
from offshop.support.progress import Progress, silent


def study(
    name: str | Sequence[str],
    *,
    out: PathLike,
    instances: PathLike | None = None,
    suites: Sequence[str] | None = None,
    seeds: int = 3,
    preset: str = "default",
    encoder: str | None = None,
    updates: int | None = None,
    batch: int | None = None,
    shops: int | None = None,
    config: PathLike | Mapping[str, Any] | None = None,
    samples: int = 100,
    sampled_shops: int | None = None,
    tune: bool | None = None,
    variants: Sequence[str] | None = None,
    sizes: Sequence[str] | None = None,
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> dict[str, StudyTable]:
    """Runs one study, several, or "all", and saves each one's table and figure in the folder `out`.

    Finished runs are kept in `out`/runs and are never repeated. `config` holds training settings for every
    run. `variants` keeps only some of a table's methods or variants, and `sizes` some of its groups. The
    preset `paper` keeps the published rates and samples on every test shop, unless told otherwise.
    """
    require_extra("torch", "train", "a study")
    from offshop.learn.configuring import read_config

    names, folder = _names(name), Path(out)
    require_range("seeds", seeds, 1, 1000)
    require_writable(folder / "runs" / "run.json")
    if instances is not None and real_path(instances) in (real_path(folder), real_path(folder).parent):
        raise InputError(f"cannot write in {folder}: its files would be read as instances; choose a folder elsewhere")
    chosen = dict(config) if isinstance(config, Mapping) else read_config(config) if config else {}
    options = {"encoder": encoder, "updates": updates, "batch": batch, "shops": shops}
    chosen |= {option: value for option, value in options.items() if value is not None}
    if sampled_shops is None and preset != "paper":
        sampled_shops = SAMPLED_SHOPS
    start = Policy.load(str(chosen["start_from"])) if chosen.get("start_from") else None
    budget = StudyBudget(preset, chosen, samples, sampled_shops, device, start)

    tests = tests_by_generator(instances, suites)
    suite_names = {generator: [suite.name for suite in each.suites] for generator, each in tests.items()}
    cells = {each: _chosen(each, [*DESIGNS[each].cells(suite_names)], sizes, variants) for each in names}
    for each in names:
        require_table_files(folder, table_name(each, cells[each], budget))
    store = Store(folder / "runs", workers, cluster, progress)
    trained = [cell.condition for each in names if each != "coverage" for cell in cells[each]]
    tuning = tune_rates(trained, budget, store) if (preset != "paper" if tune is None else tune) else {}

    experiments = [Experiment(each, cells[each], seeds, budget, tests, tuning) for each in names]
    # Seed by seed, so that a worker's cached datasets serve many runs.
    store.complete((run for seed in range(seeds) for each in experiments for run in each.runs(seed)), "runs")
    tables = {each.name: each.table(store) for each in experiments}
    with replacing_together():
        for table in tables.values():
            table.save(folder)
    return tables


def _names(name: str | Sequence[str]) -> list[str]:
    names = [name] if isinstance(name, str) else list(name)
    if not names:
        raise InputError(f"name a study: {', '.join(DESIGNS)}, or all")
    for each in names:
        if each not in DESIGNS and each != "all":
            raise unknown_name("study", each, [*DESIGNS, "all"])
    return list(DESIGNS if "all" in names else dict.fromkeys(names))


def _chosen(name: str, cells: list[Cell], sizes: Sequence[str] | None, variants: Sequence[str] | None) -> list[Cell]:
    """Keeps the cells of these sizes and variants, and the baseline, since growth is measured from it."""
    for kind, wanted, part in (("size", sizes, "group"), ("variant", variants, "series")):
        known = dict.fromkeys(getattr(cell, part) for cell in cells)
        for each in wanted or ():
            if each not in known:
                raise unknown_name(f"{name} {kind}", each, known)
        cells = [cell for cell in cells if getattr(cell, part) in (*(wanted or known), DESIGNS[name].baseline)]
    return cells
