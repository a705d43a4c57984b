from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import offshop
from offshop.cli.display import print_json, print_table
from offshop.cli.options import Json, Reading
from offshop.cli.wording import counted, length, moment, print_some
from offshop.shop import Clock

if TYPE_CHECKING:
    from offshop.report.explaining import OrderAccount

MOST_NAMES = 3


def explain(
    shop: str, plan: Path, /, *, order: str | None = None, json: Json = False, reading: Reading | None = None
) -> None:
    """Say what each order waits for.

    Args:
        shop: An instance file, a folder of tables or a workbook.
        plan: A feasible plan of it.
        order: The one order to explain, step by step.
    """
    found = offshop.explain(shop, plan, order=order, **(reading or Reading()).keywords())
    if json:
        print_json(found.figures())
    elif order is not None:
        _print_order(found.schedule.shop.clock, found.orders[0])
    else:
        _print_orders(found.schedule.shop.clock, found.orders)


def _print_order(clock: Clock, order: "OrderAccount") -> None:
    from offshop.report.waits import CAUSES

    verdict = f", {length(clock, order.late)} after it is due" if order.late else ", on time" * (order.due is not None)
    print(f"{order.job} ends at {moment(order.end)}{verdict}.")
    if order.late:
        part = "All" if order.unavoidable == order.late else length(clock, order.unavoidable)
        print(
            f"{part} of that no plan could avoid."
            if order.unavoidable
            else "With the shop to itself it could be on time."
        )
    waiting = sum(wait.minutes for wait in order.waits)
    mostly = (
        f", in working hours mostly for {CAUSES[order.main_cause]}"
        if order.main_cause in CAUSES.keys() - {"closed"}
        else ""
    )
    print(f"It is worked on for {length(clock, order.work)} and waits for {length(clock, waiting)}{mostly}.")
    groups: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for wait in order.waits:
        groups[wait.step, wait.cause][wait.by or ""] += wait.minutes  # type: ignore[assignment]
    if groups:
        print()
        rows = [(*key, length(clock, by.total()), _names(by)) for key, by in groups.items()]
        print_table(("step", "waits for", "how long", "by"), rows)


def _names(by: Counter[str]) -> str:
    return ", ".join(name for name, _ in by.most_common(MOST_NAMES)) + " and others" * (len(by) > MOST_NAMES)


def _print_orders(clock: Clock, orders: list["OrderAccount"]) -> None:
    late = sorted((order for order in orders if order.late), key=lambda order: -order.late)
    print(f"Of {counted(len(orders), 'order')}, {len(late):,} {'is' if len(late) == 1 else 'are'} late.")
    if late:
        total, unavoidable = (
            length(clock, sum(getattr(one, name) for one in late)) for name in ("late", "unavoidable")
        )
        print(f"Together they are {total} late, of which no plan could avoid {unavoidable}.")
    shown = late or sorted(orders, key=lambda order: order.end, reverse=True)
    rows = [
        (
            one.job,
            moment(one.end),
            *(length(clock, part) for part in (one.late, one.unavoidable, one.work)),
            one.main_cause,
        )
        for one in shown
    ]
    header = ("order", "ends", "late by", "unavoidable", "work", "main cause")
    print_some("The latest orders" if late else "The last orders to end", header, rows)
    print("\n--order NAME follows one order step by step.")
