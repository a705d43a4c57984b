"""What the user tells about a source where its cells alone are ambiguous."""

from collections.abc import Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from offshop.support.errors import InputError, unknown_name

DATE_ORDERS = ("day-first", "month-first", "year-first")
DECIMAL_MARKS = {"point": ".", "comma": ","}
IGNORE = "ignore"  # as a header's meaning, it drops the column


@dataclass(frozen=True)
class Spelling:
    columns: Mapping[str, str] | None = None  # the user's header to our name for it
    dates: str | None = None
    decimal: str | None = None
    zone: str | None = None

    def __post_init__(self) -> None:
        if self.dates not in (None, *DATE_ORDERS):
            raise unknown_name("order of dates", self.dates, DATE_ORDERS)
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise unknown_name("decimal mark", self.decimal, DECIMAL_MARKS)
        if self.zone is not None:
            try:
                ZoneInfo(self.zone)
            except (ZoneInfoNotFoundError, ValueError, OSError, TypeError):
                raise InputError(f"unknown time zone {self.zone!r}; name one like Europe/Berlin, or UTC") from None
