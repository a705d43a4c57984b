"""The time and memory that `offshop history` takes on a long log.

python benchmarks/history_import.py [ROWS]
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MACHINES, STEPS, BOOKINGS = 120, 8, 2  # bookings to a step


def write_log(path, rows):
    """Two years of orders, with times to the second, so that hardly any two cells are alike."""
    rng, row = np.random.default_rng(0), np.arange(rows)
    order, step = row // (STEPS * BOOKINGS), row // BOOKINGS
    machine = rng.integers(MACHINES, size=rows)[step]
    start = order * (730 * 86_400 // (order[-1] + 1)) + row % (STEPS * BOOKINGS) * 9000 + rng.integers(3000, size=rows)
    times = (
        np.datetime_as_string(np.datetime64("2027-01-04T00:00:00") + seconds).tolist()
        for seconds in (start, start + rng.integers(600, 6000, rows))
    )
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Case ID", "Activity", "Resource", "Start Timestamp", "Complete Timestamp", "Part", "Qty"])
        for job, at, begins, ends in zip(order.tolist(), machine.tolist(), *times, strict=True):
            writer.writerow(
                [
                    f"Order {job}",
                    f"Process {at // 3} - Machine {at}",
                    f"Machine {at}",
                    begins,
                    ends,
                    f"Part {job % 300}",
                    job % 90,
                ]
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        write_log(log, int(sys.argv[1]) if sys.argv[1:] else 500_000)
        began = time.perf_counter()
        subprocess.run(
            [Path(sys.executable).with_name("offshop"), "history", log, "--out", Path(folder) / "plant"],
            check=True,
        )
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = used.ru_utime + used.ru_stime
        print(f"{time.perf_counter() - began:.1f} s, {cpu:.1f} CPU seconds, {used.ru_maxrss / 1024:.0f} MB")
