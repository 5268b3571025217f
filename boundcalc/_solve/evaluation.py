"""Certified values of a statement's bounds, or of a bare formula."""

from functools import cached_property, lru_cache
from typing import Any

from boundcalc._document import (
    Block,
    Display,
    Document,
    Result,
    joined,
    pretty,
    prose,
    typeset,
    unicode_signs,
)
from boundcalc._formula import tree
from boundcalc._formula.latex import to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Relation
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._model.expansion import Filled
from boundcalc._model.statement import Family, Statement
from boundcalc._numeric import Real, Rounding, evaluate
from boundcalc._numeric.real import DIGITS
from boundcalc._solve import wording
from boundcalc._solve.finding import Value
from boundcalc._solve.moves import Recent
from boundcalc._solve.solver import has_other_formulas
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError, UndefinedError

MAX_DIGITS = 1000
_DIGITS = range(1, MAX_DIGITS + 1)
BARE = tree.Variable("_value")
"""A bare formula is evaluated as the right side of the equation BARE = formula."""
_Question = tuple[Statement, Given, Family | None, int]


class Evaluation(Result):
    """`value` is the first bound of the statement, and `values` holds them all by label.

    A whole number is an `int`. Any other is a `Real`: exact, or rounded to the safe side of its
    inequality. A bare formula has no such side, and is rounded to the nearest.
    """

    def __init__(self, numbers: tuple[Value, ...], question: _Question) -> None:
        self._numbers = numbers
        self._question = question

    @cached_property
    def _binding(self) -> Binding:
        return bind(*self._question[:3], bounds_only=True)

    @property
    def value(self) -> Value:
        return self._numbers[0]

    @property
    def values(self) -> dict[str, Value]:
        conditions = self._binding.parts.conditions
        labels = (c.label or to_text(c.typed.args[0]).lstrip("_") for c in conditions)
        return dict(zip(labels, self._numbers, strict=True))

    @cached_property
    def repaired(self) -> "Evaluation | None":
        """The repaired statement's bounds, if it has other formulas."""
        statement, given, family, digits = self._question
        if statement.is_repair:
            return self
        if statement.repaired and has_other_formulas(statement):
            return evaluate_statement(statement.repaired, given, family, digits)
        return None

    def __float__(self) -> float:
        return float(self.value)

    @property
    def notes(self) -> list[str]:
        try:
            differs = self.repaired and self.repaired._numbers != self._numbers
            line = self.repaired._bounds()[0].formula.plain if self.repaired and differs else ""
            repair = line and f" Repaired: {line}."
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

    def _bounds(self) -> list[Display]:
        declared, conditions = self._binding.expansion.declared, self._binding.parts.conditions
        notation = {name: variable.latex for name, variable in declared.items() if variable.latex}
        shown = []
        for condition, number in zip(conditions, self._numbers, strict=True):
            (relation,) = tree.relations(condition.typed)
            text = wording.plain(number)
            if relation.lhs == BARE:
                sign = "=" if _rounding_of(number) == "exact" else r"\approx"
                latex = f"{to_latex(relation.rhs)} {sign} {wording.latex(number)}"
            else:
                right = number.tree() if isinstance(number, Real) else number
                latex = to_latex(Relation(relation.lhs, relation.op, right), notation)
                text = f"{pretty(relation.lhs)} {unicode_signs(relation.op)} {text}"
            label = f"   {condition.label}" if condition.label and len(conditions) > 1 else ""
            shown.append(Display(joined([typeset(text, latex), label])))
        return shown

    def document(self) -> Document:
        ways = dict.fromkeys(map(_rounding_of, self._numbers))
        words = {"exact": "exact", "nearest": "rounded to the nearest in its last digit"}
        how = ", ".join(words.get(way, f"rounded {way}") for way in ways)
        first, *others = self._bounds()
        body: list[Block] = [*others, wording.setting_line(self._binding), f"Certified: {how}."]
        return Document(first, body, [*map(prose, self.notes)])


def evaluate_statement(
    statement: Statement, given: Given, family: Family | None = None, digits: int = DIGITS
) -> Evaluation:
    """The right-hand side of each condition that the values determine."""
    if digits not in _DIGITS:
        raise InputError(
            f"digits must lie between 1 and {MAX_DIGITS}; got {clipped(repr(digits))}."
        )
    digits = int(digits)
    recent, question = _recent(statement, family, digits), (statement, dict(given), family, digits)
    if (move := recent.move) and (numbers := move.numbers(given)):
        return Evaluation(numbers, question)
    binding = bind(statement, given, family, bounds_only=True)
    sides = [_safe_side(statement, condition) for condition in binding.parts.conditions]
    try:
        numbers = tuple(
            evaluate(c.typed.args[1], binding.numbers, side, digits)
            for c, side in zip(binding.parts.conditions, sides, strict=True)
        )
    except UndefinedError as error:
        raise UndefinedError(f"at the values given, {error}" if given else str(error)) from None
    recent.note(binding, given, sides, digits)
    evaluation = Evaluation(numbers, question)
    evaluation._binding = binding
    return evaluation


@lru_cache(maxsize=64)
def _recent(statement: Statement, family: Family | None, digits: int) -> Recent:
    require_subjects(statement)
    return Recent()


def require_subjects(statement: Statement) -> None:
    """Evaluating 3 < 2 must not look like certifying it."""
    for condition in statement.conditions if statement.source is None else ():
        first, *chained = tree.relations(condition.tree)
        if chained or tree.name_of(first.lhs) in (None, *tree.variables(first.rhs)):
            raise InputError(
                "eval takes an expression, or a bound with a lone variable on its left. "
                "Use check or solve for an inequality."
            )


def _safe_side(statement: Statement, condition: Filled) -> Rounding:
    """A requirement is made stricter, and a conclusion weaker."""
    sign = condition.typed.op
    if sign in ("==", "!="):
        return "nearest"
    return "up" if (sign in (">=", ">")) == bool(statement.requires) else "down"


def _rounding_of(value: Value) -> str:
    return value.rounding if isinstance(value, Real) else "exact"
