"""The verdicts other than `proved` are right too, and a rejected proof is told why.

Every expected value is worked out by hand, in the comment beside it where that is not plain.
"""

import math
from fractions import Fraction

import numpy as np
import pytest
from kernel_help import statement_of

import boundcalc as bc
from boundcalc._formula.reading import read
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.rules import Cases
from boundcalc._kernel.terms import variable
from boundcalc._prove.budget import Budget
from boundcalc._prove.search import Branch, Search
from boundcalc._prove.settling import settle
from boundcalc._prove.unsettled import account
from boundcalc.errors import CertificateError, InputError, UndefinedError, VacuousError

EVIDENT = {"rule": "Evident"}
TANGENT = {
    "format": "boundcalc-proof",
    "version": 1,
    "claim": "exp(x) >= 1 + x",
    "where": ["x >= 0"],
    "integers": [],
}
MONOTONE = {
    "rule": "Monotone",
    "name": "x",
    "lows": [["0", ">="]],
    "highs": [],
    "side": -1,
    "order": 0,
    "steep": False,
    "premises": [EVIDENT, EVIDENT],
}


@pytest.mark.parametrize(
    ("claim", "where", "integers"),
    [
        ("(exp(x) - 3*x)^(2*n^2 - 2*n) >= 0", [], ["n"]),  # the exponent is never negative
        ("1/(x^5 - x - 1)^2 > 0", ["9^9^9*abs(x^5 - x - 1) > 0"], []),  # W(0) = 0
        ("1/(x^5 - x - 1)^2 > 0", ["(x^5 - x - 1)^(-2*n) >= 0", "n >= 1"], ["n"]),
    ],
)
def test_a_base_that_changes_sign_is_not_always_a_pole(claim, where, integers):
    assert bc.check(claim, where, integers, timeout=0.2).verdict != "refuted"


@pytest.mark.parametrize(
    ("claim", "where", "integers", "message"),
    [
        ("(x^5 - x - 1)^(2*n) >= 0", ["n < 0", "x^2 < 9"], ["n"], "for some x between"),
        ("(-1)^x <= 1", ["0 <= x <= 1"], [], r"Add the condition x = floor\(x\)"),
        ("x^x != 0", ["x != 0"], [], r"at x = -\d+/\d+\. Add the condition x > 0"),
        ("0^x <= 1", [], [], "Add the condition x >= 0"),
    ],
)
def test_an_undefined_power_gets_advice_that_can_be_followed(claim, where, integers, message):
    with pytest.raises(UndefinedError, match=message):
        bc.check(claim, where, integers, timeout=60)


@pytest.mark.parametrize(
    "claim",
    ["exp(x) >= 1 + x + 1e-30", "exp(pi*sqrt(163)) >= 640320^3 + 744", "1/4 >= 1/4 + 1e-30"],
)
def test_a_rounded_side_never_looks_equal_to_an_exact_one(claim):
    result = bc.check(claim, timeout=60)
    assert Fraction(result.left) < Fraction(result.right)


@pytest.mark.parametrize("integers", [{"n": False}, b"n", 0])
def test_whole_variables_are_named_and_never_guessed(integers):
    with pytest.raises(InputError, match="expected names"):
        bc.check("n^2 >= n", integers=integers)
    with pytest.raises(InputError, match="expected names"):
        bc.solve("n^2 >= 2", "n", integers=integers)


@pytest.mark.parametrize(
    ("integers", "verdict"), [(None, "refuted"), (np.array(["a", "b"]), "proved")]
)
def test_whole_variables_come_in_any_list(integers, verdict):
    # x^2 < x between 0 and 1, and nowhere else.
    assert bc.check("a^2 + b^2 >= a + b", integers=integers, timeout=60).verdict == verdict


def test_values_that_are_tied_together_come_out_simple():
    # The claim fails at x = a = 1/10, b = 1/3, so no value needs more than three digits.
    where = ["a > 0", "b > 0", "x > 0", "x >= 4*a*log(2*a) + 2*b"]
    witness = bc.check("x >= a*log(x) + b", where, timeout=60).witness
    x, a, b = (Fraction(witness[name]) for name in "xab")
    assert 4 * a * math.log(2 * a) + 2 * b <= x < a * math.log(x) + b
    assert all(max(value.as_integer_ratio()) < 1000 for value in (x, a, b))


def test_a_dip_at_an_irrational_point_is_found():
    assert bc.check("(x^2 - 2)^2 >= 1e-60", timeout=60).verdict == "refuted"


def test_a_binomial_of_real_numbers_can_be_negative():
    witness = bc.check("binomial(n, 2) >= 0", ["n >= 0"], timeout=60).witness
    assert 0 < Fraction(witness["n"]) < 1  # n (n - 1)/2


