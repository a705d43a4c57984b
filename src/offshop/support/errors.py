"""The errors that offshop raises on purpose."""

from collections.abc import Iterable
from importlib.util import find_spec


class OffshopError(Exception):
    """The root of every error that offshop raises on purpose."""


class InputError(OffshopError, ValueError):
    """A file or an argument cannot be used. The message names the place and the cause."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value}")


def require_extra(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise OffshopError(f"{purpose} needs {module}: install offshop with its `{extra}` extra")
