"""Pairs the bars and brackets of a formula."""

from collections.abc import Sequence

from boundcalc._formula.tex_cursor import partners
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_vocabulary import ACCENTS, PAIRS, RELATIONS
from boundcalc._paper.reading.symbols import BIG, CLOSERS

_BARS = {"|": "vert", r"\|": "Vert"}
_STARTS = {*RELATIONS, "+", "-", "(", ""}
_OPERAND_ENDS = {"letter", "word", "number", "text", "raw", "'", "!", r"\top", r"\infty", *CLOSERS}


def bracketed(atoms: list[Atom]) -> list[Atom]:
    return _unwrapped(_paired(_doubled(atoms)))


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
        is_symbol = after == end and (
            first.kind in BIG or (first.text in ("d", "1") and first.font)
        )
        if (
            is_symbol
            or _is_labelled_name(atoms, at, end)
            or (first.kind == r"\lVert" and closing.get(at + 1) == end - 1)
        ):
            idle |= {at, end}
    return [atom for at, atom in enumerate(atoms) if at not in idle] if idle else atoms


def _is_labelled_name(atoms: Sequence[Atom], opener: int, closer: int) -> bool:
    r"""As {\hat F_n}^+ is, where the sign is no positive part."""
    kinds = [a.kind for a in atoms[opener + 1 : closer][:9] if a.kind not in ("{", "}", *ACCENTS)]
    following = [atom.kind for atom in atoms[closer + 1 : closer + 3]]
    is_name = len(kinds) == 3 and kinds[:2] == ["letter", "_"] and not atoms[opener].note
    return is_name and following in (["^", "+"], ["^", "-"], ["^", "*"])


def _depth_closed(closer: str, opened: Sequence[str]) -> int:
    """How many of the open brackets it closes. An interval may mix round and square ones."""
    for depth, kind in enumerate(reversed(opened), start=1):
        if PAIRS[kind] == closer or (kind in "([" and closer in ")]"):
            return depth
        if kind == "{" or (closer != "}" and kind.lower() not in (r"\lvert", r"\langle")):
            break
    return 0
