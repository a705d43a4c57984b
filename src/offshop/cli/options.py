"""Options that several commands share, declared once."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from offshop.shop import InputError

Json = Annotated[bool, Parameter(help="Print the result as JSON on standard output.")]


@Parameter(name="*", group="Reading")
@dataclass
class Reading:
    format: str | None = None
    "jsp, fjs, taillard, json or tables, for a file whose content fits two."
    instance: str | None = None
    "The name or number of one of a file's several instances."
    start: str | None = None
    "The date and time at which the plan begins, or now."
    zone: str | None = None
    "The plant's time zone, such as Europe/Berlin. Times with an offset are converted, and clock changes count."
    column: list[str] = field(default_factory=list)
    'What an unusual header means, as in "Work Center=machine"; "Colour=ignore" drops one. Repeatable.'
    dates: str | None = None
    "day-first, month-first or year-first, where dates fit several."
    decimal: str | None = None
    "point or comma, where numbers fit both."

    def keywords(self) -> dict[str, Any]:
        given = asdict(self) | {"column": None, "columns": column_map(self.column) or None}
        return {name: value for name, value in given.items() if value is not None}


def column_map(entries: list[str]) -> dict[str, str]:
    if unclear := [entry for entry in entries if "=" not in entry]:
        raise InputError(f'--column takes HEADER=MEANING, such as "Work Center=machine", not {unclear[0]!r}')
    return {header: meaning for header, _, meaning in (entry.rpartition("=") for entry in entries)}


@Parameter(name="*", group="Solving")
@dataclass
class Solving:
    method: str | None = None
    "auto (the default), policy, rule, ga or cpsat."
    objective: str | None = None
    """makespan, tardiness, late-orders, flow-time, setups, or a mix such as tardiness=1,late-orders=480. The default
    is tardiness where there are due dates."""
    time: float | None = None
    "Seconds to spend. Without it, auto does 1 to 10 seconds of work and gives the same plan on every run."
    iterations: int | None = None
    "A limit on the search that gives the same plan on every run; for cpsat, with the same threads."
    policy: str | None = None
    "A policy file, or the name of a shipped policy."
    samples: int = 1
    "For the method policy: 1 is greedy, and more gives the best of that many."
    rule: str | None = None
    "mwkr, mor, spt, fifo, lwkr, lor, edd, atc or random."
    threads: int | None = None
    "By default, one for each core."
    seed: int = 0
    "For every random choice."
    out: list[Path] = field(default_factory=list)
    "Save the plan as .csv, .json, .xlsx or .html. Repeatable."

    def keywords(self) -> dict[str, Any]:
        return asdict(self)


@Parameter(name="*", group="Workers")
@dataclass
class Workers:
    workers: int | None = None
    "Tasks to run at once on this machine. By default all cores are used."
    cluster: str | None = None
    "The address of a Dask scheduler to run them on instead."

    def keywords(self) -> dict[str, Any]:
        return asdict(self)
