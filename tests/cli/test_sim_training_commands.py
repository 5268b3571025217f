import json

import pytest

from boundcalc.sim.training import Recipe, Teacher, surface, transfer

QUICK = "evaluations=30 starts=1 --seeds 2"
RECIPE = Recipe(evaluations=30, starts=1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_surface_prints_what_the_python_call_returns(cli, tmp_path):
    run = cli(f"sim surface n=1..5:step=2 m=4,9 ε=1/10 B=7 {QUICK} --json -o out.json --plot p.pdf")
    expected = surface(n=[1, 3, 5], m=[4, 9], eps=0.1, B=7, seeds=2, recipe=RECIPE)
    assert run.status == 0
    assert run.json == expected.to_json() == json.loads((tmp_path / "out.json").read_text())
    assert run.json["m_star"] == {str(row["n"]): row["m"] for row in run.json["rows"]}
    assert [*run.json["m_star"]] == ["1", "3", "5"]
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")


def test_transfer_prints_what_the_python_call_returns(cli):
    run = cli(f"sim transfer --teacher 3-2-1 n=2 m=5 new_m=4 --seed 7 {QUICK}")
    expected = transfer(Teacher(d=3, l=2, k=1), n=2, m=5, new_m=4, seeds=2, seed=7, recipe=RECIPE)
    assert (run.status, run.out) == (0, f"{expected}\n")


def test_own_tasks_come_from_a_csv_file(cli, tmp_path):
    rows = [f"{task},{x % 2},{x}" for task in "ab" for x in range(8)]
    (tmp_path / "t.csv").write_text("\n".join(["site,odd,x", *rows]))
    run = cli(f"sim surface --csv t.csv --target-column odd --held-out 0.5 {QUICK} --json")
    settings = run.json["settings"]
    assert (settings["n"], settings["m"], settings["d"]) == ([1, 2], [1, 2, 3, 4], 1)
    assert settings["environment"]["target"] == "odd"


def test_a_checkpoint_serves_other_bounds_but_not_other_training(cli):
    command = f"sim surface n=2 m=4 {QUICK} --checkpoint run.json"
    assert cli(command).status == cli(f"{command} eps=0.2").status == 0
    refused = cli(f"{command} k=3")
    assert refused.status == 2
    assert "k = 4, not 3" in refused.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("surface --seeds 0", "seeds must be a whole number from 1"),
        ("surface --seeds 5000", "limit of 1,000"),
        ("surface seeds=3", "Write --seeds 3"),
        ("surface decai=0", "Did you mean decay"),
        ("surface n=0,1", "n must be a whole number from 1"),
        ("surface m=-1e5000", "m must be a whole number from 1"),
        ("surface m=1e-5000", "whole number"),
        ("surface n=1.5", "whole number"),
        ("surface n=", "no values"),
        ("surface m=1,11,...,21", "step=4"),
        ("surface decay=some", "must be a number"),
        ("surface m=1..1000", "more than 200 values"),
        ("surface n=1..200 m=1..200", "runs are past the limit"),
        ("surface n=1000 m=100000", "fewer tasks"),
        ("surface delta=5", "delta must lie in (0, 1)"),
        ("surface goal=nan", "goal must be a number"),
        ("surface eps=0.1 epsilon=0.2", "given twice"),
        ("surface --control unshard", "Did you mean unshared"),
        ("surface --jobs 0", "-1 for every core"),
        ("surface --scheduler nowhere", "tcp://HOST:PORT"),
        ("surface --scheduler nowhere --jobs 2", "Give one"),
        ("surface --teacher 10", "10-4-2"),
        ("surface --held-out 0.5", "Add --csv"),
        ("surface --csv none.csv", "cannot read none.csv"),
        ("surface --csv a.csv -o a.csv", "named twice"),
        ("surface --plot figure.gif", "plot format"),
        ("surface -o missing/out.json", "folder is missing"),
        ("surface --checkpoint .", "is a folder"),
        ("transfer new_m=0", "new_m must be a whole number from 1"),
        ("transfer eps=0.1", "no value named 'eps'"),
    ],
)
def test_bad_input_gets_one_line_before_any_training(words, message, cli, tmp_path):
    run = cli(f"sim {words}")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err
    assert not [*tmp_path.iterdir()]
