"""`solve --sufficient`. Exact answers are mpmath's (tests/cases), or come from `solve`."""

import json
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc._derive.enough import powers
from boundcalc._formula.reading import read
from boundcalc._numeric import holds
from boundcalc.errors import InputError, UndecidedError, VacuousError

CASES = Path(__file__).parents[1] / "cases" / "sufficient.jsonl"
ROWS = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
SMALL = {"eps": "1/20", "delta": "1/1000"}


def at(text, values):
    used = {name: value for name, value in values.items() if name in read(text).names}
    return float(bc.evaluate(text, used))


def meets(conditions, values):
    return all(holds(read(each), {k: read(v) for k, v in values.items()}) for each in conditions)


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
        ("thm1", "m", SMALL | {"d": 20}, None),
        ("eq52", "m", {"d": 10, "l": 6, "k": 3, "n": 21}, None),
        ("thm12", "m", SMALL | {"d": 10, "l": 6, "k": 3, "n": 21}, "threshold"),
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
        ("thm12", {}, InputError),
    ],
)
def test_what_has_no_answer_says_why(target, options, error):
    with pytest.raises(error):
        bc.solve_symbolic(target, "m", sufficient=True, **options)
