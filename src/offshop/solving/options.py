"""Which options go with which method."""

from typing import Any

from offshop.dispatch.rules import PRIORITIES
from offshop.support.errors import InputError, require_range, unknown_name
from offshop.support.limits import MAX_SEED

METHODS = ("auto", "policy", "rule", "ga", "cpsat")
DEFAULT_SECONDS = {"auto": 1.0, "cpsat": 10.0}
# The options that only some methods take. Any other would ignore them, so it refuses them.
TAKEN_BY = {
    "policy": ("auto", "policy"),
    "samples": ("policy",),
    "rule": ("rule", "cpsat"),
    "initial": ("auto", "cpsat"),
    "iterations": ("auto", "ga", "cpsat"),
}
RANGES = {
    "time": (0, 10**7),
    "iterations": (0, 10**15),
    "samples": (1, 10**7),
    "threads": (1, 1024),
    "seed": (0, MAX_SEED),
}


def checked_method(method: str | None = None, **options: Any) -> str:
    """The method that `solve`'s options ask for or imply, once they are known to fit it."""
    given = {name: value for name, value in options.items() if value is not None and (name, value) != ("samples", 1)}
    method = method or ("rule" if "rule" in given else "policy" if "samples" in given else "auto")
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    for name, value in given.items():
        if method not in TAKEN_BY.get(name, METHODS):
            raise InputError(f"{name} is for the method {' or '.join(TAKEN_BY[name])}, not {method}")
        if name in RANGES:
            require_range(name, value, *RANGES[name])
    if "rule" in given and given["rule"] not in PRIORITIES:
        raise unknown_name("rule", given["rule"], PRIORITIES)
    if "rule" in given and "initial" in given:
        raise InputError("give a rule or an initial plan to start from, not both")
    return method
