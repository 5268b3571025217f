"""LaTeX and Unicode. Each expected reading is the printed form, transcribed without the reader."""

import itertools
import math
import re
import subprocess
import sys
from pathlib import Path

import pytest

from boundcalc._formula.language import is_typeset
from boundcalc._formula.names import canonical_name
from boundcalc._formula.parser import parse, parse_together
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Position, relations
from boundcalc._numeric import evaluate, holds
from boundcalc.errors import AmbiguousFormulaError, FormulaError


def rows(table):
    return [tuple(line.split("  ->  ")) for line in table.strip().splitlines()]


def values(**given):
    return {name: parse(str(value)) for name, value in given.items()}


LATEX = r"""
\dfrac{a}{b+1}\tfrac{c}{d}  ->  a/(b+1)*c/d
\frac12 x  ->  x/2
\frac1n + \frac 1{n+1} + \frac{a}2 + \frac\epsilon\delta  ->  1/n + 1/(n+1) + a/2 + eps/delta
\frac1e+1  ->  1/e + 1
\frac{\frac{a}{b}}{\frac{c}{d}}  ->  (a/b)/(c/d)
{a + 1 \over 2b}  ->  (a+1)/(2*b)
a \over b  ->  a/b
\binom{m}{d} + {m \choose 2} + \dbinom m3  ->  binomial(m, d) + binomial(m, 2) + binomial(m, 3)
\left(\frac{em}{d}\right)^d  ->  (e*m/d)^d
2\Bigl[a+b\Bigr]\bigg\{c+d\bigg\}  ->  2*(a+b)*(c+d)
\min(a, b) + \max\{a, b, c\} + \max[a, 1]  ->  min(a, b) + max(a, b, c) + max(a, 1)
\max{\{a, b\}} + \max{a, b} + \max{(a+b), c}  ->  2*max(a, b) + max(a+b, c)
\lceil x \rceil \left\lfloor \frac{x}{2} \right\rfloor  ->  ceil(x)*floor(x/2)
$||x|-|y|| + 2|a-b|c$  ->  abs(abs(x) - abs(y)) + 2*abs(a-b)*c
\left|a - 2\left|b\right|\right| + \lvert -c\rvert  ->  abs(a - 2*abs(b)) + c
\bigl|a-\big|b\big|\bigr| + \abs{-c}  ->  abs(a - abs(b)) + c
\left(a-b\right)_+  ->  max(a-b, 0)
\sqrt[3]{x+1} + \sqrt2 x + \sqrt\frac{a}{b}  ->  (x+1)^(1/3) + sqrt(2)*x + sqrt(a/b)
\log_2 n + \log_{10}(m) + \log_b x  ->  log2(n) + log10(m) + log(x)/log(b)
\log^2 n + \log_2^3 m + \ln^{1/2}(x)  ->  log(n)^2 + log2(m)^3 + sqrt(log(x))
\log\log n  ->  log(log(n))
\log n \log m  ->  log(n)*log(m)
\log 2n  ->  log(2*n)
\ln 2em^2  ->  log(2*e*m^2)
\log n \cdot m  ->  log(n)*m
\log n + 1  ->  log(n) + 1
\log n/n  ->  log(n)/n
\log n / \log\log n  ->  log(n)/log(log(n))
\log 1/\delta + 1  ->  log(1/delta) + 1
\log\frac{a}{b}\log c  ->  log(a/b)*log(c)
\log\frac{a}{b}/n  ->  log(a/b)/n
n/\log 2m  ->  n/log(2*m)
\log n^2 + \log m!  ->  log(n^2) + log(factorial(m))
\ln 2|\mathcal{H}|  ->  log(2*H)
\log{n}m + \log{(a+b)}  ->  log(n)*m + log(a+b)
\log(n)m + \ln(m)^4  ->  log(n)*m + log(m)^4
$log(x) + max\{a, b\}$  ->  log(x) + max(a, b)
\exp\left(-\frac{a}{b}\right) + e^{-2m\epsilon^2}  ->  exp(-a/b) + exp(-2*m*eps^2)
\mathrm{e}^x y + {\rm e}^2 + e^\frac12  ->  exp(x)*y + exp(2) + exp(1/2)
$x^2y - n2^n + -x^2$  ->  x^2*y - n*2^n - x^2
$2n! + (n-1)!$  ->  2*factorial(n) + factorial(n-1)
\epsilon(1-\epsilon) + n(k+1)(k-1)  ->  eps*(1-eps) + n*(k+1)*(k-1)
$n(2em/d)^d + m(\log n) + e(m/d)$  ->  n*(2*e*m/d)^d + m*log(n) + e*m/d
a \times b \cdot c \div d  ->  a*b*c/d
$1/2 \cdot n + 1/{2n} + a/-b$  ->  n/2 + 1/(2*n) - a/b
\operatorname{erf}(x) + \mathrm{kl}(\frac13 \| \frac12)  ->  erf(x) + kl(1/3, 1/2)
\sum_{i=0}^{d} \binom{m}{i} + 1  ->  binomial_sum(m, d) + 1
a\,b\;c\!d~x\ y  ->  a*b*c*d*x*y
$10{,}000 + 1\,000\,000 + 2,\!500$  ->  1012500
$1e-3 + 2e - 3 + 1.5\times10^{-3}$  ->  2*e - 3 + 0.0025
"""
UNICODE = """
ε(1−ε)  ->  eps*(1-eps)
64/(nε²)·ln(4c/δ)  ->  64/(n*eps^2)*log(4*c/delta)
𝑑 ln(2𝑒𝑚/𝑑) + 𝜖²𝛿  ->  d*log(2*e*m/d) + eps^2*delta
√(x+1) + 1/√n + ∛m  ->  sqrt(x+1) + 1/sqrt(n) + m^(1/3)
⌈log₂ n⌉ × ⌊x⌋ ÷ 3  ->  ceil(log2(n))*floor(x)/3
x⁻¹ + 10⁻¹² + 2ⁿ⁺¹ + 2ⁿᵐ  ->  1/x + 1e-12 + 2^(n+1) + 2^(n*m)
½ε + 1e−3 + 2π  ->  eps/2 + 0.001 + 2*pi
2\u00a0n\u00a0+\u200b 10\u202f000  ->  2*n + 10000
\ufeffmax{1/ε, |a−b|}  ->  max(1/eps, abs(a-b))
ε^-2 * log2(x)**2 + ε^2^3 + log(x/ε)^2  ->  log2(x)^2/eps^2 + eps^8 + log(x/eps)^2
ﬂoor(x) ＋ binomial_sum(m, d)  ->  floor(x) + binomial_sum(m, d)
"""
POINT = values(a=2.3, b=3.7, c=1.9, d=3, k=5, m=13, n=7, x=4.1, y=5.3, H=17, eps=0.3, delta=0.07)


