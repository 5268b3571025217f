"""What new users type before reading the manual: it works, or the error names the fix."""

import csv
import json
from pathlib import Path

import pytest
import sympy

import boundcalc as bc
from boundcalc.sim import training

COR13 = "cor13 --for m d_H=20 eps=0.1 delta=0.05"
FINITE = "spaces=10 size=10 eps=0.1 delta=0.05"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (f"solve {COR13} --n 10", "as n=10"),
        ("eval x --eps=0.1", "as eps=0.1"),
        (f"solve {COR13} n=10 --sort up", "See boundcalc solve --help"),
        (f"solve {COR13} --famly finite", "Did you mean --family?"),
        (f"solve thm2 --for n family=finite {FINITE}", "Write --family finite"),
        (f"plan family=finite n=2 {FINITE}", "Write --family finite"),
        (f"plan finite n=2 {FINITE}", "Write --family finite"),
        (f"plan thm2 --family finite {FINITE}", "use solve"),
        ("plan", "Try: boundcalc plan --family"),
        ("solve thm2 --for n --family finite --family sigmoid", "--family is given twice"),
        ("show thm13", "Did you mean cor13?"),
        ("show 49", "Did you mean eq49?"),
        ("show thm99", "See boundcalc list"),
        ("show threshold", "--family threshold"),
        (f"table {COR13} n=1,5,21", "put --vary before each list"),
        (f"solve {COR13} n=1..10", "put --vary before each list"),
        (f"solve {COR13} n=1,500", "without commas"),
        ("eval x x=0,05", "decimals with a point"),
        (f"table {COR13} --vary n=10-1", "Write 10..1 for the range"),
        ("eval 'x >= 0 for all x'", "--where"),
        ("sim growth --csv a.csv", "Did you mean --points?"),
        ("sim surface --points a.csv", "Did you mean --csv?"),
        ("sim surface -o a.png", ".json, .csv, .tex or .md"),
        ("derive thm4 --format latex", "Did you mean --latex?"),
        ("derive thm4 -o a.pdf", ".txt, .json, .tex or .md"),
        ("audit thm3 -o a.md", ".txt, .json or .tex"),
        ("eval 1 -o a.tex", ".txt or .json"),
        (f"plan --family finite n=2 {FINITE} -o a.csv", "--frontier"),
        ("eval 'lg(8)'", "log2 or log10"),
        ("eval 'zeta(3)'", "no function zeta"),
        ("eval '(em/d)^d' m=10 d=2", "write e*m"),
        ("solve 'm >= 100*log(m) (12)' --for m", "an equation's number"),
        ("solve 'm >= 3' \u2013for m", "Type two hyphens: --for"),
        ("table plan --vary n=1,2", "plot plan"),
        ("build -o a.txt", "there is no option -o"),
    ],
)
def test_the_error_names_the_fix(cli, command, advice):
    run = cli(command)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert advice in run.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("guess", "documented"),
    [
        ("show Theorem 2", "show thm2"),
        ("eval a+b a=1, b=2", "eval a+b a=1 b=2"),
        ("solve 'n*m >= 6' --for n --for m", "solve 'n*m >= 6' --for n,m"),
        ("table 2*n --vary n=1,2 --latex", "table 2*n --vary n=1,2 --format latex"),
        ("eval '√\ufe02(4)'", "eval '√(4)'"),
        ("eval 'log2 (8)'", "eval 'log2(8)'"),
        ("help solve", "solve --help"),
        ("help sim growth", "sim growth --help"),
        ("help", "--help"),
        ("plan 'm >= 6/n' --frontier --repaired", "plan 'm >= 6/n' --frontier"),
    ],
)
def test_a_guess_does_what_the_documented_form_does(cli, guess, documented):
    run = cli(guess)
    assert run.status == 0
    assert run == cli(documented)


def test_the_overview_of_sim_lists_only_simulations(cli):
    assert "sim growth" in cli("sim").out
    assert "simplify" not in cli("sim").out
    assert "solve" in cli("--json").json["commands"]


@pytest.mark.parametrize(
    "command",
    [
        "solve 'm >= 3' --for m",
        "eval 1/4",
        "show thm3",
        "list",
        "simplify x",
        "plan m>=6/n --frontier",
    ],
)
def test_a_file_holds_what_its_ending_says(cli, command):
    assert cli(f"{command} -o a.json").out == "Wrote a.json.\n"
    assert json.loads(Path("a.json").read_text()) == cli(f"{command} --json").json
    cli(f"{command} -o a.txt --json")
    assert Path("a.txt").read_text(encoding="utf-8") == cli(command).out


