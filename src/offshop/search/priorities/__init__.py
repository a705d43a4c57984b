"""Search for any shop and objective, by timing whole lists of decisions."""