@pytest.mark.parametrize(("typeset", "plain"), rows(LATEX) + rows(UNICODE))
def test_an_expression_has_the_value_that_is_printed(typeset, plain):
    expected = float(evaluate(parse(plain), POINT))
    assert float(evaluate(parse(typeset, numbers=POINT), POINT)) == pytest.approx(
        expected, rel=1e-14
    )


STATEMENTS = r"""
a \le b \leq c \leqslant d < x  ->  a <= b <= c <= d < x
a \geq b \ge c \neq d \not= x  ->  a >= b >= c != d != x
m ≥ ε ⩾ δ ≠ 0  ->  m >= eps >= delta != 0
$$m \ge 16.$$  ->  m >= 16
\[ m \ge x^2 , \]  ->  m >= x^2
{\displaystyle a \le b}  ->  a <= b
m ≥ 16/ε². (3)  ->  m >= 16/eps^2
m \ge n \qquad (2.1)  ->  m >= n
\begin{equation}\label{eq:a_1} m \ge n \tag{4'}\end{equation}  ->  m >= n
\begin{align*} a &\le b \nonumber \\[2pt] &\le c \\ &\quad - d. \end{align*}  ->  a <= b <= c - d
\begin{aligned} a \le{}& b + {} \\ & c, \\ x &> 0 \\ \end{aligned}  ->  a <= b + c and x > 0
\begin{eqnarray} a &\le& b \end{eqnarray}  ->  a <= b
a > 0 \quad\text{and}\quad b > 0  ->  a > 0 and b > 0
a &\le 2n & (1) \\ &\le n \qquad (2.1) \\ &\le x && (\ast)  ->  a <= 2*n <= n <= x
a &\le 2n & (\text{Jensen}) \\ &\le n, \quad \text{(by Markov's inequality)}  ->  a <= 2*n <= n
a &\le 2n \hspace{1cm} (1) \\ &\le n ~~~~ (2)  ->  a <= 2*n <= n
a \le b \cdot \qquad (2)  ->  a <= b*2
\sigma(1-x) \le \sigma  ->  sigma*(1 - x) <= sigma
p(1-p) <= 1/4  ->  p*(1 - p) <= 1/4
(1-x)^T \le 2^T/T  ->  (1 - x)^T <= 2^T/T
\frac{d+1}{dn} \le \frac{d}{d+n}  ->  (d + 1)/(d*n) <= d/(d + n)
a > 0 \quad b > 0  ->  a > 0 and b > 0
$a > 0$ and $b > 0$  ->  a > 0 and b > 0
$a > 0$ $b > 0$  ->  a > 0 and b > 0
$a, b > 0$  ->  a > 0 and b > 0
\epsilon, \delta \in (0, 1]  ->  0 < eps <= 1 and 0 < delta <= 1
x ∈ [1, ∞)  ->  1 <= x
n ≥ em + d_H + logC_n + log_size  ->  n >= em + d_H + logC_n + log_size
"""


