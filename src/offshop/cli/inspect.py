import offshop
from offshop.cli.display import announcing_compilation, print_facts, print_json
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
    else:
        print_facts(facts | {"warnings": None})  # they are on standard error already
