"""`solve --sufficient`. Exact answers are mpmath's (tests/cases), or come from `solve`."""

import json
import math
import re
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from scipy.stats import binom

import boundcalc as bc
from boundcalc._derive.enough import powers, search
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._numeric import holds
from boundcalc._prove import budget
from boundcalc._solve.closed_form import Case
from boundcalc.errors import InputError, UndecidedError, VacuousError

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases" / "sufficient.jsonl"
ROWS = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
BERNSTEIN = {"n": 1000, "v": "1/100", "b": 1, "delta": "1/20"}
NETWORK = {"d": 10, "l": 6, "k": 3}
SMALL = {"eps": "1/20", "delta": "1/1000"}


def at(text, values):
    used = {name: value for name, value in values.items() if name in read(text).names}
    return float(bc.evaluate(text, used))


def meets(conditions, values):
    exact = {name: read(str(value)) for name, value in values.items()}
    return all(holds(read(each), exact) for each in conditions)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["args"][1])
def test_the_formula_is_enough_and_close(cli, row):
    found = cli([*row["args"], "--timeout", "300", "--json"]).json
    (formula,) = found["answer"].values()
    assert "lambertw" not in formula
    for point in row["points"]:
        assert meets(found["provisos"], point["values"])
        assert 1 <= at(formula, point["values"]) / float(point["exact"]) <= row["factor"]


@pytest.mark.parametrize(
    ("target", "name", "values", "family"),
    [
        ("log(T)^3/sqrt(T) <= eps", "T", {"eps": "1/20"}, None),
        ("m*(1 - eps)^m <= delta", "m", SMALL, None),
        ("sqrt(2*log(2/delta)/n) + 7*log(2/delta)/(3*(n - 1)) <= eps", "n", SMALL, None),
        ("log(n)/n^a <= eps", "n", {"eps": "1/20", "a": "1/2"}, None),
        ("m*log(m) >= a", "m", {"a": 5000}, None),
        ("x*log(1/x) <= eps", "x", {"eps": "1/20"}, None),
        ("exp(-a*n) + 1/n <= delta", "n", {"delta": "1/100", "a": "1/50"}, None),
        ("sqrt(8/m*(d*log(2*e*m/d) + log(4/delta))) <= eps", "m", SMALL | {"d": 20}, None),
        ("2^m > m^k*N", "m", {"k": 5, "N": 100}, None),
        ("n^(-1/d) + sqrt(log(1/delta)/n) <= eps", "n", SMALL | {"d": 3}, None),
        ("n/log(n) >= a", "n", {"a": 5000}, None),
        ("exp(a/n) - 1 + sqrt(b/n) <= eps", "n", {"eps": "1/20", "a": 3, "b": 2}, None),
        ("y^k/factorial(k) <= eps", "k", {"eps": "1/1000", "y": 10}, None),
        ("sqrt(a/n)*sqrt(1 - (n - 1)/N) <= eps", "n", {"eps": "1/20", "a": 2, "N": 900}, None),
        ("a/n^(1/6) + b/sqrt(n) <= eps", "n", {"eps": "1/20", "a": 1, "b": 400}, None),
        ("n^(-1/4) + a/sqrt(n) + b/n <= eps", "n", {"eps": "1/10", "a": 10, "b": 1000}, None),
        ("a*y + k*y*(exp(y) - 1) <= eps", "y", {"eps": "1/2", "a": 3, "k": 10**4}, None),
        ("own.gap", "m", SMALL | NETWORK | {"n": 21}, "relu"),
        ("own.excess", "n", SMALL | NETWORK | {"m": 20_000}, "threshold"),
        ("own.gap.sigmoid", "eps", NETWORK | {"delta": "1/100", "n": 9, "m": 10**5, "B": 2}, None),
        ("own.relative", "eps", {"delta": "1/100", "k": 3, "n": 9, "m": 10**5, "q": 0}, "linear"),
        ("2*binomial(m, k)*(1 - eps)^(m - k) <= delta", "m", SMALL | {"k": 7}, None),
        ("2*exp(-n*y^2/(2*v + 2*b*y/3)) <= delta", "y", BERNSTEIN, None),
        ("abs(a/m - b/sqrt(m)) <= eps", "m", {"eps": "1/10", "a": 2, "b": 3}, None),
        ("thm1", "m", SMALL | {"d": 20}, None),
        ("eq52", "m", NETWORK | {"n": 21}, None),
        ("thm12", "m", SMALL | NETWORK | {"n": 21}, "threshold"),
        ("langford2005.test_set", "m", {"delta": "1/20", "k": 5, "p": "1/50"}, None),
        ("blumer1989.consistent", "m", SMALL | {"d": 20}, None),
    ],
)
def test_other_conditions(target, name, values, family):
    where = ["x <= 1/3"] * (name == "x")
    found = bc.solve_symbolic(
        target, name, family=family, where=where, sufficient=True, timeout=300
    )
    found = found.to_json()
    exact = float(bc.solve(target, name, values, family=family, where=where)[name])
    ratio = at(found["answer"][name], values) / exact
    assert meets(found["provisos"], values)
    assert 1 <= (ratio if ">" in found["relations"][0] else 1 / ratio) <= 3


