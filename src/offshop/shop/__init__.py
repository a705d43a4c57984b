"""Shops, schedules, objectives, the checker and lower bounds."""

from offshop.shop.bounds import lower_bound
from offshop.shop.calendar import Calendar
from offshop.shop.checker import Violation, violations
from offshop.shop.clock import Clock
from offshop.shop.labels import Labels
from offshop.shop.model import NO_DUE, NO_FAMILY, NO_PIN, NO_TWIN, Shop
from offshop.shop.objective import Criterion, Objective, criterion_of
from offshop.shop.schedule import Pinned, Schedule, Status
from offshop.shop.traits import BASIC_TRAITS, Trait, require_support
from offshop.support.errors import InputError, OffshopError

__all__ = [
    "BASIC_TRAITS",
    "NO_DUE",
    "NO_FAMILY",
    "NO_PIN",
    "NO_TWIN",
    "Calendar",
    "Clock",
    "Criterion",
    "InputError",
    "Labels",
    "Objective",
    "OffshopError",
    "Pinned",
    "Schedule",
    "Shop",
    "Status",
    "Trait",
    "Violation",
    "criterion_of",
    "lower_bound",
    "require_support",
    "violations",
]