@pytest.mark.parametrize(("typeset", "plain"), rows(STATEMENTS))
def test_a_statement_is_read_without_its_wrapping(typeset, plain):
    assert to_text(parse(typeset)) == plain


def test_a_comment_ends_with_its_line():
    assert to_text(parse("m \\ge a % the first term\n + b")) == "m >= a + b"


NAMES = r"""
\varepsilon  ->  eps
\epsilon_1  ->  eps_1
ε₁  ->  eps_1
ε_max  ->  eps_max
\epsilon_{\max}  ->  eps_max
\epsilon_{min}  ->  eps_min
$W_{R}$  ->  W_R
d_{\mathcal H}  ->  d_H
d_\mathcal{H}  ->  d_H
d_{\cal H}  ->  d_H
d_ℋ  ->  d_H
d_{\text{VC}}  ->  d_VC
m_\epsilon  ->  m_eps
$x_{i,j}$  ->  x_i_j
\mathrm{logC}_n  ->  logC_n
\mathit{rate}  ->  rate
\hat{p}  ->  p_hat
p̂  ->  p_hat
\hat x_1  ->  x_1_hat
\widehat{x_1}  ->  x_1_hat
{\bar x}_1  ->  x_1_bar
\kappa'  ->  kappa_prime
κ′  ->  kappa_prime
\kappa^{\prime\prime}  ->  kappa_prime_prime
m^\star  ->  m_star
$m^{*}$  ->  m_star
\ell  ->  l
𝜈  ->  nu
"""


@pytest.mark.parametrize(("typeset", "name"), rows(NAMES))
def test_a_name_is_the_same_in_a_formula_and_alone(typeset, name):
    assert parse(typeset).name == canonical_name(typeset) == canonical_name(name) == name


