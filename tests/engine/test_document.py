"""One document value in every format. Expected texts are written out by hand."""

import random
import subprocess

import pytest
from markdown_it import MarkdownIt

from boundcalc._document import (
    Display,
    Document,
    Result,
    Rows,
    Section,
    Verbatim,
    latex_page,
    prose,
    typed_maths,
    typeset,
    with_maths,
)
from boundcalc._document.latex import phrase_latex

TYPED = r'1. <b>$x$</b> *a* \input{f} 5% & #_ --force "q" | `c` [l](u)'
FORMULA = typeset("|x| < 1", r"\left|x\right| < 1")


class Shown(Result):
    def __init__(self, *parts):
        self.parts = parts

    def document(self):
        return Document(*self.parts)


def test_text_keeps_lines_and_aligns_rows():
    rows = Rows([["a", "1"], ["long", "200"]], ["name", "m"], "lr")
    body = [None, "", Section("If:", [Display(FORMULA, tag="(3)"), rows])]
    assert str(Shown("Proved: " + FORMULA, body, [prose("eps <= 1")])).splitlines() == [
        "Proved: |x| < 1",
        "If:",
        "  |x| < 1    (3)",
        "  name    m",
        "  a       1",
        "  long  200",
        "ε ≤ 1",
    ]


def test_users_text_stays_text_in_markdown():
    shown = Shown("", [TYPED, Rows([[TYPED, FORMULA]], ["a", "b"])])
    html = MarkdownIt().enable("table").render(shown.to_markdown())
    escaped = TYPED.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert html.count(escaped.replace('"', "&quot;")) == 2
    assert "<code>|x| &lt; 1</code>" in html
    assert r"$\left\vert x\right\vert \lt 1$" in shown._repr_markdown_()


def test_users_text_stays_text_in_latex(pdflatex):
    long = typeset("", "+".join(["x^2"] * 80))
    body = [TYPED, Display(long, "then", "(1)"), Display(long, tag="(2)"), Verbatim("a  --b")]
    body.append(Rows([[TYPED, FORMULA, "*"]] * 70, ["[a]", "b"]))
    pdf = pdflatex(Shown(TYPED, body, [TYPED]).to_latex(standalone=True))
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout
    assert '--force "q"' in text
    assert r"\input{f} 5% &" in text


def test_prose_sets_letters_as_mathematics():
    latex = phrase_latex(prose("a chance of 1 - delta if d_H >= 2*n; use --for, e.g. k-fold"))
    assert latex == (
        r"a chance of 1 $-$ $\delta$ if $d_{H}$ \ensuremath{\ge} 2$\cdot n$; "
        "use -{}-for, e.g. k-fold"
    )


@pytest.mark.parametrize(
    ("typed", "latex"),
    [
        (r"at $\epsilon = 10^{-2}$", r"at $\epsilon = 10^{-2}$"),
        (r"$\hat R_n^2$ and $ε ≥ 0$", r"$\hat R_n^2$ and $\varepsilon \ge 0$"),
        ("$5 or $10", r"\$5 or \$10"),
        ("$a_b_c$", r"\$a\_b\_c\$"),
        (r"$\input{x}$", r"\$\textbackslash{}input\{x\}\$"),
        ("$x^^5c$", r"\$x\textasciicircum{}\textasciicircum{}5c\$"),
    ],
)
def test_only_sound_mathematics_between_dollars_is_typeset(typed, latex):
    assert phrase_latex(with_maths(typed)).replace(" ", "") == latex.replace(" ", "")


def test_whatever_counts_as_mathematics_compiles(pdflatex):
    """pdflatex is the judge, on every listed command and on seeded random rows of tokens."""
    pieces = r"x 2 ' ^ _ { } ( \left \right . \frac \hat \sqrt \text \alpha \le \, \% ~ [ ] * \sum"
    rng = random.Random(0)
    rows = (" ".join(rng.choices(pieces.split(), k=rng.randint(1, 7))) for _ in range(30_000))
    listed = [rf"\{name}" + "{x}" * count for name, count in typed_maths._ARGUMENTS.items()]
    listed += [f"x^\\{name}" for name in typed_maths._SIGNS]
    phrases = [with_maths(f"${row}$") for row in [*listed, *rows]]
    sound = {phrase_latex(phrase) for phrase in phrases if phrase.formula}
    assert len(sound) > 2000
    assert pdflatex(latex_page("\\raggedright " + " \\par ".join(sorted(sound)))).exists()
