"""The laws of sums, products, integrals and extrema. In a law's arguments, f is the body."""

from dataclasses import dataclass

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, defined
from boundcalc._formula.tree import Binder, Call, Formula, Power, Relation
from boundcalc._kernel.atoms import derivative, needs_to_be_smooth
from boundcalc._kernel.context import goal
from boundcalc._kernel.logic import has_value
from boundcalc._kernel.rules import insist
from boundcalc._kernel.spans import WEAK, Comparison, Law, Span
from boundcalc._kernel.statement import Reduction, Statement, Target
from boundcalc._kernel.terms import ZERO, Unworkable

MOST_TERMS = 400
ADDITIVE = ("sum", "integral")
LEAST = ("inf", "min_over")
GREATEST = ("sup", "max_over")


def _finite(end: Formula | None) -> Formula:
    if end is None:
        raise Unworkable("the rule needs a finite end")
    return end


@dataclass(frozen=True)
class Proper(Reduction):
    """A binder has a value if it has finitely many terms, or is continuous on a closed range."""

    def premises(self, statement: Statement) -> list[Target]:
        (link,) = tree.relations(statement.claim)
        insist(link.op == "==" and link.lhs == link.rhs)
        span = Span(statement, link.lhs)
        first, last = _finite(span.first), _finite(span.last)
        if span.kind not in ("sum", "product"):
            span.ask(first <= last if span.kind not in ("inf", "sup") else first < last)
        needs = [] if span.binder.is_discrete else _for_continuity(span.body, span.index.name)
        inside = span.between(tree.all_of([tree.equal(span.body, span.body), *needs]), None, None)
        return [*span.premises, inside.given(first <= span.index, span.index <= last)]


def _for_continuity(formula: Formula, name: str) -> list[Formula]:
    """Conditions under which the formula is continuous in a variable wherever it has a value."""
    if name not in formula.names:
        return []
    inner = [need for part in formula.args for need in _for_continuity(part, name)]
    if isinstance(formula, Power) and name in formula.exponent.names:
        return [*inner, formula.base > 0]
    if isinstance(formula, Call) and not (
        FUNCTIONS[formula.op].derivatives or formula.op in ("min", "max")
    ):
        written = defined(formula)
        insist(written)
        return _for_continuity(written or formula, name)
    insist(isinstance(formula, tree.Variable | tree.Add | tree.Mul | Power | Call))
    return inner


@dataclass(frozen=True)
class Peel(Law):
    """The first `count` terms are written out. There are no others, unless `leaves_rest`."""

    count: int
    leaves_rest: bool

    def bound(self, span: Span) -> Formula:
        insist(self.relation == "==" and 0 <= self.count <= MOST_TERMS)
        first = _finite(span.first)
        if span.kind == "integral":
            span.ask(tree.equal(first, _finite(span.last)))
            return tree.ZERO
        insist(span.kind in ("sum", "product") or (self.count and not self.leaves_rest))
        insist(span.binder.is_discrete)
        parts = [span.at(span.body, first + step) for step in range(self.count)]
        if self.leaves_rest:
            span.ask(*span.walls(first + (self.count - 1), None, span.last))
            parts.append(span.over(span.body, first + self.count))
        else:
            last = _finite(span.last)
            span.ask(tree.equal(first + (self.count - 1), last) if self.count else last < first)
        if span.kind in ("sum", "product"):
            return tree.add(*parts) if span.kind == "sum" else tree.mul(*parts)
        return tree.call("min" if span.kind in LEAST else "max", *parts)


@dataclass(frozen=True)
class Cut(Law):
    """The range is cut after `point`. With a `side`, it is first stretched to it on that side."""

    point: Formula
    side: int

    def bound(self, span: Span) -> Formula:
        insist(self.relation == "==" and span.kind in ADDITIVE and abs(self.side) <= 1)
        step, point = int(span.binder.is_discrete), self.point
        is_endless = self.side > 0 and point == tree.INFINITY
        if not is_endless:
            span.ask(tree.whole(point) if step else point <= point)
        if self.side:
            span.ask_not_empty()
        if self.side > 0:
            span.ask(*([] if is_endless else [_finite(span.last) <= point]))
            return span.over(span.body, None, point) - span.over(
                span.body, _finite(span.last) + step, point
            )
        if self.side < 0:
            span.ask(point <= _finite(span.first))
            return span.over(span.body, point) - span.over(
                span.body, point, _finite(span.first) - step
            )
        span.ask(*span.walls(point, span.first, span.last))
        return span.over(span.body, None, point) + span.over(span.body, point + step)


