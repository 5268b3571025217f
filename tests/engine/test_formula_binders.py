"""Sums, integrals, extrema, orders and definitions. Each reading is transcribed from the print."""

import pytest

from boundcalc._formula.latex import to_latex
from boundcalc._formula.reading import read
from boundcalc.errors import AmbiguousFormulaError, FormulaError, LimitError


def rows(table):
    return [tuple(line.split("  ->  ")) for line in table.strip().splitlines()]


READINGS = r"""
\sum_{i=0}^{k} \binom{n}{i} p^i  ->  sum(binomial(n, i)*p^i, i, 0, k)
\sum_{t=1}^T \frac1{\sqrt t} \le 2\sqrt T  ->  sum(1/sqrt(t), t, 1, T) <= 2*sqrt(T)
\sum_{k\ge1} 2^{-k}  ->  sum(2^(-k), k, 1, oo)
\sum_{0 < k < 5} k + 1  ->  sum(k, k, 1, 4) + 1
\sum\limits_{i \in [n]} i \sum_{j=1}^i j  ->  sum(i*sum(j, j, 1, i), i, 1, n)
∑_{i=1}^n i²  ->  sum(i^2, i, 1, n)
\prod_{i=2}^\infty (1-1/i^2)  ->  product(1 - 1/i^2, i, 2, oo)
\int_0^1 \sqrt{d \log(3/r)} \, dr  ->  integral(sqrt(d*log(3/r)), r, 0, 1)
\int_1^\infty \frac{\mathrm{d}x}{x^2}  ->  integral(1/x^2, x, 1, oo)
\int_0^1\int_0^x xy \,dy\,dx  ->  integral(integral(x*y, y, 0, x), x, 0, 1)
\min_{a>1} a\rho+\frac{1}{a-1}  ->  inf(a*rho + 1/(a - 1), a, 1, oo)
\max_{x\in(0,b]} x^2  ->  max(b^2, sup(x^2, x, 0, b))
\max_{1\le i\le n} i^2  ->  max_over(i^2, i, 1, n)
\sup_{x\in\mathbb R} x - x^2  ->  sup(x - x^2, x, -oo, oo)
\Phi^{-1}(p) + \Phi(x) + \Gamma(n+1)  ->  Phi_inv(p) + Phi(x) + gamma_fn(n + 1)
\sin^2 x + \cos x \arctan x  ->  sin(x)^2 + cos(x)*atan(x)
sin x + cos 2x  ->  sin(x) + cos(2*x)
||a|-|b|| <= |t| + ln 80  ->  abs(abs(a) - abs(b)) <= abs(t) + log(80)
x_{t+1} <= x_{1+t}  ->  x_t_plus_1 <= x_t_plus_1
m = \mathcal{O}(n \log n)  ->  m <~ n*log(n)
m \le a + O(n)  ->  m - a <~ n
m = a + O(n)  ->  abs(m - a) <~ n
m = \Theta(n)  ->  m <~ n and m >~ n
m ≳ n  ->  m >~ n
a \stackrel{\text{(i)}}{\le} b \overset{(a)}{=} c  ->  a <= b = c
\underbrace{x^2}_{\ge 0} + 1 \ge 2\textcolor{red}{x}  ->  x^2 + 1 >= 2*x
"""


@pytest.mark.parametrize(("typeset", "plain"), rows(READINGS))
def test_a_form_is_read_as_printed_and_prints_as_read(typeset, plain):
    formula = read(typeset)
    assert formula == read(plain)
    assert read(f"${to_latex(formula)}$", numbers=formula.names) == formula


def test_the_new_words_are_still_variables():
    assert read("sum + inf*oo - sin").names == {"sum", "inf", "oo", "sin"}


REFUSED = r"""
\sum_{i=1}^n i + i^2  ->  reach of \sum is ambiguous
\sum_{i=1}^n x_i  ->  does not change with i
\sum_{i=1}^n \hat{p}_{ij}  ->  does not change with i
\sum_{t=1}^T \eta_{2t}  ->  does not change with t
\Delta x \cdot y = \Delta y \cdot x  ->  \Delta before a letter is ambiguous
\max_{1 \le t \le T} t  ->  range of t is ambiguous
2\underbrace{a + b}_{c}  ->  is ambiguous
\int_0^1 x  ->  differential
sum(i, 1, n)  ->  two ends
O(n) + 1 <= m  ->  only at the end of a relation
m = \tilde O(n)  ->  logarithms
(a+(b*c)  ->  '(' at character 1 is never closed
"""


@pytest.mark.parametrize(("text", "cause"), rows(REFUSED))
def test_a_doubt_or_a_gap_is_named(text, cause):
    with pytest.raises(FormulaError) as caught:
        read(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "let", "plain"),
    [
        ("h(x) + L", ["h(u) = u*log(u)", "L = log(2/delta)"], "x*log(x) + log(2/delta)"),
        (r"\psi(\lambda)^2", r"\psi(u) := e^u - u", "(exp(lambda) - lambda)^2"),
        ("f(y, x)", ["f(x, y) = x - g(y)", "g(x) = x^2"], "y - x^2"),
        ("sum(a(i), i, 1, n)", ["a(k) = 1/k"], "sum(1/i, i, 1, n)"),
        ("H(i)", ["H(u) = sum(u/i, i, 1, 9)"], "sum(i/i_1, i_1, 1, 9)"),
    ],
)
def test_a_definition_is_written_out(text, let, plain):
    assert read(text, let=let) == read(plain)


@pytest.mark.parametrize(
    ("text", "let", "error", "cause"),
    [
        ("h(1)", ["h(u) = h(u) + 1"], FormulaError, "in terms of itself"),
        ("h(1, 2)", ["h(u) = u"], FormulaError, "takes 1 argument"),
        ("L", ["L = 1", "L = 2"], FormulaError, "twice"),
        ("x", ["log(u) = u"], FormulaError, "has a meaning already"),
        ("x", ["x > 1"], FormulaError, "no definition"),
        ("sum(L, i, 1, n)", ["L = 2*i"], AmbiguousFormulaError, "both an index"),
        ("f(" * 30 + "x" + ")" * 30, ["f(u) = u^u"], LimitError, "limit"),
    ],
)
def test_a_bad_definition_is_named(text, let, error, cause):
    with pytest.raises(error, match=cause):
        read(text, let=let)
