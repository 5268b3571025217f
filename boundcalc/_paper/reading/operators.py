"""Reads sums, integrals, extrema, expectations and probabilities, and how far each reaches."""

from collections.abc import Mapping, Sequence

from boundcalc._formula import tree
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tree import Formula, Variable
from boundcalc._paper.reading import things
from boundcalc._paper.reading.chains import units_of
from boundcalc._paper.reading.stretches import StretchReader
from boundcalc._paper.reading.symbols import ALL_RELATIONS, BIG, CLOSERS, latex_of, letter_of
from boundcalc._paper.reading.things import INFINITY, NOTHING, Chance, Raw, Span, mentions
from boundcalc._paper.reading.verbatim import raw, split
from boundcalc.errors import FormulaError

_OPERATOR_FONTS = ("mathbb", "mathbf", "mathrm", "operatorname", "mathsf", "text", "textrm")
_STARTS_OF_A_COUNT = ([tree.ZERO], [tree.ONE], [tree.ZERO, tree.ONE], [tree.ONE, tree.TWO])
_EXTREMES = ("sup", "inf", "max", "min")
_WHOLE = frozenset("dijklmnKMNT")
_BRACKETS = ("(", "[", r"\{")


def read_operator(reader: StretchReader) -> Formula | None:
    """None if no operator starts here."""
    cursor = reader.cursor
    ahead = int(cursor.sees("{", "letter", "}"))
    atom, start = cursor.peek(ahead), cursor.place
    is_extreme = atom.kind == "function" and atom.text in ("min", "max")
    if atom.kind in BIG or (is_extreme and cursor.peek(1).kind not in (*_BRACKETS, "{")):
        kind = cursor.take().kind[1:] if atom.kind in BIG else cursor.take().text
        return _integral(reader) if kind == "int" else _big(reader, kind)
    if atom.text not in ("E", "Ex", "P", r"\Pr", "Pr", "Prob", "1", "I", "ind", "Ind"):
        return None
    cursor.place += 1 + 2 * ahead
    scripts = reader.scripts()
    span = Span("#1", _limits(scripts))
    is_marked = atom.font in _OPERATOR_FONTS or atom.kind == r"\Pr"
    is_wrapped = cursor.at("{") and cursor.peek(1).kind in _BRACKETS
    inside = cursor.bracket(is_wrapped)[0] if is_wrapped or cursor.at(*_BRACKETS, "{") else []
    is_event = not ALL_RELATIONS.isdisjoint(inside)
    if atom.text[0] == "E":
        held = cursor.atoms[cursor.place : cursor.partners.get(cursor.place, 0)]
        is_random = "," not in inside and any(part.text.isupper() for part in held)
        is_plain = not atom.font and (cursor.at("[") or (cursor.at("(") and is_random))
        if (is_marked and reader.at_factor()) or is_plain:
            return _mean(reader, span)
    elif inside and (is_event or (is_marked and ("P" in atom.text or atom.font == "mathbb"))):
        event = reader.held()[1:-1] if is_wrapped else reader.held()
        head = things.PROBABILITY if "P" in atom.text else things.INDICATOR
        return Chance(head, reader.event(event), span)
    elif "_" in scripts and atom.text in "1I" and is_marked and not cursor.at("("):
        event = scripts["_"]
        if (atom.font, atom.text) == ("mathbb", "1") or any(
            part.kind in ALL_RELATIONS for part in event
        ):
            return Chance(r"\mathbb{1}_{#1}", raw(event), NOTHING)
    cursor.place = start
    return None


def _limits(scripts: Mapping[str, Sequence[Atom]]) -> Formula:
    marks = "".join(f"{mark}{{#{at}}}" for at, mark in enumerate(sorted(scripts), start=1))
    return Raw(marks, *(raw(scripts[mark]) for mark in sorted(scripts)))


def _mean(reader: StretchReader, span: Span) -> Formula:
    cursor = reader.cursor
    is_wrapped = cursor.at("{") and cursor.bracket()[0] in ([kind] for kind in _BRACKETS)
    is_closed = is_wrapped or cursor.at(*_BRACKETS)
    if is_closed and cursor.bracket()[1] in ("^", "("):
        is_closed = reader.prefers(
            "the reach of E" if cursor.at("(") else "E[...]", not cursor.at("(")
        )
    if not is_closed:
        factors = [reader.factor()]
        while reader.at_factor() and not (cursor.peek().text == "E" and cursor.peek().font):
            if not reader.prefers("the reach of E", True):
                break
            factors.append(reader.factor())
        return things.operator("mean", reader.product(factors), span)
    inside = reader.held()[1:-1] if is_wrapped else reader.held()
    body, *given = split(inside, (r"\mid", ";", ","))[0]
    condition = Raw(r" \mid #1", raw(inside[len(body) + 1 :])) if given else NOTHING
    return things.operator("mean", reader.loosely(body), span, condition)