@dataclass(frozen=True)
class Reverse(Law):
    """An integral changes sign with its direction."""

    def bound(self, span: Span) -> Formula:
        insist(self.relation == "==" and span.kind == "integral")
        return -span.over(span.body, _finite(span.last), _finite(span.first))


@dataclass(frozen=True)
class Mirror(Law):
    """The index changes sign, and the ends change places."""

    def bound(self, span: Span) -> Formula:
        insist(self.relation == "==")
        low = -span.last if span.last else tree.MINUS_INFINITY
        high = -span.first if span.first else tree.INFINITY
        return span.over(span.at(span.body, -span.index), low, high)


@dataclass(frozen=True)
class Alternating(Law):
    """Terms that alternate and shrink add up to between 0 and the first (Leibniz).

    Those of a series must tend to 0, which an expansion to `order` finds.
    """

    order: int

    def bound(self, span: Span) -> Formula:
        insist(span.kind == "sum" and self.relation in ("<=", ">="))
        first, following = _finite(span.first), span.at(span.body, span.index + 1)
        shrinks = tree.call("abs", following) <= tree.call("abs", span.body)
        step = tree.All(span.body * following <= 0, shrinks)
        span.premises.append(span.between(step, first, span.last and span.last - 1))
        if not span.last:
            _, (body,) = span.read(span.inside(tree.All()).hypotheses, span.body)
            insist(span.limit_at(1, body, self.order) is ZERO)
        return tree.call("max" if self.relation == "<=" else "min", span.at(span.body, first), 0)


@dataclass(frozen=True)
class Logarithms(Law):
    """A product is the exponential of the sum of its factors' logarithms."""

    def bound(self, span: Span) -> Formula:
        insist(self.relation == "==" and span.kind == "product")
        return tree.exp(Binder("sum", tree.log(span.body), span.index.name, *span.binder.args[1:]))


@dataclass(frozen=True)
class Absolute(Law):
    """The triangle inequality. What converges absolutely converges."""

    def bound(self, span: Span) -> Formula:
        insist(self.relation in ("<=", ">=") and span.kind in ADDITIVE)
        if span.kind == "integral":
            span.ask_not_empty()
        return (1 if self.relation == "<=" else -1) * span.over(tree.call("abs", span.body))


@dataclass(frozen=True)
class Termwise(Comparison):
    """f is compared with a combination of `bodies`, whose `weights` are free of the index."""

    weights: tuple[Formula, ...]
    bodies: tuple[Formula, ...]

    def bound(self, span: Span) -> Formula:
        insist(span.kind in ADDITIVE and self.bodies)
        pairs = list(zip(self.weights, self.bodies, strict=True))
        if span.kind == "integral" or self.relation in ("<", ">"):
            span.ask_not_empty()
        self.ask_convergence(span)
        span.ask_inside(Relation(span.body, self.relation, tree.add(*(w * g for w, g in pairs))))
        return tree.add(*(weight * span.over(body) for weight, body in pairs))


@dataclass(frozen=True)
class Induct(Comparison):
    """By induction, `partial` bounds the sum or product up to each index.

    For a series, `total` bounds the limit of `partial`, which an expansion to `order` finds.
    """

    partial: Formula
    order: int
    total: Formula

    def bound(self, span: Span) -> Formula:
        insist(span.kind == "sum" or (span.kind == "product" and span.last))
        first, weak, following = _finite(span.first), WEAK[self.relation], span.index + 1
        span.admit(self.partial, span.index.name)
        span.ask_not_empty()
        span.ask(Relation(span.at(span.body, first), self.relation, span.at(self.partial, first)))
        term = span.at(span.body, following)
        grown = self.partial + term if span.kind == "sum" else self.partial * term
        step: list[Formula] = [Relation(grown, weak, span.at(self.partial, following))]
        if span.kind == "product" and weak != "==":
            step.append(term >= 0 if self.relation == weak else term > 0)
        span.premises.append(span.between(tree.all_of(step), first, span.last and span.last - 1))
        if span.last:
            return span.at(self.partial, span.last)
        # A strict base keeps its margin, since no step narrows it.
        self.ask_convergence(span)
        _, (partial,) = span.read(span.inside(tree.All()).hypotheses, self.partial)
        known, (total,) = span.read(span.statement.hypotheses, self.total)
        span.compare(known, span.limit_at(1, partial, self.order), weak, total)
        return self.total


