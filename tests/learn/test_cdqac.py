"""CDQAC's update, step by step."""

import copy

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from offshop.learn.configuring import configure


def weights(network):
    return parameters_to_vector(network.parameters()).detach().clone()


def by_state(states, values, axis=0):
    return np.split(values.detach().numpy(), states.pairs.first[1:-1].numpy(), axis)


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum()


@pytest.mark.parametrize("encoder", ["compact", "dan"])
def test_the_target_averages_the_lower_heads_quantiles_with_the_actors_probabilities(learner, encoder):
    cdqac, batch = learner(encoder=encoder)
    for number in (1, 2):  # so that the target differs from the critic
        cdqac.update(batch, number)
    following = batch.next_states
    # Level the heads, so that each is the lower one for some candidates.
    first, second = cdqac.target.q(following)
    cdqac.target.values[0].layers[-1].bias += (second - first).mean()

    expected, lower_heads = [], set()
    logits, quantiles = by_state(following, cdqac.actor.logits(following)), cdqac.target(following)
    for state, heads in enumerate(by_state(following, quantiles, axis=1)):
        lower = heads.mean(-1).argmin(0)
        lower_heads |= set(lower)
        mixture = softmax(logits[state]) @ heads[lower, range(len(lower))]
        expected.append(batch.reward[state].item() + batch.goes_on[state].item() * mixture)
    assert lower_heads == {0, 1} and (batch.goes_on == 0).sum() == 3
    np.testing.assert_allclose(cdqac.target_quantiles(batch), expected, atol=1e-5)


def test_the_actor_maximises_the_updated_lower_q_and_its_entropy(learner):
    cdqac, batch = learner(delay=1, entropy=0.3)
    states = batch.states
    policies = [softmax(logits) for logits in by_state(states, cdqac.actor.logits(states))]
    loss = cdqac.update(batch, 1)["actor_loss"]
    lower = by_state(states, cdqac.critic.q(states).amin(0))
    gains = [policy @ (q - 0.3 * np.log(policy)) for policy, q in zip(policies, lower, strict=True)]
    assert loss.item() == pytest.approx(-np.mean(gains), abs=1e-5)


@pytest.mark.parametrize("delay", [1, 3, 4])
def test_the_actor_changes_on_every_eta_th_update_only_and_the_target_on_each(learner, delay):
    cdqac, batch = learner(delay=delay, target_rate=0.25)
    for number in range(1, 9):
        actor, critic, target = map(weights, (cdqac.actor, cdqac.critic, cdqac.target))
        cdqac.update(batch, number)
        assert (not actor.equal(weights(cdqac.actor))) == (number % delay == 0)
        assert not critic.equal(weights(cdqac.critic))
        torch.testing.assert_close(weights(cdqac.target), 0.75 * target + 0.25 * weights(cdqac.critic))


@pytest.mark.parametrize("dueling", [True, False])
def test_with_dueling_the_mean_over_candidates_is_the_states_value(learner, dueling):
    cdqac, batch = learner(dueling=dueling)
    state, pairs = cdqac.critic.body(batch.states)
    for head, quantiles in enumerate(cdqac.critic(batch.states)):
        if dueling:
            torch.testing.assert_close(batch.states.pairs.mean(quantiles), cdqac.critic.values[head](state))
        else:
            torch.testing.assert_close(quantiles, cdqac.critic.advantages[head](pairs))


@pytest.mark.parametrize("quantiles", [1, 64])
def test_the_number_of_quantiles_reaches_critic_and_target(learner, quantiles):
    cdqac, batch = learner(quantiles=quantiles)
    assert cdqac.critic(batch.states).shape == (2, len(batch.states.pairs.values), quantiles)
    assert cdqac.target_quantiles(batch).shape == (len(batch.action), quantiles)


@pytest.mark.parametrize("alpha", [0, 0.7])
def test_the_critic_minimises_its_error_plus_alpha_times_the_penalty(learner, alpha):
    cdqac, batch = learner(conservatism=alpha)
    minimised, before = [], copy.deepcopy(cdqac.critic)
    cdqac.critic_optimiser.minimise = minimised.append
    error = cdqac.update(batch, 1)["critic_loss"].item()
    penalties = [
        (np.log(np.exp(q).sum(-1)) - q[:, action]).sum()
        for q, action in zip(by_state(batch.states, before.q(batch.states), 1), batch.action, strict=True)
    ]
    assert minimised[0].item() == pytest.approx(error + alpha * np.mean(penalties), rel=1e-5)


def test_the_paper_preset_has_the_published_settings():
    published = {"encoder": "dan", "window": 0, "updates": 200_000, "batch": 256, "decay": False}
    published |= {"critic_rate": 2e-4, "actor_rate": 2e-5, "target_rate": 0.005, "entropy": 0.001}
    published |= {"delay": 4, "conservatism": 0.05, "quantiles": 64, "dueling": True, "validate_every": 1000}
    published |= {"generator": "sd1", "jobs": 10, "machines": 5, "shops": 500, "schedules": 100}
    assert configure({"preset": "paper"}, {}).model_dump(include=set(published)) == published
