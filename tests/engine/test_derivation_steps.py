"""The public steps. Expected values are worked by hand, or in floating point inside the test."""

import math
import runpy
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc import steps
from boundcalc._derive import proving
from boundcalc._formula.reading import read, to_sympy
from boundcalc._numeric.certified import exact_value
from boundcalc._prove import algebra
from boundcalc._prove.tidy import tidy
from boundcalc._prove.verdict import Verdict
from boundcalc.errors import InputError, UndefinedError

NOTATION = [
    bc.Variable("eps", range="(0, 1]"),
    bc.Variable("delta", range="(0, 1)"),
    bc.Variable("gap", range="[0, 1]"),
    bc.Variable("x", range="(-inf, inf)"),
    bc.Variable("C", range="[1, inf)", parameters=("r",)),
]


def parse(text):
    return to_sympy(read(text))


def same(first, second):
    return algebra.same(read(first), read(second))


def own(**parts):
    return steps.start(bc.Statement("own", notation=NOTATION, **parts))


def value(formula, **values):
    return float(formula.subs({sympy.Symbol(name): v for name, v in values.items()}))


def hoeffding():
    return own(concludes="gap <= eps", sense="with probability at least 1 - 2*exp(-2*m*eps^2)")


def test_every_public_name_exists_and_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "derive.md").read_text(encoding="utf-8")
    assert [name for name in steps.__all__ if not getattr(steps, name).__doc__] == []
    assert [name for name in steps.__all__ if f"`{name}" not in page] == []


def test_substitution_is_simultaneous():
    swapped = steps.substitute(own(requires="m >= 3*n"), {"m": "n", "n": "m"})
    assert swapped.requires == (parse("n >= 3*m"),)
    assert swapped.status == "proved"


@pytest.mark.parametrize(
    ("values", "where", "status"),
    [
        ({"eps": "2*eps"}, (), "refuted"),
        ({"eps": "2*eps"}, "eps <= 1/2", "proved"),
        ({"m": "m/2 + 1"}, (), "refuted"),
        ({"m": 0}, (), "refuted"),
        ({"C": "r"}, (), "refuted"),
        ({"C": "(3/r)^d"}, (), "proved"),
    ],
)
def test_a_substituted_value_must_be_in_range(values, where, status):
    bound = own(requires="m >= log(C(eps/2))/eps^2")
    assert steps.substitute(bound, values, where=where).status == status


def test_an_assumption_that_a_value_breaks_is_refuted():
    bound = steps.specialise(own(assumes="d >= 3", concludes="gap <= 1/d"), {"d": 2})
    assert bound.status == "refuted"
    assert "NOT established" in str(bound)


def test_a_divisor_that_may_vanish_is_not_cancelled():
    bound = steps.substitute(own(concludes="gap <= y/y*eps"), {"y": "x^2"}, where="eps < 1")
    assert "x" in map(str, bound.concludes[0].free_symbols)


@pytest.mark.parametrize(
    ("part", "fact", "status"),
    [
        ({"requires": "m >= log(C(eps))"}, "C(eps) <= 3/eps", "proved"),
        ({"requires": "m >= log(C(eps))"}, "C(eps) >= 1/eps", "refuted"),
        ({"requires": "m <= log(C(eps))"}, "C(eps) >= 1/eps", "proved"),
        ({"requires": "m >= 1/C(eps)"}, "C(eps) <= 3/eps", "refuted"),
        ({"concludes": "gap <= C(eps)/m"}, "C(eps) <= 3/eps", "proved"),
        ({"concludes": "gap >= C(eps)/m"}, "C(eps) <= 3/eps", "refuted"),
        ({"concludes": "gap <= x^2"}, "x <= eps", "refuted"),
    ],
)
def test_a_term_is_replaced_only_in_the_safe_direction(part, fact, status):
    assert steps.bound_term(own(**part), own(concludes=fact)).status == status


def test_the_conditions_of_a_used_bound_are_carried():
    sauer = steps.start("lem9", part="power")
    bound = steps.bound_term(own(requires="n >= log(Pi_H)"), sauer)
    assert parse("m >= d") in bound.assumes