@pytest.mark.parametrize(
    ("target", "family", "more"),
    [("own.new_task", "threshold", {}), ("own.new_task.sigmoid", None, {"B": 2})],
)
def test_a_bound_that_rises_again_gets_both_limits(target, family, more):
    """At each end, `solve` finds the least eps on the bound as typed."""
    given = NETWORK | more | {"delta": "1/100", "n": 20_000}
    values = given | {"eps": "1/2"}
    form = bc.solve_symbolic(target, "m", family=family, sufficient=True, timeout=300).to_json()
    low, high = (at(each.split("= ")[1], values) for each in form["relations"])
    assert low < high
    assert meets(form["provisos"], values)
    for m in (math.ceil(low), math.floor(high)):
        assert float(bc.solve(target, "eps", given | {"m": m}, family=family)["eps"]) <= 1 / 2


def test_an_upper_limit_is_the_answer_where_that_is_the_side_in_question():
    """SciPy's tail first passes 1/20 at m = 6,631."""
    form = bc.solve_symbolic("langford2005.test_set_lower", "m", sufficient=True, timeout=300)
    most = at(form.to_json()["answer"]["m"], {"delta": "1/20", "k": 20, "p": "1/500"})
    assert binom.sf(19, 6630, 1 / 500) < 1 / 20 < binom.sf(19, 6631, 1 / 500)
    assert 6630 / 2 < most <= 6630


def test_a_proviso_of_one_unknown_is_a_condition_on_the_next():
    condition = "sqrt(a*log(n*m)/n) + sqrt(b/m) <= eps"
    found = bc.solve_symbolic(condition, "n,m", sufficient=True, timeout=300).to_json()
    values = {"a": 50, "b": 4, "eps": "1/10"}
    values["m"] = math.floor(at(found["answer"]["m"], values)) + 1
    values["n"] = math.floor(at(found["answer"]["n"], values)) + 1
    assert meets([condition, *found["provisos"], *found["relations"]], values)


def test_an_unknown_that_stands_only_in_one_logarithm():
    """At eps = 1/10, log(n) is 35.7715..., which is -10*W(-1/10) on the lower branch (mpmath)."""
    form = bc.solve_symbolic("log(log(n))/log(n) <= eps", "n", sufficient=True)
    assert 35.78 < math.log(at(form.to_json()["answer"]["n"], {"eps": "1/10"})) < 2 * 35.77
    assert "times the exact answer for log(n)" in str(form)


def test_a_part_that_is_left_out_must_still_have_a_value():
    """The first entry is enough for the min, but at a = 1 the second has no value."""
    condition = "min(log(m)/m, log((a - 2)*(b + 1)*(c + 1)*(d + 1)) + 9) <= eps"
    found = bc.solve_symbolic(condition, "m", sufficient=True, timeout=300).to_json()
    values = {"b": "1", "c": "1", "d": "1", "eps": "1/10"}
    assert meets(found["provisos"], values | {"a": "3"})
    assert not meets(found["provisos"], values | {"a": "1"})


def test_a_max_in_another_spelling_keeps_its_own_domain():
    condition = "max(1/m, a/m) + max(1/m, (a^2 - a)/((a - 1)*m)) <= eps"
    assert bc.solve_symbolic(condition, "m", sufficient=True).to_json()["provisos"] == ["a != 1"]


LONG = " + ".join(f"a^{i}*b^{j}" for i in range(1, 5) for j in range(1, 5)) + " - 1/1000"


@pytest.mark.parametrize(
    "condition",
    [
        "min(1/m, 1 + integral(sqrt(a - t), t, 0, 1)) <= eps",
        f"log(max(m, sqrt({LONG}))) + sqrt(log(max(m, sqrt({LONG})))) >= 1/eps",
    ],
    ids=["integral", "long root"],
)
def test_a_value_that_is_presumed_is_said_to_be(condition):
    """Neither has one at a = b = 1/100."""
    form = bc.solve_symbolic(condition, "m", sufficient=True, timeout=300)
    assert "wherever the condition has a value" in str(form)


