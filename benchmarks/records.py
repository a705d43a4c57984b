"""What the long benchmarks share: results that survive an interruption, and tables in the docs."""

import json
import re
from pathlib import Path

from offshop.support.fingerprint import PACKAGE, source_fingerprint

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results.md"


class Records:
    """Results, kept in out/. Any change to offshop, its policies or the benchmarks has them measured again."""

    def __init__(self, name):
        source = f"{source_fingerprint(PACKAGE)}-{source_fingerprint(ROOT / 'benchmarks')}"
        self.path = ROOT / "out" / f"{name}-{source}.jsonl"
        self.path.parent.mkdir(exist_ok=True)
        self.known = dict(map(json.loads, self.path.read_text().splitlines())) if self.path.exists() else {}

    def get(self, key, measure):
        if key not in self.known:
            self.known[key] = measure()
            with self.path.open("a") as file:
                print(json.dumps([key, self.known[key]]), file=file)
        return self.known[key]


def publish(name, header, rows):
    """Prints a table, and puts it between its two markers in docs/results.md."""
    table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
    print(table, end="\n\n", flush=True)
    place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    RESULTS.write_text(place.sub(lambda _: table + "\n", RESULTS.read_text(), count=1))


def finished(result):
    """A result that Ctrl-C cut short must not be kept."""
    if result.interrupted:
        raise KeyboardInterrupt
    return result
