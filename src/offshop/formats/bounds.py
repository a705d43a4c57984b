"""Tables of the best known values of instances."""

import math
from collections import Counter
from typing import NamedTuple

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.numbers import numbers
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Layout
from offshop.formats.records import record_table
from offshop.support.files import PathLike


class Known(NamedTuple):
    value: float | None = None
    objective: str | None = None


def read_bounds(path: PathLike, column: str) -> dict[tuple[str, str], Known]:
    """Returns the rows by suite and lower-case name. A name that only one suite has is also under the suite ""."""
    faults, others = Faults(), "upper bound,optimum,makespan" if column == "best_known" else ""
    layout = Layout({"name": "instance", column: others}, {"suite": "", "objective": ""})
    table = record_table(path, "bounds", layout, Spelling(), faults)
    keys = list(zip(table["suite"].names(False), map(str.lower, table["name"].names()), strict=True))
    values = [None if math.isnan(value) else value for value in numbers(table[column], False).tolist()]
    faults.raise_if_any()
    implied = "makespan" if table[column].header.lower() == "makespan" else None
    rows = zip(keys, values, table["objective"].names(False), strict=True)
    known = {key: Known(value, objective or implied) for key, value, objective in rows}
    counts = Counter(name for _, name in keys)
    return {("", name): row for (_, name), row in known.items() if counts[name] == 1} | known
