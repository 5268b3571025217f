"""Verdicts on small papers. Each expected verdict was worked out on paper from the printed step."""

import pytest

import boundcalc as bc
from boundcalc._formula.reading import read
from boundcalc._numeric import holds
from boundcalc._paper.judging import steps_of
from boundcalc._paper.source.lexer import tokens_of
from boundcalc.errors import InputError

PROVED = r"""
\[ \sum_{i=1}^n (a_i + 2b_i) = 2\sum_{j=1}^n b_j + \sum_{i=1}^n a_i \]
\[ \sum_{t=1}^T (a_t - a_{t+1}) = a_1 - a_{T+1} \]
\[ \mathbb E[\lambda X + 1] = \lambda \mathbb E[X] + 1 \]
\[ \mathbb E[2XY] \le \mathbb E[X^2 + Y^2] \]
\[ \mathbb{E}\Big[\sum_{t=1}^T r_t\Big] = \sum_{t=1}^T \mathbb{E}[r_t] \]
\[ \sup_{f \in F} (L(f) + \epsilon) = \epsilon + \sup_{f \in F} L(f) \]
\[ \sup_{x} g(x) \le \sup_{x} |g(x)| \]
\[ \Pr(X \ge 2t) \le \Pr(X \ge t) \]
\[ \|x - \eta g\|^2 = \|x\|^2 - 2\eta \langle g, x\rangle + \eta^2 \|g\|^2 \]
\[ ||u - w|| \le ||u - v|| + ||w - v|| \]
\[ \langle u, v\rangle \le \|u\|_2 \|v\|_2 \]
Let $w_{t+1} = w_t - \eta g_t$. Then \[ \|w_{t+1} - w_t\| = \eta \|g_t\| \]
For matrices $A$ and $B$ \[ (A + B)^\top x = A^\top x + B^\top x \]
\[ \prod_{i=1}^n e^{\lambda s_i} = \exp\Big(\lambda \sum_{i=1}^n s_i\Big) \]
\[ \int f(x) (g(x) + 1) \, d\mu(x) = \int f(x) g(x) \, d\mu(x) + \int f(x) \, d\mu(x) \]
\[ \sum_{t=1}^T \frac{1}{\sqrt t} \le 2\sqrt T \]
Suppose $0 < \eta \le 1/L$. Then \[ \eta - \frac{L\eta^2}{2} \ge \frac{\eta}{2} \]
Hence \[ \frac{a}{n} + \frac{a}{n^2} \le \frac{2a}{n}, \] since $n \ge 1$.
\begin{align*} x^2 &\le x && (\text{as $x \in [0, 1]$}) \end{align*}
\[ \underbrace{\Pr(A)}_{\le \delta} + \Pr(B) \le \delta + \Pr(B) \]
Let $h : u \mapsto u^2$. Then \[ h(a) + h(b) \ge 2ab \]
Taking $\eta = 1/L$, \[ \eta - L\eta^2/2 = \frac{1}{2L} \]
\[ \prod_{j=1}^{D-1} (1 - p) = (1 - p)^{D-1} \]
\[ \sum_i 2a_i = 2\sum_{i=1}^n a_i \]
\[ \frac1n \log 2^{nR} = R \]
\[ \sum_{k=0}^{K-1} (f(x^k) - f(x^{k+1})) = f(x^0) - f(x^K) \]
Since $\mathbb E[g_i^2] \le v$, \[ \sum_{i=1}^b \mathbb E[g_i^2] \le b v \]
Define $h(u) := u^2 + 1$. Then \[ h(a) + h(b) \ge 2 \]
\begin{eqnarray*} \lefteqn{(a+b)^2} \\ &=& a^2 + 2ab \\ && {} + b^2 \end{eqnarray*}
\[ \epsilon(1-\epsilon) \le \tfrac14 - (\epsilon - \tfrac12)^2 \]
\[ \sum_{i=1}^n p_i \log p_i + q_i = \sum_{i=1}^n q_i + \sum_{i=1}^n p_i \log p_i \]
\[ \Pr(X \ge t) = \Pr(e^{sX} \ge e^{st}) \]
\[ \Pr(A < k) = 1 - \Pr(A \ge k) \]
\[ \mathbb E[\mathbb 1\{A_t = i\}] = \mathbb P(A_t = i) \]
\[ \sup_{x \in \mathbb R} (xy - x^2/2) = y^2/2 \]
\[ -\inf_x (g(x) - f(x)) = \sup_x (f(x) - g(x)) \]
\[ \ln \frac{W_{T+1}}{W_1} = \sum_{t=1}^T \ln \frac{W_{t+1}}{W_t} \]
\[ \prod_{t=1}^T \sqrt{1 - 4\gamma_t^2} \le \exp\Big(-2\sum_{t=1}^T \gamma_t^2\Big) \]
\[ \sum_{t=1}^T a_t = \sum_{t=1}^m a_t + \sum_{t=m+1}^T a_t \]
\[ \sum_{t=H}^\infty \gamma^t = \frac{\gamma^H}{1 - \gamma} \]
\[ f(1) - f(0) = \int_0^1 f'(t) \, dt \]
\[ \|Xw - y\|_2^2 = w^\top X^\top X w - 2 y^\top X w + y^\top y \]
\[ f\Big(\frac{1}{1 - p}\Big) = f\Big(1 + \frac{p}{1 - p}\Big) \]
\[ \frac dn + 2\sqrt{\frac dn} = O\Big(\frac dn + \sqrt{\frac dn}\Big) \]
So \[ R \le c + \sum_{t=1}^T \ell_t^2. \] Since $\ell_t \in [0, 1]$, we get \[ R \le c + T \]
"""

