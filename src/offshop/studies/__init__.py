"""The paper's experiments, each run over seeds into a table and a figure."""

from offshop.studies.conducting import study
from offshop.studies.designs import DESIGNS
from offshop.studies.tables import StudyTable

__all__ = ["DESIGNS", "StudyTable", "study"]
