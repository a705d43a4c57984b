"""Output that survives any name: no character crashes it, and none commands the terminal."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

# Control characters but for tab and newline, and the marks that reverse the direction of what follows.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Spells out the control characters in a text, as Python would."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def accept_any_character() -> None:
    """Makes redirected output UTF-8, which on Windows it is not, and escapes what a terminal cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


class PrintableStream:
    """A stream that spells out the control characters written to it."""

    def __init__(self, unfiltered: TextIO) -> None:
        self.unfiltered = unfiltered

    def write(self, text: str) -> int:
        self.unfiltered.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unfiltered, name)


@contextmanager
def printable_output() -> Iterator[None]:
    """Filters all that is printed in the block, so that no command has to remember to."""
    out: Any = sys.stdout and PrintableStream(sys.stdout)
    errors: Any = sys.stderr and PrintableStream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(errors):
        yield
