"""Faults of release 52f940d that need more than one command line to show.

The right results are worked by hand. Those of defaults, processes, files and CSV stand with
their subjects, in tests/model, test_processes.py, test_files.py and test_task_csv.py.
"""

import copy
import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import boundcalc as bc
from boundcalc import steps
from boundcalc.errors import BoundcalcError, InputError

x, y, m = sympy.symbols("x y m")
p, a = sympy.Symbol("p", positive=True), sympy.Symbol("a", negative=True)
f = sympy.Function("f")


def unless_refused(call):
    try:
        return call()
    except InputError:
        return None


def at(expression, **values):
    return float(expression.subs({s: values[s.name] for s in expression.free_symbols}))


def test_simplify_keeps_the_value_of_a_logarithm_over_e():
    formula = bc.simplify("log(x/e)").bounds[0].formula.rhs
    assert at(formula, x=10) == pytest.approx(math.log(10) - 1)


def test_an_order_keeps_the_logarithm_that_hides_in_the_unknown(cli):
    run = cli("simplify eq49 --order eps,delta")
    assert run.status == 2 or "log(1/eps)" in run.out.replace("ε", "eps")


@pytest.mark.parametrize("theorem", ["thm2", "thm4", "thm8", "thm12"])
def test_more_tasks_never_hurt_in_a_symbolic_answer(cli, theorem):
    family = "finite spaces=10 size=100" if theorem in ("thm2", "thm4") else ""
    run = cli(f"solve {theorem} --for n --symbolic --json {family and '--family ' + family}")
    assert run.status == 2 or not run.json["relations"][0].startswith("n <")


def test_an_unknown_on_both_sides_is_not_called_solved(cli):
    run = cli("solve thm4 --for n --symbolic --json")
    assert run.status != 0 or "logC_n" not in "".join(run.json["relations"])


def test_a_step_that_leaves_the_unknown_on_both_sides_says_so():
    bound = steps.start(bc.Statement("growth", requires="delta >= m^2*exp(-m/8)"))
    assert "not solved" in str(steps.sample_size(bound))


@pytest.mark.parametrize(
    "claim",
    [
        r"h^{-1}(\delta) = \delta/h",
        r"\phi \ge \varphi",
        r"\rho \ge \varrho",
        r"\kappa \ge \varkappa",
        sympy.Dummy("x") >= sympy.Dummy("x"),
    ],
    ids=str,
)
def test_a_misreading_is_not_proved(claim):
    verdict = unless_refused(lambda: bc.check(claim))
    assert verdict is None or verdict.verdict != "proved"


@pytest.mark.parametrize(
    "claim", ["$\tau^2 >= 0$", "$\rho^2 >= 0$", "$\nu^2 >= 0$", "$\tanh(x) < 1$"]
)
def test_a_letter_eaten_by_an_escape_is_noticed(claim):
    verdict = unless_refused(lambda: bc.check(claim))
    assert verdict is None or verdict.verdict == "proved"


def test_an_exact_answer_converts_exactly():
    answer = bc.solve("N >= 4/eps^2", "N", eps=0.1)["N"]
    assert int(answer) == math.ceil(answer) == math.floor(answer) == 400
    assert answer == np.int64(400)
    assert answer == mpmath.mpf(400)
    assert mpmath.mpf(400) == answer


def test_the_arguments_of_a_sympy_function_count():
    assert unless_refused(lambda: bc.solve(f(2 * m) >= 100, "m", f="m^2")["m"]) in (5, None)
    assert unless_refused(lambda: bc.evaluate(f(x + 1) - f(x), f="x^2", x=3).value) in (7, None)


def test_a_value_against_a_symbols_assumptions_is_refused():
    with pytest.raises(InputError):
        bc.evaluate(sympy.Abs(p), p=-3)


def test_a_symbols_assumptions_choose_the_case():
    (relation,) = bc.solve_symbolic(a * x >= y, "x").relations
    assert (str(relation.lhs), relation.rel_op) == ("x", "<=")


