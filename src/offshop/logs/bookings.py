"""A log's rows as they were read. Nothing here is inferred, so any part of them can be modelled alone."""

import json
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.cells.numbers import BLANK
from offshop.shop import InputError
from offshop.support.arrays import Bools, Floats, Ints
from offshop.support.files import replacing, require_kind

KIND, FORMAT_VERSION = "offshop bookings", 1
NAMED = ("job", "step", "activity", "part", "machine")
# A row's role: a booking; the end of one, in an event log; an event that is no work; or left out by the user.
BOOKING, PAIRED, NO_WORK, LEFT_OUT = range(4)


class MachineForWork(NamedTuple):
    """A machine that may run some work. An empty field matches any."""

    job: str
    step: str
    activity: str
    part: str
    machine: str


@dataclass(frozen=True, eq=False)
class Names:
    texts: list[str]  # sorted, so that codes do not depend on the order of the rows
    codes: Ints

    @classmethod
    def of(cls, texts: list[str], codes: Ints) -> "Names":
        """Sorts the names that are used, shorter ones first, which puts step 9 before step 10."""
        used = sorted(np.unique(codes).tolist(), key=lambda code: (len(texts[code]), texts[code]))
        recoded = np.zeros(len(texts), np.int64)
        recoded[used] = np.arange(len(used))
        return cls([str(texts[code]) for code in used], recoded[codes])

    def __getitem__(self, rows: Ints | Bools) -> "Names":
        return Names.of(self.texts, self.codes[rows])

    @property
    def given(self) -> Bools:
        return self.codes >= (self.texts[:1] == [""])

    def tolist(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]


@dataclass(frozen=True, eq=False)
class Bookings:
    """A log, with an entry for each row. Times are grains on the wall clock, or BLANK."""

    place: str
    dated: bool
    routing: list[MachineForWork]
    row: Ints  # the number that the user sees
    job: Names
    step: Names
    activity: Names
    part: Names
    machine: Names
    start: Ints
    end: Ints  # the start plus the time that really passed, even across a clock change
    offset: Ints  # of the wall clock from UTC at the start, or 0 without a zone
    release: Ints
    due: Ints
    weight: Floats  # or NaN
    role: Ints  # only a BOOKING has both a start and an end

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, rows: Ints | Bools) -> "Bookings":
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    @property
    def complete(self) -> Bools:
        return self.job.given & self.machine.given & (self.start != BLANK) & (self.end != BLANK)

    @property
    def real_start(self) -> Ints:
        """The start on a clock that never changes."""
        return self.start - self.offset

    def before(self, moment: int) -> "Bookings":
        """Returns what an export at that moment would have held."""
        return self[self.complete & (self.start < moment) & (self.end <= moment)]

    def save(self, path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        header = {"kind": KIND, "format_version": FORMAT_VERSION, "place": self.place, "dated": self.dated}
        header |= {"routing": self.routing, "names": {name: getattr(self, name).texts for name in NAMED}}
        columns = {name: getattr(self, name) for name in COLUMNS}
        columns |= {name: columns[name].codes for name in NAMED}
        with replacing(path) as scratch:
            table = pa.table(columns, metadata={"offshop": json.dumps(header)})
            pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)

    @classmethod
    def load(cls, path: Path) -> "Bookings":
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                header, table = json.loads(file.schema_arrow.metadata[b"offshop"]), file.read()
            require_kind(path, header, KIND, FORMAT_VERSION)
            columns: dict[str, Any] = dict.fromkeys(("role", "offset"), np.zeros(len(table), np.int64))  # not in 0.1.0
            columns |= {name: table[name].to_numpy() for name in table.column_names}
            columns |= {name: Names.of(header["names"][name], columns[name]) for name in NAMED}
            return cls(header["place"], header["dated"], [MachineForWork(*row) for row in header["routing"]], **columns)
        except InputError:
            raise
        except (pa.ArrowException, OSError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}); run `offshop history` again") from error


COLUMNS = [field.name for field in fields(Bookings)][3:]
