"""The columns that say more of an operation than where and when it runs. Each has a cell for every operation."""

import numpy as np

from offshop.formats.cells.column import CellError
from offshop.formats.cells.headers import key
from offshop.formats.cells.table import Table
from offshop.formats.layouts import PLAN
from offshop.formats.names import family_names
from offshop.shop import NO_FAMILY, NO_PIN, Pinned, Schedule, Shop, Status, Trait
from offshop.support.arrays import Ints

STATUS_WORDS = {
    Status.PLANNED: ("planned",),
    Status.RUNNING: ("running", "started", "inprogress"),
    Status.DONE: ("done", "complete", "completed", "finished"),
}
PINNED_WORDS = {
    Pinned.NO: ("", "no", "n", "false", "0"),
    Pinned.MACHINE: ("machine",),
    Pinned.START: ("start",),
    Pinned.BOTH: ("yes", "y", "true", "1", "x", "pinned"),
}
# Besides those of PLAN: headers of the workbook's lists, and those by which other tables are told from a plan.
OWN_HEADERS = ("family", "load", "next machine", "work", "due", "weight", "duration", "remaining", "main cause")
OWN_LENGTHS = ("late by", "weighted", "slack", "flow time")  # which may have a unit


def fact_columns(schedule: Schedule) -> dict[str, list[str] | list[int | None]]:
    """Returns those of status, family, pinned and load that the schedule has."""
    shop = schedule.shop
    columns: dict[str, list[str] | list[int | None]] = {}
    if schedule.status is not None:
        columns["status"] = [STATUS_WORDS[status][0] for status in schedule.status.tolist()]
    if (shop.family != NO_FAMILY).any():
        families = family_names(shop)
        columns["family"] = [families[family] for family in shop.family.tolist()]
    if (pins := _pins(schedule)).any():
        columns["pinned"] = [PINNED_WORDS[pin][0] for pin in pins.tolist()]
    if Trait.OVENS in shop.traits:
        columns["load"] = [load or None for load in schedule.loads().tolist()]
    return columns


def _pins(schedule: Schedule) -> Ints:
    shop, in_time = schedule.shop, schedule.shop.pin != NO_PIN
    on_machine = shop.pinned | (in_time & (np.diff(shop.first_option) == 1) & (Trait.TWINS not in shop.traits))
    pins = on_machine * int(Pinned.MACHINE) | in_time * int(Pinned.START)
    return pins if schedule.pinned is None else pins | schedule.pinned


def carried_columns(shop: Shop, of_steps: bool = True) -> dict[str, list[str]]:
    """Returns the user's own columns. One that could pass for another gets `order` or `step` before its header."""
    taken = set(map(key, (*OWN_HEADERS, *OWN_LENGTHS, *(f"{length} (hours)" for length in OWN_LENGTHS))))
    columns = {}
    for owner, carried in (("order", shop.labels.job_columns), ("step", shop.labels.step_columns if of_steps else {})):
        for header, cells in carried.items():
            title = header
            while key(title) in taken or _passes_for_own(title):
                title = f"{owner} {title}"
            taken.add(key(title))
            columns[title] = [cells[job] for job in shop.operation_job.tolist()] if owner == "order" else list(cells)
    return columns


def _passes_for_own(header: str) -> bool:
    """Says whether a header would be read as one of a plan's columns, beside the required ones."""
    claims = PLAN.claims([*PLAN.required, header], None)
    return any(len(PLAN.required) in cells for cells in claims.values())


def row_statuses(table: Table) -> Ints:
    """Reads each row's status. Any word that does not say that work has begun, such as `released`, means planned."""
    meanings = {word: status for status, words in STATUS_WORDS.items() for word in words}
    column = table["status"]
    return np.array([meanings.get(key(text), Status.PLANNED) for text in column.texts], np.int64)[column.codes]


def row_pins(table: Table) -> Ints:
    """Reads what each row is pinned to."""
    meanings = {word: pin for pin, words in PINNED_WORDS.items() for word in words}

    def pin_of(text: str) -> Pinned:
        if text.lower() not in meanings:
            raise CellError("is not yes, no, machine or start")
        return meanings[text.lower()]

    column = table["pinned"]
    return np.array(column.convert(pin_of, Pinned.NO, required=False), np.int64)[column.codes]
