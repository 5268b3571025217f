r"""Reads \sum, \prod, \int, and a least or greatest value over a range."""

from collections.abc import Sequence
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.letters import respelled, split_name
from boundcalc._formula.tex_arithmetic import Arithmetic, Piece
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_names import at_name, read_marks, read_name
from boundcalc._formula.tex_vocabulary import PAIRS, RELATIONS
from boundcalc._formula.tree import INFINITY, MINUS_INFINITY, Formula, Number, Variable
from boundcalc.errors import AmbiguousFormulaError, FormulaError

EXTREMES = ("min", "max", r"\inf", r"\sup")
COUNTING_LETTERS = ("i", "j", "k", "l", "m", "n")
_ENDS_A_SIDE = {*RELATIONS, *PAIRS.values(), ",", ";", "and", r"\\", r"\quad", r"\over"}


class Range(NamedTuple):
    letter: str
    low: Formula | None
    high: Formula | None
    has_low: bool = True
    has_high: bool = True
    is_whole: bool | None = None
    """None where only the index's letter could tell."""

    def whole_ends(self) -> tuple[Formula, Formula]:
        low, high = self.low or MINUS_INFINITY, self.high or INFINITY
        if not self.has_low and low != MINUS_INFINITY:
            low = (
                Number(low.value // 1 + 1)
                if isinstance(low, Number)
                else tree.call("floor", low) + 1
            )
        if not self.has_high and high != INFINITY:
            high = (
                Number(-(-high.value // 1) - 1)
                if isinstance(high, Number)
                else tree.call("ceil", high) - 1
            )
        return low, high


def read_sum(reader: Arithmetic) -> Piece:
    r"""\sum or \prod, which reaches over one term."""
    cursor = reader.cursor
    command = cursor.take().kind
    span = read_range(reader, command)
    start = cursor.place
    body = reader.term().formula
    kinds = [cursor.atoms[at].kind for at in cursor.outermost(start, cursor.place)]
    has_tail = span.letter not in tree.factors_of(body)[-1].names and bool({"*", "/"} & {*kinds})
    if mentions_later(reader, span.letter) or (command == r"\prod" and has_tail):
        raise _loose(command)
    low, high = span.whole_ends()
    is_binomial = body.op == "binomial" and body.args[1] == Variable(span.letter)
    is_binomial = is_binomial and span.letter not in body.args[0].names and high != INFINITY
    if command == r"\sum" and is_binomial and span.low in (None, tree.ZERO) and span.has_low:
        return Piece(tree.call("binomial_sum", body.args[0], high), "call")
    if span.low is None:
        raise _no_range(command)
    kind = "sum" if command == r"\sum" else "product"
    return Piece(reader.scope.call(kind, [body, Variable(span.letter), low, high]), "call")


def read_extreme(reader: Arithmetic) -> Piece:
    r"""\min, \max, \inf or \sup, which reaches as far as its variable does."""
    cursor = reader.cursor
    is_alone = cursor.peek(-1).kind in ("end", "+", *RELATIONS, *PAIRS, ",")
    word = cursor.take().text.lstrip("\\")
    span = read_range(reader, f"\\{word}")
    terms = [reader.term().formula]
    while mentions_later(reader, span.letter):
        terms.append(reader.term().formula)
    if terms[1:] and cursor.at("+", "-") and not is_alone:
        raise _loose(f"\\{word}")
    body, index = tree.add(*terms), Variable(span.letter)
    extreme, bound = ("min", "inf") if word in ("min", "inf") else ("max", "sup")
    if _is_whole(span, word):
        return Piece(
            reader.scope.call(f"{extreme}_over", [body, index, *span.whole_ends()]), "call"
        )
    low, high = span.low or MINUS_INFINITY, span.high or INFINITY
    ends = [end for end, has in ((low, span.has_low), (high, span.has_high)) if has]
    at_ends = [
        tree.substitute(body, {span.letter: end})
        for end in ends
        if end not in (INFINITY, MINUS_INFINITY)
    ]
    inside = reader.scope.call(bound, [body, index, low, high])
    return Piece(tree.call(extreme, *at_ends, inside), "call")


def _is_whole(span: Range, word: str) -> bool:
    if span.is_whole is not None:
        return span.is_whole
    ends = (span.low, span.high)
    is_open = not (span.has_low and span.low) and not (span.has_high and span.high)
    if (is_open and word in ("inf", "sup")) or any(isinstance(e, Number) and e.q > 1 for e in ends):
        return False
    letter, index = split_name(span.letter)[0], span.letter
    may_count = span.low == tree.ONE or (span.low == tree.ZERO and letter in ("s", "t"))
    if letter in COUNTING_LETTERS and not is_open:
        return True
    if letter in COUNTING_LETTERS or (
        may_count and not is_open and isinstance(span.high, Variable)
    ):
        raise AmbiguousFormulaError(
            rf"the range of {index} is ambiguous: write {index} \in [a, b] for real values, "
            rf"or {index} \in \{{a, \dots, b\}} for whole ones."
        )
    return False


def read_integral(reader: Arithmetic) -> Piece:
    cursor = reader.cursor
    cursor.take()
    ends: dict[str, Formula] = {}
    while cursor.at("_", "^") and cursor.peek().kind not in ends:
        script = cursor.take().kind
        ends[script] = reader.argument(script).formula
    if len(ends) < 2:
        raise FormulaError(r"\int needs both its ends, as in \int_0^1 x^2 \, dx.")
    start, at = cursor.place, _differential(cursor)
    cursor.place = at + 1
    name = read_name(cursor)
    read_marks(cursor, name)
    one = [Atom("number", "1")] if at == start or cursor.atoms[at - 1].kind == "{" else []
    integrand = [*cursor.atoms[start:at], *one]
    if cursor.at("}") and cursor.place in (cursor.partners.get(p) for p in range(start, at)):
        # The differential stands above a bar, and the denominator ends the integrand.
        end = cursor.partners.get(cursor.place + 1, cursor.place + 1) + 1
        integrand += cursor.atoms[cursor.place : end]
        cursor.place = end
    if reader.at_factor() and at == start:
        raise FormulaError(r"write the differential last, as in \int_0^1 x^2 \, dx.")
    body = reader.within(integrand).formula
    return Piece(
        reader.scope.call("integral", [body, Variable(str(name)), ends["_"], ends["^"]]), "call"
    )


def _differential(cursor: Cursor) -> int:
    """The place of the d that closes the integral which has just opened."""
    inner = 0
    for at in cursor.outermost(cursor.place, cursor.end):
        kind = cursor.atoms[at].kind
        if kind in _ENDS_A_SIDE:
            break
        inner += kind == r"\int"
        is_top = kind == "{" and cursor.atoms[at - 1].kind == r"\frac"
        place = cursor.partners.get(at, at) - 2 if is_top else at
        before, d, name, after = (cursor.peek(place - cursor.place + k) for k in range(-1, 3))
        is_closed = after.kind not in ("^", "(", "letter") or after.text == "d"
        if (d.text, name.kind) == ("d", "letter") and is_closed and before.kind not in ("^", "_"):
            if not inner:
                return place
            inner -= 1
    raise FormulaError(r"an integral ends with its differential, as in \int_0^1 x^2 \, dx.")


def read_range(reader: Arithmetic, command: str) -> Range:
    """What stands under a big operator, and over it."""
    cursor = reader.cursor
    top = reader.argument("^").formula if cursor.skip("^") else None
    if not cursor.skip("_", "{"):
        raise _no_range(command)
    span = _condition(reader, command)
    cursor.expect("}")
    if top is None and cursor.skip("^"):
        top = reader.argument("^").formula
    if (top is None) == (span.is_whole is True and span.high is None):
        raise _no_range(command)
    return span._replace(high=top, has_high=True) if top else span


def _condition(reader: Arithmetic, command: str) -> Range:
    cursor = reader.cursor
    sides, signs = [reader.sum().formula], []
    while cursor.at("<", "<=", ">", ">="):
        signs.append(cursor.take().kind)
        sides.append(reader.sum().formula)
    index = sides[1] if signs[1:] or (signs and not isinstance(sides[0], Variable)) else sides[0]
    if not isinstance(index, Variable) or signs[2:] or len({sign[0] for sign in signs}) > 1:
        raise _no_range(command)
    if not signs:
        return _members(reader, index.name, command)
    if not signs[1:]:
        ends: list[Formula | None] = [None, sides[1]] if index is sides[0] else [sides[0], None]
    else:
        ends = [sides[0], sides[2]]
    step = 1 if signs[0][0] == "<" else -1
    (low, high), (below, above) = ends[::step], [signs[0], signs[-1]][::step]
    return Range(index.name, low, high, "=" in below, "=" in above)


def _members(reader: Arithmetic, index: str, command: str) -> Range:
    r"""What follows i in i = 1, i = 1, \dots, n, i \in [n], x \in (0, 1] and their like."""
    cursor = reader.cursor
    is_set = cursor.skip(r"\in", r"\{")
    if is_set or cursor.skip("="):
        low, high = reader.sum().formula, None
        if cursor.skip(",", "number") and Number(int(float(cursor.peek(-1).text)) - 1) != low:
            raise _no_range(command)
        if cursor.skip(",", r"\dots", ",") or cursor.skip(r"\dots"):
            high = reader.sum().formula
        if is_set:
            cursor.expect(r"\}")
        return Range(index, low, high, is_whole=True)
    if not cursor.skip(r"\in"):
        raise _no_range(command)
    is_counted = command in (r"\sum", r"\prod")
    if at_name(cursor) and not is_counted:
        name = read_name(cursor)
        if (name.stem, name.font) == ("R", "mathbb"):
            return Range(index, None, None, is_whole=False)
    elif cursor.at("(", "["):
        opener, low = cursor.take().kind, reader.sum().formula
        if opener == "[" and cursor.skip("]"):
            return Range(index, tree.ONE, low, is_whole=True)
        cursor.expect(",")
        high = reader.sum().formula
        if cursor.at(")", "]"):
            return Range(index, low, high, opener == "[", cursor.take().kind == "]", False)
    raise _no_range(command)


def mentions_later(reader: Arithmetic, index: str) -> bool:
    """Whether a term that is yet to come holds the index, before another operator binds it."""
    cursor = reader.cursor
    if not cursor.at("+", "-"):
        return False
    for start in cursor.outermost(cursor.place, cursor.end):
        if cursor.atoms[start].kind in (*_ENDS_A_SIDE, reader.closer):
            break
        for at in range(start, cursor.partners.get(start, start) + 1):
            atom = cursor.atoms[at]
            if atom.kind in (r"\sum", r"\prod") or atom.text in EXTREMES:
                under = cursor.atoms[at + 2 : cursor.partners.get(at + 2, at + 2) + 1]
                if cursor.peek(at + 1 - cursor.place).kind == "_" and _holds(under, index):
                    return False
            elif _holds([atom], index):
                return True
    return False


def _holds(atoms: Sequence[Atom], index: str) -> bool:
    letter = split_name(index)[0]
    return any(atom.kind in ("letter", "word") and respelled(atom.text) == letter for atom in atoms)


def _loose(command: str) -> AmbiguousFormulaError:
    return AmbiguousFormulaError(
        f"the reach of {command} is ambiguous: write {command} (a + b) or ({command} a) + b, "
        "with the brackets."
    )


def _no_range(command: str) -> FormulaError:
    example = "_{i=1}^{n}" if command in (r"\sum", r"\prod") else r"_{0 < x \le 1}"
    return FormulaError(f"{command} needs its variable and a range, as in {command}{example}.")
