"""A history as training data."""

import numpy as np

from offshop.data.collect import collect
from offshop.data.dataset import Dataset, Log
from offshop.dispatch.timing import decisions_in_time_order
from offshop.logs.episodes import TRAINING, episodes
from offshop.logs.model import Model
from offshop.support.progress import Progress, silent

RANDOM = 8  # schedules beside each of the plant's, by default


def own_schedules(model: Model) -> Dataset:
    logs = [
        Log(plant.shop, decisions_in_time_order(plant).astype(np.int32)[None], ("plant",))
        for plant, *_ in episodes(model, TRAINING)
    ]
    return Dataset(logs, "tardiness", {"history": model.measure, "sources": {"plant": 1}})


def with_random(own: Dataset, schedules: int, seed: int, progress: Progress = silent) -> Dataset:
    """Adds random schedules of the same shops, which show the critic choices that the plant never made."""
    if not schedules:
        return own
    drawn = collect(own.shops, schedules=schedules, seed=seed, workers=1, progress=progress)
    logs = [
        Log(log.shop, np.concatenate((log.decisions, more.decisions)), log.sources + more.sources)
        for log, more in zip(own.logs, drawn.logs, strict=True)
    ]
    return Dataset(logs, own.objective, own.origin | {"sources": {"plant": 1, "random": schedules}, "seed": seed})
