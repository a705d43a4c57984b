import offshop
from offshop.cli.display import announcing_compilation, print_facts, print_json, print_table
from offshop.cli.options import Json, Reading


def inspect(file: str, /, *, json: Json = False, reading: Reading | None = None) -> None:
    """Describe a shop, a dataset or a policy.

    Args:
        file: A file, a folder of tables, ta01 to ta80, or the name of a shipped policy.
    """
    with announcing_compilation():
        facts = offshop.inspect(file, **(reading or Reading()).keywords())
    if json:
        print_json(facts)
        return
    tables = {name: facts.pop(name) for name in ("machine_load", "skill_load", "one_more_hour") if name in facts}
    constraints = ", ".join(facts.get("constraints", ())) or None
    print_facts(facts | {"constraints": constraints, "warnings": None})  # warnings are on standard error already
    for name, rows in tables.items():
        print()
        cells = [(group, *("" if cell is None else cell for cell in row.values())) for group, row in rows.items()]
        print_table((name, *next(iter(rows.values()))), cells)
