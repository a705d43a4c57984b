import json

import pytest

from offshop.cli import COMMANDS, run


@pytest.fixture
def offshop(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        found = run(line.split())
        out, error = capsys.readouterr()
        assert found == status, error
        return json.loads(out) if "--json" in line else error if status == 2 else out

    return command


def test_a_saved_plan_passes_check_and_a_tampered_one_does_not(offshop, tmp_path):
    figures = offshop("solve ta01 --iterations 2000 --out plan.csv --out plan.json --out plan.html --json")
    assert figures["makespan"] == figures["stages"]["search"] >= figures["lower_bound"]
    assert offshop("check ta01 plan.csv") == offshop("check ta01 plan.json") == "feasible\n"
    header, _, *rows = (tmp_path / "plan.csv").read_text().splitlines()
    (tmp_path / "plan.csv").write_text("\n".join([header, *rows]))
    assert [found["kind"] for found in offshop("check ta01 plan.csv --json", status=1)["violations"]] == ["missing"]


def test_collect_train_inspect_and_solve_fit_together(offshop, tmp_path):
    offshop(
        "collect --generator jsp --jobs 5 --machines 3 --count 4 --source random:3 --source rules:1 --out d.parquet"
    )
    assert offshop("inspect d.parquet --json")["shops"] == 4
    offshop("train d.parquet --out p.safetensors --updates 8 --set validation_shops=2 --set hidden=[8]")
    assert offshop("inspect p.safetensors --json")["settings"]["hidden"] == [8]
    assert json.loads((tmp_path / "p.safetensors.jsonl").read_text())["update"] == 8
    assert offshop("solve ta01 --method policy --policy p.safetensors --json")["policy"] == "p.safetensors"


def test_a_plan_that_idles_a_machine_is_training_data(offshop, tmp_path):
    from offshop import Dataset
    from offshop.dispatch.timing import timed

    (tmp_path / "shop.jsp").write_text("2 2\n0 5 1 1\n1 2 0 1\n")
    # Machine 1 waits for job 1 although job 2 is there, and everything starts later than it could.
    (tmp_path / "plan.csv").write_text("job,step,machine,start,end\n1,1,0,3,8\n1,2,1,10,11\n2,1,1,12,14\n2,2,0,20,21\n")
    offshop("collect shop.jsp --plan plan.csv --out d.parquet")
    (log,) = Dataset.load(tmp_path / "d.parquet").logs
    assert log.sources == ("plan",)
    assert timed(log.shop, log.decisions[0]).start.tolist() == [0, 5, 6, 8]
    offshop("train d.parquet --out p.safetensors --updates 4 --set validation_shops=2")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("", "line 1"),
        ("2 2\n0 1 1 2\n0 1", "line 3"),
        ("1 1\n0 -4\n", "line 2"),
        ("1 1\n7 4\n", "line 2"),
        ("999999999 999999999\n", "line 1"),
    ],
)
def test_a_bad_instance_gets_one_message_with_its_file_and_line(offshop, tmp_path, text, place):
    (tmp_path / "bad.txt").write_text(text)
    (message,) = offshop("solve bad.txt", status=2).splitlines()
    assert "bad.txt" in message
    assert place in message


@pytest.mark.parametrize(
    "line",
    [
        "solve",
        "solve ta01 --time soon",
        "solve ta01 --column x",
        "train --out p --set bach=1",
        "plan ta01",
        "inspect nothing",
    ],
)
def test_bad_usage_exits_with_2_and_no_traceback(offshop, line):
    assert offshop(line, status=2).startswith("error: ")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(offshop, command):
    assert "--json" in offshop(f"{command} --help")


@pytest.mark.parametrize(
    "line",
    [
        "solve plant/operations.csv --out plant/operations.csv",
        "solve plant --out plant/operations.csv",
        "replan plant plan.csv --now 0 --out plant/operations.csv",
        "collect plant --out plant/operations.csv",
        "train --config plant/operations.csv --out plant/operations.csv",
    ],
)
def test_no_command_writes_over_its_input(offshop, tmp_path, line):
    (tmp_path / "plant").mkdir()
    table, text = tmp_path / "plant" / "operations.csv", "job,step,machine,duration\nA,1,M,2\n"
    table.write_text(text)
    assert "would replace the input" in offshop(line, status=2)
    assert table.read_text() == text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("collect ta01 --out d --count 7", "count is for generated shops"),
        ("collect --out d --format jsp", "format is for given shops"),
        ("collect --out d --source random:2 --source random:3", "given twice"),
        ("collect --out d --source ,", "unknown source"),
        ("bench ta01 --method mwkr:3", "unknown method"),
        ("bench ta01 --method mwkr --policy offline", "takes policy"),
        ("bench ta01 --method mwkr --method auto:-1", "time must be"),
        ("inspect offline --format jsp", "for shops only"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(offshop, line, cause):
    assert cause in offshop(line, status=2)
