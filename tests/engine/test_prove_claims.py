"""The prover's verdicts. Truth values are the case files' labels, or textbook facts."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import boundcalc as bc
from boundcalc._prove import worker
from boundcalc.errors import (
    FormulaError,
    InputError,
    NoSolutionError,
    UndefinedError,
    UnknownNameError,
    VacuousError,
)

CASES = Path(__file__).parent.parent / "cases"
CLAIMS = [
    json.loads(line)
    for name in ("claims.jsonl", "more_claims.jsonl")
    for line in (CASES / name).read_text().splitlines()
]
# Besides Baxter's claims and the false ones, one for each method.
SAMPLE = {
    *("ssbd-a2", "ssbd-a6-cosh", "binomial-lower", "doubling-epochs", "mills-lower"),
    *("exp-quadratic-179", "hedge-convexity", "hoeffding-lemma", "pinsker-closed", "young"),
    *("robbins-lower", "two-a-log-a-converse", "self-bounding", "floor-split", "binomial-pascal"),
    *("cube-root-three", "clip-lipschitz", "log-mean"),
}
QUICK = [c for c in CLAIMS if c["id"].startswith("baxter-") or c["id"] in SAMPLE or "witness" in c]
# True (Euler), and beyond the rules.
HARD = "a^3 + b^3 != c^3", ["a >= 1", "b >= 1"], ["a", "b", "c"]


@pytest.mark.parametrize("case", QUICK, ids=lambda case: case["id"])
def test_verdict_matches_the_label(case):
    result = bc.check(case["claim"], case["where"], case["integers"], timeout=60)
    assert result.verdict == ("proved" if case["truth"] else "refuted")


@pytest.mark.parametrize(
    ("claim", "where", "integers", "witness"),
    [
        ("log(1+x) < x", ["x > -1"], [], {"x": "0"}),
        ("log(x) < x/e", ["x > 0"], [], {"x": "e"}),
        ("(x^2 - 2)^2 > 0", ["x > 0"], [], {"x": "sqrt(2)"}),
        ("x > sqrt(3)", ["x^2 >= 3", "x > 0"], [], {"x": "sqrt(3)"}),
        ("2^n >= n^2", ["n >= 0"], ["n"], {"n": "3"}),
        ("(7*x - 3)^2 != 0", [], [], {"x": "3/7"}),
        ("0 <= x^2 < 1", ["0 <= x <= 1"], [], {"x": "1"}),
        ("pi > 22/7", [], [], {}),
        ("log((1+1/e)*a)/e > log(log((1+1/e)*a))", ["a >= 1"], [], {"a": "exp(e + 1)/(e + 1)"}),
        ("x < 2", ["x^2 + y^2 = 4"], [], {"x": "2", "y": "0"}),
    ],
)
def test_the_only_counterexample_is_found_exactly(claim, where, integers, witness):
    assert bc.check(claim, where, integers, timeout=60).witness == witness


def test_a_witness_may_be_too_large_for_a_fraction():
    witness = bc.check("log(log(log(x))) <= 3", ["x >= 16"], timeout=60).witness["x"]
    assert int(witness.removeprefix("exp(").removesuffix(")")) > sympy.exp(sympy.exp(3))


def test_the_sides_get_enough_figures_to_differ():
    result = bc.check("exp(x) >= e*x + 1e-30", timeout=60)
    assert Fraction(result.left) < Fraction(result.right)


@pytest.mark.parametrize(
    ("claim", "where", "integers"),
    [
        ("n^2 >= n", [], ["n"]),
        ("log(x*y) = log(x) + log(y)", ["x > 0", "y > 0"], []),
        ("x*y <= 1/4", ["x + y = 1"], []),
        ("exp(x) != 0", [], []),
        ("x/x = 1", ["x != 0"], []),
        ("x > 1", ["log(x) > 0"], []),
        ("exp(pi) > pi^e", [], []),
        ("x^x >= 1/2", ["x >= 0"], []),
        ("m >= a", ["m >= max(a, b)"], []),
    ],
)
def test_other_forms_of_claim(claim, where, integers):
    assert bc.check(claim, where, integers, timeout=60).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "where", "message"),
    [
        ("log(x) <= x", [], "log.x. is undefined at x = .* x > 0"),
        ("x/x <= 1", [], "at x = 0. Add the condition x != 0"),
        ("sqrt(x)^2 = x", [], "x >= 0"),
        ("1/(x^2 - 2)^2 > 0", ["x > 0"], r"at x = sqrt\(2\)"),
        ("log(x) >= 100", ["x >= 0"], "at x = 0"),
        ("1/(x - x) > 0", [], "division by"),
        ("1/(exp(x) - x - 2)^2 > 0", ["x > 0"], "between"),
    ],
)
def test_an_undefined_claim_is_bad_input(claim, where, message):
    with pytest.raises(UndefinedError, match=message):
        bc.check(claim, where, timeout=60)


@pytest.mark.parametrize(
    ("where", "integers"),
    [
        (["x > 1", "x < 0"], []),
        (["x > 0", "x <= 0"], []),
        (["0 < x < 1"], ["x"]),
        (["exp(x) < 1 + x"], []),
        (["x < y", "y < z", "z < x"], []),
        (["x^2 + y^2 < 1", "x + y > 2"], []),
        (["1 > 2"], []),
        (["x > 1/0"], []),
    ],
)
def test_contradictory_hypotheses_are_bad_input(where, integers):
    with pytest.raises(VacuousError):
        bc.check("x >= 5", where, integers, timeout=60)


def test_bad_arguments_are_named():
    with pytest.raises(FormulaError, match="compares nothing"):
        bc.check("x + 1")
    with pytest.raises(UnknownNameError, match="Did you mean n1"):
        bc.check("n1 >= 0", integers=["n"])
    for timeout in (0, -1, float("nan"), "5"):
        with pytest.raises(InputError, match="timeout"):
            bc.check("x >= x", timeout=timeout)


def test_sympy_assumptions_are_hypotheses():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    result = bc.check(sympy.log(x) <= x - 1 + n**2 - n, timeout=60)
    assert (result.verdict, result.where, result.integers) == ("proved", ("x > 0",), ("n",))


def test_a_hypothesis_that_sympy_made_true_is_never_lost():
    p = sympy.Symbol("p", positive=True)
    assert bc.check(p**3 + 1 > p, where=[p > 0], timeout=60).verdict == "proved"
    with pytest.raises(InputError, match="SymPy settled it"):
        bc.check("p^3 > 0", where=[p > 0])


@pytest.mark.parametrize("claim", ["cor13 <= thm12", "2*thm4 >= m", "x <= lem11 + 1"])
def test_a_result_is_not_taken_for_a_variable(claim):
    with pytest.raises(InputError, match="is a result"):
        bc.check(claim)


def test_unknown_says_how_far_it_got():
    result = bc.check(*HARD, timeout=1)
    assert (result.verdict, bool(result)) == ("unknown", False)
    assert result.samples > 0
    assert result.left_open
    with pytest.raises(NoSolutionError):
        result.explain()


def test_the_timeout_holds_in_threads():
    def timed(_):
        bc.check("1 > 0")
        start = time.monotonic()
        return bc.check(*HARD, timeout=0.4), time.monotonic() - start

    with ThreadPoolExecutor(2) as pool:
        for result, seconds in pool.map(timed, range(2)):
            assert result.verdict == "unknown"
            assert seconds < 20


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_a_worker_that_hangs_is_replaced():
    bc.check("1 > 0")
    hung = worker._idle[-1].process
    os.kill(hung.pid, signal.SIGSTOP)
    assert bc.check("x^2 >= 0", timeout=0.1).verdict == "unknown"
    assert hung.poll() is not None
    assert bc.check("x^2 >= 0").verdict == "proved"


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "lemmas.py"
    script.write_text("import boundcalc as bc\nprint(bc.check('exp(x) >= 1 + x').verdict)\n")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("proved\n", "")


def test_assert_proved_fails_with_the_counterexample():
    assert bc.assert_proved("x*(1-x) <= 1/4").verdict == "proved"
    with pytest.raises(AssertionError, match="x = 1/2"):
        bc.assert_proved("x*(1-x) < 1/4")


@pytest.mark.parametrize(
    ("claim", "where", "best", "proved_side"),
    [
        ("log(x) <= c*x", ["x > 0"], sympy.exp(-1), "upper"),
        ("exp(x) <= 1 + x + c*x^2", ["x <= 1"], sympy.E - 2, "upper"),
        ("kl(p, q) >= c*(p-q)^2", ["0 < p < 1", "0 < q < 1"], sympy.Integer(2), "lower"),
        ("x^2 + x >= c", [], sympy.Rational(-1, 4), "lower"),
        ("x >= 100*log(x)", ["x >= c", "c >= 10"], -100 * sympy.LambertW(-0.01, -1), "upper"),
    ],
)
def test_tighten_encloses_the_constant_from_calculus(claim, where, best, proved_side):
    result = bc.tighten(claim, "c", where, timeout=120)
    lower, upper = sympy.Rational(result.lower), sympy.Rational(result.upper)
    assert lower <= best <= upper <= lower + sympy.Rational(1, 10**6)
    assert Fraction(result.proved_at) == Fraction(getattr(result, proved_side))
    assert bc.verify(result.proof.certificate).verdict == "proved"


def test_tighten_looks_next_to_where_the_claim_is_undefined():
    result = bc.tighten("log(1+x) >= x - x^2", "c", ["x >= c"], timeout=120)
    x = sympy.Symbol("x")
    assert (
        float(result.lower) < sympy.nsolve(sympy.log(1 + x) - x + x**2, -0.7) < float(result.upper)
    )


def test_tighten_without_a_threshold():
    with pytest.raises(NoSolutionError, match="fails at every value"):
        bc.tighten("exp(x) <= c*x", "c", ["x > 0"], timeout=120)
