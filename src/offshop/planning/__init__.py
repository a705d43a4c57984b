"""A planner's day: `replan`, and the questions `explain`, `promise` and `compare`."""

from offshop.planning.changes import LateJob, Move, Replan
from offshop.planning.replanner import replan

__all__ = ["LateJob", "Move", "Replan", "replan"]
