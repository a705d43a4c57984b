"""Named sets of shops, with the makespans that gaps are measured against."""

from pathlib import Path
from typing import NamedTuple

from offshop.formats import read_all
from offshop.formats.bounds import read_bounds
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.shop import InputError, Shop
from offshop.support.files import PathLike

NOT_INSTANCES = (".md", ".csv", ".pdf", ".py")


class Suite(NamedTuple):
    name: str
    shops: list[Shop]
    references: list[float | None]  # in the shops' units; None where no figure is known


def load_suites(source: PathLike, bounds: PathLike | None = None, reference: str = "best_known") -> list[Suite]:
    """From `taillard`, an instance file, a folder of them, or a folder of such folders.

    `bounds` is a table with the columns name and `reference`, and optionally suite. By default it is the
    bounds.csv in the folder or beside it.
    """
    path, known = Path(source), {}
    if not path.exists() and str(source).lower() == "taillard":
        groups = {"taillard": [taillard(name) for name in BEST_KNOWN]}
        known = {("", name): float(value) for name, value in BEST_KNOWN.items()}
    elif path.is_dir():
        folders = [
            path,
            *sorted(inner for inner in path.iterdir() if inner.is_dir() and inner.name[0] != "."),
        ]
        groups = {folder.resolve().name: shops for folder in folders if (shops := _instances(folder))}
        near = (folder / "bounds.csv" for folder in (path, path.resolve().parent))
        bounds = bounds or next((file for file in near if file.is_file()), None)
    else:
        groups = {path.stem: read_all(path)}
        known = {("", name): float(value) for name, value in BEST_KNOWN.items() if not path.exists()}
    if not groups:
        raise InputError(f"{source}: holds no instance files")
    if bounds is not None:
        known = read_bounds(bounds, reference)
    elif reference != "best_known":
        raise InputError(f"the reference {reference} needs a table of bounds")
    return [
        Suite(
            name,
            shops,
            [known.get((name, shop.name.lower()), known.get(("", shop.name.lower()))) for shop in shops],
        )
        for name, shops in groups.items()
    ]


def _instances(folder: Path) -> list[Shop]:
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name[0] != ".")
    return [shop for file in files if file.suffix.lower() not in NOT_INSTANCES for shop in read_all(file)]
