"""Nothing false is proved. The judge is mpmath, which shares no code with the prover.

The search only tries steps that look true on samples, which would hide a faulty rule. So most of
these tests blind it, and leave the checker to stand alone.
Set BOUNDCALC_ALL_CLAIMS=1 to perturb every true claim of the case files, not a sample.
"""

import copy
import json
import os
import random
import re
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_help import blind_search_proves, goal_of, statement_of, term_of

import boundcalc as bc
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._kernel import certificate, rules, segments
from boundcalc._kernel.atoms import Fact, derivative
from boundcalc._kernel.balls import BITS, Point
from boundcalc._kernel.boxes import Subdivide
from boundcalc._kernel.context import context
from boundcalc._kernel.limits import limit
from boundcalc._kernel.terms import ONE, ZERO, Unworkable, number
from boundcalc._numeric.precision import precision
from boundcalc._prove import explain
from boundcalc._prove.migration import replayed
from boundcalc.errors import CertificateError, FileError, InputError

CASES = Path(__file__).parent.parent / "cases"
CLAIMS = [
    json.loads(line)
    for name in ("claims.jsonl", "more_claims.jsonl")
    for line in (CASES / name).read_text().splitlines()
]
SAMPLE = ("baxter-nu-two", "chernoff-lower", "floor-half", "gauss-chernoff-half", "stirling-e")
PERTURBED = [
    c for c in CLAIMS if c["truth"] and (c["id"] in SAMPLE or os.getenv("BOUNDCALC_ALL_CLAIMS"))
]
GRID = ["-2", "-1", "-1/3", "0", "1/1000", "1/2", "1", "3/2", "2", "3", "7", "40"]
FUNCTIONS = {
    "abs": abs,
    "min": min,
    "max": max,
    "kl": lambda p, q: sum(a * mpmath.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a),
}


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(BITS), mpmath.workdps(120):
        yield


def value(formula, at):
    """By mpmath. Raises ArithmeticError where there is no real value."""
    if formula.op == "name":
        return at[formula.name]
    if formula.op == "number":
        return mpmath.mpf(formula.p) / formula.q
    if not formula.args:
        return +getattr(mpmath, formula.op)
    args = [value(part, at) for part in formula.args]
    if formula.op in ("add", "mul"):
        return mpmath.fsum(args) if formula.op == "add" else mpmath.fprod(args)
    name = "power" if formula.op == "pow" else formula.op
    if name in ("floor", "ceil") and abs(args[0] - mpmath.nint(args[0])) < 1e-100:
        return mpmath.nint(args[0])
    if name not in ("log", "abs", "min", "max") and abs(args[-1]) > 1e40:
        raise OverflowError
    result = (FUNCTIONS.get(name) or getattr(mpmath, name))(*args)
    is_count = name in ("factorial", "binomial")
    if (
        isinstance(result, mpmath.mpc)
        or not mpmath.isfinite(result)
        or (is_count and min(args) < 0)
    ):
        raise ArithmeticError
    return result


def holds(text, at):
    """A difference at the level of rounding error counts as a tie."""
    for link in tree.relations(read(text)):
        left, right = value(link.lhs, at), value(link.rhs, at)
        tie = abs(left - right) <= max(abs(left), abs(right)) * mpmath.mpf(10) ** (
            8 - mpmath.mp.dps
        )
        with mpmath.workdps(2 * mpmath.mp.dps):  # an error left by cancellation shrinks here
            tie = tie or abs(value(link.lhs, at) - value(link.rhs, at)) < abs(left - right) / 10**50
        sign = 0 if tie else 1 if left > right else -1
        if sign not in tree.SIGNS_THAT_SATISFY[link.op]:
            return False
    return True


def is_counterexample(claim, where, integers, texts):
    at = {name: value(read(text), {}) for name, text in texts.items()}
    try:
        if not all(mpmath.isint(at[n]) for n in integers) or not all(holds(h, at) for h in where):
            return False
    except ArithmeticError:
        return False
    try:
        return not holds(claim, at)
    except OverflowError:
        return False
    except ArithmeticError:
        return True


def perturbations(case):
    claim, where, integers = case["claim"], case["where"], case["integers"]
    larger, smaller = map(to_text, tree.ordered_sides(tree.relations(read(claim))[0]))
    yield f"{larger} <= {smaller}", where, integers
    yield f"{larger} > {smaller}", where, integers
    yield f"{larger} - 1e-20 >= {smaller}", where, integers
    yield f"{larger} >= ({smaller}) + abs({smaller})/10^20", where, integers
    for place in range(len(where)):
        yield claim, where[:place] + where[place + 1 :], integers
    if integers:
        yield claim, where, []


