"""Building and walking formula trees, without letting SymPy evaluate anything."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import sympy
from sympy import Add, Integer, Mul, Pow, Rational, S
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from boundcalc._formula import tree as new
from boundcalc._formula.sympy_view import CLASSES

# SymPy ships no types; the alias still says what a value is.
Formula: TypeAlias = Any


FUNCTIONS: dict[str, Any] = CLASSES
kl, binomial_sum, binomial_cdf = (CLASSES[n] for n in ("kl", "binomial_sum", "binomial_cdf"))
FUNCTION_NAMES = {function: name for name, function in FUNCTIONS.items()}
_OPPOSITE = {
    "<": sympy.Ge,
    "<=": sympy.Gt,
    ">": sympy.Le,
    ">=": sympy.Lt,
    "==": sympy.Ne,
    "!=": sympy.Eq,
}
_SORTED_BY_SYMPY = (sympy.Min, sympy.Max, sympy.And, sympy.Or)


def add(*terms: Formula) -> Formula:
    flat = [part for term in terms for part in terms_of(term) if part is not S.Zero]
    return Add(*flat, evaluate=False)


def mul(*factors: Formula) -> Formula:
    """A flat product, with its sign in front and a leading 3/4 read as one number."""
    flat = [part for factor in factors for part in factors_of(factor)]
    sign = Integer((-1) ** sum(_is_negative_number(part) for part in flat))
    flat = [-part if _is_negative_number(part) else part for part in flat]
    flat = [part for part in flat if part is not S.One]
    front = flat.pop(0) if flat and flat[0].is_Rational else S.One
    if front.is_Integer and flat and is_reciprocal(flat[0]):
        divisor = flat[0].base
        if divisor.is_Integer and divisor.p:
            front = Rational(front.p, flat.pop(0).base.p)
    front = Rational(sign.p * front.p, front.q)
    return Mul(*([] if front is S.One else [front]), *flat, evaluate=False)


def power(base: Formula, exponent: Formula) -> Formula:
    if exponent is S.One:
        return base
    return call(sympy.exp, exponent) if base is S.Exp1 else Pow(base, exponent, evaluate=False)


def neg(formula: Formula) -> Formula:
    return mul(S.NegativeOne, formula)


def sub(left: Formula, right: Formula) -> Formula:
    return add(left, *map(neg, terms_of(right)))


def reciprocal(formula: Formula) -> Formula:
    return S.One if formula is S.One else Pow(formula, S.NegativeOne, evaluate=False)


def div(top: Formula, bottom: Formula) -> Formula:
    return mul(top, reciprocal(bottom))


def log(argument: Formula) -> Formula:
    return call(sympy.log, argument)


def call(function: Any, *arguments: Formula) -> Formula:
    """Apply a function, a relation or a connective as it stands."""
    if function not in _SORTED_BY_SYMPY:
        return function(*arguments, evaluate=False)
    if len(arguments) == 1:
        return arguments[0]
    # SymPy's constructors sort these arguments, and sorting evaluates numbers.
    result = sympy.Basic.__new__(function, *arguments)
    result._argset = frozenset(arguments)
    return result


def all_of(conditions: Iterable[Formula]) -> Formula:
    return call(sympy.And, *(part for whole in conditions for part in relations(whole)))


def rebuild(formula: Formula, arguments: Sequence[Formula]) -> Formula:
    """The same operation on other arguments."""
    if formula.is_Add:
        return add(*arguments)
    if formula.is_Mul:
        return mul(*arguments)
    if is_reciprocal(formula):
        return reciprocal(arguments[0])
    if formula.is_Pow:
        return power(*arguments)
    return call(formula.func, *arguments)


def arguments_of(formula: Formula) -> tuple[Formula, ...]:
    """Arguments in written order, which `.args` would sort for And and Or."""
    return tuple(formula._args)


def terms_of(formula: Formula) -> tuple[Formula, ...]:
    return arguments_of(formula) if formula.is_Add else (formula,)


def factors_of(formula: Formula) -> tuple[Formula, ...]:
    return arguments_of(formula) if formula.is_Mul else (formula,)


def relations(condition: Formula) -> tuple[Formula, ...]:
    """The links of a chain such as 0 < x <= 1."""
    return arguments_of(condition) if isinstance(condition, sympy.And) else (condition,)


def is_condition(formula: Formula) -> bool:
    return isinstance(formula, Relational | sympy.And | sympy.Or)


def is_reciprocal(formula: Formula) -> bool:
    return bool(formula.is_Pow and formula.exp is S.NegativeOne)


def is_negated(formula: Formula) -> bool:
    """Whether the formula is written with a minus sign in front."""
    return _is_negative_number(factors_of(formula)[0])


def _is_negative_number(formula: Formula) -> bool:
    return bool(formula.is_Rational and formula.p < 0)


def walk(formula: Formula) -> Iterator[Formula]:
    """Every part of the formula, inner parts first."""
    for argument in arguments_of(formula):
        yield from walk(argument)
    yield formula


def name_of(formula: Formula) -> str | None:
    """The name of a variable, or of a symbolic function such as C(r)."""
    return str(formula.name) if formula.is_Symbol or isinstance(formula, AppliedUndef) else None


@lru_cache(maxsize=4096)
def variables(formula: Formula) -> tuple[str, ...]:
    """The names of variables and symbolic functions, in order of appearance."""
    if isinstance(formula, new.Formula):
        return new.variables(formula)
    return tuple(dict.fromkeys(name for name in map(name_of, walk(formula)) if name))


def transform(formula: Formula, rule: Callable[[Formula], Formula]) -> Formula:
    """Apply `rule` to every part, inner parts first."""
    old = arguments_of(formula)
    new = [transform(argument, rule) for argument in old]
    unchanged = all(a is b for a, b in zip(old, new, strict=True))
    return rule(formula if unchanged else rebuild(formula, new))


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """Replace variables, all at once, by name."""
    return transform(formula, lambda part: values.get(part.name, part) if part.is_Symbol else part)


def ordered_sides(relation: Formula) -> tuple[Formula, Formula]:
    """The larger side of an inequality, then the smaller."""
    left, right = arguments_of(relation)
    return (right, left) if relation.rel_op in ("<", "<=") else (left, right)


def opposite(relation: Formula) -> Formula:
    return call(_OPPOSITE[relation.rel_op], *arguments_of(relation))


def cancel_log_exp(formula: Formula) -> Formula:
    """Rewrite log(a*exp(u)) as log(a) + u, which is defined in the same places."""

    def rule(part: Formula) -> Formula:
        if not isinstance(part, sympy.log):
            return part
        factors = factors_of(part.args[0])
        exponents = [factor.args[0] for factor in factors if factor.func is sympy.exp]
        rest = [factor for factor in factors if factor.func is not sympy.exp]
        return add(*([log(mul(*rest))] if rest else []), *exponents) if exponents else part

    return transform(formula, rule)


def expanded_log(formula: Formula) -> Formula:
    """log(formula) as a sum over its factors. Wherever the sum is defined, the two are equal."""
    if formula is S.Exp1:
        return S.One
    if formula.func is sympy.exp:
        return formula.args[0]
    if formula.is_Mul:
        return add(*map(expanded_log, arguments_of(formula)))
    if formula.is_Pow:
        return mul(formula.exp, expanded_log(formula.base))
    return log(formula)
