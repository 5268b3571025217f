"""The leading order of a formula in chosen variables. A term is dropped only by proof."""

from collections.abc import Collection, Iterable, Sequence
from itertools import product as pairs_of

import sympy
from sympy import Integer, Rational, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most
from boundcalc._derive.logarithms import Expander, is_power_or_function, is_small
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.tidying import monomial, product
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula
from boundcalc.errors import LimitError

_MOST_TERMS = 60
# Past 1/3 and 3, the logarithms of 1/x and of x exceed 1.
_FAR = 3


class Orders:
    """Finds terms t, none negative, with |formula| <= K * (the sum of the t) in `regime`.

    K may depend on the variables that are not chosen. `checks` gathers the proofs that were used.
    """

    def __init__(self, known: Setting, chosen: Collection[str], formulas: Iterable[Formula]):
        self._chosen, self._known = set(chosen), known
        expander = Expander(known, self._is_split_off)
        parts = {part for formula in formulas for part in tree.walk(expander.everywhere(formula))}
        self.regime = [limit for name in chosen for limit in self._far_out(name, parts)]
        self._known = known.given(*self.regime)
        self.checks: list[Check] = []

    def _far_out(self, name: str, parts: Collection[Formula]) -> list[Formula]:
        symbol, variable = sympy.Symbol(name), self._known.variable(name)
        if variable.parameters:
            return []
        if is_small(self._known, name):
            limit = at_most(symbol, Rational(1, _FAR))
        elif tree.log(symbol) in parts:
            limit = at_least(symbol, Integer(_FAR))
        else:
            limit = at_least(symbol, S.One)
        # A regime that the assumptions imply says nothing, and one that they exclude is empty.
        opposite = tree.rebuild(limit, [limit.rhs, limit.lhs])
        return [] if self._known.glance(limit) or self._known.glance(opposite) else [limit]

    def _is_live(self, formula: Formula) -> bool:
        return bool(self._chosen.intersection(tree.variables(formula)))

    def _is_split_off(self, base: Formula) -> bool:
        is_shrinking = any(is_small(self._known, name) for name in tree.variables(base))
        return not self._is_live(base) or is_shrinking or base.is_Pow or is_power_or_function(base)

    def leading(self, formula: Formula) -> list[Formula]:
        expander = Expander(self._known, self._is_split_off)
        return self._pruned(self._terms(expander.everywhere(formula)))

    def _terms(self, formula: Formula) -> list[Formula]:
        parts = tree.arguments_of(formula)
        if not self._is_live(formula):
            return [S.One]
        if isinstance(formula, sympy.Add | sympy.Max | sympy.Min | sympy.Abs):
            return _distinct(term for part in parts for term in self._terms(part))
        if isinstance(formula, sympy.floor | sympy.ceiling):
            return _distinct([*self._terms(parts[0]), S.One])
        powers = algebra.powers(formula)
        if powers != [(formula, 1)]:
            terms = [S.One]
            for base, count in powers:
                for factor in self._factors(base, count):
                    terms = _distinct(product(tree.mul(*pair)) for pair in pairs_of(terms, factor))
            return terms
        if formula.is_Pow and formula.exp.is_Rational and formula.exp > 0:
            return [tree.power(summed(self._pruned(self._terms(formula.base))), formula.exp)]
        return [self._size(formula)]

    def _factors(self, base: Formula, count: int) -> list[list[Formula]]:
        if count > 0 or not self._is_live(base):
            return [self._pruned(self._terms(base))] * abs(count)
        return [[algebra.raised(self._divisor(base), count)]]

    def _divisor(self, base: Formula) -> Formula:
        """A divisor must be bounded from below, so 1 - x may stand as 1 only by proof."""
        terms = self._pruned(self._terms(base))
        is_comparable = len(terms) == 1 and self._proved(
            at_least(tree.mul(Integer(_FAR), base), terms[0]), "a divisor keeps its order"
        )
        return (
            terms[0]
            if is_comparable and self._proved(algebra.positive(terms[0]), "a divisor")
            else self._size(base)
        )

    def _size(self, formula: Formula) -> Formula:
        if self._proved(at_least(formula, S.Zero), "a factor is not negative"):
            return formula
        return tree.call(sympy.Abs, formula)

    def _proved(self, claim: Formula, purpose: str) -> bool:
        check = self._known.glance(claim, purpose)
        if check and check not in self.checks:
            self.checks.append(check)
        return bool(check)

    def _pruned(self, terms: Sequence[Formula]) -> list[Formula]:
        kept = list(terms)
        for term in reversed(terms):
            if self.is_dominated(term, [other for other in kept if other is not term]):
                kept.remove(term)
        return kept

    def is_dominated(self, term: Formula, others: Iterable[Formula]) -> bool:
        """No factor is negative, so those that two terms share may be cancelled."""
        for other in others:
            (_, ours), (_, theirs) = monomial(term), monomial(other)
            shared = {
                b: min(n, theirs[b], key=abs) for b, n in ours.items() if n * theirs.get(b, 0) > 0
            }
            common = tree.mul(*(algebra.raised(base, count) for base, count in shared.items()))
            smaller, larger = (product(tree.div(side, common)) for side in (term, other))
            if smaller == larger or self._proved(at_most(smaller, larger), "a term of lower order"):
                return True
        return False


def _distinct(terms: Iterable[Formula]) -> list[Formula]:
    found = list({frozenset(monomial(term)[1].items()): term for term in terms}.values())
    if len(found) > _MOST_TERMS:
        raise LimitError(f"the formula has more than {_MOST_TERMS} terms. Choose fewer variables.")
    return found


def summed(terms: Sequence[Formula]) -> Formula:
    """The sum, with the factors that all terms share put in front."""
    counts = [monomial(term)[1] for term in terms]
    shared = [
        algebra.raised(base, count)
        for base, count in counts[0].items()
        if all(other.get(base) == count for other in counts)
    ]
    rest = tree.add(*(product(tree.div(term, tree.mul(*shared))) for term in terms))
    return tree.mul(product(tree.mul(*shared)), rest)