def _big(reader: StretchReader, kind: str) -> Formula:
    scripts = reader.scripts()
    below = scripts.get("_", [])
    if "^" in scripts and [atom.kind for atom in below[:4]] == ["letter", ",", "letter", "="]:
        # Two indices that share their limits.
        outer = _span(reader, {**scripts, "_": [below[0], *below[3:]]}, kind)
        inner = _span(reader, {**scripts, "_": below[2:]}, kind)
        return things.operator(kind, _reach(reader, kind, inner), outer)
    return _reach(reader, kind, _span(reader, scripts, kind))


def _reach(reader: StretchReader, kind: str, span: Formula) -> Formula:
    cursor = reader.cursor
    indices = things.operator(kind, NOTHING, span).indices
    doubt = f"the reach of \\{kind}"
    start = cursor.place
    terms = [reader.term().formula]
    if kind == "prod":
        # Factors after the last that holds the index stand outside.
        end, cursor.place = cursor.place, start
        factors, stops = [], []
        while cursor.place < end and (reader.at_factor() or cursor.skip("*")):
            factors.append(reader.factor())
            stops.append(cursor.place)
        inside = [at for at, piece in enumerate(factors) if mentions(piece.formula, indices)]
        if inside and stops[inside[-1]] < end and reader.prefers(doubt, True):
            terms, end = [reader.product(factors[: inside[-1] + 1])], stops[inside[-1]]
        cursor.place = end
        return things.operator(kind, terms[0], span)
    while cursor.at("+", "-"):
        place = cursor.place
        term = reader.term().formula
        is_held = things.holds_index(term, indices) or (
            mentions(term, indices) and not things.holds_index(terms[0], indices)
        )
        is_other = any(things.each(term, things.Operator)) and not is_held
        if is_other or not reader.prefers(doubt, is_held):
            cursor.place = place
            break
        terms.append(term)
    return things.operator(kind, tree.add(*terms), span)


def _span(reader: StretchReader, scripts: Mapping[str, Sequence[Atom]], kind: str) -> Formula:
    below = scripts.get("_", [])
    sides, signs = split(below, (*ALL_RELATIONS, ",", r"\mid"))
    marks = [sign.kind for sign in signs]
    read = [reader.loosely(side) for side in sides]
    is_counted = kind in ("sum", "prod")
    if all(sides) and marks == ["="] and "^" in scripts and things.is_name(read[0]):
        return things.between(things.bare(read[0]), read[1], reader.loosely(scripts["^"]))
    if all(sides) and "^" not in scripts:
        last = sides[-1]
        if is_counted and marks == ["<=", "<="] and things.is_name(read[1]):
            return things.between(things.bare(read[1]), read[0], read[2])
        is_listed = marks[:1] == ["="] and isinstance(read[-2], things.Dots)
        if is_counted and is_listed and read[1:-2] in _STARTS_OF_A_COUNT:
            return things.between(things.bare(read[0]), read[1], read[-1])
        if is_counted and marks == [">="] and isinstance(read[1], tree.Number):
            return things.between(things.bare(read[0]), read[1], INFINITY)
        is_range = (
            last[0].kind == "[" and len(units_of(last)) == 1 and not isinstance(read[-1], Raw)
        )
        if marks == [r"\in"] and is_range and things.is_name(read[0]):
            return things.between(things.bare(read[0]), tree.ONE, read[1])
    # Every letter that might be bound is taken to be, so that no such letter leaves the operator.
    is_member = marks[:1] in ([r"\in"], [":"], [r"\mid"], [r"\to"], [r"\rightarrow"], [r"\sim"])
    holders = sides[:1] if is_member and "," not in marks else sides
    if kind not in ("sum", "prod") and len(marks) == 1:
        holders = sides[:1] if any(atom.kind == "letter" for atom in sides[0]) else sides
    indices: list[Formula] = []
    for side, whole in zip(holders, read, strict=False):
        letters = [Variable(letter_of(atom)) for atom in side if atom.kind == "letter"]
        indices += [things.bare(whole)] if things.is_name(whole) else letters
    description = _limits(scripts)
    if kind in _EXTREMES and "^" not in scripts and (ends := _real_ends(reader, sides, marks)):
        description = Raw(things.INTERVAL, read[0], *ends)
    elif marks == [r"\in"] and "^" not in scripts:
        description = Raw(things.MEMBER, *read)
    elif len(marks) == 2 and marks[0] in (":", ",", r"\mid") and "^" not in scripts:
        description = Raw(things.SUCH_THAT, read[0], reader.event(below[len(sides[0]) + 1 :]))
    return Span("#1", description, *things.unique(indices))


