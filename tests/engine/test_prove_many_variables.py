"""Claims in many variables. Each is classical and tight, so that a nudge makes it false."""

import re
from fractions import Fraction

import pytest
import sympy

import boundcalc as bc
from boundcalc._formula.reading import read_together
from boundcalc._kernel import certificate
from boundcalc._prove import explain
from boundcalc._prove.settling import settle

POSITIVE = ["a > 0", "b > 0", "c > 0"]
CHAIN = [f"x{n} <= x{n + 1}" for n in range(19)]
EIGHT = [f"x{n}" for n in range(8)]
TIGHT = {
    "chain": ("x19 >= x0", CHAIN),
    "chain of products": ("x18*x19 >= x0*x1", [*CHAIN, "x0 >= 0"]),
    "chain through exp": ("exp(x19) >= exp(x0)", CHAIN),
    "triangle": ("abs(x-y) + abs(y-u) + abs(u-v) + abs(v-z) >= abs(x-z)", []),
    "median": (" + ".join(f"abs(x - {n})" for n in range(20)) + " >= 100", []),
    "Nesbitt": ("a/(b+c) + b/(c+a) + c/(a+b) >= 3/2", POSITIVE),
    "Schur": ("a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0", ["a >= 0", "b >= 0", "c >= 0"]),
    "Shapiro": ("a/(b+c) + b/(c+d) + c/(d+a) + d/(a+b) >= 2", [*POSITIVE, "d > 0"]),
    "Cirtoaje": ("(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", []),
    "Motzkin": ("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", []),
    "Choi and Lam": ("x^2*y^2 + y^2*z^2 + z^2*x^2 + w^4 >= 4*x*y*z*w", []),
    "unit vectors": ("1 >= a*x + b*y + c*z", ["a^2 + b^2 + c^2 = 1", "x^2 + y^2 + z^2 = 1"]),
    "eight on a plane": (" + ".join(f"{x}^2" for x in EIGHT) + " >= 1/8", ["+".join(EIGHT) + "=1"]),
    "tangent lines": (
        " + ".join(f"1/(1 + {x}^2)" for x in EIGHT[:5]) + " >= 5/2",
        [*(f"{x} > 0" for x in EIGHT[:5]), "+".join(EIGHT[:5]) + " = 5"],
    ),
    "Huygens": (
        "*".join(f"(1 + {x})" for x in EIGHT) + " >= 256",
        [*(f"{x} > 0" for x in EIGHT), "*".join(EIGHT) + " = 1"],
    ),
    "Samuelson": ("16/5 >= f", ["a + b + c + d + f = 8", "a^2 + b^2 + c^2 + d^2 + f^2 = 16"]),
    "product one": ("a^2 + b^2 + c^2 >= a + b + c", [*POSITIVE, "a*b*c = 1"]),
    "product from one": ("a + b + c >= 3", [*POSITIVE, "a*b*c >= 1"]),
    "sides": ("3*a*b*c >= a^2*(b+c-a) + b^2*(c+a-b) + c^2*(a+b-c)", ["a<b+c", "b<c+a", "c<a+b"]),
    "box": ("10 >= (a+b+c)*(1/a + 1/b + 1/c)", ["1 <= a <= 2", "1 <= b <= 2", "1 <= c <= 2"]),
    "plain roots": ("sqrt(a) + sqrt(b) + sqrt(c) >= a*b + b*c + c*a", [*POSITIVE, "a+b+c = 3"]),
    "divisors of open sign": (
        "9/2 >= 1/(1-a*b) + 1/(1-b*c) + 1/(1-c*a)",
        [*POSITIVE, "a^2 + b^2 + c^2 = 1"],
    ),
    "Pythagoras": (
        "a^2 + b^2 + c^2 + d^2 >= (a+c)^2 + (b+d)^2",
        ["b/a = -c/d", "a != 0", "d != 0"],
    ),
    "Chebyshev": ("a^a*b^b*c^c >= (a*b*c)^((a+b+c)/3)", POSITIVE),
    "Kearns and Saul": (
        "exp(t*p + t^2*(1-2*p)/(4*log((1-p)/p))) >= 1 - p + p*exp(t)",
        ["0 < p < 1", "p != 1/2"],
    ),
    "Pinsker, to the fourth order": (
        "p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= 2*(p-q)^2 + 4/9*(p-q)^4",
        ["0 < p < 1", "0 < q < 1"],
    ),
    "roots above": ("3 >= sqrt(2*a/(a+b)) + sqrt(2*b/(b+c)) + sqrt(2*c/(c+a))", POSITIVE),
    "roots below": ("a/sqrt(b+c) + b/sqrt(c+a) + c/sqrt(a+b) >= sqrt(3/2*(a+b+c))", POSITIVE),
}


