"""The error of a run that went wrong although its input was sound."""

from offshop.shop import OffshopError


class DivergedError(OffshopError):
    """A loss is no longer a finite number."""
