"""The operations that are left to do: each order's steps without the complete ones, and what each must follow."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from offshop.formats.cells.column import NOTHING, Column
from offshop.formats.cells.table import Table
from offshop.formats.plant.jobs import Orders
from offshop.formats.plant.routes import Routes
from offshop.formats.plant.words import names_in
from offshop.formats.text import shown
from offshop.shop import InputError
from offshop.shop.precedence import Precedence
from offshop.support.arrays import Bools, Floats, Ints, members, offsets, owners
from offshop.support.limits import MAX_OPERATIONS, MAX_OPTIONS

STEP_SEPARATOR = re.compile(r"(?:[\s,;|/&+]|\band\b)+")
DASHES = ("-", "--", "\u2013", "\u2014")


@dataclass(eq=False)
class Work:
    """The orders' operations, order by order. Every step of every order has a number until `without` is called."""

    routes: Routes
    orders: Orders
    order: Ints  # of each operation, among `orders`
    step: Ints  # of each operation, among those of `routes`
    arcs: Ints  # (arcs, 2): before, after

    def fact(self, name: str) -> np.ndarray:
        return self.routes.facts[name][self.step]

    @cached_property
    def row(self) -> Ints:
        return self.routes.row[self.step]

    @cached_property
    def jobs(self) -> list[str]:
        return list(self.orders.routes)

    def describe(self, operation: int) -> str:
        return f"job {self.jobs[self.order[operation]]} step {self.routes.names[self.step[operation]]}"

    @cached_property
    def quantity(self) -> Floats:
        """Each operation's own quantity; or else its order's, or the one that its route's rows share; or NaN."""
        routes, stated = self.routes, self.routes.facts["quantity"]
        least, most = np.full((2, len(routes.first_step) - 1), np.nan)
        np.fmin.at(least, routes.route, stated)
        np.fmax.at(most, routes.route, stated)
        quantity = stated[self.step]
        shared = np.where(least == most, most, np.nan)[routes.route[self.step]]
        for fallback in (self.orders.values("quantity", np.nan)[self.order], shared):
            quantity = np.where(np.isnan(quantity), fallback, quantity)
        return quantity

    def without(self, gone: Bools) -> "Work":
        """Leaves out some operations. What followed one of them follows what that one did."""
        arcs = self.arcs
        if gone.any():
            place = np.argsort(Precedence(np.zeros(len(gone), bool), arcs).order)
            broken = arcs[gone[arcs].any(axis=1)]
            earlier: dict[int, set[int]] = defaultdict(set)
            for before, after in broken[np.argsort(place[broken[:, 1]])].tolist():
                earlier[after] |= earlier[before] if gone[before] else {before}
            bridges = [(before, after) for after, befores in earlier.items() if not gone[after] for before in befores]
            arcs = np.unique(np.vstack((arcs[~gone[arcs].any(axis=1)], _pairs(bridges))), axis=0)
        return Work(self.routes, self.orders, self.order[~gone], self.step[~gone], (np.cumsum(~gone) - 1)[arcs])


def read_work(routes: Routes, orders: Orders, jobs: Table | None) -> Work:
    """Gives every order its route's steps, and joins components to their parents."""
    chosen = np.array(list(orders.routes.values()), np.int64)
    first = offsets(np.diff(routes.first_step)[chosen])
    if first[-1] > MAX_OPERATIONS:
        raise InputError(f"the orders have {first[-1]:,} operations, more than the limit of {MAX_OPERATIONS:,}")
    step_arcs = _arcs_of_steps(routes)
    first_arc = offsets(np.bincount(routes.route[step_arcs[:, 1]], minlength=len(routes.first_step) - 1))
    _require_few_arcs(np.diff(first_arc)[chosen].sum())
    shift = first[:-1] - routes.first_step[chosen]  # from a route's steps to an order's operations
    arcs = step_arcs[members(first_arc, chosen)] + np.repeat(shift, np.diff(first_arc)[chosen])[:, None]
    work = Work(routes, orders, owners(first), members(routes.first_step, chosen), arcs)
    if links := _links(work, [table for table in (jobs, routes.table) if table]):
        work.arcs = np.vstack((arcs, _arcs_of_assemblies(work, links, shift)))
    return work


def open_work(work: Work) -> Work:
    """Leaves out what is complete."""
    done = work.fact("status") | work.orders.values("status", False).astype(bool)[work.order]
    if done.all():
        raise InputError(f"{work.routes.table.place}: all of the work is complete, so there is nothing to plan")
    return work.without(done)


def _pairs(pairs: list[tuple[int, int]]) -> Ints:
    return np.array(pairs, np.int64).reshape(-1, 2)


def _require_few_arcs(count: int) -> None:
    if count > MAX_OPTIONS:
        raise InputError(f"more than {MAX_OPTIONS:,} pairs of steps must follow one another")


