import pytest

from offshop.studies import runs


@pytest.fixture
def instances(tmp_path):
    """A flexible suite with references and a rigid one without. All policies tie on their shops."""
    folder = tmp_path / "instances"
    for name, text in {
        "flexible/a.fjs": "1 2 1.5\n2 2 1 5 2 5 1 1 6\n",
        "flexible/b.fjs": "1 2 1.5\n2 2 1 5 2 5 1 2 7\n",
        "rigid/c.txt": "2 2\n0 3 1 3\n1 3 0 3\n",
        "bounds.csv": "name,best_known,paper_reference\na,11,10\nb,12,8\n",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def options(tmp_path, instances):
    tiny = {"jobs": 4, "machines": 3, "schedules": 3, "validation_shops": 2, "validate_every": 2}
    return {"out": tmp_path / "out", "instances": instances, "config": tiny, "workers": 1} | {
        "updates": 4,
        "batch": 8,
        "shops": 2,
        "samples": 2,
        "seeds": 2,
        "tune": False,
        "device": "cpu",
    }


@pytest.fixture
def performed(monkeypatch):
    """Stands in for training, and lists the runs. A gap is 10, plus the seed, plus 5 without the delay."""
    listed = []

    def perform(run):
        listed.append(run)
        settings, suites = run.settings, run.tests.suites if run.tests else ()
        gap = 10 + settings["seed"] + 5 * (settings.get("delay") == 1) + len(settings["algorithm"]) - len("cdqac")
        rate = settings.get("actor_rate") or settings.get("critic_rate") or settings["rate"]
        return {
            "best_gap": rate if settings["algorithm"] == "bc" else -rate,
            "greedy": {suite.name: gap for suite in suites},
            "sampled": {suite.name: gap / 2 for suite in suites},
        }

    monkeypatch.setattr(runs.Training, "perform", perform)
    return listed
