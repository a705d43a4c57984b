"""The command. It is the only code that prints."""

import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext

from cyclopts import App, CycloptsError, Parameter

from offshop.cli.terminal import accept_any_character, printable, printable_output
from offshop.support.errors import OffshopError

# What each does is said here, so that the list of commands imports none of them.
COMMANDS = {
    "solve": "Schedule a shop.",
    "check": "Say whether a plan is feasible, and name each violation.",
    "replan": "Make a new plan from what has happened.",
    "explain": "Say what each order waits for.",
    "promise": "Say when a new order can be done, and whom that hurts.",
    "compare": "Say what a change to the tables is worth.",
    "collect": "Make a dataset of schedules to learn from.",
    "train": "Learn a policy from schedules.",
    "inspect": "Describe a shop, a dataset or a policy.",
    "bench": "Compare the gap and time of methods on benchmark suites.",
    "study": "Run the paper's experiments into tables and figures.",
    "history": "Turn a production log into tables, a dataset and an audit.",
    "backtest": "Learn from a log's earlier weeks, and test on later ones.",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> None:
    accept_any_character()
    sys.exit(run(sys.argv[1:] if arguments is None else arguments))


def run(arguments: Sequence[str]) -> int:
    """Runs one command and returns its exit status."""
    app = App(
        name="offshop",
        help="Learn to schedule a factory from schedules alone, and schedule it.",
        default_parameter=Parameter(negative=()),
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):  # by name, so that only the one that runs is imported
        app.command(f"offshop.cli.{name}:{name}", name=name, help=summary, sort_key=place)
    try:
        command, given, _ = app.parse_args(list(arguments), exit_on_error=False, print_error=False)
        is_help = command.__name__ not in COMMANDS  # which keeps its colours
        with warnings.catch_warnings(), nullcontext() if is_help else printable_output():
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            return command(*given.args, **given.kwargs) or 0
    except (OffshopError, CycloptsError) as error:
        _tell(f"error: {error}")
        return BAD_INPUT
    except OSError as error:
        _tell(f"error: {error.filename or 'input or output'}: {error.strerror or error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        _tell("interrupted")
        return INTERRUPTED


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
