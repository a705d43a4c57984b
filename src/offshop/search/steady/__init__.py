"""The search that pays for each move from an old plan."""
