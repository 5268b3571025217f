"""Formulas to and from SymPy, which is how Python callers see them.

SymPy is never allowed to evaluate: it would turn x/x into 1, compute 9^9^9, and decide signs and
floors in floating point. Import this module only where a SymPy value is asked for or given.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

import sympy
from sympy.core.function import AppliedUndef

from boundcalc._formula import tree
from boundcalc._formula.decimals import decimal_number
from boundcalc._formula.functions import FUNCTIONS, apply, written
from boundcalc._formula.language import MAX_DEPTH, too_deep
from boundcalc._formula.names import NAME, canonical_name
from boundcalc._formula.tree import BinderKind, Formula
from boundcalc._words import clipped
from boundcalc.errors import FormulaError


def _own(name: str, count: int) -> Any:
    """A SymPy function that SymPy knows nothing about. As a global here, it can be pickled."""
    made = type(name, (sympy.Function,), {"nargs": count, "__module__": __name__})
    return globals().setdefault(name, made)


CLASSES = {
    name: getattr(sympy, record.sympy) if record.sympy else _own(name, len(record.parameters))
    for name, record in FUNCTIONS.items()
    if not record.variant_of
}
_FUNCTION_NAMES = {kind: name for name, kind in CLASSES.items()}
_WITH_LIMITS = {"sum": sympy.Sum, "product": sympy.Product, "integral": sympy.Integral}
_BINDERS = {kind: _WITH_LIMITS.get(kind) or _own(kind, 4) for kind in get_args(BinderKind)}
_BINDER_KINDS = {kind: name for name, kind in _BINDERS.items()}
_CONSTANTS: dict[Formula, Any] = {tree.E: sympy.E, tree.PI: sympy.pi}
_ENDS: dict[Formula, Any] = {tree.INFINITY: sympy.oo, tree.MINUS_INFINITY: -sympy.oo}
_FIXED = _CONSTANTS | _ENDS
_OPERATIONS = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "and": sympy.And,
    "or": sympy.Or,
    **{kind.rel_op: kind for kind in (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne)},
}
_BUILDERS: dict[Any, Callable[..., Formula]] = {
    sympy.Add: tree.add,
    sympy.Mul: tree.mul,
    sympy.And: lambda *parts: tree.all_of(parts),
    sympy.Or: tree.AnyOf,
}
_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_UNDERSTOOD = {*_SIGNS, "integer", "real", "finite", "commutative"}


@lru_cache(maxsize=4096)
def to_sympy(formula: Formula) -> Any:
    """The same formula, unevaluated, on plain symbols."""
    if formula in _FIXED:
        return _FIXED[formula]
    arguments = [to_sympy(argument) for argument in formula.args]
    match formula:
        case tree.Number():
            return sympy.Rational(formula.p, formula.q)
        case tree.Variable(name):
            return sympy.Symbol(name)
        case tree.Applied(name):
            return sympy.Function(name)(*arguments, evaluate=False)
        case tree.Call():
            name, parts = written(formula)
            return _as_it_stands(CLASSES[name], [to_sympy(part) for part in parts])
        case tree.Binder(kind, _, index):
            body, *ends = arguments
            limits = [sympy.Symbol(index), *ends]
            if kind not in _WITH_LIMITS:
                return _as_it_stands(_BINDERS[kind], [body, *limits])
            return _BINDERS[kind](body, tuple(limits))
    if formula.op not in _OPERATIONS:
        raise FormulaError(f"SymPy has no form for '{formula.op}'.")
    return _as_it_stands(_OPERATIONS[formula.op], arguments)


def _as_it_stands(kind: Any, arguments: list[Any]) -> Any:
    if kind not in (sympy.Min, sympy.Max, sympy.And, sympy.Or):
        return kind(*arguments, evaluate=False)
    # SymPy's constructors sort these arguments, and sorting evaluates numbers.
    result = sympy.Basic.__new__(kind, *arguments)
    result._argset = frozenset(arguments)
    return result


def from_sympy(source: object) -> Formula:
    """The formula of a SymPy expression. A Float is the decimal that it prints as."""
    if isinstance(source, bool | sympy.logic.boolalg.BooleanAtom):
        raise FormulaError(
            f"got {source}, not a formula: it was evaluated before it arrived. Pass it as text."
        )
    if not isinstance(source, sympy.Basic):
        raise FormulaError(f"expected a number or a formula; got a {type(source).__name__}.")
    return _Adoption().formula(source, {}, 0)


def assumptions(source: object) -> tuple[list[Formula], list[str]]:
    """What an expression's symbols assume: conditions on signs, and which are whole."""
    conditions: list[Formula] = []
    integers = []
    for symbol in sorted(source.free_symbols if isinstance(source, sympy.Basic) else (), key=str):
        name = _name_of(symbol)
        for fact, is_true in symbol._assumptions_orig.items():
            if not is_true or fact not in _UNDERSTOOD:
                raise FormulaError(
                    f"the assumption {fact}={is_true} on {name} is not supported. Use a plain "
                    "symbol, and state it as a condition."
                )
        known = [sign for fact, sign in _SIGNS.items() if symbol.assumptions0.get(fact)]
        conditions += [tree.Relation(tree.Variable(name), sign, 0) for sign in known[:1]]
        integers += [name] if symbol.is_integer else []
    return conditions, integers


