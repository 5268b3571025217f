"""Gives each sign, letter and operator one spelling, however its author has typed it."""

import re

from boundcalc._formula.source import Source
from boundcalc._formula.tex_lexer import Atom, argument_at, atoms_of
from boundcalc._formula.tex_vocabulary import LETTER_FONTS, table
from boundcalc._paper.reading.brackets import bracketed
from boundcalc._paper.reading.symbols import BIG, DEFINES, LINKS

_FUNCTIONS = {"log", "ln", "exp", "min", "max", "sin", "cos", "tan", "sinh", "cosh", "tanh"}
_FUNCTIONS |= {"arcsin", "arccos", "arctan", "erf", "erfc"}
_KINDS = table(
    {
        r"\doteq \coloneq \eqqcolon \eqcolon \defeq \eqdef \Coloneqq": "=",
        r"\intercal": r"\top",
        r"\Vec \overrightarrow": r"\vec",
        r"\widecheck": r"\check",
        r"\intop \iint \oint": r"\int",
        r"\dotsi \dotso \hdots \vdots \ddots": r"\dots",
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
_BOXES = (r"\text{", r"\mbox{", r"\textrm{")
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
_BARE_FUNCTION = re.compile(r"(?<![\\A-Za-z])(?<!_\{)(log|ln|exp)(?![A-Za-z])(?=\s*[(\w\\{])")
# Names that are often typed as letters in a row, before their bracket.
_BARE_NAME = re.compile(
    r"(?<![\\A-Za-z])(Pr|Prob|[vV]ar|[cC]ov|KL|[tT]r|diag|sign|sgn|rank|poly|Reg|Regret|Rad|dist)"
    r"\s*([(\[_]|\\(left|[bB]ig|\{))|(?<![\\A-Za-z])(OPT|ALG)(?![A-Za-z])"
)


def symbols_of(source: Source, start: int, end: int) -> list[Atom]:
    text, atoms = source.text, atoms_of(source.text, True, start, end)
    kept: list[Atom] = []
    resume = 0
    for at, atom in enumerate(atoms):
        if atom.start < resume or atom.kind in _DROPPED:
            continue
        if atom.kind == "environment":
            resume = _environment(atoms, at, text, end, kept) if "begin" in atom.text else resume
        elif atom.kind in ("letter", "word", "number"):
            resume = _operand(atom, text, kept) or resume
        else:
            resume = _sign(atom, text, end, kept) or resume
    return bracketed(kept)


def _operand(atom: Atom, text: str, kept: list[Atom]) -> int:
    """Adds it to `kept`. If it takes more of the text with it, says where to go on."""
    last = kept[-1] if kept else Atom("", "")
    is_bare = atom.kind == "letter" and not atom.font
    struck = _DOUBLE_STRUCK.get((last.text, atom.text))
    if struck and re.search(r"\\!|kern|hspace", text[last.start : atom.start]):
        kept[-1] = last._replace(text=struck, font="mathbb")
    elif atom.text == "000" and last.kind == "," and text[atom.start - 2].isdigit():
        kept[-2:] = [kept[-2]._replace(text=kept[-2].text + atom.text)]
    elif atom.kind == "number":
        kept += _digits(atom, last.kind in ("^", "_", r"\sqrt"))
    elif last.kind == "-" and kept[1:] and text.endswith(_BOXES, 0, last.start):
        name = f"{kept[-2].text}-{atom.text}"
        kept[-2:] = [kept[-2]._replace(kind="word", text=name, font="mathrm")]
    elif is_bare and (found := _BARE_FUNCTION.match(text, atom.start)):
        kept.append(atom._replace(kind="function", text=found[0]))
        return found.end()
    elif is_bare and (found := _BARE_NAME.match(text, atom.start)):
        kept.append(atom._replace(kind="word", text=found[1] or found[0], font="mathrm"))
        return atom.start + len(kept[-1].text)
    else:
        kept.append(atom._replace(font=_FONTS[atom.font]) if atom.font in _FONTS else atom)
    return 0


def _sign(atom: Atom, text: str, end: int, kept: list[Atom]) -> int:
    """The same for a sign, a script or a command."""
    kind, last, resume = atom.kind, kept[-1] if kept else Atom("", ""), 0
    match kind:
        case r"\quad" if _THIN.match(atom.text):
            pass
        case r"\kern" | r"\mkern" | r"\hskip" | r"\mskip" if kern := _KERN.match(text, atom.start):
            resume = kern.end()
        case r"\\" if options := _ROW_OPTIONS.match(text, atom.start):
            kept.append(atom)
            resume = options.end()
        case "." if text.startswith("...", atom.start):
            kept.append(atom._replace(kind=r"\dots", text=r"\dots"))
            resume = atom.start + 3
        case "}" if last.kind == "{" and kept[1:] and kept[-2].kind in ("_", "^"):
            del kept[-2:]
        case "_" if last.kind == "word" and f"\\{last.text}" in BIG:
            kept[-1:] = [last._replace(kind=f"\\{last.text}"), atom]
        case "_" | "^" if last.kind in LINKS:
            # A script on a sign names the step, as in \le_{(a)}, or else another order.
            first, stop, resume = argument_at(text, atom.start + 1, end)
            sign = last.kind if _STEP_MARK.match(text, first, stop) else r"\prec"
            kept[-1] = last._replace(kind=sign, note=(first, stop))
        case r"\underset" if last.text in ("E", "P"):
            kept.append(atom._replace(kind="_", text="_"))
        case r"\overset" if any(a.kind in BIG and a.start > atom.start for a in kept[-20:]):
            kept.append(atom._replace(kind="^", text="^"))
        case ":" | "=" if {kind, last.kind} == {":", "="}:
            kept[-1] = last._replace(kind="=", text=DEFINES)
        case "!=" if atom.text == kind:
            kept += [atom._replace(kind="!", text="!"), atom._replace(kind="=", text="=")]
        case _ if kind in _REMARKS:
            *_, resume = argument_at(text, atom.start + len(kind), end)
            kind = "remark" if kind in _ASIDES else "text"
            kept.append(atom._replace(kind=kind, text=text[atom.start : resume], font="text"))
        case _:
            kept.append(_respelled(atom, text))
    return resume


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
    before = next((a.kind for a in reversed(kept) if a.kind not in (r"\\", "&")), "")
    is_braced = len(kept) == 1 and kept[0].kind == r"\{"
    is_alone = is_braced or all(atom.kind in (r"\\", "&") for atom in kept[-3:])
    if (is_alone and "array" in opener.text) or "alignedat" in opener.text:
        del kept[:is_braced]
        return argument_at(text, opener.start + len(opener.text), end)[2]
    if "multlined" in opener.text or ("cases" in opener.text and before in ("", r"\implies")):
        kept.append(opener._replace(kind=r"\\"))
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