def test_a_hypothesis_that_sympy_made_true_is_not_lost():
    verdict = unless_refused(lambda: bc.check("p^3 > 0", where=[p > 0]))
    assert verdict is None or verdict.verdict == "proved"


def test_a_sympy_float_is_read_as_it_prints():
    assert bc.solve(m >= 0.1 * x * 3, "m", x=10)["m"] == 3


@pytest.mark.parametrize("branch", [sympy.Rational(-1, 2), 1])
def test_a_branch_of_lambertw_that_is_not_real_is_refused(branch):
    with pytest.raises(BoundcalcError):
        bc.evaluate(sympy.LambertW(x, branch), x=-0.1)


def test_a_sweep_has_no_value_where_the_formula_has_none():
    assert np.isnan(bc.sweep("log(x)^0", x=-1))


def test_a_sweep_keeps_a_mask():
    swept = bc.sweep("2*x", x=np.ma.array([1.0, 2.0], mask=[False, True]))
    assert swept.tolist() == [2.0, None]


def test_numpy_integers_are_integers():
    assert bc.table("1/a", vary={"a": [3]}, digits=np.int64(3)).to_json()["rows"][0][1] == "0.333"
    assert bc.evaluate("8*x", x=Fraction(np.int64(1), np.int64(4))).value == 2


def test_a_huge_answer_can_be_shown():
    solution = bc.solve("m >= 2^20000", "m")
    assert solution["m"] == 2**20000
    assert "holds_from" in repr(solution.certificates["m"])


def test_calls_work_while_sympy_does_not_evaluate():
    with sympy.evaluate(False):
        assert bc.solve("m >= 4/eps^2", "m", eps=0.1)["m"] == 400
        assert bc.evaluate(x + x, x=2).value == 4
        bound = bc.solve_symbolic("2*x >= y", "x")["x"]
        law = bc.simplify("2*x + x").bounds[0].formula.rhs
    assert (at(bound, y=6), at(law, x=2)) == (3, 6)


def test_a_symbolic_answer_takes_the_callers_symbols():
    assert bc.solve_symbolic(2 * x >= y, x)["x"].subs(y, 6) == 3
    assert bc.solve_symbolic(2 * x >= p, x)["x"].subs(p, 6) == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_solutions_can_be_copied(duplicate):
    for solution in (
        bc.solve("N >= 4/eps^2 + log(2)", "N", eps=0.1),
        bc.solve("thm14", "m", d_H=1, n=16, eps="1/65", delta=2e-8),
    ):
        assert duplicate(solution).to_json() == solution.to_json()


@pytest.mark.parametrize(
    "command",
    [
        "table 1/a --vary a=1,2 -o {}.bib",
        "table 1/a --vary a=1,2 -o {}.tex",
        "check x^2>=0 --certificate {}.tex",
        "sim shatter d=2 l=2 k=1 n=1 --save-points {}.tex",
    ],
)
def test_a_file_of_the_users_is_kept(cli, tmp_path, command):
    path = tmp_path / f"mine{command[-4:]}"
    path.write_text("% mine\n@book{mine, title = {Mine}}\n")
    cli(command.format(tmp_path / "mine"))
    assert path.read_text().startswith("% mine\n@book{mine, title = {Mine}}\n")
    path.unlink()
    assert cli(command.format(tmp_path / "mine")).status == 0
    assert path.exists()


@pytest.mark.parametrize("setting", [{"text.usetex": True}, {"text.parse_math": False}])
def test_a_users_matplotlib_settings_leave_a_plot_as_it_is(cli, tmp_path, setting):
    import matplotlib

    command = "plot 1/eps^2 --vary eps=0.1,0.2,0.4 -o {}"
    assert cli(command.format(tmp_path / "plain.png")).status == 0
    with matplotlib.rc_context(setting):
        assert cli(command.format(tmp_path / "theirs.png")).status == 0
    assert (tmp_path / "plain.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()


def test_a_caption_makes_no_ligatures():
    latex = bc.table("1/a", vary={"a": [3]}, caption='use --for "m"').to_latex()
    assert "--for" not in latex
    assert '"m"' not in latex