AMBIGUOUS = r"""
$1/2n$  ->  1/(2*n)  ->  1/2*n
1/2ε  ->  1/(2*eps)  ->  1/2*eps
e^{-x^2/2\sigma^2}  ->  x^2/(2*sigma^2)  ->  x^2/2*sigma^2
a/b\log c  ->  a/(b*log(c))  ->  a/b*log(c)
\log 2/\delta  ->  log(2/delta)  ->  log(2)/delta
\log n/n_1  ->  log(n/n_1)  ->  log(n)/n_1
\log 1/2n  ->  log(1/(2*n))  ->  log(1/2)*n
\log n\,m  ->  log(n*m)  ->  log(n)*m
\log n(1+x)  ->  log(n*(1 + x))  ->  log(n)*(1 + x)
\log n\sqrt{m}  ->  log(n*sqrt(m))  ->  log(n)*sqrt(m)
\log\frac{a}{b}c  ->  log(a/b*c)  ->  log(a/b)*c
\log(em/d)^d  ->  log((e*m/d)^d)  ->  log(e*m/d)^d
\log(n-1)!  ->  log(factorial(n - 1))  ->  factorial(log(n - 1))
\log^{-1} x  ->  1/log(x)  ->  inverse
√2n  ->  sqrt(2*n)  ->  sqrt(2)*n
√d/n  ->  sqrt(d/n)  ->  sqrt(d)/n
$2^10$  ->  ^{10}  ->  ^{1} \cdot 0
2\frac12  ->  2 + 1/2  ->  2*1/2
x² + y² ≥ 2xy  ->  x*y  ->  variable xy
m ≥ d ln(2em/d)  ->  e*m  ->  variable em
ε2  ->  eps^2  ->  eps_2
ε^2m  ->  ^(2*m)  ->  ^2*m
$x^{(2)}$  ->  ^{2}  ->  _{2}
d_{\mathcal H}(n)  ->  d_H*(...)  ->  just d_H
C(\epsilon/16)  ->  C*(...)  ->  just C
h^{-1}(\delta)  ->  1/h*(...)  ->  just h
\sigma(1-x) + \sigma(x-1)  ->  sigma*(...)  ->  just sigma
f{\left(x+y\right)}  ->  f*(...)  ->  just f
$E[x + y]$  ->  E*(...)  ->  just E
$u'(1-x)$  ->  u_prime*(...)  ->  just u_prime
\pi(x)  ->  pi*(...)  ->  just pi
$w^T x$  ->  for a power  ->  transpose
w^T x  ->  for a power  ->  transpose
$(Ax)^{T} y$  ->  for a power  ->  transpose
T w^{\mathsf T} x  ->  for a power  ->  transpose
\frac{d}{dx} x^2  ->  d \cdot x  ->  derivative
\frac{d^2 y}{dx^2}  ->  d \cdot x  ->  derivative
\frac{\mathrm{d}\mu}{\mathrm{d}\nu}  ->  d \cdot x  ->  derivative
\theta \ge \vartheta  ->  theta both times  ->  theta_2
x_\rho \ge x_\varrho  ->  x_rho both times  ->  x_rho_2
φ ≥ ϕ  ->  phi both times  ->  phi_2
kappa >= varkappa  ->  kappa both times  ->  kappa_2
\ell \ge l  ->  l both times  ->  l_2
$x^{(t+1)}$  ->  ^{t+1}  ->  _{t+1}
$x {-1}$  ->  x - 1  ->  -x
a &\le 2n \; (1) \\ &\le n  ->  put *  ->  equation's number
a &\le 2n & (b) \\ &\le n  ->  leave it out  ->  after the chain
a &\le b & c &\le d \\ &\le x & &\le y  ->  leave it out  ->  after the chain
a &\le b, \quad x > 0 \\ &\le c  ->  leave it out  ->  after the chain
\frac{1}{eps}  ->  \eps  ->  e*p*s
$ln(k+1)$  ->  \ln  ->  l*n
$n!=6$  ->  n! =  ->  \ne
\mathcal{C} + C  ->  C both times  ->  C_2
0 < \epsilon, \delta < 1  ->  0 < eps < 1 and 0 < delta < 1  ->  0 < eps and delta < 1
m ≥ 16/ε² (3)  ->  put *  ->  equation's number
a \le b \\ -x \le y  ->  join it  ->  'and'
"""


@pytest.mark.parametrize(("typeset", "one", "other"), rows(AMBIGUOUS))
def test_an_ambiguous_form_shows_both_readings(typeset, one, other):
    with pytest.raises(AmbiguousFormulaError) as caught:
        parse(typeset)
    assert one in str(caught.value)
    assert other in str(caught.value)


def test_a_fraction_that_lost_its_bar_is_not_a_product():
    with pytest.raises(AmbiguousFormulaError, match="fraction bars"):
        parse("m ≥ 64\nnε²")
    assert to_text(parse("m ≥ 64 +\n n and\n ε > 0")) == "m >= 64 + n and eps > 0"


REFUSED = r"""
m \approx n  ->  \approx is not supported
\tilde{\mathcal{O}}\left(n + 1\right)  ->  O(...) is not supported
Ω(n)  ->  only at the end of a relation
\|w\|^2  ->  \| is not supported
\Pr\{x > 0\}  ->  \Pr is not supported
\mathbb{E}[x + 1]  ->  \mathbb{E} is not supported
\max_{x} x  ->  needs its variable and a range
\log^* n  ->  iterated log
\lg n  ->  base varies
x < \infty  ->  \infty is not supported
\mathcal{C}(\epsilon, H)  ->  there is no function C
\operatorname{sgn} x  ->  there is no function sgn
\operatorname{sgn}(x - 1)  ->  there is no function sgn
\epsilonn  ->  Did you mean \epsilon?
\begin{cases} 1 \end{cases}  ->  cases environment
x \le y \text{ if } y > 0  ->  \text{if}
a \le b \quad \text{(if $a < 0$)}  ->  not the name of a variable
a \le (b + c  ->  '(' at character 7 is never closed
a + b) \le c  ->  ')' at character 6 closes nothing
$x > 0$ for $y > 0$  ->  'for'
x ≥ 0 for all x  ->  operator is missing
\overline{x + y}  ->  accent
\delta = 5\%  ->  5% is 0.05
m \ge 10,500  ->  without commas
$0{,}05$  ->  without commas
$1 000$  ->  operator is missing
a \quad b  ->  between two inequalities
\frac{1}{2  ->  '}' is missing
\lceil x \rfloor  ->  where '\rceil' should be
$x^2^3$  ->  unexpected '^'
$n!!$  ->  unexpected '!'
$e^-x$  ->  in braces
x ☃ y  ->  snowman
$ $  ->  empty
"""


