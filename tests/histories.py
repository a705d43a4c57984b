"""Ways to look at what `history` made."""

import csv


def routes(shop):
    """By order, each step's machines and duration."""
    found = {}
    for operation, job in enumerate(shop.operation_job):
        machines = shop.option_machine[shop.option_operation == operation]
        names = "|".join(sorted(set(map(shop.machine_name, machines))))
        found.setdefault(shop.job_name(job), []).append((names, shop.clock.units(shop.shortest[operation])))
    return found


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))
