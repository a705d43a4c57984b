"""Finding operators for a few pieces of work among stints that must stay."""

from bisect import bisect_right, insort
from collections.abc import Iterable

import numpy as np

from offshop.past.facts import Stint
from offshop.shop import InputError, Shop


class Roster:
    def __init__(self, shop: Shop, stints: Iterable[Stint] = ()) -> None:
        self._shop, self._versatility = shop, shop.skills.sum(axis=1)
        self._hours = [shop.operator_time(operator) for operator in range(shop.operators)]
        self._booked: list[list[tuple[int, int]]] = [[] for _ in range(shop.operators)]  # end and start, sorted
        self.book(stints)

    def book(self, stints: Iterable[Stint]) -> None:
        for operator, start, end in stints:
            insort(self._booked[operator], (end, start))

    def attend(self, machine: int, time: int, work: int, present: int = -1) -> list[Stint]:
        """Finds, without booking them, the earliest stints for so much work. The operator `present` comes first.

        An operator stays until the work or someone's hours end.
        """
        shop, stints = self._shop, list[Stint]()
        if work and not shop.staffed_time(machine).week_work:
            raise InputError(f"machine {shop.machine_name(machine)} shares no weekly hours with its operators")
        crew = np.flatnonzero(shop.skills[:, machine]).tolist()
        crew.sort(key=lambda operator: (operator != present, self._versatility[operator]))
        while work:
            time, closes = shop.machine_time(machine).next_span(time)
            offers = [offer for operator in crew if (offer := self._offer(operator, time, closes, work))]
            if offers:
                stints.append(min(offers, key=lambda offer: offer[1]))
                work -= stints[-1][2] - stints[-1][1]
            time = stints[-1][2] if offers else closes
        return stints

    def _offer(self, operator: int, time: int, closes: int, work: int) -> Stint | None:
        booked = self._booked[operator]
        while True:
            time, leaves = self._hours[operator].next_span(time)
            if time >= closes:
                return None
            end, later = min(time + work, leaves, closes), bisect_right(booked, time, key=lambda stint: stint[0])
            if later == len(booked) or end <= booked[later][1]:
                return operator, time, end
            time = booked[later][0]
