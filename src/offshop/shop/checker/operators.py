"""The checker's rules for operators' stints. Whether a setup or a run has enough of them is judged with it."""

import numpy as np

from offshop.shop.checker.evidence import Evidence, Faults, where
from offshop.support.arrays import Ints


def operators(seen: Evidence) -> Faults:
    """Checks each stint's operator: skilled, at work, on one machine at a time, and there until someone's hours end."""
    if not len(seen.schedule.stints):
        return
    schedule, shop = seen.schedule, seen.shop
    operation, operator, start, end = seen.stints.T
    machine = schedule.machine[operation]
    arrived, left, just_after = _operators_worked(seen, np.stack((start, end, end + 1)))
    opened, closed, still_open = schedule.worked(machine, np.stack((start, end, end + 1)))
    continued = np.append((operation[1:] == operation[:-1]), False)
    stays = np.append((operator[1:] == operator[:-1]) & (start[1:] == end[:-1]), False) & continued
    mid_work = continued & (end != schedule.start[operation]) & (end < seen.left_alone[operation])
    if seen.begun is not None:  # work that has begun may call its operator back
        called = set(map(tuple, seen.stints[seen.begun[operation], 1:3].tolist()))
        mid_work[mid_work] = [(who, time) not in called for who, time in seen.stints[mid_work, 1::2].tolist()]
    for marks, fault in (
        (~shop.skills[operator, machine], "who lacks the skill"),
        (left - arrived != end - start, "who is not at work for all that time"),
        ((closed - opened != end - start) | (end < start), "but its machine is not open for all that time"),
        (
            mid_work & ~stays & (just_after > left) & (still_open > closed),
            "who leaves before the work or the hours end",
        ),
        (np.append(continued[:-1] & (start[1:] < end[:-1]), False), "and another operator at once"),
    ):
        for row in where(marks):
            yield "operator", int(operation[row]), f"{_has(seen, row)}, {fault}"
    yield from _clashes(seen)


def _has(seen: Evidence, row: int) -> str:
    _, operator, start, end = seen.stints[row]
    return f"has operator {seen.shop.operator_name(operator)} {seen.span(start, end)}"


def _operators_worked(seen: Evidence, times: Ints) -> Ints:
    worked, operator = np.empty_like(times), seen.stints[:, 1]
    for one in np.unique(operator).tolist():
        worked[:, operator == one] = seen.shop.operator_time(one).worked(times[:, operator == one])
    return worked


def _clashes(seen: Evidence) -> Faults:
    operation, operator, start, end = seen.stints.T
    order = np.lexsort((start, operator))
    if not ((operator[order[1:]] == operator[order[:-1]]) & (start[order[1:]] < end[order[:-1]])).any():
        return
    holder = -1
    for row in order.tolist():
        if holder >= 0 and operator[row] == operator[holder] and start[row] < end[holder]:
            # Work that has begun is a fact, so the fault is the other's.
            blamed, other = (holder, row) if seen.begun is not None and seen.begun[operation[row]] else (row, holder)
            fault = f"{_has(seen, blamed)}, who is then at {seen.shop.operation_name(operation[other])}"
            yield "operator", int(operation[blamed]), fault
        if holder < 0 or operator[row] != operator[holder] or end[row] > end[holder]:
            holder = row
