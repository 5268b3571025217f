"""The LaTeX commands that are read, and what is said of those that are not."""

import unicodedata

from boundcalc._formula.names import GREEK_NAMES, SPELLINGS
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import FormulaError


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {key: value for keys, value in rows.items() for key in keys.split()}


LETTERS = {
    f"\\{name}": SPELLINGS.get(name, name) for name in (*GREEK_NAMES, *SPELLINGS) if name.isascii()
}
FUNCTIONS = {f"\\{name}" for name in ("log", "ln", "exp", "min", "max", "cosh", "sinh", "tanh")}
FUNCTIONS |= {r"\erf", r"\erfc"}
# Spellings of one symbol, and the one that the reader knows.
SYMBOLS = _table(
    {
        r"<= \le \leq \leqslant \leqq": "<=",
        r">= \ge \geq \geqslant \geqq": ">=",
        r"< \lt": "<",
        r"> \gt": ">",
        r"= == := \coloneqq \triangleq": "=",
        r"!= \ne \neq": "!=",
        r"* \cdot \times \ast \star \cdotp": "*",
        r"/ \div \slash": "/",
        "^ **": "^",
        r"\{ \lbrace": r"\{",
        r"\} \rbrace": r"\}",
        r"[ \lbrack": "[",
        r"] \rbrack": "]",
        r"| \vert": "|",
        r"\| \Vert \lVert \rVert \parallel": r"\|",
        r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac": r"\frac",
        r"\binom \dbinom \tbinom": r"\binom",
        r"\hat \widehat": r"\hat",
        r"\bar \overline": r"\bar",
        r"\tilde \widetilde": r"\tilde",
        r"\land": "and",
        r"\\ \cr \newline \quad \qquad \hfill $ \( \) \[ \]": r"\\",
        **{same: same for same in "+-()_{}!',;.&√∛∜"},
        **{
            f"\\{same}": f"\\{same}"
            for same in (
                *("lceil", "rceil", "lfloor", "rfloor", "lvert", "rvert", "abs", "ceil", "floor"),
                *("sqrt", "over", "choose", "prime", "sum", "Pr", "in", "infty"),
            )
        },
    }
)
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}"}
RELATIONS = ("<=", ">=", "<", ">", "=", "!=")
SPACES = {"~", "\\ ", "\\\n", r"\,", r"\;", r"\:", r"\>"}
SPACES |= {r"\thinspace", r"\enspace", r"\medspace", r"\thickspace"}
IGNORED = {
    *(r"\!", r"\/", r"\displaystyle", r"\textstyle", r"\scriptstyle", r"\limits", r"\nolimits"),
    *(r"\nonumber", r"\notag", r"\qedhere", r"\mathopen", r"\mathclose", r"\ensuremath"),
    *(r"\boxed", r"\allowbreak"),
}
ENVIRONMENTS = {
    *("equation", "align", "aligned", "gather", "gathered", "multline", "split", "eqnarray"),
    *("displaymath", "math", "flalign", "subequations"),
}
# Fonts in which several letters make a word, and fonts that make a letter another letter.
WORD_FONTS = (
    *("mathrm", "mathit", "mathsf", "mathtt", "mathnormal", "operatorname", "mbox"),
    *("text", "textrm", "textit", "textsf", "texttt", "textup", "textnormal", "textsc"),
)
LETTER_FONTS = ("mathcal", "mathscr", "mathbb", "mathfrak", "mathbf", "boldsymbol", "bm")
PROSE = {"or", "if", "iff", "for", "all", "where", "when", "whenever", "with", "then", "otherwise"}
PROSE |= {"is", "let", "any", "every", "such", "that", "the", "holds", "provided", "since"}

_NO_CONSTANTS = "it hides a constant. Write the constant out, with <= or >=."
_ADVICE = _table(
    {
        r"\sum ∑": r"the only sum that is read is \sum_{i=0}^{d} \binom{m}{i}.",
        r"\prod \int \iint \oint \lim \limsup \liminf \sup \inf \partial \nabla ∏ ∫ ∂ ∇": (
            "write its value in closed form."
        ),
        r"\approx \sim \simeq \cong \asymp \propto \lesssim \gtrsim \ll \gg ≈ ∼ ≃ ∝ ≲ ≳ ≪ ≫": (
            _NO_CONSTANTS
        ),
        r"\pm \mp ± ∓": "write one formula for each sign.",
        r"\infty": "every value is finite. Leave out a bound at infinity.",
        r"\vee \wedge \lor ∨ ∧": "write max(a, b), min(a, b), or 'and' between inequalities.",
        r"\dots \ldots \cdots …": "write every term out.",
        r"\forall \exists \implies \Rightarrow \iff \to \mid ∀ ∃ ⇒ →": (
            "give the inequality alone, and its conditions separately, as with --where."
        ),
        r"\| \langle \rangle ⟨ ⟩": "give the norm or inner product a name of its own.",
        r"\Pr": "give the probability a name of its own.",
        r"\sin \cos \tan \cot \arcsin \arccos \arctan": "there are no circular functions.",
        r"\lg": r"its base varies by author. Write \log_2 or \log_{10}.",
        r"% \%": "write a percentage as a fraction: 5% is 0.05.",
    }
)


def unsupported(symbol: str) -> FormulaError:
    if symbol in _ADVICE:
        return FormulaError(f"{symbol} is not supported: {_ADVICE[symbol]}")
    if symbol[1:] in (*WORD_FONTS, *LETTER_FONTS):
        return FormulaError(f"{symbol} is read only round one name, as in {symbol}{{H}}_1.")
    if symbol[1:].isalpha():
        fix = did_you_mean(symbol, [*LETTERS, *FUNCTIONS, *SYMBOLS]) if symbol[5:] else ""
        return FormulaError(
            f"the LaTeX command {clipped(symbol)} is not supported."
            + (fix or " If it is one of the paper's own macros, write it out.")
        )
    name = unicodedata.name(symbol[-1], f"U+{ord(symbol[-1]):04X}").lower()
    return FormulaError(f"cannot read '{clipped(symbol)}' ({name}) in a formula.")


def asymptotic(name: str) -> FormulaError:
    return FormulaError(f"{name}(...) is not supported: {_NO_CONSTANTS}")