def test_tighten_keeps_to_values_that_the_hypotheses_allow():
    result = bc.tighten("x^2 + c >= 0", "c", ["abs(c) >= 1/2"], timeout=60)
    assert Fraction(result.refuted_at) == pytest.approx(-0.5, abs=1e-6)
    assert Fraction(result.proved_at) == pytest.approx(0.5, abs=1e-6)
    assert min(-Fraction(result.refuted_at), Fraction(result.proved_at)) >= Fraction(1, 2)
    assert not result.is_tight


def test_tighten_prints_as_many_figures_as_the_tolerance_needs():
    result = bc.tighten("3*c >= 1", "c", tolerance=1e-28, timeout=60)
    lower, upper = Fraction(result.lower), Fraction(result.upper)
    assert lower < Fraction(1, 3) <= upper < lower + Fraction(1, 10**28)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("9^9^9 > 1", "9^9^9 < 1"),
        ("(1 + 1/10^9)^(10^9) < e", "(1 + 1/10^9)^(10^9) >= e"),
        ("binomial_sum(10, 3) = 176", "binomial_sum(10, 3) > 176"),  # 1 + 10 + 45 + 120
        ("1/2 < lambertw(1) < 1", "1/2 < lambertw(1) < 0.56"),  # the omega constant is 0.567...
        ("9^9^9 > log(1)", "9^9^9 > log(0)"),
        ("9^9^9 > 0", "9^9^9 > x"),
    ],
)
def test_claims_about_numbers_that_terms_cannot_hold(true, false):
    result = bc.check(true, timeout=60)
    assert bc.verify(result.certificate).verdict == "proved"
    assert "Certified evaluation" in result.explain()
    with pytest.raises(CertificateError):
        bc.verify({**result.certificate, "claim": false})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"where": ["x >= -1"]}, r"step 1 \(Monotone\), a condition is not evident: x >= 0\.$"),
        ({"claim": "exp(x) >= 2 + x"}, r"step 1\.2 \(Evident\)"),
        ({"proofs": [{**MONOTONE, "side": 0}]}, "does not apply"),
        ({"proofs": [{**MONOTONE, "side": "down"}]}, 'step 1, "side" is malformed'),
        ({"proofs": [{**MONOTONE, "premises": [EVIDENT]}]}, "number 1, and the goals 2"),
        ({"proofs": [{**MONOTONE, "premises": [EVIDENT, {}]}]}, r'1\.2, "rule" is missing'),
        ({"proofs": [{"rule": "Magic"}]}, "no rule 'Magic'"),
        ({"claim": "exp(x)"}, "compares nothing"),
        ({"integers": ["or real x"]}, "not one of its variables"),
    ],
)
def test_a_rejection_names_the_step_and_the_reason(change, reason):
    assert bc.verify({**TANGENT, "proofs": [MONOTONE]}).verdict == "proved"
    with pytest.raises(CertificateError, match=reason):
        bc.verify({**TANGENT, "proofs": [MONOTONE], **change})


def test_contradictory_hypotheses_do_not_make_a_certificate():
    with pytest.raises(VacuousError):
        bc.verify({**TANGENT, "claim": "x > x", "where": ["x > 0", "x < 0"], "proofs": [EVIDENT]})


def _established(claim, where=()):
    result = settle(read(claim), map(read, where), work=0.4)
    assert result.verdict == "unknown"
    return result.established


def test_half_an_equation_is_not_called_established():
    # False only at the irrational root of the quintic, where the left side is 1.
    left = "floor(1/(1 + (x^5 - x - 1)^2))"
    lines = _established(f"{left} = 0")
    assert f"{left} >= 0 on the whole domain" in lines
    assert not any(" = 0" in line for line in lines)


def test_nothing_is_established_from_a_false_condition():
    where = ["y = floor(y)", "y^5 + y > 10^9", "0 <= y < 200"]  # false at y = 65
    assert not _established("(-2)^y > -1", where)


def test_what_rests_on_an_open_condition_says_so():
    claim = "1/(x^5 - x - 1)^2 > 0"
    lines = _established(claim, ["9^9^9*abs(x^5 - x - 1) > 0"])
    assert f"{claim} on the whole domain, provided that (x^5 - x - 1)^2 != 0" in lines


def test_a_region_keeps_the_case_on_a_variable_that_its_goal_has_lost():
    claim = "max(x, 0) + exp(y) >= 1 + y"
    obligations, search = statement_of(claim).obligations()[0], Search()
    root = search.node(obligations[0].goal)
    (split,) = root.start.then(Cases(Fact(variable("x"))))
    root.branches.append(Branch(split, list(map(search.node, split.open_goals)), 0))
    assert search.prove(split.goal, Budget(60))
    assert account(obligations, [root]) == ([f"{claim} for x < 0"], [f"{claim} for x >= 0"])
