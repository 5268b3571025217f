"""`solve` at the edges, with binders, and in closed form.

Expected values are worked by hand, by mpmath's root finder, or by trying each whole number.
"""

import math
import random
from fractions import Fraction
from itertools import count

import mpmath
import pytest
import sympy
from mpmath import mpf

import boundcalc as bc
from boundcalc._formula.reading import read
from boundcalc._numeric.interval import NOT_NEGATIVE
from boundcalc._solve.instances import direction
from boundcalc.errors import InputError, UndecidedError


@pytest.mark.parametrize(
    ("condition", "options", "holds_for"),
    [
        ("abs(1/(x - 0.3)) > 5", {}, "0.1 < x < 0.3 and 0.3 < x < 0.5"),
        ("1/(x - 4) <= 2", {}, "0 < x < 4 and x ≥ 4.5"),
        ("(x - 1)^2 <= 0", {}, "x = 1"),
        ("floor(x) <= 3", {}, "0 < x < 4"),
        ("x^2 >= 4", {"reals": "x"}, "x ≤ -2 and x ≥ 2"),
        ("x^2 < 4", {"reals": "x"}, "-2 < x < 2"),
        ("x^2 > 0", {"reals": "x"}, "x < 0 and x > 0"),
        ("x^2 >= 0", {"reals": "x"}, "every x"),
        ("1/x <= 2", {"reals": "x"}, "x < 0 and x ≥ 0.5"),
        ("x^2 <= 10", {"reals": "x", "integers": "x"}, "-3 ≤ x ≤ 3"),
        ("x^3 >= x", {"where": ["x > -2", "x < 1/2"]}, "-1 ≤ x ≤ 0"),
        ("h(x) <= 6", {"let": "h(u) = u*(u + 1)", "reals": "x"}, "-3 ≤ x ≤ 2"),
    ],
)
def test_the_ranges_that_hold(condition, options, holds_for):
    assert bc.solve(condition, "x", **options).describe() == holds_for


def test_a_pole_that_is_no_decimal_splits_the_ranges():
    (a, b), (c, d) = bc.solve("abs(1/(x^2 - 2)) > 2", "x").ranges
    squares = [Fraction(str(end)) ** 2 for end in (a, b, c, d)]
    assert Fraction(3, 2) < squares[0] < squares[1] < 2 < squares[2] < squares[3] < Fraction(5, 2)
    assert [*map(float, squares)] == pytest.approx([1.5, 2, 2, 2.5], rel=1e-15)


@pytest.mark.parametrize("seed", range(3))
def test_rational_inequalities_agree_with_exact_arithmetic(seed):
    generator = random.Random(seed)
    for _ in range(12):
        roots = [Fraction(generator.randint(-12, 12), generator.choice([1, 5])) for _ in range(3)]
        powers = [generator.choice([1, 1, 2, -1, -2]) for _ in roots]
        sign = generator.choice(["<", "<=", ">", ">="])
        text = "*".join(f"(x - ({r}))^({p})" for r, p in zip(roots, powers, strict=True))
        try:
            finding = bc.solve(f"{text} {sign} 0", "x", reals="x")._findings[0].everywhere
        except UndecidedError:
            assert len(set(roots)) < 3
            continue
        for x in {
            r + step for r in roots for step in (0, Fraction(1, 10**15), -Fraction(1, 10**15))
        }:
            factors = [(x - r, p) for r, p in zip(roots, powers, strict=True)]
            size = (
                None
                if any(not f and p < 0 for f, p in factors)
                else math.prod(f**p for f, p in factors)
            )
            holds = size is not None and ("=" in sign if size == 0 else (size > 0) == (">" in sign))
            spans = [
                (s.lo if s.above is None else s.above, s.hi if s.below is None else s.below, s)
                for s in finding.spans
            ]
            is_listed = any(
                (lo is None or lo < x or (lo == x and s.above is None))
                and (hi is None or x < hi or (hi == x and s.below is None))
                for lo, hi, s in spans
            )
            assert is_listed == holds or (holds and not finding.is_complete), (text, sign, x)


@pytest.mark.parametrize(
    ("target", "values", "limit"),
    [
        ("langford2005.test_set", {"k": 9, "m": 10, "delta": 1e-40}, 1),
        ("langford2005.test_set_lower", {"k": 0, "m": 10, "delta": 0.05}, 0),
        ("langford2005.pac_bayes", {"q": 0.1, "KL": 1e12, "m": 500, "delta": 0.05}, 1),
        ("langford2005.pac_bayes", {"q": 1, "KL": 3, "m": 500, "delta": 0.05}, 1),
        ("kl(0.1, p) >= 60", {}, 1),
        ("binomial_cdf(10, 10, p) >= 0.05", {}, 1),
        ("binomial_cdf(10, 10, 1 - p) >= 0.05", {}, 0),
    ],
)
def test_a_confidence_limit_reaches_the_end(target, values, limit):
    assert bc.solve(target, "p", values).to_json()["answer"] == {"p": str(limit)}


