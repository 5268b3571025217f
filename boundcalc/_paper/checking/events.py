"""One form for an event, however both its sides are scaled or raised."""

import re
from collections.abc import Callable

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, Variable
from boundcalc._paper.checking.polynomials import product_of, terms_in_order, tidy
from boundcalc._paper.reading import things

_SCALE = re.compile(r"\\(alpha|beta|gamma|delta|(var)?epsilon|eta|lambda|sigma|tau)|[ckmnstT]")


def rescaled(
    event: Relation, is_random: Callable[[Formula], bool]
) -> tuple[Relation, tuple[Formula, ...]]:
    """The same event, if the letters that come with it are positive."""

    def is_scale(factor: Formula) -> bool:
        if isinstance(factor, Power):
            return is_scale(factor.base)
        is_letter = isinstance(factor, Variable) and _SCALE.fullmatch(factor.name)
        return (isinstance(factor, Number) and factor.p > 0) or (
            bool(is_letter) and not is_random(factor)
        )

    larger, smaller = tree.ordered_sides(event)
    positive: tuple[Formula, ...] = ()
    if larger.op == smaller.op and larger.op in ("exp", "log"):
        larger, smaller = larger.args[0], smaller.args[0]
    for is_turned in (False, True):
        square, level = (smaller, larger) if is_turned else (larger, smaller)
        is_square = isinstance(square, Power) and square.exponent == tree.TWO
        if is_square and not is_scale(square) and all(map(is_scale, tree.factors_of(level))):
            base, positive = square.args[0], things.things(level)
            size = base if base.op == "abs" or isinstance(base, things.Norm) else _size(base)
            root = tree.mul(*map(_root, tree.factors_of(level)))
            larger, smaller = (root, size) if is_turned else (size, root)
            break
    scale: Formula = tree.ONE
    leading = ""
    for monomial, coefficient in terms_in_order(larger - smaller):
        rest = product_of(pair for pair in monomial if not is_scale(pair[0]))
        if rest != tree.ONE and things.fingerprint(rest) > leading:
            leading = things.fingerprint(rest)
            scale = abs(coefficient) * product_of(p for p in monomial if is_scale(p[0]))
    gap = tidy((larger - smaller) / scale)
    return Relation(gap, event.op.replace("<", ">"), 0), (*positive, *things.things(scale))


def _size(formula: Formula) -> Formula:
    return tree.call("abs", formula)


def _root(factor: Formula) -> Formula:
    is_square = isinstance(factor, Power) and factor.exponent == tree.TWO
    return factor.args[0] if is_square else tree.sqrt(factor)
