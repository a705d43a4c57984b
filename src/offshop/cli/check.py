from pathlib import Path

import offshop
from offshop.cli.display import print_json
from offshop.cli.options import Json, Reading


def check(
    shop: str, plan: Path, /, *, progress: Path | None = None, json: Json = False, reading: Reading | None = None
) -> int:
    """Say whether a plan from any source is feasible, and name each violation.

    Args:
        shop: An instance file, a folder of tables, a workbook, or ta01 to ta80.
        plan: A CSV, JSON or XLSX file with the columns job, step, machine, start and end.
        progress: A table of bookings. They are facts and are not judged, but the rest of the plan must fit them.
    """
    violations = offshop.check(shop, plan, progress=progress, **(reading or Reading()).keywords())
    if json:
        print_json({"feasible": not violations, "violations": [found._asdict() for found in violations]})
    else:
        for found in violations:
            print(f"{found.kind}: {found.message}")
        print(f"not feasible: {len(violations):,} violation{'s' * (len(violations) > 1)}" if violations else "feasible")
    return 1 if violations else 0
