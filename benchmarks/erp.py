"""The command on invented plants with operators, assemblies and an oven, beside the rules. About a minute."""

import tempfile
from pathlib import Path

from erp_plants import write
from records import publish
from speed import command

import offshop
from offshop.dispatch.rules import PRIORITIES
from offshop.formats import feasible_plan

# The seed, the size and the options of each run.
RUNS = ((2027, 1, ""), (2027, 1, "--time 10"), (2028, 1, "--time 10"), (2027, 10, "--time 10"))


def measure(folder, seed, size, options):
    tables = write(folder / f"plant-{seed}-{size}", seed, size)
    shop = offshop.read(tables)
    rule = min(offshop.solve(shop, rule=name).tardiness for name in PRIORITIES)
    policy = offshop.solve(shop, method="policy").tardiness
    offshop.solve(shop, time=0)  # compiles
    seconds, megabytes = command(f"solve {tables.name} --out plan.json {options}", folder)
    found = feasible_plan(shop, folder / "plan.json").tardiness
    shares = (f"{value / rule:.0%}" for value in (policy, found))
    return (seed, f"{shop.operations:,}", f"`{options}`" if options else "none", *shares, seconds, megabytes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(Path(scratch), *run) for run in RUNS]
    header = (
        "Seed",
        "Operations",
        "Limit",
        "`plant`'s tardiness over the best rule's",
        "`auto`'s",
        "Seconds",
        "Peak MB",
    )
    publish("erp", header, rows)
