"""Times and short tables, as the answers to a planner's questions print them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from offshop.cli.display import print_table
from offshop.shop import Clock

MOST_ROWS = 20


def moment(value: object) -> str:
    return (
        value.strftime("%a %Y-%m-%d %H:%M") if isinstance(value, datetime) else "-" if value is None else f"{value:,}"
    )


def length(clock: Clock, units: float) -> str:
    """Writes minutes as days and hours, or hours and minutes. A shop without dates has plain numbers."""
    if clock.origin is None:
        return f"{units:,.10g}"
    hours, minutes = divmod(round(units), 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h")] if days else [(hours, "h"), (minutes, "min")]
    return " ".join(f"{count:,} {unit}" for count, unit in parts if count) or f"{units:.2g} min"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def print_some(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Prints a title and the first rows of a table."""
    print(f"\n{title}" + f" (the first {MOST_ROWS} follow; --json lists all)" * (len(rows) > MOST_ROWS))
    if rows:
        print_table(header, rows[:MOST_ROWS])
