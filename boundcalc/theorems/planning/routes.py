"""Which statements lead from a family to a sample size, and what each one guarantees."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

from flint import fmpq

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, parse, substitute
from boundcalc._model import Catalog, Condition, Definition, Family, Statement
from boundcalc._model.expansion import Expansion
from boundcalc._report.table_words import is_typed
from boundcalc._solve.region import Region, expansion_of, lacking_in
from boundcalc._words import clipped
from boundcalc.theorems.catalog import CATALOG
from boundcalc.theorems.families import FINITE, THRESHOLD
from boundcalc.theorems.notation import NOTATION
from boundcalc.theorems.own.second_sample import OWN, with_growth

Values = Mapping[str, fmpq | Formula]
Origin = Literal["paper", "own", "cited", "yours"]


class Guarantee(NamedTuple):
    """Figures are ranked only within one guarantee. A statement offers it by its conclusion."""

    name: str
    title: str
    meaning: str
    conclusion: str
    side: Literal["upper", "lower"] = "upper"


_CONFIDENCE = "With probability at least 1 - δ"
TRAINING = Guarantee(
    "training",
    "uniform deviation on the training tasks",
    f"{_CONFIDENCE}, all n hypotheses that share a space have mean true error at most their "
    "sample error plus ε.",
    "er_P <= emp_z + eps",
)
NEW = Guarantee(
    "new",
    "uniform deviation on new tasks",
    f"{_CONFIDENCE}, every space's expected best error on a new task is at most its sample error "
    "plus ε.",
    "er_Q <= emp_z + eps",
)
EXCESS = Guarantee(
    "excess",
    "excess error on the training tasks",
    f"{_CONFIDENCE}, the learner's mean true error is within ε of the best in the family.",
    "er_P <= opt_P + eps",
)
TOO_FEW = Guarantee(
    "too_few",
    "excess error on the training tasks, from below",
    "Every learner has n tasks on which, with probability at least δ, its mean true error is more "
    "than ε above the best in the family.",
    "er_P > opt_P + eps",
    "lower",
)
ONE_MORE = Guarantee(
    "one_more",
    "uniform deviation on one new task, with the features fixed",
    f"{_CONFIDENCE}, every hypothesis in that one space has true error at most its sample error "
    "plus ε.",
    "",
)
UPPER = (TRAINING, NEW, EXCESS)

# The catalog's other entries conclude something else, are for one task, or repeat one of these.
_BUILT_IN = (
    *("eq46prime.layers", "finite.union", "eq46prime", "thm12", "eq49", "cor13"),
    *("thm4", "thm2", "thm14"),
)
_AT_ONE_N = ("d_H", "logC_n", "C_n", "logPi", "Pi")
_GROWTH_NAMES = {THRESHOLD: "(51)", FINITE: "the count of tuples"}


@dataclass(frozen=True, eq=False)
class Route:
    """A sound statement, with the family that fills it in. `fixed` overrides the user's values."""

    id: str
    name: str
    statement: Statement
    family: Family | None
    guarantee: Guarantee | None
    origin: Origin
    fixed: Values = field(default_factory=dict)

    def expansion(self, values: Values, free: Sequence[str] = ("n", "m")) -> Expansion:
        return expansion_of(self.statement, self.family, {**values, **self.fixed}, free)

    def used(self, values: Values) -> dict[str, fmpq | Formula]:
        """The values that this route has a use for."""
        seen = self.expansion(values).seen
        return {name: value for name, value in {**values, **self.fixed}.items() if name in seen}

    def lacking(self, values: Values, free: Sequence[str]) -> list[str]:
        return lacking_in(self.expansion(values, free), (*values, *self.fixed, *free))

    def is_for_n_tasks(self, values: Values) -> bool:
        return "n" in self.expansion(values).seen

    def region(self, values: Values, free: Sequence[str] = ("n", "m")) -> Region:
        given = {name: value for name, value in self.used(values).items() if name not in free}
        return Region(self.statement, self.family, given, free)

    def at_one_n(self, values: Values) -> list[str]:
        """Quantities that change with n, but that the user gave without n in them."""
        return [
            name
            for name, value in self.used(values).items()
            if name in _AT_ONE_N and (type(value) is fmpq or "n" not in tree.variables(value))
        ]


def route_by(statement: Statement, family: Family | None) -> Route:
    """The statement, repaired if it needs that."""
    sound = statement.repaired or statement
    name = sound.name
    if is_typed(sound):
        name = clipped(sound.title)
    elif sound.status == "cited" and sound.source:
        name = str(sound.source)
    origin = _origin(sound)
    guarantee = _guarantee(sound) if origin == "yours" or sound.id in _BUILT_IN else None
    return Route(sound.id, name.replace(" of this project", ""), sound, family, guarantee, origin)


