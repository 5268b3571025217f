"""Each rule accepts an honest step, and rejects forged ones whose claims are false.

A forged step lacks one side condition, and the search proves for it whatever else the rule asks.
So it would be accepted if the rule did not ask for that condition. Each is false by a glance at
the smallest case, or because its sum, integral or extremum is infinite.
"""

import dataclasses
import json
import re
from pathlib import Path

import pytest
from kernel_help import goal_of, statement_in, term_of

from boundcalc._formula.reading import read
from boundcalc._formula.tree import INFINITY, Formula
from boundcalc._kernel import certificate, special, taylor
from boundcalc._kernel.balls import BITS
from boundcalc._kernel.logic import binders
from boundcalc._kernel.proofs import RULES, Proof, check
from boundcalc._kernel.spans import Law
from boundcalc._kernel.statement import Reduction
from boundcalc._kernel.terms import ZERO
from boundcalc._numeric.precision import precision
from boundcalc._prove import explain
from boundcalc._prove.budget import Budget
from boundcalc._prove.plans.tasks import Planner
from boundcalc._prove.search import Search
from boundcalc.errors import CertificateError

N = "; n >= 1; whole n"
POWERS, HALVES = (("geometric", f"{ratio} 1 1", "1", "0") for ratio in ("x", "1/2"))
# The rule, then (statement, *arguments): the honest step first. A law is about the first binder.
STEPS = {
    "Links": [("0 <= x^2 <= x; 0 <= x <= 1",), ("0 <= x^2 <= x; x >= 0",), ("x = abs(x)",)],
    "Split": [
        ("abs(x) >= x", "x >= 0"),
        ("x >= 0", "x >= 0"),
        ("x != 0", "1/x^2 > 0"),
        ("max(2*x, x/2) <~ x; x != 0", "x > 0"),
    ],
    "Since": [
        ("x^3 >= 1; x >= 2", "x >= 1"),
        ("x^3 >= 1; x >= 0", "x >= 1"),
        ("x <= 1; 0 <= x <= 2", "x <~ 1"),
    ],
    "Absurd": [("x < 0; x >= 1; x^2 <= 1/2",), ("x < 0; x >= 1; x^2 <= 1",)],
    "Abstract": [
        ("sum(1/i, i, 1, n)^2 >= 0" + N,),
        ("sum(1/i, i, 1, oo)^2 >= 0",),
        ("sum(i, i, 1, n) >= sum(i, i, 1, n + 1)" + N,),
        ("sum(i*j, i, 1, 2) >= sum(j*j, j, 1, 2)",),
    ],
    "Generalise": [
        ("(x + 1)^3 > 0; x + 1 > 0", "x+1"),
        ("log(x)^2 >= 0", "log(x)"),
        ("x + 1 >= S", "x+1"),
        ("x + 1 >= x + 2", "x+1 x+2"),
    ],
    "Unfold": [
        ("binomial_sum(n, 0) <= 1" + N, "binomial_sum(n, 0)"),
        ("binomial_sum(n, 0) <= 1; n >= 1", "binomial_sum(n, 0)"),
    ],
    "Constant": [
        ("x + 1 <~ x; x >= 1", "2"),
        ("x^2 <~ x; x >= 1", "x"),
        ("x^2 <~ x; x >= 1; x -> oo", "x"),
        ("x*y <~ x; x >= 1; y >= 1", "y"),
        ("1 <~ -x; x >= 1", "-1"),
    ],
    "Eventually": [
        ("x^2 > 5*x; x -> oo", 2),
        ("x^3 > 0; x -> 0", 2),
        ("a*x >= 1; a >= 0; x -> oo", 2),
        ("a*x^2 >= x; a >= 0; x -> oo", 2),
        ("sin(x) >= -1/2; x -> oo", 2),
        ("log(5 - x) <= x; x -> oo", 2),
        ("y > 0; x > 1; x -> oo", 2),
    ],
    "Standard": [
        ("sum(x^i, i, 0, oo) = 1/(1 - x); 0 < x < 1", "==", False, *POWERS, False),
        ("sum(x^i, i, 0, oo) = 1/(1 - x); x > 1", "==", False, *POWERS, False),
        ("sum(2^(-i), i, 1, oo) = 2", "==", False, *HALVES, False),
        ("sum(2^(-i), i, 0, n) = 2" + N, "==", False, *HALVES, False),
        ("sum(2^(-i), i, -1, n) <= 2" + N, "<=", True, *HALVES, True),
        ("sum(2^(-i), i, 0, n) >= 2" + N, ">=", False, *HALVES, True),
        ("sum(-1, i, 0, oo) <= 2", "<=", False, *HALVES, True),
        ("integral(2^(-i), i, 0, oo) = 2", "==", False, *HALVES, False),
        ("sum(3^(-i), i, 0, oo) = 2", "==", False, *HALVES, False),
        ("sum(2^(-i), i, 0, 1) = 2", "==", False, *HALVES, True),
        ("sum(binomial(2, i), i, 0, 1) = 4", "==", False, "binomial", "1 1 2", "1", "0", False),
        ("sum(max(1, i), i, 0, 3) <= 2", "<=", True, "binomial", "1 1 1", "1", "0", True),
        ("integral(-1, i, 1, 0) <= 0", "<=", True, "gamma", "1 1 1", "0", "0", True),
    ],
    "Proper": [
        ("integral(1/x, x, 1, 2) = integral(1/x, x, 1, 2)",),
        ("integral(1/x, x, 0, 2) = integral(1/x, x, 0, 2)",),
        ("integral(1/x, x, 1, -1) = integral(1/x, x, 1, -1)",),
        ("sum(1, i, 1, oo) = sum(1, i, 1, oo)",),
        ("inf(x, x, 1, 1) = inf(x, x, 1, 1)",),
        ("sup(1/(1 + floor(x) - x), x, 0, 2) = sup(1/(1 + floor(x) - x), x, 0, 2)",),
        ("sum(1, i, 1, 2) = 3",),
    ],
    "Peel": [
        ("sum(i, i, 1, 3) = 6", "==", 3, False),
        ("sum(i, i, 1, 3) = 3", "==", 2, False),
        ("sum(i, i, 1, 1) >= 3", "==", 2, True),
        ("sum(i, i, 1, n) = 0" + N, "==", 0, False),
        ("integral(1, x, 1, 0) = 0", "==", 0, False),
        ("sum(1, i, 1, 2) < 2", "<", 2, False),
        ("sup(floor(x), x, 0, 1) = 1", "==", 2, False),
        ("sum(i, i, 1, 3) = 3", "==", 2, True),
    ],
    "Cut": [
        ("sum(1, i, 1, 4) = 4", "==", "2", 0),
        ("sum(1, i, 1, 4) = 3", "==", "5/2", 0),
        ("sum(1, i, 1, 4) = 6", "==", "6", 0),
        ("sum(1, i, 1, 4) = 2", "==", "2", 1),
        ("sum(1, i, 1, 4) = 2", "==", "3", -1),
        ("sum(1, i, 1, 4) < 4", "<", "2", 0),
        ("product(1, i, 1, 4) = 2", "==", "2", 0),
        ("sum(1, i, 3, 0) = -2", "==", "5", 1),
    ],
    "Reverse": [("integral(1, x, b, 0) <= 0; b > 0", "=="), ("sum(1, i, 2, 1) = -2", "==")],
    "Mirror": [
        ("sum(2^i, i, -oo, 0) = 2", "=="),
        ("sum(i, i, 1, 2) = -3", "=="),
        ("sum(1, i, 1/2, 2) = 3", "=="),
        ("sum(1, i, 1, 2) < 2", "<"),
    ],
    "Alternating": [
        ("sum((-1)^i/i, i, 2, oo) <= 1/2", "<=", 2),
        ("sum((-1)^i, i, 0, oo) <= 1", "<=", 2),
        ("sum(1/i^2, i, 1, oo) <= 1", "<=", 2),
        ("sum((-1)^i*i, i, 2, n) <= 2" + N, "<=", 0),
        ("sum((-1)^i/i, i, 2, n) < 1/2" + N, "<", 0),
        ("sum((-1)^i/i, i, 1, 2) <= -1", "<=", 0),
    ],
    "Logarithms": [
        ("product(2, i, 1, n) >= 0" + N, "=="),
        ("product(-2, i, 1, n) >= 0" + N, "=="),
        ("sum(1, i, 1, 2) = 1", "=="),
    ],
    "Absolute": [
        ("sum(x, i, 1, n) <= n*abs(x)" + N, "<="),
        ("sum(x, i, 1, n) < n*abs(x)" + N, "<"),
        ("integral(-1, x, b, 0) <= -b; b > 0", "<="),
        ("-sum(x, i, 1, n) <= -n*abs(x)" + N, "<="),
    ],
    "Termwise": [
        ("sum(1/i, i, 1, n) <= n" + N, "<=", False, "1", "1"),
        ("sum(1/i, i, 1, n) >= n" + N, "<=", False, "1", "1"),
        ("sum(1/i, i, 1, n) < 2*n; n >= 0; whole n", "<", False, "2", "1"),
        ("integral(x, x, b, 0) <= -b; 0 < b < 1", "<=", False, "1", "1"),
        ("sum(-1, i, 1, oo) <= 1", "<=", False, "1", "2^(-i)"),
        ("sum(-1, i, 1, oo) <= 1", "<=", True, "1", "2^(-i)"),
        ("sum(i, i, 1, n) <= sum(i, i, 1, n)/2" + N, "<=", False, "i", "1"),
        ("sum(2, i, 1, n) <= n" + N, "<=", False, "1", "1"),
        ("product(2, i, 1, 2) <= 2", "<=", False, "2", "1"),
    ],
    "Induct": [
        ("sum(1/i^2, i, 1, n) <= 2 - 1/n" + N, "<=", False, "2 - 1/i", 0, "0"),
        ("sum(1/i^2, i, 1, n) <= 1 - 1/n" + N, "<=", False, "1 - 1/i", 0, "0"),
        ("sum(1/i^2, i, 1, n) <= 1" + N, "<=", False, "1", 0, "0"),
        ("sum(1, i, 1, n) <= n; n >= -1; whole n", "<=", False, "i", 0, "0"),
        ("sum(1/i^2, i, 1, oo) <= 3/2", "<=", True, "2 - 1/i", 1, "3/2"),
        ("sum(-1, i, 1, oo) <= 0", "<=", False, "0", 1, "0"),
        ("product(-1, i, 1, n) <= 0" + N, "<=", False, "0", 0, "0"),
        ("product(2 - i, i, 1, 2) < 0", "<", False, "2*(2 - i)", 0, "0"),
        ("integral(1, i, 1, 3) = 1", "==", False, "1", 0, "0"),
    ],
    "Staircase": [
        ("sum(1/i, i, 1, n) >= log(n + 1)" + N, ">=", False, "1/i", True),
        ("sum(1/i, i, 1, n) <= log(n + 1)" + N, "<=", False, "1/i", True),
        ("sum(1, i, 1, n) <= n; n >= -1; whole n", "<=", False, "1", True),
        ("sum(-1, i, 1, oo) <= 1", "<=", False, "1/i^2", True),
        ("product(2, i, 1, 3) <= 6", "<=", False, "2", True),
    ],
    "Antiderivative": [
        ("integral(1/x^2, x, 1, oo) = 1", "==", False, "-1/x", 0, 1, "1"),
        ("integral(1/x^2, x, -1, 1) = -2", "==", False, "-1/x", 0, 0, "-2"),
        ("integral(0, x, 0, 2) = 2", "==", False, "floor(x)", 0, 0, "2"),
        ("integral(x, x, b, 0) <= -b; 0 < b < 1", "<=", False, "x", 0, 0, "-b"),
        ("integral(-1, x, 1, oo) <= 1", "<=", False, "-1/x", 0, 1, "1"),
        ("integral(1/x, x, 1, oo) <= 1", "<=", True, "log(x)", 0, 1, "1"),
        ("integral(1, x, 0, 1) <= 1/2", "<=", True, "x", 0, 0, "1/2"),
        ("integral(2, x, 0, 1) <= 1", "<=", True, "x", 0, 0, "1"),
        ("integral(1, x, 1, 2) = 2", "==", False, "x", 0, 0, "2"),
        ("sup(1, x, 0, 2) = 2", "==", False, "x", 0, 0, "2"),
    ],
    "Everywhere": [
        ("sup(x, x, 0, 1) <= 1", "<=", "1"),
        ("sup(x, x, 0, 1) < 1", "<", "1"),
        ("inf(x, x, -oo, 1) <= 1", "<=", "1"),
        ("sup(x, x, 1, b) <= b; b > 0", "<=", "b"),
        ("sup(x, x, 0, 2) <= 1", "<=", "1"),
    ],
    "Instance": [
        ("inf(x, x, 0, 1) <= 1/2", "<=", "1/2"),
        ("inf(x, x, 0, 1) <= -1", "<=", "-1"),
        ("inf(x, x, -oo, 1) <= 0", "<=", "0"),
        ("sup(x, x, 0, 1) <= 1/2", "<=", "1/2"),
        (r"\min_{1 \le i \le 2} (2 i - 3)^2 \le 0", "<=", "3/2"),
    ],
    "Approach": [
        ("inf(1/x, x, 1, oo) <= 0", "<=", 1, 1, "0"),
        ("inf(1/x, x, 1, oo) <= -1", "<=", 1, 1, "-1"),
        ("inf(-x, x, 1, oo) <= -1", "<=", -1, 0, "-1"),
        ("inf(-floor(x), x, 0, 1) <= -1", "<=", 1, 0, "-1"),
        ("sup(1/x, x, 1, oo) <= 0", "<=", 1, 1, "0"),
    ],
}  # fmt: skip

