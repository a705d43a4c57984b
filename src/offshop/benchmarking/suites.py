"""Named sets of shops, with the values that gaps are measured against."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from offshop.formats import read, read_all
from offshop.formats.bounds import Known, read_bounds
from offshop.formats.cells.sheet import SEPARATORS, opening_rows
from offshop.formats.kinds import PLANS, opening
from offshop.formats.layouts import PLANT
from offshop.formats.plant.folders import table_kind
from offshop.formats.plant.sources import folder_files
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.shop import InputError, Objective, Shop
from offshop.support.files import PathLike

NOT_INSTANCES = (".md", ".pdf", ".py")


class Suite(NamedTuple):
    name: str
    shops: list[Shop]
    references: list[float | None]  # in the shops' units; None where no figure is known
    objectives: Sequence[str | None] = ()  # what each reference is a value of, where that is stated

    def aimed_at(self, objective: str | None) -> "Suite":
        """Gives each shop this objective, or else the stated one, or else its own. Other objectives' references go."""
        references, objectives = [], []
        rows = zip(self.shops, self.references, self.objectives or [None] * len(self.shops), strict=True)
        for shop, reference, stated in rows:
            aim = Objective.of(shop, objective or stated)
            references.append(reference if stated is None or Objective.of(shop, stated) == aim else None)
            objectives.append(str(aim))
        return Suite(self.name, self.shops, references, objectives)

    def thinned(self, every: int) -> "Suite":
        return Suite(self.name, self.shops[::every], self.references[::every], self.objectives[::every])


def load_suites(source: PathLike, bounds: PathLike | None = None, reference: str = "best_known") -> list[Suite]:
    """Reads `taillard`, a shop, a folder of shops, or a folder of such folders.

    A shop is an instance file, or a plant as a folder of tables, a CSV file or a workbook. `bounds` is a table with
    the columns name and `reference`, and optionally suite and objective. By default it is the bounds.csv in the
    folder or beside it.
    """
    path = Path(source)
    if bounds is None and path.is_dir():
        near = [path, *path.resolve().parents][: 2 + _is_plant(path)]
        bounds = next((file for folder in near if (file := folder / "bounds.csv").is_file()), None)
    if bounds is not None:
        known = read_bounds(bounds, reference)
    elif reference != "best_known":
        raise InputError(f"the reference {reference} needs a table of bounds")
    else:
        known = {("", name): Known(float(value), "makespan") for name, value in BEST_KNOWN.items() if not path.exists()}
    if not (groups := _groups(path, {name for _, name in known})):
        raise InputError(f"{source}: holds no instance files or plants")
    suites = []
    for name, shops in groups.items():
        rows = [known.get((name, shop.name.lower()), known.get(("", shop.name.lower()), Known())) for shop in shops]
        suites.append(Suite(name, shops, [row.value for row in rows], [row.objective for row in rows]))
    return suites


def _groups(path: Path, listed: Collection[str]) -> dict[str, list[Shop]]:
    if not path.exists() and str(path).lower() == "taillard":
        return {"taillard": [taillard(name) for name in BEST_KNOWN]}
    if not path.is_dir():
        return {path.stem: read_all(path)}
    if _is_plant(path):
        return {path.resolve().name: [read(path)]}
    folders = [path, *(inner for inner in _entries(path) if inner.is_dir() and not _is_plant(inner))]
    return {folder.resolve().name: shops for folder in folders if (shops := _shops(folder, listed))}


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))


def _shops(folder: Path, listed: Collection[str]) -> list[Shop]:
    return [shop for entry in _entries(folder) if _is_shop(entry, listed) for shop in read_all(entry)]


def _is_plant(folder: Path) -> bool:
    return any(table_kind(file.stem) for file in folder_files(folder))


def _is_shop(entry: Path, listed: Collection[str]) -> bool:
    """Tells a shop from what may lie beside it: notes, plans, and tables such as the bounds."""
    if not entry.is_file():
        return entry.is_dir() and _is_plant(entry)
    suffix = entry.suffix.lower()
    if suffix in NOT_INSTANCES or (suffix in PLANS and PLANS[suffix].recognises(entry)):
        return False
    if suffix != ".csv" or entry.stem.lower() in listed:
        return True
    text = opening(entry).replace(b"\0", b"").decode("latin-1")  # only the letters of our own headers matter
    rows = (row for mark in SEPARATORS for row in opening_rows(text, mark))
    return any(len(PLANT["operations"].required.keys() & PLANT["operations"].claims(row, None)) > 2 for row in rows)
