"""Looks inside the doubt that is left around a real boundary: a tie, a pole or a domain's edge."""

from collections.abc import Iterable
from contextlib import suppress

from flint import arb, fmpq, fmpq_poly

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Call, Formula, Relation
from boundcalc._model.variable import Range, as_tree
from boundcalc._numeric import sign_of
from boundcalc._numeric.precision import precision
from boundcalc._numeric.real import as_rational, rounded
from boundcalc._solve.axis import RealAxis
from boundcalc._solve.inequality import Inequality, Setting, Truth
from boundcalc._solve.partition import Segment
from boundcalc._solve.polynomials import polynomial, written
from boundcalc._solve.problem import Problem
from boundcalc.errors import BoundcalcError

BITS = 192
_MAX_EXACT_EXPONENT = 5000
_SIMPLE_BITS = 30


def simple_point(problem: Problem, sliver: Segment, fractions: bool) -> fmpq | None:
    """The number in a sliver that an answer's digits can write, or else a simple fraction."""
    with precision(BITS):
        short = rounded(problem.axis.number(sliver.lo), "up")
    if abs(short.exponent) >= _MAX_EXACT_EXPONENT:
        return None
    lo, hi = sliver.lo.fmpq(), sliver.hi.fmpq()
    if as_rational(short) <= hi:
        return as_rational(short)
    found = _simplest(lo, hi) if fractions else None
    return found if found is not None and found.q.bit_length() <= _SIMPLE_BITS else None


def _simplest(lo: fmpq, hi: fmpq) -> fmpq:
    if lo.ceil() <= hi:
        return fmpq(lo.ceil())
    whole = lo.floor()
    return whole + 1 / _simplest(1 / (hi - whole), 1 / (lo - whole))


def truth_at(problem: Problem, point: fmpq) -> Truth:
    return _of_all(problem, (each.at_number(point, BITS) for each in problem.everything))


def truth_beside(problem: Problem, point: fmpq, way: int, sliver: Segment) -> Truth:
    """On the part of the sliver above the point if `way` is 1, and below it if -1."""
    return _of_all(problem, (_beside(each, point, way, sliver) for each in problem.everything))


def holds_just_below(problem: Problem, point: fmpq) -> bool:
    """Whether the conditions hold on some range that ends there, however short."""
    width = arb((1, -(1 << 256)))
    return all(_shifted(each, point, -1, width) is Truth.HOLDS for each in problem.everything)


def has_pole(problem: Problem, sliver: Segment) -> bool:
    """Whether a divisor without jumps has opposite signs at the two ends."""
    setting = problem.setting
    places = (problem.axis.number(x) for x in sliver[:2])
    ends = [setting.numbers | {setting.unknown: x} for x in places if isinstance(x, fmpq)]
    if len(ends) < 2:
        return False
    for _, need in (need for each in problem.conditions for need in domain(each.relation)):
        calls = (FUNCTIONS[part.op] for part in tree.walk(need) if isinstance(part, Call))
        if need.op == "!=" and not any(record.whole or record.steps for record in calls):
            with suppress(BoundcalcError):
                if sign_of(need.args[0], ends[0]) * sign_of(need.args[0], ends[1]) < 0:
                    return True
    return False


def _of_all(problem: Problem, truths: Iterable[Truth]) -> Truth:
    found = Truth.HOLDS
    for each, truth in zip(problem.everything, truths, strict=True):
        if truth in (Truth.FAILS, Truth.UNDEFINED):
            return Truth.EXCLUDED if each in problem.side_conditions else truth
        found = truth if truth is Truth.UNKNOWN else found
    return found


def _beside(inequality: Inequality, point: fmpq, way: int, sliver: Segment) -> Truth:
    truth, trend = inequality.over(sliver.lo, sliver.hi)
    if truth is not Truth.UNKNOWN:
        return truth
    onwards = Truth.HOLDS if trend == way else Truth.FAILS
    if trend and inequality.at_number(point, BITS) is onwards:
        return onwards
    if trend and inequality.turns_at(point, sliver.lo, sliver.hi):
        return onwards
    with precision(BITS):
        return _shifted(inequality, point, way, (sliver.hi - sliver.lo).upper())


def _is_in_the_table(formula: Formula) -> bool:
    """A factorial unfolds into a part that only the kernel knows."""
    return all(part.op in FUNCTIONS for part in tree.walk(formula) if isinstance(part, Call))


def _shifted(inequality: Inequality, point: fmpq, way: int, width: arb) -> Truth:
    """For x = point + way*t, with t above 0 and up to `width`. What cancels does so exactly."""
    unknown, numbers = inequality.setting.unknown, inequality.setting.numbers
    shift = fmpq_poly([point, way])

    def moved(part: Formula) -> Formula:
        if unknown not in part.names:
            return part
        if (exact := polynomial(part, unknown, numbers)) is not None:
            return written(exact(shift), unknown)
        if isinstance(part, tree.Binder):
            return tree.substitute(part, {unknown: written(shift, unknown)})
        line = polynomial(part.args[0], unknown, numbers) if part.op in ("floor", "ceil") else None
        if (
            line is not None
            and line.degree() == 1
            and line(point).q == 1
            and abs(line[1]) * width < 1
        ):
            return as_tree(line(point) + int(way * line[1] > 0) - int(part.op == "floor"))
        record = FUNCTIONS[part.op] if isinstance(part, Call) else None
        if record and record.unfolded and _is_in_the_table(record.unfolded):
            needs.extend(record.at(need, part.args) for need in record.domain)
            return moved(record.at(record.unfolded, part.args))
        return tree.rebuild(part, [*map(moved, part.args)])

    def truth(relation: Formula) -> Truth:
        gap = moved(relation.args[0] - relation.args[1])
        setting = Setting(unknown, RealAxis(Range(None, None)), numbers)
        return Inequality(Relation(gap, relation.op, 0), setting).over(arb(0), width).truth

    needs: list[Formula] = []
    found = truth(inequality.relation)
    met = {truth(need) if need.op not in ("==", "!=") else Truth.UNKNOWN for need in needs}
    if met <= {Truth.HOLDS}:
        return found
    return Truth.UNDEFINED if Truth.FAILS in met else Truth.UNKNOWN
