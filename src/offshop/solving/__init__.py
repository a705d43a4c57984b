"""`solve`: a shop and a method in, a checked result out."""

from offshop.solving.core import solve_shop
from offshop.solving.options import METHODS, Options
from offshop.solving.result import Result
from offshop.solving.solver import solve

__all__ = ["METHODS", "Options", "Result", "solve", "solve_shop"]