def test_a_failure_just_short_of_the_edge_is_not_holding_for_good():
    assert bc.solve("kl(0.1, p) <= 60", "p").answer is None
    assert not bc.solve("binomial_cdf(10, 10, p) <= 0.05", "p").has_solutions


def test_a_boundary_beside_a_short_decimal_is_not_called_exact():
    # 1 - (1 - p)^10 is 10p - 45p^2 + ..., so the boundary is just above 1e-41.
    p = bc.solve("langford2005.test_set_lower", "p", k=1, m=10, delta=1e-40)["p"]
    assert (p, p.rounding) == (Fraction(1, 10**41), "down")


def gaussian(s, eps):
    return mpmath.ncdf(1 / (2 * s) - eps * s) - mpmath.exp(eps) * mpmath.ncdf(
        -1 / (2 * s) - eps * s
    )


@pytest.mark.parametrize(
    ("condition", "margin", "start"),
    [
        ("sqrt(8 - x^2) <= 1", lambda x: x**2 - 7, 2.6),
        ("Phi_inv(1 - x) <= 3", lambda x: x - mpmath.ncdf(-3), 0.1),
        (
            "Phi(1/(2*x) - x/100) - exp(1/100)*Phi(-1/(2*x) - x/100) <= 1e-10",
            lambda x: 1 - 10**10 * gaussian(x, mpf(1) / 100),
            501,
        ),
        (
            "sum(binomial(20, i)*x^i*(1 - x)^(20 - i), i, 0, 1) <= 1/20",
            lambda x: 1 - 20 * (1 - x) ** 19 * (1 + 19 * x),
            0.2,
        ),
        (
            "inf(exp(-1000*t*x)*cosh(t)^1000, t, 0, oo) <= 1/100",
            lambda x: 1000 * (x * mpmath.atanh(x) + mpmath.log(1 - x**2) / 2) - mpmath.log(100),
            0.1,
        ),
        ("sup(x*t - t^2/2, t, 0, oo) >= 3", lambda x: x**2 - 6, 2),
        ("sum(1/i^x, i, 1, oo) <= 2", lambda x: 2 - mpmath.zeta(x), 1.7),
        ("integral(exp(-x*t), t, 0, 1) <= 1/10", lambda x: x + 10 * mpmath.expm1(-x), 10),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_least_real_value_is_just_above_the_root(condition, margin, start):
    with mpmath.workdps(50):
        found = mpf(str(bc.solve(condition, "x", timeout=2)["x"]))
        assert 0 <= found / mpmath.findroot(margin, start) - 1 < 2e-19


def test_a_whole_unknown_is_known_by_its_use():
    harmonic = next(n for n in count(1) if sum(Fraction(1, i) for i in range(1, n + 1)) > 5)
    assert bc.solve("sum(1/i, i, 1, N) <= 5", "N")["N"] == harmonic - 1
    most = max(k for k in range(50) if 20 * sum(math.comb(100, i) for i in range(k + 1)) <= 2**100)
    assert bc.solve("binomial_cdf(K, 100, 1/2) <= 0.05", "K")["K"] == most


@pytest.mark.parametrize("seed", range(3))
def test_floors_and_ceilings_agree_with_counting(seed):
    generator = random.Random(seed)
    for _ in range(10):
        a, b = Fraction(generator.randint(1, 19), 20), Fraction(generator.randint(-9, 9), 4)
        name, strict = generator.choice(["floor", "ceil"]), generator.random() < 0.5
        slope, shift = (
            generator.choice([1, a + Fraction(1, 30)]),
            Fraction(generator.randint(0, 40), 3),
        )
        condition = f"({name}((n + 1)*{a} + {b}) + {shift})/n {'<' if strict else '<='} {slope}"
        gaps = {n: slope * n - shift - getattr(math, name)((n + 1) * a + b) for n in range(1, 1500)}
        failing = [n for n, gap in gaps.items() if gap < 0 or (strict and gap == 0)]
        assert bc.solve(condition, "n")["n"] == max(failing, default=0) + 1, condition


def test_a_billion_steps_are_not_visited():
    assert bc.solve("ceil((n + 1)*(1 - a)) <= n", "n", a=1e-9)["n"] == 10**9 - 1


@pytest.mark.parametrize(
    ("condition", "values", "why"),
    [
        ("log(m)/m >= 0.5", {}, "nearest at m = 3, where the left side is 0.366204"),
        ("0.1 + 1/sqrt(m) <= eps", {"eps": 0.05}, "one at ε = 0.1001; as m grows, the left side"),
        ("m + 1 <= 0", {}, "with --real m it holds for m ≤ -1"),
        ("log(-m) >= 1", {}, "the logarithm of a negative number"),
        ("5 <= m <= 3", {}, "5 ≤ m holds for m ≥ 5 and m ≤ 3 holds for 1 ≤ m ≤ 3"),
    ],
)
def test_no_solution_says_why(condition, values, why):
    assert why in bc.solve(condition, "m", values).reason


def test_a_hypothesis_is_checked_or_used():
    with pytest.raises(InputError, match="needs a > 0; got a = -1"):
        bc.solve("a*x >= 1", "x", a=-1, where="a > 0")
    form = bc.solve_symbolic("(a - b)*x >= y", "x", where="a < b", reals="x").to_json()
    assert (form["relations"], form["provisos"]) == (["x <= y/(a - b)"], ["a < b"])


def test_an_open_sign_gives_each_case_that_has_solutions():
    form = bc.solve_symbolic("(a - b)*x >= c - d", "x").to_json()
    assert form["provisos"] == ["a - b > 0"]
    assert form["other_cases"] == [
        {"relations": ["x <= (c - d)/(a - b)"], "provisos": ["a - b < 0"]}
    ]
    assert bc.solve_symbolic("(a - b)*x >= 1", "x").to_json()["other_cases"] == []


@pytest.mark.parametrize(
    "condition",
    [
        "log(x) - 3*log(x) <= -a",
        "x*exp(-x/a) <= 1/a",
        "2^x >= a*x + 3",
        "x >= a*log(x + 1)",
        "x >= a*log(x)^2",
        "log(x)/sqrt(x) <= 1/a",
        "sqrt(x + 1) - sqrt(x) <= 1/a",
        "sqrt(x + 1) + x >= a",
        "log(x + 1) - log(x) <= 1/a",
        "log(x)^2 - log(x) >= a",
        "exp(2*x) + exp(x) >= a",
        "cosh(x) >= a",
        "x^2 - a*x + 3 >= 0",
        "x^(-a) <= x^2/a",
        "exp(-x)/(1 + exp(-x)) <= 1/a",
        "floor(x/a) >= 3/2",
        "(a - x)^2 >= 4",
        "abs(a - 2*x) >= 4",
    ],
)
def test_an_exact_form_is_found(condition):
    # The form is evaluated by SymPy, and the number comes from the interval search.
    bound = bc.solve_symbolic(condition, "x")["x"].subs(sympy.Symbol("a"), 7)
    assert float(bound) == pytest.approx(float(bc.solve(condition, "x", a=7)["x"]), rel=1e-12)


def test_a_tie_inside_a_factorial_is_passed():
    # The gamma function is 1 at 2 and rises from there.
    assert 1 < Fraction(str(bc.solve("factorial(x) > 1", "x")["x"])) < 1 + Fraction(1, 10**18)


def test_a_binder_with_no_bound_near_its_end_is_solved_by_its_form():
    """The greatest rho of concentrated differential privacy that gives (1, 1e-6)."""

    def most(a):
        return (1 - mpmath.log(10**6 / a) / (a - 1) - mpmath.log(1 - 1 / a)) / a

    condition = "inf(a*rho + log(10^6/a)/(a - 1) + log(1 - 1/a), a, 1, oo) <= 1"
    found = bc.solve(condition, "rho", timeout=0.3)
    with mpmath.workdps(40):
        true = most(mpmath.findroot(lambda a: mpmath.diff(most, a), 22))
        assert 0 <= true - mpf(str(found["rho"])) < 1e-21
    assert "at which the formula has a value" in str(found)


@pytest.mark.parametrize(
    ("condition", "way"),
    [
        ("inf(exp(-t*x)/t, t, 0, 1) <= 1", 1),
        ("sum(log(1 + x)*(i - 5), i, 1, 4) >= -1", -1),
        ("sum(x*(i - 2), i, 1, 4) >= 1", 0),
        ("integral(x*t, t, 2, 1) >= -1", 0),
        ("inf(t*x + 1/(t*x), t, 1, 2) <= 3", 0),
        ("sup(tan(x*t), t, 0, 1) <= 3", 0),
        ("sum((x - 1)*x, i, 1, 4) >= 1", 0),
    ],
)
def test_a_direction_is_given_only_where_the_form_shows_it(condition, way):
    assert direction(read(condition), "x", {}, NOT_NEGATIVE) == way


def test_dudleys_bound_is_solved():
    # The infimum is 4a(1 - log(a)) at a = 3/sqrt(n).
    bound = "inf(4*a + 12*integral(1/r, r, a, 1)/sqrt(n), a, 0, 1) <= 1"
    least = next(n for n in count(10) if 12 / math.sqrt(n) * (1 + math.log(n / 9) / 2) <= 1)
    assert bc.solve(bound, "n", integers=["n"], timeout=60).answer == {"n": least}


def test_a_long_sum_does_not_outlast_the_time_given():
    with pytest.raises(UndecidedError, match=r"^not settled"):
        bc.solve("sum(sin(i)^2, i, 1, n) >= 2*10^6", "n", integers=["n"], timeout=0.2)


def test_a_closed_form_is_confirmed_without_writing_out_huge_numbers():
    """Theorem 2 solved for delta by hand: 8 C exp(-n eps^2/256), where C has 2W in its exponent."""
    form = bc.solve_symbolic("thm2", "delta", family="sigmoid", timeout=10)
    assert "exp(n*eps^2/256)" in form.to_json()["answer"]["delta"]