@pytest.mark.parametrize(("typeset", "cause"), rows(REFUSED))
def test_what_is_not_supported_is_named(typeset, cause):
    with pytest.raises(FormulaError) as caught:
        parse(typeset)
    assert cause in str(caught.value).replace("{ if }", "{if}")


@pytest.mark.parametrize(
    "mangled",
    [
        "\frac{1}{2}",
        "\binom{4}{2}",
        "2 \times 3",
        "$\tau^2$",
        "\tau",
        "$\rho$",
        "$2\nu$",
        "$\tanh x$",
    ],
)
def test_latex_in_a_python_string_that_is_not_raw_is_noticed(mangled):
    with pytest.raises(FormulaError, match=r"r'\.\.\.'"):
        parse(mangled)


def test_rows_may_be_indented_with_tabs():
    assert to_text(parse("\\[ a \\le\r\n\tb +\n\t\tu \\]")) == "a <= b + u"


def test_a_value_or_a_hypothesis_makes_a_letter_a_number():
    assert to_text(parse("$n(k+1) x^T$", numbers=["n", "T"])) == "n*(k + 1)*x^T"
    assert to_text(parse_together([r"\sigma(1-x)", "sigma > 0"])[0]) == "sigma*(1 - x)"
    with pytest.raises(AmbiguousFormulaError, match="just C"):
        parse(r"C(\epsilon/16)", numbers=["C"])


def test_two_forms_of_a_letter_are_not_joined_across_formulas():
    with pytest.raises(AmbiguousFormulaError, match="two fonts or forms"):
        parse_together([r"\theta > 0", r"\vartheta > 0"])
    assert len(set(parse_together(["theta > 0", r"\vartheta > 0"]))) == 1


@pytest.mark.parametrize("text", ["a <=\n b  < c", "$a \\le\n b  < c$"])
def test_a_relation_knows_where_its_sign_stands(text):
    assert relations(parse(text))[1].position == Position("", 2, 5)


def test_a_symbolic_function_is_called_only_where_it_is_declared():
    assert to_text(parse(r"C(1-\epsilon)", functions=["C"])) == "C(1 - eps)"
    assert to_text(parse(r"C(1-\epsilon)", numbers=["C"])) == "C*(1 - eps)"


def test_forms_that_other_parsers_misread():
    """Expected values from Python's math module."""
    value = evaluate(parse(r"d\ln(2em/d)"), values(d=10, m=1000))
    assert float(value) == pytest.approx(10 * math.log(200 * math.e), rel=1e-14)
    assert float(evaluate(parse(r"\frac{1}{\epsilon(1-\epsilon)}"), values(eps=0.2))) == 6.25
    assert evaluate(parse(r"\log_2 n + 1"), values(n=8)) == 4

    bound = parse(
        r"m \ge \max\left\{\frac{64}{n\varepsilon^2}\log\frac{4C}{\delta}, "
        r"\frac{16}{\varepsilon^2}\right\}"
    )
    given = values(n=2, C=100, eps=0.1, delta=0.05)
    least = math.ceil(3200 * math.log(8000))
    assert holds(bound, {**given, "m": least})
    assert not holds(bound, {**given, "m": least - 1})


def test_plain_text_loads_neither_the_latex_reader_nor_sympy():
    text = "em >= 1/2n +  |x|"
    assert [is_typeset(t) for t in (text, "$x$", r"\log x", "ε")] == [False, True, True, True]
    script = (
        "import sys; from boundcalc._formula.parser import parse; parse('epsilon_1 > 0');"
        "sys.exit(any('_formula.tex_' in name or name == 'sympy' for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_manual_gives_the_true_readings():
    page = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    table = page.partition("| LaTeX | reading |")[2].partition("\n\n")[0]
    rows = re.findall(r"\| `(.+)` \| `(.+)`", table)
    readings = [
        pair
        for spellings, meanings in rows
        for pair in zip(spellings.split("`, `"), itertools.cycle(meanings.split("`, `")))
    ]
    assert readings
    assert [(latex, to_text(parse(latex))) for latex, _ in readings] == readings
