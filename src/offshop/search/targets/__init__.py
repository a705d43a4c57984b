"""The search for weighted tardiness: decide when each job should end, and let the tabu search meet those targets."""