SUSPECT = r"""
Thus \[ R = \frac{\kappa}{\sqrt n} + \frac{\kappa}{\sqrt n} = \frac{\kappa}{\sqrt n} \]
Thus \[ R = \|x - \eta g\|^2 = \|x\|^2 + 2\eta \langle g, x\rangle + \eta^2 \|g\|^2 \]
Thus \[ R = \sum_{t=1}^T (a_t - a_{t+1}) = a_1 + a_{T+1} \]
Thus \[ R = \mathbb E[(X + Y)/2] = \mathbb E[X] + \mathbb E[Y]/2 \]
Take $\eta = \sqrt{D/T}$. Then \[ R \le \frac{D}{\eta} + \eta T = \sqrt{DT} \]
Thus \[ R = \|u - w\| \le \|u - v\| - \|v - w\| \]
Thus \[ R = a^2 + \|z\|^2 \le a^2 \]
Thus \[ R \le \frac{n}{\lfloor n/k \rfloor} \le k \]
Thus \[ R \le (a + b)^2 \le a^2 + b^2 \]
Thus \[ R = f(x) - (g(x) - h(x)) = f(x) - g(x) - h(x) \]
Let $x \le y$. Then \[ R = 2 + s - s(x - y + 1) = 2 + s(x - y) \]
Thus \[ R = f(1) - f(0) = -\int_0^1 f'(t) \, dt \]
Thus \[ R = \sum_{t=0}^\infty \gamma^t = \frac{1}{1 + \gamma} \]
Thus \[ R = \int_1^T \frac{1}{\sqrt x} \, dx = 2\sqrt T + 2 \]
Thus \[ R = \Pr(X \ge n\epsilon) = \Pr(X/n \ge 2\epsilon) \]
Thus \[ R = \sum_{t=1}^T (\|x_t\|^2 - \|x_{t+1}\|^2) \le \|x_1\|^2/2 \]
So \[ R \le \frac{1}{\eta} + \eta T. \] Choosing $\eta = 1/\sqrt T$ gives \[ R \le \sqrt T \]
"""

