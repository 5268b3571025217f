"""Makes a paper's atoms regular: bars are paired, and each sign and letter has one spelling."""

import re
from collections.abc import Sequence

from boundcalc._formula.source import Source
from boundcalc._formula.tex_cursor import partners
from boundcalc._formula.tex_lexer import Atom, argument_at, atoms_of
from boundcalc._formula.tex_vocabulary import LETTER_FONTS, PAIRS, RELATIONS, table

LINKS = ("<=", ">=", "<", ">", "=", "<~", ">~")
OTHER_RELATIONS = frozenset(
    [
        r"!=",
        r"\asymp",
        r"\approx",
        r"\simeq",
        r"\sim",
        r"\cong",
        r"\propto",
        r"\ll",
        r"\gg",
        r"\in",
        r"\notin",
        r"\ni",
        r"\subset",
        r"\subseteq",
        r"\supset",
        r"\supseteq",
        r"\subsetneq",
        r"\to",
        r"\rightarrow",
        r"\longrightarrow",
        r"\mapsto",
        r"\longmapsto",
        r"\gets",
        r"\leftarrow",
        r"\prec",
        r"\succ",
        r"\preceq",
        r"\succeq",
        r"\preccurlyeq",
        r"\succcurlyeq",
        r"\not",
        r"\nleq",
        r"\ngeq",
        r":",
        r"\colon",
        r"\xrightarrow",
        r"\rightsquigarrow",
        r"\uparrow",
        r"\downarrow",
        r"\searrow",
        r"\nearrow",
        r"\equiv",
        r"\lessgtr",
    ]
)
ALL_RELATIONS = OTHER_RELATIONS | {*LINKS}
BIG = frozenset([r"\sum", r"\prod", r"\int", r"\sup", r"\inf", r"\lim", r"\limsup", r"\liminf"])
CLOSERS = frozenset(PAIRS.values())
DEFINES = ":="

