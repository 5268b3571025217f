"""A formula as a sum of terms c x^p (log x)^q, for a positive x."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from boundcalc._formula import tree
from boundcalc._formula.tree import ONE, ZERO, Formula, Number, Power
from boundcalc._solve.facts import NoClosedForm

Terms = dict[tuple[Fraction, int], Formula]
"""The coefficients by (p, q)."""

_MAX_TERMS = 12
_CONSTANT, _LOG = (Fraction(0), 0), (Fraction(0), 1)


def terms_in(
    formula: Formula, unknown: str, tidy: Callable[[Formula], Formula]
) -> tuple[Terms, list[Formula]]:
    """The terms, and the formulas that must be positive for them to be right."""
    positive: list[Formula] = []

    def collect(part: Formula) -> Terms:
        if unknown not in part.names:
            return {_CONSTANT: part}
        if isinstance(part, tree.Variable):
            return {(Fraction(1), 0): ONE}
        if part.op in ("add", "mul"):
            return tidied(reduce(_plus if part.op == "add" else _times, map(collect, part.args)))
        if part.op not in ("pow", "log", "exp") or any(unknown in a.names for a in part.args[1:]):
            raise NoClosedForm
        inner = collect(part.args[0])
        if part.op == "exp":
            count = inner.pop(_LOG, ZERO)
            if not isinstance(count, Number) or inner.keys() - {_CONSTANT}:
                raise NoClosedForm
            return {(count.value, 0): tree.exp(inner.get(_CONSTANT, ZERO))}
        exponent = tidy(part.exponent) if isinstance(part, Power) else None
        if isinstance(exponent, Number) and exponent.q == 1 and 1 < exponent.p <= _MAX_TERMS:
            return tidied(reduce(_times, [inner] * exponent.p))
        if len(inner) != 1:
            raise NoClosedForm
        (((p, q), scale),) = inner.items()
        if q or not (exponent is None or isinstance(exponent, Number)):
            raise NoClosedForm
        if exponent is None or exponent.q > 1:
            positive.append(scale)
        if exponent is None:
            return {_CONSTANT: tree.log(scale), _LOG: Number(p)}
        return {(p * exponent.value, 0): tree.power(scale, exponent)}

    def tidied(terms: Terms) -> Terms:
        return {key: short for key, scale in terms.items() if (short := tidy(scale)) != ZERO}

    return tidied(collect(formula)), positive


def _plus(left: Terms, right: Terms) -> Terms:
    total = {key: left.get(key, ZERO) + right.get(key, ZERO) for key in left | right}
    if len(total) > _MAX_TERMS:
        raise NoClosedForm
    return total


def _times(left: Terms, right: Terms) -> Terms:
    products = (
        {(p + r, q + s): a * b} for (p, q), a in left.items() for (r, s), b in right.items()
    )
    return reduce(_plus, products, {})
