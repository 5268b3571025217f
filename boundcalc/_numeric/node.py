"""A formula as a light tree that the evaluators walk, far quicker to visit than SymPy's."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq
from sympy import S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_text
from boundcalc._words import clipped
from boundcalc.errors import FormulaError

Number: TypeAlias = Any
"""An exact `fmpq`, or an `arb` ball that contains the true value."""

Env: TypeAlias = dict[Any, Number]
"""Exact values of variables by name. Evaluators also keep their "fixed" nodes' values here."""


class Node:
    """`op` is number, name, e, pi, add, mul, pow, fixed, or a function's name in the language."""

    __slots__ = ("args", "formula", "names", "op", "run", "value")

    def __init__(self, op: str, args: tuple["Node", ...], formula: Formula) -> None:
        self.op = op
        self.args = args
        self.formula = formula
        self.names: frozenset[str] = frozenset().union(*(arg.names for arg in args))
        self.value: Any = None
        self.run: Callable[[Env], Number] | None = None

    def __str__(self) -> str:
        return clipped(to_text(self.formula, decimals=True))


@lru_cache(maxsize=8192)
def node_of(formula: Formula) -> Node:
    arguments = tree.arguments_of(formula)
    node = Node(_op_of(formula), tuple(map(node_of, arguments)), formula)
    if node.op == "number":
        node.value = fmpq(formula.p, formula.q)
    elif node.op == "name":
        node.value = formula.name
        node.names = frozenset([formula.name])
    return node


@lru_cache(maxsize=2048)
def node_in(formula: Formula, unknown: str) -> Node:
    """The formula as a function of one variable: parts free of it are worked out only once."""
    node = node_of(formula)
    if unknown not in node.names:
        return Node("fixed", (node,), formula)
    if not node.args:
        return node
    parts = [arg.formula for arg in node.args]
    if node.op in ("add", "mul"):
        fixed = [arg.formula for arg in node.args if unknown not in arg.names]
        parts = [tree.rebuild(formula, fixed)] if fixed else []
        parts += [arg.formula for arg in node.args if unknown in arg.names]
    return Node(node.op, tuple(node_in(part, unknown) for part in parts), formula)


def _op_of(formula: Formula) -> str:
    kinds = {
        "number": formula.is_Rational,
        "name": formula.is_Symbol,
        "add": formula.is_Add,
        "mul": formula.is_Mul,
        "pow": formula.is_Pow,
        "e": formula is S.Exp1,
        "pi": formula is S.Pi,
    }
    op = next((op for op, applies in kinds.items() if applies), None)
    if op is None and formula.func not in tree.FUNCTION_NAMES:
        raise FormulaError(f"expected a number; got '{clipped(to_text(formula))}'.")
    return op or tree.FUNCTION_NAMES[formula.func]
