"""The case of a link in which no term varies, and each vector has one entry."""

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Power
from boundcalc._paper.checking.linearity import (
    EXTREMES,
    LINEAR,
    is_hidden,
    weight,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.facts import matches
from boundcalc._paper.reading.things import (
    Inner,
    Norm,
    Operator,
    Value,
    leaves,
    mentions,
)

_OF_ONE_BY_ONE = (r"\mathrm{tr}", r"\mathrm{Tr}", r"\mathrm{diag}", r"\mathrm{trace}")


def may_collapse(formula: Formula) -> bool:
    operators = list(things.each(formula, Operator))
    indices = [index for operator in operators for index in operator.indices]
    varying = [leaf for leaf in leaves(formula) if mentions(leaf, indices)]
    if mentions(formula, indices) or any(
        other != leaf and matches(leaf, other, indices, {})
        for leaf in varying
        if leaf not in indices
        for other in leaves(formula)
    ):
        return False
    if len({op.span for op in operators if op.kind in EXTREMES}) > 1:
        return False
    if len({operator.shape for operator in operators if is_hidden(operator)}) > 1:
        return False
    if any(is_hidden(operator) and _has_cross_terms(operator.body) for operator in operators):
        return False
    for operator in operators:
        is_explicit = not set(operator.indices).isdisjoint(leaves(operator.body))
        if operator.kind.startswith("lim") or (is_explicit and operator.kind in EXTREMES):
            return False
    norms = things.each(formula, Norm)
    return all(norm.args[1].names <= {"p", "q", "F"} for norm in norms)


def _has_cross_terms(body: Formula) -> bool:
    """In the mean of a squared sum they usually vanish, which equal terms would not show."""
    squares = (part for part in things.each(body, Power) if part.exponent == tree.TWO)
    return any(op.kind == "sum" for square in squares for op in things.each(square, Operator))


def collapsed(formula: Formula) -> Formula:
    if isinstance(formula, Operator):
        body = collapsed(formula.body)
        if not set(formula.indices).isdisjoint(leaves(body)) or body == tree.ONE:
            return formula.over(body)
        if formula.kind == "prod":
            return body ** weight(formula)
        return weight(formula) * body if formula.kind in LINEAR else body
    if isinstance(formula, Norm):
        return tree.call("abs", collapsed(formula.args[0]))
    if isinstance(formula, Inner | things.Word | things.Transposed):
        return tree.mul(*map(collapsed, formula.args))
    if isinstance(formula, things.Tensor) and things.stem(formula) in ("I", r"\mathbf{I}"):
        return tree.ONE
    if isinstance(value := things.bare(formula), Value) and things.stem(value) in _OF_ONE_BY_ONE:
        return collapsed(value.args[1].args[0]) if value.args[1].args else formula
    if things.is_thing(formula):
        return formula
    return tree.rebuild(formula, [collapsed(part) for part in formula.args])
