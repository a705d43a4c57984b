"""The constraints that a shop may use, by name. A method lists those that it supports, and refuses the rest."""

from collections.abc import Iterable
from enum import StrEnum

from offshop.support.errors import InputError


class Trait(StrEnum):
    CHANGEOVERS = "changeovers"
    CALENDARS = "calendars"
    STEP_SETUPS = "setup times"
    WAITS = "waits"
    STEP_RELEASES = "releases of single steps"
    BRANCHES = "assemblies or parallel steps"
    UNBROKEN = "steps that may not pause"
    UNLIMITED = "unlimited capacity"
    TWINS = "pooled stations"
    TRANSFERS = "transfer batches"
    OVENS = "ovens"
    OPERATORS = "operators"
    PINS = "pinned starts"


# A shop with no others is a set of chains on single machines, for which the simulator keeps no further state.
BASIC_TRAITS = frozenset({Trait.CHANGEOVERS, Trait.CALENDARS})


def require_support(traits: Iterable[str], supported: Iterable[Trait], who: str) -> None:
    """Refuses, by name, the constraints that a method would ignore."""
    if missing := sorted(set(traits) - set(supported)):
        raise InputError(f"{who} does not handle {', '.join(missing)}; the methods auto, policy and rule do")
