"""A plant as a planner keeps it: tables of operations, jobs, machines, shifts, downtime and setups."""
