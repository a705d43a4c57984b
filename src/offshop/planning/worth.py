"""What one more hour of each machine and skill would save, going by the prices of their time."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.costs import costs_of
from offshop.dispatch.rules import latest_start
from offshop.formats.text import listing
from offshop.past import remainder
from offshop.report.page import write_page
from offshop.search.prices.pricing import Assumptions, Pricer, dispatch_by_target
from offshop.shop import NO_PIN, Objective, Schedule, Shop, Status
from offshop.support.files import PathLike

SWEEPS = 60
MOST_OPTIONS = 200_000  # beyond, pricing would take longer than anyone waits for a description
UNDATED_SHARE = 0.25  # of the plan counts as the near future, where a dated plant has its first week


class Worth(NamedTuple):
    kind: str  # machine or skill
    name: str  # of the machines
    saves: float  # hours of weighted lateness, for one more hour in the near future


def worth_of_an_hour(shop: Shop) -> list[Worth]:
    """Ranks the machines and the skills, the dearest first. A shop without due dates, or a huge one, gets none."""
    if not shop.has_due_dates or shop.options > MOST_OPTIONS:
        return []
    shop = shop.with_options(np.arange(shop.options), pin=()).pooled() if (shop.pin != NO_PIN).any() else shop.pooled()
    plan = dispatch_by_target(shop, latest_start(shop)[shop.first_option[:-1]])
    pricer = Pricer(plan, costs_of(Objective(tardiness=1), shop), Assumptions(), seed=0)
    pricer.settle(SWEEPS, lambda: False)
    first = plan.setup_start.min()
    last = first + (shop.clock.week if shop.clock.origin else UNDATED_SHARE * (plan.makespan - first))
    is_near = (pricer.edges[1:] > first) & (pricer.edges[:-1] <= min(last, plan.makespan))
    hours = pricer.market.capacity * is_near
    price = pricer.scale * (pricer.price * hours).sum(axis=1) / np.maximum(hours.sum(axis=1), 1e-9)

    # A resource's price is for an hour of all of its stations or operators.
    uses, found, skills = pricer.market.uses, [], dict[bytes, tuple[list[int], float]]()
    for machine in np.unique(uses["machine"]).tolist():
        twins, own = np.flatnonzero(shop.pool == machine).tolist(), uses[uses["machine"] == machine]
        found.append(Worth("machine", _named(shop, twins), price[machine] / len(twins)))
        if len(crews := own[own["resource"] >= shop.machines]):
            each = crews["share"] / crews["share"].max() / shop.skills[:, machine].sum()
            skills.setdefault(shop.skills[:, machine].tobytes(), ([], price[crews["resource"]] @ each))[0].extend(twins)
    found += [Worth("skill", _named(shop, machines), saves) for machines, saves in skills.values()]
    return sorted((one._replace(saves=round(float(one.saves), 2)) for one in found), key=lambda one: -one.saves)


def _named(shop: Shop, machines: list[int]) -> str:
    return listing([*dict.fromkeys(map(shop.machine_name, sorted(machines)))], most=4)


def write_ranked_page(schedule: Schedule, path: PathLike) -> None:
    """Writes a plan's page with, if any order is late, the worth of an hour for the work that has not begun."""
    begun, worth = schedule.has_status(Status.RUNNING, Status.DONE), []
    if (schedule.machine >= 0).all() and schedule.tardiness and not begun.all():
        now = max(int(schedule.setup_start[~begun].min()), 0)
        worth = worth_of_an_hour(remainder(schedule, begun, now).shop if begun.any() else schedule.shop)
    write_page(schedule, path, [one for one in worth if one.saves])
