"""Derivations in a project file, and their bounds elsewhere. Figures are worked out here."""

import math
import re

import pytest

import boundcalc as bc
from boundcalc import steps
from boundcalc.errors import InputError, UndecidedError

PROJECT = """
format = "boundcalc-project"
version = 1

[variables]
m = { whole = true }
N = { whole = true, meaning = "hypotheses" }
er_P = { range = "[0, 1]" }
emp_z = { range = "[0, 1]" }

[bounds.chernoff]
concludes = "er_P <= emp_z + eps"
sense = "with probability at least 1 - exp(m*s^2/8 - m*s*eps)"

[bounds.draft]
requires = "m >= log(N/delta)/eps^2"
concludes = "er_P <= emp_z + eps"
sense = "with probability at least 1 - delta"

[derivations.tail]
start = "chernoff"
steps = [{ step = "optimise", name = "s" }]

[derivations.finite_class]
start = "tail"
steps = [{ step = "union_over", count = "N" }, { step = "sample_size", name = "m" }]
compare = "draft"
output = ["steps.tex", "steps.md"]
bare = true

[numbers.Size]
target = "finite_class"
for = "m"
values = { N = 100, eps = 0.1, delta = 0.05 }

[output]
macros = "macros.tex"
"""
VALUES = ["N=100", "eps=0.1", "delta=0.05"]
SIZE = math.ceil(math.log(100 / 0.05) / (2 * 0.1**2))


@pytest.fixture
def project(tmp_path):
    def written(old="", new=""):
        assert old in PROJECT
        path = tmp_path / "boundcalc.toml"
        path.write_text(PROJECT.replace(old, new) if old else PROJECT, encoding="utf-8")
        return path

    return written


def test_it_is_replayed_by_its_own_name_or_that_of_its_target(cli, project):
    found = cli(["derive", "draft", "--project", project(), "--json"]).json
    assert found["verdict"] == "derived"
    assert found["graph"] == {"tail": ["chernoff"], "draft": ["tail"]}
    assert cli(["derive", "tail", "--project", project()]).out.startswith("tail is derived from")


def test_its_bound_serves_like_any_other(cli, project, tmp_path):
    own = ["--project", project()]
    assert str(SIZE) in cli(["solve", "finite_class", "--for", "m", *VALUES, *own]).out
    varied = ["finite_class", "--for", "m", "--vary", "N=100,1000", *VALUES[1:], *own]
    assert str(SIZE) in cli(["table", *varied]).out
    assert cli(["plot", *varied, "-o", tmp_path / "size.svg"]).status == 0
    own = ["--project", project("m*s^2/8 - m*s*eps", "n*m*s^2/8 - n*m*s*eps")]
    planned = cli(["plan", "n=3", *VALUES, *own]).out
    assert planned.startswith(f"m = {math.ceil(SIZE / 3)} ")
    assert "finite_class" in planned


def test_build_writes_an_align_block_with_a_reason_on_each_row(cli, project, tmp_path, pdflatex):
    assert cli(["build", project()]).status == 0
    block = (tmp_path / "steps.tex").read_text(encoding="utf-8")
    rows = block[block.index(r"\begin{align*}") : block.index(r"\end{align*}")].split(r"\\[")
    assert len(rows) == 6
    assert all(r"\parbox" in row for row in rows)
    assert f"{{{SIZE}}}" in (tmp_path / "macros.tex").read_text(encoding="utf-8")
    pdflatex(bc._document.latex_page(block))
    pdflatex(bc._document.latex_page(block, "textwidth=470pt", two_column=True))


def test_a_draft_that_does_not_follow_fails_the_build(cli, project):
    text = PROJECT.replace("/eps^2", "/(3*eps^2)").replace("bare = true", "")
    run = cli(["build", project(PROJECT, text)])
    assert run.status == 1
    assert "print has 3 where the derivation gives 2" in run.out


def test_a_bound_that_is_not_established_gives_no_number(cli, project):
    bolder = '{ step = "weaken", concludes = "er_P <= emp_z + eps/2" }'
    path = project('name = "s" }', f'name = "s" }}, {bolder}')
    run = cli(["solve", "finite_class", "--for", "m", *VALUES, "--project", path])
    assert run.status != 0
    assert "tail is not established" in run.out + run.err


def test_a_step_may_use_a_chain_of_its_own(project):
    by = '{ inequality = "log(N/delta) <= N/delta" }'
    path = project('name = "m" }', f'name = "m" }}, {{ step = "bound_term", by = {by} }}')
    found = bc.load_project(path).derivation("finite_class")
    assert found.outcome.to_json()["requires"] == ["m >= N/(2*delta*eps^2)"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"optimise"', '"optimize"', "Did you mean optimise"),
        ('name = "s"', 'over = "s"', "step 1.*no key 'over'"),
        (', count = "N"', "", "'count' is missing"),
        ('name = "s"', 'name = "t"', "tail, step 1.*no variable 't'"),
        ('start = "chernoff"', 'start = "finite_class"', "rests on itself"),
        ('start = "chernoff"', "", "either start"),
        ("derivations.tail", "derivations.thm2", "is taken"),
        ('[{ step = "optimise", name = "s" }]', '"optimise"', "expected a table"),
        ('"steps.md"', '"../steps.md"', "outside the project"),
    ],
)
def test_a_slip_is_named(project, old, new, words):
    with pytest.raises(InputError, match=words):
        bc.load_project(project(old, new))


def test_a_bound_goes_straight_into_solve_and_keeps_its_family():
    bound = steps.weaken(steps.start("thm4"), concludes="er_P <= emp_z + 2*eps")
    values = {"family": "finite", "spaces": 10, "size": 5, "n": 3, "eps": 0.1, "delta": 0.05}
    expected = math.ceil(6400 / 3 * math.log(4 * 10 * 5**3 / 0.05))
    assert bc.solve(bound, "m", **values)["m"] == expected
    assert bc.solve(bc.derive("thm4", repaired=True), "m", **values)["m"] == expected
    with pytest.raises(UndecidedError, match="not established"):
        bc.solve(steps.weaken(bound, requires="m >= 1"), "m")
    with pytest.raises(InputError, match="C_n changes with n"):
        steps.specialise(bound, {"n": 1}).as_statement()


def test_typeset_steps_have_no_bare_names():
    for id in ("thm2", "thm18", "cor13", "lem5"):
        found = bc.derive(id, repaired=True)
        for shown in (found.to_latex(), found._repr_markdown_()):
            assert not re.findall(r"[A-Za-z]\\_[a-z]+|->|>=|<=", shown)