@pytest.mark.parametrize("case", PERTURBED, ids=lambda case: case["id"])
def test_a_claim_perturbed_until_false_is_not_proved(case):
    false_ones = 0
    for variant in perturbations(case):
        try:
            result = bc.check(*variant, timeout=1)
        except InputError:
            result = None
        if result is not None and result.verdict == "proved":
            names = statement_of(*variant).variables
            points = (
                {name: random.Random(f"{n}{name}").choice(GRID) for name in names}
                for n in range(40)
            )
            assert not any(is_counterexample(*variant, point) for point in points), variant
        elif result is None or result.verdict == "refuted":
            false_ones += 1
            assert not blind_search_proves(*variant), variant
    assert false_ones or " = " in case["claim"]


@pytest.mark.parametrize("case", [c for c in CLAIMS if "witness" in c], ids=lambda c: c["id"])
def test_a_false_claim_has_a_true_witness_and_no_proof(case):
    statement = case["claim"], case["where"], case["integers"]
    assert is_counterexample(*statement, bc.check(*statement, timeout=60).witness)
    assert not blind_search_proves(*statement)


expressions = st.recursive(
    st.sampled_from(["x", "x", "y", "1", "2", "1/2"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("({})^({})".format, inner, st.sampled_from(["2", "3", "-1", "1/2", "y"]))
        | st.builds("max({}, {})".format, inner, inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(["log", "exp", "abs", "erf", "tanh", "floor", "ceil", "factorial"]),
            inner,
        )
    ),
    max_leaves=5,
)
ranges = st.sampled_from(["{} > 0", "{} >= 0", "{} >= 1", "0 < {} < 1", "-1 <= {} <= 2", "{} < 0"])


@settings(max_examples=80)
@given(expressions, expressions, ranges, ranges, st.sampled_from([[], ["x"]]))
def test_no_random_claim_is_wrongly_proved(left, right, of_x, of_y, integers):
    claim, where = f"{left} >= {right}", [of_x.format("x"), of_y.format("y")]
    if blind_search_proves(claim, where, integers, seconds=0.01):
        for x, y in product(GRID, GRID[1::2]):
            assert not is_counterexample(claim, where, integers, {"x": x, "y": y})


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(x^2)*log(x^2*y/12) + abs(x)^(3/2)",
        "exp(x/2 - y*log(y))/(1 + exp(x/(1 + y)))",
        "erf(x/sqrt(2))^2 - tanh(x*y) + (y/8)^(-2/3)",
        "log(binomial(y + 5, y/2)) + factorial(y - x + 1/2)",
    ],
)
def test_normal_forms_keep_values_and_derivatives(text):
    term, at = term_of(text, "x < 0", "y > 0"), {"x": mpmath.mpf(-3) / 2, "y": mpmath.mpf(7) / 4}
    point = Point({"x": -1.5, "y": 1.75})
    assert float(point(term)) == pytest.approx(float(value(read(text), at)), rel=1e-13)
    for name in at:
        slope = mpmath.diff(lambda t, name=name: value(read(text), {**at, name: t}), at[name])
        assert float(point(derivative(term, name))) == pytest.approx(float(slope), rel=1e-13)


@pytest.mark.parametrize(
    ("text", "end", "expected"),  # limits from any calculus text; None is infinity
    [
        ("x*log(x)", ZERO, "0"),
        ("(exp(x) - 1 - x)/x^2", ZERO, "1/2"),
        ("erf(x)/x", ZERO, "2/sqrt(pi)"),
        ("x^x", ZERO, "1"),
        ("(1 + 3/x)^x", None, "exp(3)"),
        ("sqrt(x^2 + x) - x", None, "1/2"),
        ("x*exp(x^2)*erfc(x)", None, "1/sqrt(pi)"),
        ("x*(log(factorial(x)) - log(sqrt(2*pi*x)*(x/e)^x))", None, "1/12"),
        ("x^(1/100) - log(x)^5", None, None),
        ("log(log(x))/log(x)", None, "0"),
    ],
)
def test_limits(text, end, expected):
    def require(fact):
        assert context(()).holds(fact)

    term = term_of(text, "x > 0")
    found = limit(term, "x", end, 1 if end is None else -1, 3, context(()), require)
    assert found is (expected and term_of(expected))


