"""The constants of a printed formula, paired with those that a derivation puts in their places."""

from dataclasses import dataclass
from typing import Any

from boundcalc._derive.algebra import is_constant, restates, split
from boundcalc._derive.sentences import say, shown
from boundcalc._formula import tree
from boundcalc._formula.reading import read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._numeric import evaluate
from boundcalc._prove.algebra import same
from boundcalc._prove.products import powers, raised
from boundcalc._prove.tidy import factored, tidy

_FIGURES = 5
_LONGEST_FORMULA = 30


@dataclass(frozen=True)
class Constant:
    """A `printed` constant and its `derived` value. `place` says where it stands."""

    theirs: Formula
    ours: Formula
    place: str = ""

    @property
    def printed(self) -> Any:
        return to_sympy(self.theirs)

    @property
    def derived(self) -> Any:
        return to_sympy(self.ours)

    @property
    def is_exact(self) -> bool:
        return same(self.theirs, self.ours)

    @property
    def value(self) -> float:
        """The derived value, to the nearest float."""
        return float(evaluate(self.ours))

    @property
    def slack(self) -> float:
        """How far the printed value is above the derived one, as a share of it."""
        return float(evaluate(self.theirs)) / self.value - 1

    @property
    def sentence(self) -> str:
        return say(
            "print has {} where the derivation gives {}", *map(_brief, (self.theirs, self.ours))
        )

    @property
    def row(self) -> str:
        value = _brief(self.ours)
        is_plain = value == self.ours or len(shown(self.ours)) > _LONGEST_FORMULA
        side = "above" if self.slack > 0 else "below"
        return say(
            "{} in {}: derived {}; {}",
            _brief(self.theirs),
            self.place,
            value if is_plain else say("{} ≈ {}", value, self.ours),
            "exact" if self.is_exact else f"print is {abs(self.slack):.2%} {side}",
        )

    def __str__(self) -> str:
        return self.sentence

    def to_json(self) -> dict[str, Any]:
        return {
            "printed": shown(self.theirs),
            "derived": str(evaluate(self.ours)),
            "formula": to_text(self.ours),
            "exact": self.is_exact,
            "slack": self.slack,
            "place": self.place,
        }


def _brief(constant: Formula) -> Formula:
    """Exactly if that is short, and otherwise to the nearest so many figures."""
    is_short = len(shown(constant)) <= _FIGURES + 1
    return constant if is_short else read(str(evaluate(constant, figures=_FIGURES)))


def _shape(formula: Formula) -> tuple[Formula, list[Formula]]:
    """A skeleton with numbered holes, the same for all that differ in constants and order only."""
    constants: list[Formula] = []
    return _hollowed(tidy(formula, widen=True), constants), constants


def _hollowed(formula: Formula, constants: list[Formula] | None) -> Formula:
    """Without a list the holes are all alike, which gives a key to sort by."""

    def key(part: Formula) -> str:
        return to_text(_hollowed(part, None))

    def inside(base: Formula) -> Formula:
        if isinstance(base, tree.Power) and isinstance(base.exponent, Number):
            return _hollowed(base.base, constants) ** base.exponent
        parts = sorted(base.args, key=key) if base.op in ("add", "max", "min") else base.args
        return tree.rebuild(base, [_hollowed(part, constants) for part in parts])

    if tree.is_condition(formula):
        return inside(formula)
    constant, rest = split(formula, is_constant)
    hole = tree.Variable("_" if constants is None else f"_{len(constants)}")
    if constants is not None:
        constants.append(tidy(constant))
    pairs = [] if rest == tree.ONE else powers(rest)
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: key(pair[0]))
    return tree.mul(hole, *(raised(inside(base), count) for base, count in pairs))


def paired(printed: Relation, derived: Relation, place: str) -> list[tuple[Constant, Relation]]:
    """Each constant, with the derived formula in which it alone takes its printed value."""
    both = printed, printed if restates(printed, derived) else derived
    (shape, theirs), (skeleton, ours) = map(_shape, both)
    if shape != skeleton:
        (shape, theirs), (skeleton, ours) = (
            _shape(Relation(line.lhs, line.op, factored(line.rhs))) for line in both
        )
    if shape != skeleton or is_constant(printed.rhs):
        return []
    found = []
    for at, (one, two) in enumerate(zip(theirs, ours, strict=True)):
        is_dull = one in (tree.ONE, tree.MINUS_ONE) or any(p.op == "log" for p in tree.walk(one))
        if tree.ZERO in (one, two) or (one == two and is_dull):
            continue
        holes = {f"_{hole}": one if hole == at else value for hole, value in enumerate(ours)}
        (mixed,) = tree.relations(tidy(tree.substitute(skeleton, holes), widen=True))
        if tree.is_negated(one) and tree.is_negated(two):
            one, two = tidy(-one), tidy(-two)
        if isinstance(one, Number) and one.p == 1 and one.q > 1:
            one, two = Number(one.q), tidy(1 / two)
        found.append((Constant(one, two, place), mixed))
    return found
