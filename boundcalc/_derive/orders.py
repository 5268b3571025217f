"""The leading order of a formula in chosen variables. A term is dropped only by proof."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import product as pairs_of

from boundcalc._derive.logarithms import Expander, is_power_or_function
from boundcalc._derive.proving import Check, Setting
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._prove.products import Monomial, gathered, is_single, powers, product, raised
from boundcalc.errors import LimitError

_MOST_TERMS = 60
# Past 1/3 and 3, the logarithms of 1/x and of x exceed 1.
_FAR = 3


class Orders:
    """Finds terms t, none negative, with |formula| <= K * (the sum of the t) in `regime`.

    K may depend on the variables that are not chosen. `checks` gathers the proofs that were used.
    """

    def __init__(self, known: Setting, chosen: Collection[str], formula: Formula) -> None:
        self._chosen, self._known = set(chosen), known
        parts = set(tree.walk(Expander(known, self._is_split_off).everywhere(formula)))
        self.regime = [limit for name in chosen for limit in self._far_out(name, parts)]
        self._known = known.given(*self.regime)
        self.checks: list[Check] = []

    def _far_out(self, name: str, parts: Collection[Formula]) -> list[Relation]:
        letter = tree.Variable(name)
        if self._known.variable(name).parameters:
            return []
        if self._known.shrinks(name):
            limit = letter <= Fraction(1, _FAR)
        else:
            limit = letter >= (_FAR if tree.log(letter) in parts else 1)
        # A regime that the assumptions imply says nothing, and one that they exclude is empty.
        opposite = Relation(limit.rhs, limit.op, letter)
        return [] if self._known.glance(limit) or self._known.glance(opposite) else [limit]

    def _is_live(self, formula: Formula) -> bool:
        return not self._chosen.isdisjoint(tree.variables(formula))

    def _is_split_off(self, base: Formula) -> bool:
        is_shrinking = any(map(self._known.shrinks, tree.variables(base)))
        is_whole_thing = base.op == "pow" or is_power_or_function(base)
        return not self._is_live(base) or is_shrinking or is_whole_thing

    def leading(self, formula: Formula) -> list[Formula]:
        return self._pruned(Expander(self._known, self._is_split_off).everywhere(formula))

    def _terms(self, formula: Formula) -> list[Formula]:
        if not self._is_live(formula):
            return [tree.ONE]
        if formula.op in ("add", "max", "min", "abs"):
            return _distinct(term for part in formula.args for term in self._terms(part))
        if formula.op in ("floor", "ceil"):
            return _distinct([*self._terms(formula.args[0]), tree.ONE])
        if is_single(formula):
            return [self._size(formula)]
        terms: list[Formula] = [tree.ONE]
        for base, count in powers(formula):
            for factor in self._factors(base, count) if self._is_live(base) else ():
                terms = _distinct(product(tree.mul(*pair)) for pair in pairs_of(terms, factor))
        return terms

    def _factors(self, base: Formula, count: Fraction) -> list[list[Formula]]:
        if count < 0:
            return [[raised(self._divisor(base), count)]]
        terms = self._pruned(base)
        return [terms] * int(count) if count.denominator == 1 else [[gathered(terms) ** count]]

    def _divisor(self, base: Formula) -> Formula:
        """A divisor must be bounded from below, so 1 - x may stand as 1 only by proof."""
        order = gathered(self._pruned(base))
        is_comparable = self._proved(_FAR * base >= order, "a divisor keeps its order")
        return order if is_comparable and self._proved(order > 0, "a divisor") else self._size(base)

    def _size(self, formula: Formula) -> Formula:
        is_plain = self._proved(formula >= 0, "a factor is not negative")
        return formula if is_plain else tree.call("abs", formula)

    def _proved(self, claim: Formula, purpose: str) -> bool:
        check = self._known.glance(claim, purpose)
        if check and check not in self.checks:
            self.checks.append(check)
        return bool(check)

    def _pruned(self, formula: Formula) -> list[Formula]:
        kept = self._terms(formula)
        for term in reversed(kept[:]):
            if self.is_dominated(term, [other for other in kept if other is not term]):
                kept.remove(term)
        return kept

    def is_dominated(self, term: Formula, others: Iterable[Formula]) -> bool:
        """No factor is negative, so those that two terms share may be cancelled."""
        for other in others:
            ours, theirs = Monomial.of(term).powers, Monomial.of(other).powers
            shared = [
                (b, min(n, theirs[b], key=abs)) for b, n in ours.items() if n * theirs.get(b, 0) > 0
            ]
            common = tree.mul(*(raised(base, count) for base, count in shared))
            smaller, larger = product(term / common), product(other / common)
            if smaller == larger or self._proved(smaller <= larger, "a term of lower order"):
                return True
        return False


def _distinct(terms: Iterable[Formula]) -> list[Formula]:
    found = list({frozenset(Monomial.of(term).powers.items()): term for term in terms}.values())
    if len(found) > _MOST_TERMS:
        raise LimitError(f"the formula has more than {_MOST_TERMS} terms. Choose fewer variables.")
    return found
