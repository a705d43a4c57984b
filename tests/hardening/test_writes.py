"""Writes that the operating system stops part of the way, by an error as on a full disk, or by a kill."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAN = f"offshop.solve({str(EXAMPLES / 'plant')!r}, rule='atc').schedule"
# Each: what is made ready, and the write that is then stopped.
WRITES = {
    **{suffix: (PLAN, f"made.save('out/plan.{suffix}')") for suffix in ("csv", "json", "xlsx", "html")},
    "policy": ("offshop.Policy.load('offline')", "made.save('out/policy')"),
    "dataset": ("offshop.collect(count=3, workers=1)", "made.save('out/data')"),
    "tables": (f"offshop.read({str(EXAMPLES / 'plant')!r})", "offshop.formats.write_tables(made, 'out')"),
    "history": (repr(str(EXAMPLES / "log.csv")), "offshop.history(made, out='out', random=0)"),
}
# The earlier files are dated 1970, so that any that is replaced shows. The limit lets all but the largest through.
SCRIPT = """
import os, resource, signal
from pathlib import Path
import offshop

made = {make}
{write}
files = [path for path in Path("out").rglob("*") if path.is_file()]
limit = max(path.stat().st_size for path in files) // 2
for path in files:
    os.utime(path, (0, 0))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
try:
    {write}
except offshop.InputError as error:
    print(error, flush=True)
    assert sorted(files) == sorted(path for path in Path("out").rglob("*") if path.is_file())
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    {write}
"""


@pytest.mark.parametrize("name", WRITES)
def test_a_stopped_write_names_its_file_and_leaves_every_earlier_one_whole(tmp_path, name):
    make, write = WRITES[name]
    script = SCRIPT.format(make=make, write=write)
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == -signal.SIGXFSZ, run.stderr
    assert run.stdout.startswith("cannot write out/")
    visible = [path for path in (tmp_path / "out").rglob("[!.]*") if path.is_file()]
    assert {path.stat().st_mtime for path in visible} == {0}
