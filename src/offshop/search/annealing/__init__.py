"""Simulated annealing on machine orders."""
