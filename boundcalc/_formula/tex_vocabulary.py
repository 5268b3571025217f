"""The LaTeX commands that are read, and what is said of those that are not."""

import re
import unicodedata

from boundcalc._formula.functions import FUNCTIONS, NAMES
from boundcalc._formula.letters import GREEK_NAMES, SPELLINGS
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import FormulaError


def table(rows: dict[str, str]) -> dict[str, str]:
    return {key: value for keys, value in rows.items() for key in keys.split()}


LETTERS = {f"\\{name}" for name in (*GREEK_NAMES, *SPELLINGS) if name.isascii()}
OPERATORS = {
    **{
        f"\\{name}": name
        for name in (*NAMES, "ln", "arcsin", "arccos", "arctan")
        if name not in ("sqrt", "abs", "floor", "ceil")
    },
    **{
        command[1]: name
        for name, record in FUNCTIONS.items()
        if (command := re.fullmatch(r"(\\[a-z]+)#\*", record.latex or ""))
    },
}
"""The command of each function that is printed as a word."""

# Spellings of one symbol, and the one that the reader knows.
SYMBOLS = table(
    {
        r"\le \leq \leqslant \leqq": "<=",
        r"\ge \geq \geqslant \geqq": ">=",
        r"\lesssim \lessapprox": "<~",
        r"\gtrsim \gtrapprox": ">~",
        r"\lt": "<",
        r"\gt": ">",
        r"== := \coloneqq \triangleq": "=",
        r"\ne \neq \not=": "!=",
        r"\cdot \times \ast \star \cdotp": "*",
        r"\div \slash": "/",
        "**": "^",
        r"\lbrace": r"\{",
        r"\rbrace": r"\}",
        r"\lbrack": "[",
        r"\rbrack": "]",
        r"\vert": "|",
        r"\Vert \parallel": r"\|",
        r"\dfrac \tfrac \cfrac \nicefrac \sfrac": r"\frac",
        r"\dbinom \tbinom": r"\binom",
        r"\widehat": r"\hat",
        r"\overline": r"\bar",
        r"\widetilde": r"\tilde",
        r"\ldots \cdots \dotsc \dotsb \dotsm …": r"\dots",
        r"\land": "and",
        r"\cr \newline $ \( \) \[ \]": r"\\",
        r"\qquad \hfill": r"\quad",
    }
)
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}"}
PAIRS = BRACKETS | {
    f"\\l{name}": f"\\r{name}" for name in ("vert", "Vert", "ceil", "floor", "angle")
}
RELATIONS = ("<=", ">=", "<", ">", "=", "!=", "<~", ">~", r"\asymp")
ACCENTS = (r"\hat", r"\bar", r"\tilde")
# These leave what they hold as it is printed.
TRANSPARENT = ("mathop", "mathrel", "mathbin", "mathord", "mathinner", "smash", "lefteqn")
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
# Fonts for words, fonts in which several letters make a name, and fonts that make another letter.
TEXT_FONTS = (
    "text",
    "textrm",
    "textit",
    "textsf",
    "texttt",
    "textup",
    "textnormal",
    "textsc",
    "mbox",
)
WORD_FONTS = (*TEXT_FONTS, "mathrm", "mathit", "mathsf", "mathtt", "mathnormal", "operatorname")
LETTER_FONTS: tuple[str, ...] = (
    "mathcal",
    "mathscr",
    "mathbb",
    "mathfrak",
    "mathbf",
    "boldsymbol",
    "bm",
)
LETTER_FONTS += ("mathbbm", "mathds", "pmb", "mathbold", "textbf")
PROSE = {"or", "if", "iff", "for", "all", "where", "when", "whenever", "with", "then", "otherwise"}
PROSE |= {"is", "let", "any", "every", "such", "that", "the", "holds", "provided", "since"}

_NO_CONSTANTS = "it hides a constant. Write the constant out, or use \\lesssim or O(...)."
_ADVICE = table(
    {
        r"\iint \oint \lim \limsup \liminf \partial \nabla ∂ ∇": (
            "write its value in closed form."
        ),
        r"\approx \sim \simeq \cong \propto \ll \gg ≈ ∼ ≃ ∝ ≪ ≫": (_NO_CONSTANTS),
        r"\pm \mp ± ∓": "write one formula for each sign.",
        r"\vee \wedge \lor ∨ ∧": "write max(a, b), min(a, b), or 'and' between inequalities.",
        r"\dots": "write every term out.",
        r"\forall \exists \implies \Rightarrow \iff \to \mid ∀ ∃ ⇒ →": (
            "give the inequality alone, and its conditions separately, as with --where."
        ),
        r"\| \lVert \langle \rangle \top \intercal ⟨ ⟩": (
            "give the norm or inner product a name of its own."
        ),
        r"\Pr": "give the probability a name of its own.",
        r"\lg": r"its base varies by author. Write \log_2 or \log_{10}.",
        r"% \%": "write a percentage as a fraction: 5% is 0.05.",
    }
)
_KNOWN = {
    *SYMBOLS.values(),
    *PAIRS,
    *PAIRS.values(),
    r"\over",
    r"\choose",
    r"\prime",
    r"\in",
    *RELATIONS,
}


def unsupported(symbol: str) -> FormulaError | None:
    """The reason, if the symbol is not merely out of place."""
    if symbol in _ADVICE:
        return FormulaError(f"{symbol} is not supported: {_ADVICE[symbol]}")
    if symbol in _KNOWN or (symbol.isascii() and symbol.isprintable() and symbol[0] != "\\"):
        return None
    if symbol[1:].isalpha():
        fix = did_you_mean(symbol, [*LETTERS, *OPERATORS, *SYMBOLS, *_KNOWN]) if symbol[5:] else ""
        return FormulaError(
            f"the LaTeX command {clipped(symbol)} is not supported."
            + (fix or " If it is one of the paper's own macros, write it out.")
        )
    name = unicodedata.name(symbol[-1], f"U+{ord(symbol[-1]):04X}").lower()
    return FormulaError(f"cannot read '{clipped(symbol)}' ({name}) in a formula.")


def asymptotic(name: str) -> FormulaError:
    return FormulaError(
        f"this form of {name}(...) is not supported. Write f = O(g), with any logarithms in g, "
        "or give a bound with --limit."
    )
