import os
import subprocess
import sys

import pytest

from offshop.cli import COMMANDS, run
from offshop.cli.display import progress_bar
from offshop.cli.terminal import printable_output

HOSTILE = "A\x1b]0;title\x07\x9b2J\u202eB"


def check_arguments(folder, job):
    """Of a check that names the job as missing from the plan."""
    (folder / "shop.csv").write_text(f"job,step,machine,duration\n{job},1,M,5\nB,1,M,5\n", "utf-8-sig")
    (folder / "plan.csv").write_text("job,step,machine,start,end\nB,1,M,0,5\n")
    return ["check", str(folder / "shop.csv"), str(folder / "plan.csv")]


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    command = [sys.executable, "-m", "offshop", *check_arguments(tmp_path, "Łódź")]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1 and "Łódź" in done.stdout.decode(), done.stderr


@pytest.mark.parametrize("place", ["result", "error", "usage"])
def test_escapes_in_names_do_not_reach_the_terminal(tmp_path, capsys, place):
    lines = {"result": check_arguments(tmp_path, HOSTILE), "error": ["check", "ta01", HOSTILE], "usage": [HOSTILE]}
    assert run(lines[place])
    printed = "".join(capsys.readouterr())
    assert "title" in printed and not set(printed) & set("\x1b\x07\x9b\u202e")


def test_the_progress_bar_is_drawn_but_takes_names_as_text(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with printable_output(), progress_bar() as progress:
        progress(f"[/b]{HOSTILE}", 1, 2, "")
    drawn = capsys.readouterr().err
    assert "\x1b[" in drawn and r"[/b]A\x1b]0;" in drawn and "\x1b]" not in drawn


def test_help_says_what_each_command_does_and_imports_none():
    script = "import sys, offshop.cli; offshop.cli.run(['--help']); print(*sys.modules)"
    env = os.environ | {"COLUMNS": "120"}
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env).stdout
    assert all(summary in printed for summary in COMMANDS.values())
    assert not {"numpy", *(f"offshop.cli.{name}" for name in COMMANDS)} & set(printed.split())
