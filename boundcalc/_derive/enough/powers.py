"""A condition in powers and logarithms of the unknown, made explicit.

The highest power is set against the rest, and Young's inequality brings those to one power y of
the unknown. What is left is y >= f, with the unknown in f only inside logarithms. Each lies under
a tangent line, which gives y >= C*f with a pivot in the unknown's place.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from boundcalc._derive.algebra import is_constant, replaced, split
from boundcalc._derive.enough.growth import (
    NoRoute,
    Term,
    elasticity,
    is_slow,
    log_degree,
    spread,
    to_the,
)
from boundcalc._derive.enough.route import Change, Route
from boundcalc._derive.rules import Rule, a, b, c, k, s, u, v
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, log
from boundcalc._prove.products import Monomial, collected, gathered, powers, product

FACTORS = tuple(map(Fraction, ("2", "3/2", "5/4", "3")))
_OVER_E = Fraction(3, 8)
"""A little more than 1/e."""


class _Part(NamedTuple):
    """`size` over the unknown to the power `order`."""

    size: Formula
    order: Fraction


def in_powers(route: Route, goal: Relation) -> list[Relation]:
    """Goals that are enough for a rising one, and are nearer to plain limits."""
    trials, x = route.trials, route.x
    terms = spread(goal.rhs, route.name)
    terms += [Term(degree, -rest) for degree, rest in spread(goal.lhs, route.name)]
    terms = _cancelled(terms)
    top = max((term.degree for term in terms), key=lambda d: route.way * trials.typical(d))
    lead = collected(tree.add(*(rest for degree, rest in terms if degree == top)))
    lower = [Term(degree, product(-rest)) for degree, rest in terms if degree != top]
    gaps = [collected(route.way * (top - degree)) for degree, _ in lower]
    if not lower:
        raise NoRoute
    if route.moves(lead) and route.choose("lead", (False, True)):
        rest = tree.add(*(rest * x**degree for degree, rest in lower))
        rule: Rule = Relation(u, goal.op, k * c), Relation(u, goal.op, c), k >= 1, c >= 0
        return route.by(goal, rule, u=rest, k=lead, c=product(x**top))[:2]
    unit = tree.ONE if isinstance(gaps[0], Number) else gaps[0]
    orders = [product(each / unit) for each in gaps]
    if not all(isinstance(order, Number) for order in orders):
        return route.shared_out(goal, [rest * x**degree for degree, rest in lower], lead * x**top)
    parts = [
        _Part(Monomial.of(term.rest / lead).written(is_term=True), order.value)
        for term, order in zip(lower, orders, strict=True)
        if isinstance(order, Number)
    ]
    scale = _Scale(route, unit)
    for change in (scale.holding(parts), scale.mean):
        if (tighter := route.tightened(goal, change, into_logs=False)) is not None:
            return [tighter]
    is_linear = len({part.order for part in parts}) == 1 and (
        not any(trials.is_negative(part.size) for part in parts) or parts[0].order == 1
    )
    kept = [part for part in parts if is_linear or not trials.is_negative(part.size)]
    if not kept:
        raise NoRoute
    spare = tree.add(*(-scale.term(part) for part in parts if part not in kept))
    rule = Relation(0, goal.op, k * c * (1 - u + s)), Relation(u, goal.op, 1), k > 0, c > 0, s >= 0
    total = tree.add(*map(scale.term, kept))
    below_one = route.by(goal, rule, k=lead, c=product(x**top), u=total, s=spare)[0]
    return [scale.explicit(below_one, kept)]


def _cancelled(terms: list[Term]) -> list[Term]:
    """Without the powers whose terms add up to nothing."""
    totals = {d: collected(tree.add(*(r for own, r in terms if own == d))) for d, _ in terms}
    return [term for term in terms if tree.ZERO not in (term.rest, totals[term.degree])] or terms


class _Scale:
    """Powers of the unknown, in units of an exponent that may be symbolic."""

    def __init__(self, route: Route, unit: Formula) -> None:
        self.route, self.unit = route, unit

    def power(self, order: Fraction, of: Formula | None = None) -> Formula:
        return to_the(of or self.route.x, collected(self.route.way * order * self.unit))

    def root(self, value: Formula, order: Fraction) -> Formula:
        """The unknown, if its power `order` has this value."""
        return to_the(value, collected(self.route.way / order / self.unit))

    def term(self, part: _Part) -> Formula:
        return part.size / self.power(part.order)

    def mean(self, part: Formula, above: bool) -> Relation | None:
        """A product of two logarithms is at most the square of their mean."""
        route = self.route
        slow = [each for each in part.args if route.moves(each) and is_slow(each, route.name)]
        if not (above and part.op == "mul" and len(slow) > 1):
            return None
        one, two, rest = *slow[:2], tree.mul(*(each for each in part.args if each not in slow[:2]))
        rule: Rule = c * u * v <= c * (u + v) ** 2 / 4, c >= 0
        if one.op == two.op == "pow" and one.args[1] == two.args[1] == tree.HALF:
            rule = c * tree.sqrt(u) * tree.sqrt(v) <= c * (u + v) / 2, c >= 0, u >= 0, v >= 0
            one, two = one.args[0], two.args[0]
        fact = route.use(rule, c=rest, u=one, v=two)
        route.restated(part <= fact.rhs, fact)
        return part <= fact.rhs

    def holding(self, parts: Sequence[_Part]) -> Change:
        """Holds at a pivot each logarithm that only helps as x moves on."""
        route = self.route

        def change(part: Formula, above: bool) -> Relation | None:
            if part.op != "log" or not route.moves(part):
                return None
            if route.falls(part) != above:
                return None
            if route.held is None:
                own = next((p for p in parts if part in tree.walk(p.size)), parts[0])
                guess = self.root(self._without_logs(own.size), own.order)
                guess = to_the(guess, route.choose("share", (Fraction(1), Fraction(1, 2))))
                route.held = route.pivot(_rounded(route, guess), True)
            pivot = route.held

            def claim(z: Formula) -> Relation:
                there = tree.substitute(part, {route.name: z})
                return part <= there if above else there <= part

            fact = route.at_pivot(claim, pivot, True, route.beyond(pivot))
            route.limit(route.beyond(pivot))
            return fact

        return change

    def _without_logs(self, size: Formula, is_divisor: bool = False) -> Formula:
        """The coefficient of the logarithms; in a divisor, what is left without them."""
        moves = self.route.moves
        if not moves(size) or size.op == "log":
            return tree.ONE if moves(size) else size
        inner = [part for part in size.args if size.op != "add" or moves(part) != is_divisor]
        is_divisor = is_divisor or tree.is_reciprocal(size)
        return tree.rebuild(size, [self._without_logs(p, is_divisor) for p in inner or size.args])

    def explicit(self, goal: Relation, parts: Sequence[_Part]) -> Relation:
        """For a sum of parts below 1, a power of x beyond a formula that is free of it."""
        route = self.route
        least = min(part.order for part in parts)
        steepest = min(p.order / max(Fraction(1), log_degree(p.size, route.name)) for p in parts)
        # Between several powers, one in the middle loses least.
        middle = [2 * least] * (max(part.order for part in parts) > 2 * least)
        one = Fraction(1)
        orders = [each for each in (*middle, one, least, steepest) if each <= max(one, least)]
        order = route.choose("order", [*dict.fromkeys(orders)])
        y, exponents = self.power(order), [part.order / order for part in parts]
        weights, spare = _young(route, exponents)
        sizes = [to_the(part.size, 1 / n) for part, n in zip(parts, exponents, strict=True)]
        weighed = [weight * size for weight, size in zip(weights, sizes, strict=True)]
        main = Relation(gathered(weighed), goal.op, y)
        room, facts = 1 - sum(spare), []
        for place, (part, n) in enumerate(zip(parts, exponents, strict=True)):
            line = u**n <= weights[place] * room * u + spare[place]
            rule: Rule = (line, u >= 0, u <= 1) if n > 1 else (line, u >= 0)
            if n == 1:
                rule = (line,) if weights[place] * room == 1 else rule
            fact = route.use(rule, u=sizes[place] / y)
            facts.append(self.term(part) <= fact.rhs)
            route.restated(facts[-1], fact)
            if n > 1:
                others = tree.add(*weighed[:place], *weighed[place + 1 :])
                signs = s >= 0, u >= 0, v > 0
                rule = u / v <= 1, Relation(weights[place] * u + s, goal.op, v), *signs
                at_most = route.by(sizes[place] / y <= 1, rule, u=sizes[place], v=y, s=others)[0]
                route.restated(at_most, main)
        total = route.added(facts)
        line = u <= room * s / v + sum(spare)
        rule = Relation(u, goal.op, 1), line, Relation(s, goal.op, v), v > 0
        route.restated(route.by(goal, rule, u=goal.lhs, s=main.lhs, v=y)[0], total)
        return self._under_a_tangent(main, order) if route.moves(main.lhs) else main

    def _under_a_tangent(self, goal: Relation, order: Fraction) -> Relation:
        route = self.route
        overall = route.choose("factor", FACTORS)
        factor = to_the(Number(overall), order) if self.unit == tree.ONE else Number(overall)
        _, _, slope = self._below_a_line(goal.lhs, order, tree.ONE)
        guess = _rounded(route, self.root(_widest(route, slope) / (1 - 1 / factor), order))
        pivot = route.pivot(guess, not _is_plain(goal.lhs, route.name))
        fact, start, _ = self._below_a_line(goal.lhs, order, pivot)
        rise = self.power(order, pivot)
        rule = (
            Relation(u, goal.op, v),
            Relation(c * b, goal.op, v),
            u <= b + a * v / s,
            a <= (1 - 1 / c) * s,
            *(c > 1, s > 0, v > 0),
        )
        found = route.by(goal, rule, u=goal.lhs, v=goal.rhs, a=slope, b=start, c=factor, s=rise)
        route.restated(found[1], fact)
        return found[0]

    def _below_a_line(
        self, part: Formula, order: Fraction, pivot: Formula
    ) -> tuple[Relation, Formula, Formula]:
        """The fact part <= start + slope*(x/pivot)^order, its start and its slope."""
        route = self.route
        moving = [each for each in part.args if route.moves(each)]
        if not moving:
            return route.use((u <= u,), u=part), part, tree.ZERO
        if part.op == "log":
            fact, start, slope = self._logarithm(part, order, pivot)
        elif part.op == "add":
            facts, starts, slopes = zip(
                *(self._below_a_line(each, order, pivot) for each in part.args), strict=True
            )
            rising = [each for each in slopes if each != tree.ZERO]
            fact, start, slope = route.added(facts), tree.add(*starts), gathered(rising)
        elif part.op == "mul" and len(moving) == 1:
            inner, start, slope = self._below_a_line(moving[0], order, pivot)
            fact = route.carried(part, moving[0], inner, True)
            scale = tree.mul(*(each for each in part.args if each != moving[0]))
            start, slope = scale * start, product(scale * slope)
        elif part.op == "mul" and (mean := self.mean(part, True)) is not None:
            inner, start, slope = self._below_a_line(mean.rhs, order, pivot)
            fact = route.use((u <= s, u <= v, v <= s), u=part, v=mean.rhs, s=inner.rhs)
        elif isinstance(part, Power) and isinstance(n := part.exponent, Number) and n.p > 0:
            inner, start, slope = self._below_a_line(part.base, order / n.value, pivot)
            scale = Number(2 ** (math.ceil(n.value) - 1))
            rule = u**n <= scale * (v**n + s**n), u <= v + s, u >= 0, v >= 0, s >= 0
            rise = slope * self._ratio(order / n.value, pivot)
            fact = route.use(rule, u=part.base, v=start, s=rise)
            start, slope = scale * start**n, product(scale * to_the(slope, n))
        else:
            raise NoRoute
        wanted = part <= start + slope * self._ratio(order, pivot)
        route.restated(wanted, fact)
        return wanted, start, slope

    def _ratio(self, order: Fraction, pivot: Formula) -> Formula:
        return self.power(order) / self.power(order, pivot)

    def _logarithm(
        self, part: Formula, order: Fraction, pivot: Formula
    ) -> tuple[Relation, Formula, Formula]:
        route = self.route
        rate = Number(elasticity(part, route.name, route.way))

        def claim(z: Formula) -> Relation:
            ratio = route.x / z if route.way > 0 else z / route.x
            there = tree.substitute(part, {route.name: z})
            return part <= there + rate * tree.call("max", 0, log(ratio))

        if rate.p <= 0:
            raise NoRoute
        route.at_pivot(claim, pivot, not _is_plain(part, route.name))
        start, exponent = tree.substitute(part, {route.name: pivot}), collected(order * self.unit)
        ratio = route.x / pivot if route.way > 0 else pivot / route.x
        n = exponent if isinstance(exponent, Number) else k
        tangent = tree.call("max", 0, log(s)) <= _OVER_E / n * s**n, s > 0, *[k > 0] * (n is k)
        low, high = route.use(tangent, s=ratio, k=exponent).args
        rule = u <= v + c * b, u <= v + c * a, a <= b, c > 0
        found = route.use(rule, u=part, v=start, c=rate, a=low, b=high)
        return found, start, product(_OVER_E * rate / exponent)


def _is_plain(formula: Formula, name: str) -> bool:
    """Whether it is linear in logarithms of plain powers, which need no sign and no limit."""

    def is_monomial(part: Formula) -> bool:
        return name not in part.names or (
            part.op in ("name", "mul", "pow") and all(map(is_monomial, part.args))
        )

    moving = [part for part in formula.args if name in part.names]
    if formula.op == "log":
        return is_monomial(formula.args[0])
    is_linear = formula.op == "add" or (formula.op == "mul" and len(moving) == 1)
    return is_linear and all(_is_plain(part, name) for part in moving)


def _young(route: Route, exponents: Sequence[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    """Weights w and constants s, with u^n <= w*(1 - the sum of the s)*u + s for u in [0, 1]."""
    count, roots = len(exponents), sum(n < 1 for n in exponents)
    if not roots:
        return [Fraction(1)] * count, [Fraction(0)] * count
    least = exponents.index(min(exponents))
    tilted = [Fraction(2, 3) if at == least else Fraction(1, 3 * count) for at in range(count)]
    options = [[Fraction(1, roots)] * count, [Fraction(1, count)] * count, tilted]
    # These give every line about the same slope, which is best where any term may be the largest.
    level = ([_share_at(n, slope) for n in exponents] for slope in (1, 2, 3, 4, 6))
    even = min(level, key=lambda shares: max(_weights(exponents, shares)[0]))
    options.insert(0 if count > 2 else len(options), even)
    weights, spare = _weights(exponents, route.choose("shares", options))
    if math.inf in weights:
        raise NoRoute
    return [*map(_rounded_up, weights)], spare


def _share_at(n: Fraction, slope: int) -> Fraction:
    """The value of u^n where it has about this slope."""
    return Fraction((n / slope) ** (n / (1 - n)) if n < 1 else 1).limit_denominator(24)


def _weights(
    exponents: Sequence[Fraction], shares: Sequence[Fraction]
) -> tuple[list[float], list[Fraction]]:
    """From the tangent to each u^n at the point where that equals its share."""
    pairs = [*zip(exponents, shares, strict=True)]
    spare = [max(Fraction(0), (1 - n) * share) for n, share in pairs]
    if sum(spare) >= 1 or 0 in shares:
        return [math.inf], spare
    slopes = (float(n) * float(share) ** float(1 - 1 / n) if n < 1 else 1.0 for n, share in pairs)
    return [slope / (1 - sum(spare)) for slope in slopes], spare


def _rounded_up(value: float) -> Fraction:
    """To a third or a half below 2, to a half below 4, and to a whole number above."""
    steps = (2, 3) if value < 2 else (2,) if value < 4 else (1,)
    return min(Fraction(math.ceil(value * each - 1e-9), each) for each in steps)


def _widest(route: Route, formula: Formula) -> Formula:
    """With each sum in which one term seems to be the largest replaced by a multiple of that."""
    for base, count in powers(formula):
        for term in base.args if base.op == "add" and count > 0 else ():
            is_largest = bool(route.trials.meet(*(term >= other for other in base.args)).all())
            if is_largest and route.choose("widest", (True, False)):
                return _widest(route, product(replaced(formula, base, len(base.args) * term)))
    return formula


def _rounded(route: Route, pivot: Formula) -> Formula:
    """With its constant moved on to a round number, or to the reciprocal of a whole one."""
    constant, rest = split(pivot, is_constant)
    signed = route.trials.typical(constant)
    value = abs(signed) ** route.way
    if not 0 < value < math.inf:
        raise NoRoute
    step = Fraction(10) ** math.floor(math.log10(value))
    near = math.ceil(value / step - 1e-9) * step
    near = near if value >= 1 else Fraction(1, math.floor(1 / value + 1e-9))
    return product(near**route.way * (rest if signed > 0 else -rest))
