import math

import pytest

NETWORK = "--family threshold d=10 l=6 k=3 n=21"
PROJECT = """
format = "boundcalc-project"
version = 1

[variables.n]
meaning = "tasks"

[families.stumps]
definitions = { logC_n = "(p + 2*n)*log(3/r)" }

[bounds.mine]
requires = "m >= (2 + p/n)/eps^2"
concludes = "er_P <= emp_z + eps"
"""


def test_json_has_the_fixed_keys(cli):
    data = cli(f"plan {NETWORK} eps=0.1 delta=0.05 --json").json
    assert (data["upper"]["m"], data["lower"]["m"]) == ("2183", "106")
    routes = cli("plan d_H=9 n=21 eps=0.01 delta=0.01 --json").json["routes"]
    solved = cli("solve thm14 --repaired --for m d_H=9 n=21 eps=0.01 delta=0.01 --json")
    assert [r["m"] for r in routes if r["route"] == "thm14"] == [solved.json["answer"]["m"]]


def test_a_projects_family_and_bound_are_routes(cli, tmp_path):
    (tmp_path / "p.toml").write_text(PROJECT)
    command = (
        f"plan --project {tmp_path}/p.toml --family stumps p=40 n=10 eps=0.1 delta=0.05 --json"
    )
    data = cli(command).json
    figures = {route["route"]: route["m"] for route in data["routes"]}
    assert (data["upper"]["m"], data["upper"]["origin"]) == ("600", "yours")
    assert int(figures["thm4"]) == math.ceil(640 * (60 * math.log(480) + math.log(80)))
    assert data["floor"]["m"] == "201"


def test_trade_offs(cli):
    # By hand: with m = 1, 2, 3 the least n is 100, 71, 58, at costs 400, 355, 348; m = 4 gives 350.
    design = cli("plan 'm >= 1e4/n^2' --task-cost 3 --json").json["upper"]
    assert (design["n"], design["m"], design["cost"]) == ("58", "3", "348")
    best = cli("plan 'eps >= 1/n + 1/m' --budget 100 --json").json["upper"]
    assert (best["n"], best["m"], best["eps"]) == ("10", "10", "0.2")
    corners = cli("plan 'm >= 6/n' --frontier --json").json["frontier"]
    assert [(c["n"], c["m"]) for c in corners] == [("1", "6"), ("2", "3"), ("3", "2"), ("6", "1")]


def test_exit_statuses(cli):
    assert cli("plan logPi=n*m n=3 eps=0.1 delta=0.05").status == 1
    assert cli("plan 'm >= 1e18/n' --task-cost 0 --timeout 0.05").status == 3


@pytest.mark.parametrize(
    "words",
    [
        "",
        "thm4 n=3",
        "--family nope",
        "'m >= 6/n' --frontier --budget 5",
        "'m >= 6/n' --frontier --max-tasks x",
        "'m >= 6/n' --frontier --corners 1",
        "'eps >= 6/n/m' --budget 5 eps=0.1",
        "'m >= 6/n' --task-cost abc",
    ],
)
def test_bad_input_is_one_line(cli, words):
    run = cli(f"plan {words}")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


def test_a_table_for_a_paper_marks_our_results_once(cli):
    table = cli("plan --family linear k=3 n=21 eps=0.1 delta=0.05 --latex").out
    assert table.count("own result") == 1
    assert r"Gap bound{\dag}" in table
    assert "lower bound" in table
