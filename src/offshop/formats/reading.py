"""One way in for every kind of shop."""

from pathlib import Path
from typing import Any

from offshop.formats.instances import choose, instances
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.formats.text import decode, read_bytes
from offshop.shop import Shop
from offshop.shop.files import PathLike


def read(
    source: Any,
    *,
    format: str | None = None,
    instance: str | int | None = None,
    start: Any = None,
    columns: Any = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> Shop:
    if isinstance(source, Shop):
        return source
    path = Path(source)
    if str(source) in BEST_KNOWN and not path.exists():
        return taillard(str(source))
    return choose(path, instances(path, decode(read_bytes(path), path), format), instance)


def read_all(path: PathLike) -> list[Shop]:
    return [found.shop() for found in instances(Path(path), decode(read_bytes(Path(path)), path), None)]
