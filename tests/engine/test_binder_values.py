"""Sums, products, integrals and extrema. Expected values are textbook closed forms, by mpmath."""

import pytest
from by_mpmath import value
from mpmath import mp, mpf

from boundcalc._formula.reading import read
from boundcalc._numeric import evaluate, holds
from boundcalc._numeric.binders import work
from boundcalc.errors import LimitError, UndecidedError, UndefinedError


def chernoff(t):
    return mp.cosh(t) ** 920 * mp.exp(-92 * t)


CLOSED_FORMS = {
    "sum(1/i, i, 1, 10^6)": lambda: mp.harmonic(10**6),
    "sum(1/i, i, 1, 10^30)": lambda: mp.harmonic(10**30),
    "sum(1/sqrt(t), t, 1, 10^9)": lambda: mp.zeta(0.5) - mp.zeta(0.5, 10**9 + 1),
    "sum(log(i), i, 1, 123456)": lambda: mp.loggamma(123457),
    "sum(1/(5001 - i), i, 1, 5000)": lambda: mp.harmonic(5000),
    "sum(1/i^2, i, 1, oo)": lambda: mp.pi**2 / 6,
    "sum(i^(-1.001), i, 1, oo)": lambda: mp.zeta(mpf("1.001")),
    "sum(i^(-pi), i, 1, oo)": lambda: mp.zeta(mp.pi),
    "sum(log(i)/i^2, i, 1, oo)": lambda: -mp.zeta(2, derivative=1),
    "sum(1/factorial(k), k, 0, oo)": lambda: +mp.e,
    "sum(k*0.999^k, k, 0, oo)": lambda: mpf(999000),
    "sum((-1)^(k + 1)/k, k, 1, oo)": lambda: mp.log(2),
    "sum((-1)^k/sqrt(k + 1), k, 0, oo)": lambda: mp.altzeta(0.5),
    "sum((-1)^k/k, k, 1, 10^7 + 1)": lambda: mp.harmonic(5 * 10**6) - mp.harmonic(10**7 + 1),
    "sum((-2)^k/factorial(k), k, 0, oo)": lambda: mp.exp(-2),
    "sum(1/(3*k + 1) - 1/(3*k + 2), k, 0, oo)": lambda: mp.pi / mp.sqrt(27),
    "sum(1/k - log(1 + 1/k), k, 1, oo)": lambda: +mp.euler,
    "sum(exp(-k^2), k, -oo, oo)": lambda: mp.jtheta(3, 0, mp.exp(-1)),
    "sum(2^(-k)*sqrt(k), k, 1, oo)": lambda: mp.polylog(-0.5, 0.5).real,
    "sum(exp(-3)*3^k/factorial(k), k, 10, oo)": lambda: mp.gammainc(10, 0, 3, regularized=True),
    "sum(binomial(200, i)*0.05^i*(1 - 0.05)^(200 - i), i, 8, 200)": lambda: mp.betainc(
        8, 193, 0, mpf("0.05"), regularized=True
    ),
    "product(1 - 1/(4*k^2), k, 1, oo)": lambda: 2 / mp.pi,
    "product(1 - 2^(-k), k, 1, oo)": lambda: mp.qp(0.5),
    "product(1 - k/10^9, k, 1, 50000)": lambda: mp.ff(10**9 - 1, 50000) / mpf(10) ** 450000,
    "integral(sqrt(10*log(3/r)), r, 0, 1)": lambda: 3 * mp.sqrt(10) * mp.gammainc(1.5, mp.log(3)),
    "integral(exp(-x^2/2), x, -oo, oo)": lambda: mp.sqrt(2 * mp.pi),
    "integral(exp(-(x - 1000)^2), x, 0, oo)": lambda: mp.sqrt(mp.pi),
    "integral(1/(1 + x^2), x, 0, oo)": lambda: mp.pi / 2,
    "integral(x^(-0.99)*exp(-x), x, 0, oo)": lambda: mp.gamma(mpf("0.01")),
    "integral(1/sqrt(1 - x^2), x, -1, 1)": lambda: +mp.pi,
    "integral(sin(x)/x, x, -1, 2)": lambda: mp.si(2) + mp.si(1),
    "integral(log(x)*log(1 - x), x, 0, 1)": lambda: 2 - mp.pi**2 / 6,
    "integral(log(sin(x)), x, 0, pi/2)": lambda: -mp.pi * mp.log(2) / 2,
    "integral(x^3/(exp(x) - 1), x, 0, oo)": lambda: mp.pi**4 / 15,
    "integral(1/sqrt(abs(x - 1/3)), x, 0, 1)": lambda: 2 * (1 + mp.sqrt(2)) / mp.sqrt(3),
    "integral(min(1, 2*exp(-t^2)), t, 0, oo)": lambda: (
        mp.sqrt(mp.log(2)) + mp.sqrt(mp.pi) * mp.erfc(mp.sqrt(mp.log(2)))
    ),
    "integral(1/x, x, 10^9, 1)": lambda: -9 * mp.log(10),
    "integral(1 - Phi(x), x, 0, oo)": lambda: 1 / mp.sqrt(2 * mp.pi),
    "integral(Phi_inv(p), p, 0.5, 0.95)": lambda: (
        mp.npdf(0) - mp.npdf(mp.sqrt(2) * mp.erfinv(mpf("0.9")))
    ),
    "integral(floor(x)*exp(-x), x, 0, 2.5)": lambda: mp.exp(-1) + mp.exp(-2) - 2 * mp.exp(-2.5),
    "integral(1/(x*log(x)^2), x, e, oo)": lambda: mpf(1),
    "integral(kl(0.5, p), p, 0, 1)": lambda: 1 - mp.log(2),
    "sum(integral(x^k*exp(-x), x, 0, oo), k, 0, 4)": lambda: mpf(34),
    "inf(a/5 + log(10^6)/(a - 1), a, 1, oo)": lambda: mpf(1) / 5 + 2 * mp.sqrt(mp.log(10**6) / 5),
    "inf(exp(-92*t)*cosh(t)^920, t, 0, oo)": lambda: chernoff(mp.atanh(mpf("0.1"))),
    # Dudley's bound is least where the integrand is 4/0.012.
    "inf(4*a + 0.012*integral(r^(-3/2), r, a, oo), a, 0, oo)": lambda: 12 * mp.cbrt("9e-6"),
    "inf(x^x, x, 0, oo)": lambda: mp.exp(-1 / mp.e),
    "sup(log(x)/x, x, 0, oo)": lambda: 1 / mp.e,
    "sup(3*t - exp(t), t, -oo, oo)": lambda: 3 * mp.log(3) - 3,
    "sup((1 + 1/x)^x, x, 0, oo)": lambda: +mp.e,
    "sup(sin(x) + cos(x), x, 0, 20)": lambda: mp.sqrt(2),
    "inf(max(x, 2/x), x, 0, oo)": lambda: mp.sqrt(2),
    "inf(log(sum(exp(t*i), i, 0, 1)) - t/3, t, -oo, oo)": lambda: mp.log(3) - 2 * mp.log(2) / 3,
    "inf(kl(p, 0.3) + p, p, 0, 1)": lambda: -mp.log(mpf("0.7") + mpf("0.3") / mp.e),
}


