import json

import numpy as np
import pytest
import torch
from dense_dan import DenseDanBody
from shops import random_shop

from offshop.data.collect import collect
from offshop.data.transitions import Process, Transitions, dan_trace
from offshop.dispatch.shop_arrays import floor_of
from offshop.learn.batch import States
from offshop.learn.dan import DanBody
from offshop.policy.dan_features import advance_dan, dan_state, most_rows, new_tables, new_workspace
from offshop.shop import Shop

PUBLISHED = Process("makespan", 0, "job-bound")


@pytest.mark.parametrize("kind", ["fjsp", "jsp"])
def test_features_and_rewards_match_the_published_environment(shared, kind):
    trace = json.loads((shared / "design" / f"dan-trace-{kind}.json").read_text())
    shop = Shop.from_jobs([[{int(m) - 1: p for m, p in step.items()} for step in job] for job in trace["jobs"]])
    floor, state, space, tables = (
        floor_of(shop),
        dan_state(shop),
        new_workspace(shop),
        new_tables(most_rows(shop)),
    )
    choice, decisions = -1, []
    for step in trace["steps"]:
        counts = np.zeros((2, 4), np.int64)
        assert advance_dan(floor, state, (choice, 0.0, 1), space, tables, counts)
        pairs = [[pair["job"] + 1, pair["machine"] + 1] for pair in state.candidates[: counts[1, 0]]]
        assert sorted(pairs) == step["candidates"]
        order = [pairs.index(pair) for pair in step["candidates"]]
        np.testing.assert_allclose(tables.pairs[order, :8], step["pair_features"], atol=1e-4)
        np.testing.assert_allclose(tables.machines[:, :8], step["machine_features"], atol=1e-4)
        now, operation = state.candidates[0]["begin"], np.arange(shop.operations)
        live = (operation >= state.jobs["next"][shop.operation_job]) | (state.placed["end"] > now)
        features = np.zeros((shop.operations, 10))
        features[live] = tables.operations[: counts[1, 1], :10]
        np.testing.assert_allclose(features, step["operation_features"], atol=1e-4)
        choice = pairs.index(step["chosen"])
        decisions.append(state.candidates[choice]["option"])

    replayed = dan_trace(shop, np.array(decisions), PUBLISHED)
    rewards = np.add.reduceat([step["reward"] for step in trace["steps"]], replayed.visits["step"][:-1])
    np.testing.assert_allclose(Transitions.join([replayed]).reward, rewards, atol=1e-4)
    assert replayed.visits["potential"][-1] == trace["makespan"]


def test_the_fast_network_matches_the_dense_one_with_its_gradients():
    data = collect([random_shop(seed, machines=5) for seed in range(12)], schedules=1, window=0)
    transitions = Transitions.join([dan_trace(log.shop, log.decisions[0], PUBLISHED) for log in data.logs])
    states = States.take(transitions, np.arange(len(transitions)), torch.device("cpu"))
    torch.manual_seed(0)
    fast, dense = DanBody(), DenseDanBody()
    dense.load_state_dict(fast.state_dict())
    ours, plain = fast(states), dense(states)
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)

    weights = [torch.randn_like(part) for part in ours]
    for encoded in (ours, plain):
        sum((part * weight).sum() for part, weight in zip(encoded, weights, strict=True)).backward()
    for left, right in zip(fast.parameters(), dense.parameters(), strict=True):
        assert right.grad.abs().max() > 1e-3
        torch.testing.assert_close(left.grad, right.grad, atol=1e-3, rtol=1e-3)
