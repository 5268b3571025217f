"""The ranges and signs of terms, from ranges that are given for some of their parts."""

from collections.abc import Iterable, Sequence

from flint import arb, fmpq

from boundcalc._formula.functions import Function
from boundcalc._formula.tree import Formula
from boundcalc._kernel.atoms import BUILT_IN, Fact, conditions, instance, needs, record_of
from boundcalc._kernel.balls import BITS, ball_of
from boundcalc._kernel.ranges import EVERYTHING, NOT_NEGATIVE, POSITIVE, Range, exactly, lower_end
from boundcalc._kernel.terms import Atom, Base, Factors, Poly, Rational, Term, atom
from boundcalc._numeric.precision import precision

Signs = frozenset[int]

ALLOWED: dict[str, Signs] = {
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
    "!=": frozenset({-1, 1}),
}


class Enclosure:
    """The points at which each base of `box` lies in its range, and `whole` names are integers."""

    def __init__(self, box: dict[Base, Range], whole: frozenset[str] = frozenset()) -> None:
        self.whole = whole
        self._box = box
        self._ranges: dict[Base, Range] = {}

    def is_whole(self, term: Term) -> bool:
        return (
            term.coefficient.q == 1
            and all(exponent > 0 for _, exponent in term.factors)
            and all(map(self._is_whole_atom, term.surface))
        )

    def _is_whole_atom(self, each: Atom) -> bool:
        return each.kind == "floor" or (each.kind == "var" and each.label in self.whole)

    def signs(self, term: Term) -> Signs:
        """The signs that the term may take where it has a value."""
        return self.range(term).signs

    def holds(self, fact: Fact) -> bool:
        return frozenset() < self.signs(fact.term) <= ALLOWED[fact.relation]

    def range(self, term: Term) -> Range:
        return self._product_range(term.factors).scaled(term.coefficient)

    def _product_range(self, factors: Factors) -> Range:
        found = None
        for base, exponent in factors:
            piece = self.base_range(base).power(exponent)
            found = piece if found is None else found.times(piece)
        return found or exactly(1)

    def _sum_range(self, monomials: Iterable[tuple[Factors, Rational | int]]) -> Range:
        found = exactly(0)
        for monomial, coefficient in monomials:
            found = found.plus(self._product_range(monomial).scaled(coefficient))
            if found.low is None and found.high is None:
                break
        return found

    def base_range(self, base: Base) -> Range:
        found = self._ranges.get(base)
        if found is None:
            if isinstance(base, Poly):
                found = self._sum_range(base.monomials)
            elif base.kind in BUILT_IN:
                found = _built_in_range(base.kind, [self.range(arg) for arg in base.args])
            else:
                found = self._listed_range(record_of(base.kind, base.label), base.args)
            if base in self._box:
                narrowed = found.meet(self._box[base])
                found = found if narrowed.is_empty else narrowed
            self._ranges[base] = found
        return found

    def meets(self, record: Function, when: Sequence[Formula], args: Sequence[Term]) -> bool:
        """Whether some of a record's conditions follow from ranges alone, at these arguments."""
        try:
            facts = conditions(record, when, args)
        except ArithmeticError:
            return False
        facts = [each for fact in facts for each in (*needs(fact.term), fact)]
        return all(self.range(fact.term).signs <= ALLOWED[fact.relation] for fact in facts)

    def _listed_range(self, record: Function, args: Sequence[Term]) -> Range:
        found = _image(record, [self.range(arg) for arg in args])
        for least, most, is_open, when in record.values:
            for bound, side in ((least, 1), (most, -1)):
                if bound is not None and self.meets(record, when, args):
                    room = (POSITIVE if is_open else NOT_NEGATIVE).scaled(side)
                    found = found.meet(self.range(instance(record, bound, args)).plus(room))
        return EVERYTHING if found.is_empty else found


def _image(record: Function, args: list[Range]) -> Range:
    """Where a function has a trend in each argument, it is least and greatest at two corners."""
    parameters = [atom("var", label=parameter.name) for parameter in record.parameters]
    box = Enclosure(dict(zip(parameters, args, strict=True)))
    terms = [each.term for each in parameters]
    trends = {t.parameter: t for t in record.trends if box.meets(record, t.when, terms)}
    if len(trends) < len(args):
        return EVERYTHING
    found = EVERYTHING
    for side in (1, -1):
        corner: list[Rational | None] = []
        is_open = False
        for parameter, span in zip(record.parameters, args, strict=True):
            from_low = trends[parameter].way == side
            corner.append(span.low if from_low else span.high)
            is_open |= trends[parameter].strict and (span.low_open if from_low else span.high_open)
        ends = [end for end in corner if end is not None]
        with precision(BITS):
            value = ball_of(record, list(map(arb, ends))) if ends == corner else arb.nan()
            end = lower_end(value * side)
        found = found.meet(Range(end, None, is_open or end is None).scaled(side))
    return found


def _built_in_range(kind: str, args: list[Range]) -> Range:
    """The values that an atom can take where it has one, given those of its arguments."""
    match kind, args:
        case "pi", []:
            return exactly(1).image(lambda x: x * arb.pi(), POSITIVE)
        case "abs", [x]:
            return x.absolute()
        case "exp", [x]:
            return x.image(arb.exp, POSITIVE)
        case "log", [x]:
            return x.absolute().image(arb.log, EVERYTHING)
        case "floor", [x]:
            return x.plus(Range(fmpq(-1), fmpq(0), True, False)).whole_part()
        case "max", [x, y]:
            low, high = x.meet(y), x.join(y)
            return Range(low.low, high.high, low.low_open, high.high_open)
        case "pow", [x, y] if -1 not in x.signs | y.signs:
            is_small = x.high is not None and x.high <= 1
            return Range(fmpq(0), fmpq(1), False, False) if is_small else NOT_NEGATIVE
    return EVERYTHING
