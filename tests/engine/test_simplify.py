"""`simplify`. Orders are the paper's; numbers are recomputed here in floating point."""

import math

import pytest
import sympy

import boundcalc as bc
from boundcalc._derive.orders import Orders
from boundcalc._document import latex_page
from boundcalc._formula.reading import read, to_sympy
from boundcalc._prove import algebra
from boundcalc.errors import (
    InputError,
    LimitError,
    RangeError,
    UndefinedError,
    UnknownNameError,
    VacuousError,
)

FINITE = {"family": "finite", "spaces": 1000, "size": 50, "eps": 0.1, "delta": 0.05}


def parse(text):
    return to_sympy(read(text))


def same(first, second):
    return algebra.same(read(first), read(second))


def value(formula, **values):
    return float(formula.subs({sympy.Symbol(name): v for name, v in values.items()}))


def right(formula, **options):
    return bc.simplify(formula, **options)[0].formula.rhs


def said(bound):
    return [str(finding) for finding in bound.findings]


@pytest.mark.parametrize(
    ("formula", "where", "expected"),
    [
        ("max(x, log(x), 3)", ["x >= 3"], "x"),
        ("max(x, log(x), 3)", [], "max(x, 3)"),
        ("min(x, x^2)", ["x >= 1"], "x"),
        ("max(x, 0)", [], "x"),
        ("max(x, 0)", ["x > -1"], "max(x, 0)"),
        ("max(x, 2*x/2)", [], "x"),
        # They cross only beyond 10^15, where no sampling by eye would look.
        ("max(log(n), n^(1/10))", ["n >= 4"], "max(log(n), n^(1/10))"),
        ("log(8*x^3/delta)", [], "log(8) + 3*log(x) + log(1/delta)"),
        ("log(x*y)", ["x > -1", "y > -1"], "log(x*y)"),
        ("log(x^2)", ["x > -1"], "log(x^2)"),
        ("(x - 1)/(x - 1)", [], "(x - 1)/(x - 1)"),
        ("exp(log(1 + x)) - 1", [], "x"),
        ("log(N)/sqrt(2*log(N)/T) + T/2*sqrt(2*log(N)/T)", [], "sqrt(2*T*log(N))"),
        ("sqrt(x^2 + 2*x + 1)", [], "x + 1"),
        ("sqrt(x^2 + 2*x + 1)", ["x > -5"], "abs(x + 1)"),
        ("factorial(n + 1)/factorial(n)", [], "n + 1"),
        ("2^log2(n)", [], "n"),
        ("log(x) - log(x/2)", [], "log(2)"),
    ],
)
def test_a_formula_changes_only_by_proof(formula, where, expected):
    assert right(formula, where=where) == parse(expected)


def test_theorem_4_on_a_finite_family_is_a_plus_b_over_n():
    bound = bc.simplify("thm4", **FINITE)["m"]
    assert float(bound.a) == pytest.approx(6400 * math.log(50))
    assert float(bound.b) == pytest.approx(6400 * math.log(4 * 1000 / 0.05))
    assert (bound.floor, bound.limit) == (None, bound.a)
    assert "Proved: 1600 is dropped from a max." in said(bound)
    alone, together = (bound.a + bound.b / n for n in (1, 7))
    assert value(bound.gain, n=7) == pytest.approx(float(alone / together))


def test_a_floor_that_matters_is_kept():
    bound = bc.simplify("thm4", **FINITE | {"size": 1})["m"]
    assert (bound.floor, float(bound.limit)) == (1600, 1600)


@pytest.mark.parametrize(
    ("target", "family", "values"),
    [
        ("thm8", None, {"d": 10, "l": 6, "k": 3, "B": 5}),
        ("cor13", "threshold", {"d": 10, "l": 6, "k": 3}),
        ("thm2", None, {"logC_n": "(5*n + 40)*log(3/r)", "logC_star": "40*log(3/r)"}),
    ],
)
def test_the_simplified_bound_has_the_value_of_the_original(target, family, values):
    values = values | {"eps": 0.1, "delta": 0.05}
    simplified = bc.simplify(target, values, family=family)["m"].formula.rhs
    for n in (1, 30):
        *_, original = bc.evaluate(target, values, family=family, n=n).values.values()
        assert value(simplified, n=n) == pytest.approx(float(original))


