"""Tables of known makespans."""

import math
from collections import Counter

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.numbers import numbers
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Layout
from offshop.formats.records import record_table
from offshop.support.files import PathLike


def read_bounds(path: PathLike, column: str) -> dict[tuple[str, str], float]:
    """By suite and lower-case name. A name that only one suite has is also listed under the suite ""."""
    faults, others = Faults(), "upper bound,optimum,makespan" if column == "best_known" else ""
    table = record_table(
        path, "bounds", Layout({"name": "instance", column: others}, {"suite": ""}), Spelling(), faults
    )
    rows = list(
        zip(
            table["suite"].names(False),
            table["name"].names(),
            numbers(table[column], False).tolist(),
            strict=True,
        )
    )
    faults.raise_if_any()
    counts = Counter(name.lower() for _, name, _ in rows)
    known = {(suite, name.lower()): value for suite, name, value in rows if not math.isnan(value)}
    return {("", name): value for (_, name), value in known.items() if counts[name] == 1} | known