def test_the_side_on_which_the_logarithms_are_positive_is_the_one_meant():
    """s log(100 e/s) is 14.2 at s = 3.2, and 14.6 at s = 3.3. It also holds past s = 258."""
    found = bc.solve_symbolic("s*log(e*p/s) <= n", "s", sufficient=True).to_json()
    assert 1.6 < at(found["answer"]["s"], {"p": 100, "n": "14.3"}) < 3.3


@pytest.mark.parametrize(
    ("condition", "values", "least"),
    [
        ("4*(2*e*m/d)^d*exp(-m*eps^2/8) <= delta", SMALL | {"d": 10**5}, 3.9e9),
        ("log(m)/m <= eps", {"eps": "1e-100"}, 2.35e102),
        ("exp(-m) <= delta", {"delta": "1e-400"}, 921.03),
    ],
)
def test_numbers_beyond_floats_and_a_decimal_on_the_safe_side(condition, values, least):
    """Each `least` is just below the root, by mpmath."""
    text = str(bc.solve_symbolic(condition, "m", values, sufficient=True, timeout=300))
    assert least < float(re.search(r"So m >= (\S+) will do", text)[1]) < 1.5 * least


def test_an_abbreviation_is_not_a_letter_that_has_a_value():
    part = "log(c*d/delta + b*c)"
    condition = f"A/m + sqrt({part}*log(m)/m) + {part}/m <= eps"
    text = str(bc.solve_symbolic(condition, "m", A=3, sufficient=True, timeout=300))
    assert "where B =" in text
    assert "where A =" not in text


def test_a_letter_may_be_named_whole(cli):
    args = ["solve", "binomial_cdf(k, m, eps) <= delta", "--for", "m", "--sufficient", "--json"]
    assert cli([*args, "--integer", "k", "--timeout", "300"]).json["provisos"] == ["eps < 1"]


def test_random_points_bear_a_formula_out_and_would_show_a_wrong_one():
    trials = runpy.run_path(str(ROOT / "benchmarks" / "sufficient.py"))["trials"]
    form = bc.solve_symbolic("own.excess", "m", family="finite", sufficient=True, timeout=300)
    outcomes = list(trials(form))
    assert len(outcomes) > 100
    assert all(outcomes)
    halved = [limit.lhs >= limit.rhs / 2 for limit in form._cases[0].relations]
    assert not all(trials(replace(form, _cases=(Case(tuple(halved), ()),))))


def test_a_step_that_does_not_end_is_stopped(monkeypatch):
    def endless(*_, **__):
        while True:
            to_text(read("x + 1"))

    monkeypatch.setattr(search, "settle", endless)
    monkeypatch.setattr(budget, "_SECONDS_TO_WRAP_UP", 0)
    with pytest.raises(UndecidedError, match="Raise --timeout"):
        bc.solve_symbolic("m >= a*log(m)", "m", sufficient=True, timeout=0.5)


def test_it_says_what_is_proved_and_what_is_sampled():
    text = str(bc.solve_symbolic("m >= a*log(m) + b", "m", where="a >= 3", sufficient=True))
    assert text.startswith("m >= 5/4*(a*log(2*a) + b)")
    assert all(words in text for words in ("provided a >= 3", "Proved to be enough", "Sampled"))


def test_a_sign_that_is_needed_becomes_a_proviso():
    form = bc.solve_symbolic("b + log(n)/n <= eps", "n", sufficient=True).to_json()
    assert "eps > b" in form["provisos"]


def test_a_slip_in_the_search_gives_no_formula(monkeypatch):
    """With 1/4 for 1/e, the line is no longer above the logarithm."""
    monkeypatch.setattr(powers, "_OVER_E", powers.Fraction(1, 4))
    with pytest.raises(UndecidedError):
        bc.solve_symbolic("m >= a*log(m)", "m", sufficient=True)


@pytest.mark.parametrize(
    ("target", "options", "error"),
    [
        ("m + sin(m) >= a*log(m)", {}, UndecidedError),
        ("m == a*log(m)", {}, UndecidedError),
        ("m >= a*log(m)", {"where": ["a > 2", "a < 1"]}, VacuousError),
        ("m >= a*log(m)", {"timeout": 0}, InputError),
        ("sum(1/t, t, 1, m)/m <= eps", {}, UndecidedError),
        ("m >= a*log(m)", {"integers": "k"}, InputError),
        ("thm12", {}, InputError),
    ],
)
def test_what_has_no_answer_says_why(target, options, error):
    with pytest.raises(error):
        bc.solve_symbolic(target, "m", sufficient=True, **options)