# Rules on goals: (claim and hypotheses, arguments).
ONE_BOX = ("",), ()
GOAL_STEPS = {
    "Taylor": [
        (("exp(x) - x > 1/2", "0 <= x <= 1/4"), taylor.Taylor(*ONE_BOX, 6, BITS)),
        (("x^7 > -1/2", "-1 <= x <= 1"), taylor.Taylor(*ONE_BOX, 6, BITS)),
        (("floor(x) + x > 1/2", "1/2 <= x <= 2"), taylor.Taylor(*ONE_BOX, 6, BITS)),
        (("1 - x^2 > 0", "-1 <= x <= 1"), taylor.Taylor(("x", "", ""), (ZERO,), 6, BITS)),
    ],
    "Invert": [
        (("lambertw(x) <= x", "x >= 0"), special.Invert(term_of("lambertw(x)", "x >= 0"), "w")),
        (("lambertw(x) <= w", "x >= 0"), special.Invert(term_of("lambertw(x)", "x >= 0"), "w")),
        (("x >= -1", "x <= 0"), special.Invert(term_of("asin(x)", "abs(x) <= 1"), "w")),
    ],
    "Angles": [
        (("sin(2*x) >= 2*sin(x)*cos(x)",), special.Angles(term_of("x"), "")),
        (("sin(-2*x) >= 2*sin(x)*cos(x)",), special.Angles(term_of("x"), "")),
        (("sin(3*x/2) >= sin(x)",), special.Angles(term_of("x"), "sin")),
    ],
    "Circle": [
        (("sin(x) + cos(x) <= 3/2",), special.Circle(term_of("x"), "s", "c")),
        (("sin(x) >= cos(x)",), special.Circle(term_of("x"), "s", "s")),
        (("sin(x) >= s",), special.Circle(term_of("x"), "s", "c")),
    ],
    "Parity": [
        (("(-1)^n <= 1",), special.Parity(term_of("n"))),
        (("(-1)^n >= 0",), special.Parity(term_of("n"))),
        (("(-1)^n >= 0",), special.Parity(term_of("2*n"))),
    ],
}


