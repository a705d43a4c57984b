"""What has happened up to a moment, and the shop from that moment on."""

from offshop.past.establishing import Past, establish
from offshop.past.facts import NOT_GIVEN, Departed, Progress, empty_plan
from offshop.past.remainder import Remainder, remainder

__all__ = ["NOT_GIVEN", "Departed", "Past", "Progress", "Remainder", "empty_plan", "establish", "remainder"]
