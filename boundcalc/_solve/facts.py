"""What is known of a closed form's variables, and what its algebra has had to assume."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding
from boundcalc._model.variable import Range
from boundcalc._numeric import holds, sign_of
from boundcalc._numeric.interval import INFINITY, MINUS_INFINITY, Interval
from boundcalc._numeric.precision import START_BITS, precision
from boundcalc._numeric.ranges import enclose, meets
from boundcalc._numeric.slopes import NO_ENCLOSURE
from boundcalc._prove.algebra import Algebra
from boundcalc._prove.tidy import tidy
from boundcalc.errors import BoundcalcError

_SAMPLES = 400
_WIDEST_SAMPLE_BITS = 48


class NoClosedForm(Exception):
    pass


class Facts:
    """One case. Whatever the ranges and the hypotheses leave open is kept as a proviso.

    An open sign is taken as it is at a typical point, unless its turn is among `flipped`.
    """

    def __init__(
        self,
        binding: Binding,
        ranges: dict[str, Range],
        hypotheses: Sequence[Relation],
        flipped: Sequence[int] = (),
    ) -> None:
        self._ranges = dict(ranges)
        self._taken = {*binding.expansion.seen}
        self._flipped = flipped
        self._hypotheses = hypotheses
        self.open_signs: dict[Formula, int] = {}
        self.provisos: dict[Relation, None] = {}
        self.names: dict[str, Formula] = {}

    def range_of(self, name: str) -> Range:
        return self._ranges[name]

    def fresh(self, stem: str, within: Range | None = None) -> tree.Variable:
        name = tree.fresh_name(stem, self._taken)
        self._taken.add(name)
        if within:
            self._ranges[name] = within
        return tree.Variable(name)

    def abbreviate(self, stem: str, formula: Formula) -> Formula:
        variable = self.fresh(stem)
        self.names[variable.name] = self.in_full(formula)
        return variable

    def in_full(self, formula: Formula) -> Formula:
        return tree.substitute(formula, self.names)

    def tidy(self, formula: Formula) -> Formula:
        return tidy(formula, self._known(formula), widen=True)

    def is_in_range(self, relation: Relation) -> bool:
        """Whether the variables' ranges alone show it."""
        with precision(START_BITS), suppress(*NO_ENCLOSURE):
            box = {name: _interval(self._ranges[name]) for name in relation.names}
            gap = enclose(relation.lhs - relation.rhs, box, where_defined=True)
            return bool(meets(gap, relation.op))
        return False

    def shows(self, relation: Relation) -> bool:
        relation = Relation(self.in_full(relation.lhs), relation.op, self.in_full(relation.rhs))
        if not relation.names:
            with suppress(BoundcalcError):
                return holds(relation)
            return False
        known = (*self._known(relation), *self.provisos)
        return self.is_in_range(relation) or Algebra(known).evident(relation)

    def assume(self, relation: Relation) -> None:
        if self.shows(relation):
            return
        left, right = (self.tidy(self.in_full(side)) for side in relation.args)
        relation = Relation(left, relation.op, right)
        if self.shows(tree.opposite(relation)) or not (relation.names or self.shows(relation)):
            raise NoClosedForm
        if relation.names:
            self.provisos[relation] = None

    def sign(self, formula: Formula) -> int:
        formula = self.tidy(self.in_full(formula))
        if self.shows(formula > 0) or self.shows(formula < 0):
            return 1 if self.shows(formula > 0) else -1
        if formula not in self.open_signs:
            sign = 1
            with suppress(BoundcalcError):
                sign = sign_of(formula, {n: _typical(self._ranges[n]) for n in formula.names}) or 1
            self.open_signs[formula] = -sign if len(self.open_signs) in self._flipped else sign
        sign = self.open_signs[formula]
        self.assume(formula > 0 if sign > 0 else formula < 0)
        return sign

    def samples(self, names: Sequence[str]) -> Iterator[dict[str, fmpq]]:
        """Values that meet the hypotheses and the provisos, as far as those speak of `names`."""
        generator = random.Random(0)
        rules = [r for r in (*self._hypotheses, *self.provisos) if r.names <= {*names}]
        for turn in range(_SAMPLES):
            bits = min(2 + turn // 4, _WIDEST_SAMPLE_BITS)
            values = {name: _sample(self._ranges[name], bits, generator) for name in names}
            with suppress(BoundcalcError):
                if all(holds(rule, values) for rule in rules):
                    yield values

    def _known(self, formula: Formula) -> tuple[Formula, ...]:
        names = sorted(formula.names.union(*(each.names for each in self._hypotheses)))
        ranged = (self._ranges[n].on(tree.Variable(n)) for n in names if n in self._ranges)
        return *(rule for rules in ranged for rule in rules), *self._hypotheses


def _interval(within: Range) -> Interval:
    low, high = within
    ends = low.value if low else MINUS_INFINITY, high.value if high else INFINITY
    return Interval.between(*ends, nonzero=not within.admits(fmpq(0)))


def _inside(within: Range, distance: fmpq) -> fmpq:
    low, high = within
    if low and high:
        return low.value + (high.value - low.value) * distance / (1 + distance)
    return low.value + distance if low else high.value - distance if high else distance


def _typical(within: Range) -> fmpq:
    return _inside(within, fmpq(1, 10))


def _sample(within: Range, bits: int, generator: random.Random) -> fmpq:
    distance = fmpq(generator.randrange(1010, 2017), 1009) * fmpq(2) ** generator.randint(
        -bits, bits
    )
    return _inside(within, distance if any(within) else distance * generator.choice((1, -1)))