def _arcs_of_steps(routes: Routes) -> Ints:
    """Returns which steps must come before which, sorted by the later one."""
    column, codes = routes.table["after"], routes.facts["after"]
    is_stated = np.array([text.lower() not in NOTHING - {"none", *DASHES} for text in column.texts])[codes]
    following = np.flatnonzero((np.diff(routes.route, prepend=-1) == 0) & ~is_stated)
    stated = [
        (before, step)
        for step in np.flatnonzero(is_stated).tolist()
        for before in _steps_before(routes, step, column.texts[codes[step]])
    ]
    arcs = np.vstack((np.column_stack((following - 1, following)), _pairs(stated)))
    if stated and (circle := Precedence(np.zeros(len(codes), bool), arcs).circle()):
        names = " before ".join(routes.names[step] for step in [*circle[:10], circle[0]])
        row = routes.row[next(step for step in circle if is_stated[step])]
        column.fault(row, f"{routes.describe(row)} waits for itself, in a circle: {names}")
    return arcs[np.argsort(arcs[:, 1], kind="stable")]


def _steps_before(routes: Routes, step: int, text: str) -> set[int]:
    route, row = routes.route[step], routes.row[step]
    names = list(filter(None, STEP_SEPARATOR.split(text)))
    found = [routes.find(route, name) for name in names]
    if found and None not in found:
        return {before for before in found if before is not None}
    if (whole := routes.find(route, text)) is not None:  # with a decimal comma
        return {whole}
    if text in DASHES and step > routes.first_step[route]:
        routes.table["after"].fault(
            row, f"{shown(text)} could mean no step or the step before; write none, or empty it"
        )
    elif text.lower() not in ("none", "0", *DASHES):
        unknown = names[found.index(None)] if names else text
        fault = f"{routes.describe(row)} cannot follow {shown(unknown)}, since it has no such step"
        routes.table["after"].fault(row, f"{fault}; keep a finished step's row, with the status complete")
    return set()


Links = dict[tuple[int, int, int | None], tuple[Column, int]]  # a component, its parent and its step; where it is said


def _links(work: Work, tables: list[Table]) -> Links:
    number, links = {job: order for order, job in enumerate(work.jobs)}, Links()
    known = number.keys() | work.orders.facts["status"].keys()
    for table in tables:
        column, steps = table["parent"], table["parent step"]
        has_step = steps.filled()
        has_parent = column.filled() | np.array([text in known for text in column.texts])[column.codes]
        steps.refuse(has_step & ~has_parent & ~np.isin(steps.texts, ["0"])[steps.codes], "has no parent beside it")
        for row in np.flatnonzero(has_parent).tolist():
            job, parents = table["job"].text(row), names_in(column.text(row), known)
            names = STEP_SEPARATOR.split(steps.text(row)) if len(parents) > 1 else [steps.text(row)]
            names = (names if has_step[row] else [""]) * (len(parents) if len(names) == 1 else 1)
            if len(names) != len(parents):
                steps.fault(row, f"{shown(steps.text(row))} must be one step, or one for each parent")
                continue
            for parent, name in zip(parents, names, strict=True):
                if parent not in known and parent != "0":
                    fault = f"{shown(parent)} is not an order; add it or, if it is not to be planned, empty the cell"
                    column.fault(row, fault)
                elif job in number and parent in number:
                    step = work.routes.find(work.orders.routes[parent], name) if name else None
                    if name and step is None:
                        steps.fault(row, f"job {parent} has no step {shown(name)}")
                    links.setdefault((number[job], number[parent], step), (column, row))
    places = {link[:2]: place for link, place in links.items()}
    if links and (circle := Precedence(np.zeros(len(number), bool), _pairs(list(places))).circle()):
        column, row = places[circle[-1], circle[0]]
        path = " goes into ".join(work.jobs[order] for order in [*circle[:10], circle[0]])
        column.fault(row, f"the assembly is circular: {path}")
    return links


def _arcs_of_assemblies(work: Work, links: Links, shift: Ints) -> Ints:
    """Joins each component's last steps to its parent's step, or else to all of its first ones."""
    firsts: dict[int, list[int]] = defaultdict(list)
    lasts: dict[int, list[int]] = defaultdict(list)
    for ends, side in ((lasts, 0), (firsts, 1)):
        for operation in np.flatnonzero(np.bincount(work.arcs[:, side], minlength=len(work.step)) == 0).tolist():
            ends[int(work.order[operation])].append(operation)
    joined = [(lasts[job], firsts[parent] if step is None else [step + shift[parent]]) for job, parent, step in links]
    _require_few_arcs(sum(len(befores) * len(afters) for befores, afters in joined))
    return np.unique(_pairs([(a, b) for befores, afters in joined for a in befores for b in afters]), axis=0)
