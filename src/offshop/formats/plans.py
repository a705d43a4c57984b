"""Plan files, out and in."""

from offshop.formats.plan_reading import plan_start, read_plan
from offshop.formats.plan_writing import plan_rows, write_csv, write_json

__all__ = ["plan_rows", "plan_start", "read_plan", "write_csv", "write_json"]
