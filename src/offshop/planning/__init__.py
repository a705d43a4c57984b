"""`replan`: an old plan and what has happened in, a checked new plan out."""

from offshop.planning.changes import LateJob, Move, Replan
from offshop.planning.replanner import replan

__all__ = ["LateJob", "Move", "Replan", "replan"]