def _real_ends(
    reader: StretchReader, sides: Sequence[Sequence[Atom]], marks: Sequence[str]
) -> tuple[Formula, Formula] | None:
    r"""For \lambda > 0, x \in \mathbb R and p \in (0, 1). A letter such as n may well be whole."""
    if len(marks) != 1 or len(sides[0]) != 1 or sides[0][0].text in _WHOLE or not sides[1]:
        return None
    members = sides[1]
    if marks[0] == ">" and isinstance(low := reader.loosely(members), tree.Number):
        return low, INFINITY
    if marks[0] == r"\in" and latex_of(members) == r"\mathbb{R}":
        return -INFINITY, INFINITY
    if marks[0] == r"\in" and (members[0].kind, members[-1].kind) == ("(", ")"):
        ends = [reader.loosely(end) for end in split(members[1:-1], (",",))[0] if end]
        return (ends[0], ends[1]) if len(ends) == 2 else None
    return None


def _integral(reader: StretchReader) -> Formula:
    cursor = reader.cursor
    scripts, start = reader.scripts(), cursor.place
    at = _differential(reader)
    if at is None or at == start:
        measure: Sequence[Atom] = []
        if at is not None:
            measure = _measure(reader)
        body = reader.term().formula if reader.at_factor() else tree.ONE
    else:
        body, cursor.place = reader.loosely(cursor.atoms[start:at]), at
        measure = _measure(reader)
    letters = [Variable(letter_of(atom)) for atom in measure if atom.kind == "letter"]
    letters = [letter for letter in letters if letter.name != "d"]
    if len(scripts) == 2 and len(letters) == 1 and len(measure) == 2:
        low, high = (reader.loosely(scripts[mark]) for mark in "_^")
        return things.operator("int", body, things.between(letters[0], low, high))
    below = scripts.get("_", [])
    if "^" not in scripts and below and below[0].kind == "letter" and below[0].text.islower():
        letters = [Variable(letter_of(below[0]))]
    elif measure and len(measure) != 2:
        letters = letters[-1:] if measure[-1].kind == ")" else []
    indices = [letter for letter in letters if mentions(body, [letter])]
    return things.operator("int", body, Span("#1", _limits(scripts), *indices), raw(measure))


def _differential(reader: StretchReader) -> int | None:
    r"""Where dx, \partial\mu or \mu(dx) starts, of the integral that has just opened."""
    cursor, inner = reader.cursor, 0
    for at in cursor.outermost(cursor.place, cursor.end):
        before, atom, after, next_but_one = (
            cursor.peek(at - cursor.place + k) for k in range(-1, 3)
        )
        if atom.kind in (*CLOSERS, *ALL_RELATIONS):
            break
        inner += atom.kind == r"\int"
        is_mark = atom.text in ("d", r"\partial") and after.kind in ("letter", "(", r"\hat", "{")
        is_mark = is_mark and (after.kind != "(" or bool(atom.font or atom.kind != "letter"))
        is_held = atom.kind == "letter" and after.kind == "(" and next_but_one.text == "d"
        if (is_mark or is_held) and before.kind not in ("_", "^", r"\frac"):
            if not inner:
                return at
            inner -= 1
    return None


def _measure(reader: StretchReader) -> Sequence[Atom]:
    cursor = reader.cursor
    start = cursor.place
    if cursor.take().text in ("d", r"\partial") and not cursor.at("("):
        reader.script()
        reader.scripts()
    while cursor.at("(") and cursor.place - start < 12:
        reader.held()
    if cursor.place == start + 1:
        raise FormulaError("a differential names no variable.")
    return cursor.atoms[start : cursor.place]
