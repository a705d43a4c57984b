"""The shops that a study tests on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from offshop.benchmarking import Suite, load_suites
from offshop.data.generators import generate_one
from offshop.shop import InputError
from offshop.support.errors import unknown_name
from offshop.support.files import PathLike

PUBLISHED = {
    "sd1": ("brandimarte", "hurink-edata", "hurink-rdata", "hurink-vdata"),
    "jsp": ("taillard", "demirkol"),
}
GENERATED_SIZES, GENERATED_SHOPS = ((10, 5), (20, 10)), 20
TEST = 3  # a third key keeps these shops apart from those of training and validation


@dataclass(frozen=True)
class Tests:
    suites: tuple[Suite, ...]
    note: str  # what they are, and what a gap is measured against

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for suite in self.suites:
            digest.update(repr((suite.name, suite.references)).encode())
            for shop in suite.shops:
                for array in (shop.first_operation, shop.option_machine, shop.option_duration):
                    digest.update(array.tobytes())
        return digest.hexdigest()[:16]


def tests_by_generator(instances: PathLike | None, names: Sequence[str] | None) -> dict[str, Tests]:
    """Picks the test suites: flexible ones for policies learned on `sd1` shops, and the others for `jsp`.

    Where the paper's suites are present and no names are given, the rest are left out.
    """
    suites, reference = _load(instances)
    for name in names or ():
        if name not in (known := [suite.name for suite in suites]):
            raise unknown_name("suite", name, known)
    tests = {}
    for generator, published in PUBLISHED.items():
        fitting = [suite for suite in suites if _is_flexible(suite) == (generator == "sd1")]
        chosen = [suite for suite in fitting if suite.name in (names or published)]
        if chosen := chosen if names else chosen or fitting:
            tests[generator] = Tests(tuple(chosen), _note(chosen, reference, instances is not None))
    return tests


def _load(instances: PathLike | None) -> tuple[list[Suite], str]:
    if instances is None:
        return [*load_suites("taillard"), *map(_generated, GENERATED_SIZES)], "best_known"
    try:
        suites, reference = load_suites(instances, reference="paper_reference"), "paper_reference"
    except InputError:  # no such column; a fault in an instance comes up again
        suites, reference = load_suites(instances), "best_known"
    return [suite.aimed_at("makespan") for suite in suites], reference


def _is_flexible(suite: Suite) -> bool:
    return any(shop.options > shop.operations for shop in suite.shops)


def _generated(size: tuple[int, int]) -> Suite:
    shops = [generate_one("sd1", *size, (0, index, TEST)) for index in range(GENERATED_SHOPS)]
    return Suite("generated-{}x{}".format(*size), shops, [None] * len(shops))


def _note(suites: Sequence[Suite], reference: str, given: bool) -> str:
    entries = []
    for suite in suites:
        against = dict.fromkeys(reference if value else "a lower bound" for value in suite.references)
        entries.append(f"{suite.name} ({len(suite.shops)} shops; gaps to {' or '.join(against)})")
    lead = "" if given else "No instances were given, so the tests are Taillard's and generated shops. "
    return f"{lead}Tested on {', '.join(entries)}."
