"""The loop that every algorithm shares: update, validate, keep the best, checkpoint."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from offshop.data.dataset import Dataset
from offshop.learn.algorithm import Algorithm, Figures, Offline, Online
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.checkpoint import Run, load_checkpoint, save_checkpoint
from offshop.learn.encoders import ENCODERS
from offshop.learn.errors import DivergedError
from offshop.learn.feed import Feed
from offshop.learn.settings import Settings
from offshop.learn.simulation import Playground, Validation
from offshop.policy.policy import Policy
from offshop.shop import InputError
from offshop.support.files import replacing
from offshop.support.progress import Progress

WARM_UP = 100  # updates
LOGGED, SIMULATOR = "logged schedules", "the simulator"  # what a policy learned from


def fit(
    config: Settings, data: Dataset | None, device: str, out: Path | None, resume: bool, progress: Progress
) -> Policy:
    """With `out`, a log and a checkpoint are kept beside it."""
    where, encoder = _device(device), ENCODERS[config.encoder]
    checkpoint = out and out.with_name(f"{out.name}.checkpoint")
    with own_torch_state(config.threads), ThreadPoolExecutor(1) as pool:
        torch.manual_seed(config.seed)
        algorithm = ALGORITHMS[config.algorithm](config, encoder).to(where)
        if config.start_from:
            _start_from(algorithm, config)
        run = Run(config.model_dump(mode="json") | {"data": data and data.fingerprint()})
        if resume and checkpoint and checkpoint.exists():
            run = load_checkpoint(checkpoint, algorithm, run.identity)
        learn, validation = _learner(algorithm, data, where, pool), Validation(config, encoder)
        while (done := int(run.log[-1]["update"]) if run.log else 0) < config.updates:
            began, stop = time.perf_counter(), min(done + config.validate_every, config.updates)
            remark = f"validation gap {run.log[-1]['gap']:.2f}%" if run.log else ""
            figures = _advance(algorithm, learn, range(done + 1, stop + 1), progress, remark)
            policy = algorithm.policy()
            gap = validation.gap(policy)
            if config.keep == "last" or all(gap <= line["gap"] for line in run.log):
                run.best = policy.weights
            run.log.append({"update": stop, "gap": gap, "seconds": time.perf_counter() - began} | figures)
            if out and checkpoint:
                save_checkpoint(checkpoint, algorithm, run)
                with replacing(out.with_name(f"{out.name}.jsonl")) as scratch:
                    scratch.write_text("".join(json.dumps(line) + "\n" for line in run.log))
    policy = replace(algorithm.policy(), weights=run.best, training=_record(algorithm, data, run, where))
    if out and checkpoint:
        policy.save(out)
        checkpoint.unlink()
    return policy


def _learner(
    algorithm: Algorithm, data: Dataset | None, device: torch.device, pool: ThreadPoolExecutor
) -> Callable[[int], Figures]:
    config, encoder = algorithm.config, ENCODERS[algorithm.config.encoder]
    if isinstance(algorithm, Online):
        playground = Playground(config, encoder, device)
        return lambda number: algorithm.iterate(partial(playground.play, algorithm.policy(), number), number)
    assert isinstance(algorithm, Offline) and data is not None
    feed = Feed(data, encoder, config, pool)
    return lambda number: algorithm.update(feed.batch(number, device), number)


def _advance(
    algorithm: Algorithm, learn: Callable[[int], Figures], numbers: range, progress: Progress, remark: str
) -> dict[str, float]:
    """Runs some updates, and returns the means of their figures."""
    config, figures, optimisers = algorithm.config, defaultdict(list), algorithm.optimisers()
    torch.manual_seed(int(np.random.SeedSequence([config.seed, numbers.start]).generate_state(1)[0]))
    # A trained actor would be undone by a critic that knows nothing yet.
    held_until = config.updates // 4 if config.start_from and "critic_optimiser" in optimisers else 0
    for number in numbers:
        factor = (
            min(number / min(WARM_UP, config.updates / 10), 1, 2.01 - 2 * number / config.updates)
            if config.decay
            else 1
        )
        for name, optimiser in optimisers.items():
            optimiser.scale_rate(0 if name == "actor_optimiser" and number <= held_until else factor)
        for name, value in learn(number).items():
            figures[name].append(value.detach())
        progress("training", number, config.updates, remark)
    means = {name: torch.stack(values).mean().item() for name, values in figures.items()}
    if not all(map(math.isfinite, means.values())):
        raise DivergedError(f"training diverged by update {numbers[-1]}; lower the rates")
    return means


def _start_from(algorithm: Algorithm, config: Settings) -> None:
    policy = Policy.load(str(config.start_from))
    try:
        algorithm.actor.load_state_dict({name: torch.tensor(weight) for name, weight in policy.weights.items()})
    except RuntimeError as error:
        raise InputError(f"policy {config.start_from} has another encoder, objective or size than this run") from error


def _record(algorithm: Algorithm, data: Dataset | None, run: Run, device: torch.device) -> dict:
    """Describes the training for the policy's file. The best update and gap are those of the weights that were kept."""
    candidates = run.log[-1:] if algorithm.config.keep == "last" else run.log
    kept = min(reversed(candidates), key=lambda line: line["gap"])  # of equals, the latest
    return {
        "learned_from": SIMULATOR if data is None else _offline_lineage(algorithm.config.start_from),
        "settings": algorithm.config.model_dump(mode="json"),
        "data": data and {"shops": len(data.logs), "schedules": data.schedules, "origin": data.origin},
        "best_update": kept["update"],
        "best_gap": kept["gap"],
        "final_gap": run.log[-1]["gap"],
        "seconds": sum(line["seconds"] for line in run.log),
        "device": device.type,
    }


def _offline_lineage(start_from: str | None) -> str:
    """Says what an offline run's policy learned from, which includes whatever its start had learned from."""
    if not start_from:
        return LOGGED
    earlier = Policy.load(start_from).training.get("learned_from", "an unknown source")
    return earlier if earlier.endswith(LOGGED) else f"{earlier}, then {LOGGED}"


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name not in (
        "cpu",
        *(["cuda"] * torch.cuda.is_available()),
        *(f"cuda:{n}" for n in range(torch.cuda.device_count())),
    ):
        raise InputError(f"device {name!r} is not available here; use auto or cpu, or cuda where torch sees a GPU")
    return torch.device(name)


@contextmanager
def own_torch_state(threads: int) -> Iterator[None]:
    """Leaves the caller's thread count and random numbers as they were."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count())), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)
