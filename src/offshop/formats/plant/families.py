"""The families of a plant's work, which changeovers and the loads of ovens go by."""

from collections import defaultdict

import numpy as np

from offshop.formats.cells.faults import warn
from offshop.formats.plant.contents import Plant
from offshop.formats.plant.options import (
    OptionRows,
    Stations,
)
from offshop.formats.plant.settings import PlantSettings
from offshop.formats.plant.setups import (
    ANY,
    named_families,
    refuse_uncovered_families,
)
from offshop.formats.plant.work import Work
from offshop.formats.text import listing


def numbered_families(plant: Plant, work: Work, settings: PlantSettings) -> dict[str, int]:
    """Numbers the families. One that only the setups name may be what a machine last ran, in an earlier plan."""
    texts = plant.tables["operations"]["family"].texts
    present = [facts.family for facts in plant.machines.facts.values()]
    changed = named_families(plant.changeovers)
    if unused := sorted(set(changed) - {ANY, *texts, *present}):
        warn(plant.tables["setups"].place, f"families that no operation has: {listing(unused)}")
    planned = [texts[code] for code in dict.fromkeys(work.fact("family").tolist())]
    has_wildcard = any(before == ANY for pairs in plant.changeovers.values() for before, _ in pairs)
    earlier = settings.plan_families(settings.spelling) if has_wildcard else []
    named = dict.fromkeys(name for name in (*planned, *present, *changed, *earlier) if name not in ("", ANY))
    return {family: number for number, family in enumerate(named)}


def check_families(plant: Plant, work: Work, stations: Stations, options: OptionRows) -> None:
    """Refuses the families that seem misspelled where that matters, or that changeovers do not cover."""
    column, machines = plant.tables["operations"]["family"], plant.machines
    if not plant.changeovers and not any(facts.batch_size for facts in machines.facts.values()):
        column.warn_of_lookalikes()
        return
    earlier = column.faults.count
    column.refuse_lookalikes(set(named_families(plant.changeovers)), "families", "setups")
    if not plant.changeovers or column.faults.count > earlier:
        return
    family = work.fact("family")[options.owner]
    first_rows: dict[str, dict[str, int]] = defaultdict(dict)
    for option in np.sort(np.unique(options.station * len(column.texts) + family, return_index=True)[1]).tolist():
        by_family = first_rows[stations.names[options.station[option]]]
        by_family.setdefault(column.texts[family[option]], work.row[options.owner[option]])
    refuse_uncovered_families(column, first_rows, plant.changeovers, machines)
    if table := plant.tables.get("machines"):
        rows = np.flatnonzero(table["family"].named()).tolist()
        present = {table["machine"].text(row): {table["family"].text(row): row} for row in rows}
        refuse_uncovered_families(table["family"], present, plant.changeovers, machines)
