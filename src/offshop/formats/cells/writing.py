"""CSV that a spreadsheet opens safely, and that reads back the same."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from offshop.support.files import PathLike, replacing

# Names that already begin with apostrophes get one more, so that taking one off is always right.
FORMULA = re.compile(r"['\s]*[=+\-@]")


def as_text(names: Sequence[str]) -> list[str]:
    """Puts an apostrophe before each name that a spreadsheet would run as a formula."""
    guarded = {name: "'" + name for name in set(names) if FORMULA.match(name)}
    return [guarded.get(name, name) for name in names]


def unguarded(cell: str) -> str:
    """Undoes `as_text`, and the ="007" by which other programs keep text as text."""
    if cell.startswith("'") and FORMULA.match(cell):
        return cell[1:]
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def write_rows(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(header)
    writer.writerows(rows)
    text = buffer.getvalue()
    with replacing(path) as scratch:
        # Excel needs the byte-order mark to see UTF-8; scripts are spared it where it makes no difference.
        scratch.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
