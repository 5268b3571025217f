"""The signs of a paper's formulas, and the LaTeX of its atoms."""

import re
from collections.abc import Sequence

from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_vocabulary import LETTER_FONTS, PAIRS, table

LINKS = ("<=", ">=", "<", ">", "=", "<~", ">~")
OTHER_RELATIONS = frozenset(
    r"""!= \asymp \approx \simeq \sim \cong \propto \ll \gg \in \notin \ni \subset \subseteq
    \supset \supseteq \subsetneq \to \rightarrow \longrightarrow \mapsto \longmapsto \gets
    \leftarrow \prec \succ \preceq \succeq \preccurlyeq \succcurlyeq \not \nleq \ngeq :
    \colon \xrightarrow \rightsquigarrow \uparrow \downarrow \searrow \nearrow \equiv
    \lessgtr""".split()  # noqa: SIM905
)
ALL_RELATIONS = OTHER_RELATIONS | {*LINKS}
BIG = frozenset([r"\sum", r"\prod", r"\int", r"\sup", r"\inf", r"\lim", r"\limsup", r"\liminf"])
CLOSERS = frozenset(PAIRS.values())
DEFINES = ":="


def letter_of(atom: Atom) -> str:
    """A letter or a word, as LaTeX."""
    if atom.kind != "letter":
        return rf"\mathrm{{{' '.join(atom.text.split())}}}"
    letter = f"\\{atom.text}" if atom.text[1:].isalpha() else atom.text
    is_upright = atom.font and atom.font not in (*LETTER_FONTS, "mathnormal", "mathit")
    if is_upright and letter not in ("d", "e"):
        return rf"\mathrm{{{letter}}}"
    return rf"\{atom.font}{{{letter}}}" if atom.font in LETTER_FONTS else letter


_PRINTED = table({"<=": r"\le", ">=": r"\ge", "<~": r"\lesssim", ">~": r"\gtrsim", "!=": r"\ne"})
_PRINTED |= {"*": r"\cdot", "and": r"\text{ and }", r"\\": "", "&": "", "remark": ""}


def spelling(atom: Atom) -> str:
    if atom.kind in ("letter", "word"):
        return letter_of(atom)
    if atom.kind == "function":
        return rf"\operatorname{{{atom.text}}}" if "erf" in atom.text else f"\\{atom.text}"
    if atom.kind == "text":
        return atom.text if atom.text.startswith("\\") else rf"\text{{{atom.text}}}"
    if atom.kind == "number" and atom.font in LETTER_FONTS:
        return rf"\{atom.font}{{{atom.text}}}"
    if atom.kind in ("number", "raw", "stray") or atom.text in (DEFINES, r"\star", r"\times"):
        return atom.text
    return "*" if atom.text in ("*", r"\ast") else _PRINTED.get(atom.kind, atom.kind)


def latex_of(atoms: Sequence[Atom]) -> str:
    return joined(list(map(spelling, atoms)))


def joined(pieces: Sequence[str]) -> str:
    return re.sub(r" (?=[_^{}()\[\],'])|(?<=[_^{(\[]) ", "", " ".join(filter(None, pieces)))
