"""The command. It is the only code that prints."""

import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from offshop.shop import OffshopError

COMMANDS = (
    "solve",
    "check",
    "replan",
    "collect",
    "train",
    "inspect",
    "bench",
    "study",
    "history",
    "backtest",
)
BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> None:
    sys.exit(run(sys.argv[1:] if arguments is None else arguments))


def run(arguments: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    app = App(
        name="offshop",
        help="Learn to schedule a factory from schedules alone, and schedule it.",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for name in COMMANDS:  # by name, so that only the one that runs is imported
        app.command(f"offshop.cli.{name}:{name}", name=name)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            return app(list(arguments), exit_on_error=False, print_error=False) or 0
    except (OffshopError, CycloptsError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        print(f"error: {error.filename or 'input or output'}: {error.strerror}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
