"""What a shop's parts are called in files."""

import numpy as np

from offshop.shop import Shop


def job_names(shop: Shop) -> list[str]:
    return [shop.job_name(job) for job in range(shop.jobs)]


def step_names(shop: Shop) -> list[str]:
    numbers = np.arange(shop.operations) - shop.first_operation[shop.operation_job] + 1
    return list(shop.labels.steps or map(str, numbers.tolist()))


def machine_names(shop: Shop) -> list[str]:
    return [shop.machine_name(machine) for machine in range(shop.machines)]
