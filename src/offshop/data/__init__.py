"""Shop generators, datasets, and their replay into transitions."""
