"""Reading shops and plans, and writing them."""

from offshop.formats.checking import check, feasible_plan
from offshop.formats.plans import plan_rows, plan_start, read_plan, write_csv, write_json
from offshop.formats.plant.writing import write_tables
from offshop.formats.progress import read_progress
from offshop.formats.reading import FORMATS, read, read_all, read_for_plan
from offshop.formats.values import parse_duration, parse_moment
from offshop.past import NOT_GIVEN, Progress

__all__ = [
    "FORMATS",
    "NOT_GIVEN",
    "Progress",
    "check",
    "feasible_plan",
    "parse_duration",
    "parse_moment",
    "plan_rows",
    "plan_start",
    "read",
    "read_all",
    "read_for_plan",
    "read_plan",
    "read_progress",
    "write_csv",
    "write_json",
    "write_tables",
]
