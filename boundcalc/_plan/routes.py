"""What a plan is made from: guarantees, and the statements that lead to each."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

from flint import fmpq

from boundcalc._document import Phrase, maths
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Family, Statement, Variable
from boundcalc._model.expansion import Expansion
from boundcalc._plan.region import EXAMPLES, TASKS, Region, expansion_of
from boundcalc._words import clipped

Values = Mapping[str, fmpq | Formula]
Origin = Literal["paper", "own", "cited", "yours"]
Kind = Literal["given_tasks", "new_tasks", "too_few", "one_more"]
UPPER: tuple[Kind, ...] = ("given_tasks", "new_tasks")

_MARKS = {
    "paper": "",
    "own": "this project's own",
    "cited": "cited, not checked",
    "yours": "yours, not checked",
}


class Guarantee(NamedTuple):
    """Figures are ranked only within one guarantee. A statement offers it by its conclusion."""

    name: str
    kind: Kind
    title: str
    meaning: str
    conclusion: str = ""
    opposes: str = ""
    """For a lower bound, the guarantee that it shows to be out of reach."""
    is_added: bool = True
    """Whether eps comes on top of another error."""

    @property
    def side(self) -> Literal["upper", "lower"]:
        return "lower" if self.kind == "too_few" else "upper"


@dataclass(frozen=True, eq=False)
class Route:
    """A sound statement, with the family that fills it in.

    `fixed` overrides the user's values. `only_for` is a limit that the family may not meet, and
    `caveat` is said whenever the route gives a leading figure. Unless it `is_monotone`, more
    examples can hurt. `for_sizes` gives its statement for tasks of unequal sizes. `exactly` gives
    a lower bound's greatest m by a computation, with the words that certify it.
    """

    name: str
    statement: Statement
    family: Family | None
    guarantee: Guarantee | None
    origin: Origin
    fixed: Values = field(default_factory=dict)
    only_for: str = ""
    caveat: str = ""
    is_monotone: bool = True
    leads_with_given_tasks: bool = True
    """Whether a trade-off that is given n takes its guarantee unasked."""
    for_sizes: Callable[[tuple[int, ...], Family | None], Statement] | None = None
    exactly: Callable[[Family | None, Values], tuple[int, str]] | None = None

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def kind(self) -> Kind | None:
        return self.guarantee.kind if self.guarantee else None

    def marked(self, *marks: str, own: str = "") -> str:
        """`own` is a sign to take the place of the words for this project's results."""
        sign = own if self.origin == "own" else ""
        said = "; ".join(filter(None, ["" if sign else _MARKS[self.origin], *marks]))
        return f"{self.name}{sign} [{said}]" if said else self.name + sign

    def to_json(self) -> dict[str, object]:
        return {
            "route": self.id,
            "name": self.name,
            "origin": self.origin,
            "guarantee": self.guarantee.name if self.guarantee else None,
            "hypotheses": list(self.statement.hypotheses),
        }

    def expansion(self, values: Values, free: Sequence[str] = (TASKS, EXAMPLES)) -> Expansion:
        return expansion_of(self.statement, self.family, {**values, **self.fixed}, free)

    def used(self, values: Values) -> dict[str, fmpq | Formula]:
        """The values that this route has a use for."""
        seen = self.expansion(values).seen
        return {name: value for name, value in {**values, **self.fixed}.items() if name in seen}

    def lacking(self, values: Values, free: Sequence[str]) -> list[str]:
        conditions = self.expansion(values, free).conditions
        names = {name for condition in conditions for name in tree.variables(condition.tree)}
        return sorted(names - {*values, *self.fixed, *free})

    def counts_tasks(self, values: Values) -> bool:
        return TASKS in self.expansion(values).seen

    def region(self, values: Values, free: Sequence[str] = (TASKS, EXAMPLES)) -> Region:
        given = {name: value for name, value in self.used(values).items() if name not in free}
        return Region(self.statement, self.family, given, free, self.is_monotone)

    def held_fixed(self, values: Values, moving: str = TASKS) -> list[str]:
        """Quantities that change with a variable, but were given without it."""
        ignores = self.expansion(values).ignores
        return [
            name
            for name in self.used(values)
            if moving in ignores.get(name, ()) and name not in self.fixed
        ]


@dataclass(frozen=True)
class Scheme:
    """What a body of results offers to a plan. The plan leads with the first guarantee it can.

    `routes` gives its routes for a family, a catalog and the names that have values, and
    `equipped` adds what it knows of one beside the statement. `asks_for`
    has the words for a missing value, where its name would mislead. `errors` gives that of
    guessing and that on the sample. `other_help` is said when a bound is no better than guessing.
    """

    guarantees: Sequence[Guarantee]
    notation: Sequence[Variable]
    origin: Callable[[Statement], Origin]
    routes: Callable[["Study", Collection[str]], list[Route]]
    equipped: Callable[[Route], Route]
    asks_for: Mapping[str, str]
    errors: Callable[[Family | None, Values], tuple[fmpq, fmpq]]
    other_help: Sequence[str]

    def of_kind(self, *kinds: Kind) -> list[Guarantee]:
        return [guarantee for guarantee in self.guarantees if guarantee.kind in kinds]

    @property
    def for_any_tasks(self) -> list[Guarantee]:
        """The upper guarantees, in order of preference where n is open."""
        return [*self.of_kind("new_tasks"), *self.of_kind("given_tasks")]

    def offered_by(self, statement: Statement) -> Guarantee | None:
        concluded = {_shape(condition.tree) for condition in statement.concludes}
        candidates = (g for g in self.guarantees if g.conclusion and g.side == statement.side)
        return next((g for g in candidates if _shape(read(g.conclusion)) in concluded), None)


class Study(NamedTuple):
    """A scheme, with the user's family and catalog."""

    scheme: Scheme
    family: Family | None
    catalog: Catalog

    def conclusion(self, guarantee: Guarantee) -> Phrase:
        notation = {v.name: v.latex for v in self.scheme.notation if v.latex}
        return maths(read(guarantee.conclusion), notation)

    def route_by(self, statement: Statement) -> Route:
        """The statement, repaired if it needs that."""
        sound = statement.repaired or statement
        name = sound.name.replace(" of this project", "")
        if sound.source is None and sound.id not in self.catalog and sound.title:
            name = clipped(sound.title)
        elif sound.status == "cited" and sound.source:
            name = str(sound.source)
        scheme, family = self.scheme, self.family
        route = Route(name, sound, family, scheme.offered_by(sound), scheme.origin(sound))
        return route if route.origin == "yours" else scheme.equipped(route)

    def routes(self, given: Collection[str] = ()) -> list[Route]:
        """Every sound route, whether or not the values that it needs are given."""
        listed = self.scheme.routes(self, given)
        taken = {route.id for route in listed}
        yours = (s for s in self.catalog if self.scheme.origin(s.repaired or s) == "yours")
        return [
            route
            for route in (*listed, *(self.route_by(s) for s in yours if s.id not in taken))
            if route.guarantee and route.statement.requires and route.statement.status != "fails"
            if route.statement.family in (None, route.family)
        ]


def count(values: Mapping[str, object], name: str) -> int:
    """n or m, which are known to be whole. One that is not given is 1."""
    return int(cast(int, values.get(name, 1)))


def _shape(relation: Formula) -> tuple[frozenset[Formula], ...]:
    """The terms of each side, so that their order and the direction of writing do not matter."""
    first, *chained = tree.relations(relation)
    if chained or first.op in ("==", "!="):
        return ()
    return tuple(frozenset(tree.terms_of(side)) for side in tree.ordered_sides(first))
