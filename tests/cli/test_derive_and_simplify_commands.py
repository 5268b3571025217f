"""The commands `derive` and `simplify`. Figures are recomputed here in floating point."""

import json
import math
import re

import pytest

PROJECT = """
format = "boundcalc-project"
version = 1

[bounds.rounder]
requires = ["m >= 100/eps^2*(2*d_H*log(30/eps) + log(4/delta)/n)"]
assumes = ["eps <= 1", "delta < 1"]

[bounds.bolder]
requires = ["m >= 50/eps^2*(2*d_H*log(30/eps) + log(4/delta)/n)"]
assumes = ["eps <= 1", "delta < 1"]
"""


@pytest.fixture
def project(tmp_path):
    path = tmp_path / "boundcalc.toml"
    path.write_text(PROJECT, encoding="utf-8")
    return path


def test_derive_leads_with_the_verdict(cli):
    run = cli("derive thm4")
    assert run.status == 0
    assert run.out.startswith("Theorem 4 is derived from Corollary 19 and Lemma 17.")
    assert "Optimise: ν = 2" in run.out
    assert "Solve for m" not in run.out
    assert "Solve for m" in cli("derive thm4 --all").out


def test_a_broken_step_exits_1_and_its_repair_0(cli):
    printed, repaired = cli("derive lem11 --json"), cli("derive lem11 --repaired --json")
    assert (printed.status, printed.json["verdict"]) == (1, "fails")
    assert (repaired.status, repaired.json["verdict"]) == (0, "derived")


@pytest.mark.parametrize(("name", "id"), [("eq34", "thm6"), ("(42)", "thm7"), ("(66)", "eq66")])
def test_an_equation_names_the_result_that_holds_it(cli, name, id):
    assert cli(["derive", name, "--json"]).json["id"] == id


def test_values_show_the_slack_as_examples(cli):
    figures = cli("derive cor13 n=10 d_H=20 eps=0.1 delta=0.05 --json").json["figures"]
    pairs = [(88, 22), (64 * (1 + 1 / math.e), math.sqrt(128 * (math.e + 1)))]
    expected = [c / 0.01 * (40 * math.log(j / 0.1) + math.log(80) / 10) for c, j in pairs]
    assert [float(re.search(r"\d+\.\d+", line)[0]) for line in figures] == pytest.approx(expected)


def test_an_own_entry_is_told_what_can_be_done(cli, project):
    run = cli(["derive", "rounder", "--project", project])
    assert run.status == 2
    assert all(words in run.err for words in ("no derivation", "--from", "boundcalc.steps"))


def test_an_own_entry_is_tested_against_a_result(cli, project):
    good, bad = (
        cli(["derive", name, "--from", "cor13", "--project", project])
        for name in ("rounder", "bolder")
    )
    assert (good.status, bad.status) == (0, 1), good.out + good.err
    assert "Only their formulas" in good.out
    assert "50 where the derivation gives 88" in bad.out
    assert "m ≥ 100/ε^2" in cli(["simplify", "rounder", "--project", project]).out


@pytest.mark.parametrize("command", ["derive cor19", "simplify cor13 --order n"])
def test_latex_and_json_are_written_to_files(cli, tmp_path, pdflatex, command):
    tex, data = tmp_path / "out.tex", tmp_path / "out.json"
    assert cli([*command.split(), "--standalone", "-o", tex]).status == 0
    assert r"\begin{align*}" in tex.read_text()
    pdflatex(tex.read_text())
    assert cli([*command.split(), "--json", "-o", data]).json == json.loads(data.read_text())


def test_simplify_gives_certified_coefficients(cli):
    run = cli("simplify cor13 d_H=20 eps=0.1 delta=0.05 --json")
    (bound,) = run.json["bounds"]
    assert float(bound["values"]["a"]) == pytest.approx(8800 * 40 * math.log(220))
    assert float(bound["values"]["b"]) == pytest.approx(8800 * math.log(80))
    assert all(finding["proved"] for finding in bound["findings"])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("derive thm99", "no result named"),
        ("derive lem22", "no derivation of lem22"),
        ("derive 'x > 1'", "use check"),
        ("derive thm3 eps=2 delta=0.1 logC=3", "eps must lie in"),
        ("simplify thm4 --order epz", "Did you mean eps"),
        ("simplify lem31", "no formula"),
        ("simplify 'max(x' ", ""),
    ],
)
def test_bad_input_gets_one_line(cli, command, words):
    run = cli(command)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert words in run.err
