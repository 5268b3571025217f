"""Options in Python, as someone who knows the command line would guess them."""

import pytest

import boundcalc as bc

FINITE = {"family": "finite", "spaces": 10, "size": 100, "eps": 0.1, "delta": 0.05}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bc.plan(n=3, task_cost=5, **FINITE), "plan has no argument task_cost.*cheapest"),
        (lambda: bc.cheapest(budget=1e9, **FINITE), "no argument budget.*best_within"),
        (lambda: bc.solve("x >= 1", "x", symbolic=True), "no argument symbolic.*solve_symbolic"),
        (lambda: bc.solve("x >= 1", "x", notes=False), "solve has no argument notes"),
        (lambda: bc.evaluate("1", quiet=True), "no argument quiet. Its options are .*digits"),
        (lambda: bc.table("x", x=1, output="a.tex"), r"no argument output.*save\(path\)"),
        (lambda: bc.table("x", x=1, captoin="Sizes"), "no argument captoin. Did you mean caption"),
        (lambda: bc.check("x^2 >= 0", explain=True), r"no argument explain.*explain\(\)"),
        (lambda: bc.table("x", x=1, font_size="tiny"), "font_size is normalsize, small"),
    ],
)
def test_the_error_names_the_argument(call, message):
    with pytest.raises(bc.InputError, match=message):
        call()


def test_the_command_lines_spelling_is_taken(tmp_path):
    assert bc.solve("2*x >= 3", "x", integer="x")["x"] == 2
    assert bc.table("x", x=1, heading="Mine").columns == ["Mine"]
    project = bc.load_project(bc.init_project(tmp_path))
    # ln(2 * 1000 / 0.05) / (2 * 0.1^2) is 529.8.
    assert bc.solve("occam", "m", size=1000, eps=0.1, delta=0.05, project=project)["m"] == 530


def test_a_variable_may_have_an_options_name():
    assert bc.solve("m >= integer + budget", "m", integer=2, budget=3)["m"] == 5


def test_help_groups_the_commands_by_job(cli):
    groups = [group.splitlines() for group in cli("--help").out.split("\n\n")]
    (sizing,) = (lines for title, *lines in groups if title == "Size a study")
    assert {"solve", "plan"} <= {line.split()[0] for line in sizing}


def test_the_list_says_first_what_a_result_is_for(cli):
    (line,) = (line for line in cli("list").out.splitlines() if line.startswith("thm14 "))
    assert line.split(maxsplit=1)[1].startswith("Examples per task")
    assert line.endswith("repaired, see E4")


@pytest.mark.parametrize(
    ("call", "typeset"),
    [
        (lambda: bc.check("sqrt(x) <= 1 + x", "x > 0", timeout=30), r"\sqrt{x}"),
        (lambda: bc.check("sqrt(x) <= x", "x > 0", timeout=30), r"\sqrt{x}"),
        (lambda: bc.tighten("sqrt(x) <= c + x", "c", "x > 0", tolerance=0.01), r"\sqrt{x}"),
        (lambda: bc.solve("m >= 1/eps", "m", eps=0.1), "10"),
        (lambda: bc.solve_symbolic("m*eps >= 1", "m", where="eps > 0"), r"\varepsilon"),
        (lambda: bc.evaluate("sqrt(x)", x=4), "2"),
        (lambda: bc.table("sqrt(x)", vary="x=4"), r"\sqrt{x}"),
        (lambda: bc.plan(n=3, **FINITE), "examples per task"),
        (lambda: bc.show("thm3"), r"\varepsilon"),
    ],
)
def test_a_result_shows_itself_in_a_notebook(call, typeset):
    shown = call()._repr_markdown_()
    assert typeset in shown
    assert "```" not in shown
