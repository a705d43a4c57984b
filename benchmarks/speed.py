"""Times the library and the command, start-up included, on small and large inputs. About two minutes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from records import ROOT, publish

import offshop
from offshop.data.plants import plant
from offshop.formats import write_tables
from offshop.shop import Shop


def short_jobs(jobs, machines=100, steps=5):
    rng = np.random.default_rng(0)
    routes = rng.random((jobs, machines)).argsort(axis=1)[:, :steps]
    first = np.arange(jobs * steps + 1)
    return Shop(first[::steps], first, routes.ravel(), rng.integers(1, 100, routes.size), machines)


def long_jobs(jobs, machines):
    return offshop.generate("jsp", jobs, machines)[0]


def write_jsp(shop, path):
    pairs = np.stack((shop.option_machine, shop.option_duration), axis=1).reshape(shop.jobs, -1)
    np.savetxt(path, pairs, "%d", header=f"{shop.jobs} {shop.machines}", comments="")


def write_workbook(shop, folder):
    import pandas as pd

    write_tables(shop, folder / "tables")
    with pd.ExcelWriter(folder / "plant.xlsx") as book:
        for table in (folder / "tables").glob("*.csv"):
            pd.read_csv(table).to_excel(book, sheet_name=table.stem, index=False)


def warm(shop, **options):
    """The median of the calls that fit in a second, and of at least three."""
    times = []
    while len(times) < 4 or sum(times) < 1:
        began = time.perf_counter()
        offshop.solve(shop, **options)
        times.append(time.perf_counter() - began)
    return f"{1000 * median(times[1:]):,.4g}" if times[-1] < 1 else f"{1000 * median(times[1:]):,.0f}"


def command(line, folder, **environment):
    # Through a small parent, since a child's peak memory starts at its parent's.
    report = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True);"
    report += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    began, arguments = (
        time.perf_counter(),
        [sys.executable, "-c", report, sys.executable, "-m", "offshop", *line.split()],
    )
    done = subprocess.run(
        arguments, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return f"{time.perf_counter() - began:.2f}", done.stdout.strip()


def library():
    shops = {name: offshop.read(name) for name in ("ta01", "ta71")}
    shops |= {
        f"{jobs:,} x {machines}": long_jobs(jobs, machines) for jobs, machines in ((1000, 10), (100, 100), (1000, 100))
    }
    shops |= {f"{jobs:,} short jobs on 100 machines": short_jobs(jobs) for jobs in (2000, 20_000)}
    rows = [
        (name, f"{shop.operations:,}", warm(shop, rule="mwkr"), warm(shop, method="policy"))
        for name, shop in shops.items()
    ]
    publish("dispatching", ("Shop", "Operations", "`mwkr`, ms", "Greedy policy, ms"), rows)
    calls = {"`offline`, 100 samples": {"samples": 100}, "`dan`, greedy": {"method": "policy", "policy": "dan"}}
    publish("decoding", ("ta01", "ms"), [(name, warm(shops["ta01"], **options)) for name, options in calls.items()])


def time_limits():
    shops = {
        "ta41": offshop.read("ta41"),
        "1,000 x 100": long_jobs(1000, 100),
        "A plant of 5,000 operations": LARGE_PLANT,
    }
    rows = []
    for name, shop in shops.items():
        offshop.solve(shop, time=0)
        rows.append((name, *(f"{offshop.solve(shop, time=limit).seconds:.3f}" for limit in (0.1, 0.5, 2))))
    publish("time limits", ("Seconds taken by `auto`", "`time=0.1`", "`time=0.5`", "`time=2`"), rows)


def commands(folder):
    write_jsp(long_jobs(1000, 100), folder / "1000x100.jsp")
    write_jsp(short_jobs(20_000), folder / "20000-short.jsp")
    write_workbook(LARGE_PLANT, folder)
    (folder / "examples").symlink_to(ROOT / "examples")
    lines = [
        "solve ta01 --method policy",
        "solve ta01",
        "solve 1000x100.jsp --time 5 --out large.csv",
        "solve 20000-short.jsp --time 5",
        "check 1000x100.jsp large.csv",
        "inspect 1000x100.jsp",
        "solve examples/plant --out plan.xlsx",
        "solve plant.xlsx --time 5 --out plan.html --out plan.csv",
        "replan plant.xlsx plan.csv --now 2027-01-11T08:00",
        "collect --out random.parquet",
        "collect --generator sd1 --source ga --out ga.parquet",
        "inspect ga.parquet",
        "bench taillard --method policy",
        "history examples/log.csv --out shop",
    ]
    rows = [(f"`{line}`", *command(line, folder)) for line in lines]
    rows.append(
        ("`solve ta01`, the first time ever", *command("solve ta01", folder, NUMBA_CACHE_DIR=str(folder / "cold")))
    )
    publish("commands", ("`offshop`", "Seconds", "Peak MB"), rows)


LARGE_PLANT = plant(np.random.default_rng(7), 840, 25, "large", detailed=True)

if __name__ == "__main__":
    library()
    time_limits()
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