def _origin(statement: Statement) -> Origin:
    if not any(statement is (built_in.repaired or built_in) for built_in in CATALOG):
        return "yours"
    return (
        "own" if OWN in statement.remarks else "cited" if statement.status == "cited" else "paper"
    )


def _guarantee(statement: Statement) -> Guarantee | None:
    concluded = {_shape(condition.formula) for condition in statement.concludes}
    for guarantee in (*UPPER, TOO_FEW):
        if guarantee.side == statement.side and _shape(parse(guarantee.conclusion)) in concluded:
            return guarantee
    return None


def _shape(relation: Formula) -> tuple[frozenset[Formula], ...]:
    """The terms of each side, so that their order and the direction of writing do not matter."""
    links = tree.relations(relation)
    if len(links) > 1 or links[0].rel_op in ("==", "!="):
        return ()
    return tuple(frozenset(tree.terms_of(side)) for side in tree.ordered_sides(links[0]))


def routes_for(family: Family | None, catalog: Catalog, given: Collection[str] = ()) -> list[Route]:
    """Every sound route, whether or not the values that it needs are given."""
    built_in = [catalog[id] for id in _BUILT_IN if id in catalog]
    routes = [
        route_by(s, family) for s in (*built_in, *(s for s in catalog if s.id not in CATALOG))
    ]
    routes = [
        _with_growth_named(route, has_own_growth=bool({"logPi", "Pi"} & {*given}))
        for route in routes
        if route.guarantee and route.statement.requires and route.statement.status != "fails"
        if route.statement.family in (None, family)
    ]
    return [*routes, *_combined(routes, family)]


def _with_growth_named(route: Route, has_own_growth: bool) -> Route:
    if route.id == "eq46prime.layers":
        return replace(route, name="(46') with the per-layer growth bound")
    if route.id in ("eq46prime", "thm12") and route.family in _GROWTH_NAMES and not has_own_growth:
        return replace(route, name=f"{route.name} with {_GROWTH_NAMES[route.family]}")
    return route


def _combined(routes: Sequence[Route], family: Family | None) -> Iterator[Route]:
    """Tail bounds with growth bounds that the catalog does not already put together."""
    built_in = {route.id for route in routes if route.origin != "yours"}
    pairs = [("eq46prime", "lem11"), *[("thm12", "growth.layers")] * (family is THRESHOLD)]
    for tail, growth in pairs:
        if tail in built_in:
            statement, name = _combination(tail, growth)
            yield Route(f"{tail}+{growth}", name, statement, family, TRAINING, "own")


@cache
def _combination(tail: str, growth: str) -> tuple[Statement, str]:
    if growth == "growth.layers":
        name = "Theorem 12 with the per-layer growth bound"
        return with_growth(CATALOG[tail], CATALOG[growth]), name
    # The repaired Lemma 11 in its closed form, which has 2 d_H + 1 for d_H (erratum E2).
    printed, wider = CATALOG[growth], {"d_H": parse("2*d_H + 1")}
    mended = replace(
        printed,
        assumes=[substitute(guard, wider) for guard in printed.guards],
        concludes=[Condition(substitute(printed.conditions[0].formula, wider))],
    )
    return with_growth(CATALOG[tail], mended), "(46') with Lemma 11 (repaired)"


def routes_for_one_more_task(family: Family | None, catalog: Catalog) -> list[Route]:
    """Once the features are known, one space is left, and one task."""
    one = fmpq(1)
    routes = []
    if family is THRESHOLD:
        route = route_by(CATALOG["eq46prime"], _output_unit())
        routes.append(replace(route, name="(46') with Sauer's lemma", fixed={"n": one}))
    if family is FINITE:
        route = route_by(CATALOG["finite.union"], family)
        routes.append(replace(route, fixed={"n": one, "spaces": one}))
    if "thm3" in catalog:
        routes.append(route_by(catalog["thm3"], family))
    return [replace(route, guarantee=ONE_MORE) for route in routes]


@cache
def _output_unit() -> Family:
    """One threshold unit on k features, which has VC dimension k + 1."""
    sauer, dimension = CATALOG["lem9"], {"d": parse("k + 1")}
    growth = substitute(sauer.conditions[0].bound, dimension)
    assumes = [substitute(guard, dimension) for guard in sauer.guards]
    return Family("output unit", "one output unit", NOTATION, [Definition("Pi", growth, assumes)])
