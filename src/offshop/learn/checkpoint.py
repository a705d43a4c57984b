"""Everything that an interrupted run needs to go on to the same result."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from offshop.learn.algorithm import Algorithm
from offshop.policy.network import Singles
from offshop.shop import InputError
from offshop.support.files import replacing, require_kind

KIND, FORMAT_VERSION = "offshop checkpoint", 1


@dataclass
class TrainingRun:
    identity: dict[str, Any]  # the settings and the data's fingerprint
    log: list[dict[str, float]] = field(default_factory=list)  # a line for each validation
    best: dict[str, Singles] = field(default_factory=dict)  # the actor's weights at the best one


def save_checkpoint(path: Path, algorithm: Algorithm, run: TrainingRun) -> None:
    tensors = {f"model/{name}": value for name, value in algorithm.state_dict().items()}
    tensors |= {f"best/{name}": torch.from_numpy(value) for name, value in run.best.items()}
    for name, optimiser in algorithm.optimisers().items():
        for index, moments in optimiser.stepper.state_dict()["state"].items():
            tensors |= {f"{name}/{index}/{kind}": value for kind, value in moments.items()}
    tensors = {name: value.cpu().clone() for name, value in tensors.items()}
    header = {"kind": KIND, "format_version": FORMAT_VERSION, "identity": run.identity, "log": run.log}
    header["checksum"] = _checksum(header, tensors)
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(tensors, {"offshop": json.dumps(header)}))


def load_checkpoint(path: Path, algorithm: Algorithm, identity: dict[str, Any]) -> TrainingRun:
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["offshop"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
        require_kind(path, header, KIND, FORMAT_VERSION)
        if header.pop("checksum") != _checksum(header, tensors):
            raise ValueError("its checksum does not match")
    except InputError:
        raise
    except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: a damaged checkpoint ({error}); delete it to start again") from error
    if changed := [f"{name} was {old!r}" for name, old in header["identity"].items() if identity.get(name) != old]:
        raise InputError(f"{path}: belongs to another run, in which {', '.join(changed)}")

    def part(prefix: str) -> dict[str, torch.Tensor]:
        return {name.partition("/")[2]: value for name, value in tensors.items() if name.startswith(f"{prefix}/")}

    algorithm.load_state_dict(part("model"))
    for name, optimiser in algorithm.optimisers().items():
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in part(name).items():
            index, kind = key.split("/")
            moments.setdefault(int(index), {})[kind] = value
        optimiser.stepper.load_state_dict(optimiser.stepper.state_dict() | {"state": moments})
    return TrainingRun(identity, header["log"], {name: value.numpy() for name, value in part("best").items()})


def _checksum(header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode() + tensor.numpy().tobytes())
    return digest.hexdigest()
