"""The 60 test plants, of 200 to 5,000 operations. Nothing is trained or tuned on seed 2027."""

import numpy as np

from offshop.data.plants import MEAN_STEPS, plant

TEST_SEED = 2027


def plants(seed=TEST_SEED, count=60):
    """Sizes are spread evenly on a log scale, and every third plant has setups and shifts."""
    suite = []
    for index, operations in enumerate(np.geomspace(210, 4900, count)):
        jobs, machines = round(operations / MEAN_STEPS), round(0.55 * operations**0.45)
        rng = np.random.default_rng([seed, index])
        suite.append(plant(rng, jobs, machines, f"plant-{seed}-{index}", detailed=index % 3 == 1))
    return suite
