"""Merges the defaults, a preset, a TOML file and keywords into one algorithm's config."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from offshop.data.generators import GENERATORS
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.encoders import ENCODERS
from offshop.learn.settings import FOR_DAN, FOR_TARDINESS, PAPER, Settings
from offshop.shop import InputError
from offshop.support.errors import unknown_name
from offshop.support.files import PathLike

PRESETS = ("default", "paper")


def read_config(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def configure(chosen: Mapping[str, Any], from_data: Mapping[str, Any], where: str = "") -> Settings:
    """Builds an algorithm's config. The user's choice outranks what the data suggests, which outranks the preset."""
    chosen = dict(chosen)
    preset, name = chosen.pop("preset", "default"), chosen.get("algorithm", "cdqac")
    _require("preset", preset, PRESETS)
    _require("algorithm", name, ALGORITHMS)
    algorithm = ALGORITHMS[name]
    values = PAPER | algorithm.paper if preset == "paper" else FOR_DAN if chosen.get("encoder") == "dan" else {}
    if {**from_data, **chosen}.get("objective") == "tardiness":
        values = values | FOR_TARDINESS
    try:
        config = algorithm.Config(**values | dict(from_data) | chosen)
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]} = {fault['input']!r}: {fault['msg']}" for fault in error.errors())
        known = f" ({name} takes {', '.join(algorithm.Config.model_fields)})" if "Extra inputs" in faults else ""
        raise InputError(f"{where}{faults}{known}") from None
    _require("encoder", config.encoder, ENCODERS)
    _require("generator", config.generator, GENERATORS)
    if config.encoder == "dan" and config.objective == "tardiness":
        raise InputError("DAN has no features for due dates; learn tardiness with the compact encoder")
    return config


def _require(kind: str, name: object, known: Any) -> None:
    if name not in list(known):
        raise unknown_name(kind, name, known)
