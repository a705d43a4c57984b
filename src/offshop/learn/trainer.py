"""The loop that every algorithm shares: update, validate, keep the best, checkpoint."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from offshop.data.dataset import Dataset
from offshop.formats.kinds import CHECKPOINT, POLICY, TRAINING_LOG
from offshop.formats.outputs import require_output
from offshop.learn.algorithm import Algorithm, Figures, Offline, Online
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.checkpoint import TrainingRun, load_checkpoint, save_checkpoint
from offshop.learn.encoders import ENCODERS
from offshop.learn.errors import DivergedError
from offshop.learn.feed import Feed
from offshop.learn.settings import Settings
from offshop.learn.simulation import Playground, Validation
from offshop.policy.policy import Policy
from offshop.shop import InputError
from offshop.support.files import replacing, replacing_together, require_writable
from offshop.support.progress import Progress

WARM_UP = 100  # updates
LOGGED, SIMULATOR = "logged schedules", "the simulator"  # what a policy learned from


def require_outputs(out: Path, inputs: Iterable[object], resume: bool) -> None:
    """Refuses an `out` at which the policy, or the log or checkpoint beside it, cannot be saved."""
    inputs = list(inputs)
    require_output(out, POLICY, inputs)
    require_output(_beside(out, "jsonl"), TRAINING_LOG, inputs)
    if resume:  # loading it tells more exactly what is wrong with it
        require_writable(_beside(out, "checkpoint"), inputs)
    else:
        require_output(_beside(out, "checkpoint"), CHECKPOINT, inputs)


def _beside(out: Path, suffix: str) -> Path:
    return out.with_name(f"{out.name}.{suffix}")


def fit(
    config: Settings,
    data: Dataset | None,
    start: Policy | None,
    device: str,
    out: Path | None,
    resume: bool,
    progress: Progress,
) -> Policy:
    """Trains a policy, from the weights of `start` if given. With `out`, a log and a checkpoint are kept beside it."""
    where, encoder = _device(device), ENCODERS[config.encoder]
    checkpoint = out and _beside(out, "checkpoint")
    with own_torch_state(config.threads, where), ThreadPoolExecutor(1) as pool:
        _seed(config.seed, where)
        algorithm = ALGORITHMS[config.algorithm](config, encoder).to(where)
        if start:
            _start_from(algorithm, start)
        run = TrainingRun(config.model_dump(mode="json") | {"data": data and data.fingerprint()})
        if resume and checkpoint and checkpoint.exists():
            run = load_checkpoint(checkpoint, algorithm, run.identity)
        learn, validation = _learner(algorithm, data, where, pool), Validation(config, encoder)
        while (done := int(run.log[-1]["update"]) if run.log else 0) < config.updates:
            began, stop = time.perf_counter(), min(done + config.validate_every, config.updates)
            remark = f"validation gap {run.log[-1]['gap']:.2f}%" if run.log else ""
            _seed(int(np.random.SeedSequence([config.seed, done + 1]).generate_state(1)[0]), where)
            figures = _advance(algorithm, learn, range(done + 1, stop + 1), progress, remark)
            policy = algorithm.policy()
            gap = validation.gap(policy)
            if config.keep == "last" or all(gap <= line["gap"] for line in run.log):
                run.best = policy.weights
            run.log.append({"update": stop, "gap": gap, "seconds": time.perf_counter() - began} | figures)
            if out and checkpoint:
                with replacing_together(), replacing(_beside(out, "jsonl")) as scratch:
                    save_checkpoint(checkpoint, algorithm, run)
                    scratch.write_text("".join(json.dumps(line) + "\n" for line in run.log))
    policy = replace(algorithm.policy(), weights=run.best, training=_record(algorithm, data, start, run, where))
    if out and checkpoint:
        policy.save(out)
        checkpoint.unlink(missing_ok=True)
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


def _start_from(algorithm: Algorithm, policy: Policy) -> None:
    try:
        algorithm.actor.load_state_dict({name: torch.tensor(weight) for name, weight in policy.weights.items()})
    except RuntimeError as error:
        name = algorithm.config.start_from
        raise InputError(f"policy {name} has another encoder, objective or size than this run") from error


def _record(
    algorithm: Algorithm, data: Dataset | None, start: Policy | None, run: TrainingRun, device: torch.device
) -> dict:
    """Describes the training for the policy's file. The best update and gap are those of the weights that were kept."""
    candidates = run.log[-1:] if algorithm.config.keep == "last" else run.log
    kept = min(reversed(candidates), key=lambda line: line["gap"])  # of equals, the latest
    return {
        "learned_from": SIMULATOR if data is None else _offline_lineage(start),
        "settings": algorithm.config.model_dump(mode="json"),
        "data": data and {"shops": len(data.logs), "schedules": data.schedules, "origin": data.origin},
        "best_update": kept["update"],
        "best_gap": kept["gap"],
        "final_gap": run.log[-1]["gap"],
        "seconds": sum(line["seconds"] for line in run.log),
        "device": device.type,
    }


def _offline_lineage(start: Policy | None) -> str:
    """Says what an offline run's policy learned from, which includes whatever its start had learned from."""
    if start is None:
        return LOGGED
    earlier = start.training.get("learned_from", "an unknown source")
    return earlier if earlier.endswith(LOGGED) else f"{earlier}, then {LOGGED}"


def _device(name: str) -> torch.device:
    if name == "cpu":  # even asking for a GPU loads its driver
        return torch.device(name)
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not torch.cuda.is_available() or name not in ("cuda", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))):
        raise InputError(f"device {name!r} is not available here; use auto or cpu, or cuda where torch sees a GPU")
    return torch.device(name)


def _seed(seed: int, device: torch.device) -> None:
    """Seeds the CPU and this device alone, where torch.manual_seed would seed every GPU."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)


@contextmanager
def own_torch_state(threads: int, device: torch.device | None = None) -> Iterator[None]:
    """Leaves the caller's thread count and random numbers as they were, and starts no GPU but `device`."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    gpus = [device] if device and device.type == "cuda" else []
    try:
        with torch.random.fork_rng(gpus, device_type="cuda"), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)
