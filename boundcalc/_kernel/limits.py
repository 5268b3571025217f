"""One-sided limits, by expansions with remainders.

The variable is written with w, which tends to infinity. Every atom that depends on w is rewritten
exactly, for large w, in *scales* (w, its iterated logarithms, and exponentials of scales) and
*remainders* (fresh variables, each standing for some bounded function of w).
"""

import math
from collections.abc import Callable
from itertools import count

from boundcalc._formula.functions.record import Estimate, Function, c
from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, Rewriter, derivative, substitute
from boundcalc._kernel.context import Context
from boundcalc._kernel.rules import demand, insist
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Poly,
    Term,
    Unworkable,
    add,
    product,
    variable,
)

MAX_ORDER = 8
_W, _Z = "#w", "#z"
_REMAINDER = "#r"
_MAX_UNBOUNDED_TERMS = 8


class TooShort(Unworkable):
    """The limit hangs on a remainder. Longer expansions may find it."""


def limit(
    term: Term,
    name: str,
    end: Term | None,
    side: int,
    order: int,
    known: Context,
    require: Callable[[Fact], None],
) -> Term | None:
    """The limit as the variable moves up (side 1) or down (-1) to `end`, or to infinity.

    None is plus infinity. `require` raises unless a fact on the other variables is evident.
    """
    expansion = _Expansion(order, known, require)
    coefficient, scale = expansion.lead(expansion(_on_path(term, name, end, side)))
    trend = -1 if coefficient is ZERO else expansion.trend(scale)
    if trend <= 0:
        return ZERO if trend else _without_remainder(coefficient)
    if expansion.sign(coefficient) < 0:
        raise Unworkable("the limit is minus infinity")
    return None


def leading(term: Term, name: str, end: Term | None, side: int, order: int, known: Context) -> Term:
    """A term in the other variables, whose sign this one has in the end unless it vanishes.

    It is `ZERO` only if this one is zero in the end.
    """
    expansion = _Expansion(order, known, lambda fact: demand(known, fact))
    expanded = expansion(_on_path(term, name, end, side))
    coefficient, _ = expansion.lead(expanded)
    if coefficient is ZERO:
        insist(expanded is ZERO)
    return ONE * expansion.sign(coefficient) if _has_remainder(coefficient) else coefficient


def _on_path(term: Term, name: str, end: Term | None, side: int) -> Term:
    w = variable(_W)
    return substitute(term, name, w * side if end is None else end - atoms.exp(-w) * side)


def _has_remainder(term: Term) -> bool:
    return any(name.startswith(_REMAINDER) for name in term.variables)


def _without_remainder(term: Term) -> Term:
    if _has_remainder(term):
        raise TooShort
    return term


