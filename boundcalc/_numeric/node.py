"""A formula made ready for many evaluations in which only one variable moves."""

from functools import lru_cache
from typing import Any, TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.old_view import either
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._words import clipped

Env: TypeAlias = dict[Any, Any]
"""Exact values of variables by name. The evaluators also keep what they have worked out here."""

Node = Formula
node_of = lru_cache(maxsize=8192)(either)


class Fixed(Formula):
    """A part that stays the same while one `Env` is in use, and so counts as having no names."""

    __slots__ = ()

    def __init__(self, part: Formula) -> None:
        super().__init__("fixed", None, (part,))
        self.names = frozenset()


@lru_cache(maxsize=2048)
def node_in(formula: Formula, unknown: str) -> Formula:
    """The formula as a function of one variable: parts free of it are worked out only once."""
    formula = either(formula)
    if unknown not in formula.names:
        return formula if isinstance(formula, Fixed) else Fixed(formula)
    if isinstance(formula, tree.Binder):
        low, high = (node_in(end, unknown) for end in (formula.low, formula.high))
        return tree.rebuild(formula, [formula.body, low, high])
    parts = list(formula.args)
    if isinstance(formula, tree.Add | tree.Mul):
        fixed = [part for part in parts if unknown not in part.names]
        parts = [part for part in parts if unknown in part.names]
        parts = [tree.rebuild(formula, fixed), *parts] if fixed else parts
    return tree.rebuild(formula, [node_in(part, unknown) for part in parts])


def unfixed(formula: Formula) -> Formula:
    """A plain formula again."""
    return tree.transform(formula, lambda part: part.args[0] if isinstance(part, Fixed) else part)


def quoted(formula: Formula) -> str:
    """The formula for a message."""
    return clipped(to_text(unfixed(formula), decimals=True))


@lru_cache(maxsize=4096)
def fact_for(call: Formula, fact: Formula) -> Formula:
    """A formula of the function's record, for the arguments of this call."""
    return FUNCTIONS[call.op].at(fact, call.args)


@lru_cache(maxsize=4096)
def difference(relation: tree.Relation) -> Formula:
    return relation.lhs - relation.rhs
