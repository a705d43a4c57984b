"""A learned policy: its file, its network, and the compiled episodes that run or replay it."""