@pytest.mark.parametrize("formula", CLOSED_FORMS)
def test_a_value_is_rounded_to_the_side_asked_for(formula):
    low, high = (evaluate(read(formula), rounding=side) for side in ("down", "up"))
    with mp.workdps(50):
        true, low, high = CLOSED_FORMS[formula](), mpf(str(low)), mpf(str(high))
        assert low - abs(true) * 1e-40 <= true <= high + abs(true) * 1e-40
        assert high - low < abs(true) * 1e-18


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(i, i, 1, 10^20)", 10**20 * (10**20 + 1) // 2),
        ("sum(i^3, i, -7.5, 99.5)", sum(i**3 for i in range(-7, 100))),
        ("sum(i, i, 3, 2)", 0),
        ("product(i, i, 3, 2)", 1),
        ("sum(sum(i*j, j, 1, i), i, 1, 30)", sum(i * j for i in range(31) for j in range(i + 1))),
        ("sum(i + sum(i, i, 1, i), i, 1, 3)", 16),
        ("sum(floor(sqrt(i)), i, 1, 3000)", sum(int(i**0.5) for i in range(3001))),
        ("integral(3*x^2, x, 1, 2)", 7),
        ("inf(x + 1/x, x, 0, oo)", 2),
        ("inf((x - 1/3)^2, x, -oo, oo)", 0),
        ("inf(exp(-x), x, 0, oo)", 0),
        ("sup(x/(1 + x), x, 0, oo)", 1),
        ("sup(sin(x)/x, x, 0, 3)", 1),
        ("sup(4*p*(1 - p), p, 0, 1)", 1),
        (r"\min_{1 \le k \le 10^9} (k + 10^{8}/k)", 20000),
        (r"\max_{1 \le k \le 9} k(7 - k)", 12),
    ],
)
def test_a_whole_value_is_exact(formula, expected):
    found = evaluate(read(formula))
    assert type(found) is int
    assert found == expected


