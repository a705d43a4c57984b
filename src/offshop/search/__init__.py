"""Improving schedules: tabu search, annealing, a genetic algorithm and CP-SAT."""