@dataclass(frozen=True)
class Staircase(Comparison):
    """Each term is compared with `curve` on the unit interval before its index, or `after` it."""

    curve: Formula
    after: bool

    def bound(self, span: Span) -> Formula:
        insist(span.kind == "sum")
        span.admit(self.curve, span.index.name)
        span.ask_not_empty()
        self.ask_convergence(span)
        x, start = span.statement.fresh("x", span.index), int(self.after) - 1
        step = span.inside(Relation(span.body, self.relation, span.at(self.curve, x)))
        span.premises.append(step.given(span.index + start < x, x < span.index + (start + 1)))
        high = span.last + (start + 1) if span.last else tree.INFINITY
        return Binder("integral", self.curve, span.index.name, _finite(span.first) + start, high)


@dataclass(frozen=True)
class Antiderivative(Comparison):
    """f stands in the relation to the derivative of `primitive`, whose rise `total` bounds."""

    primitive: Formula
    low_order: int
    high_order: int
    total: Formula

    def bound(self, span: Span) -> Formula:
        insist(span.kind == "integral")
        name = span.index.name
        span.admit(self.primitive, name)
        span.ask_not_empty()
        self.ask_convergence(span)
        inside = span.inside(tree.All()).hypotheses
        inside, (body, primitive) = span.read(inside, span.body, self.primitive)
        span.premises += [goal(inside, fact) for fact in needs_to_be_smooth(primitive, name)]
        span.compare(inside, body, self.relation, derivative(primitive, name))
        rise = span.limit_at(1, primitive, self.high_order)
        rise -= span.limit_at(-1, primitive, self.low_order)
        known, (total,) = span.read(span.statement.hypotheses, self.total)
        span.compare(known, rise, WEAK[self.relation], total)
        return self.total


@dataclass(frozen=True)
class Everywhere(Law):
    """What bounds every value of f bounds the extremum on that side."""

    level: Formula

    def bound(self, span: Span) -> Formula:
        insist(span.kind in {"<=": GREATEST, ">=": LEAST}.get(self.relation, ()))
        insist(not span.binder.is_discrete or (span.first and span.last))
        span.ask_not_empty()
        span.ask_inside(Relation(span.body, self.relation, self.level))
        return self.level


@dataclass(frozen=True)
class Instance(Law):
    """An extremum that exists is at least as extreme as f at one `point`."""

    point: Formula

    def bound(self, span: Span) -> Formula:
        insist(span.kind in {"<=": LEAST, ">=": GREATEST}.get(self.relation, ()))
        span.premises += has_value(span.statement, self.binder)
        span.ask(*span.walls(self.point, span.first, span.last))
        span.ask(tree.whole(self.point) if span.binder.is_discrete else self.point <= self.point)
        return span.at(span.body, self.point)


@dataclass(frozen=True)
class Approach(Law):
    """Likewise for the limit of f at the end on one `side`, which `level` bounds."""

    side: int
    order: int
    level: Formula

    def bound(self, span: Span) -> Formula:
        insist((span.kind, self.relation) in (("inf", "<="), ("sup", ">=")) and abs(self.side) == 1)
        span.premises += has_value(span.statement, self.binder)
        _, (body,) = span.read(span.inside(tree.All()).hypotheses, span.body)
        known, (level,) = span.read(span.statement.hypotheses, self.level)
        span.compare(known, span.limit_at(self.side, body, self.order), self.relation, level)
        return self.level