def test_a_narrower_range_becomes_an_assumption():
    small = bc.Statement(
        "small", notation=[bc.Variable("eps", range="(0, 1/8)")], concludes="y <= eps"
    )
    bound = steps.bound_term(own(concludes="gap <= y + eps"), steps.start(small))
    assert parse("eps < 1/8") in bound.assumes


def test_chances_of_failure_add_up():
    first = own(concludes="gap <= eps", sense="with probability at least 1 - delta/2, always")
    second = own(concludes="x <= eps", sense="With probability at least 1 - delta/3.")
    both = steps.union_bound(first, second)
    assert same(both.chance, parse("1 - 5*delta/6"))
    assert len(both.concludes) == 2


def test_hoeffding_over_a_finite_class_gives_the_textbook_sample_size():
    bound = steps.sample_size(steps.union_over(hoeffding(), "k"))
    assert bound.status == "proved"
    found = value(bound.requires[0].rhs, k=100, eps=0.1, delta=0.05)
    assert found == pytest.approx(math.log(2 * 100 / 0.05) / (2 * 0.1**2))


@pytest.mark.parametrize(
    ("tail", "sign", "expected"),
    [
        ("eps >= sqrt(8/m)", ">=", 8 / 0.25**2),
        ("delta > (1/2)^m", ">", math.log2(10)),
        ("delta <= exp(-m*eps)", "<=", math.log(10) / 0.25),
        ("1/(4*m*eps^2) <= delta", ">=", 40),
        ("log(m + 1) >= 1/eps", ">=", math.exp(4) - 1),
    ],
)
def test_other_tails_are_solved_in_the_right_direction(tail, sign, expected):
    bound = steps.sample_size(own(requires=tail))
    assert (bound.status, bound.requires[0].rel_op) == ("proved", sign)
    assert value(bound.requires[0].rhs, eps=0.25, delta=0.1) == pytest.approx(expected)


def test_dividing_by_a_factor_of_unknown_sign_is_refuted():
    assert steps.sample_size(own(requires="delta >= exp(-m*x)")).status == "refuted"


@given(st.integers(1, 500), st.integers(1, 9), st.integers(0, 99), st.integers(11, 40))
def test_a_linearised_threshold_satisfies_the_implicit_bound_from_there_on(a, s, b, tenths):
    bound = own(requires="m >= a*log(s*m) + b")
    bound = steps.linearise(bound, factor=Fraction(tenths, 10))
    assert bound.status == "proved"
    least = max(1, value(bound.requires[0].rhs, a=a, s=s, b=b))
    assert all(m >= a * math.log(s * m) + b for m in (least, least + 1, 2 * least, 100 * least))


@pytest.mark.parametrize(("bound", "factor"), [("m >= a*log(m)", 1), ("m >= x*log(m)", 2)])
def test_linearising_needs_its_signs(bound, factor):
    assert steps.linearise(own(requires=bound), factor=factor).status == "refuted"


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"requires": "m >= (t + 9/t)/eps"}, "m >= 6/eps"),
        ({"requires": "m <= t/(1 + t)^2/eps"}, "m <= 1/(4*eps)"),
        ({"concludes": "gap <= t + eps^2/t"}, None),
    ],
)
def test_a_free_parameter_is_set_to_its_optimum(part, expected):
    bound = steps.optimise(own(**part), "t")
    assert bound.status == "proved"
    if expected:
        assert same(bound.requires[0].rhs, parse(expected).rhs)
    else:
        assert value(bound.concludes[0].rhs, eps=0.3) == pytest.approx(0.6)


def test_an_irrational_optimum_is_rounded_and_said_to_be():
    bound = steps.optimise(own(requires="m <= log(t)/t/eps"), "t")
    assert "t = 2.7183 maximises" in bound.steps[-1].title
    assert bound.status == "proved"
    assert "one part in a million" in str(bound)
    assert steps.optimise(own(requires="m <= log(t)/t"), "t", figures=2).status == "refuted"


def test_weakening_cannot_strengthen():
    bound = own(requires="m >= 4/eps", concludes="gap <= eps")
    assert steps.weaken(bound, requires="m >= 5/eps", concludes="gap <= 2*eps").status == "proved"
    for stronger in ({"requires": "m >= 3/eps"}, {"concludes": "gap < eps/2"}, {"chance": 2}):
        assert steps.weaken(bound, **stronger).status == "refuted"


