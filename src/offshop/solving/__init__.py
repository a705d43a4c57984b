"""`solve`: a shop and a method in, a checked result out."""

from offshop.solving.options import METHODS
from offshop.solving.result import Result
from offshop.solving.solver import solve

__all__ = ["METHODS", "Result", "solve"]
