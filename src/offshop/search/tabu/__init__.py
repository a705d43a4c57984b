"""Tabu search on machine orders."""
