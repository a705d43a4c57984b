"""`train`: from schedules to a policy."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offshop.data.collect import collect
from offshop.data.dataset import Dataset
from offshop.policy.policy import Policy
from offshop.shop import InputError, criterion_of
from offshop.support.errors import require_extra
from offshop.support.files import PathLike, require_writable
from offshop.support.progress import Progress, silent

Data = Dataset | PathLike


def train(
    data: Data | Sequence[Data] | None = None,
    *,
    config: PathLike | Mapping[str, Any] | None = None,
    device: str = "auto",
    out: PathLike | None = None,
    resume: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Policy:
    """Learns a policy, from fresh random schedules if no data is given.

    `settings` (algorithm, encoder, objective, preset, updates, seed, and the rest of docs/training.md) outrank
    those in `config`, a TOML file or a mapping. With `out`, the policy is saved there, and `resume` goes on
    from the checkpoint that an interrupted run left beside it.
    """
    require_extra("torch", "train", "training")
    from offshop.learn.algorithm import Online
    from offshop.learn.algorithms import ALGORITHMS
    from offshop.learn.configuring import configure, read_config
    from offshop.learn.trainer import fit, require_outputs

    sources = [] if data is None else data if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if out is not None:
        require_outputs(Path(out), (*sources, config), resume)
    elif resume:
        raise InputError("resume needs `out`, beside which the checkpoint lies")
    in_file = config is not None and not isinstance(config, Mapping)
    chosen = dict(config) if isinstance(config, Mapping) else read_config(config) if config else {}
    chosen |= {name: value for name, value in settings.items() if value is not None}
    if out is not None:
        require_writable(out, [chosen.get("start_from")])
    start = None
    if isinstance(given := chosen.get("start_from"), str | os.PathLike | Policy):
        start, chosen["start_from"] = Policy.load(given), "given" if isinstance(given, Policy) else str(given)
    dataset = Dataset.load(*sources) if sources else None
    implied = _implied_by_start(start) | _implied_by_data(dataset)
    resolved = configure(chosen, implied, f"{config}: " * in_file)

    if issubclass(ALGORITHMS[resolved.algorithm], Online):
        if dataset:
            raise InputError(f"{resolved.algorithm} learns in the simulator, and takes no dataset")
    elif dataset is None:
        fresh = resolved.model_dump(
            include={"generator", "jobs", "machines", "schedules", "objective", "window", "seed"}
        )
        dataset = collect(count=resolved.shops, workers=1, progress=progress, **fresh)
    else:
        for shop in dataset.shops:
            criterion_of(shop, resolved.objective)
    return fit(resolved, dataset, start, device, None if out is None else Path(out), resume, progress)


def _implied_by_data(dataset: Dataset | None) -> dict[str, Any]:
    """Finds the settings that a dataset implies.

    Generated data is validated on shops of its kind. Other data has no such shops, so its last actor is kept.
    """
    if dataset is None:
        return {}
    implied: dict[str, Any] = {"objective": dataset.objective}
    if "generator" not in dataset.origin:
        return implied | {"keep": "last"}
    return implied | {name: dataset.origin[name] for name in ("generator", "jobs", "machines")}


def _implied_by_start(policy: Policy | None) -> dict[str, Any]:
    if policy is None:
        return {}
    return {
        "encoder": policy.encoder,
        "objective": policy.objective,
        "window": policy.window,
        "hidden": policy.hidden,
    }