# Each is false as it stands, or true only by a fact that is not given.
NEVER_PROVED = r"""
Let $A \in \mathbb R^{d \times d}$ and $B \in \mathbb R^{d \times d}$. \[ AB = BA \]
Let $A, B \in \mathbb R^{d \times d}$. \[ (A + B)^2 = A^2 + 2AB + B^2 \]
For matrices $A$ and $B$ \[ AB = BA \]
\[ \mathbf A \mathbf B - \mathbf B \mathbf A = 0 \]
Let $A$ and $B$ be symmetric matrices. Then \[ (A + B)^2 = A^2 + 2AB + B^2 \]
Let $\sigma_i$ be independent Rademacher variables. Then \[ \sigma_1 + 2 \ge 2 \]
Let $s \in \{-1, 1\}$. Then \[ 2s = 2 \]
\[ \|x + y\|_{1/2} \le \|x\|_{1/2} + \|y\|_{1/2} \]
\[ \|2x\|_0 = 2\|x\|_0 \]
Let $p < 1$. Then \[ \|x + y\|_p \le \|x\|_p + \|y\|_p \]
\[ \sum_{i \in A} p_i \ge \sum_i p_i \]
\[ A_{ij} = A_{ji} \]
\[ \mathbb E[XY] = \mathbb E[X] \mathbb E[Y] \]
\[ \mathbb E[a_t b_t] = a_t \mathbb E[b_t] \]
\[ \mathbb E[X] = X \]
\[ \mathbb E[f(w)] = f(w) \]
\[ \mathbb E[X^2] = \mathbb E[X]^2 \]
\[ \mathbb E_P[f(X)] = \mathbb E_Q[f(X)] \]
\[ \mathbb E[X \mid Y] = \mathbb E[X] \]
With probability $1 - \delta$ we have $X \le b$. Hence \[ \mathbb E[X] \le b \]
\[ \sum_{i=1}^n a_i b_i = \sum_{i=1}^n a_i \cdot \frac1n \Big(\sum_{i=1}^n b_i\Big) \]
\[ \sum_{i \in A} x_i = \sum_{i \in B} x_i \]
\[ \sum_{i=1}^n x_i = n x_i \]
For $k = 1$, $x_k - y_k = 0$. Hence \[ \sum_{k=1}^n x_k = \sum_{k=1}^n y_k \]
\[ \sup_x f(x) + \sup_x g(x) \le \sup_x (f(x) + g(x)) \]
\[ \sup_x (-f(x)) = -\sup_x f(x) \]
\[ \sup_x \inf_y f(x, y) \ge \inf_y \sup_x f(x, y) \]
\[ \Pr(X \ge t) \le \Pr(X \ge 2t) \]
\[ f(a + b) = f(a) + f(b) \]
\[ g(a + b) \le g(a + 2b) \]
\[ \sigma(x) \le 1, \quad \sigma(1 - x) = \sigma(1) - \sigma(x) \]
\[ \nabla (f g) = f \nabla g \]
\[ \frac{d}{dx} (x f) = \frac{df}{dx} x \]
\[ w^{t+1} = w^t w^1 \]
\[ \|x + y\|_1^2 = \|x\|_1^2 + 2\langle x, y\rangle + \|y\|_1^2 \]
\[ O(n) - O(n) = 0 \]
\[ \mathbf 1 = 1 \]
\[ \varepsilon - \epsilon = 0 \]
\begin{lemma} We have \[ f(n) \le n. \] \end{lemma} \begin{proof} So \[ 2 f(n) \le 2n \] \end{proof}
\begin{lemma} Let $x \le 1$. \end{lemma} \begin{lemma} Let $x > 0$. \[ x^2 \le x \] \end{lemma}
We want to show that $x \le y$. So \[ 2x \le 2y \]
If $x \le y$, we are done. If $x > 0$, then \[ 2x \le 2y \]
Suppose that $x \le 1$ and $x \ge 2$. Then \[ x + 1 \le x \]
For $r > 1$, $N(r) = 1$. Hence \[ \int_0^1 \log N(r) \, dr = 0 \]
Let $x_t \in \mathbb R^d$. Starting from $t = 0$, we get \[ \gamma^t = 1 \]
Suppose that $a_t \le c$. Then \[ 2a_{t+1} \le 2c \]
For $\lambda < 0$, \[ \Pr(X \ge t) = \Pr(e^{\lambda X} \ge e^{\lambda t}) \]
\[ \Pr(X \ge t) = \Pr(X^2 \ge t^2) \]
\[ \Pr(X \ge t) = \Pr(XY \ge tY) \]
\[ \Pr(X \ge t) = \Pr(X > t) \]
\[ \Pr(X \ge t) = 1 - \Pr(X \le t) \]
\[ \mathbb E[\mathbb 1\{A\} \mid B] = \Pr(A) \]
\[ \prod_{i=1}^n (x_i - 1) \le \prod_{i=1}^n x_i \]
\[ \min_{n > 0} \left(\frac{a}{n} + n\right) = 2\sqrt a \]
\[ \sum_{t=1}^\infty 2^t = -2 \]
\[ \int_0^1 \frac{d^2}{dt^2} f(t) dt = f(1) - f(0) \]
\[ \int_0^1 \frac{\partial}{\partial x} f(x,t) dt = f(x,1) - f(x,0) \]
\[ \int_0^1 f'(2t) dt = f(2) - f(0) \]
\[ x^\top M y = y^\top M x \]
\[ U \operatorname{diag}(a) U^\top = \operatorname{diag}(a) U U^\top \]
\[ \|Ax\|_1 \le \|A\|_2 \|x\|_1 \]
\[ \|Ax\|_2^2 = x^\top A A^\top x \]
\[ -n^2 = O(n) \]
\[ \Delta x \cdot y = \Delta y \cdot x \]
\[ \sum_{i=1}^n \bar{x_{i,j}} = n \bar{x_{i,j}} \]
\[ \|AB\|_F = \|BA\|_F \]
\[ \operatorname{tr}(ABC) = \operatorname{tr}(ACB) \]
\[ (AB)^{-1} = A^{-1} B^{-1} \]
\[ |A + B| \le |A| + |B| \] for sets $A, B \subset \mathbb Z$.
\[ \mathbb E_t \Big[\sum_{t=1}^T X_t\Big] = \sum_{t=1}^T \mathbb E_t[X_t] \]
\[ \mathbb E\Big[\sum_{t=1}^\tau X_t\Big] = \sum_{t=1}^\tau \mathbb E[X_t] \]
"""

