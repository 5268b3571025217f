"""Isolates an unknown in an inequality by algebra, noting what each step assumes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.domain import conditions_of
from boundcalc._formula.functions import FUNCTIONS, defined
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import ZERO, Call, Formula, Number, Power, Relation, call, exp, log
from boundcalc._kernel.logic import replaced
from boundcalc._model.variable import Range
from boundcalc._solve.facts import Facts, NoClosedForm
from boundcalc._solve.terms import Terms, terms_in
from boundcalc._solve.unknowns import POSITIVE

_LONGEST_INLINE = 12


class Limit(NamedTuple):
    """The unknown is at least `formula` if `is_lower`, and otherwise at most."""

    is_lower: bool
    formula: Formula
    is_strict: bool = False


@dataclass(frozen=True)
class Isolator:
    """`changes` is how many more times the variable may be changed."""

    unknown: str
    facts: Facts
    is_strict: bool
    changes: int = 2

    def limits(self, larger: Formula, smaller: Formula) -> list[Limit]:
        """Limits on the unknown that together give larger >= smaller."""
        if not (self._varies(larger) or self._varies(smaller)):
            self.facts.assume(Relation(larger, ">" if self.is_strict else ">=", smaller))
            return []
        if smaller.op == "max":
            return [limit for term in smaller.args for limit in self.limits(larger, term)]
        if smaller.op == "abs":
            return self.limits(larger, call("max", smaller.args[0], 0 - smaller.args[0]))
        if larger.op == "min":
            return [limit for term in larger.args for limit in self.limits(term, smaller)]
        if self._varies(larger) != self._varies(smaller):
            is_lower = self._varies(larger)
            side, target = (larger, smaller) if is_lower else (smaller, larger)
            if (found := self._peeled(side, target, is_lower)) is not None:
                return found
        return self._mixed(larger, smaller)

    def _beyond(self, side: Formula, target: Formula, is_lower: bool) -> list[Limit]:
        return self.limits(side, target) if is_lower else self.limits(target, side)

    def _varies(self, formula: Formula) -> bool:
        return self.unknown in formula.names

    def _positive(self, formula: Formula) -> Formula:
        self.facts.assume(formula > 0)
        return formula

    def _peeled(self, side: Formula, target: Formula, is_lower: bool) -> list[Limit] | None:
        """Undoes the outermost operation, if the unknown stands in only one of its arguments."""
        if isinstance(side, tree.Variable):
            return [Limit(is_lower, self.facts.tidy(target), self.is_strict)]
        moving = [part for part in side.args if self._varies(part)]
        if len(moving) != 1:
            return None
        (inner,), fixed = moving, [part for part in side.args if not self._varies(part)]
        match side:
            case tree.Add():
                return self._beyond(inner, target - tree.add(*fixed), is_lower)
            case tree.Mul():
                scale = tree.mul(*fixed)
                return self._beyond(inner, target / scale, is_lower == (self.facts.sign(scale) > 0))
            case Power(base, _) if inner is not base:
                exponent = inner * log(self._positive(base))
                return self._beyond(exponent, log(self._positive(target)), is_lower)
            case Power(_, exponent):
                return self._without_power(inner, exponent, target, is_lower)
            case Call() if inner is side.args[-1]:
                return self._without_function(side, target, is_lower)
        return None

    def _without_power(
        self, base: Formula, exponent: Formula, target: Formula, is_lower: bool
    ) -> list[Limit]:
        root = tree.power(self._positive(target), tree.reciprocal(exponent))
        is_above = is_lower == (self.facts.sign(exponent) > 0)
        # Above a positive root the base is positive; below one, nothing says so.
        if not (is_above or self.facts.shows(base > 0)):
            is_whole = isinstance(exponent, Number) and exponent.q == 1 and exponent.p > 0
            if not is_whole:
                self._positive(base)
            elif isinstance(exponent, Number) and exponent.p % 2 == 0:
                base = call("abs", base)
        elif isinstance(exponent, Number) and exponent.p % 2 == 0 and exponent.q == 1:
            base = self._rising(base)
        return self._beyond(base, root, is_above)

    def _rising(self, formula: Formula) -> Formula:
        """It or its negative: the one that grows with the unknown, provided it is positive."""
        line = self._line(formula)
        return self._positive(0 - formula if line and self.facts.shows(line[0] < 0) else formula)

    def _without_function(self, side: Call, target: Formula, is_lower: bool) -> list[Limit] | None:
        record, (*others, inner) = FUNCTIONS[side.op], side.args
        if side.op in ("floor", "ceil"):
            # The whole number that the side must reach, and then where it first does.
            way = 1 if is_lower else -1
            goal = call("floor" if is_lower == self.is_strict else "ceil", target)
            goal += way * self.is_strict
            is_open = is_lower == (side.op == "ceil")
            return replace(self, is_strict=is_open)._beyond(inner, goal - way * is_open, is_lower)
        if side.op == "abs":
            return self.limits(self._rising(inner), target)
        if side.op == "kl":
            most = call("kl_inv", others[0], self._positive(target))
            if is_lower:
                self.facts.assume(inner < 1)
                return self.limits(inner, most)
            least = 1 - call("kl_inv", 1 - others[0], target)
            return [*self.limits(inner, least), *self.limits(most, inner)]
        trends = (t for t in record.trends if t.parameter == record.parameters[-1] and not t.when)
        trend = next(trends, None)
        if record.inverse is None or trend is None:
            return None
        named = {p.name: part for p, part in zip(record.parameters, others, strict=False)}
        is_above = is_lower == (trend.way > 0)
        for lowest, highest, _, when in record.values:
            for sign, end in ((">", lowest), ("<", highest)) if not when else ():
                if end is not None and end.names <= named.keys():
                    self.facts.assume(Relation(target, sign, tree.substitute(end, named)))
        for need in conditions_of(side):
            # What lies above a value in the domain is above the domain's lower end too.
            if isinstance(need, Relation) and not (
                need.lhs == inner and is_above == (">" in need.op)
            ):
                self.facts.assume(need)
        return self._beyond(inner, tree.substitute(record.inverse, named | {"u": target}), is_above)

    def _mixed(self, larger: Formula, smaller: Formula) -> list[Limit]:
        """The unknown stands in several places."""
        # A proviso on the unknown itself is the last resort.
        waiting = []
        for margin, positive in self._margins(larger, smaller):
            try:
                terms, needs = terms_in(margin, self.unknown, self.facts.tidy)
            except NoClosedForm:
                continue
            if solve := self._method_for(terms):
                waiting.append((solve, (*positive, *needs)))
                if all(self.facts.shows(part > 0) for part in positive if self._varies(part)):
                    return self._provided(*waiting[-1])
        for part, u, margin in self._changes_of_variable(larger - smaller) if self.changes else ():
            before = dict(self.facts.provisos)
            with suppress(NoClosedForm):
                inner = replace(self, unknown=u.name, changes=self.changes - 1)
                limits = inner._mixed(margin, ZERO)
                if not any(map(inner._varies, self.facts.provisos)):
                    if self.facts.shows(u > 0):
                        self._kept_positive(part, limits)
                    return self._through(part, limits)
            self.facts.provisos = before
        if not waiting:
            raise NoClosedForm
        return self._provided(*waiting[0])

    def _provided(
        self, solve: Callable[[], list[Limit]], positive: Sequence[Formula]
    ) -> list[Limit]:
        for part in positive:
            self._positive(part)
        return solve()

    def _margins(
        self, larger: Formula, smaller: Formula, is_cleared: bool = False
    ) -> Iterator[tuple[Formula, tuple[Formula, ...]]]:
        """Formulas with the sign of larger - smaller, where some others are positive."""
        yield larger - smaller, ()
        margin = tree.terms_of(larger - smaller)
        pairs = [(larger, smaller)]
        for index, term in enumerate(margin):
            if self._varies(term) and term not in (larger, -smaller):
                rest = tree.add(*margin[:index], *margin[index + 1 :])
                pairs.append((rest, -term) if tree.is_negated(term) else (term, 0 - rest))
        for high, low in pairs:
            factors = *tree.factors_of(high), *tree.factors_of(low)
            if ZERO not in factors and not any(map(tree.is_negated, factors)):
                yield tree.expanded_log(high) - tree.expanded_log(low), factors
                yield self.facts.tidy(high**2) - self.facts.tidy(low**2), factors
        if inside := [
            part.args[0] for t in margin for part in tree.factors_of(t) if part.op == "log"
        ]:
            gains = tree.add(*(term for term in margin if not tree.is_negated(term)))
            losses = tree.add(*(-term for term in margin if tree.is_negated(term)))
            yield self.facts.tidy(exp(gains)) - self.facts.tidy(exp(losses)), tuple(inside)
        parts = (tree.divisor_of(factor) for term in margin for factor in tree.factors_of(term))
        divisors = tuple(dict.fromkeys(part for part in parts if part and self._varies(part)))
        if divisors and not is_cleared:
            above, below = (
                tree.add(*(self.facts.tidy(tree.mul(t, *divisors)) for t in tree.terms_of(side)))
                for side in (larger, smaller)
            )
            for cleared, positive in self._margins(above, below, is_cleared=True):
                yield cleared, (*divisors, *positive)

    def _changes_of_variable(
        self, margin: Formula
    ) -> Iterator[tuple[Formula, tree.Variable, Formula]]:
        """Parts that may serve as the unknown, each with a name and the margin in that."""
        x = tree.Variable(self.unknown)
        margin = tree.transform(margin, self._in_exponentials)
        for part in dict.fromkeys(p for p in tree.walk(margin, into_binders=False) if p != x):
            if not self._varies(part) or part == margin:
                continue
            is_inside = part.op == "log" or isinstance(part, Power)
            line = self._line(part.args[0]) if is_inside or part.op == "exp" else None
            if line and (part.op == "exp" or line[1] != ZERO):
                slope, start = line
                u = self.facts.fresh("_u", POSITIVE)
                whole = part.args[0] if is_inside else exp(slope * x)
                undone = (u - start) / slope if is_inside else log(u) / slope
                changed = tree.substitute(margin, {self.unknown: undone})
            else:
                is_positive = self.facts.shows(part > 0)
                u = self.facts.fresh("_u", POSITIVE if is_positive else Range(None, None))
                whole, changed = part, replaced(margin, {part: u})
            if not self._varies(changed):
                yield whole, u, changed

    def _kept_positive(self, part: Formula, limits: list[Limit]) -> list[Limit]:
        """For limits that were found for a part that is positive."""
        if not any(limit.is_lower and self.facts.shows(limit.formula > 0) for limit in limits):
            self._positive(part)
        return limits

    def _through(self, part: Formula, limits: list[Limit]) -> list[Limit]:
        """From limits on a part to those on the unknown."""
        simpler = replace(self, changes=0)
        return [found for x in limits for found in simpler._beyond(part, x.formula, x.is_lower)]

    def _in_exponentials(self, part: Formula) -> Formula:
        if isinstance(part, Power) and self._varies(part.exponent):
            return exp(part.exponent * log(part.base)) if self.facts.shows(part.base > 0) else part
        is_plain = isinstance(part, Call) and self._varies(part) and not FUNCTIONS[part.op].domain
        written = defined(part) if isinstance(part, Call) and is_plain else None
        return written if written and any(p.op == "exp" for p in tree.walk(written)) else part

    def _line(self, formula: Formula) -> tuple[Formula, Formula] | None:
        """The slope and the value at 0 of a formula that is linear in the unknown."""
        with suppress(NoClosedForm):
            terms, _ = terms_in(formula, self.unknown, self.facts.tidy)
            start = terms.pop((Fraction(0), 0), ZERO)
            if terms.keys() == {(1, 0)}:
                return terms[Fraction(1), 0], start
        return None

    def _method_for(self, terms: Terms) -> Callable[[], list[Limit]] | None:
        """Dividing by a power of a positive x changes nothing, so only the gaps matter."""
        x = tree.Variable(self.unknown)
        if not self.facts.shows(x > 0):
            if not terms or terms.keys() - {(0, 0), (1, 0), (2, 0)}:
                solve = self._method_if_positive(terms)
                return solve and (lambda: self._kept_positive(x, solve()))
            coefficients = [terms.get((Fraction(p), 0), ZERO) for p in range(3)]
            return lambda: self._polynomial(*coefficients, is_positive=False)
        return self._method_if_positive(terms)

    def _method_if_positive(self, terms: Terms) -> Callable[[], list[Limit]] | None:
        logs = [(p, q) for p, q in terms if q]
        if not terms or len({p for p, _ in logs}) > 1:
            return None
        origin = logs[0][0] if logs else min(p for p, _ in terms)
        constant = terms.get((origin, 0), ZERO)
        rest = {p - origin: c for (p, q), c in terms.items() if p != origin}
        degrees = {q for _, q in logs}
        if not rest and degrees <= {1, 2}:
            of_logs = [terms.get((origin, q), ZERO) for q in range(3)]
            whole = log(tree.Variable(self.unknown))
            return lambda: self._through(whole, self._polynomial(*of_logs, is_positive=False))
        p = min(rest, default=Fraction(1))
        if not logs and rest.keys() <= {p, 2 * p}:
            return lambda: self._in_a_power(p, constant, rest[p], rest.get(2 * p, ZERO))
        if len(rest) == 1 and degrees == {1}:
            return lambda: self._of_power(p, self._lambert(p, rest[p], terms[origin, 1], constant))
        if len(terms) == 2 and len(rest) == 1 and max(degrees) > 1:
            return lambda: self._power_of_log(p, rest[p], terms[logs[0]], logs[0][1])
        return None

    def _in_a_power(
        self, p: Fraction, constant: Formula, slope: Formula, square: Formula
    ) -> list[Limit]:
        limits = self._polynomial(constant, slope, square, is_positive=True)
        if square == ZERO and p != 1:
            self._positive(limits[0].formula)
        return self._of_power(p, limits)

    def _polynomial(
        self, constant: Formula, slope: Formula, square: Formula, *, is_positive: bool
    ) -> list[Limit]:
        """square u^2 + slope u + constant >= 0. Of two rays, the one on which it holds for good."""
        if square == ZERO and slope == ZERO:
            return self.limits(constant, ZERO)
        if square == ZERO:
            return [self._limit(self.facts.sign(slope) > 0, -constant / slope)]
        way = self.facts.sign(square)
        a, b, c = (self.facts.tidy(way * each) for each in (square, slope, constant))
        spread = b**2 - 4 * a * c
        larger = self._limit(way > 0, (tree.sqrt(spread) - b) / (2 * a))
        if is_positive and self.facts.sign(c) < 0:
            return [larger]
        if is_positive:
            self.facts.assume(b < 0)
        self.facts.assume(spread >= 0)
        smaller = self._limit(True, (0 - b - tree.sqrt(spread)) / (2 * a))
        return [larger] if way > 0 else [smaller, larger]

    def _lambert(
        self, p: Fraction, slope: Formula, of_log: Formula, constant: Formula
    ) -> list[Limit]:
        """slope u + of_log log x + constant >= 0, with u = x^p."""
        way = self.facts.sign(slope)
        weight = -of_log / (p * slope)
        turns = self.facts.sign(weight) > 0
        values = map(
            self.facts.tidy,
            (weight if turns else -weight, p * constant / (of_log if turns else -of_log)),
        )
        a, b = (
            self.facts.abbreviate(name, value) if len(to_text(value)) > _LONGEST_INLINE else value
            for name, value in zip("ab", values, strict=True)
        )
        if not turns:
            # u = a (b - log u) has one root.
            return [self._limit(way > 0, a * call("lambertw", exp(b) / a))]
        # u = a (log u + b) has two. The larger, past which u wins for good, is on the branch -1.
        self.facts.assume(b + log(a) >= 1)
        argument = -exp(-b) / a
        larger = self._limit(way > 0, -a * call("lambertw_lower", argument))
        if way > 0 and p < 0:
            # Large x is small u.
            return [self._limit(False, -a * call("lambertw", argument))]
        return [larger] if way > 0 else [self._limit(True, -a * call("lambertw", argument)), larger]

    def _power_of_log(self, p: Fraction, slope: Formula, of_log: Formula, q: int) -> list[Limit]:
        """slope x^p + of_log (log x)^q >= 0, by taking the q-th root where x > 1."""
        way = self.facts.sign(slope)
        weight = tree.power(self._positive(-of_log / slope), Fraction(1, q))
        if p < 0 and way > 0:
            self.facts.assume(tree.Variable(self.unknown) >= 1)
        return self._of_power(p / q, self._lambert(p / q, Number(way), -way * weight, ZERO))

    def _limit(self, is_lower: bool, formula: Formula) -> Limit:
        return Limit(is_lower, self.facts.tidy(formula), self.is_strict)

    def _of_power(self, p: Fraction, limits: list[Limit]) -> list[Limit]:
        """From positive limits on x^p to those on x."""
        if p == 1:
            return limits
        return [self._limit(x.is_lower == (p > 0), tree.power(x.formula, 1 / p)) for x in limits]
