"""What any program needs: errors, safe files, limits, time budgets and workers."""
