"""When the work that is running will end. The tables are the truth about what is left of it."""

from collections import Counter, defaultdict

import numpy as np

from offshop.past.facts import Facts, Stint
from offshop.past.roster import Roster
from offshop.shop import NO_FAMILY, Status
from offshop.shop.model import share_of


def finish_running_work(facts: Facts) -> None:
    """Keeps each row that still gives its work what is left, and times the others anew from now."""
    shop, turns = facts.shop, _running_turns(facts)
    on_machine = Counter(facts.machine[turn[0]] for turn in turns)
    roster, free, to_time = Roster(shop), dict[int, int](), []
    for turn in turns:
        machine, stints = int(facts.machine[turn[0]]), sorted({one for step in turn for one in facts.stints[step]})
        facts.stints.update(dict.fromkeys(turn, stints))
        left = max(facts.left.get(step, facts.duration(step) - facts.worked(step, facts.now)) for step in turn)
        is_alone = on_machine[machine] == 1 or shop.unlimited[machine]
        if left <= 0:
            for step in turn:
                facts.enter(step, Status.DONE, machine, facts.start[step], min(facts.end[step], facts.now))
        elif is_alone and _still_holds(facts, turn, left):
            roster.book(_from_now(facts, turn[0]))
        else:
            to_time.append((turn, left))
        facts.stints.update({step: [] for step in turn[1:]})  # a load's operators are listed once
    family = _last_families(facts)
    for turn, left in to_time:
        step, machine = turn[0], int(facts.machine[turn[0]])
        own, former = shop.family[step], family.get(machine, NO_FAMILY)
        changeover = 0
        if step in facts.interrupted and shop.has_setups and NO_FAMILY not in (own, former):
            changeover = int(shop.setups[shop.setup_table[machine], former, own])
        end = _resume(facts, roster, turn, free.get(machine, facts.now), left, changeover)
        if not shop.unlimited[machine]:
            free[machine], family[machine] = end, own


def _running_turns(facts: Facts) -> list[list[int]]:
    """Groups the running steps by load, and lists first those that still have their machines."""
    turns: dict[tuple[int, int], list[int]] = defaultdict(list)
    running = np.flatnonzero(facts.status == Status.RUNNING).tolist()
    for step in sorted(running, key=lambda step: (step in facts.interrupted, facts.start[step])):
        is_loaded = facts.shop.batch_size[facts.machine[step]] > 0 and step not in facts.interrupted
        turns[facts.machine[step], -1 if is_loaded else step].append(step)
    return list(turns.values())


def _last_families(facts: Facts) -> dict[int, int]:
    if not facts.interrupted:
        return {}
    done = np.flatnonzero(facts.done)
    since = {int(facts.machine[step]): facts.start[step] for step in facts.interrupted}
    later = [step for step in done.tolist() if facts.start[step] >= since.get(facts.machine[step], facts.now)]
    return {int(facts.machine[step]): facts.shop.family[step] for step in sorted(later, key=facts.end.__getitem__)}


def _from_now(facts: Facts, step: int) -> list[Stint]:
    return [(who, max(start, facts.now), end) for who, start, end in facts.stints[step] if end > facts.now]


def _attended(facts: Facts, turn: list[int], left: int) -> int:
    """Finds how much of what is left needs an operator. The end of a run is the part that needs none."""
    shop, machine, run = facts.shop, facts.machine[turn[0]], max(map(facts.duration, turn))
    share = shop.attendance[machine] * shop.staffed[machine]
    attended = int(share_of(np.array(run), share))
    return left if share == 1 else min(max(left - (run - attended), 0), attended)


def _still_holds(facts: Facts, turn: list[int], left: int) -> bool:
    shop, step = facts.shop, turn[0]
    machine, end, stints = facts.machine[step], facts.end[step], _from_now(facts, step)
    is_served = all(
        shop.skills[who, machine]
        and shop.operator_time(who).work_between(a, b) == b - a == shop.machine_time(machine).work_between(a, b)
        for who, a, b in stints
    )
    return (
        is_served
        and sum(b - a for _, a, b in stints) >= _attended(facts, turn, left)
        and all(facts.end[other] == end for other in turn)
        and facts.worked(step, end) - facts.worked(step, facts.now) == left
        and end >= _least_end(facts, step)
        and (step not in facts.left or facts.duration(step) - facts.worked(step, facts.now) == left or len(turn) > 1)
    )


def _least_end(facts: Facts, step: int) -> int:
    """Finds when the last pieces come from the steps before a running one, where those still run too."""
    shop = facts.shop
    running = [other for other in shop.precedence.before(step).tolist() if facts.status[other] == Status.RUNNING]
    return max(
        (int(facts.end[other] + shop.wait[other]) + 1 for other in running if shop.transfer[other]), default=facts.now
    )


def _resume(facts: Facts, roster: Roster, turn: list[int], time: int, left: int, changeover: int) -> int:
    """Times what is left of a turn from a time on, and notes how much it has had. Returns its end."""
    shop, first = facts.shop, turn[0]
    machine, attended = int(facts.machine[first]), _attended(facts, turn, left)
    hours, attended = shop.machine_time(machine), attended + changeover * bool(shop.staffed[machine])
    facts.cut_stints(first, facts.now)
    present = max(facts.stints[first], key=lambda stint: stint[2], default=(-1,))[0]
    stints = roster.attend(machine, time, attended, present)
    roster.book(stints)
    facts.stints[first] += stints
    end = hours.after_work(stints[-1][2] if stints else time, left + changeover - attended)
    end = max(end, _least_end(facts, first))
    for step in turn:
        facts.end[step], facts.work_done_at[step] = end, facts.now
        facts.work_done[step] = max(map(facts.duration, turn)) - left - changeover
    return end
