"""Sums and integrals that have a closed form, whatever their terms stand for."""

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Variable
from boundcalc._paper.checking.polynomials import tidy
from boundcalc._paper.reading import things
from boundcalc._paper.reading.things import INFINITY, Operator, Raw, Value, mentions

_DERIVATIVES = (r"\frac", r"\diff", r"\dv", r"\pdv", r"\od", r"\pd")


def geometric(series: Operator) -> tuple[Formula, Formula] | None:
    """Its first term and its ratio."""
    index, low, high = series.span.args
    body = series.body
    if high != INFINITY or not isinstance(body, Power) or things.is_tensor(body):
        return None
    step = tidy(_at(body.exponent, index, index + 1) - body.exponent)
    if mentions(body.base, [index]) or not isinstance(step, Number):
        return None
    exponent = tidy(_at(body.exponent, index, low))
    return tree.ONE if exponent == tree.ZERO else body.base**exponent, body.base**step


def integrated(integral: Operator) -> Formula | None:
    """The change in a function, if the body is its derivative."""
    if integral.kind != "int" or not isinstance(integral.span, things.Between):
        return None
    index, low, high = integral.span.args
    body = things.bare(integral.body)
    if not isinstance(body, Value) or mentions(low + high, [INFINITY]):
        return None
    head, operand = body.args
    if isinstance(head, Raw) and head.text.startswith(_DERIVATIVES) and "^" not in head.text:
        if [letter for letter in head.args if letter != Variable("d")] != [index]:
            return None
        function = operand
    elif isinstance(head, Variable) and head.name.endswith("'") and operand.args == (index,):
        function = tree.rebuild(body, [Variable(head.name[:-1]), operand])
    else:
        return None
    return _at(function, index, high) - _at(function, index, low)


def _at(formula: Formula, index: Formula, value: Formula) -> Formula:
    return things.replaced(formula, {index: value}.get)
