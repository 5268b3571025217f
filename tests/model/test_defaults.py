"""Which form of a result answers, and which given values are refused as being in doubt."""

import json
from dataclasses import replace

import pytest
import sympy

import boundcalc as bc
from boundcalc import errors, steps
from boundcalc.theorems import CATALOG

# The witnesses of errata E4 and E3. The figures come from a separate mpmath calculation.
E4 = {"d_H": 1, "n": 16, "eps": "1/65", "delta": "2e-8"}
E3 = {"d_H": 0, "n": 732, "eps": 0.5, "delta": 0.5}


def test_a_false_result_answers_with_its_repair():
    assert bc.solve("thm14", "m", **E4)["m"] == 1032
    assert bc.solve(CATALOG["thm14"], "m", **E4).repaired["m"] == 1032
    assert bc.solve("cor13", "m", **E3)["m"] == 2666
    assert int(bc.evaluate("thm14", **E4).value) == 1032
    assert int(bc.sweep("thm14", **E4 | {"delta": [2e-8]}).values[0]) == 1032
    assert bc.table("thm14", "m", vary="d_H=1,2", n=16, eps="1/65", delta="2e-8").rows[0] == [
        1,
        1032,
    ]
    assert "308" in str(bc.solve_symbolic("thm14", "m"))
    assert "308" in str(bc.simplify("thm14"))
    assert "308" in str(steps.start("thm14"))
    # All 2^(2*3) patterns at most, and the repair's sum of binomial(6, i) for i <= 4 is 57.
    assert bc.evaluate("lem11", n=2, m=3, d_H=1).value == 57
    with pytest.raises(errors.RangeError, match="eps <= 1"):
        bc.evaluate("thm7", d=2, l=2, k=1, n=1, b=1, eps=100)


def test_the_printed_figure_is_called_refuted():
    solution = bc.solve("thm14", "m", printed=True, **E4)
    assert (solution["m"], solution.repaired["m"]) == (4137, 1032)
    assert solution.to_json()["refuted"] is True
    for result in (
        solution,
        bc.evaluate("thm14", printed=True, **E4),
        bc.solve_symbolic("thm14", "m", printed=True),
        bc.table("thm14", "m", vary="eps=1/65,1/70", d_H=1, n=16, delta=2e-8, printed=True),
        bc.table("thm14", formulas=True, printed=True),
    ):
        assert "refuted" in str(result)
    assert "refuted" not in str(bc.solve("thm14", "m", **E4))
    with pytest.raises(errors.InputError, match="not both"):
        bc.solve("thm14", "m", printed=True, repaired=True, **E4)


def test_a_true_result_with_a_repair_stays_as_printed():
    assert CATALOG["eq83"].taken("sound") is CATALOG["eq83"]


def test_a_changed_statement_does_not_answer_with_the_repair_of_the_original():
    changed = replace(CATALOG["thm14"], requires=["m < 1/eps"])
    assert bc.solve(changed, "m", eps="1/100")["m"] == 99


def test_a_project_quotes_the_repair_unless_told_otherwise(tmp_path):
    values = f"values = {{ {', '.join(f'{k} = {json.dumps(v)}' for k, v in E4.items())} }}"
    entry = f'target = "thm14"\nfor = "m"\n{values}\n'
    path = tmp_path / "boundcalc.toml"
    path.write_text(
        'format = "boundcalc-project"\nversion = 1\n'
        f"[numbers.Sound]\n{entry}[numbers.Printed]\n{entry}printed = true\n"
        '[output]\nmacros = "n.tex"\n'
    )
    sound, printed = map(str, bc.load_project(path).build(write=False).numbers.values())
    assert sound == "1,032"
    assert printed.startswith("4,137")
    assert "refuted" in printed


@pytest.mark.parametrize(
    ("result", "values", "advice"),
    [
        ("thm3", {"logC": "9*log(3/eps)"}, r"logC=9\*log\(3/r\)"),
        ("thm3", {"C": "(3/eps)^9"}, "r = eps/16"),
        ("thm3", {"logC": "9*L", "L": "log(3/eps)"}, "in doubt"),
        ("thm4", {"n": 5, "d": 4, "logC_n": "(d*r + n*r)*log(3/eps)"}, "rename it"),
        ("thm4", {"n": 5, "r": 3, "logC_n": "n*r"}, "another name"),
    ],
)
def test_a_capacity_in_doubt_is_refused(result, values, advice):
    with pytest.raises(errors.AmbiguousFormulaError, match=advice):
        bc.solve(result, "m", values, eps=0.05, delta=1e-6)


def test_a_family_may_not_leave_the_radius_in_doubt_either():
    family = bc.Family("mine", definitions=[bc.Definition("logC", "9*log(3/eps)")])
    with pytest.raises(errors.AmbiguousFormulaError):
        bc.solve("thm3", "m", family=family, eps=0.05, delta=1e-6)
    assert bc.solve("thm3", "m", logC="9*log(3/r)", eps=0.05, delta=1e-6)["m"] == 1971308


@pytest.mark.parametrize(
    ("result", "vary", "values"),
    [
        ("thm4", "n=1,10", {"logC_n": 500, "eps": 0.1}),
        ("thm4", "n=1,10", {"C_n": "(3/r)^9", "eps": 0.1}),
        ("thm4", "t=1,10", {"logC_n": 500, "n": "2*t", "eps": 0.1}),
        ("thm3", "eps=0.1,0.2", {"logC": 500}),
        ("thm12", "n=1,10", {"logPi": "9*log(m)", "eps": 0.1}),
        ("cor13", "n=1,10", {"d_H": 20, "eps": 0.1}),
    ],
)
def test_a_value_is_not_held_while_its_argument_moves(result, vary, values):
    for job in (bc.table, bc.plot):
        with pytest.raises(errors.InputError, match="holds at one"):
            job(result, "m", values, vary=vary, delta=0.05)


def test_a_value_may_be_held_while_something_else_moves():
    held = bc.table("cor13", "m", vary="eps=0.1,0.2", n=10, d_H=20, delta=0.05)
    same = bc.table("cor13", "m", vary="n=10,20", d_H="20 + 0*n", eps=0.1, delta=0.05)
    # 8800 (40 log 220 + (log 80)/10) = 1,902,413.08
    assert held.rows[0][1] == same.rows[0][1] == 1902414
    with pytest.raises(errors.InputError, match="holds at one"):
        bc.sweep("cor13", n=[1, 10], d_H=20, eps=0.1, delta=0.05)
    with pytest.raises(errors.InputError, match="holds at one"):
        bc.plot("cor13", "m", vary=["eps=0.1,0.2", "n=1,10"], d_H=20, delta=0.05)


def test_arguments_are_never_dropped():
    f, m, x = sympy.Function("f"), sympy.Symbol("m"), sympy.Symbol("x")
    for question in (
        lambda: bc.solve(f(2 * m) >= 100, "m", f="m^2"),
        lambda: bc.solve(m >= f(m), "m", f=5),
        lambda: bc.solve_symbolic(m >= f(m), "m"),
        lambda: bc.evaluate(f(x + 1) - f(x), f="x^2", x=3),
        lambda: bc.evaluate(f(x + 1) - f(x), f=2, x=3),
    ):
        with pytest.raises(errors.InputError, match="Write the formula out"):
            question()
    notation = [bc.Variable("f", parameters=("m",))]
    assert (
        bc.solve(bc.Statement("mine", notation=notation, requires="f(2*m) >= 100"), "m", f="m^2")[
            "m"
        ]
        == 5
    )
