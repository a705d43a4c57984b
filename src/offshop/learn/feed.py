"""Batches from a dataset of any size. Features are replayed a chunk at a time, on a second thread."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch

from offshop.data.dataset import Dataset
from offshop.data.rewards import with_reward
from offshop.data.transitions import Transitions
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.settings import Settings
from offshop.shop import InputError
from offshop.support.arrays import offsets, owners
from offshop.support.waiting import result_of

# A larger chunk mixes more shops into each batch, and takes more memory. More draws from each need fewer replays.
CHUNK_STATES = 64_000
CHUNK_BYTES = 300 * 2**20
DRAWS_PER_CHUNK = 128_000


class Feed:
    """The source of batches. Each depends on the seed and its update's number alone, so a resumed run sees the same."""

    def __init__(self, data: Dataset, encoder: Encoder, config: Settings, pool: ThreadPoolExecutor) -> None:
        self._data, self._encoder, self._config, self._pool = data, encoder, config, pool
        self._first = offsets([len(log.sources) for log in data.logs])
        self._log = owners(self._first)
        self._updates_per_chunk = max(DRAWS_PER_CHUNK // config.batch, 1)
        self._chunks: dict[int, Future[Transitions]] = {}
        self._whole: Transitions | None = None  # where everything fits one chunk

    def batch(self, number: int, device: torch.device) -> Batch:
        chunk = self._whole or self._chunk((number - 1) // self._updates_per_chunk)
        rng = np.random.default_rng([self._config.seed, number])
        return Batch.take(chunk, rng.integers(len(chunk), size=self._config.batch), device, self._config.discount)

    def _chunk(self, index: int) -> Transitions:
        if index + 1 not in self._chunks:
            needed = (index, index + 1) if (index + 1) * self._updates_per_chunk < self._config.updates else (index,)
            self._chunks = {key: self._chunks.get(key) or self._pool.submit(self._replay, key) for key in needed}
        return result_of(self._chunks[index])

    def _replay(self, index: int) -> Transitions:
        if self._whole:
            return self._whole
        config, traces, states, size = self._config, {}, 0, 0
        for episode in np.random.default_rng([config.seed, index, 1]).permutation(len(self._log)):
            if states >= CHUNK_STATES or size >= CHUNK_BYTES:
                break
            shop = self._log[episode]
            log = self._data.logs[shop]
            trace = self._encoder.trace(log.shop, log.decisions[episode - self._first[shop]], config.process, True)
            traces[episode] = with_reward(trace, config.reward, (config.seed, shop))
            states += len(traces[episode].visits) - 1
            size += sum(table.nbytes for table in trace.tables)
        if states == 0:
            raise InputError("the schedules hold no choice to learn from: every step had one candidate")
        chunk = Transitions.join([traces[episode] for episode in sorted(traces)])
        if len(traces) == len(self._log) and states < CHUNK_STATES and size < CHUNK_BYTES:
            self._whole = chunk
        return chunk
