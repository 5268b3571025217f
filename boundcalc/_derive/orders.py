"""The leading order of a formula in chosen variables.

Orders add, multiply and take powers. Every comparison of two is the prover's.
"""

import math
from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import product as pairs_of

from boundcalc._derive.logarithms import Expander, is_power_or_function
from boundcalc._derive.proving import Check, Setting
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._numeric import evaluate
from boundcalc._prove.products import Monomial, gathered, is_single, powers, product, raised
from boundcalc.errors import BoundcalcError, LimitError

_MOST_TERMS = 60
# Past 1/3 and 3, the logarithms of 1/x and of x exceed 1.
_FAR, _VERY_FAR = 3, 10**9
_BY_PARTS = ("max", "min", "abs", "floor", "ceil")
_DECADES = (20, 40, 80)


class Orders:
    """Finds terms t, none negative, with |formula| <= K * (the sum of the t) in `regime`.

    K may depend on the variables that are not chosen. `checks` gathers the proofs that were used.
    """

    def __init__(self, known: Setting, chosen: Collection[str], formula: Formula) -> None:
        self._chosen, self._known = set(chosen), known
        parts = set(tree.walk(Expander(known, self._is_split_off).everywhere(formula)))
        self.regime: list[Relation] = []
        for name in chosen:  # in turn, since the assumptions may tie one to another
            self.regime += self._far_out(name, parts)
            self._known = known.given(*self.regime)
        self.checks: list[Check] = []

    def _far_out(self, name: str, parts: Collection[Formula]) -> list[Relation]:
        letter = tree.Variable(name)
        if self._known.variable(name).parameters:
            return []
        if self._known.shrinks(name):
            limit = letter <= Fraction(1, _FAR)
        else:
            calls = (p for p in parts if isinstance(p, tree.Binder | tree.Call) and name in p.names)
            limit = letter >= (_FAR if any(p.op not in _BY_PARTS for p in calls) else 1)
        # A regime that the assumptions imply says nothing, and one that they exclude is empty.
        opposite = Relation(limit.rhs, limit.op, letter)
        if self._known.glance(limit) or self._known.glance(opposite):
            return []
        is_tied = any(name in fact.names and len(fact.names) > 1 for fact in self._known.facts)
        return [] if is_tied and any(self._is_held_back(f, limit) for f in self.regime) else [limit]

    def _is_held_back(self, earlier: Relation, limit: Relation) -> bool:
        """Whether the limit keeps the letter of an earlier one from going far."""
        letter = earlier.lhs
        is_near = letter <= _VERY_FAR if ">" in earlier.op else letter * _VERY_FAR >= 1
        return bool(self._known.given(limit).glance(is_near)) and not self._known.glance(is_near)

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
        if (plain := self._as_a_power(formula)) is not None:
            return [plain]
        if formula.op == "min" and all(self._size(part) == part for part in formula.args):
            orders = [gathered(self._pruned(part)) for part in formula.args]
            for order in reversed(orders[:]):
                if any(self.is_dominated(other, [order]) for other in orders if other is not order):
                    orders.remove(order)
            return [tree.call("min", *orders)]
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

    def _as_a_power(self, formula: Formula) -> Formula | None:
        """x^p*log(x)^q for a function or a difference in one chosen letter, if within that."""
        live = [name for name in tree.variables(formula) if name in self._chosen]
        is_difference = formula.op == "add" and any(map(tree.is_negated, formula.args))
        is_function = isinstance(formula, tree.Call | tree.Binder) and formula.op not in _BY_PARTS
        if len(live) != 1 or not (is_difference or is_function) or formula.op == "exp":
            return None
        x = raised(tree.Variable(live[0]), -1 if self._known.shrinks(live[0]) else 1)
        sizes = [self._log_size(formula, live[0], decade) for decade in _DECADES]
        if formula == tree.log(x) or not all(map(math.isfinite, sizes)):
            return None
        first, second = sizes[1] - sizes[0], sizes[2] - sizes[1]
        p = Fraction(round(12 * (second - first) / (_DECADES[0] * math.log(10))), 12)
        logs = (2 * first - second) / math.log(2)
        q = Fraction(round(2 * logs), 2)
        if formula.op == "log" and abs(logs - q) > 0.1:  # such as log(log(x))
            return None
        guess = product(raised(x, p) * raised(tree.log(x), q))
        others = [tree.Variable(name) for name in tree.variables(formula) if name not in live]
        weight = tree.mul(*(1 + self._size(h) + 1 / self._size(h) for h in others))
        is_within = max(abs(p), abs(q)) < _MOST_TERMS and self._ordered(
            self._size(formula), weight * guess
        )
        return guess if is_within else None

    def _log_size(self, formula: Formula, name: str, decade: int) -> float:
        """Far out in one letter, with the others at 3 or 1/3."""
        point = {
            each: Number(10**decade if each == name else _FAR)
            ** (-1 if self._known.shrinks(each) else 1)
            for each in formula.names
        }
        try:
            return float(evaluate(tree.log(tree.call("abs", tree.substitute(formula, point)))))
        except (BoundcalcError, ArithmeticError):
            return math.nan

    def _ordered(self, smaller: Formula, larger: Formula) -> bool:
        check = self._known.order(smaller, larger, "a term of lower order")
        self.checks += [check] if check else []
        return bool(check)

    def _may_be_within(self, smaller: Formula, larger: Formula) -> bool:
        """Whether their ratio seems not to grow with any one letter."""
        ratio = smaller / larger
        sizes = ([self._log_size(ratio, name, d) for d in _DECADES[:2]] for name in ratio.names)
        return all(far < near + 1e-3 for near, far in sizes)

    def confirms(self, formula: Formula, order: Formula) -> bool:
        """The second check, on the formula as typed. Only a refutation makes it False."""
        if not self._chosen.issuperset(tree.variables(formula)):
            return True
        check = self._known.order(self._size(formula), order, "the formula as typed")
        self.checks += [check] if check else []
        return check.status != "refuted" or not check.at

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
            if self._may_be_within(smaller, larger) and self._ordered(smaller, larger):
                return True
        return False


def _distinct(terms: Iterable[Formula]) -> list[Formula]:
    found = list({frozenset(Monomial.of(term).powers.items()): term for term in terms}.values())
    if len(found) > _MOST_TERMS:
        raise LimitError(f"the formula has more than {_MOST_TERMS} terms. Choose fewer variables.")
    return found