_FUNCTIONS = {"log", "ln", "exp", "min", "max", "sin", "cos", "tan", "sinh", "cosh", "tanh"}
_FUNCTIONS |= {"arcsin", "arccos", "arctan", "erf", "erfc"}
_KINDS = table(
    {
        r"\doteq \coloneq \eqqcolon \eqcolon \defeq \eqdef \Coloneqq": "=",
        r"\intercal": r"\top",
        r"\Vec \overrightarrow": r"\vec",
        r"\widecheck": r"\check",
        r"\intop \iint \oint": r"\int",
        r"\dotsi \dotso \vdots \ddots": r"\dots",
        r"\lor": r"\vee",
        r"\bullet": r"\circ",
        r"\llbracket": "[",
        r"\rrbracket": "]",
        r"\Longrightarrow \Rightarrow \Leftrightarrow \Longleftrightarrow \iff": r"\implies",
        r"\impliedby \Leftarrow \Longleftarrow \therefore": r"\implies",
    }
)
_FONTS = table({"boldsymbol bm pmb mathbold textbf": "mathbf", "mathbbm mathds": "mathbb"})
_DROPPED = {r"\footnotemark", r"\displaybreak", r"\qed", r"\square", r"\blacksquare", r"\small"}
_DROPPED |= {r"\hline", r"\mathstrut", r"\strut", r"\scriptscriptstyle", r"\negthinspace", r"\tiny"}
_DROPPED |= {r"\footnotesize", r"\scriptsize", r"\normalsize", r"\mathclap", r"\nobreak", r"\hfil"}
_DROPPED |= {r"\qedsymbol", r"\checkmark", r"\Box", r"\QED", r"\QEDA"}
_ASIDES = {r"\intertext", r"\shortintertext", r"\footnote", r"\vspace", r"\tagged"}
_REMARKS = {*_ASIDES, r"\emph", r"\hbox"}
_REMARKS |= {r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\cite", r"\citep", r"\citet"}
_KERN = re.compile(r"\\(?:m?kern|[hm]skip)\s*-?[\d.]+\s*[a-z]{2}")
_DEFINING_NOTE = re.compile(r"def|Delta|triangle|^\s*(\.|\\cdot)\s*$")
# Over a sign, these make it another relation: in distribution, in the limit, or yet to be shown.
_ALTERING_NOTE = re.compile(r"^\W*(\\[a-z]+\W*)?([dDL]|law|dist)\}*\s*$|[?!]|\\to\b|arrow")
_ROW_OPTIONS = re.compile(
    r"\\\\\*?(\s*\[[^\]]*(\d\s*(pt|[cm]m|e[mx])|\\[a-z]*(skip|jot)[a-z]*)\s*\])?"
)
_THIN = re.compile(r"\\hspace\*?\s*\{\s*(-|[\d.]+\s*mu|\d?(\.\d*)?\s*pt|0?\.[0-2]\d*\s*[a-z]{2})")
# Where there is no blackboard font, one is made of two strokes.
_DOUBLE_STRUCK = {("1", "1"): "1", ("1", "l"): "1", **{("I", letter): letter for letter in "EPRN"}}
_STEP_MARK = re.compile(r"(\s|\\[a-z]+\{)*(\(|\\[a-z]*ref)")
# Names that are often typed as letters in a row, before their bracket.
_BARE_NAME = re.compile(
    r"(?<![\\A-Za-z])(Pr|Prob|[vV]ar|[cC]ov|KL|[tT]r|diag|sign|sgn|rank|poly|Reg|Regret|Rad|dist)"
    r"\s*([(\[_]|\\(left|[bB]ig|\{))|(?<![\\A-Za-z])(OPT|ALG)(?![A-Za-z])"
)
_BARS = {"|": "vert", r"\|": "Vert"}
_STARTS = {*RELATIONS, "+", "-", "(", ""}
_OPERAND_ENDS = {"letter", "word", "number", "text", "raw", "'", "!", r"\top", r"\infty", *CLOSERS}


def symbols_of(source: Source, start: int, end: int) -> list[Atom]:
    atoms = _spelled(atoms_of(source.text, True, start, end), source.text, end)
    return _unwrapped(_paired(_doubled(atoms)))


def _spelled(atoms: list[Atom], text: str, end: int) -> list[Atom]:
    kept: list[Atom] = []
    resume = 0
    for at, atom in enumerate(atoms):
        kind = atom.kind
        if atom.start < resume or kind in _DROPPED or (kind == r"\quad" and _THIN.match(atom.text)):
            continue
        last = kept[-1].kind if kept else ""
        if kind in ("letter", "word") and last == "-" and _is_hyphen(kept[-1], text) and kept[1:]:
            name = f"{kept[-2].text}-{atom.text}"
            kept[-2:] = [kept[-2]._replace(kind="word", text=name, font="mathrm")]
        elif kind == "letter" and not atom.font and (bare := _BARE_NAME.match(text, atom.start)):
            name = bare[1] or bare[0]
            kept.append(atom._replace(kind="word", text=name, font="mathrm"))
            resume = atom.start + len(name)
        elif kept and (kept[-1].text, atom.text) in _DOUBLE_STRUCK and _is_struck(kept, atom, text):
            kept[-1] = kept[-1]._replace(
                text=_DOUBLE_STRUCK[kept[-1].text, atom.text], font="mathbb"
            )
        elif kind == "}" and last == "{" and kept[1:] and kept[-2].kind in ("_", "^"):
            del kept[-2:]
        elif kind == "_" and last == "word" and f"\\{kept[-1].text}" in BIG:
            kept[-1:] = [kept[-1]._replace(kind=f"\\{kept[-1].text}"), atom]
        elif kind == r"\overset" and any(
            a.kind in BIG and a.start > atom.start for a in kept[-20:]
        ):
            kept.append(atom._replace(kind="^", text="^"))
        elif text.startswith("...", atom.start):
            kept.append(atom._replace(kind=r"\dots", text=r"\dots"))
            resume = atom.start + 3
        elif options := kind == r"\\" and _ROW_OPTIONS.match(text, atom.start):
            kept.append(atom)
            resume = options.end()
        elif kind in ("_", "^") and last in LINKS:
            # A script on a sign names the step, as in \le_{(a)}, or else another order.
            *note, resume = argument_at(text, atom.start + 1, end)
            sign = last if _STEP_MARK.match(text, *note) else r"\prec"
            kept[-1] = kept[-1]._replace(kind=sign, note=(note[0], note[1]))
        elif kind == r"\underset" and kept and kept[-1].text in ("E", "P"):
            kept.append(atom._replace(kind="_", text="_"))
        elif atom.text == "000" and last == "," and text[atom.start - 2].isdigit():
            kept[-2:] = [kept[-2]._replace(text=kept[-2].text + atom.text)]
        elif kind in ("letter", "word"):
            font = _FONTS.get(atom.font, atom.font)
            kept.append(atom if font == atom.font else atom._replace(font=font))
        elif kind == "number":
            kept += _digits(atom, last in ("^", "_", r"\sqrt"))
        elif kind == "environment" and "begin" in atom.text:
            resume = _environment(atoms, at, text, end, kept)
        elif kind in _REMARKS:
            *_, resume = argument_at(text, atom.start + len(kind), end)
            kind = "remark" if kind in _ASIDES else "text"
            kept.append(atom._replace(kind=kind, text=text[atom.start : resume], font="text"))
        elif kern := kind[1:] in ("kern", "mkern", "hskip", "mskip") and _KERN.match(
            text, atom.start
        ):
            resume = kern.end()
        elif (last, kind) in ((":", "="), ("=", ":")):
            kept[-1] = kept[-1]._replace(kind="=", text=DEFINES)
        elif atom.text == "!=":
            kept += [atom._replace(kind="!", text="!"), atom._replace(kind="=", text="=")]
        elif kind != "environment":
            kept.append(_respelled(atom, text))
    return kept


def _is_struck(kept: Sequence[Atom], atom: Atom, text: str) -> bool:
    return bool(re.search(r"\\!|kern|hspace", text[kept[-1].start : atom.start]))


def _is_hyphen(atom: Atom, text: str) -> bool:
    return text.endswith((r"\text{", r"\mbox{", r"\textrm{"), 0, atom.start)


def _respelled(atom: Atom, text: str) -> Atom:
    if atom.kind == "function" and atom.text not in _FUNCTIONS:
        return atom._replace(kind="word", font="mathrm")
    if atom.text in ("<~", ">~"):
        return atom._replace(kind=atom.text[0], text=atom.text[0])
    if atom.text == r"\land":
        return atom._replace(kind=r"\wedge")
    kind = _KINDS.get(atom.kind, atom.kind)
    is_noted = atom.text == "=" and atom.note and _DEFINING_NOTE.search(text[slice(*atom.note)])
    if is_noted or (kind == "=" and atom.text not in ("=", "==")):
        return atom._replace(kind="=", text=DEFINES, note=None)
    if atom.note and kind in LINKS and _ALTERING_NOTE.search(text[slice(*atom.note)]):
        kind = r"\approx"
    return atom if kind == atom.kind else atom._replace(kind=kind)


def _digits(atom: Atom, is_script: bool) -> list[Atom]:
    """TeX gives a script one digit, and a full stop after a number is the sentence's."""
    digits = atom.text.removesuffix(".")
    pieces = [digits[0], digits[1:]] if is_script and digits[1:].isdigit() else [digits]
    font = _FONTS.get(atom.font, atom.font)
    atoms = [atom._replace(text=p, font=font if font in LETTER_FONTS else "") for p in pieces]
    return atoms + [Atom(".", ".", atom.start + len(digits))] * (digits != atom.text)


def _environment(atoms: list[Atom], at: int, text: str, end: int, kept: list[Atom]) -> int:
    """A matrix or a list of cases is one atom. One that is the whole display is its rows."""
    opener = atoms[at]
    is_braced = len(kept) == 1 and kept[0].kind == r"\{"
    is_alone = is_braced or all(atom.kind in (r"\\", "&") for atom in kept[-3:])
    if (is_alone and "array" in opener.text) or "alignedat" in opener.text:
        del kept[:is_braced]
        return argument_at(text, opener.start + len(opener.text), end)[2]
    if "multlined" in opener.text or (not kept and "cases" in opener.text):
        return 0
    depth = 0
    for atom in atoms[at:]:
        if atom.kind == "environment":
            depth += 1 if "begin" in atom.text else -1
            if not depth:
                end = atom.start + len(atom.text)
                break
    kept.append(opener._replace(kind="raw", text=" ".join(text[opener.start : end].split())))
    return end


def _doubled(atoms: list[Atom]) -> list[Atom]:
    """Two bars in a row are those of a norm, if they come in pairs."""
    doubles: list[int] = []
    for at, atom in enumerate(atoms[1:]):
        is_double = atom.kind == atoms[at].kind and atom.kind in ("|", r"\lvert", r"\rvert")
        if is_double and doubles[-1:] != [at - 1]:
            doubles.append(at)
    if not doubles or len(doubles) % 2:
        return atoms
    first = atoms[doubles[0] + 2 : doubles[1]]
    if sum(atom.kind in ("|", r"\lvert", r"\rvert") for atom in first) or not first:
        return atoms
    merged = {
        at: {"|": r"\|"}.get(atoms[at].kind, atoms[at].kind.replace("v", "V")) for at in doubles
    }
    return [
        atom._replace(kind=merged[at]) if at in merged else atom
        for at, atom in enumerate(atoms)
        if at - 1 not in merged
    ]


def _paired(atoms: list[Atom]) -> list[Atom]:
    r"""Bars become \lvert and \rvert, or \mid. A bracket without a partner is "stray"."""
    opened: list[int] = []
    latest = {atom.kind: at for at, atom in enumerate(atoms)}

    def rename(at: int, kind: str) -> None:
        atoms[at] = atoms[at]._replace(kind=kind)

    def abandon(at: int) -> None:
        is_bar = atoms[at].kind.lower() == r"\lvert"
        rename(at, r"\mid" if is_bar else "<" if atoms[at].text == "<" else "stray")

    for at, atom in enumerate(atoms):
        kind = atom.kind
        top = atoms[opened[-1]] if opened else None
        before = atoms[at - 1].kind if at else ""
        if kind == r"\mid" and (before in _STARTS or (top and top.text == kind)):
            kind = "|"
        if kind in _BARS or kind in ("<", ">"):
            is_after = before in _OPERAND_ENDS or (at > 1 and atoms[at - 2].kind in ("^", "_"))
            if kind in _BARS:
                closes = top and top.kind == f"\\l{_BARS[kind]}" and (is_after or before == "*")
                if top and closes:
                    is_sized = top.text == top.kind and latest.get(PAIRS[top.kind], 0) > at
                    closes = not (is_sized or _is_coefficient(atoms, opened[-1], at))
                kind = f"\\{'r' if closes else 'l'}{_BARS[kind]}"
            elif kind == "<" and before in (*_STARTS, "*"):
                kind = r"\langle"
            elif kind == ">" and top and top.text == "<":
                kind = r"\rangle"
            rename(at, kind)
        if kind in PAIRS:
            opened.append(at)
        elif kind in CLOSERS:
            depth = _depth_closed(kind, [atoms[place].kind for place in opened[-30:]])
            for _ in range(depth - 1):
                abandon(opened.pop())
            if depth:
                opened.pop()
            else:
                rename(at, r"\mid" if kind.lower() == r"\rvert" else "stray")
    for at in opened:
        abandon(at)
    return atoms


def _is_coefficient(atoms: Sequence[Atom], opener: int, bar: int) -> bool:
    """Whether a number alone stands between two bars and before a letter, as in |2|x| + y|."""
    kinds = {atom.kind for atom in atoms[opener + 1 : bar][:9]}
    is_followed = bar + 1 < len(atoms) and atoms[bar + 1].kind == "letter"
    return is_followed and kinds <= {"number", r"\frac", "{", "}"}


def _unwrapped(atoms: list[Atom]) -> list[Atom]:
    r"""Without braces that only end a style, as in {\rm d}x and {\textstyle\sum_i} a_i."""
    idle = {at for at, atom in enumerate(atoms) if atom.kind == atoms[at - 1].kind == r"\mid"}
    closing = partners(atoms)
    for at, end in closing.items():
        if atoms[at].kind != "{" or (
            at and atoms[at - 1].kind in ("^", "_", r"\frac", r"\sqrt", "}", "]")
        ):
            continue
        first, after = atoms[at + 1], at + 2
        while first.kind in BIG and atoms[after].kind in ("^", "_") and after + 1 < end:
            after = closing.get(after + 1, after + 1) + 1
        is_symbol = after == end and (first.kind in BIG or (first.text == "d" and first.font))
        if is_symbol or (first.kind == r"\lVert" and closing.get(at + 1) == end - 1):
            idle |= {at, end}
    return [atom for at, atom in enumerate(atoms) if at not in idle] if idle else atoms


def _depth_closed(closer: str, opened: Sequence[str]) -> int:
    """How many of the open brackets it closes. An interval may mix round and square ones."""
    for depth, kind in enumerate(reversed(opened), start=1):
        if PAIRS[kind] == closer or (kind in "([" and closer in ")]"):
            return depth
        if kind == "{" or (closer != "}" and kind.lower() not in (r"\lvert", r"\langle")):
            break
    return 0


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
