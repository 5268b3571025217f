r"""Mathematics between dollar signs in a caption, a heading or a label.

What people type is never run as TeX. It counts as mathematics only if it is well formed and uses
none but the commands listed here, which set type and do nothing else. Anything else stays text.
"""

import re
from collections import deque

from boundcalc._document.latex_words import spelled_in_latex
from boundcalc._document.phrases import Phrase, Text, joined, typeset
from boundcalc._formula.names import GREEK

# Pandoc's rule, by which "$5 or $10" holds no formula.
_BETWEEN_DOLLARS = re.compile(r"(?<![\\$])\$(?![\s$])([^$]{1,300})(?<![\s\\])\$(?![\d$])")
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\?\S|\\ ")
_CHARACTER = re.compile(r"[A-Za-z0-9+\-*/=<>()\[\]|.,:;!?~]|\\[{}|,;:! %]")
_FENCE = re.compile(r"[()\[\]|.]|\\([{}|]|[lr](ceil|floor|angle|[vV]ert))")
_SIGNS = {
    **dict(zip(["le", "leq", "ge", "geq", "approx", "sim"], "≤≤≥≥≈∼", strict=True)),
    **dict(zip(["times", "cdot", "pm", "infty", "in", "to"], "×·±∞∈→", strict=True)),
    **{name: letter for letter, name in GREEK.items() if name != "eps"},
    "epsilon": "ε",
    "varepsilon": "ε",
}
_SYMBOLS = """log ln exp min max inf sup lim det dim arg sin cos tan Pr sum prod int partial nabla
    ell ll gg lesssim gtrsim propto equiv subset subseteq cup cap setminus mid vert Vert lvert rvert
    lVert rVert lceil rceil lfloor rfloor langle rangle dots cdots star ast circ top prime quad
    varphi vartheta varrho rightarrow forall exists emptyset ldots ne neq"""
_WITH_ONE_ARGUMENT = """mathcal mathbb mathrm mathbf mathit mathsf mathtt mathfrak boldsymbol text
    operatorname hat widehat bar overline tilde widetilde vec dot sqrt"""
_ARGUMENTS = {
    **dict.fromkeys([*_SYMBOLS.split(), *_SIGNS], 0),
    **dict.fromkeys(_WITH_ONE_ARGUMENT.split(), 1),
    **dict.fromkeys(["frac", "binom"], 2),
}


def with_maths(text: Text) -> Phrase:
    if isinstance(text, Phrase):
        return text
    parts: list[Text] = []
    for index, piece in enumerate(_BETWEEN_DOLLARS.split(text)):
        latex = _in_ascii(piece) if index % 2 else ""
        if latex and _is_row(deque([*_TOKEN.findall(latex), "$"]), "$"):
            parts.append(typeset(_plain(piece), latex))
        else:
            parts.append(f"${piece}$" if index % 2 else piece)
    return joined(parts)


def _in_ascii(maths: str) -> str:
    spelled = re.sub(r"[^ -~]", lambda character: spelled_in_latex(character[0]), maths)
    # After a space, a second prime or a power would be a double superscript.
    return re.sub(r"' +", "'", re.sub(r"\\ensuremath\{([^{}]*)\}", r"\1 ", spelled)).strip()


def _plain(latex: str) -> str:
    bare = re.sub(r"\\(?:math\w+|text|operatorname)\{([^{}]*)\}|\\left|\\right\b", r"\1", latex)
    return " ".join(re.sub(r"\\([a-zA-Z]+)", lambda m: _SIGNS.get(m[1], m[0]), bare).split())


def _is_row(tokens: deque[str], end: str) -> bool:
    """Takes the tokens up to and with `end`. TeX allows one script of each kind on a symbol."""
    scripts = ""
    while (token := tokens[0]) != end:
        if token in "^_'":
            tokens.popleft()
            if token != "'" and not _is_atom(tokens, is_argument=True):
                return False
            scripts += token
            if re.search(r"\^.*[\^']|_.*_|'_.*[\^']", scripts):
                return False
        elif _is_atom(tokens):
            scripts = ""
        else:
            return False
    tokens.popleft()
    return True


def _is_atom(tokens: deque[str], is_argument: bool = False) -> bool:
    token = tokens.popleft()
    if token == "{":
        return _is_row(tokens, "}")
    if is_argument:
        return token.isascii() and (token.isalnum() or token in "*+-" or token[1:] in _SIGNS)
    if token == r"\left":
        return _is_fence(tokens) and _is_row(tokens, r"\right") and _is_fence(tokens)
    if token == r"\text":
        text = [tokens.popleft() for _ in range(tokens.index("}") + 1 if "}" in tokens else 0)]
        return bool(re.fullmatch(r"\{[A-Za-z0-9.,()-]*\}", "".join(text)))
    if token[0] == "\\" and token[1:] in _ARGUMENTS:
        return all(_is_atom(tokens, is_argument=True) for _ in range(_ARGUMENTS[token[1:]]))
    return bool(_CHARACTER.fullmatch(token))


def _is_fence(tokens: deque[str]) -> bool:
    return bool(_FENCE.fullmatch(tokens.popleft()))
