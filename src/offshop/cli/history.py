from pathlib import Path
from typing import Any

import offshop
from offshop.cli.display import print_json, progress_bar
from offshop.cli.options import Json, column_map
from offshop.formats.text import listing
from offshop.logs.datasets import RANDOM
from offshop.logs.importing import AUDIT, DATASET


def history(
    log: Path,
    *,
    out: Path,
    routing: Path | None = None,
    jobs: Path | None = None,
    random: int = RANDOM,
    seed: int = 0,
    column: list[str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    zone: str | None = None,
    leave_out: list[str] | None = None,
    json: Json = False,
) -> None:
    """Turn a production log into plant tables, a dataset and an audit.

    Args:
        log: A CSV file or a workbook with a row per booking: order, activity, resource, start, end. Or an
            event log, as a table or an XES file.
        out: The folder to write.
        routing: A table of the machines that may run each activity or step.
        jobs: A table of each order's release, due date and weight.
        random: Random schedules to put beside each of the plant's. 0 keeps the history alone.
        seed: For the random schedules.
        column: What an unusual header means, as in "Work Center=machine". Repeatable.
        dates: day-first or month-first, where dates fit both.
        decimal: point or comma, where numbers fit both.
        zone: The plant's time zone, such as Europe/Berlin, so that lengths are true across a clock change.
        leave_out: Rows that are no work, as in "Type=Breakdown". Repeatable.
    """
    spelling: dict[str, Any] = {"columns": column_map(column or []), "dates": dates, "decimal": decimal}
    spelling |= {"zone": zone, "leave_out": _values_by_header(leave_out or [])}
    with progress_bar() as progress:
        audit = offshop.history(
            log, out=out, routing=routing, jobs=jobs, random=random, seed=seed, progress=progress, **spelling
        ).audit
    if json:
        print_json(audit | {"out": out})
    else:
        print(*_report(audit), sep="\n")
        print(f"saved the tables in {out}, the audit in {out / AUDIT}, and {out / DATASET}")


def _values_by_header(entries: list[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for entry in entries:
        header, equals, value = entry.partition("=")
        if not equals:
            raise offshop.InputError(f'--leave-out takes HEADER=VALUE, such as "Type=Breakdown", not {entry!r}')
        values.setdefault(header, []).append(value)
    return values


def _report(audit: dict[str, Any]) -> list[str]:
    lines = [
        "{rows:,} rows: {operation:,} begin an operation, {merged:,} continue one, {repeat:,} are repeats, "
        "{incomplete:,} are incomplete, {skipped:,} are skipped",
        "kept among them: {placeholders:,} placeholders at midnight, {zero_lengths:,} of no length",
        "outliers: {left_open:,} left open, which count their working time; {unusually_long:,} unusually long",
        "{orders:,} orders: {orders_near_first_day:,} may be cut off by the first day, "
        "{orders_near_last_day:,} by the last",
        "{resources:,} resources; shifts: {shifts}; inferred capacities above 1: {stations}",
        "eligible machines of the operations: {sources}",
        "{episodes:,} episodes, judged by {measure}",
    ] + ["columns that are not used: {unused}"] * bool(audit["unused_columns"])
    words = {
        "stations": listing([f"{name} ({count})" for name, count in audit["capacities"].items()]) or "none",
        "sources": listing([f"{count:,} {source}" for source, count in audit["eligibility"].items()]),
        "unused": listing(audit["unused_columns"]),
    }
    return [line.format_map(audit | audit["outcomes"] | words) for line in lines]
