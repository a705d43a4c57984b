"""The plant's operators, and the machines that each can run."""

from dataclasses import dataclass, field

from offshop.formats.cells.column import Column
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.words import names_in
from offshop.formats.text import listing, shown
from offshop.support.limits import MAX_OPERATORS

EVERY_MACHINE, NO_MACHINE = ("*", "all"), "none"


@dataclass
class Operators:
    rows: dict[str, int] = field(default_factory=dict)  # the first of every operator, in order
    calendars: dict[str, str] = field(default_factory=dict)  # by name, of those who have one
    crews: dict[str, set[str]] = field(default_factory=dict)  # of the machines that need an operator

    def named(self, column: Column) -> list[list[str]]:
        """Returns each row's operators, for the tables that describe them."""
        lists = [names_in(text, self.rows) if text else [] for text in column.texts]
        known = f"there are {listing(list(self.rows))}" if self.rows else "there is no operators table"
        unknown = [text for text, names in zip(column.texts, lists, strict=True) if set(names) - self.rows.keys()]
        column.refuse_texts(dict.fromkeys(unknown, f"is not an operator; {known}"))
        return [lists[code] for code in column.codes.tolist()]


def read_operators(table: Table | None, machines: Machines) -> Operators:
    """Reads the operators table, in which an operator may have a row for each skill."""
    operators = Operators()
    if table is None:
        return operators
    names, calendars = table["operator"].names(), table["calendar"].names(required=False)
    if len(table["operator"].texts) > MAX_OPERATORS:
        table["operator"].faults.add(table.place, f"more than {MAX_OPERATORS:,} operators")
        table["operator"].faults.raise_if_any()
    slips = {text: f"is nearly {shown(other)}; spell them alike" for other, text in table["operator"].lookalikes()}
    table["operator"].refuse_texts(slips)
    skills = _machines_by_text(table["skills"], machines)
    for row, (name, calendar) in enumerate(zip(names, calendars, strict=True)):
        operators.rows.setdefault(name, row)
        if calendar and operators.calendars.setdefault(name, calendar) != calendar:
            table["calendar"].fault(row, f"an earlier row gives operator {name} another calendar")
        for machine in skills[table["skills"].text(row)]:
            operators.crews.setdefault(machine, set()).add(name)
    return operators


def _machines_by_text(column: Column, machines: Machines) -> dict[str, list[str]]:
    known = machines.capacity | machines.groups
    in_house = [name for name in machines.capacity if not machines.facts[name].unlimited]
    found: dict[str, list[str]] = {}
    reasons = {"": f"is empty; name machines or groups, or write all or {NO_MACHINE}"}
    for text in column.texts:
        if text not in known and text.lower() in (*EVERY_MACHINE, NO_MACHINE, ""):
            found[text] = in_house if text.lower() in EVERY_MACHINE else []
            continue
        skills = names_in(text, known)
        found[text] = [machine for skill in skills for machine in machines.members(skill)]
        if known and (unknown := [skill for skill in skills if skill not in known]):
            subject = "" if unknown == [text] else f"holds {shown(unknown[0])}, which "
            reasons[text] = f"{subject}is not a machine or a group; there are {listing(list(known))}"
    column.refuse_texts(reasons)
    return found
