"""Formulas from what Python callers pass: text, numbers and SymPy expressions."""

import numbers
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import sympy
from sympy import Rational, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.language import NUMBER
from boundcalc._formula.names import NAME, canonical_name
from boundcalc._formula.old_tree import Formula
from boundcalc._formula.parser import CONSTANTS, check_depth, exact_number, parse
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, LimitError

FormulaLike: TypeAlias = str | int | float | Fraction | Decimal | Formula

_SIGN_ASSUMPTIONS = {
    "positive": sympy.Gt,
    "negative": sympy.Lt,
    "nonnegative": sympy.Ge,
    "nonpositive": sympy.Le,
    "nonzero": sympy.Ne,
}
_UNDERSTOOD = {*_SIGN_ASSUMPTIONS, "integer", "real", "finite", "commutative"}


def as_formula(source: FormulaLike) -> Formula:
    """A formula with exact numbers: the float 0.1 is 1/10, as it was typed."""
    if isinstance(source, str):
        return parse(source)
    if isinstance(source, bool | sympy.logic.boolalg.BooleanAtom):
        raise FormulaError(
            f"got {source}, not a formula: it was evaluated before it arrived. Pass it as text."
        )
    if isinstance(source, sympy.Basic):
        try:
            return _from_sympy(source)
        except RecursionError:
            raise LimitError("the expression is nested past the limit on depth.") from None
    if isinstance(source, numbers.Rational):
        return Rational(int(source.numerator), int(source.denominator))
    if isinstance(source, numbers.Real | Decimal):
        return _decimal(str(source))
    raise FormulaError(f"expected a number or a formula; got a {type(source).__name__}.")


def assumed(source: FormulaLike) -> tuple[list[Formula], list[str]]:
    """What a SymPy expression's symbols assume: conditions on signs, and which are whole."""
    conditions, integers = [], []
    symbols = source.free_symbols if isinstance(source, sympy.Basic) else ()
    for symbol in sorted(symbols, key=str):
        plain = _adopt(symbol)
        for name, is_true in symbol._assumptions_orig.items():
            if not is_true or name not in _UNDERSTOOD:
                raise FormulaError(
                    f"the assumption {name}={is_true} on {plain} is not supported. Use a plain "
                    "symbol, and state it as a condition."
                )
        known = [sign for name, sign in _SIGN_ASSUMPTIONS.items() if symbol.assumptions0.get(name)]
        conditions += [tree.call(sign, plain, S.Zero) for sign in known[:1]]
        integers += [plain.name] if symbol.is_integer else []
    return conditions, integers


def _decimal(text: str) -> Formula:
    if not NUMBER.fullmatch(text.lstrip("+-")):
        raise FormulaError(f"a value must be a finite number; got {text}.")
    size = exact_number(text.lstrip("+-"))
    return tree.neg(size) if text.startswith("-") else size


@lru_cache(maxsize=1024)
def _from_sympy(source: Any) -> Formula:
    check_depth(source)
    return _adopt(source)


def _adopt(part: Any) -> Formula:
    if part.is_Rational or part in CONSTANTS.values():
        return part
    if part.is_Float:
        return _decimal(repr(float(part)) if part._prec == 53 and float(part) else str(part))
    if part.is_Symbol:
        name = canonical_name(part.name)
        if name in CONSTANTS or not NAME.fullmatch(name):
            raise FormulaError(f"'{clipped(part.name)}' cannot name a variable. Rename the symbol.")
        return sympy.Symbol(name)
    arguments = [_adopt(argument) for argument in tree.arguments_of(part)]
    if isinstance(part, sympy.And):
        return tree.all_of(arguments)
    if isinstance(part, sympy.log) and len(arguments) == 2:
        return tree.div(*map(tree.log, arguments))
    if isinstance(part, sympy.gamma):
        return tree.div(tree.call(sympy.factorial, *arguments), *arguments)
    is_operation = part.is_Add or part.is_Mul or part.is_Pow or part.is_Relational
    if is_operation or part.func in tree.FUNCTION_NAMES or tree.name_of(part):
        return tree.rebuild(part, arguments)
    raise FormulaError(f"SymPy's {type(part).__name__} is not in the formula language.")
