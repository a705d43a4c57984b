"""How long a row's work takes: its setup, its fixed time, and its time for each piece."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from offshop.formats.cells.column import CellError, Column, part_by_part
from offshop.formats.cells.headers import is_among
from offshop.formats.cells.lookalikes import adds_nothing, refuse_column
from offshop.formats.cells.numbers import (
    BLANK,
    GRAINS,
    MILLISECOND,
    SECOND,
    decimal_mark,
    exact_duration,
    grains,
    length_unit,
    time_unit,
)
from offshop.formats.cells.table import Table
from offshop.formats.layouts import ANY_TIME, RUN_TIME
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.text import shown
from offshop.support.arrays import Bools, Floats, Ints

NO_PIECE_TIME = -1
THOUSANDTH = GRAINS // 1000


@dataclass(eq=False)
class RunTimes:
    """Each row's times, in grains."""

    table: Table
    timekeeper: Timekeeper
    setup: Ints
    duration: Ints
    per_piece: Ints  # into `piece_times`, or NO_PIECE_TIME
    piece_times: list[Fraction | int]

    def differ(self, rows: Ints, others: Ints) -> Bools:
        return np.any([times[rows] != times[others] for times in (self.setup, self.duration, self.per_piece)], axis=0)

    def runs(self, rows: Ints, quantity: Floats, efficiency: Floats) -> tuple[Ints, Ints]:
        """Returns the length of each run, and the part of it that is fixed where the rest goes by the piece."""
        column, per_piece = self.table["per piece"], self.per_piece[rows]
        needs_quantity = np.array([*map(bool, self.piece_times), False])[per_piece]
        column.refuse(
            np.isin(np.arange(self.table.rows), rows[needs_quantity & np.isnan(quantity)]),
            "is a time per piece, but an order of it has no quantity; give one, or pass "
            f'--column "{column.header}=duration" if it is for the whole order',
        )
        is_dated = self.timekeeper.origin is not None

        @cache
        def compute(duration: int, piece: int, count: float, speed: float) -> tuple[int, int]:
            pieces = 0 if piece == NO_PIECE_TIME else self.piece_times[piece] * _exact(count)
            try:
                run = rounded_up(Fraction(duration + pieces, _exact(speed)), is_dated)
            except CellError:
                return BLANK, 0
            return run, 0 if piece == NO_PIECE_TIME else rounded_up(Fraction(duration, _exact(speed)), is_dated)

        run, fixed = self.duration[rows], np.zeros_like(rows)
        if len(computed := np.flatnonzero((per_piece != NO_PIECE_TIME) | (efficiency != 1))):
            inputs = (values[computed].tolist() for values in (run, per_piece, np.nan_to_num(quantity), efficiency))
            run[computed], fixed[computed] = np.array(list(map(compute, *inputs)), np.int64).T
            for row in np.unique(rows[run == BLANK]).tolist():
                column.fault(row, "the run is too long to be planned; check the quantity and the efficiency")
            self.note(rows[computed], run[computed])
            self.note(rows[computed], fixed[computed])
        return run, fixed

    def note(self, rows: Ints, times: Ints) -> None:
        """Makes the plant's tick fine enough for times that were computed from these rows."""
        column = self.table["per piece" if "per piece" in self.table.present else "duration"]
        self.timekeeper.note(column.only(rows), times)


@cache
def _exact(value: float) -> Fraction | int:
    """Returns the decimal that a cell held."""
    return int(value) if value.is_integer() else Fraction(repr(value))


def rounded_up(time: Fraction, is_dated: bool) -> int:
    """Rounds a computed time up to the second or, without dates and only if need be, to a thousandth of the unit."""
    if time.denominator > 1 and abs(time - (near := round(time, -3))) * 10**14 <= time:
        time = near  # a spreadsheet's 0.666666666666667 means two thirds
    unit = SECOND if is_dated else MILLISECOND if time % MILLISECOND == 0 else THOUSANDTH
    return grains(math.ceil(time / unit) * unit, 1)


def read_run_times(table: Table, is_open: Bools, timekeeper: Timekeeper) -> RunTimes:
    """Reads the times, which only the rows that are open need."""
    column = table["per piece"]
    distinct: dict[Fraction | int, int] = {}

    @part_by_part
    def piece_times(column: Column) -> Ints:
        mark, unit = decimal_mark(column), length_unit(column, is_dated=timekeeper.origin is not None)
        codes = column.convert(
            lambda text: distinct.setdefault(exact_duration(text, mark, unit), len(distinct)), NO_PIECE_TIME, False
        )
        return np.array(codes)[column.codes]

    per_piece = piece_times(column)
    setup, duration = (timekeeper.lengths(table[name], required=False) for name in ("setup", "duration"))
    needed = table["duration" if any(table["duration"].texts) or not any(column.texts) else "per piece"]
    needed.refuse(
        is_open & ~column.filled() & ~table["duration"].filled(),
        lambda code: "is not a value, and one is needed" if needed.texts[code] else "is empty",
    )
    if timekeeper.origin is None:
        _refuse_mixed_units(table)
    return RunTimes(table, timekeeper, np.maximum(setup, 0), np.maximum(duration, 0), per_piece, list(distinct))


def settle_run_time(table: Table, by_part: bool, has_quantities: bool, is_alone: bool) -> None:
    """Decides whether a column such as `Run Time` is for a piece or for the whole order, or refuses it."""

    def is_headed(name: str, headers: str) -> bool:
        return any(table[name].texts) and is_among(table[name].header, headers) and not table.is_told(name)

    def refuse_unclear(column: Column) -> None:
        header = column.header if is_alone else f"{table.layout.name}.{column.header}"
        remedy = f'pass --column "{header}=per piece" or --column "{header}=duration"'
        column.faults.add(
            f"{table.place}, column {column.header}",
            f"it could be the time for a piece or for the whole order; {remedy}",
        )

    duration, per_piece = table["duration"], table["per piece"]
    if by_part and is_headed("duration", RUN_TIME):
        if any(per_piece.texts):
            refuse_column(table, duration, f"it and {shown(per_piece.header)} could each be the per piece column")
        table.columns.update({"duration": per_piece, "per piece": duration})
    elif has_quantities and is_headed("duration", f"{RUN_TIME}, {ANY_TIME}"):
        refuse_unclear(duration)
    elif not by_part and is_headed("per piece", RUN_TIME):
        if has_quantities:
            refuse_unclear(per_piece)
        elif not adds_nothing(per_piece, duration, "duration"):
            refuse_column(table, per_piece, f"it and {shown(duration.header)} could each be the duration column")
        table.columns["per piece"] = per_piece.emptied()


def _refuse_mixed_units(table: Table) -> None:
    """Refuses bare numbers beside a column in hours or seconds, in a plant whose times have no unit of their own."""
    columns = table.filled_columns("duration", "per piece", "setup", "wait", "move")
    if named := [column for column in columns if time_unit(column.header) not in (None, GRAINS)]:
        for column in columns:
            is_bare = np.array([text.replace(",", "").replace(".", "").strip("0").isdecimal() for text in column.texts])
            if time_unit(column.header) is None and is_bare.any():
                fault = f"{named[0].header} names a unit, so this header must too, as in '{column.header} (min)'"
                column.fault(int(is_bare[column.codes].argmax()), fault)
