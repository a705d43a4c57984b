import re
from pathlib import Path
from unittest.mock import patch

import pytest

from offshop.data.statistics import describe_dataset
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.encoders import ENCODERS


def test_the_page_on_extending_runs_and_its_examples_learn():
    pytest.importorskip("gymnasium")
    page, names = Path(__file__).parents[2] / "docs" / "extending.md", {"__name__": __name__}
    with patch.dict(ALGORITHMS), patch.dict(ENCODERS):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), names)
    assert names["policy"].training["settings"]["algorithm"] == "sarsa"
    assert names["relative"].encoder == "relative"
    random_gap = describe_dataset(names["data"])["sources"]["random"]["gap"]
    for name in ("policy", "relative"):
        assert names[name].training["final_gap"] < 0.6 * random_gap