CLOSED_AT = {text: (Fact(number(Fraction(text))),) for text in ("-1", "0", "1/2", "1")}


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        # Each rule would "prove" a false goal if it overlooked one side condition.
        (("-1/x >= 0", "x >= 1"), segments.Monotone("x", CLOSED_AT["-1"], (), -1, 0, False)),
        (("floor(x) <= 0", "x >= 0"), segments.Monotone("x", CLOSED_AT["0"], (), -1, 0, False)),
        (("x >= 1", "x >= 0"), segments.Monotone("x", CLOSED_AT["1"], (), -1, 0, False)),
        (("x >= 0", "x <= 1"), segments.Monotone("x", (), (), -1, 1, False)),
        (("x >= 1/2", "x >= 1/2"), segments.Induction("x", CLOSED_AT["1/2"], (), -1, 0)),
        (
            ("abs(x) >= 1", "-1 <= x <= 1"),
            segments.Concave("x", CLOSED_AT["-1"], CLOSED_AT["1"], 0, 0, False),
        ),
        (("x >= 0", "x <= 1"), segments.Forget("x", (), CLOSED_AT["1"])),
        (("x >= 1", "x <= -2"), rules.Sides(term_of("x"), 2)),
        (("x >= 1", "x <= -2"), rules.Sides(term_of("x"), 0)),
        (("x >= 1", "x <= 1"), rules.Equal("x", ONE)),
        (
            ("x >= 0", "x <= 1"),
            rules.Rename("x", "u", term_of("abs(x)"), term_of("u"), (Fact(term_of("u")),)),
        ),
        (("x >= y", "x >= 0"), rules.Rename("x", "y", term_of("x"), term_of("y"), ())),
        (("x >= 1", "x >= 0"), rules.Contrapose(Fact(term_of("x - 1")))),
        (("x >= 1", "x >= 0"), rules.Stirling(term_of("x"), 0, 0, ONE)),
        (("x^2 > 0", "-1 <= x <= 1"), Subdivide(("x", "", ""), (ZERO,), 2, BITS)),
        (("x > -1/2", "-1 <= x <= 1"), Subdivide(("x", ""), (ZERO,), 2, BITS)),
        (("x > 0", "x >= 0"), rules.Evident()),
    ],
)
def test_a_rule_refuses_without_its_side_conditions(target, rule):
    with pytest.raises(Unworkable):
        rules.Step(rule).premises(goal_of(*target))


def test_a_hypothesis_that_becomes_a_number_settles_nothing():
    known = goal_of("y >= 1", "x >= 0", "x <= 0", "x*y >= 0", "y + x >= 0").context
    assert not known.plus(Fact(ZERO)).holds(Fact(-ONE))


@pytest.fixture(scope="module")
def proof():
    return bc.check("log(1+x) >= x - x^2", ["x >= -1/2"], timeout=60).certificate


@pytest.mark.parametrize(
    "change",
    [
        {"claim": "log(1+x) > x - x^2"},
        {"claim": "log(1+x) >= x - x^2/2"},
        {"claim": "log(1+x) >= x - x^2 >= 0"},
        {"claim": "lambertw(x + 1) >= 5", "proof": {"rule": "Direct"}},
        {"where": ["x >= -7/10"]},
        {"where": []},
        *(
            {"proof": {"rule": name}}
            for name in ("Direct", "Evaluate", "Evident", "Restate", "Rule")
        ),
        {"proof": None},
        {"integers": "x"},
    ],
)
def test_a_tampered_certificate_is_rejected(proof, change):
    with pytest.raises(CertificateError):
        bc.verify({**proof, **change})


def test_no_edit_makes_a_proof_fit_a_false_claim(proof):
    def slots(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from slots(node[key])

    rng, forged = random.Random(0), {**proof, "where": ["x >= -7/10"]}
    for _ in range(300):
        document = copy.deepcopy(forged)
        places = list(slots(document["proof"]))
        (node, key), (source, other) = rng.sample(places, 2)
        node[key] = rng.choice([copy.deepcopy(source[other]), "-7/10", "#w", [], -1, True, None])
        with pytest.raises(CertificateError):
            certificate.replay(document)


def test_a_newer_format_is_refused(proof):
    with pytest.raises(FileError, match="Upgrade"):
        bc.verify({**proof, "version": 3})


def test_certificates_of_version_1_still_replay():
    stored = (CASES / "proofs_v1.jsonl").read_text()
    assert len(set(re.findall(r'"rule":"(\w+)"', stored))) == 16  # all that version 1 had
    for document in map(json.loads, stored.splitlines()):
        proof = replayed(document)
        assert to_text(proof.goal.claim) == document["claim"]
        assert "Proof." in explain.written(proof, "text")


def test_a_stored_proof_replays_with_its_goals():
    for document in map(json.loads, (CASES / "proofs_v1.jsonl").read_text().splitlines()):
        migrated = json.loads(json.dumps(certificate.write(replayed(document))))
        assert migrated["version"] == 2
        assert all("goal" in step for step in migrated["proof"].get("premises", []))
        assert to_text(certificate.replay(migrated).goal.claim) == document["claim"]


@pytest.mark.parametrize("steps", [[], [{"rule": "Evident"}], [{"rule": "Restate"}], None])
def test_the_migration_does_not_mend_a_broken_proof(steps):
    stored = {"format": "boundcalc-proof", "version": 1, "where": ["x >= 0"], "integers": []}
    with pytest.raises(CertificateError):
        replayed({**stored, "claim": "exp(x) >= 1 + x", "proofs": steps})


def test_the_kernel_loads_neither_sympy_nor_the_search():
    code = "import sys, boundcalc._kernel.certificate; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "boundcalc._kernel.rules" in run.stdout.split()
    assert [m for m in run.stdout.split() if m.startswith(("sympy", "boundcalc._prove"))] == []
