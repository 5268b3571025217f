"""A formula made ready for many evaluations in which only one variable moves."""

from functools import lru_cache
from typing import Any, TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._words import clipped

Env: TypeAlias = dict[Any, Any]
"""Exact values of variables by name. The evaluators also keep what they have worked out here."""


class Fixed(Formula):
    """A part that stays the same while one `Env` is in use, and so counts as having no names."""

    __slots__ = ()

    def __init__(self, part: Formula) -> None:
        super().__init__("fixed", None, (part,))
        self.names = frozenset()


class Moving(Formula):
    """A binder that depends on some of `unknowns`. It is evaluated in an `Env` of its own."""

    __slots__ = ("binder", "unknowns")

    def __init__(self, binder: tree.Binder, unknowns: tuple[str, ...]) -> None:
        super().__init__("moving", unknowns, (binder,))
        self.binder, self.unknowns = binder, unknowns


@lru_cache(maxsize=2048)
def node_in(formula: Formula, *unknowns: str) -> Formula:
    """The formula as a function of these variables: parts free of them are worked out only once."""
    if formula.names.isdisjoint(unknowns):
        return formula if isinstance(formula, Fixed) else Fixed(formula)
    if isinstance(formula, tree.Binder):
        return Moving(formula, unknowns)
    parts = list(formula.args)
    if isinstance(formula, tree.Add | tree.Mul):
        fixed = [part for part in parts if part.names.isdisjoint(unknowns)]
        parts = [part for part in parts if not part.names.isdisjoint(unknowns)]
        parts = [tree.rebuild(formula, fixed), *parts] if fixed else parts
    return tree.rebuild(formula, [node_in(part, *unknowns) for part in parts])


def unfixed(formula: Formula) -> Formula:
    """A plain formula again."""
    return tree.transform(
        formula, lambda part: part.args[0] if isinstance(part, Fixed | Moving) else part
    )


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


def whole_ends(binder: tree.Binder) -> tuple[Formula, Formula]:
    return tree.call("ceil", binder.low), tree.call("floor", binder.high)


@lru_cache(maxsize=64)
def term_by_term(binder: tree.Binder, first: int, last: int) -> Formula:
    """A binder over whole numbers, written out. An extremum must have a term."""
    places = (tree.Number(place) for place in range(first, last + 1))
    terms = [tree.substitute(binder.body, {binder.index: place}) for place in places]
    if binder.kind in ("sum", "product"):
        return tree.add(*terms) if binder.kind == "sum" else tree.mul(*terms)
    return tree.call(binder.kind.removesuffix("_over"), *terms)
