"""Learns a policy from random schedules, compares it on Taillard's shops, and draws one of its plans."""

from pathlib import Path

import offshop
from offshop.cli.display import print_table, progress_bar

OUT = Path("out")
METHODS = {
    "random": "random schedules",
    "spt": "shortest duration",
    "fifo": "first in, first out",
    "mor": "most operations remaining",
    "mwkr": "most work remaining",
    "policy": "the policy just learned, greedy",
    "policy:100": "the same, best of 100 samples",
}

print("Learning from random schedules of small generated shops, for about a minute.")
with progress_bar() as progress:
    policy = offshop.train(updates=4000, shops=2000, out=OUT / "demo.safetensors", progress=progress)
    rows = offshop.bench("taillard", method=list(METHODS), policy=policy, progress=progress)
    result = offshop.solve("ta01", policy=policy, samples=100, out=OUT / "ta01.html")

print("\nMean gap to the best known makespan on Taillard's 80 shops, none of which it has seen:\n")
cells = [(METHODS[row.method], f"{row.gap:5.1f}%", f"{1000 * row.seconds:7.1f}") for row in rows]
print_table(("", "gap", "ms a shop"), cells)
print(f"\nOpen {OUT / 'ta01.html'} for its plan of ta01, with makespan {result.makespan}.")