def test_latex_goes_to_a_tex_file_even_with_json(cli):
    assert cli("show thm3 -o a.tex --json").json["id"] == "thm3"
    assert Path("a.tex").read_text().partition("% Written by")[0] == cli("show thm3 --latex").out


def test_a_frontier_as_csv(cli):
    cli("plan 'm >= 6/n' --frontier --max-tasks 3 -o a.csv")
    assert Path("a.csv").read_text() == "n,m\n1,6\n2,3\n3,2\n"


@pytest.mark.parametrize(
    ("command", "column", "values"),
    [("surface n=1,2", "n", {"1", "2"}), ("transfer n=1 new_m=3", "new_m", {"3"})],
)
def test_a_training_run_as_csv(cli, command, column, values):
    assert cli(f"sim {command} m=3 evaluations=2 starts=1 --seeds 1 -o a.csv").status == 0
    assert {row[column] for row in csv.DictReader(Path("a.csv").read_text().splitlines())} == values


@pytest.mark.parametrize(
    "command",
    [
        "eval {} d=1 n=1 -o a.txt",
        "solve {} --for m --latex",
        "simplify {}",
        "table {} --for m --vary n=1,2 d=1 -o a.tex",
        "table {} --for m --vary n=1,2 d=1 --latex",
        "table {} --for m --vary n=1,2 d=1 --format csv",
        "plot {} --for m --vary n=1,2 d=1 --label mine --json",
    ],
)
def test_the_reading_of_latex_is_echoed(cli, command):
    run = cli(command.format(r"'m \ge \frac{2en}{d}'"))
    assert run.status == 0
    assert "m >= 2*e*n/d" in (run.out + run.err).replace("≥", ">=")


def test_a_long_reading_is_echoed_whole(cli):
    assert "x + 77" in cli(["eval", r"\frac{1}{3} + " + "x + " * 80 + "77", "x=1"]).out


def test_entries_of_a_project_are_found_or_explained(cli):
    assert cli("init paper/new.toml").status == cli("init").status == 0
    assert "add --project boundcalc.toml" in cli("show occam").err
    project = "--project boundcalc.toml"
    # ceil((10 log 3 + log 40)/0.02), for d = 10 and eps = 0.1
    assert cli(f"table sizes {project} --format csv").out.splitlines()[1].startswith("10,734,")
    assert "Change it there" in cli(f"table sizes {project} eps=0.2").err
    assert "boundcalc check exponential" in cli(f"show exponential {project}").err
    assert "boundcalc build" in cli(f"eval SampleSize {project}").err


@pytest.mark.parametrize(
    "command",
    [
        "table occam --formulas --format text --project . -o boundcalc.toml",
        "check exponential --project boundcalc.toml --certificate ./boundcalc.toml",
        "audit lem10 --models mine.json -o mine.json",
    ],
)
def test_an_output_never_replaces_an_input(cli, command):
    cli("init")
    Path("mine.json").write_text("{}")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "would be lost" in cli(command).err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_a_symbol_picks_an_answer():
    m = sympy.Symbol("m")
    assert bc.solve(m >= 3, m)[m] == bc.solve_symbolic(m >= 3, m)[m] == 3


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: bc.solve("m >= n", "m", n=[1, 2]), "vary="),
        (lambda: bc.solve("thm3", "m", catalog="boundcalc.toml"), "load_project"),
        (lambda: bc.table("m >= n", "m", vary=3), "cannot vary"),
        (lambda: bc.plot("m >= n", "m", vary="n=1,2", points=[(1, 5)]), "CSV or JSON"),
        (lambda: bc.show(2), "thm2"),
        (lambda: bc.referee("paper.tex", no_cache=True), "cache=False"),
        (lambda: bc.table("1/m", vary="m=1,2").to_latex(two_columns=True), "mean two_column"),
        (lambda: training.surface(n="1,2"), "a list"),
    ],
)
def test_python_names_the_fix(call, advice):
    with pytest.raises(bc.InputError, match=advice):
        call()


@pytest.mark.parametrize(
    ("claim", "answer"),
    [
        # Below 1 the count is 0, so the sum is 1, and the chance of no heads is 1/1024.
        ("binomial_sum(100, exp(-m)) < m", 2),
        ("binomial_cdf(exp(-m), 10, 0.5) < 1/m", 1023),
    ],
)
def test_a_count_that_falls_to_zero_does_not_abort_the_process(claim, answer):
    assert bc.solve(claim, "m")["m"] == answer
