"""Benchmark instance files, told apart by their content."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from offshop.formats.instances.blocks import blocks
from offshop.formats.instances.dialects import DIALECTS, block_shop
from offshop.formats.instances.matrices import json_entries, json_shop
from offshop.formats.text import is_json, listing
from offshop.shop import InputError, Shop

INSTANCE_FORMATS = (*DIALECTS, "json")


class Instance(NamedTuple):
    """A shop that is parsed only when it is asked for."""

    name: str
    shop: Callable[[], Shop]


def instances(path: Path, text: str, format: str | None) -> list[Instance]:
    found: list[tuple[str, Callable[[str], Shop]]]
    if format == "json" or (format is None and is_json(text)):
        found = [(name, partial(json_shop, path, entry)) for name, entry in json_entries(path, text)]
    else:
        found = [(block.name, partial(block_shop, block, format)) for block in blocks(path, text)]
    if not text.strip():
        raise InputError(f"{path}, line 1: the file is empty")
    if not found:
        raise InputError(f"{path}, line 1: found no instance; one begins with a line 'jobs machines'")
    names = [
        name or (path.stem if len(found) == 1 else f"{path.stem}-{number}") for number, (name, _) in enumerate(found, 1)
    ]
    return [Instance(name, partial(parse, name)) for name, (_, parse) in zip(names, found, strict=True)]


def choose(path: Path, held: list[Instance], wanted: str | int | None) -> Shop:
    if wanted is None and len(held) == 1:
        return held[0].shop()
    names = [instance.name for instance in held]
    for keys in (names, [str(number + 1) for number in range(len(held))]):
        if wanted is not None and str(wanted) in keys:
            return held[keys.index(str(wanted))].shop()
    fault = f"holds {len(held)} instances" if wanted is None else f"has no instance {wanted!r}"
    raise InputError(f"{path} {fault}; choose with --instance, by name or number from 1: {listing(names, 100)}")