def test_it_recovers_43_and_44():
    result = bc.simplify("thm8", order="eps,delta,n,k,W")
    assert same(result["n"].order, parse("(W*log(1/eps) + log(1/delta))/eps^2"))
    assert same(result["m"].order, parse("((k + W/n)*log(1/eps) + log(1/delta)/n)/eps^2"))
    assert "Proved: this is the order of (43)." in said(result["n"])
    assert "Proved: this is the order of (44)." in said(result["m"])


def test_it_recovers_50():
    order = bc.simplify("cor13", order=["ε", "delta", "n", "d_H"])["m"].order
    assert same(order, parse("(d_H*log(1/eps) + log(1/delta)/n)/eps^2"))


def test_it_recovers_25_where_the_floor_does_not_count():
    plain = bc.simplify("thm2", order="n")["m"]
    assert same(plain.order, parse("logC_n/n + 1"))
    assert "Proved: this is the order of (25), apart from 1." in said(plain)
    assert (plain.a, plain.limit) == (None, None)
    assert same(bc.simplify("thm2", order="n", where="logC_n >= n")["m"].order, parse("logC_n/n"))


@pytest.mark.parametrize(
    ("formula", "names", "expected"),
    [
        ("3*n^2 + 5*n*log(n) + a", "n", "n^2"),
        ("n + d", "n,d", "n + d"),
        ("sqrt(4*d/m + 1/m)", "d,m", "sqrt(d/m)"),
        ("ceil(7/eps)", "eps", "1/eps"),
        ("1/((1 - eps)*eps)", "eps", "1/eps"),
        ("n - log(n)", "n", "n"),
        ("log(n)^3 + n", "n", "n"),
        ("n^10 + 2^n", "n", "2^n"),
        ("log(factorial(n))", "n", "n*log(n)"),
        ("sqrt(n + 1) - sqrt(n)", "n", "1/sqrt(n)"),
        ("kl(1/2 + eps, 1/2)", "eps", "eps^2"),
        ("min(T, sqrt(K*T))", "T", "sqrt(T)"),
        ("sqrt(T)*log(log(T)) + log(T)", "T", "sqrt(T)*log(log(T))"),
    ],
)
def test_leading_orders(formula, names, expected):
    assert same(bc.simplify(formula, order=names)[0].order, parse(expected))


@pytest.mark.parametrize("tie", ["eta <= 1/sqrt(T)", "eta <= 5/sqrt(T)", "eta == 1/T"])
def test_a_letter_that_must_shrink_is_not_taken_to_grow(tie):
    """At T = 10^6 and eta = 1/T the formula is T + 1, and T eta is 1."""
    order = bc.simplify("T*eta + 1/eta", order="T", where=tie)[0].order
    assert order.subs({"T": 10**6, "eta": sympy.Rational(1, 10**6)}) >= 10**6


def test_the_gain_of_1996_lies_between_1_and_n():
    bound = bc.simplify("baxter1996.gain")["G"]
    assert same(bound.gain, parse("(W_O + W_R)/(W_O + W_R/n)"))
    assert same(bound.limit, parse("1 + W_R/W_O"))
    assert same(bc.simplify("baxter1996.law")["m"].gain, parse("(a + b)/(a + b/n)"))
    assert bc.simplify("m >= 10 - 3/n")["m"].gain is None


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("5 + log(n)/n", 5),
        ("(3*n + 1)/(2*n + 7)", 1.5),
        ("log((2*n + 1)/n)", math.log(2)),
        ("sqrt(4 + 1/n) + n*exp(-n)", 2),
        ("min(n, 3)", 3),
        ("log(n^2 + 1)/log(n + 1)", 2),
        ("sqrt(n)/log(n + 1)", math.inf),
        ("floor(1 - 1/n)", None),
        ("sqrt(1 - n/m)", None),
        ("sqrt(1/n - 1/m)", None),
        ("log(m - n)/n", None),
        ("sqrt(1 - m/n)", 1),
        ("(1 + 1/n)^n", math.e),
        ("sqrt(n^2 + n) - n", 0.5),
    ],
)
def test_a_limit_is_right_or_absent(formula, limit):
    bound = bc.simplify(formula)[0]
    if limit is None:
        assert bound.limit is None
        assert "Not proved: any limit as n grows." in said(bound)
    else:
        assert float(bound.limit) == pytest.approx(limit)


