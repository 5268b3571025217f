"""The value of a binder at a point."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx, fmpq, fmpq_poly

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Value
from boundcalc._formula.tree import Binder, Formula, Variable
from boundcalc._numeric import point
from boundcalc._numeric.binders import convex, work
from boundcalc._numeric.binders.charts import (
    FARTHEST_BITS,
    GREATEST,
    Chart,
    Piece,
    number_of,
    real_charts,
    whole_charts,
)
from boundcalc._numeric.binders.extrema import Search
from boundcalc._numeric.binders.identities import FEW_TERMS, identities, over, whole_range
from boundcalc._numeric.binders.totals import WIDE_BITS, Diverges, Singular, total
from boundcalc._numeric.interval import INFINITY
from boundcalc._numeric.node import Env, node_in, quoted, whole_ends
from boundcalc._numeric.precision import precision
from boundcalc.errors import FormulaError, LimitError, UndecidedError, UndefinedError

MOST_BITS = 1024
MOST_SPLITS = 1500
_MOST_BRANCHES = 300
_MOST_CUTS = 8
_TERMS_A_SPLIT = 100
_HIGHEST_DEGREE = 40
_RUNGS = 32  # in an octave
_HIGHEST_RUNG = 64

_Given = tuple[tuple[str, Value], ...]


def of(binder: Formula, env: Env) -> Value:
    assert isinstance(binder, Binder)
    return solved(binder, env)[0]


def solved(binder: Binder, env: Env) -> tuple[Value, Formula | None]:
    """The value and, for an extremum, an index that comes close to it."""
    numbers = tuple((name, env[name]) for name in sorted(binder.names))
    is_exact = all(isinstance(number, fmpq) for _, number in numbers)
    find = _outcome if is_exact else _outcome.__wrapped__
    with work.metered(binder):
        outcome = find(binder, numbers, -(-ctx.prec // 48) * 48, work.FRAME.get())
    if isinstance(outcome, str):
        raise LimitError(outcome)
    return outcome


@lru_cache(maxsize=256)
def _outcome(
    binder: Binder, given: _Given, bits: int, frame: work.Frame | None
) -> tuple[Value, Formula | None] | str:
    """A refusal is remembered too, as it is the dearest outcome."""
    try:
        return _solved(binder, dict(given), bits)
    except LimitError as error:
        return str(error)


def _solved(binder: Binder, numbers: Env, bits: int) -> tuple[Value, Formula | None]:
    if binder.low == tree.INFINITY or binder.high == tree.MINUS_INFINITY:
        raise FormulaError(f"{quoted(binder)} must run upwards: swap its limits.")
    with precision(bits):
        for equal, conditions in identities(binder):
            with suppress(UndefinedError, LimitError):
                if all(point.satisfies(condition, numbers) for condition in conditions):
                    parts = tree.walk(equal, into_binders=False)
                    inner = [part for part in parts if isinstance(part, Binder)][-1:]
                    places = (solved(part, numbers)[1] for part in inner if _is_like(part, binder))
                    return point.value(equal, numbers), next(places, None)
        if binder.kind == "integral":
            return _integral(binder, numbers), None
        if binder.kind in ("sum", "product"):
            return _accumulated(binder, numbers), None
        return _extremum(binder, numbers)


def _is_like(part: Formula, binder: Binder) -> bool:
    return part.op == binder.op and part.args[1:] == binder.args[1:]


@contextmanager
def _in_pieces(binder: Binder) -> Iterator[int]:
    with work.repeating(binder, FEW_TERMS) as frame:
        if frame.bits > 3 * MOST_BITS // 4 + 32:
            raise UndecidedError(
                f"{quoted(binder)} is not settled at {MOST_BITS:,} bits of precision: it equals "
                "what it is compared with, or is too close to tell apart."
            )
        yield frame.bits


def _accepted(binder: Binder, size: Value, is_close: bool) -> Value:
    """A wide ball may settle a sign, but it is not sought again and again."""
    if is_close or (arb(size).is_finite() and work.bits() < WIDE_BITS):
        return size
    cause = "swings or jumps too often, or its parts cancel"
    if _is_nested(binder):
        cause = "holds another integral or extremum"
    elif binder.kind not in ("sum", "product", "integral"):
        cause = "is too flat, or swings or jumps too often"
    raise LimitError(f"{quoted(binder)} cannot be certified to enough digits: its body {cause}.")


def _splits(binder: Binder) -> int:
    """An integral or an extremum inside has no Taylor series, so more would be spent in vain."""
    return 24 if _is_nested(binder) else MOST_SPLITS


def _is_nested(binder: Binder) -> bool:
    inner = (part for part in tree.walk(binder.body) if isinstance(part, Binder))
    return any(not part.is_discrete and binder.index in part.body.names for part in inner)


def _width_sign(binder: Binder, numbers: Env) -> int:
    if not tree.is_endless(binder):
        return point.sign(binder.high - binder.low, numbers)
    for end in {binder.low, binder.high} - {tree.INFINITY, tree.MINUS_INFINITY}:
        point.value(end, numbers)
    return 1


def _integral(binder: Binder, numbers: Env) -> Value:
    way = _width_sign(binder, numbers)
    if way <= 0:
        turned = Binder("integral", binder.body, binder.index, binder.high, binder.low)
        return -_integral(turned, numbers) if way else fmpq(0)
    if _degree(binder.body, binder.index) <= _HIGHEST_DEGREE and not tree.is_endless(binder):
        return _of_polynomial(binder, numbers)
    with suppress(UndefinedError, LimitError, Singular):
        if (size := _by_rungs(binder, numbers)) is not None:
            return size
    cuts: list[Formula] = (
        [tree.ZERO] if binder.args[1:] == (tree.MINUS_INFINITY, tree.INFINITY) else []
    )
    while True:
        try:
            with _in_pieces(binder) as bits:
                charts = real_charts(binder, numbers, tuple(cuts))
                found = total(charts, bits, _splits(binder))
            return _accepted(binder, *found)
        except Singular as pole:
            if len(cuts) == _MOST_CUTS:
                raise pole.error from None
            # Only a place where the body has no value is a pole; any other guess was wrong.
            with suppress(UndefinedError):
                point.value(tree.substitute(binder.body, {binder.index: pole.place}), numbers)
                raise pole.error from None
            cuts.insert(sum(point.sign(pole.place - cut, numbers) > 0 for cut in cuts), pole.place)


def _by_rungs(binder: Binder, numbers: Env) -> Value | None:
    """For an end that may move: the way from it is cut at round numbers, and each part is kept."""
    body, low, high = binder.args
    given = tuple((name, numbers[name]) for name in sorted(body.names - {binder.index}))
    for end, other, way in ((low, high, 1), (high, low, -1)):
        start = point.value(end, numbers) if end.names - body.names - other.names else None
        if isinstance(start, fmpq) and all(isinstance(number, fmpq) for _, number in given):
            goal = way * INFINITY if tree.is_endless(binder) else point.value(other, numbers)
            places = [start, *(x for x in _rungs(start, way) if (goal - x) * way > 0)]
            if places[1:]:
                ends = (number_of(places[-1]), other)[::way]
                size = arb(of(Binder("integral", body, binder.index, *ends), numbers))
                bare = Binder("integral", body, binder.index, tree.ZERO, tree.INFINITY)
                for pair in pairwise(reversed(places)):
                    mantissa, twos = size.abs_lower().man_exp()
                    beside = (int(mantissa > 0), int(twos) + mantissa.bit_length() - 1)
                    size += _part(bare, given, Piece(*sorted(pair)), beside, work.bits())
                return size
    return None


def _rungs(start: fmpq, way: int) -> Iterator[fmpq]:
    """Ever rounder numbers, up (1) or down from a positive one, as far as 1 or a power of 2."""
    if not (0 < start < _HIGHEST_RUNG and start.height_bits() < 2 * FARTHEST_BITS):
        return
    octave = start.p.bit_length() - start.q.bit_length()
    octave -= start < fmpq(2) ** octave
    rung = int((start / fmpq(2) ** octave * _RUNGS).floor()) + (octave - 1) * _RUNGS + (way > 0)
    while True:
        octave, step = divmod(rung, _RUNGS)
        if (place := fmpq(_RUNGS + step, _RUNGS) * fmpq(2) ** octave) != start:
            yield place
        if not step and rung * way >= 0:
            return
        rung += way * min(rung & -rung, max(abs(rung) // 2, _RUNGS))


@lru_cache(maxsize=2048)
def _part(binder: Binder, given: _Given, piece: Piece, beside: tuple[int, int], bits: int) -> Value:
    """An integral over a piece. It is to be added to a number of size `beside`, so may be rough."""
    with precision(4 * bits // 3), _in_pieces(binder):
        charts = [(Chart(binder, dict(given), tree.ZERO, 1), [piece])]
        found = total(charts, bits, _splits(binder), arb(beside))
    return _accepted(binder, *found)


def _accumulated(binder: Binder, numbers: Env) -> Value:
    first, last = whole_range(binder, numbers)
    if first is not None and last is not None:
        count = last - first + 1
        if binder.kind == "sum" and _degree(binder.body, binder.index) <= _HIGHEST_DEGREE < count:
            return _of_polynomial(binder, numbers)
        if count > FEW_TERMS and (ctx.prec <= MOST_BITS or count > work.MOST_TERMS):
            most = min(count // (10 * _TERMS_A_SPLIT) + 40, _splits(binder))
            with suppress(UndefinedError, LimitError):
                size, is_close = _long(binder, numbers, first, last, most)
                if is_close:
                    return size
        return _one_by_one(binder, numbers, first, last)
    return _accepted(binder, *_long(binder, numbers, first, last, _splits(binder)))


def _long(
    binder: Binder, numbers: Env, first: int | None, last: int | None, most: int
) -> tuple[Value, bool]:
    if first is not None and binder.kind == "product":
        head = _one_by_one(binder, numbers, first, first + _TERMS_A_SPLIT - 1)
        logs = Binder("sum", tree.log(binder.body), binder.index, binder.low, binder.high)
        try:
            size, is_close = _long(logs, numbers, first + _TERMS_A_SPLIT, last, most)
        except Diverges:
            raise Diverges(f"{quoted(binder)} is undefined: it diverges.") from None
        except UndefinedError:
            raise LimitError(f"{quoted(binder)} needs its late factors to be positive.") from None
        return head * arb(size).exp(), is_close
    if binder.kind == "product":
        raise LimitError(f"{quoted(binder)} must start at a finite index.")
    if first is not None and (pairs := _in_pairs(binder, numbers, first, last)):
        count = None if last is None else (last - first + 1) // 2
        size, is_close = _long(pairs, numbers, 0, count and count - 1, most)
        if last is not None and count is not None:
            size += _one_by_one(binder, numbers, first + 2 * count, last)
        return size, is_close
    with _in_pieces(binder) as bits:
        return total(whole_charts(binder, numbers, first, last), bits, most)


def _in_pairs(binder: Binder, numbers: Env, first: int, last: int | None) -> Binder | None:
    """Terms whose signs alternate, two at a time from 0 on, which makes them smooth."""
    index = binder.index

    def at(part: Formula, place: Formula | int) -> Formula:
        return tree.substitute(part, {index: tree.lifted(place)})

    def alternates(part: Formula) -> bool:
        if not isinstance(part, tree.Power) or index in part.base.names:
            return False
        return _degree(part.exponent, index) == 1 and point.sign(part.base, numbers) < 0

    powers = {part for part in tree.walk(binder.body, into_binders=False) if alternates(part)}
    if not powers or tree.has_binder(binder.body):
        return None

    def term(start: int) -> Formula:
        def unsigned(part: Formula) -> Formula:
            if part not in powers:
                return part
            base, exponent = part.args
            size = tree.ONE if base == tree.MINUS_ONE else (-base) ** exponent
            return point.sign(at(part, start), numbers) * size

        return at(tree.transform(binder.body, unsigned), 2 * Variable(index) + start)

    if last is None:
        ((chart, (_, end)),) = whole_charts(over(binder, term(first)), numbers, 0, None)
        with chart.working_on(end):
            while (limit := chart.limit(end)) is None and not end.is_spent:
                _, end = end.halves(True)
        if limit is None or not (limit == 0 or limit > 0 or limit < 0):
            raise chart.unbounded(end)
        if limit > 0 or limit < 0:
            raise Diverges(f"{quoted(binder)} is undefined: its terms do not tend to 0.")
    return over(binder, term(first) + term(first + 1))


def _one_by_one(binder: Binder, numbers: Env, first: int, last: int) -> Value:
    combine, result = _COMBINED[binder.kind]
    body, longest = node_in(binder.body, binder.index), max(4096, 8 * ctx.prec)

    extra = (last - first).bit_length()
    with precision(ctx.prec + extra), work.repeating(binder, max(last - first + 1, 1)) as frame:
        for place in range(first, last + 1):
            if (place - first) % FEW_TERMS == 0:
                env = dict(numbers)  # afresh, as it keeps what was worked out for each term
                if place > first or frame.is_inside:
                    work.spend(min(last - place, FEW_TERMS) * work.MOST_PIECES / work.MOST_TERMS)
            env[binder.index] = fmpq(place)
            try:
                term = point.value(body, env)
            except UndefinedError as error:
                raise UndefinedError(f"at {binder.index} = {place}, {error}") from None
            result = term if result is None else combine(result, term)
            if type(result) is fmpq and result.height_bits() > longest:
                result = arb(result)
    if result is None:
        raise _empty(binder)
    return result


_COMBINED: dict[str, tuple[Callable[[Value, Value], Value], Value | None]] = {
    "sum": (operator.add, fmpq(0)),
    "product": (operator.mul, fmpq(1)),
    **{f"{name}_over": (ball, None) for name in ("min", "max") if (ball := FUNCTIONS[name].ball)},
}


def _degree(body: Formula, index: str) -> float:
    """As a polynomial in the index. Anything else has an infinite degree."""
    if index not in body.names or body.op == "name":
        return int(index in body.names)
    if body.op in ("add", "mul"):
        degrees = [_degree(part, index) for part in body.args]
        return max(degrees) if body.op == "add" else sum(degrees)
    match body:
        case tree.Power(base, tree.Number() as exponent) if exponent.q == 1 and 0 < exponent.p < 99:
            return exponent.p * _degree(base, index)
    return math.inf


def _of_polynomial(binder: Binder, numbers: Env) -> Value:
    """Exactly, by Newton's forward differences."""
    low, high = whole_ends(binder) if binder.is_discrete else binder.args[1:]
    start, width = point.value(low, numbers), point.value(high - low, numbers)
    places = range(int(_degree(binder.body, binder.index)) + 1)
    row = [point.value(binder.body, numbers | {binder.index: start + k}) for k in places]
    result: Value = fmpq(0)
    choose = fmpq_poly([1])
    for k in places:
        following = choose * fmpq_poly([-k, 1]) / (k + 1)
        area, x = (following, width + 1) if binder.is_discrete else (choose.integral(), width)
        result += row[0] * sum((c * x**power for power, c in enumerate(area.coeffs())), fmpq(0))
        row, choose = [b - a for a, b in pairwise(row)], following
    return result


def _extremum(binder: Binder, numbers: Env) -> tuple[Value, Formula | None]:
    if binder.is_discrete:
        first, last = whole_range(binder, numbers)
        if first is not None and last is not None and last - first < FEW_TERMS:
            return _one_by_one(binder, numbers, first, last), None
        charts = whole_charts(binder, numbers, first, last)
    elif _width_sign(binder, numbers) > 0:
        if least := convex.least(binder, numbers, work.bits()):
            return -least[0] if binder.kind in GREATEST else least[0], least[1]
        charts = real_charts(binder, numbers)
    else:
        raise _empty(binder)
    with _in_pieces(binder) as bits:
        search = Search(bits)
        found = search.least(charts, min(_splits(binder), _MOST_BRANCHES))
    size = _accepted(binder, *found)
    return -size if binder.kind in GREATEST else size, search.place


def _empty(binder: Binder) -> UndefinedError:
    return UndefinedError(f"{quoted(binder)} is undefined: its range is empty.")
