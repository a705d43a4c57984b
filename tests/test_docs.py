"""Runs the examples of the README and the guides, with training cut short."""

import re
import shlex
from pathlib import Path

import pytest

import offshop
from offshop.cli import run

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/planning.md", "docs/solving.md", "docs/search.md", "docs/training.md"]
BRIEF = {"updates": 4, "shops": 4, "validation_shops": 2}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    train = offshop.train
    monkeypatch.setattr(offshop, "train", lambda *data, **settings: train(*data, **settings | BRIEF), raising=False)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        for line in re.findall(r"^offshop (.*)", code, re.MULTILINE):
            assert run(shlex.split(line, comments=True)) == 0, capsys.readouterr().err


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
