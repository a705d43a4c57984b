import runpy
from pathlib import Path

import pytest

from offshop.support.fingerprint import source_fingerprint


@pytest.mark.parametrize("edited", ["offshop/search/tabu.py", "offshop/policies/a.safetensors", "benchmarks/speed.py"])
def test_a_result_is_kept_until_the_source_changes(edited, tmp_path, monkeypatch):
    records = runpy.run_path(Path(__file__).parents[1] / "benchmarks/records.py")["Records"]
    monkeypatch.setitem(records.__init__.__globals__, "ROOT", tmp_path)
    monkeypatch.setitem(records.__init__.__globals__, "PACKAGE", tmp_path / "offshop")
    source = tmp_path / edited
    source.parent.mkdir(parents=True)

    def gap(content, measured):
        source.write_text(content)
        source_fingerprint.cache_clear()
        return records("gaps").get("ta01", lambda: measured)

    assert [gap("old", 1), gap("old", 2), gap("new", 3)] == [1, 1, 3]
