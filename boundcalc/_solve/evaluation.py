"""Certified values of a statement's bounds, or of a bare formula."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sympy

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import to_latex, to_text
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._model.statement import Condition, Family, Statement
from boundcalc._numeric import Real, Rounding, evaluate
from boundcalc._numeric.real import DIGITS
from boundcalc._solve import wording
from boundcalc._solve.finding import Value
from boundcalc._solve.solver import has_other_formulas
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError, UndefinedError

MAX_DIGITS = 1000
BARE = sympy.Symbol("_value")
"""A bare formula is evaluated as the right side of the equation BARE = formula."""


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`value` is the first bound of the statement, and `values` holds them all by label.

    A whole number is an `int`. Any other is a `Real`: exact, or rounded to the safe side of its
    inequality. A bare formula has no such side, and is rounded to the nearest.
    """

    _binding: Binding
    _numbers: tuple[Value, ...]
    _evaluate_repaired: Callable[[], "Evaluation"] | None

    @property
    def value(self) -> Value:
        return self._numbers[0]

    @property
    def values(self) -> dict[str, Value]:
        conditions = self._binding.parts.conditions
        labels = (c.label or to_text(c.formula.lhs).lstrip("_") for c in conditions)
        return dict(zip(labels, self._numbers, strict=True))

    @cached_property
    def repaired(self) -> "Evaluation | None":
        """The repaired statement's bounds, if it has other formulas."""
        if self._binding.statement.is_repair:
            return self
        return self._evaluate_repaired() if self._evaluate_repaired else None

    def __float__(self) -> float:
        return float(self.value)

    @property
    def notes(self) -> list[str]:
        try:
            differs = self.repaired and self.repaired._numbers != self._numbers
            repair = f" Repaired: {self.repaired._lines()[0]}." if self.repaired and differs else ""
        except BoundcalcError as error:
            repair = f" Repaired: {error}"
        errata = (wording.errata_line(self._binding) + repair).strip()
        return list(filter(None, [*wording.notes(self._binding), errata]))

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "value": wording.plain(self.value),
            "rounding": _rounding_of(self.value),
            "bounds": {label: wording.plain(value) for label, value in self.values.items()},
        }
        return data | wording.provenance(self._binding) | {"notes": self.notes}

    def _lines(self) -> list[str]:
        conditions = self._binding.parts.conditions
        lines = []
        for condition, number in zip(conditions, self._numbers, strict=True):
            relation = condition.formula
            left = f"{wording.pretty(relation.lhs)} {wording.prose(relation.rel_op)} "
            label = f"   {condition.label}" if len(conditions) > 1 else ""
            lines.append(
                f"{'' if _is_bare(condition) else left}{wording.plain(number)}{label}".rstrip()
            )
        return lines

    def _basis(self) -> list[str]:
        ways = dict.fromkeys(map(_rounding_of, self._numbers))
        words = {"exact": "exact", "nearest": "rounded to the nearest in its last digit"}
        how = ", ".join(words.get(way, f"rounded {way}") for way in ways)
        return [wording.setting_line(self._binding), f"Certified: {how}.", *self.notes]

    def __str__(self) -> str:
        return "\n".join([*self._lines(), *self._basis()])

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        notation = {k: v.latex for k, v in self._binding.expansion.declared.items() if v.latex}
        shown = []
        for condition, number in zip(self._binding.parts.conditions, self._numbers, strict=True):
            relation = condition.formula
            if _is_bare(condition):
                sign = "=" if _rounding_of(number) == "exact" else r"\approx"
                shown.append(f"{to_latex(relation.rhs)} {sign} {wording.latex_value(number)}")
            else:
                right = number.as_formula() if isinstance(number, Real) else number
                shown.append(to_latex(tree.rebuild(relation, [relation.lhs, right]), notation))
        return wording.markdown(shown, self._basis())


def evaluate_statement(
    statement: Statement, given: Given, family: Family | None = None, digits: int = DIGITS
) -> Evaluation:
    """The right-hand side of each condition that the values determine."""
    if digits not in range(1, MAX_DIGITS + 1):
        raise InputError(
            f"digits must lie between 1 and {MAX_DIGITS}; got {clipped(repr(digits))}."
        )
    digits = int(digits)
    require_subjects(statement)
    binding = bind(statement, given, family, bounds_only=True)
    typed = binding.expansion.as_typed
    try:
        numbers = tuple(
            evaluate(typed[c.formula].rhs, binding.numbers, _safe_side(statement, c), digits)
            for c in binding.parts.conditions
        )
    except UndefinedError as error:
        raise UndefinedError(f"at the values given, {error}" if given else str(error)) from None
    again = None
    if statement.repaired and has_other_formulas(statement):
        again = partial(evaluate_statement, statement.repaired, dict(given), family, digits)
    return Evaluation(binding, numbers, again)


def require_subjects(statement: Statement) -> None:
    """Evaluating 3 < 2 must not look like certifying it."""
    for condition in statement.conditions if statement.source is None else ():
        first, *chained = tree.relations(condition.formula)
        if chained or tree.name_of(first.lhs) in (None, *tree.variables(first.rhs)):
            raise InputError(
                "eval takes an expression, or a bound with a lone variable on its left. "
                "Use check or solve for an inequality."
            )


def _safe_side(statement: Statement, condition: Condition) -> Rounding:
    """A requirement is made stricter, and a conclusion weaker."""
    sign = condition.formula.rel_op
    if sign in ("==", "!="):
        return "nearest"
    return "up" if (sign in (">=", ">")) == bool(statement.requires) else "down"


def _is_bare(condition: Condition) -> bool:
    return bool(condition.formula.lhs is BARE)


def _rounding_of(value: Value) -> str:
    return value.rounding if isinstance(value, Real) else "exact"