def _name_of(named: Any) -> str:
    name = canonical_name(named.name)
    if name in ("e", "pi") or not NAME.fullmatch(name):
        raise FormulaError(f"'{clipped(named.name)}' cannot name a variable. Rename the symbol.")
    return name


class _Adoption:
    """Reads one expression, in which a name must stand for one symbol."""

    def __init__(self) -> None:
        self._owners: dict[str, Any] = {}

    def formula(self, part: Any, bound: dict[Any, str], depth: int) -> Formula:
        if depth >= MAX_DEPTH:
            raise too_deep()
        if part.is_Rational:
            return tree.Number(part.p, part.q)
        if part.is_Float:
            return decimal_number(str(part))
        if part.is_Symbol:
            return tree.Variable(bound.get(part) or self._claim(part, part))
        if part.func in _BINDER_KINDS:
            return self._binder(part, bound, depth)
        if found := [ours for ours, theirs in _CONSTANTS.items() if part is theirs]:
            return found[0]
        # `args` would sort the parts of And and Or.
        arguments = [self.formula(argument, bound, depth + 1) for argument in part._args]
        if part.func in _BUILDERS:
            return _BUILDERS[part.func](*arguments)
        if part.func is sympy.Pow:
            is_divisor = part.exp is sympy.S.NegativeOne
            return tree.reciprocal(arguments[0]) if is_divisor else tree.power(*arguments)
        if part.is_Relational:
            return tree.Relation(arguments[0], part.rel_op, arguments[1])
        if isinstance(part, AppliedUndef):
            return tree.Applied(self._claim(part, part.func), *arguments)
        if part.func in _FUNCTION_NAMES:
            return apply(_FUNCTION_NAMES[part.func], arguments)
        raise FormulaError(f"SymPy's {type(part).__name__} is not in the formula language.")

    def _claim(self, named: Any, owner: Any) -> str:
        name = _name_of(named)
        if isinstance(named, sympy.Dummy | sympy.Wild):
            raise FormulaError(
                f"{named} is a {type(named).__name__}, and variables go by their names here. "
                f"Use Symbol('{name}')."
            )
        first = self._owners.setdefault(name, owner)
        if first != owner and first.is_Symbol is owner.is_Symbol:
            raise FormulaError(f"two different symbols would both be {name}. Rename one of them.")
        return name

    def _binder(self, part: Any, bound: dict[Any, str], depth: int) -> Formula:
        kind = _BINDER_KINDS[part.func]
        body, *limits = part.args
        if kind in _WITH_LIMITS:
            *inner, limits = limits
            body = part.func(body, *inner) if inner else body
        if len(limits) != 3 or not limits[0].is_Symbol:
            raise FormulaError(f"SymPy's {type(part).__name__} needs a variable and both its ends.")
        symbol, *ends = limits
        others = body.free_symbols - {symbol}
        index = tree.fresh_name(_name_of(symbol), [bound.get(s) or _name_of(s) for s in others])
        infinite = {theirs: ours for ours, theirs in _ENDS.items()}
        low, high = (infinite.get(end) or self.formula(end, bound, depth + 1) for end in ends)
        inside = self.formula(body, bound | {symbol: index}, depth + 1)
        return tree.Binder(kind, inside, index, low, high)