# Each is true, or may well be.
NEVER_SUSPECT = r"""
Thus \[ R = \mathbb E[X]^2 \le \mathbb E[X^2] \]
Thus \[ R = \mathbb E[(X - \mu)^2] = \mathbb E[X^2] - \mu^2 \]
Thus \[ R = \mathbb E\|a + \xi\|^2 = \|a\|^2 + \mathbb E\|\xi\|^2 \]
Thus \[ R = \|x\|_1 \le \sqrt d \|x\|_2 \]
Thus \[ R \le f(x) + \langle \nabla f(x), y - x\rangle \le f(y) \]
Thus \[ R \le f(x) + \langle g, y - x\rangle \le f(x) \]
Thus \[ R \le \frac{1}{n^2} + \frac1n \le \frac2n \]
Thus \[ R \le \delta^2 + \delta \le 2\delta \]
Thus \[ R \le C\epsilon + C\epsilon \le C\epsilon \]
Thus \[ R \le \frac{\log n}{n} \le \frac{1}{100} \] for $n$ large enough.
Thus \[ R = n 2^{\log n} = n^2 \]
Thus \[ R = O(n) + O(n) = O(n) \]
Thus \[ R = X + Z \overset{d}{=} X - Z \]
Thus \[ R = \sum_{i=1}^n \sigma_i x_i = -\sum_{i=1}^n \sigma_i x_i \quad \text{in distribution} \]
We solve the equation \[ 2x + 1 = x + 1 \]
Setting the derivative to zero gives \[ \frac{D}{\eta^2} - T = \frac{D}{\eta^2} + T - 2T\eta \]
Thus \[ R = a_1 + \dots + a_n \le n a_n \]
Thus \[ R \le \gamma \|V - W\|_\infty \le \|V - W\|_\infty \]
Thus \[ R \le p(1 - p) \le p \]
Since $\|u\| \le a$ and $\|v\| \le b$, \[ R = \|u\| \le \|v\| \]
Thus \[ R = \mathbb E \Big(\sum_{i=1}^n X_i\Big)^2 = \sum_{i=1}^n \mathbb E X_i^2 \]
Thus \[ R = |f(x) - f(y)| = f(x) - f(y) \]
Thus \[ R = 1 - 2\eta\mu + \eta^2 L^2 \le 1 - \eta\mu \]
Thus \[ R = V - S g \ge V - g \]
Since $T \ge M$, \[ R = M (V - W) \le (V - W) T \]
Thus \[ R = \sum_{d=1}^{d_n} \kappa^d \le \kappa^{d_n} n \]
Thus \[ R = \log x^2 + 1/2 y = 2 \log x + \frac{y}{2} \]
Thus \[ R \le \Pr(A) + \Pr(B) \le 2\Pr(A) \] by symmetry.
Thus \[ R = \lambda_{\min} x^2 \le \lambda_{\max} x^2 \]
Thus \[ R = \mathbb E[\sigma_i f(x_i)] = \mathbb E[-\sigma_i f(x_i)] \]
Thus \[ R \le 4\delta + \alpha^2 + 2\delta \le 8\delta \]
Thus \[ R \le D + \eta \|g\|^2 \le D + \eta G^2 \]
Thus \[ R = \sum_{t=1}^T \ell_t^2 \le \sum_{t=1}^T \ell_t \]
Thus \[ R = \lim_{n \to \infty} \frac{n + 1}{n} = \lim_{n \to \infty} \frac{n + 2}{n} \]
Thus \[ R = \frac1n \sum_{i=1}^n \mathbb E[X_i] = \mathbb E[X_i] \]
Thus \[ R \le \frac dn + \frac{1}{\sqrt n} = O\Big(\frac{1}{\sqrt n}\Big) \]
Thus \[ R \le \sqrt T \log T = O(\sqrt T) \]
"""


