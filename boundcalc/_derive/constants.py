"""The constants of a printed formula, paired with those that a derivation puts in their places."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy
from sympy import Integer, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import is_constant
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_text
from boundcalc._numeric import evaluate

_FIGURES = 5


@dataclass(frozen=True)
class Constant:
    """A `printed` constant and its `derived` value. `place` says where it stands."""

    printed: Formula
    derived: Formula
    place: str = ""

    @property
    def is_exact(self) -> bool:
        return algebra.same(self.printed, self.derived)

    @property
    def value(self) -> float:
        """The derived value, to the nearest float."""
        return float(evaluate(self.derived))

    @property
    def slack(self) -> float:
        """How far the printed value is above the derived one, as a share of it."""
        return float(evaluate(self.printed)) / self.value - 1

    def __str__(self) -> str:
        return f"print has {brief(self.printed)} where the derivation gives {brief(self.derived)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "printed": to_text(self.printed, decimals=True),
            "derived": str(evaluate(self.derived)),
            "formula": to_text(self.derived),
            "exact": self.is_exact,
            "slack": self.slack,
            "place": self.place,
        }


def brief(constant: Formula, figures: int = _FIGURES) -> str:
    """Exactly if that is short, and otherwise to the nearest so many figures."""
    text = to_text(constant, decimals=True)
    return text if len(text) <= figures + 1 else str(evaluate(constant, figures=figures))


class Shape(NamedTuple):
    """A formula whose constant factors have been replaced by numbered holes."""

    skeleton: Formula
    constants: list[Formula]

    def filled(self, constants: list[Formula]) -> Formula:
        holes = {f"_{place}": constant for place, constant in enumerate(constants)}
        return tree.substitute(self.skeleton, holes)


def shape_of(formula: Formula) -> Shape:
    """Formulas that differ only in constants and in order have the same skeleton."""
    constants: list[Formula] = []
    return Shape(_hollowed(tidy(formula), constants), constants)


def _hollowed(formula: Formula, constants: list[Formula] | None) -> Formula:
    """Without a list the holes are all alike, which gives a key to sort by."""

    def key(part: Formula) -> str:
        return to_text(_hollowed(part, None))

    def inside(base: Formula) -> Formula:
        parts = tree.arguments_of(base)
        if base.is_Pow and base.exp.is_Rational:
            return tree.power(_hollowed(base.base, constants), base.exp)
        if isinstance(base, sympy.Add | sympy.Max | sympy.Min):
            parts = tuple(sorted(parts, key=key))
        return tree.rebuild(base, [_hollowed(p, constants) for p in parts]) if parts else base

    if tree.is_condition(formula):
        return inside(formula)
    constant, rest = algebra.split(formula, is_constant)
    hole = sympy.Symbol("_" if constants is None else f"_{len(constants)}")
    if constants is not None:
        constants.append(tidy(constant))
    pairs = [] if rest is S.One else algebra.powers(rest)
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: key(pair[0]))
    return tree.mul(hole, *(algebra.raised(inside(base), count) for base, count in pairs))


def _factored(relation: Formula) -> Formula:
    ring = algebra.Ring(relation.rhs)
    try:
        return tree.rebuild(relation, [relation.lhs, ring.factored(ring.read(relation.rhs))])
    except ArithmeticError:
        return relation


def paired(printed: Formula, derived: Formula, place: str) -> list[tuple[Constant, Formula]]:
    """Each constant, with the derived formula in which it alone takes its printed value."""
    if algebra.restates(printed, derived):
        derived = printed
    theirs, ours = shape_of(printed), shape_of(derived)
    if theirs.skeleton != ours.skeleton:
        theirs, ours = shape_of(_factored(printed)), shape_of(_factored(derived))
    if theirs.skeleton != ours.skeleton or is_constant(printed.rhs):
        return []
    found = []
    for at, (one, two) in enumerate(zip(theirs.constants, ours.constants, strict=True)):
        if S.Zero in (one, two) or (one == two and one in (S.One, S.NegativeOne)):
            continue
        if one == two and any(isinstance(part, sympy.log) for part in tree.walk(one)):
            continue
        mixed = ours.filled([*ours.constants[:at], one, *ours.constants[at + 1 :]])
        if tree.is_negated(one) and tree.is_negated(two):
            one, two = tidy(tree.neg(one)), tidy(tree.neg(two))
        if one.is_Rational and one.p == 1 and one.q > 1:
            one, two = Integer(one.q), tidy(tree.reciprocal(two))
        found.append((Constant(one, two, place), tidy(mixed)))
    return found
