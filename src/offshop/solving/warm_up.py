"""Compiles or loads the kernels that a run will need, so that its time limit is not spent on that."""

from dataclasses import replace
from functools import cache

import numpy as np

from offshop.dispatch.just_in_time import held_back
from offshop.policy.policy import Policy
from offshop.search.improving import Search, search_for
from offshop.search.prices.bound import price_bound
from offshop.shop import BASIC_TRAITS, Objective, Shop
from offshop.solving import auto, methods  # noqa: F401 (auto is loaded ahead of the clock too)
from offshop.solving.proposing import greedy
from offshop.solving.request import Request
from offshop.support.budget import spending

TINY = Shop.from_jobs([[{0: 2}, {1: 1}], [{0: 1, 1: 2}], [{1: 2}, {0: 3}]], due=[1, 1, 1])
TINY_WITH_EXTRAS = replace(TINY, wait=np.array([1, 0, 0, 0, 0]))


def load_kernels(request: Request, method: str, just_in_time: bool) -> None:
    shop, objective = request.shop, request.objective
    tiny = TINY if shop.traits <= BASIC_TRAITS else TINY_WITH_EXTRAS
    search = search_for(shop, objective) if method == "auto" else None
    _run_on(tiny, Objective.of(tiny, objective.criterion(shop)), method, search, just_in_time)
    if request.policy and request.policy.encoder != "compact":
        greedy(Request(TINY, Objective(makespan=1)), request.policy)


@cache
def _run_on(tiny: Shop, objective: Objective, method: str, search: Search | None, just_in_time: bool) -> None:
    with spending(1, iterations=2) as budget:
        request = Request(tiny, objective, policy=Policy.shipped("offline"))
        start = methods.rule(request, budget).schedule
        if method in ("auto", "policy"):
            methods.policy(request, budget)
        if method == "ga":
            methods.ga(request, budget)
        if search:
            search.improve([start], objective, 0, budget, 0)
            price_bound(start, objective, 0.01, budget.out_of_time)
    if just_in_time:
        held_back(start, objective)
