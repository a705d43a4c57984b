"""A shop as the CSV tables that describe it."""

from collections.abc import Callable
from pathlib import Path

from offshop.formats.cells.writing import as_text, write_rows
from offshop.formats.plant.folders import replacing_tables
from offshop.formats.plant.writing.columns import Columns, from_rows
from offshop.formats.plant.writing.hours import downtime, shifts
from offshop.formats.plant.writing.orders import jobs, operations, pins
from offshop.formats.plant.writing.resources import ResourceNames, machines, operators, setups
from offshop.shop import Shop
from offshop.support.files import PathLike


def write_tables(shop: Shop, folder: PathLike, write_more: Callable[[], None] = lambda: None) -> None:
    """Writes tables that `read` turns back into the shop. What tables cannot express is refused by name.

    The tables, and the files that `write_more` writes, are replaced together or not at all. A folder is refused if
    it holds tables that offshop did not write, or that were changed since.
    """
    resources = ResourceNames(shop)
    tables = {
        "operations": operations(shop, resources),
        "jobs": jobs(shop),
        "machines": machines(shop, resources),
        "operators": operators(shop, resources),
        "shifts": shifts(shop, resources),
        "downtime": downtime(shop, resources),
        "setups": setups(shop, resources),
        "pins": pins(shop, resources),
        "settings": _settings(shop),
    }
    with replacing_tables(folder):
        write_more()
        for name, columns in tables.items():
            if any(columns.values()):
                write_rows(Path(folder) / f"{name}.csv", as_text(list(columns)), zip(*columns.values(), strict=True))


def _settings(shop: Shop) -> Columns:
    values = {"start": shop.clock.origin and shop.clock.text(0), "zone": shop.clock.zone}
    values |= {"objective": shop.objective, "margin": "" if shop.margin is None else str(shop.clock.units(shop.margin))}
    return from_rows("name, value", [(name, value) for name, value in values.items() if value])
