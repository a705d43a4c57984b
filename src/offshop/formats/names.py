"""What a shop's parts are called in files."""

from collections.abc import Iterable

import numpy as np

from offshop.shop import Shop


def job_names(shop: Shop) -> list[str]:
    return [shop.job_name(job) for job in range(shop.jobs)]


def step_names(shop: Shop) -> list[str]:
    numbers = np.arange(shop.operations) - shop.first_operation[shop.operation_job] + 1
    return list(shop.labels.steps or map(str, numbers.tolist()))


def machine_names(shop: Shop) -> list[str]:
    return [shop.machine_name(machine) for machine in range(shop.machines)]


def family_names(shop: Shop) -> list[str]:
    """Names each family. The last name is empty, so that NO_FAMILY finds it."""
    return [*(shop.labels.families or map(str, range(1, shop.family.max() + 2))), ""]


def places_by_name(names: Iterable[str]) -> dict[str, list[int]]:
    """Finds where each name stands. For machine names, those places are the machine's stations."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(name, []).append(place)
    return places
