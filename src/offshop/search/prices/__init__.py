"""Prices for machine time (Lagrangian relaxation), from which each operation gets a target date."""
