"""Pairs the rows of an event log, in which one row starts a piece of work and another ends it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.table import key
from offshop.logs.bookings import BOOKING, LEFT_OUT, NO_WORK, PAIRED, Bookings, Names
from offshop.support.arrays import Ints

# The life cycle of XES, and the words of shop-floor terminals.
OPENING = "start started begin began resume resumed restart restarted continue in on clockin clockon"
CLOSING = (
    "complete completed end ended finish finished done stop stopped suspend suspended pause paused "
    "abort aborted ateabort piabort abortactivity abortcase out off clockout clockoff"
)
IDLE = "schedule scheduled assign assigned reassign reassigned withdraw withdrawn autoskip manualskip"
CLOSES, OPENS, IDLES, UNKNOWN = range(4)  # at one moment, work ends before the next begins
MEANINGS = {word: at for at, words in enumerate((CLOSING, OPENING, IDLE)) for word in words.split()}


def lifecycle_column(candidates: Iterable[Column]) -> Column | None:
    """Returns the first column that holds both a word for starting and one for ending."""
    return next((column for column in candidates if {OPENS, CLOSES} <= set(_meanings(column).tolist())), None)


def _meanings(lifecycle: Column) -> Ints:
    return np.array([MEANINGS.get(key(text), UNKNOWN) for text in lifecycle.texts])[lifecycle.codes]


def paired(log: Bookings, lifecycle: Column) -> Bookings:
    """Gives each starting row the end of its partner. `log.start` holds the time of each event."""
    meaning, wanted = _meanings(lifecycle), log.role != LEFT_OUT
    lifecycle.refuse(
        wanted & (meaning == UNKNOWN) & (log.start != BLANK),
        lambda code: (
            "neither starts nor ends work; write start or complete, "
            f'or pass --leave-out "{lifecycle.header}={lifecycle.texts[code]}"'
        ),
    )
    rows = np.flatnonzero(np.isin(meaning, (OPENS, CLOSES)) & (log.start != BLANK))
    rows = rows[np.lexsort((meaning[rows], log.real_start[rows]))]
    opening, closing = np.array(_pairs(log, rows, meaning), np.int64).reshape(-1, 2).T

    end, machine = np.full(len(log), BLANK), log.machine.codes.copy()
    end[opening] = log.real_start[closing] + log.offset[opening]
    machine[opening] = np.where(log.machine.given[opening], machine[opening], machine[closing])
    role = np.where(wanted, np.where(meaning == IDLES, NO_WORK, BOOKING), LEFT_OUT)
    role[closing] = PAIRED
    return replace(log, end=end, machine=Names.of(log.machine.texts, machine), role=role)


def _pairs(log: Bookings, rows: Ints, meaning: Ints) -> list[tuple[int, int]]:
    """Matches each ending row with the latest open start of its step: on its own resource, if there is one."""
    steps = list(zip(log.job.codes.tolist(), log.step.codes.tolist(), log.activity.codes.tolist(), strict=True))
    machine, time = log.machine.codes.tolist(), log.real_start.tolist()
    open_rows: dict[object, dict[int, list[int]]] = defaultdict(dict)  # by step and resource
    unmatched: dict[object, int] = {}  # ending rows by step and time, for work of no length
    pairs = []
    for row in rows.tolist():
        waiting, moment = open_rows[steps[row]], (steps[row], time[row])
        if meaning[row] == OPENS and moment in unmatched:
            pairs.append((row, unmatched.pop(moment)))
        elif meaning[row] == OPENS:
            waiting.setdefault(machine[row], []).append(row)
        elif waiting:
            resource = machine[row] if machine[row] in waiting else next(reversed(waiting))
            pairs.append((waiting[resource].pop(), row))
            if not waiting[resource]:
                del waiting[resource]
        else:
            unmatched[moment] = row
    return pairs