def review(tmp_path, text, **options):
    path = tmp_path / "paper.tex"
    path.write_text(text, encoding="utf-8")
    return bc.referee(path, cache=False, jobs=1, timeout=3, **options).links


def cases(table):
    return table.strip().splitlines()


def values(witness):
    return {name: read(value) for name, value in witness.items()}


@pytest.mark.parametrize("text", cases(PROVED))
def test_a_true_step_is_proved_under_what_it_lists(tmp_path, text):
    link = [link for link in review(tmp_path, text) if not link.is_inline][-1]
    assert link.verdict == "proved", link
    assert link.claim[0] == link.reading
    assert {*link.claim[1]} <= {fact.fact for fact in link.assumed}
    assert "necessary" not in {reduction.kind for reduction in link.reductions}


@pytest.mark.parametrize("text", cases(SUSPECT))
def test_a_slip_is_suspect_at_a_witness_that_meets_its_facts(tmp_path, text):
    link = review(tmp_path, text)[-1]
    assert link.verdict == "suspect", link
    assert link.mend
    assert not holds(read(link.reading), values(link.witness))
    assert all(holds(read(fact.fact), values(link.witness)) for fact in link.assumed)
    assert "sufficient" not in {reduction.kind for reduction in link.reductions}


@pytest.mark.parametrize("text", cases(NEVER_PROVED))
def test_no_misreading_proves_a_step(tmp_path, text):
    link = review(tmp_path, text)[-1]
    assert link.verdict in ("argument", "suspect", "unknown"), link


@pytest.mark.parametrize("text", cases(NEVER_SUSPECT))
def test_a_step_that_may_be_true_is_not_accused(tmp_path, text):
    link = review(tmp_path, text)[-1]
    assert link.verdict in ("argument", "proved", "unknown"), link


def test_links_are_found_where_their_signs_stand():
    text = r"""\begin{align}
    \Pr(X \ge t) + \sum_{i \le n} a_i
      &= b + c \nonumber \\
      &\quad + d && \text{if $d > 0$} \\
    \intertext{and so}
      &\overset{(a)}{\le}
      e \quad \forall n \ge 1 \\
    u &< v, \qquad w + 1 \ge z + 1
    \end{align}
    \[ \le y \]"""
    links = [step.link for step in steps_of([tokens_of(text, "a.tex")])]
    assert [(link.line, link.sign, link.right) for link in links] == [
        (3, "=", "b + c + d"),
        (6, r"\le", "e"),
        (8, "<", "v"),
        (8, r"\ge", "z + 1"),
        (10, r"\le", "y"),
    ]
    assert links[0].chain == links[1].chain != links[2].chain


