"""A data frame as a sheet: pandas, polars, Arrow, a mapping of columns, or a list of records."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from offshop.formats.cells.sheet import Sheet, cell_text
from offshop.shop import InputError

# The last moment that a database or pandas can hold means no date, and says nothing of the others.
MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d[ T]00:00(:00(\.0+)?)?([-+][\d:]+)?|(9999-12-31|2262-04-11)[ T].*")
NARROW_FLOATS = ("float32", "float", "float[pyarrow]")  # as NumPy, pandas, polars and Arrow name the type
CELLS_AT_ONCE = 65_536


def frame_sheet(place: str, frame: Any) -> Sheet:
    named = _named_columns(place, frame)
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for _, cells in named):
        raise InputError(f"{place}: each column must be a list of cells")
    lengths = {len(cells) for _, cells in named}
    if len(lengths) > 1:
        raise InputError(f"{place}: the columns differ in length")

    def rows() -> Iterator[Sequence[str]]:
        return zip(*(chain([str(name)], _texts(cells)) for name, cells in named), strict=True)

    return Sheet(place, rows, max(lengths, default=0) + 1, first_row=0, has_decimal_points=True)


def _named_columns(place: str, frame: Any) -> list[tuple[Any, Any]]:
    if isinstance(frame, list | tuple) and all(isinstance(record, Mapping) for record in frame):
        names = dict.fromkeys(name for record in frame for name in record)
        return [(name, [record.get(name) for record in frame]) for name in names]
    if isinstance(frame, Mapping):
        return list(frame.items())
    if hasattr(frame, "column_names"):
        return list(zip(frame.column_names, frame.columns, strict=True))
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        # A named index is a column, unless the frame has kept that column too.
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        return [*((name, frame.index.get_level_values(name).to_series()) for name in levels), *frame.items()]
    if hasattr(frame, "get_columns"):
        return [(column.name, column) for column in frame.get_columns()]
    raise InputError(f"{place}: expected a path or a data frame, not {type(frame).__name__}")


def _texts(cells: Any) -> Iterator[str]:
    """Spells a column's cells. Frames commonly keep days as midnights, so a column of midnights holds days."""
    is_days = all(
        not (text := cell_text(cell)) or (not isinstance(cell, str) and MIDNIGHT.fullmatch(text))
        for cell in _values(cells)
    )
    texts = map(cell_text, _values(cells))
    return (text[:10] for text in texts) if is_days else texts


def _values(cells: Any) -> Iterator[Any]:
    """Yields Python values, a slice at a time, since a long frame is far smaller than its values."""
    convert = next((name for name in ("to_pylist", "to_list") if hasattr(cells, name)), None)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "m":
        cells = cells.astype("m8[us]").tolist()
    if convert is None:
        yield from cells
        return
    is_narrow = str(getattr(cells, "dtype", None) or cells.type).lower() in NARROW_FLOATS
    for first in range(0, len(cells), CELLS_AT_ONCE):
        values = getattr(getattr(cells, "iloc", cells)[first : first + CELLS_AT_ONCE], convert)()
        # Widened to 64 bits, 2.3 has become 2.299999952316284.
        yield from (np.float32(cell) if isinstance(cell, float) else cell for cell in values) if is_narrow else values
