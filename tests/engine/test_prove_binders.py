"""Sums, integrals, extrema, orders and limits, as users ask about them.

The stored claims were written by a model from memory of textbooks, and are model-labelled. The
judge of all else is mpmath, or calculus. Set BOUNDCALC_ALL_CLAIMS=1 to try every stored claim.
"""

import json
import os
import random
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import by_mpmath
import pytest
from kernel_help import blind_plan_proves, statement_in
from mpmath import mp

import boundcalc as bc
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._kernel import certificate
from boundcalc._kernel.balls import BITS
from boundcalc._kernel.logic import binders, replaced
from boundcalc._numeric.precision import precision
from boundcalc._prove import explain
from boundcalc._prove.budget import Budget
from boundcalc._prove.settling import inquiry_into
from boundcalc.errors import UndefinedError, VacuousError

STORED = (Path(__file__).parents[1] / "cases" / "textbook_claims.jsonl").read_text().splitlines()
EVERY = os.getenv("BOUNDCALC_ALL_CLAIMS")
N = "; n >= 1; whole n"
# One for each method, with a point at which to make it false.
TRUE = {
    "sum(1/sqrt(t), t, 1, n) <= 2*sqrt(n)" + N: "n=3",
    "sum(t*exp(-c*t), t, 1, oo) <= 1/c^2; c > 0": "c=1",
    "sum((-1)^(k+1)/k, k, 1, 2*n) <= log(2)" + N: "n=2",
    "sum(binomial(n, i), i, 0, d) <= (e*n/d)^d; 1 <= d <= n; whole n d": "n=5 d=1",
    "binomial_cdf(k, n, p) <= exp(-2*n*(p - k/n)^2); 0 < p < 1; 0 <= k <= n*p; whole k" + N:
        "n=4 k=1 p=1/2",
    "product(1 + x^k, k, 1, n) <= exp(x/(1-x)); 0 <= x < 1" + N: "x=1/9 n=2",
    "integral(exp(-t^2/2), t, x, oo) <= exp(-x^2/2)/x; x > 0": "x=2",
    "integral(exp(-x*sin(t)), t, 0, pi/2) <= pi/(2*x); x > 0": "x=3",
    "lambertw(x) <= log(1 + x); x >= 0": "x=1/4",
    "kl_inv(q, c) <= q + sqrt(c/2); 0 <= q <= 1; c >= 0": "q=1/2 c=1/100",
    "x - x^3/6 < sin(x); x > 0": "x=1/2",
    "(u + v + w)^40 < (u + 2*v + w + 1)^41; u > 0; v > 0; w > 0": "u=1 v=1 w=1",
}  # fmt: skip


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(BITS), mp.workdps(25):
        yield


def settled(statement, seconds=20):
    return inquiry_into(statement).settle(Budget(seconds))


def value(formula, at):
    """By mpmath. The body of an extremum must be monotone and continuous up to its ends."""
    if not isinstance(formula, tree.Binder):
        inner = {part: tree.Variable(f"#{n}") for n, part in enumerate(binders(formula))}
        values = {letter.name: value(part, at) for part, letter in inner.items()}
        return by_mpmath.value(replaced(formula, inner), at | values)
    low = value(formula.low, at)
    high = mp.inf if formula.high == tree.INFINITY else value(formula.high, at)

    def body(x):
        return value(formula.body, at | {formula.index: mp.mpf(x)})

    if formula.kind == "integral":
        return mp.quad(body, [low, min(high, low + 40)])
    if not formula.is_discrete:
        return (max if formula.kind == "sup" else min)(body(low), body(high))
    terms = map(body, range(int(mp.ceil(low)), int(mp.floor(min(high, low + 80))) + 1))
    return mp.fsum(terms) if formula.kind == "sum" else mp.fprod(terms)


def margin(claim, at):
    larger, smaller = tree.ordered_sides(claim)
    return value(larger, at) - value(smaller, at)


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_is_proved_and_a_hair_past_the_truth_is_not(text):
    statement = statement_in(text)
    assert certificate.replay(settled(statement)["certificate"]).goal == statement
    at = {pair[0]: value(read(pair[2:]), {}) for pair in TRUE[text].split()}
    larger, smaller = tree.ordered_sides(statement.claim)
    excess = read(mp.nstr(margin(statement.claim, at) * (1 + mp.mpf(10) ** -9), 20))
    false = replace(statement, claim=larger >= smaller + excess)
    assert not blind_plan_proves(false)
    assert settled(false)["verdict"] == "refuted"


@pytest.mark.parametrize(
    "case", [json.loads(line) for line in STORED[:: 1 if EVERY else 90]], ids=itemgetter("id")
)
def test_a_stored_claim_keeps_its_verdict_and_its_opposite_is_not_proved(case):
    parts = filter(None, [case["claim"], *case["where"], case.get("limit")])
    statement = replace(statement_in("; ".join(parts)), integers=tuple(case["integers"]))
    assert settled(statement)["verdict"] == ("proved" if case["truth"] else "refuted")
    link = tree.relations(statement.claim)[0]
    if not case["truth"]:
        assert not blind_plan_proves(statement)
    elif link.op in tree.OPPOSITE:
        assert not blind_plan_proves(replace(statement, claim=tree.opposite(link)))


