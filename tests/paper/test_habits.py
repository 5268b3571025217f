"""Ways in which authors write a step. Each must be read as its plain form, written beside it."""

import pytest

import boundcalc as bc
from boundcalc._formula.text import to_text
from boundcalc._paper.judging import steps_of
from boundcalc._paper.source import read_manuscript

# Each is put for the @ in: a &\le b^2 @ \\ &\le c
ROW_ENDINGS = r"""
\tag{by \hyperref[x]{Lemma~\ref*{x}}}
\addtocounter{equation}{1}\tag*{\theequation}
(\text{due to the union bound})
[\text{Young}]
\left(\text{since } x \le 1\right)
\ (\because x \le 1)
\; (1)
\IEEEnonumber
\checkmark
\condition{for all $a$}
\\[.5\baselineskip]
\\ [2mm]
\\*
\\ \noalign{\vskip 2mm}
"""

ALIKE = r"""
a \le b \eqno(3) | a \le b
a \le_{(i)} b | a \le b
a \mathop{\le}\limits^{(1)} b | a \le b
a \buildrel (a) \over \le b | a \le b
a \xlongequal{\text{expand}} b | a = b
\fbox{$\displaystyle a \le b$} | a \le b
\onslide<2->{a \le \alert{b}} | a \le b
\left\{ \begin{array}{l} a \le b \\ c \le d \end{array} \right. | a \le b \\ c \le d
\begin{cases} a \le b \\ c \le d \end{cases} | a \le b \\ c \le d
\begin{array}{rl} \multicolumn{2}{l}{a} \\ &\le b \end{array} | a \le b
\left|\frac12|x| + |y|\right| \le c | \lvert \frac12 \lvert x\rvert + \lvert y\rvert\rvert \le c
|2|x| + y| \le c | \lvert 2 \lvert x\rvert + y\rvert \le c
\mid a + b \mid \le \abs{c} | |a + b| \le |c|
<x, y> \le c | \langle x, y \rangle \le c
D(P||Q) \le c | D(P \| Q) \le c
Pr[X > 1] \le KL(p, q) | \Pr[X > 1] \le \mathrm{KL}(p, q)
\underset{x \sim D}{\mathbb E}[f(x)] \le c | \mathbb E_{x \sim D}[f(x)] \le c
E(X + 1) \le \mathrm{Ex}[Y] | \mathbb E[X + 1] \le \mathbb E[Y]
{\textstyle\sum_{i=1}^n} a_i \le c | \sum_{i=1}^n a_i \le c
\smashoperator{\sum_{i=1,\dots,n}} a_i \le c | \sum_{i=1}^n a_i \le c
\int_0^1 x \,{\rm d}x \le c | \int_0^1 x \,\mathrm{d}x \le c
a + ... + b \le 1,000 | a + \dots + b \le 1000
\|x\|_{}^2 \le \mathbb E_{}[X] | \|x\|^2 \le \mathbb E[X]
\mbox{\bf E}[X] \le \mbox{$\frac12$} {\rm I\kern-.3em P}(A) | \mathbb E[X] \le \frac12 \Pr(A)
x^{\text{\tiny T}} y \le {\|\mbox{\boldmath$y$}\|}_2 | x^\top y \le \|\mathbf y\|_2
\mathbf x'\mathbf y \le 1\!\!1\{a > b\} | \mathbf x^\top \mathbf y \le \mathbb 1\{a > b\}
a \hspace{-1mm} b \le \mleft(c + d\mright) \vphantom{\frac{\sum_{i}}{2}} | ab \le c + d
2\mathclose\bgroup\left(a + b\aftergroup\egroup\right) \le c | 2(a + b) \le c
\overset{n}{\underset{i=1}{\sum}} a_i \le \text{sup}_x f(x) | \sum_{i=1}^n a_i \le \sup_x f(x)
\sum_{i,j=1}^n a_i b_j \le c | \sum_{i=1}^n \sum_{j=1}^n a_i b_j \le c
2 log log n \le ln(a) | 2 \log\log n \le \ln a
\bar{x_{t+1}} + a^{'} \le {\hat F_n}^+(x) | \bar x_{t+1} + a' \le \hat F_n^+(x)
\frac{1}{n^k} \le n | \frac{1}{(n)^k} \le n
a < b \implies \begin{cases} a &\le b \\ a &\le 2b \end{cases} | a < b \implies a \le b \\ a \le 2b
\gamma^t \le n^{(1 - a)} | (\gamma)^t \le n^{1 - a}
\lg n \le \frac{\splitfrac{a}{+b}}{2} | \log_2 n \le \frac{a + b}{2}
\text{OPT}(1 - x) \le \text{OPT} | \text{OPT} \cdot (1 - x) \le \text{OPT}
"""


