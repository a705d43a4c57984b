import tomllib
from pathlib import Path
from typing import Any

import offshop
from offshop.cli.display import print_json, progress_bar
from offshop.cli.options import Json


def train(
    *data: Path,
    out: Path,
    algorithm: str | None = None,
    encoder: str | None = None,
    objective: str | None = None,
    preset: str | None = None,
    config: Path | None = None,
    updates: int | None = None,
    seed: int | None = None,
    start_from: str | None = None,
    set: list[str] | None = None,
    device: str = "auto",
    resume: bool = False,
    json: Json = False,
) -> None:
    """Learn a policy, from fresh random schedules when no data is given.

    Args:
        data: Datasets, from collect or history.
        out: The policy file to write. A log and a checkpoint are kept beside it.
        algorithm: cdqac (the default), bc, iql, td3-awr, offline-ld-qrdqn, offline-ld-sac, ppo or reinforce.
        encoder: compact (the default) or dan.
        objective: makespan or tardiness. The default is the data's.
        preset: default, or paper for the published settings.
        config: A TOML file of settings.
        updates: The length of the run.
        seed: For every random choice.
        start_from: A policy to train further.
        set: Any other setting, as in batch=512. Repeatable.
        device: auto takes CUDA where there is one. Otherwise cpu, cuda or cuda:N.
        resume: Go on from the checkpoint of an interrupted run, if there is one.
    """
    settings: dict[str, Any] = {"algorithm": algorithm, "encoder": encoder, "objective": objective, "preset": preset}
    settings |= {"updates": updates, "seed": seed, "start_from": start_from} | dict(map(_setting, set or ()))
    with progress_bar() as progress:
        policy = offshop.train(
            data, config=config, device=device, out=out, resume=resume, progress=progress, **settings
        )
    run = policy.training
    if json:
        print_json(run | {"out": out})
    else:
        kept = f"the weights of update {run['best_update']:,}, whose validation gap is {run['best_gap']:.2f}%"
        print(f"saved {out} after {run['seconds']:.0f} s, with {kept}")


def _setting(entry: str) -> tuple[str, Any]:
    """Reads `name=value`. The value is TOML, or else plain text, so that a bare word needs no quotes."""
    name, _, value = (part.strip() for part in entry.partition("="))
    if name in ("data", "config", "device", "out", "resume", "progress"):
        raise offshop.InputError(f"{name} is not a setting for --set")
    try:
        return name, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name, value
