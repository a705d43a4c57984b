"""Times an update at the published settings, batch assembly included, beside the dense DAN of the tests."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from offshop.data.collect import collect
from offshop.learn.algorithms import Cdqac
from offshop.learn.configuring import configure
from offshop.learn.encoders import ENCODERS
from offshop.learn.feed import Feed

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from dense_dan import DenseDanBody

config, fast = configure({"preset": "paper"}, {}), ENCODERS["dan"]
dense = fast._replace(actor_body=lambda _: DenseDanBody(), critic_body=lambda _: DenseDanBody())
data = collect(generator="sd1", jobs=10, machines=5, count=50, schedules=10, window=0)
with ThreadPoolExecutor(1) as pool:
    feed = Feed(data, fast, config, pool)
    for threads in map(int, sys.argv[1:] or "12"):
        torch.set_num_threads(threads)
        for name, encoder in (("fast", fast), ("dense", dense)):
            algorithm, times = Cdqac(config, encoder), []
            for number in range(1, 25):
                began = time.perf_counter()
                algorithm.update(feed.batch(number, torch.device("cpu")), number)
                times.append(time.perf_counter() - began)
            print(f"{name}, {threads} threads: {1000 * np.mean(times[4:]):.1f} ms an update")
