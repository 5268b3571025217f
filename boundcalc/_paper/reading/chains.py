"""Splits a formula into chains of relations, and the remarks that stand beside them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from boundcalc._formula.tex_cursor import partners
from boundcalc._formula.tex_lexer import Atom, Gap
from boundcalc._formula.tex_vocabulary import PROSE, TEXT_FONTS
from boundcalc._paper.reading.symbols import ALL_RELATIONS

_ROW = r"\\"
_JOINERS = ("+", "-", "*", "/", r"\circ", r"\otimes", r"\odot", r"\cup", r"\cap", r"\pm")
_QUANTIFIERS = (r"\forall", r"\exists")
_STOPS = (",", ";", ".", "?", "and", r"\implies", r"\because", *_QUANTIFIERS)
_WORDS = PROSE | {"as", "by", "so", "in", "on", "to", "because", "hence", "thus", "using", "s.t."}
_WORDS |= {"a.s.", "a.e.", "w.p.", "i.e.", "of", "at", "we", "from", "subject", "which", "while"}
_CONDITION = re.compile(
    r"\b(for|if|when|whenever|where|with|since|because|as|by|using|s\.t|such)\b"
)
_REASON = re.compile(
    r"^\W*(by|since|because|as|us(e|ing)|due|from)\b|\b(inequality|lemma|theorem|definition)\b"
    r"|\\\w*(ref|cite)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Chain:
    """Sides with a sign between each two. An empty first side goes on from the display before."""

    sides: list[list[Atom]] = field(default_factory=lambda: [[]])
    signs: list[Atom] = field(default_factory=list)
    lead: str = ""
    """The words of the formula that stand just before it."""
    beside: "Chain | None" = None
    """For a condition or a reason: the chain that it stands beside."""
    is_remark: bool = False
    """It is in brackets or after a word such as "for", so that its signs are no links."""
    is_guessed: bool = False
    """A row was joined to the one before without a sign."""

    @property
    def is_open(self) -> bool:
        return not self.sides[-1] or self.sides[-1][-1].kind in _JOINERS

    def extend(self, units: Sequence[Sequence[Atom]]) -> None:
        for unit in units:
            if unit[0].kind in ALL_RELATIONS or _is_braced_sign(unit):
                sign = unit[len(unit) // 2]
                # A sign may be repeated after a break, and \not strikes out the next one.
                if self.sides[-1] or not self.signs:
                    self.signs.append(sign)
                    self.sides.append([])
            else:
                side = self.sides[-1]
                is_repeated = (
                    side and side[-1].kind == unit[0].kind in "+*" and unit[0].gap is Gap.ROW
                )
                side += [] if is_repeated else unit


@dataclass
class _Cell:
    units: list[Sequence[Atom]] = field(default_factory=list)
    stops: str = ""
    """The punctuation and words before it."""
    is_aligned: bool = False
    """An & stands before it."""

    @property
    def has_sign(self) -> bool:
        return any(unit[0].kind in ALL_RELATIONS or _is_braced_sign(unit) for unit in self.units)


def _is_braced_sign(unit: Sequence[Atom]) -> bool:
    return len(unit) == 3 and unit[0].kind == "{" and unit[1].kind in ALL_RELATIONS


def units_of(atoms: Sequence[Atom]) -> list[Sequence[Atom]]:
    """The atoms at the top level, each bracket with all that it holds."""
    closing, at = partners(atoms), 0
    units: list[Sequence[Atom]] = []
    while at < len(atoms):
        end = closing.get(at, at) + 1
        units.append(atoms[at:end])
        at = end
    return units


def is_prose(atom: Atom) -> bool:
    """Whether it is a remark, where other words are a name."""
    if atom.kind == "text":
        words = atom.text.lower().replace("~", " ").split()
        return bool(re.search(r"[$(\\,]", atom.text)) or not words or not _WORDS.isdisjoint(words)
    return atom.font in TEXT_FONTS and atom.kind == "word" and atom.text.lower() in _WORDS


def chains_of(atoms: Sequence[Atom]) -> list[Chain]:
    """In the order of the page."""
    units = units_of(atoms)
    while len(units) == 1 and units[0][0].kind == "{" and units[0][1:-1]:
        units = units_of(units[0][1:-1])
    chains = [main := Chain()]
    carried = ""
    for row in _rows(units):
        count = len(chains)
        for place, cell in enumerate(row):
            last = chains[-1] if len(chains) > count else main
            stops, carried = carried + cell.stops, ""
            if not cell.units:
                carried = "" if place else stops
            elif _goes_on(main, row, place) and last is main:
                main.is_guessed |= not (main.is_open or _starts_with_sign(cell))
                main.lead = main.lead if main.sides[0] else stops
                main.extend([[cell.units[0][0]._replace(gap=Gap.ROW), *cell.units[0][1:]]])
                main.extend(cell.units[1:])
            elif last is not main and _goes_on(last, row, place):
                last.extend(cell.units)
            elif place and (aside := _asides(cell, stops, main, last)) is not None:
                chains += aside
            else:
                chains.append(main := Chain(lead=stops))
                main.extend(cell.units)
    return chains


def _asides(cell: _Cell, stops: str, main: Chain, last: Chain) -> list[Chain] | None:
    """What stands after the first formula of a row, unless that is a formula of its own."""
    is_bracketed = len(cell.units) == 1 and cell.units[0][0].kind in ("(", "[", "{")
    is_condition = bool(_CONDITION.search(stops)) or r"\forall" in stops
    is_condition |= last.is_remark and last.beside is main and stops.strip() in (",", "and")
    if not main.signs or (cell.has_sign and not is_condition and len(cell.units) > 5):
        return None
    if r"\implies" in stops and cell.has_sign:
        return None
    chains = chains_of(cell.units[0][1:-1]) if is_bracketed else [Chain(lead=stops)]
    if not is_bracketed:
        chains[0].extend(cell.units)
    for chain in chains:
        chain.beside, chain.is_remark = main, is_bracketed or is_condition
    return chains


def _starts_with_sign(cell: _Cell) -> bool:
    first = cell.units[0]
    return first[0].kind in ALL_RELATIONS or first[0].kind in _JOINERS or _is_braced_sign(first)


def _goes_on(chain: Chain, row: Sequence[_Cell], place: int) -> bool:
    cell = row[place]
    if chain.is_open and not (chain.signs and cell.stops.strip(" ,") and place):
        return True
    is_signed = cell.units[0][0].kind in _JOINERS
    if _starts_with_sign(cell) and not is_signed:
        return True
    if place:
        return not cell.stops.strip() and (is_signed or not (chain.signs or cell.has_sign))
    if not chain.signs:
        return not cell.stops.strip()
    if is_signed:
        return cell.is_aligned or not cell.has_sign
    return not cell.stops.strip() and not any(other.has_sign for other in row)


def _rows(units: Sequence[Sequence[Atom]]) -> list[list[_Cell]]:
    rows = [[_Cell()]]
    for at, unit in enumerate(units):
        atom, row = unit[0], rows[-1]
        before = units[at - 1][-1].kind if at else _ROW
        after = units[at + 1][0].kind if at + 1 < len(units) else _ROW
        is_named = before in ("_", "^", *_JOINERS) or after in ("_", "^")
        is_apart = (
            atom.kind == "text"
            and before not in (*ALL_RELATIONS, _ROW, "&")
            and (" " in atom.text or after == _ROW)
        )
        if atom.kind == _ROW:
            # The stop that ends a row also stands before the next.
            stop = row[-1].stops.rpartition(" ")[2]
            is_carried = stop in (",", ".") or (stop == r"\implies" and not row[-1].units)
            rows.append([_Cell(stops=f" {stop}" if is_carried else "")])
        elif atom.kind == "remark" or (len(unit) == 2 and atom.kind == "{"):
            continue
        elif before in ("_", "^"):
            row[-1].units.append(unit)
        elif atom.kind in (*_STOPS, "&", r"\quad") or (
            (is_prose(atom) or is_apart) and not is_named
        ):
            if row[-1].units:
                row.append(_Cell())
            row[-1].is_aligned |= atom.kind == "&"
            if atom.kind not in ("&", r"\quad"):
                row[-1].stops += " " + (atom.kind if atom.kind in _STOPS else atom.text)
        elif row[-1].units and after in (_ROW, "&", *_STOPS) and _is_comment(unit, row[-1]):
            row.append(_Cell([unit]))
        else:
            row[-1].units.append(unit)
    return rows


def _is_comment(unit: Sequence[Atom], cell: _Cell) -> bool:
    """Whether a bracket at the end of a row holds a reason or a number, and is no factor."""
    last = cell.units[-1][-1]
    if unit[0].kind not in ("(", "[") or last.kind in (*ALL_RELATIONS, *_JOINERS) or not unit[2:]:
        return False
    first, is_spaced = unit[1], unit[0].gap >= Gap.PRINTED
    is_worded = first.kind == "text" or (first.kind == "word" and first.font in TEXT_FONTS)
    if first.kind == r"\because" or (is_worded and _REASON.search(first.text)):
        return True
    is_power = len(cell.units) > 2 and cell.units[-2][0].kind == "^" and last.kind == "number"
    is_finished = is_power or last.kind in (")", "]", r"\rvert", r"\rVert")
    if is_worded:
        return (is_finished and (len(unit) == 3 or is_prose(first))) or (
            is_spaced and last.text not in ("P", "E", r"\Pr")
        )
    return is_spaced and len(unit) == 3 and first.kind in ("number", "*", r"\dagger")
