"""Which machines could have run each operation."""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import compress

from offshop.logs.bookings import Bookings, MachineForWork

MOST_INFERRED = 8  # machines for one kind of work: those that did most of it
Eligible = tuple[frozenset[str], str]  # the machines, and how they are known


def eligibility(operations: Bookings) -> list[Eligible]:
    """Finds each operation's eligible machines, from a booking of each. The one that ran it is always among them."""
    ran = list(map(MachineForWork, *(getattr(operations, name).tolist() for name in MachineForWork._fields)))
    task = cache(without_machine)
    tasks = [task(work.activity, work.machine) for work in ran]
    if operations.routing:
        found, source = _routed(ran, tasks, operations.routing), "routing"
    else:
        found, source = _seen(ran, tasks), "inferred"
    widened = cache(lambda machines, own: (machines | {own}, source if machines else "as logged"))
    return [widened(machines, work.machine) for machines, work in zip(found, ran, strict=True)]


def without_machine(activity: str, machine: str) -> str:
    """Takes the machine's name out of an activity, since other machines may do the same work.

    `Turning - Lathe 4` on `Lathe 4 - CNC` is turning.
    """
    numbered = [piece.strip() for piece in re.split(r"\s-|-\s|[/(),:]", machine) if re.search(r"\d", piece)]
    task = activity
    for name in (machine, *numbered):
        if re.search(r"[^\W\d]", name):
            task = re.sub(rf"(?<!\w)(on )?{re.escape(name)}(?!\w)", "", task, flags=re.IGNORECASE)
    return task.strip(" -/(),:@") or activity


def _seen(ran: list[MachineForWork], tasks: list[str]) -> list[frozenset[str]]:
    """Finds, for each operation, the machines that were seen doing its kind of work.

    Step 10 of one order need not be step 10 of another, so a bare number needs its part.
    """
    kinds = [
        (work.part, task) if task and (work.part or not task.replace(".", "").isdecimal()) else None
        for work, task in zip(ran, tasks, strict=True)
    ]
    counts: dict[object, Counter[str]] = defaultdict(Counter)
    for kind, work in zip(kinds, ran, strict=True):
        counts[kind][work.machine] += 1
    usual = {kind: frozenset(dict(seen.most_common(MOST_INFERRED))) for kind, seen in counts.items()}
    return [usual[kind] if kind else frozenset() for kind in kinds]


def _routed(ran: list[MachineForWork], tasks: list[str], routing: list[MachineForWork]) -> list[frozenset[str]]:
    allowed: dict[tuple[bool, ...], dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
    for *fields, machine in routing:
        allowed[tuple(map(bool, fields))][tuple(filter(None, fields))].add(machine)
    return [
        frozenset(
            machine
            for stated, machines in allowed.items()
            for activity in {work.activity, task}
            for machine in machines.get(tuple(compress(work._replace(activity=activity), stated)), ())
        )
        for work, task in zip(ran, tasks, strict=True)
    ]
