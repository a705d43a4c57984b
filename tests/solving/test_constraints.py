"""A tiny shop for each constraint, with its answer worked out. A method gives that answer, or refuses by name."""

from collections import namedtuple

import pytest

import offshop
from offshop.dispatch.rules import PRIORITIES
from offshop.shop import NO_PIN, Calendar, InputError, Objective, Shop, Trait

HOUR, DAY = 60, 1440  # tick 0 is a Monday at 06:00


def weekdays(opens, hours):
    return tuple((day * DAY + opens * HOUR, day * DAY + (opens + hours) * HOUR) for day in range(5))


EARLY, LATE, ALWAYS = Calendar(weekdays(0, 8)), Calendar(weekdays(8, 8)), Calendar()
WHOLE_WEEKDAYS = Calendar(((0, 4 * DAY + 18 * HOUR), (7 * DAY - 6 * HOUR, 7 * DAY)))
ONE_FOR_BOTH = [[True, True]]

# `ends` are those of all operations in the best plan, or else its last. A shop without a choice has only that plan.
Case = namedtuple("Case", "jobs fields ends has_choice objective", defaults=(False, None))
CASES = {
    "own setup": Case([[{"Mill": 200}, {"Bench": 50}]], {"option_setup": [30, 0]}, [230, 280]),
    "a setup precedes the order's arrival": Case([[{"Saw": 20}, {"Mill": 5}]], {"option_setup": [0, 30]}, [20, 35]),
    "efficiency": Case([[{"New": 60, "Old": 120}]] * 4, {}, 180, True),
    "drying overnight": Case(
        [[{"Paint": 7 * HOUR}, {"Pack": HOUR}]],
        {"wait": [12 * HOUR, 0], "calendars": (EARLY, EARLY)},
        [7 * HOUR, DAY + HOUR],
    ),
    "outside work": Case(
        [[{"Hardening": 3 * DAY}]] * 2,
        {"unlimited": [True], "calendars": (WHOLE_WEEKDAYS,), "release": [3 * DAY + 4 * HOUR] * 2},
        [8 * DAY + 4 * HOUR] * 2,
    ),
    "material for one step": Case(
        [[{"Saw": 60}, {"Mill": 60}]], {"step_release": [0, 2 * DAY + 2 * HOUR]}, [60, 2 * DAY + 3 * HOUR]
    ),
    "assembly": Case(
        {"TOP": [{"Bench": 20}], "C1": [{"Mill": 30}], "C2": [{"Mill": 30}], "X": [{"Mill": 10}]},
        {"arcs": [[1, 0], [2, 0]], "due": {"TOP": 80, "X": 500}, "release": {"C2": 1}},
        [80, 30, 60, 70],
        True,
    ),
    "parallel branches": Case(
        [[{"Saw": 10}, {"Mill": 30}, {"Lathe": 50}, {"Bench": 5}]],
        {"chained": [True, True, False, True], "arcs": [[0, 2], [1, 3]]},
        [10, 40, 60, 65],
    ),
    "transfer batch": Case([[{"Saw": 100}, {"Mill": 200}, {"Pack": 50}]], {"transfer": [0.1, 0.1, 0]}, [100, 210, 215]),
    "a step that may not pause": Case(
        [[{"Saw": 6 * HOUR}, {"Bath": 4 * HOUR}]],
        {"unbroken": [False, True], "calendars": (EARLY, EARLY)},
        [6 * HOUR, DAY + 4 * HOUR],
    ),
    "oven": Case(
        [[{"Oven": run}] for run in (100, 90, 40, 60)], {"family": [0, 0, 0, 1], "batch_size": [2]}, 200, True
    ),
    "twins": Case([[{0: 60}]] * 3, {"machines": 2, "twin_of": [-1, 0]}, 120),
    "one operator, two machines": Case([[{"Mill": 60}], [{"Lathe": 60}]], {"skills": ONE_FOR_BOTH}, 120),
    "an operator for setups only": Case(
        [[{"Mill": 100}], [{"Lathe": 60}]],
        {"option_setup": [20, 30], "attendance": [0, 0], "skills": ONE_FOR_BOTH},
        [120, 110],
        True,
    ),
    "handover": Case(
        [[{"Mill": 20 * HOUR}]], {"skills": [[True], [True]], "operator_calendars": (EARLY, LATE)}, [DAY + 4 * HOUR]
    ),
    "an absent operator": Case(
        [[{"Mill": 2 * HOUR}], [{"Washer": HOUR}]],
        {
            "skills": [[True, False]],
            "calendars": (EARLY, EARLY),
            "operator_calendars": (Calendar(EARLY.shifts, ((-6 * HOUR, 42 * HOUR),)),),
        },
        [2 * DAY + 2 * HOUR, HOUR],
    ),
    "lights out": Case(
        [[{"HMC": 12 * HOUR}], [{"HMC": 2 * HOUR}]],
        {
            "option_setup": [60, 60],
            "due": [13 * HOUR, 4 * DAY],
            "attendance": [0],
            "skills": [[True]],
            "operator_calendars": (EARLY,),
        },
        [13 * HOUR, DAY + 3 * HOUR],
        True,
    ),
    "one Saturday": Case(
        [[{"Mill": 88 * HOUR}]],
        {"calendars": (Calendar(EARLY.shifts, overtime=((5 * DAY, 5 * DAY + 6 * HOUR),)),)},
        [14 * DAY + 2 * HOUR],
    ),
    "a machine that is set up already": Case(
        [[{"Line": 60}]], {"family": [1], "first_family": [0], "setups": [[[0, 90], [10, 0]]]}, [150]
    ),
    "a pinned step": Case([[{"Mill": 60}], [{"Mill": 240}]], {"pin": [120, NO_PIN], "due": [8 * DAY, 240]}, [180, 420]),
    "slack goes to the urgent order": Case(
        {"JUNE": [{"Saw": 470}, {"Mill": 600}], "TODAY": [{"Saw": 60}]},
        {"due": [120 * DAY, 9 * HOUR]},
        [530, 1130, 60],
        True,
        Objective(tardiness=1, margin=DAY),
    ),
    "fewest late orders": Case(
        [[{"M": run}] for run in (10, 100, 100, 100)],
        {"due": [10, 100, 200, 300]},
        [10, 310, 110, 210],
        True,
        "late-orders",
    ),
}
SEARCHES = {"auto": {"iterations": 2000}, "ga": {"method": "ga", "iterations": 5}, "cpsat": {"method": "cpsat"}}
WAYS = SEARCHES | {"policy": {"method": "policy"}, "sampled": {"samples": 3}}
WAYS |= {rule: {"rule": rule} for rule in PRIORITIES if rule not in ("edd", "atc")}
REFUSED = {
    "ga": {"assembly": Trait.BRANCHES, "parallel branches": Trait.BRANCHES, "a pinned step": Trait.PINS},
    "cpsat": {"transfer batch": Trait.TRANSFERS, "oven": Trait.OVENS}
    | dict.fromkeys(("an operator for setups only", "handover", "an absent operator", "lights out"), Trait.OPERATORS),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_method_gives_each_answer_or_refuses_by_name(way):
    if way == "cpsat":
        pytest.importorskip("ortools")
    refused = {}
    for name, case in CASES.items():
        shop = Shop.from_jobs(case.jobs, **case.fields)
        try:
            plan = offshop.solve(shop, objective=case.objective, threads=1, **WAYS[way]).schedule
        except InputError as error:
            refused[name] = next(trait for trait in shop.traits if f"does not handle {trait}" in str(error))
            continue
        if way in SEARCHES or not case.has_choice:
            assert (plan.end.tolist() if isinstance(case.ends, list) else plan.makespan) == case.ends, name
    assert refused == REFUSED.get(way, {})


@pytest.mark.parametrize(
    ("jobs", "fields", "message"),
    [
        ([[{"Bath": 9 * HOUR}]], {"unbroken": [True], "calendars": (EARLY,)}, "may not pause, and machine Bath"),
        ([[{"Saw": 300}, {"Mill": 60}]], {"pin": [NO_PIN, 120]}, "the pin of job 1 step 2 at 120 cannot hold"),
        ([[{"Mill": 60}]] * 2, {"pin": [0, 30]}, "runs the pinned job 1 step 1 until 60"),
        ([[{"Mill": 60}]], {"pin": [600], "calendars": (EARLY,)}, "machine Mill is closed then"),
        ([[{"Mill": 10}]] * 2, {"arcs": [[0, 1], [1, 0]]}, "in a circle"),
        (
            [[{"Mill": 10}]],
            {"skills": [[True]], "calendars": (EARLY,), "operator_calendars": (LATE,)},
            "shares no weekly hours with its operators",
        ),
    ],
)
def test_a_shop_without_any_plan_is_refused_with_the_cause(jobs, fields, message):
    with pytest.raises(InputError, match=message):
        offshop.solve(Shop.from_jobs(jobs, **fields))