class _Expansion(Rewriter):
    def __init__(self, order: int, known: Context, require: Callable[[Fact], None]) -> None:
        super().__init__()
        self._order, self._known, self._require = order, known, require
        self._tidy = known.plus(Fact(variable(_W) - 16)).tidy
        self._remainders = (variable(f"{_REMAINDER}{n}") for n in count())
        self._powers: dict[tuple[Atom, Exponent], Term] = {}

    def sign(self, term: Term) -> int:
        self._require_nonzero(term)
        if self._known.holds(Fact(-term, ">")):
            return -1
        self._require_evident(Fact(term, ">"))
        return 1

    def _require_nonzero(self, coefficient: Term) -> None:
        self._require_evident(Fact(coefficient, "!="))

    def _require_evident(self, fact: Fact) -> None:
        """Remainders stay in closed ranges, so what is never zero there keeps away from zero."""
        if not _has_remainder(fact.term):
            self._require(fact)
        elif not self._known.holds(fact):
            raise TooShort

    def _between(self, low: Term, high: Term) -> Term:
        insist(self._known.holds(Fact(high - low)))
        remainder = next(self._remainders)
        self._known = self._known.plus(Fact(remainder - low), Fact(high - remainder))
        return remainder

    def _sign_in_the_end(self, term: Term) -> int:
        """Of a term that is already expanded."""
        return 0 if term is ZERO else self.sign(self.lead(term)[0])

    def lead(self, term: Term) -> tuple[Term, Term]:
        """(c, s) with term = (c + o(1)) * s, where c is bounded and s is a product of scales."""
        term = self._tidy(term)
        coefficient, scale = product(term.coefficient, ()), ONE
        for base, exponent in term.factors:
            if _W not in base.variables:
                c, s = base.term, ONE
            else:
                c, s = self._dominant(base) if isinstance(base, Poly) else (ONE, base.term)
            if exponent < 0:
                self._require_nonzero(c)
            coefficient *= atoms.raised(c, exponent)
            scale *= atoms.raised(s, exponent)
        return coefficient, scale

    def _dominant(self, poly: Poly) -> tuple[Term, Term]:
        groups: dict[Term, list[Term]] = {}
        for part in poly.summands:
            scale = product(1, [factor for factor in part.factors if _W in factor[0].variables])
            groups.setdefault(scale, []).append(part / scale)
        best, *others = groups
        for other in others:
            trend = self.trend(other / best)
            if not trend:
                raise Unworkable("one scale has two forms")
            best = other if trend > 0 else best
        return add(*groups[best]), best

    def trend(self, scale: Term) -> int:
        """1 if a product of scales tends to infinity, -1 if to zero, and 0 if it is 1."""
        if any(each.kind == "exp" for each in scale.atoms):
            coefficient, inner = self.lead(atoms.log(scale))
            if self.trend(inner) <= 0:
                raise Unworkable("one scale has two forms")
            return self.sign(coefficient)
        powers: dict[int, Exponent] = {}  # by the number of logarithms around w
        for base, exponent in scale.factors:
            depth = sum(each.kind == "log" for each in base.term.atoms)
            powers[depth] = powers.get(depth, 0) + exponent
        return next((1 if e > 0 else -1 for _, e in sorted(powers.items()) if e), 0)

    def skips(self, base: Base) -> bool:
        return _W not in base.variables

    def power(self, base: Base, exponent: Exponent) -> Term:
        if isinstance(base, Poly) or base.kind not in ("exp", "abs"):
            return super().power(base, exponent)
        if (base, exponent) not in self._powers:
            inner = self(base.args[0])
            if base.kind == "exp":
                found = self._exp(inner * exponent)
            elif inner is ZERO:
                found = atoms.magnitude(inner, exponent)
            else:
                main, small = self._split(inner)
                series = self._taylor(atoms.magnitude(variable(_Z) + 1, exponent), small)
                found = atoms.magnitude(main, exponent) * series
            self._powers[base, exponent] = found
        return self._powers[base, exponent]

    def atom(self, old: Atom) -> Term:
        if old.kind == "var":
            return old.term
        inner = self(old.args[0])
        if old.kind == "floor":
            return inner - self._between(ZERO, ONE)
        if old.kind == "max":
            other = self(old.args[1])
            return inner if self._sign_in_the_end(inner - other) >= 0 else other
        if old.kind == "pow":
            side = self._sign_in_the_end(inner)
            size = self(atoms.exp(old.args[1] * atoms.log(old.args[0])))
            return size if side > 0 else size * self._between(-ONE, ONE)
        if atoms.is_rough(old) or len(old.args) > 1:
            raise Unworkable("the term may have a jump or a corner")
        if old.kind == "log":
            main, small = self._split(inner)
            return atoms.log(main) + self._taylor(atoms.log(variable(_Z) + 1), small)
        coefficient, scale = self.lead(inner)
        trend = self.trend(scale)
        if trend <= 0:
            centre = ZERO if trend else _without_remainder(coefficient)
            function = atoms.apply(old.kind, (centre + variable(_Z),), old.label)
            for need in atoms.needs_to_be_smooth(function, _Z):
                if _Z in need.term.variables:  # it must hold on both sides of the centre
                    at_centre = substitute(need.term, _Z, ZERO)
                    self._require(Fact(at_centre, "!=" if need.relation == "!=" else ">"))
            return self._taylor(function, inner - centre)
        record = atoms.record_of(old.kind, old.label)
        if record.at_infinity is None:
            return self._estimated(record, old.args)
        far = self._far(old, old.args[0] * self.sign(coefficient), scale)
        if self.sign(coefficient) > 0:
            return far
        if record.reflection is None:
            raise Unworkable(f"the prover does not know how {old.kind} ends")
        z = variable(_Z)
        (mirror,) = atoms.apply(old.kind, (z,), old.label).surface
        return atoms.replace(atoms.instance(record, record.reflection, [z]), mirror, far)

    def _estimated(self, record: Function, args: tuple[Term, ...]) -> Term:
        """By the first of a record's estimates, or bounds, whose conditions hold in the end."""
        bounds = (Estimate(c, v.least, v.most, v.when) for v in record.values if v.least and v.most)
        for form, low, high, when in (*record.estimates, *bounds):
            facts = atoms.conditions(record, when, args)
            if not (low.names or high.names) and all(
                self._sign_in_the_end(self(fact.term)) > 0 for fact in facts
            ):
                ends = (atoms.instance(record, end, args) for end in (low, high))
                values = {record.parameters[0].name: args[0], c.name: self._between(*ends)}
                return self(atoms.Translator(values).term(form))
        raise Unworkable(f"the prover does not know how {record.name} ends")

    def _far(self, old: Atom, argument: Term, scale: Term) -> Term:
        """The function at an argument that grows like `scale`."""
        factor, series, power = atoms.expansion(old.kind, old.label, argument, self._order)
        return self(factor) * (self(series) + next(self._remainders) / scale**power)

    def _split(self, term: Term) -> tuple[Term, Term]:
        """(main, small) with term = main * (1 + small)."""
        coefficient, scale = self.lead(term)
        self._require_nonzero(coefficient)
        return coefficient * scale, term / (coefficient * scale) - 1

    def _taylor(self, function: Term, small: Term) -> Term:
        """A function of z, smooth at 0, at an argument that tends to 0."""
        small = self._tidy(small)
        if small is ZERO:
            return substitute(function, _Z, ZERO)
        _, scale = self.lead(small)
        if self.trend(scale) >= 0:
            raise TooShort
        parts = [next(self._remainders) * scale**self._order]
        for k in range(self._order):
            parts.append(substitute(function, _Z, ZERO) * small**k / math.factorial(k))
            function = derivative(function, _Z)
        return add(*parts)

    def _exp(self, term: Term) -> Term:
        peeled = ONE
        for _ in range(_MAX_UNBOUNDED_TERMS):
            coefficient, scale = self.lead(term)
            if coefficient is ZERO or self.trend(scale) < 0:
                return peeled * self._taylor(atoms.exp(variable(_Z)), term)
            peeled *= atoms.exp(
                coefficient if scale is ONE else _without_remainder(coefficient) * scale
            )
            term -= coefficient * scale
        raise Unworkable("an exponent has too many large terms")