def rule_of(name, statement, arguments):
    kind = RULES[name]
    fields = dataclasses.fields(kind)[issubclass(kind, Law) :]
    values = [
        (INFINITY if given == "oo" else read(given)) if field.type is Formula
        else tuple(map(read, given.split())) if field.type == tuple[Formula, ...]
        else given
        for field, given in zip(fields, arguments, strict=True)
    ]  # fmt: skip
    return kind(*binders(statement.claim)[: issubclass(kind, Law)], *values)


def step(target, rule, seconds):
    """With a proof of each premise that has one in reach."""
    planner, proof = Planner(Search()), Proof(target, rule)
    try:
        premises = proof.premises()
    except ArithmeticError:
        return proof
    found = (planner.prove(each, Budget(seconds)) for each in dict.fromkeys(premises))
    return proof._replace(children=tuple(filter(None, found)))


def cases(name):
    for text, *arguments in STEPS.get(name, ()):
        statement = statement_in(text)
        yield statement, rule_of(name, statement, arguments)
    for texts, rule in GOAL_STEPS.get(name, ()):
        yield goal_of(*texts, whole=["n"] * (name == "Parity")), rule


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(BITS):
        yield


@pytest.mark.parametrize("name", [*STEPS, *GOAL_STEPS])
def test_an_honest_step_is_accepted(name):
    proof = step(*next(cases(name)), seconds=10)
    check(proof)
    if name in STEPS:
        stored = json.loads(json.dumps(certificate.write(proof)))
        assert certificate.replay(stored).rule == proof.rule
        assert "Proof. " in explain.written(proof, "text")


@pytest.mark.parametrize(
    ("name", "place"),
    [(name, n) for name, steps in (STEPS | GOAL_STEPS).items() for n in range(1, len(steps))],
)
def test_a_forged_step_is_rejected(name, place):
    with pytest.raises(CertificateError):
        check(step(*list(cases(name))[place], seconds=0.1))


def test_every_rule_on_statements_has_a_forged_step():
    reductions = {name for name, kind in RULES.items() if issubclass(kind, Reduction)}
    assert reductions - {"Direct", "Evaluate"} == set(STEPS)


def test_the_manual_lists_every_rule():
    page = (Path(__file__).parents[2] / "docs" / "kernel.md").read_text(encoding="utf-8")
    assert set(RULES) <= set(re.findall(r"`(\w+)`", page))