def test_a_fact_is_reported_with_its_place_and_only_if_it_is_used(tmp_path):
    text = r"""\begin{theorem}\label{t} Let $x \le 1$,
    $x \ge 0$ and $y \le x$. \end{theorem}
    \section{Proofs} \begin{proof}[Proof of Theorem \ref{t}] \[ x^3 \le x \] \end{proof}"""
    (link,) = review(tmp_path, text)
    assert [(f.fact, f.origin, f.line) for f in link.assumed] == [
        ("x >= 0", "text", 2),
        ("x <= 1", "text", 1),
    ]


def test_a_proof_that_leans_on_a_slip_is_no_proof(tmp_path):
    text = r"Thus \[ R = (a + a) b = a b. \] Hence \[ R + 1 = a b + 1. \]"
    assert [link.verdict for link in review(tmp_path, text)] == ["argument", "suspect", "argument"]


def test_a_missing_condition_is_told_apart(tmp_path):
    link = review(tmp_path, r"Thus \[ R \le \lambda^2 + \lambda \le 2\lambda \]")[-1]
    assert (link.verdict, link.condition) == ("suspect", "lambda <= 1")


def test_a_sum_that_is_lost_is_suspect(tmp_path):
    link = review(tmp_path, r"Thus \[ R = 2 \sum_{i=1}^n a_i \le 2 a_i^2 \]")[-1]
    assert (link.verdict, "a sum may be lost" in link.reason) == ("suspect", True)


def test_an_order_is_refuted_along_a_path(tmp_path):
    link = review(tmp_path, r"Thus \[ R \le T^{2/3} + 1 = O(\sqrt T) \]")[-1]
    (path,) = link.witness.values()
    assert link.verdict == "suspect"
    assert holds(read(f"{path} > 10^6"), dict.fromkeys(read(path).names, 10**9))


STEP = "Thus \\[ R \\le \\lambda^2 + \\lambda\n \\le 2\\lambda{} \n\\]"


@pytest.mark.parametrize(
    ("text", "answers", "verdict"),
    [
        ("% boundcalc: assume lambda <= 1\n" + STEP, [], "proved"),
        (STEP, [r"assume \lambda \in (0, 1)"], "proved"),
        ("\\section{A}\n% boundcalc: assume lambda <= 1\n\\section{B}" + STEP, [], "suspect"),
        (STEP.replace("{}", " % boundcalc: accept it is a rate"), [], "argument"),
        (STEP, ["accept paper.tex:2 it is a rate"], "argument"),
        (r"Let $n \ge 2$. Then \[ n^2 + 1 \le 1 \]", ["assume n = 0"], "unknown"),
        (r"\[ h(a + b) = h(a) + h(b) \]", ["h is a number"], "proved"),
        (r"\[ AB + 1 = BA + 1 \]", ["A, B are matrices"], "argument"),
    ],
)
def test_the_author_can_answer(tmp_path, text, answers, verdict):
    assert review(tmp_path, text, answers=answers)[-1].verdict == verdict


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("asume n > 1", "is no answer"),
        ("assume n", "compares nothing"),
        ("assume n > (1", "cannot read"),
        ("accept", "needs a reason"),
        ("accept paper.tex:9 why", "no link at"),
        ("x_1 is a function", "a role belongs to a letter"),
    ],
)
def test_an_answer_that_cannot_be_followed_is_refused(tmp_path, answer, cause):
    with pytest.raises(InputError, match=cause):
        review(tmp_path, STEP, answers=[answer])


@pytest.mark.parametrize(
    "formula", ["a = (b + c", "a = " + "(" * 200 + "b" + ")" * 200, "a = " + "b + " * 9000 + "b"]
)
def test_an_unreadable_formula_costs_only_itself(tmp_path, formula):
    links = review(tmp_path, rf"\[ {formula} \] \[ x^2 + 1 \ge 2x \]")
    assert [link.verdict for link in links] == ["unread", "proved"]
