"""Learning a policy. The only package that imports torch."""