@pytest.fixture
def steps(tmp_path):
    def of(text):
        (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
        return steps_of(read_manuscript(tmp_path / "paper.tex").documents)

    return of


def claims(found):
    assert found[-1].question
    return [step.question and step.question.claim for step in found]


@pytest.mark.parametrize("ending", ROW_ENDINGS.strip().splitlines())
def test_what_ends_a_row_is_no_factor(steps, ending):
    text = rf"\begin{{align}} a &\le b^2 {ending} \\ &\le c \end{{align}}"
    assert claims(steps(text)) == claims(steps(r"\[ a \le b^2 \le c \]"))


@pytest.mark.parametrize("pair", ALIKE.strip().splitlines())
def test_a_habit_is_read_as_the_plain_form(steps, pair):
    habit, plain = (claims(steps(rf"\[ {text} \]")) for text in pair.split(" | "))
    assert habit == plain


def test_words_in_the_bracket_of_a_probability_are_its_event(steps):
    (one, other) = steps(r"\[ c \le \Pr\,(\text{it fails}) \] \[ c \le \Pr(\text{it works}) \]")
    assert "fails" in one.link.right
    assert one.question.claim != other.question.claim


@pytest.mark.parametrize("sign", [r"\implies", r"\iff", r"\Leftarrow"])
def test_neither_side_of_an_implication_stays_in_force(steps, sign):
    found = steps(rf"Note \[ x \le 1 {sign} x \ge -3. \] Next, \[ x^3 \le x^2 \]")
    assert facts(found[-1]) == set()


def test_a_sign_with_a_name_is_another_order(steps):
    assert not steps(r"\[ X \le_{st} Y \]")


def test_a_tag_gives_the_reason_for_its_own_row(steps):
    found = steps(r"\begin{align} a &\le b \\ &\le c \tag{by Lemma 2} \\ &\le d \end{align}")
    assert [bool(step.question.cited) for step in found] == [False, True, False]


STEP = r"\[ a + \eta^2 \le a + \eta \label{step} \]"
THEOREM = r"\begin{theorem}\label{main} Let $\eta \le 1$. \end{theorem}"
OTHER = r"\begin{lemma} It converges. \end{lemma}"

# The step is put for the @, or else at the end.
SAYS_SO = rf"""
Suppose that $\eta$ is at most $1$.
The rates $\eta$ and $\gamma$ lie in $[0, 1]$.
@. Indeed, $\eta \le 1$.
@. This is because $\eta \le 1$.
@. Inequality~\eqref{{step}} holds since $\eta \le 1$.
\begin{{assumption}} $\eta \le 1$. \end{{assumption}} \section{{Analysis}}
{THEOREM} {OTHER} \section{{Proof of Theorem~\ref{{main}}}}
{THEOREM} {OTHER} \textbf{{Proof of Theorem~\ref{{main}}.}}
{THEOREM} {{\bf Proof:}}
\begin{{thm}} Suppose that the rate satisfies $\eta \le 1$. \end{{thm}} \proof
{THEOREM} \begin{{lem}} In the setting of Theorem~\ref{{main}}. \end{{lem}} \begin{{proof}}
\begin{{thm}} Assume: \begin{{itemize}} \item $\eta \le 1$. \end{{itemize}} \end{{thm}} \proof
"""
DOES_NOT = rf"""
The mean of $\eta$ is at most $1$.
The chance that $\eta$ is at most $1$ is small.
Suppose that $\eta$ is at most $1$ plus the noise.
The case $\eta \le 1$ is trivial.
Suppose that $\eta \le 1$ does not hold.
The probability that $\eta \le 1$ is small.
Recall that $e^\eta \le 1 + 2\eta$ for $\eta \le 1$.
Assume first that $\eta \le 1$. Easy. \par In general, it is hard.
\begin{{thm}} The rate satisfies $\eta \le 1$. \end{{thm}} \proof
\begin{{thm}} Let $n$ be. So \begin{{list}} \item $\eta \le 1$ \end{{list}} \end{{thm}} \proof
We see that if $d = 0$, then $\eta \le 1$.
\textbf{{Case 1:}} $\eta \le 1$. Easy. \par \textbf{{Case 2:}} all else.
{THEOREM} {{\bf Proof:}} Easy. \qed
\begin{{thm}} Then: \begin{{itemize}} \item $\eta \le 1$. \end{{itemize}} \end{{thm}} \proof
"""


def facts(step):
    return {to_text(fact.formula) for fact in step.question.facts}


@pytest.mark.parametrize(
    ("text", "is_said"),
    [(text, group is SAYS_SO) for group in (SAYS_SO, DOES_NOT) for text in group[1:].splitlines()],
)
def test_a_hypothesis_in_words_or_far_away(steps, text, is_said):
    found = steps(text.replace("@", STEP) if "@" in text else f"{text} We get {STEP}")
    (step,) = (step for step in found if not step.link.is_inline)
    assert (r"\eta <= 1" in facts(step)) == is_said


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("For positive $u$ and $x$", {"x > 0"}),
        ("Let $x$ be a non-negative real number.", {"x >= 0"}),
        ("Let $x$ be positive definite.", set()),
        ("For non-positive $x$", {"x <= 0"}),
        ("Setting $x$ to $2n$ gives", {"x = 2*n"}),
        (r"With $x \gets 2n$ we get", {"x = 2*n"}),
        (r"With $x \gets 2x$ we get", set()),
    ],
)
def test_signs_and_choices_in_words(steps, text, said):
    assert facts(steps(rf"{text} \[ x \le x^2 \]")[-1]) == said


