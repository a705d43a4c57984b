import numpy as np
import pytest

import offshop
from offshop.data.transitions import Process, Transitions, compact_trace, sampled_traces
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_of
from offshop.policy.episodes import policy_dispatcher


@pytest.mark.parametrize(
    ("name", "kind", "potential"), [("offline", "sd1", "shop-bound"), ("plant", "plant", "tardiness")]
)
def test_a_taped_episode_is_a_sampled_one_without_its_sure_choices(name, kind, potential):
    policy, shop = offshop.Policy.load(name), offshop.generate(kind, 15, 5)[0]
    process = Process(policy.objective, policy.window, potential)
    (taped,) = sampled_traces(policy, shop, 1, process, stream(3))
    whole = compact_trace(shop, decisions_of(policy_dispatcher(shop, policy, 1.0).run(stream(3))), process, False)
    kept = np.isin(whole.visits["step"][:-1], taped.visits["step"][:-1])
    assert kept[0] and 3 < kept.sum() == len(taped.visits) - 1 < len(kept)

    short, full = Transitions.join([taped]), Transitions.join([whole])
    chosen, all_chosen = (each.tables[0][each.first_row[0][:-1] + each.action] for each in (short, full))
    np.testing.assert_allclose(chosen, all_chosen[kept], atol=1e-5)
    assert short.reward.sum() == pytest.approx(full.reward.sum())
