"""Solving exactly with OR-Tools CP-SAT: a baseline, a way to a proof, and the oracle for small shops."""
