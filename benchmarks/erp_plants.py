"""Invented machine shops as an ERP exports them: routings by part, assemblies, operators, an oven and outside work.

`python benchmarks/erp_plants.py FOLDER [SEED [SIZE]]` writes one. SIZE multiplies its orders, machines and operators.
"""

import csv
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np

MONDAY = date(2027, 1, 4)
ORDERS, PARTS, ASSEMBLIES = 190, 60, 15  # each assembly has three components
# Machines, calendar, attendance, and the usual minutes for a setup and for a piece.
CENTRES = {
    "saw": (2, "two shifts", 0.5, 10, 1.0),
    "lathe": (5, "two shifts", 0.25, 60, 6.0),
    "mill": (5, "two shifts", 0.25, 65, 6.5),
    "cell": (2, "always", 0, 100, 14.0),
    "drill": (2, "two shifts", 1, 20, 1.7),
    "grind": (2, "two shifts", 1, 30, 2.2),
    "deburr": (2, "two shifts", 1, 0, 1.3),
    "bench": (2, "early", 1, 20, 10.0),
    "gauge": (2, "two shifts", 0.5, 20, 0.6),
}
CREWS = {
    "early": "lathe saw|lathe mill|mill cell|grind drill|deburr saw drill|bench deburr|gauge bench mill",
    "late": "lathe saw|mill cell lathe|mill gauge cell|grind drill|deburr saw gauge",
}
ROUTES = (
    "lathe lathe deburr gauge",
    "saw lathe mill coater grind gauge",
    "saw mill drill deburr oven",
    "saw cell oven mill deburr gauge",
    "saw lathe gauge",
    "cell deburr gauge",
)


def tables(seed, size=1):
    """Returns each table as a list of rows, the header first."""
    rng = np.random.default_rng([seed, size])
    machines = [("machine", "group", "calendar", "attendance", "batch size", "capacity")]
    for name, (count, calendar, attendance, *_) in CENTRES.items():
        machines += [(f"{name}-{n + 1}", name, calendar, attendance, "", "") for n in range(count * size)]
    machines += [(f"oven-{n + 1}", "oven", "always", "", 4, "") for n in range(size)]
    machines += [("outside", "coater", "weekdays", "", "", "unlimited")]
    crews = [(shift, skills.replace(" ", ", ")) for shift, crew in CREWS.items() for skills in crew.split("|")] * size
    hours = {"early": "06:00 14:00", "late": "14:00 22:00", "two shifts": "06:00 22:00", "weekdays": "00:00 24:00"}
    return {
        "settings": [("name", "value"), ("start", f"{MONDAY} 06:00")],
        "machines": machines,
        "operators": [("operator", "calendar", "skills"), *((f"OP-{n + 1}", *crew) for n, crew in enumerate(crews))],
        "shifts": [
            ("calendar", "day", "from", "to"),
            *((name, "Mon-Fri", *span.split()) for name, span in hours.items()),
            ("always", "daily", "00:00", "24:00"),
        ],
        "downtime": [("machine", "start", "end"), ("mill-1", f"{working_day(5)} 06:00", f"{working_day(6)} 14:00")],
        "routings": _routings(rng),
        "orders": _orders(rng, size),
    }


def _routings(rng):
    rows = [("part", "step", "machine", "setup", "per piece", "fixed time", "wait", "recipe")]
    for part in range(PARTS + 6):
        route = rng.choice(ROUTES).split() if part < PARTS else ["bench", "gauge"]
        route = [name for name in route if name in ("lathe", "mill", "cell", "bench") or rng.random() < 0.8]
        for place, name in enumerate(route):
            wait = rng.choice([30, 30, 60]) * (place + 1 < len(route))
            if name in CENTRES:
                setup, piece = np.array(CENTRES[name][3:]) * rng.uniform(0.4, 1.6, 2)
                times = (5 * round(setup / 5), max(round(piece * 5), 1) / 5, 0, wait, "")
            else:
                fixed, recipe = (4320, "") if name == "coater" else [(240, "relieve"), (360, "age")][rng.integers(2)]
                times = (0, 0, fixed, wait, recipe)
            rows.append((f"P-{part}", 10 * (place + 1), name, *times))
    return rows


def _orders(rng, size):
    rows = [("order", "part", "quantity", "release", "due", "weight", "parent")]
    for number in range((ORDERS + ASSEMBLIES) * size):
        name, is_assembly = f"WO-{number + 1}", number < ASSEMBLIES * size
        release = 0 if is_assembly or rng.random() < 0.75 else rng.integers(1, 10)
        due = working_day(max(rng.triangular(1, 11.5, 14), release + rng.uniform(3, 7), 4 * is_assembly))
        quantity = rng.choice([20, 40]) if is_assembly else rng.choice([20, 20, 20, 40, 40, 40, 60, 60, 100, 140])
        part = PARTS + rng.integers(6) if is_assembly else rng.integers(PARTS)
        rows.append(
            (name, f"P-{part}", quantity, working_day(release) if release else "", due, rng.choice([1, 1, 2, 4]), "")
        )
        rows += [
            (f"{name}/{n}", f"P-{rng.integers(PARTS)}", quantity, "", "", "", name) for n in range(3 * is_assembly)
        ]
    return rows


def working_day(working_days):
    weeks, rest = divmod(int(working_days), 5)
    return MONDAY + timedelta(7 * weeks + rest)


def write(folder, seed, size=1):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, rows in tables(seed, size).items():
        with Path(folder, f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return Path(folder)


if __name__ == "__main__":
    write(sys.argv[1], *map(int, sys.argv[2:] or [0]))