def settled(claim, where):
    first, *rest = read_together([claim, *where])
    return settle(first, rest, (), work=30)


def holds_at(text, witness):
    """In SymPy's exact arithmetic."""
    values = {sympy.Symbol(name): sympy.sympify(value) for name, value in witness.items()}
    pieces = re.split(r"(<=|>=|!=|<|>|=)", text)
    sides = [sympy.sympify(side).subs(values) for side in pieces[::2]]
    signs = ["==" if sign == "=" else sign for sign in pieces[1::2]]
    links = zip(sides, sides[1:], signs, strict=False)
    return all(sympy.Rel(sympy.simplify(a - b), 0, sign) for a, b, sign in links)


@pytest.mark.parametrize("name", TIGHT)
def test_a_true_claim_is_proved_and_explained(name):
    verdict = settled(*TIGHT[name])
    assert verdict.verdict == "proved"
    words = explain.written(certificate.replay(verdict.certificate), "text")
    assert len(words.partition("Proof.")[2].split()) > 8
    assert "That leaves ." not in words


@pytest.mark.parametrize("name", TIGHT)
def test_a_claim_nudged_past_the_truth_is_refuted(name):
    claim, where = TIGHT[name][0] + " + 1/10000", TIGHT[name][1]
    witness = settled(claim, where).witness
    assert all(holds_at(hypothesis, witness) for hypothesis in where)
    assert not holds_at(claim, witness)


def test_pinskers_fourth_coefficient_cannot_grow():
    claim = TIGHT["Pinsker, to the fourth order"][0].replace("4/9", "4445/10000")
    witness = settled(claim, ["0 < p < 1", "0 < q < 1"]).witness
    left, right = (sympy.sympify(side).subs(witness) for side in claim.split(">="))
    assert (left - right).evalf(30) < 0


def test_a_point_in_a_thin_polytope_is_found():
    where = [f"x{n} + x{n + 1} + x{n + 2} >= {100 + n}" for n in range(8)]
    where += [f"x{n} + x{n + 1} + x{n + 2} <= {101 + n} - x{(n + 5) % 10}/40" for n in range(8)]
    witness = settled("x0 + x9 <= 60", where).witness
    assert all(holds_at(hypothesis, witness) for hypothesis in where)
    assert not holds_at("x0 + x9 <= 60", witness)


@pytest.mark.parametrize(
    ("claim", "where", "best"),
    [
        ("a/(b+c) + b/(c+a) + c/(a+b) >= k", POSITIVE, Fraction(3, 2)),
        (
            "a^2*b + b^2*c + c^2*a <= k",
            ["a >= 0", "b >= 0", "c >= 0", "a+b+c = 1"],
            Fraction(4, 27),
        ),
        ("x^4*y^2 + x^2*y^4 + 1 >= k*x^2*y^2", [], 3),
    ],
)
def test_the_best_constant_is_found(claim, where, best):
    found = bc.tighten(claim, "k", where=where, timeout=120, tolerance=1e-4).to_json()
    assert Fraction(found["proved_at"]) == best
    assert 0 < abs(Fraction(found["refuted_at"]) - best) < 1e-3
