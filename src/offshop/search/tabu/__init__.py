"""Tabu search on machine orders, for shops in which an operation's length does not depend on its place."""