@pytest.mark.parametrize("text", [r"$f \colon X \to [0, 1]$", r"$f \in [0, 1]^d$"])
def test_a_range_holds_of_each_value(steps, text):
    step = steps(rf"Let {text}. Then \[ f(i)^2 \le f(i) \]")[-1]
    value = step.question.claim.rhs
    assert {fact.formula for fact in step.question.facts} == {value >= 0, value <= 1}


@pytest.mark.parametrize(
    "text",
    [
        r"The constant $C$ may change from line to line. \[ S \le Cn + Cn \le Cn \]",
        r"Ignoring constants, \[ R \le 2\sqrt T = \sqrt T \]",
        r"Then \[ k = n + 1 \le n, \] a contradiction.",
        r"Let $P$ be a projection. Then \[ Q = P - P^2 = 0 \]",
        r"\begin{align} f &= x + 1 && \text{if } x > 0 \\ &= x && \text{otherwise} \end{align}",
    ],
)
def test_a_step_that_is_not_meant_as_it_stands_is_hedged(steps, text):
    assert steps(text)[-1].question.hedge


def test_a_plain_step_is_not_hedged(steps):
    assert not steps(r"Let $C$ be a constant. Then \[ S \le Cn + Cn \le Cn \]")[-1].question.hedge


def test_a_step_and_its_reason_do_not_prove_each_other(steps):
    step, reason = steps(r"\[ a + \eta^2 \le a + \eta. \] Indeed, $\eta^2 + 1 \le \eta + 1$.")
    assert facts(step) == {r"\eta^2 + 1 <= \eta + 1"}
    assert not facts(reason)


def test_what_holds_for_some_entries_is_not_used_for_a_whole_sum(tmp_path):
    text = r"If $d_i = 0$, then $x_i = 0$. So \[ \sum_{i=1}^n x_i^2 \le 1 \]"
    (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
    assert bc.referee(tmp_path / "paper.tex", cache=False).links[-1].verdict != "proved"


def test_running_text_in_another_script_is_not_taken_to_assert(steps):
    assert not steps(r"Пусть $p - \epsilon \ge q + \epsilon$.")
