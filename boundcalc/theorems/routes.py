"""Which results lead from a family to a sample size, and what each one guarantees."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from flint import fmpq

from boundcalc._formula.reading import read
from boundcalc._formula.tree import substitute
from boundcalc._model import Definition, Family, Statement
from boundcalc._plan.routes import Guarantee, Origin, Route, Scheme, Study
from boundcalc.theorems.baxter2000.paper import BOOLEAN
from boundcalc.theorems.catalog import CATALOG
from boundcalc.theorems.families import FINITE, THRESHOLD
from boundcalc.theorems.notation import NOTATION
from boundcalc.theorems.own.second_sample import with_growth
from boundcalc.theorems.own.source import OWN

_LIKELY = "With probability at least 1 - δ"
TRAINING = Guarantee(
    "training",
    "given_tasks",
    "uniform deviation on the training tasks",
    f"{_LIKELY}, all n hypotheses that share a space have mean true error at most their "
    "sample error plus ε.",
    "er_P <= emp_z + eps",
)
NEW = Guarantee(
    "new",
    "new_tasks",
    "uniform deviation on new tasks",
    f"{_LIKELY}, every space's expected best error on a new task is at most its sample error "
    "plus ε.",
    "er_Q <= emp_z + eps",
)
EXCESS = Guarantee(
    "excess",
    "given_tasks",
    "excess error on the training tasks",
    f"{_LIKELY}, the learner's mean true error is within ε of the best in the family.",
    "er_P <= opt_P + eps",
)
TOO_FEW = Guarantee(
    "too_few",
    "too_few",
    "excess error on the training tasks, from below",
    "Every learner has n tasks on which, with probability at least δ, its mean true error is more "
    "than ε above the best in the family. That is excess error, so it is not ranked with a "
    "deviation.",
    "er_P > opt_P + eps",
)
ONE_MORE = Guarantee(
    "one_more",
    "one_more",
    "uniform deviation on one new task, with the features fixed",
    f"{_LIKELY}, every hypothesis in that one space has true error at most its sample error "
    "plus ε.",
)

# The catalog's other entries conclude something else, are for one task, or repeat one of these.
_LISTED = (
    *("eq46prime.layers", "finite.union", "eq46prime", "thm12", "eq49", "cor13"),
    *("thm4", "thm2", "thm14"),
)
_GROWTH_NAMES = {THRESHOLD: "(51)", FINITE: "the count of tuples"}
_PUBLISHED = {statement.repaired or statement for statement in CATALOG}
_ONE = fmpq(1)


def _origin(statement: Statement) -> Origin:
    if statement not in _PUBLISHED:
        return "yours"
    is_cited = statement.status == "cited"
    return "own" if OWN in statement.remarks else "cited" if is_cited else "paper"


def _routes(study: Study, given: Collection[str]) -> list[Route]:
    listed = [study.route_by(study.catalog[id]) for id in _LISTED if id in study.catalog]
    routes = [*listed, *_combined(study, {r.id for r in listed if r.origin != "yours"})]
    return [*(_annotated(route, given) for route in routes), *_for_one_more_task(study)]


def _annotated(route: Route, given: Collection[str]) -> Route:
    family, has_own_growth = route.family, bool({"logPi", "Pi"} & {*given})
    if route.id == "eq46prime.layers":
        route = replace(route, name="(46') with the per-layer growth bound")
    if route.id in ("eq46prime", "thm12") and family in _GROWTH_NAMES and not has_own_growth:
        route = replace(route, name=f"{route.name} with {_GROWTH_NAMES[family]}")
    if family is not THRESHOLD and route.statement.supposes(BOOLEAN):
        route = replace(route, only_for="0-1 loss only")
    if route.id != "thm14":
        return route
    source = "to be exact, not a bound from above"
    if family is THRESHOLD and "d_H" not in given:
        source = "from Theorem 16, which cites a result that was not checked (erratum E8)"
    return replace(route, caveat=f"The lower bound takes d_H {source}.")


def _combined(study: Study, tails: Collection[str]) -> Iterator[Route]:
    """Tail bounds with growth bounds that the catalog does not already put together."""
    if "eq46prime" in tails:
        name, statement = "(46') with Lemma 11 (repaired)", _combination("eq46prime", "lem11")
        yield Route(name, statement, study.family, TRAINING, "own")
    if "thm12" in tails and study.family is THRESHOLD:
        name = "Theorem 12 with the per-layer growth bound"
        yield Route(name, _combination("thm12", "growth.layers"), THRESHOLD, TRAINING, "own")


@cache
def _combination(tail: str, growth: str) -> Statement:
    bound = CATALOG[growth]
    if growth == "lem11":
        # The repaired lemma in its closed form, which has 2 d_H + 1 for d_H (erratum E2).
        wider = {"d_H": read("2*d_H + 1")}
        bound = bound.changed(
            assumes=[substitute(guard, wider) for guard in bound.guarded],
            concludes=[substitute(bound.conditions[0].tree, wider)],
        )
    return with_growth(CATALOG[tail], bound, id=f"{tail}+{growth}")


def _for_one_more_task(study: Study) -> list[Route]:
    """Once the features are known, one space is left, and one task."""
    routes = []
    if study.family is THRESHOLD:
        route = study._replace(family=_output_unit()).route_by(CATALOG["eq46prime"])
        routes.append(replace(route, name="(46') with Sauer's lemma", fixed={"n": _ONE}))
    if study.family is FINITE:
        route = study.route_by(CATALOG["finite.union"])
        routes.append(replace(route, fixed={"n": _ONE, "spaces": _ONE}))
    if "thm3" in study.catalog:
        routes.append(study.route_by(study.catalog["thm3"]))
    return [replace(route, guarantee=ONE_MORE) for route in routes]


@cache
def _output_unit() -> Family:
    """One threshold unit on k features, which has VC dimension k + 1."""
    sauer, dimension = CATALOG["lem9"], {"d": read("k + 1")}
    growth = substitute(sauer.conditions[0].right, dimension)
    assumes = [substitute(guard, dimension) for guard in sauer.guarded]
    return Family("output unit", "one output unit", NOTATION, [Definition("Pi", growth, assumes)])


SCHEME = Scheme(
    guarantees=(TRAINING, NEW, EXCESS, TOO_FEW, ONE_MORE),
    notation=NOTATION,
    origin=_origin,
    routes=_routes,
    asks_for={name: f"a Boolean family's {name}" for name in ("d_H", "logPi")},
)
