"""A learned policy, and its file."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from offshop.dispatch.features import COLUMNS, FEATURE_VERSION, feature_count
from offshop.policy.network import Network, Singles, pack
from offshop.shop import Criterion, InputError
from offshop.support.files import PathLike, replacing, require_kind

KIND, FORMAT_VERSION = "offshop policy", 1
SHIPPED = Path(__file__).parent.parent / "policies"


@dataclass(frozen=True, eq=False)
class Policy:
    weights: dict[str, Singles] = field(repr=False)
    encoder: str
    objective: Criterion
    window: float  # the candidates among which it learned to choose
    temperature: float = 1.0  # for sampling
    activation: str = "relu"  # of the actor's head; the compiled rollout knows ReLU only
    training: dict[str, Any] = field(default_factory=dict, repr=False)  # settings, data and validation

    @property
    def hidden(self) -> tuple[int, ...]:
        """The widths of the hidden layers in the actor's head."""
        biases = (self.weights.get(f"head.layers.{index}.bias") for index in range(len(self.weights)))
        return tuple(len(bias) for bias in biases if bias is not None)[:-1]

    @cached_property
    def network(self) -> Network:
        """The compact actor, ready for the compiled rollout."""
        layers, width = [], feature_count(self.objective)
        for index in range(len(self.weights) // 2):
            weight, bias = (
                self.weights[f"head.layers.{index}.weight"],
                self.weights[f"head.layers.{index}.bias"],
            )
            if weight.shape != (bias.size, width) or bias.shape != (weight.shape[0],) or not bias.size:
                raise ValueError(f"layer {index} has shape {weight.shape}, but gets {width} inputs")
            layers.append((weight, bias))
            width = len(bias)
        if width != 1:
            raise ValueError(f"the last layer has {width} outputs")
        return pack(layers, COLUMNS[self.objective])

    def save(self, path: PathLike) -> None:
        """Saves the policy, in a new file or over an earlier policy."""
        from offshop.formats.kinds import POLICY
        from offshop.formats.outputs import require_output

        require_output(path, POLICY)
        header = {"kind": KIND, "format_version": FORMAT_VERSION, "feature_version": FEATURE_VERSION}
        header |= {name: getattr(self, name) for name in _SAVED_FIELDS} | {"checksum": self.checksum()}
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(self.weights, {"offshop": json.dumps(header)}))

    @classmethod
    def load(cls, source: "PathLike | Policy") -> "Policy":
        """Loads a policy file or, where no such file has that name, a shipped policy."""
        if isinstance(source, Policy):
            return source
        if source in shipped_names() and not _is_policy_file(Path(source)):
            return _shipped(source)
        if not Path(source).is_file():
            raise InputError(f"policy {str(source)!r} is neither a file nor one of {', '.join(shipped_names())}")
        try:
            return _read(Path(source))
        except InputError:
            raise
        except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{source}: not a policy file, or a damaged one ({error})") from error

    @classmethod
    def shipped(cls, name: str) -> "Policy":
        """Loads a shipped policy, whatever files the current folder holds."""
        return _shipped(name)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the packed network, which a worker may get back read-only and would then compile again for."""
        return {name: value for name, value in vars(self).items() if name != "network"}

    def checksum(self) -> str:
        """Computes a checksum of all that decides what the policy does."""
        digest = hashlib.sha256(f"{self.encoder} {self.objective} {self.window} {self.temperature}".encode())
        for name in sorted(self.weights):
            digest.update(self.weights[name].tobytes())
        return digest.hexdigest()


_SAVED_FIELDS = ("encoder", "objective", "window", "temperature", "activation", "training")


@cache
def shipped_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in SHIPPED.glob("*.safetensors")))


@cache
def _shipped(name: str) -> Policy:
    return Policy.load(SHIPPED / f"{name}.safetensors")


def _is_policy_file(path: Path) -> bool:
    if not path.is_file():
        return False
    from offshop.formats.kinds import POLICY

    return POLICY.recognises(path)


def _read(path: Path) -> Policy:
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["offshop"])
        require_kind(path, header, KIND, FORMAT_VERSION)
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    if header["feature_version"] != FEATURE_VERSION:
        raise InputError(f"{path}: needs feature version {header['feature_version']}; upgrade offshop to use it")
    policy = Policy(weights, **{name: header[name] for name in _SAVED_FIELDS})
    if header["checksum"] != policy.checksum():
        raise ValueError("its checksum does not match")
    if not 0 <= policy.window <= 1 or not all(np.isfinite(weight).all() for weight in weights.values()):
        raise ValueError("it holds a number out of range")
    if policy.activation not in ("relu", "tanh"):
        raise ValueError(f"its activation is {policy.activation!r}")
    if policy.encoder == "compact":
        _ = policy.network
    return policy