@pytest.mark.parametrize("end", ["1/2^70", "0.003", "31/64", "1", "1.7", "2", "40.1", "64", "-3"])
def test_an_integral_with_a_named_end_adds_up_from_its_parts(end):
    at = {"a": read(end)}
    with mp.workdps(50):
        angle = mp.atan(value(at["a"], {}))
        for ends, true in (("a, oo", mp.pi / 2 - angle), ("2, a", angle - mp.atan(2))):
            found = evaluate(read(f"integral(1/(1 + x^2), x, {ends})"), at)
            assert abs(mpf(str(found)) - true) <= abs(true) * 1e-19


def test_a_pole_between_the_parts_of_an_integral_is_not_lost():
    at = {"a": read("3/4")}
    assert abs(evaluate(read("integral(1/sqrt(abs(x - 1)), x, a, 5)"), at) - 5) < 1e-18
    with pytest.raises(UndefinedError, match="diverges near x = 1"):
        evaluate(read("integral(1/(x - 1)^2, x, a, 5)"), at)


def test_an_extremum_over_the_whole_line_may_lie_at_zero_alone():
    assert evaluate(read("sup(floor(exp(-x^2)), x, -oo, oo)")) == 1


def test_a_deadline_cuts_a_binder_short_and_is_not_remembered():
    formula = read("integral(exp(-x^3), x, 0, oo)")
    with work.within(-1), pytest.raises(LimitError, match="in the time given"):
        evaluate(formula)
    assert abs(evaluate(formula) - mp.gamma(mpf(4) / 3)) < 1e-14


def test_a_deadline_reaches_short_sums_inside_a_sum():
    with work.within(-1), pytest.raises(LimitError, match="in the time given"):
        evaluate(read("sum(sum(sin(i*j), j, 1, 1999), i, 1, 1999)"))


def test_a_tie_between_short_sums_is_settled():
    assert holds(read("sum(log(i), i, 1, 5) == log(120)"))


@pytest.mark.parametrize(
    ("formula", "error", "cause"),
    [
        ("sum(1/i, i, 1, oo)", UndefinedError, "diverges as i goes to oo"),
        ("sum(1/(i*log(i)), i, 2, oo)", UndefinedError, "diverges"),
        ("sum(1.0001^i/i^9, i, 1, oo)", UndefinedError, "diverges"),
        ("sum((-1)^i, i, 0, oo)", UndefinedError, "do not tend to 0"),
        ("sum(1/(i - 3), i, 1, 9)", UndefinedError, "i = 3"),
        ("sum(1/(i - 77777)^2, i, 1, oo)", UndefinedError, "i = 77777"),
        ("product(1 + 1/i, i, 1, oo)", UndefinedError, "diverges"),
        ("integral(1/x, x, 0, 1)", UndefinedError, "diverges near x = 0"),
        ("integral(1/x, x, -1, 2)", UndefinedError, "diverges near x = 0"),
        ("integral(x, x, -oo, oo)", UndefinedError, "diverges"),
        ("integral(sqrt(x), x, -1, 1)", UndefinedError, "no value"),
        ("integral(tan(x), x, 0, 2)", LimitError, "near x = 1.57"),
        ("integral(sin(x), x, 0, oo)", LimitError, "as x goes to oo"),
        ("inf(log(x), x, 0, 1)", UndefinedError, "no bound near x = 0"),
        ("sup(x^2, x, -oo, 0)", UndefinedError, "no bound as x goes to -oo"),
        ("inf(1/x^2, x, -1, 2)", UndefinedError, "x = 0"),
        ("inf(x, x, 1, 1)", UndefinedError, "empty"),
        ("sum(sin(i^2), i, 1, 10^12)", LimitError, "too many terms"),
        ("sum(sum(sum(sin(i*j*k), k, 1, 999), j, 1, 999), i, 1, 999)", LimitError, "many terms"),
        ("sum(sum(floor(i/j), j, 1, 10^4), i, 1, 10^4)", LimitError, "too much work"),
        ("integral(integral(exp(-x*y), y, 0, 1), x, 0, 1)", LimitError, "holds another integral"),
        ("inf(x/x, x, 0, 5)", LimitError, "too flat"),
    ],
)
def test_what_has_no_certified_value_is_refused_with_the_cause(formula, error, cause):
    with pytest.raises(error, match=cause):
        evaluate(read(formula))


def test_a_tie_with_a_series_is_not_guessed():
    with pytest.raises(UndecidedError):
        holds(read("sum(1/i^2, i, 1, oo) < pi^2/6"))