def test_an_assumption_on_n_does_not_leak_into_the_limit_or_the_gain():
    few = bc.simplify("m >= max(100/n, 1)", where="n <= 50")["m"]
    assert (few.formula.rhs, few.limit) == (parse("100/n"), None)
    many = bc.simplify("m >= max(1000/n, 5 + 10/n)", where="n >= 500")["m"]
    assert (many.a, many.b, many.gain, many.limit) == (5, 10, None, 5)


def test_an_assumption_on_n_does_not_reach_the_limit_through_a_rewrite():
    assert bc.simplify("abs(60 - n)", where="n <= 50")[0].limit is None


def test_an_order_that_the_search_gets_wrong_is_not_given(monkeypatch):
    monkeypatch.setattr(Orders, "is_dominated", lambda _, term, others: term == read("n^2"))
    assert bc.simplify("n + n^2", order="n")[0].order is None


def test_the_signs_that_a_value_needs_are_named():
    (bound,) = bc.simplify("log(N)/sqrt(log(N))").to_json()["bounds"]
    assert (bound["formula"], bound["provisos"]) == ("sqrt(log(N))", ["N > 1"])


def test_a_doubtful_domain_is_named():
    assert "needed for the formula to have a value" in said(bc.simplify("log(x - 5)")[0])[0]
    assert said(bc.simplify("1/(x - 5)")[0])[0].startswith("Not proved: x - 5 != 0.")
    assert bc.simplify("(1 - 1/n)*n/(n - 1)")[0].formula.rhs == 1  # by hand, for n > 1


def test_a_value_may_be_given_for_the_left_side():
    relation = bc.simplify("thm12", logPi=10, eps=0.5, delta=0.05, n=2)[0].formula
    assert float(relation.lhs) == 0.05
    assert value(relation.rhs, m=1000) == pytest.approx(4 * math.exp(10 - 500 / 64))


def test_nothing_is_dropped_once_time_is_up():
    bound = bc.simplify("max(y, log(y))", timeout=1e-9)[0]
    assert bound.formula.rhs == parse("max(y, log(y))")
    assert [finding.proved for finding in bound.findings] == [False, False]


def test_sympy_assumptions_are_used():
    x = sympy.Symbol("x", negative=True)
    assert right(sympy.Max(x, -x, evaluate=False)) == parse("-x")


@pytest.mark.parametrize(
    ("target", "options", "error"),
    [
        ("max(x, 1)", {"where": ["x > 2", "x < 1"]}, VacuousError),
        ("max(x, 1)", {"where": "y > 2"}, UnknownNameError),
        ("max(x, y)", {"where": "x > 2", "x": 1}, RangeError),
        ("max(x, 1)", {"where": "x + 2"}, InputError),
        ("x + log(0)", {}, UndefinedError),
        ("sqrt(-x)/n", {}, UndefinedError),
        ("1/(x - x)", {}, UndefinedError),
        ("log(x - 2) + log(1 - x)", {}, UndefinedError),
        ("0 < x < 1", {}, InputError),
        ("thm4", {"order": "epz"}, UnknownNameError),
        ("thm4", {"order": "eps", "eps": 0.1}, UnknownNameError),
        ("thm4", {"delta": 5}, RangeError),
        ("thm4", {"timeout": 0}, RangeError),
        ("max(" + ", ".join(f"x^{p}" for p in range(30)) + ")", {}, LimitError),
    ],
)
def test_bad_input_is_refused(target, options, error):
    with pytest.raises(error):
        bc.simplify(target, **options)


def test_the_latex_compiles_with_no_overfull_box(pdflatex):
    results = [bc.simplify(id) for id in ("thm1", "lem5", "thm12", "thm14", "thm15", "cor27")]
    results += [
        bc.simplify("thm8", order="eps,delta,n,k,W"),
        bc.simplify("cor13", family="threshold", order="n"),
        bc.simplify("thm4", **FINITE),
        bc.simplify(" + ".join(f"x_{i}/n" for i in range(40)) + " + log(n)"),
    ]
    pdflatex(latex_page("\n\n".join(result.to_latex() for result in results)))
