import numpy as np
import pytest
import torch

import offshop
from offshop.data.transitions import Transitions
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.batch import Batch
from offshop.learn.configuring import configure
from offshop.learn.encoders import ENCODERS


@pytest.fixture(scope="session")
def data():
    """Few jobs on many unrelated machines: a random machine is costly, and a good one easy to learn."""
    return offshop.collect(generator="sd2", jobs=3, machines=5, count=40, schedules=30, window=0, workers=1)


@pytest.fixture
def brief():
    return {
        "updates": 12,
        "batch": 16,
        "validate_every": 4,
        "validation_shops": 4,
        "window": 0,
        "device": "cpu",
    }


@pytest.fixture
def learner(data):
    """Makes an algorithm and a batch that holds every state of three episodes."""

    def make(**settings):
        config = configure(settings | {"window": 0}, {})
        encoder = ENCODERS[config.encoder]
        traces = [encoder.trace(log.shop, log.decisions[0], config.process, True) for log in data.logs[:3]]
        transitions = Transitions.join(traces)
        torch.manual_seed(0)
        batch = Batch.take(transitions, np.arange(len(transitions)), torch.device("cpu"))
        return ALGORITHMS[config.algorithm](config, encoder), batch

    return make
