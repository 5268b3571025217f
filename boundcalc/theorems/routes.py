"""Which results lead from a family to a sample size, and what each one guarantees."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from flint import fmpq

from boundcalc._formula.reading import read
from boundcalc._formula.tree import substitute
from boundcalc._model import Family, Statement
from boundcalc._model.letters import LETTERS
from boundcalc._plan.routes import Guarantee, Origin, Route, Scheme, Study, Values
from boundcalc.theorems.baxter2000.paper import BOOLEAN
from boundcalc.theorems.catalog import CATALOG
from boundcalc.theorems.families import FINITE, LINEAR, RELU, SIGMOID, THRESHOLD
from boundcalc.theorems.notation import NOTATION
from boundcalc.theorems.own.pools import excess_for_sizes, gap_for_sizes
from boundcalc.theorems.own.second_sample import with_growth
from boundcalc.theorems.own.shattering import too_few, too_few_for_sizes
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
RELATIVE = Guarantee(
    "relative",
    "given_tasks",
    "true error on the training tasks",
    f"{_LIKELY}, all n hypotheses that share a space and have sample error at most q have mean "
    "true error at most ε.",
    "er_P <= eps",
    is_added=False,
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
NO_DEVIATION = Guarantee(
    "too_few_uniform",
    "too_few",
    "uniform deviation, from below",
    "There are n tasks on which, with probability above δ, some hypotheses have mean true error "
    "more than ε above their sample error. No bound for all distributions can do with so little.",
    "er_P > emp_z + eps",
    opposes=TRAINING.name,
)
TOO_FEW = Guarantee(
    "too_few",
    "too_few",
    "excess error on the training tasks, from below",
    "Every learner has n tasks on which, with probability at least δ, its mean true error is more "
    "than ε above the best in the family. That is excess error, so it is not ranked with a "
    "deviation.",
    "er_P > opt_P + eps",
    opposes=EXCESS.name,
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
    *("own.gap", "own.gap.sigmoid", "own.relative", "own.excess", "own.new_task"),
    *("own.new_task.sigmoid", "own.too_few"),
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
    if study.family and study.family.fitted(given) is not study.family:
        # These count the patterns of two layers and two classes.
        routes = [route for route in routes if not route.id.endswith(".layers")]
    if "q" not in given:
        routes = [route for route in routes if route.id != "own.relative"]
    return [*(_annotated(route, given) for route in routes), *_for_one_more_task(study, given)]


def _equipped(route: Route) -> Route:
    if route.id == "own.gap":
        return replace(route, for_sizes=gap_for_sizes)
    if route.id == "own.excess":
        return replace(route, for_sizes=excess_for_sizes)
    if route.id == "own.too_few":
        return replace(route, exactly=_too_few, for_sizes=too_few_for_sizes)
    if route.id.startswith("own.new_task"):
        is_monotone = route.family in (FINITE, LINEAR)
        return replace(route, is_monotone=is_monotone, leads_with_given_tasks=False)
    return route


def _too_few(family: Family | None, values: Values) -> tuple[int, str]:
    found = too_few(family, values)
    how = "and the next is not" if found.is_exact else "the exact law being too large beyond"
    return found.m, f"on a shattered set with random labels every m ≤ {found.m:,} is too few, {how}"


def _errors(family: Family | None, values: Values) -> tuple[fmpq, fmpq]:
    """Guessing errs on all but one class in K. A constant 1/2 has a squared loss of 1/4 at most."""
    classes, seen = (values.get(name) for name in ("classes", "q"))
    guessing = 1 - 1 / classes if isinstance(classes, fmpq) else fmpq(1, 2)
    guessing = fmpq(1, 4) if family is SIGMOID else guessing
    return guessing, seen if isinstance(seen, fmpq) else fmpq(0)


def _annotated(route: Route, given: Collection[str]) -> Route:
    family, has_own_growth = route.family, bool({"logPi", "Pi"} & {*given})
    if route.id == "eq46prime.layers":
        route = replace(route, name="(46') with the per-layer growth bound")
    if route.id in ("eq46prime", "thm12") and family in _GROWTH_NAMES and not has_own_growth:
        route = replace(route, name=f"{route.name} with {_GROWTH_NAMES[family]}")
    if family not in (THRESHOLD, RELU, LINEAR) and route.statement.supposes(BOOLEAN):
        route = replace(route, only_for="0-1 loss only")
    if route.id == "own.too_few" and family in (THRESHOLD, RELU, LINEAR):
        what = (
            "features that take k + 1 affinely independent values"
            if family is LINEAR
            else "inputs that range over all of R^d"
        )
        return replace(route, caveat=f"The lower bound needs {what}.")
    if route.id not in ("thm14", "own.too_few"):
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


def _for_one_more_task(study: Study, given: Collection[str]) -> list[Route]:
    """Once the features are known, one space is left, and one task."""
    routes = []
    if study.family in (THRESHOLD, LINEAR):
        route = study.route_by(CATALOG["own.gap"])
        routes.append(replace(route, fixed={"n": _ONE, "logShared": fmpq(0)}))
    if study.family is RELU:
        last = LETTERS.layers_among(given)[-1]
        route = study._replace(family=LINEAR).route_by(CATALOG["own.gap"])
        routes.append(
            replace(route, fixed={"n": _ONE} | ({} if last == "k" else {"k": read(last)}))
        )
    if study.family is FINITE:
        route = study.route_by(CATALOG["finite.union"])
        routes.append(replace(route, fixed={"n": _ONE, "spaces": _ONE}))
    if "thm3" in study.catalog:
        routes.append(study.route_by(study.catalog["thm3"]))
    return [replace(route, guarantee=ONE_MORE) for route in routes]


SCHEME = Scheme(
    guarantees=(RELATIVE, TRAINING, NEW, EXCESS, NO_DEVIATION, TOO_FEW, ONE_MORE),
    notation=NOTATION,
    origin=_origin,
    routes=_routes,
    equipped=_equipped,
    asks_for={name: f"a Boolean family's {name}" for name in ("d_H", "logPi")}
    | dict.fromkeys(["logGroups", "logHead"], "a family that counts feature maps"),
    errors=_errors,
    other_help=[
        "A smaller model, or fewer frozen features (--family linear), takes fewer examples.",
        "For a model that is trained already, hold some examples out and use certify.",
    ],
)
