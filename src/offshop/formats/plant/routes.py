"""The operations table as routes. A route is the steps of one job or of one part, and a step has a row or several."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from offshop.formats.cells.column import CellError, Column, part_by_part
from offshop.formats.cells.lookalikes import how_to_ignore
from offshop.formats.cells.numbers import BLANK, decimal_mark, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.steps import step_key, step_places
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.plant.words import UNSAID, amount, statuses, yes_or_no
from offshop.shop.model import MAX_QUANTITY
from offshop.support.arrays import Bools, Floats, Ints, offsets, owners

ROW_COUNTER = re.compile(r"(Unnamed: \d+|index)?")  # the headers that data frames give their row numbers
NO_STEP = -1


@dataclass(eq=False)
class Routes:
    """The routes of the operations table. Steps are numbered route by route, in their order."""

    table: Table
    of_job: dict[str, int]
    of_part: dict[str, int]
    first_step: Ints  # (routes + 1,)
    row_step: Ints  # (rows,) or NO_STEP after a fault
    facts: dict[str, np.ndarray] = field(default_factory=dict)  # by column, a value for each step

    @cached_property
    def row(self) -> Ints:
        """Each step's first row."""
        steps, rows = np.unique(self.row_step, return_index=True)
        return rows[steps != NO_STEP]

    @cached_property
    def route(self) -> Ints:
        return owners(self.first_step)

    @cached_property
    def names(self) -> list[str]:
        """Each step's name."""
        texts = ["".join(text.split()) for text in self.table["step"].texts]
        return [texts[code] for code in self.table["step"].codes[self.row].tolist()]

    def find(self, route: int, name: str) -> int | None:
        """Returns the step of a route that another cell names."""
        return self._by_name.get((route, step_key(name)))

    @cached_property
    def _by_name(self) -> dict[tuple[int, str], int]:
        keys = {name: step_key(name) for name in set(self.names)}
        return {(route, keys[self.names[step]]): step for step, route in enumerate(self.route.tolist())}

    def describe(self, row: int) -> str:
        owner = "job" if self.table["job"].text(row) else "part"
        return f"{owner} {self.table[owner].text(row)} step {self.table['step'].text(row)}"

    def giving_rows(self, values: np.ndarray, given: Bools) -> tuple[Ints, Ints]:
        """Returns each step's first row that gives a value, or else its first; and the rows that give another."""
        rows = np.flatnonzero(given & (self.row_step != NO_STEP))
        steps, firsts = np.unique(self.row_step[rows], return_index=True)
        chosen = self.row.copy()
        chosen[steps] = rows[firsts]
        return chosen, rows[values[rows] != values[chosen[self.row_step[rows]]]]

    def agreed(self, name: str, values: np.ndarray, given: Bools) -> np.ndarray:
        """Returns each step's value in a column, on which its alternatives must agree."""
        column = self.table[name]
        chosen, others = self.giving_rows(values, given)
        for row in others.tolist():
            column.fault(row, f"{self.describe(row)} already has {name} {column.text(chosen[self.row_step[row]])}")
        return values[chosen]


def carried_columns(table: Table) -> list[Column]:
    return [column for column in table.others if not ROW_COUNTER.fullmatch(column.header)]


def quantities(column: Column) -> Floats:
    """Returns each row's quantity, or NaN."""
    values = numbers(column, required=False)
    column.refuse((values < 0) | (values > MAX_QUANTITY), f"is not within 0 to {MAX_QUANTITY:,}")
    return values


def read_routes(table: Table, by_part: Bools, timekeeper: Timekeeper) -> Routes:
    """Reads the steps. `by_part` marks the rows that are a part's routing."""
    job, part = table["job"], table["part"]
    owner = "job" if "job" in table.present else "part"
    table[owner].refuse(~job.named() & ~by_part, "is empty")
    row_route = np.where(by_part, len(job.texts) + part.codes, job.codes)
    places = step_places(table["step"], row_route.tolist())
    rows = np.flatnonzero((job.named() | by_part) & ~np.isnan(places))
    rows = rows[np.lexsort((places[rows], row_route[rows]))]
    opens_step = (np.diff(row_route[rows], prepend=-1) != 0) | (np.diff(places[rows], prepend=np.nan) != 0)
    row_step = np.full(table.rows, NO_STEP)
    row_step[rows] = np.cumsum(opens_step) - 1
    routes = Routes(
        table,
        {name: code for code, name in enumerate(job.texts) if name},
        {part.texts[code]: len(job.texts) + code for code in np.unique(part.codes[by_part]).tolist()},
        offsets(np.bincount(row_route[rows[opens_step]], minlength=len(job.texts) + len(part.texts))),
        row_step,
    )
    _read_facts(routes, timekeeper)
    _refuse_other_work(routes)
    for name in ("quantity", "parent", "parent step", "due", "weight"):
        table[name].refuse(by_part & table[name].filled(), "belongs to an order, but this row is for all of a part")
    table["status"].refuse(by_part & (statuses(table["status"].quietly()) == 1), "cannot be said of all of a part")
    return routes


