"""The tables of machines, operators and setups."""

import numpy as np

from offshop.formats.cells.writing import as_text
from offshop.formats.names import machine_names, places_by_name
from offshop.formats.plant.operators import NO_MACHINE
from offshop.formats.plant.setups import ANY
from offshop.formats.plant.writing.columns import Columns, from_rows, if_used, inexpressible, percentage
from offshop.shop import Shop


class ResourceNames:
    """The names that the tables use. The stations of a machine share its name, and twins share a group."""

    def __init__(self, shop: Shop) -> None:
        names = as_text(machine_names(shop))
        self.stations = places_by_name(names)
        self.operators = as_text([shop.operator_name(operator) for operator in range(shop.operators)])
        count = max(shop.family.max() + 1, shop.first_family.max() + 1, shop.setups.shape[-1])
        self.families = as_text(shop.labels.families or [str(family + 1) for family in range(count)])
        groups = {}
        for leader in {leader for station, leader in enumerate(shop.pool.tolist()) if names[station] != names[leader]}:
            groups[leader] = f"{names[leader]} group"
            while groups[leader] in self.stations:
                groups[leader] += " group"
        self.groups = [groups.get(leader, "") for leader in shop.pool.tolist()]  # of each station
        self.cells = [group or name for group, name in zip(self.groups, names, strict=True)]  # for an option on it
        if len(busy := np.flatnonzero(shop.available)):
            raise inexpressible(
                f"machine {names[busy[0]]} is busy at the start; give it downtime in place of `available`"
            )
        for name, (first, *others) in self.stations.items():
            if others and (
                shop.unlimited[first] or {self._traits(shop, at) for at in others} != {self._traits(shop, first)}
            ):
                raise inexpressible(f"the stations of machine {name} differ; give each its own name")

    def _traits(self, shop: Shop, station: int) -> tuple[object, ...]:
        arrays = (shop.setup_table, shop.first_family, shop.unlimited, shop.batch_size, shop.attendance, shop.skills.T)
        return self.groups[station], shop.calendars[station : station + 1], *(one[station].tobytes() for one in arrays)


def machines(shop: Shop, resources: ResourceNames) -> Columns:
    firsts = [first for first, *_ in resources.stations.values()]
    families = [*resources.families, ""]  # the last is NO_FAMILY's
    return if_used(
        {
            "machine": list(resources.stations),
            "capacity": ["unlimited" if shop.unlimited[own[0]] else len(own) for own in resources.stations.values()],
            "group": [resources.groups[first] for first in firsts],
            "family": [families[family] for family in shop.first_family[firsts]],
            "batch size": [size or "" for size in shop.batch_size[firsts]],
            "attendance": ["" if share == 1 else percentage(share) for share in shop.attendance[firsts]],
        }
    )


def operators(shop: Shop, resources: ResourceNames) -> Columns:
    if len(set(resources.operators)) < shop.operators:
        raise inexpressible("two operators have one name")
    rows = [
        (name, skill)
        for name, can_run in zip(resources.operators, shop.skills, strict=True)
        for skill in dict.fromkeys(resources.cells[station] for station in np.flatnonzero(can_run)) or [NO_MACHINE]
    ]
    return from_rows("operator, skills", rows)


def setups(shop: Shop, resources: ResourceNames) -> Columns:
    if not shop.has_setups:
        return {}
    tables = {name: shop.setup_table[at] for name, (at, *_) in resources.stations.items() if not shop.unlimited[at]}
    if len(set(tables.values())) == 1:
        tables = {"": next(iter(tables.values()))}
    rows: list[tuple[object, ...]] = []
    for name, table in tables.items():
        if (matrix := shop.setups[table]).any():
            rows.append((name, ANY, ANY, 0))  # covers the families whose changeovers all take no time
        for before, after in np.argwhere(matrix):
            length = shop.clock.units(matrix[before, after])
            rows.append((name, resources.families[before], resources.families[after], length))
    return from_rows("machine, from, to, duration", rows)