def test_a_condition_is_dropped_only_if_it_is_not_needed():
    bound = own(assumes=["m >= 2", "m >= 9"], requires="m >= 4/eps", concludes="gap <= eps")
    assert steps.discharge(bound, "m >= 2").status == "proved"
    assert steps.discharge(bound, "m >= 9").status == "refuted"


def test_either_route_gives_the_weaker_requirement():
    first, second = (own(requires=r, concludes="gap <= eps") for r in ("m >= 4/eps", "m > d"))
    assert steps.either(first, second).requires == (parse("m > min(4/eps, d)"),)


def test_a_false_inequality_taints_what_uses_it():
    false = steps.inequality("log(y) <= y - 2")
    assert steps.bound_term(own(requires="m >= log(y)"), false).status == "refuted"


def test_an_argument_is_labelled():
    bound = steps.argue(hoeffding(), "By symmetry.", concludes="gap <= eps/2")
    assert (bound.steps[-1].kind, bound.steps[-1].note) == ("argument", "By symmetry.")
    assert "argument, not machine-checked" in str(bound)


def test_what_the_prover_cannot_settle_is_shown_as_unproved(monkeypatch):
    monkeypatch.setattr(proving, "_settled", {})
    monkeypatch.setattr(proving, "_verdict", lambda *_: Verdict("unknown", ""))
    derivation = bc.derive("cor19")
    assert derivation.verdict == "unproved"
    assert not derivation
    assert "unproved: " in str(derivation)
    assert "unproved" in {
        check["status"] for s in derivation.to_json()["steps"] for check in s["checks"]
    }


def test_contradictory_assumptions_prove_nothing():
    bound = own(assumes=["x > 2", "x < 1"], concludes="gap <= eps")
    assert steps.weaken(bound, concludes="x > 5").status != "proved"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda b: steps.substitute(b, {"epz": 1}), "Did you mean eps"),
        (lambda b: steps.substitute(b, {"eps": "a < b"}), "not a value"),
        (lambda b: steps.specialise(b), "nothing to substitute"),
        (lambda b: steps.bound_term(b, own(concludes="y <= 1")), "no term y"),
        (lambda b: steps.linearise(b), "no requirement has the form"),
        (lambda b: steps.linearise(own(requires="m >= log(m)^2")), "is not a\\*log"),
        (lambda b: steps.sample_size(own(requires="floor(m/2) >= 3")), "cannot get m out"),
        (lambda b: steps.optimise(b, "m"), "not a real parameter"),
        (lambda b: steps.optimise(own(requires="m >= 1/t"), "t"), "no best t"),
        (lambda b: steps.discharge(b, "m >= 7"), "no condition"),
        (lambda b: steps.argue(b, " "), "needs its reason"),
        (lambda b: steps.either(b, own(concludes="gap <= 1")), "not conclude the same"),
        (lambda b: steps.union_over(own(concludes="gap <= 1"), 3), "some probability"),
        (lambda b: steps.start("lem9", part="none"), "Choose among"),
        (lambda b: steps.start("lem31"), "no formula"),
        (lambda b: own(concludes="gap <= 1", sense="with high probability"), "cannot read"),
    ],
)
def test_a_step_that_does_not_apply_says_why(step, message):
    with pytest.raises(InputError, match=message):
        step(hoeffding())


FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "delta", "1", "2", "3/4", "abs(x - y)", "max(x, 1)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})^({})".format, inner, st.integers(-2, 3))
    ),
    max_leaves=10,
)


@given(FORMULAS)
def test_tidying_keeps_the_value(text):
    point = {"x": read("7/5"), "y": read("-11/3"), "delta": read("2/9")}
    try:
        expected = exact_value(read(text), point)
    except UndefinedError:
        return
    assert exact_value(tidy(read(text)), point) == expected


def test_the_example_derives_its_bound_and_catches_the_wrong_draft(capsys):
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "own_derivation.py"))
    output = capsys.readouterr().out
    assert "the draft with 4: derived" in output
    assert "print has 3 where the derivation gives 4" in output
    m = value(names["explicit"].requires[0].rhs, d=10, eps=0.1, delta=0.05)
    assert 10 * math.log(2 * math.e * m / 10) - m * 0.1**2 / 2 <= math.log(0.05)
