"""Proposals for orders and limits: a constant, a threshold, or the leading term."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._kernel.atoms import Fact, Translator
from boundcalc._kernel.balls import Point
from boundcalc._kernel.context import context
from boundcalc._kernel.limits import TooShort, limit
from boundcalc._kernel.logic import Since, has_order
from boundcalc._kernel.orders import Constant, Eventually
from boundcalc._kernel.ranges import lower_end
from boundcalc._kernel.reading import Reader
from boundcalc._kernel.rules import NotEvident, demand
from boundcalc._kernel.statement import Limit, Statement
from boundcalc._kernel.terms import Unworkable
from boundcalc._prove.express import formula_of
from boundcalc._prove.plans.site import ORDERS, seems
from boundcalc._prove.plans.sums import Rules
from boundcalc._prove.sampling import samples

_THRESHOLDS = (0, 1, 2, 3, 5, 10, 20, 100, *(10**k for k in (3, 4, 6, 9, 12, 20, 50, 100)))
_SUSPICIOUS = 10**6
_ROUND_NUMBERS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 50, 64)


def constants(statement: Statement, link: Relation) -> Rules:
    larger, smaller = tree.ordered_sides(link)
    if statement.limit:
        found = list(_by_limit_of_ratio(statement, statement.limit, smaller, larger))
        yield from found
        if found:
            return
    least = 1
    with suppress(ArithmeticError):
        ratio = Reader(statement.hypotheses).term(smaller / larger)
        values = (point(ratio) for point in samples(statement.hypotheses, ratio).points)
        top = max((value.mid() for value in values if value.is_finite()), default=arb(1))
        least = 1 if statement.limit else _round_above(top)
    factors = (1, 2, 4, 16, 1000) if least < _SUSPICIOUS else (10,)
    yield from (Constant(tree.Number(least * factor)) for factor in factors)


def round_constants(link: Relation) -> Rules:
    """With its constant written out, a claim on a sum can be its own induction hypothesis."""
    yield from (Constant(tree.Number(size)) for size in (4, 100) if has_order(link))


def _round_above(value: arb) -> int:
    least = int((lower_end(value * (1 - arb(2) ** -40)) or arb(1).fmpq()).ceil())
    return next((n for n in _ROUND_NUMBERS if n >= least), 10 ** len(str(least - 1)))


def _by_limit_of_ratio(statement: Statement, near: Limit, top: Formula, bottom: Formula) -> Rules:
    given = statement.hypotheses
    known = context(fact for fact in given.facts if near.name not in fact.term.variables)
    end = None if near.is_endless else Translator({}).term(near.point)
    top = top.args[0] if top.op == "abs" else top
    ratio = given.tidy(Translator({}).term(top / bottom))
    for order in ORDERS:
        try:
            found = limit(
                ratio, near.name, end, near.sides[0], order, known, lambda f: demand(known, f)
            )
        except TooShort:
            continue
        except Unworkable as error:
            if isinstance(error, NotEvident) and error.fact.term.variables:
                raise
            return
        if found is not None and found.variables:
            size = formula_of(found, known)
            yield Constant((size if known.holds(Fact(found)) else tree.call("abs", size)) + 1)
        elif found is not None:
            yield Constant(tree.Number(_round_above(abs(Point({})(found)) + 0.01)))
        return


def is_threshold(claim: Formula, near: Limit) -> bool:
    """Whether the claim only says that the variable is past some point."""
    links = tree.relations(claim)
    return all(r.lhs == Variable(near.name) and near.name not in r.rhs.names for r in links)


def thresholds(statement: Statement, near: Limit) -> Rules:
    passing = (each for each in _neighbourhoods(near) if seems(statement.given(each)))
    for _, neighbourhood in zip(range(4), passing, strict=False):
        yield Since(neighbourhood)


def _neighbourhoods(near: Limit) -> Iterator[Formula]:
    x = Variable(near.name)
    for size in _THRESHOLDS:
        if near.is_endless:
            yield x >= size if near.sides == (1,) else x <= -size
        elif size:
            reach = tree.Number(1, size)
            low = x > (near.point - reach if 1 in near.sides else near.point)
            high = x < (near.point + reach if -1 in near.sides else near.point)
            yield tree.All(low, high, *([Relation(x, "!=", near.point)] if near.sides[1:] else []))


def leading_terms(statement: Statement) -> Rules:
    for order in ORDERS:
        with suppress(TooShort):
            Eventually(order).premises(statement)
            yield Eventually(order)
            return


def logarithms(link: Relation) -> Rules:
    """Rounding in an exponent hides the leading term, but not that of the logarithm."""
    larger, smaller = tree.ordered_sides(link)
    if "log" not in (larger.op, smaller.op) and link.op in ("<", "<=", ">", ">="):
        yield Since(tree.log(smaller) < tree.log(larger))
