"""`replan`: an old plan and what has happened in, a checked new plan out."""

from offshop.replanning.changes import LateJob, Move, Replan
from offshop.replanning.replanner import replan

__all__ = ["LateJob", "Move", "Replan", "replan"]