def _read_facts(routes: Routes, timekeeper: Timekeeper) -> None:
    table = routes.table
    wait, move = (timekeeper.lengths(table[name], required=False) for name in ("wait", "move"))
    release = timekeeper.moments(table["release"])
    pause, status, quantity = yes_or_no(table["pause"]), statuses(table["status"]), quantities(table["quantity"])
    transfer = _transfers(table["transfer"])
    cells: dict[str, tuple[np.ndarray, Bools]] = {
        "wait": (np.maximum(wait, 0), wait != BLANK),
        "move": (np.maximum(move, 0), move != BLANK),
        "release": (timekeeper.note(table["release"], np.maximum(release, 0)), release != BLANK),
        "pause": (pause != 0, pause != UNSAID),
        "status": (status == 1, status != UNSAID),
        "quantity": (quantity, ~np.isnan(quantity)),
        "transfer": (transfer, transfer != 0),
        "family": (table["family"].codes, table["family"].named()),
        "after": (table["after"].codes, table["after"].named()),
    }
    routes.facts = {name: routes.agreed(name, values, given) for name, (values, given) in cells.items()}


@part_by_part
def _transfers(column: Column) -> Floats:
    """Returns each row's number of pieces, or 0. A percentage is a negative share, so that one array holds both."""
    mark = decimal_mark(column)

    def parse(text: str) -> float:
        value, is_percentage = amount(text, mark)
        if value < 0 or (is_percentage and value > 100):
            raise CellError("is not a number of pieces, nor a share from 0% to 100%")
        return float(-value / 100 if is_percentage else value)

    return np.array(column.convert(parse, 0.0, required=False))[column.codes]


def _refuse_other_work(routes: Routes) -> None:
    """Refuses a second row of a step that describes other work than the first."""
    reported: set[int] = set()
    for column in carried_columns(routes.table) if len(routes.row) < routes.table.rows else ():
        chosen, others = routes.giving_rows(column.codes, column.named())
        for row in sorted(set(others.tolist()) - reported):
            reported.add(row)
            owner = "job" if routes.table["job"].text(row) else "part"
            column.fault(
                row,
                f"row {column.row_numbers[chosen[routes.row_step[row]]]} has the same {owner} and step but another "
                f"{column.header}; give each its own step or, if they are alternatives, "
                f"{how_to_ignore(routes.table, column)}",
            )


def rows_of_parts(table: Table, orders_have_parts: bool) -> Bools:
    """Marks the rows that are a part's routing, after filling in the names that a table leaves out."""
    if "job" not in table.present:
        table.columns["part"] = _filled_in(table["part"], table["step"])
        return table["part"].named()
    by_part = ~table["job"].named() & table["part"].named() & orders_have_parts
    filled = _filled_in(table["job"], table["step"])
    if not by_part.any():
        table.columns["job"] = filled
    elif filled is not table["job"]:
        rises = np.diff(step_places(table["step"].quietly(), [])) > 0
        goes_on = by_part[1:] & ~by_part[:-1] & (np.diff(table["part"].codes) == 0) & rises
        table["job"].refuse(
            np.append(False, goes_on),
            "is empty, so the row could go on with the job above or begin its part's routing; name the job on each "
            "of its rows, and put the parts' rows first",
        )
    return by_part


def _filled_in(column: Column, steps: Column) -> Column:
    """Gives empty cells the name above, if the column has each name once, on its first step."""
    named = column.named()
    if "" not in column.texts[1:] or np.count_nonzero(named) > len(column.texts) - 1:
        return column
    rises = np.diff(step_places(steps.quietly(), []))[~named[1:]]
    if not ((rises >= 0).all() and (rises > 0).any()):
        return column
    return replace(column, texts=[text for text in column.texts if text], codes=np.cumsum(named) - 1)
