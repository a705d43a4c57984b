"""The paper's experiments, each run over seeds into a table and a figure."""

from offshop.studies.conducting import study
from offshop.studies.designs import DESIGNS
from offshop.studies.tables import Table

__all__ = ["DESIGNS", "Table", "study"]
