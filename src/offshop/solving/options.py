"""What `solve_shop` can be asked, and which options go with which method."""

from dataclasses import dataclass, fields
from typing import Any

from offshop.dispatch.rules import PRIORITIES
from offshop.policy.policy import Policy
from offshop.shop import Objective, Schedule
from offshop.support.errors import InputError, require_range, unknown_name
from offshop.support.files import PathLike
from offshop.support.limits import MAX_SEED

METHODS = ("auto", "policy", "rule", "ga", "cpsat")
DEFAULT_SECONDS = {"cpsat": 10.0}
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


@dataclass(frozen=True)
class Options:
    """The options of `solve`, with nothing left to read. They are checked against each other when they are made."""

    method: str | None = None  # never None afterwards
    objective: Objective | str | None = None
    time: float | None = None
    iterations: int | None = None
    policy: Policy | PathLike | None = None
    samples: int = 1
    rule: str | None = None
    initial: Schedule | None = None
    just_in_time: bool = False
    threads: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        object.__setattr__(self, "method", checked_method(**given))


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
