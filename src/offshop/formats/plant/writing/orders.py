"""The tables of operations, jobs and pins."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.frames import frame_sheet
from offshop.formats.cells.headers import Layout
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import find_table
from offshop.formats.cells.writing import as_text
from offshop.formats.layouts import PLANT, STEP
from offshop.formats.names import job_names, step_names
from offshop.formats.plant.setups import ANY
from offshop.formats.plant.steps import step_places
from offshop.formats.plant.writing.columns import (
    Columns,
    if_used,
    inexpressible,
    moment_column,
    only_where,
    percentage,
    plain,
)
from offshop.formats.plant.writing.resources import ResourceNames
from offshop.formats.ticks import user_lengths
from offshop.shop import NO_DUE, NO_PIN, Shop, Trait
from offshop.shop.labels import Names
from offshop.support.arrays import Floats, Ints


def operations(shop: Shop, resources: ResourceNames) -> Columns:
    _require_numbered_steps(shop)
    options = _one_per_machine(shop, resources)
    owners, clock = shop.option_operation[options], shop.clock
    families = [*resources.families, ANY if shop.has_setups else ""]  # the last is NO_FAMILY's
    # A run with a fixed part needs a time per piece, and so a quantity.
    has_fixed_part = np.maximum.reduceat(shop.option_fixed, shop.first_option[:-1]) > 0
    quantity = np.where(shop.quantity > 0, shop.quantity, has_fixed_part)
    of_steps = {"family": [families[family] for family in shop.family.tolist()]} | if_used(
        {
            "quantity": [plain(count) if count else "" for count in quantity.tolist()],
            "wait": only_where(shop.wait > 0, user_lengths(clock, shop.wait)),
            "after": _after(shop),
            "transfer": list(map(_transfer, shop.transfer.tolist(), quantity.tolist())),
            "pause": only_where(shop.unbroken, ["no"] * shop.operations),
            **moment_column("release", clock, shop.step_release, shop.step_release > 0),
            **_carried(shop.labels.step_columns, PLANT["operations"], shop),
        }
    )
    return (
        _picked(_job_and_step(shop), owners)
        | {"machine": [resources.cells[station] for station in shop.option_machine[options].tolist()]}
        | _times(shop, options, quantity[owners])
        | _picked(of_steps, owners)
    )


def jobs(shop: Shop) -> Columns:
    """Gives a job a row for each step that it goes into, and at least one."""
    names, steps, parents = as_text(job_names(shop)), as_text(step_names(shop)), _parent_steps(shop)
    if len(set(names)) < shop.jobs:
        raise inexpressible("two jobs have one name")
    rows = np.array([(job, parent) for job in range(shop.jobs) for parent in parents.get(job, [-1])])
    parent, has_parent = rows[:, 1], rows[:, 1] >= 0
    columns = {
        "job": names,
        **moment_column("release", shop.clock, shop.release, np.ones(shop.jobs, bool)),
        **moment_column("due", shop.clock, shop.due, shop.due != NO_DUE),
        "weight": list(map(plain, shop.weight.tolist())),
        **_carried(shop.labels.job_columns, PLANT["jobs"], shop),
    }
    return _picked(columns, rows[:, 0]) | if_used(
        {
            "parent": only_where(has_parent, [names[job] for job in shop.operation_job[parent].tolist()]),
            "parent step": only_where(has_parent, [steps[operation] for operation in parent.tolist()]),
        }
    )


def pins(shop: Shop, resources: ResourceNames) -> Columns:
    if not len(pinned := np.flatnonzero(shop.pinned | (shop.pin != NO_PIN))):
        return {}
    stations, starts = shop.option_machine[shop.first_option[pinned]], shop.pin[pinned]
    machines = only_where(shop.pinned[pinned], [resources.cells[station] for station in stations.tolist()])
    columns = {"machine": machines} | moment_column("start", shop.clock, starts, starts != NO_PIN)
    return _picked(_job_and_step(shop), pinned) | columns


def _picked(columns: Columns, rows: Ints) -> Columns:
    chosen = rows.tolist()
    return {header: [cells[row] for row in chosen] for header, cells in columns.items()}


def _job_and_step(shop: Shop) -> Columns:
    return _picked({"job": as_text(job_names(shop))}, shop.operation_job) | {"step": as_text(step_names(shop))}


def _require_numbered_steps(shop: Shop) -> None:
    """Refuses names of steps that would be read in another order."""
    if not shop.labels.steps:
        return
    table = find_table(frame_sheet("", {"step": shop.labels.steps}), Layout(STEP), Spelling(), Faults())
    places = step_places(table["step"], []) if table and table.rows == shop.operations else np.array([np.nan])
    if np.isnan(places).any() or ((np.diff(places) <= 0) & (np.diff(shop.operation_job) == 0)).any():
        raise inexpressible("a job's steps are named other than by rising numbers; change `labels.steps`")


def _one_per_machine(shop: Shop, resources: ResourceNames) -> Ints:
    """Returns the options that get a row, which the stations of a machine share."""
    _, cell = np.unique(resources.cells, return_inverse=True)
    pairs = shop.option_operation * shop.machines + cell[shop.option_machine]
    _, first, row, counts = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
    stations = np.bincount(cell[shop.pool == np.arange(shop.machines)], minlength=shop.machines)
    differs = counts[row] != stations[cell[shop.option_machine]]
    for times in (shop.option_duration, shop.option_fixed, shop.option_setup):
        differs |= times != times[first[row]]
    for option in np.flatnonzero(differs)[:1]:
        step, machine = (
            shop.operation_name(shop.option_operation[option]),
            shop.machine_name(shop.option_machine[option]),
        )
        raise inexpressible(f"the stations of machine {machine} differ for {step}; give each its own name")
    return np.sort(first)


def _times(shop: Shop, options: Ints, quantity: Floats) -> Columns:
    clock, run, fixed, setup = (
        shop.clock,
        *(a[options] for a in (shop.option_duration, shop.option_fixed, shop.option_setup)),
    )
    # The reader rounds up a time that it computes.
    finest = 60 if clock.origin else 60_000
    for option in options[(fixed > 0) & ((run * finest % clock.scale > 0) | (fixed * finest % clock.scale > 0))][:1]:
        raise inexpressible(
            f"{shop.operation_name(shop.option_operation[option])} goes by the piece in such fine times"
        )
    per_piece = (run - fixed) / clock.scale / np.where(fixed > 0, quantity, 1)
    return {"duration": user_lengths(clock, np.where(fixed > 0, fixed, run))} | if_used(
        {
            "per piece": only_where(fixed > 0, per_piece.tolist()),
            "setup": only_where(setup > 0, user_lengths(clock, setup)),
        }
    )


def _transfer(share: float, quantity: float) -> str:
    if share and 0 < (pieces := round(share * quantity)) < quantity and pieces / quantity == share:
        return str(pieces)
    return percentage(share) if share else ""


def _after(shop: Shop) -> list[str]:
    cells = [""] * shop.operations
    for operation in range(shop.operations) if Trait.BRANCHES in shop.traits else ():
        job = shop.operation_job[operation]
        befores = sorted({one for one in shop.precedence.before(operation).tolist() if shop.operation_job[one] == job})
        if befores != ([operation - 1] if operation > shop.first_operation[job] else []):
            cells[operation] = "; ".join(map(shop.step_name, befores)) or "none"
    return as_text(cells)


def _parent_steps(shop: Shop) -> dict[int, list[int]]:
    """Returns, for each component, the operations that wait for all of it."""
    arcs = shop.precedence.arcs
    is_inside = np.diff(shop.operation_job[arcs])[:, 0] == 0
    is_last = np.bincount(arcs[is_inside, 0], minlength=shop.operations) == 0
    last_steps = np.add.reduceat(is_last, shop.first_operation[:-1], dtype=np.int64)
    awaited = defaultdict(set)
    for before, after in arcs[~is_inside].tolist():
        awaited[int(shop.operation_job[before]), after].add(before)
    parents = defaultdict(list)
    for (job, after), befores in awaited.items():
        if is_last[list(befores)].sum() < last_steps[job]:
            raise inexpressible(f"{shop.operation_name(after)} waits for only a part of job {shop.job_name(job)}")
        parents[job].append(after)
    return parents


def _carried(columns: Mapping[str, Names], layout: Layout, shop: Shop) -> Columns:
    """Returns the carried columns, without a quantity that the shop holds itself."""
    for header in columns.keys() - {"part", "quantity"}:
        if meaning := layout.meaning(header):
            raise inexpressible(f"the column {header!r} is only carried, and is not the {meaning}; rename it")
    return {
        header: as_text(cells) for header, cells in columns.items() if header != "quantity" or not shop.quantity.any()
    }
