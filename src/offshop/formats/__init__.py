"""Reading shops and plans, and writing them."""

from offshop.formats.plans import plan_rows, write_csv, write_json
from offshop.formats.reading import read, read_all

__all__ = ["plan_rows", "read", "read_all", "write_csv", "write_json"]
