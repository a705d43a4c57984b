"""Shops, schedules, the checker and lower bounds."""

from offshop.shop.bounds import lower_bound
from offshop.shop.calendar import Calendar
from offshop.shop.checker import Violation, violations
from offshop.shop.clock import Clock
from offshop.shop.model import NO_DUE, NO_FAMILY, Labels, Objective, Shop
from offshop.shop.schedule import Schedule
from offshop.support.errors import InputError, OffshopError

__all__ = [
    "NO_DUE",
    "NO_FAMILY",
    "Calendar",
    "Clock",
    "InputError",
    "Labels",
    "Objective",
    "OffshopError",
    "Schedule",
    "Shop",
    "Violation",
    "lower_bound",
    "violations",
]
