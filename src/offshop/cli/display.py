"""Progress on standard error, and results on standard output."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from offshop.cli.terminal import printable
from offshop.support.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def announcing_compilation() -> Iterator[None]:
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                print("compiling for this machine; later runs skip this", file=sys.stderr, flush=True)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shows progress as a bar in a terminal, and elsewhere as a line now and then."""
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TextColumn

    # The bar is drawn with control characters, so it gets past the filter, and its words are filtered here.
    console, last_line = Console(file=getattr(sys.stderr, "unfiltered", sys.stderr)), time.monotonic()
    name, remark = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[remark]}"))
    columns = name, *Bars.get_default_columns()[1:], remark
    with (
        announcing_compilation(),
        Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars,
    ):
        bar = bars.add_task("starting", total=None, remark="")

        def report(task: str, done: float, total: float, remark: str) -> None:
            nonlocal last_line
            bars.update(bar, description=printable(task), completed=done, total=total, remark=printable(remark))
            if not console.is_terminal and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                print(f"{task}: {done:g} of {total:g} {remark}".rstrip(), file=sys.stderr, flush=True)

        yield report


def print_json(value: Any) -> None:
    print(json.dumps(value, default=str))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[" ".join(printable(cell).splitlines()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_facts(facts: dict[str, Any], indent: str = "") -> None:
    for name, value in facts.items():
        if isinstance(value, dict):
            print(f"{indent}{name}:")
            print_facts(value, indent + "  ")
        elif value is not None:
            print(f"{indent}{name}: {f'{value:.6g}' if isinstance(value, float) else value}")