BODIES = ["1/i", "1/i^2", "x^i", "(-x)^i/i", "i*x", "exp(-x*i)", "1/(i + x)", "x - i", "sqrt(i)"]
BOUNDS = ["1", "n", "x*n", "log(n + 1)", "x*n^2", "2 - 1/n", "1/x", "0", "x^n", "2*sqrt(n)"]
POINTS = [{"n": mp.mpf(n), "x": mp.mpf(x) / 8} for n in (1, 2, 3, 7) for x in (1, 4, 8, 12)]


@pytest.mark.parametrize("seed", range(400 if EVERY else 12))
def test_a_verdict_on_a_random_claim_agrees_with_mpmath(seed):
    rng = random.Random(seed)
    kind = rng.choice(["sum", "sum", "product", "integral", "sup", "inf"])
    is_whole = kind in ("sum", "product")
    body = rng.choice([each for each in BODIES if is_whole or "(-x)" not in each])
    ends = rng.choice(["1, n", "2, n", "n, 2*n", "n, 3"] if is_whole else ["1, n + 1", "n, 2*n"])
    sides = read(f"{kind}({body}, i, {ends})"), read(rng.choice(BOUNDS))
    claim = tree.Relation(sides[0], rng.choice(["<=", ">=", "<", ">"]), sides[1])
    result = settled(statement_in(f"{to_text(claim)}; 0 < x <= 3/2" + N), seconds=0.15)
    if result["verdict"] == "proved":
        assert all(margin(claim, at) > -1e-20 for at in POINTS)
        assert "Proof. " in explain.written(certificate.replay(result["certificate"]), "text")
    elif result["verdict"] == "refuted":
        at = {name: value(read(text), {}) for name, text in result["witness"].items()}
        assert at["n"] > 40 or margin(claim, at) < 1e-20


def test_an_order_shows_its_constant_and_a_limit_its_threshold():
    result = bc.check("sum(1/k, k, 1, n) <~ log(n)", ["n >= 2"], timeout=60)
    assert float(result.constant) >= 1.5 / mp.log(2)
    result = bc.check("log(x)^2 <= sqrt(x)", ["x > 0"], limit="x -> oo", timeout=60)
    assert int(result.threshold.removeprefix("x >= ")) >= 5504  # the last root is 5503.66...


def test_a_false_order_is_refuted_along_a_path():
    result = bc.check("sqrt(d*log(n)/n) <~ sqrt(d/n)", ["1 <= d <= n"], timeout=60)
    assert (result.verdict, result.along[:7]) == ("refuted", "t -> oo")
    assert value(read(result.witness["n"]), {"t": mp.mpf(30)}) >= 30


def test_a_sum_that_may_have_no_value_is_bad_input():
    with pytest.raises(UndefinedError, match=r"diverges.* at x = "):
        bc.check("sum(x^k, k, 0, oo) >= 1", ["x >= 0"], timeout=60)


@pytest.mark.parametrize(
    ("claim", "where", "best"),
    [
        ("sum(1/k^2, k, 1, n) <= c", ["n >= 1"], mp.pi**2 / 6),
        ("integral(exp(-t^2/2), t, x, oo) <= c*exp(-x^2/2)", ["x >= 0"], mp.sqrt(mp.pi / 2)),
        ("sin(x) >= c*x", ["0 <= x <= pi/2"], 2 / mp.pi),
    ],
)
def test_tighten_encloses_the_best_constant(claim, where, best):
    found = bc.tighten(claim, "c", where, timeout=120, tolerance=1e-4)
    assert found.is_tight
    assert float(str(found.lower)) <= best <= float(str(found.upper))


def test_an_explanation_reads_as_one_argument():
    words = bc.check("sum(1/sqrt(t), t, 1, T) <= 2*sqrt(T)", ["T >= 1"], timeout=60).explain()
    assert "By induction on t, sum(1/sqrt(j), j, 1, t) <= 2*sqrt(t)." in words
    assert "Step 1." not in words
    assert len(words.splitlines()) < 8


@pytest.mark.parametrize(
    ("claim", "where", "limit", "message"),
    [
        ("k < log(n)", ["k = n^2", "n >= 2"], "n -> oo", "with k fixed"),
        ("k <~ 1", ["k >= m", "m >= n"], "n -> oo", "m >= n fails in the end"),
        ("k <~ 1", ["k >= log(log(n))", "n > 3"], "n -> oo", "with k fixed"),
        ("x < 1", ["x < 5"], "x -> oo", "do not let x -> oo"),
        ("x > 1", ["x > 0"], "x -> 0-", "do not let x -> 0-"),
    ],
)
def test_a_limit_that_the_hypotheses_cut_off_proves_nothing(claim, where, limit, message):
    with pytest.raises(VacuousError, match=message):
        bc.check(claim, where, limit=limit, timeout=60)


def test_the_end_of_a_sum_is_whole_unless_it_is_rounded():
    result = bc.check("sum(i, i, 1, n) = n*(n+1)/2", ["n >= 1"], timeout=60)
    assert (result.verdict, result.integers) == ("proved", ("n",))
    result = bc.check("sum(i, i, 1, floor(x)) = x*(x+1)/2", ["x >= 1"], timeout=60)
    assert (result.verdict, result.integers) == ("refuted", ())


def test_a_fraction_in_a_factorial_gets_a_hint():
    assert "--integer n" in bc.check("n! >= 2^(n-1)", ["n >= 1"], timeout=60).notes[0]
    assert not bc.check("n! >= 2^n", ["n >= 1"], ["n"], timeout=60).notes
