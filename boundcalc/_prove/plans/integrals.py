"""Proposals for integrals and extrema, and those that sums share with integrals."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Call, Formula, Relation
from boundcalc._kernel import atoms
from boundcalc._kernel.laws import (
    GREATEST,
    Absolute,
    Antiderivative,
    Approach,
    Cut,
    Everywhere,
    Instance,
    Termwise,
)
from boundcalc._kernel.logic import Since, Split, binders, replaced
from boundcalc._kernel.rules import NotEvident
from boundcalc._kernel.terms import Term, Unworkable, summands
from boundcalc._prove.express import rational
from boundcalc._prove.plans.closed_forms import antiderivative
from boundcalc._prove.plans.paths import ball
from boundcalc._prove.plans.site import Site, seems
from boundcalc._prove.plans.sums import Rules
from boundcalc._prove.sampling import simplest_between
from boundcalc._prove.solving import moving_part, roots
from boundcalc._prove.tactics_segments import bounds

_THRESHOLDS = (1, 2, 3, 5, 8, 12, 20, 32, 55, 100, 1000)
_BITS = 48


def _by_primitive(site: Site, relation: str, primitive: Formula) -> Rules:
    try:
        (low_order, low), (high_order, high) = (site.end_value(s, primitive) for s in (-1, 1))
    except NotEvident:
        raise
    except ArithmeticError:
        return
    signed, total = site.is_signed(relation), site.outer(high - low)
    yield Antiderivative(site.binder, relation, signed, primitive, low_order, high_order, total)


def closed(site: Site) -> Rules:
    if (primitive := antiderivative(site)) is not None:
        yield from _by_primitive(site, "==", site.formula(primitive))


def by_the_claim(site: Site, relation: str) -> Rules:
    """The claim, read as a bound on the integral up to each point, or from each point on."""
    for primitive in site.target_with(site.last, site.index):
        yield from _by_primitive(site, relation, primitive)
    for tail in site.target_with(site.first, site.index):
        yield from _by_primitive(site, relation, -tail)
    if site.target == tree.ZERO:
        yield from _by_primitive(site, relation, tree.ZERO)


def from_a_threshold(site: Site, relation: str) -> Rules:
    """Cut where the claim's own derivative begins to bound the integrand."""
    if site.kind == "integral" and site.first and site.last and not site.first.names:
        for primitive in site.target_with(site.last, site.index):
            slope = site.formula(site.slope(site.term(primitive)))
            bounded = site.inside(Relation(site.body, relation, slope))
            points = (tree.Number(k) for k in _THRESHOLDS if site.seems(site.first < k))
            passing = (point for point in points if seems(bounded.given(site.index > point)))
            for point in () if seems(bounded) else islice(passing, 1):
                yield from _cut_at(site, point)


def by_evaluation(site: Site, relation: str) -> Rules:
    """A binder without variables is a number."""
    value = ball(site.binder, {}, _BITS)
    for room in (fmpq(1, 10**k) for k in (3, 9)) if value.is_finite() else ():
        middle, step = value.mid().fmpq(), room * (1 if "<" in relation else -1)
        near = simplest_between(*sorted([middle + step, middle + 2 * step]))
        yield Since(Relation(site.binder, relation, rational(near)))


def by_parts(site: Site, relation: str) -> Rules:
    """What one integration by parts gives, with the rest dropped; or a line in place of f."""
    for each in (each for each in site.f.surface if each.kind == "exp"):
        with suppress(ZeroDivisionError):
            growth = site.slope(each.args[0]) * dict(site.f.factors).get(each, 0)
            yield from _by_primitive(site, relation, site.formula(site.f / growth))
    with suppress(ZeroDivisionError):
        yield from _by_primitive(site, relation, site.formula(site.f**2 / site.slope(site.f)))
    if site.first and site.last:
        ends = [site.at(site.body, end) for end in (site.first, site.last)]
        for level in ends:
            yield from _by_primitive(site, relation, level * site.index)
        x, width, centre = site.index, site.last - site.first, (site.first + site.last) / 2
        chord = ends[0] * x + (ends[1] - ends[0]) * (x - site.first) ** 2 / (2 * width)
        yield from _by_primitive(site, relation, chord)
        slope = site.at(site.formula(site.slope(site.f)), centre)
        tangent = site.at(site.body, centre) * x + slope * (x - centre) ** 2 / 2
        yield from _by_primitive(site, relation, tangent)


def corners(site: Site) -> Rules:
    """Cut the range where the body has a corner."""
    for each in site.f.atoms:
        if each.kind in ("abs", "max") and site.name in each.variables:
            inside = each.args[0] - each.args[-1] if each.kind == "max" else each.args[0]
            for root in roots(inside, site.name) if not site.side(inside) else ():
                yield from _cut_at(site, site.formula(root))


def halves(site: Site) -> Rules:
    """An end that is infinite, and one that is singular, are easier one at a time."""
    if site.first is None:
        yield from _cut_at(site, tree.ZERO)
    elif site.last is None and site.kind == "integral":
        yield from _cut_at(site, tree.ONE)


def _cut_at(site: Site, point: Formula) -> Rules:
    point = tree.call("floor", point) if site.binder.is_discrete else point
    walls = site.walls(point, site.first, site.last)
    doubtful = [wall for wall in walls if not site.seems(wall)]
    if not doubtful:
        yield Cut(site.binder, "==", point, 0)
    elif not any(site.seems(tree.opposite(wall)) for wall in tree.relations(tree.All(*walls))):
        near = site.statement.limit
        yield (Since if near and near.name in doubtful[0].names else Split)(doubtful[0])


def absolutely(site: Site, relation: str) -> Rules:
    if not site.sign and site.body.op != "abs":
        yield Absolute(site.binder, relation)


def against_others(site: Site, relation: str) -> Rules:
    """Term by term with the claim's other binders over the same range."""
    others = list(dict.fromkeys(binders(site.target or tree.ZERO)))
    if (
        site.target
        and others
        and all(b.op == site.kind and b.args[1:] == site.binder.args[1:] for b in others)
    ):
        zeros: dict[Formula, Formula] = dict.fromkeys(others, tree.ZERO)
        rest = replaced(site.target, zeros)
        weights = (replaced(site.target, {**zeros, b: tree.ONE}) - rest for b in others)
        bodies = tuple(tree.substitute(b.body, {b.index: site.index}) for b in others)
        simple = tuple(site.formula(site.term(weight)) for weight in weights)
        yield Termwise(site.binder, relation, site.is_signed(relation), simple, bodies)


def summand_by_summand(site: Site) -> Rules:
    parts = [site.term(part) for part in tree.terms_of(site.body)]
    parts = parts if len(parts) > 1 else summands(site.f)
    if 1 < len(parts) <= 4:
        moving = [moving_part(part, site.name) for part in parts]
        weights = tuple(site.formula(a / b) for a, b in zip(parts, moving, strict=True))
        yield Termwise(site.binder, "==", False, weights, tuple(map(site.formula, moving)))


def by_simpler_body(site: Site, relation: str) -> Rules:
    for body in dict.fromkeys(_simpler_bodies(site)):
        if body != site.body:
            yield Termwise(site.binder, relation, site.is_signed(relation), (tree.ONE,), (body,))


def _simpler_bodies(site: Site) -> Iterator[Formula]:
    """With a parameter or a factor at an end of its range, or with a part left out."""
    body, outer = site.body, site.statement.hypotheses
    for name in sorted(body.names - {site.name}):
        for bound in (each[0] for each in bounds(outer, name) if each):
            yield tree.substitute(body, {name: site.outer(bound.term)})
    for part in dict.fromkeys(each for each in tree.walk(body) if site.name in each.names):
        if isinstance(part, Call):
            ends = (end for v in FUNCTIONS[part.op].values if not v.when for end in v[:2])
            yield from (
                replaced(body, {part: end})
                for end in ends
                if isinstance(end, Formula) and end != tree.ZERO and not end.names
            )
        if part == body and part.op == "pow" and part.args[1] == tree.HALF:
            yield from _under_tangent(site, part.args[0])
        if part.op in ("add", "min", "max"):
            yield from (
                replaced(body, {part: each})
                for each in part.args
                if part.op != "add" or not tree.is_negated(each)
            )
    factors = tree.factors_of(body.args[0] if body.op == "abs" else body)
    for factor in (each for each in factors if site.name in each.names and len(factors) > 1):
        for end in filter(None, (site.first, site.last)):
            yield replaced(body, {factor: site.at(factor, end)})


def by_usual_bounds(site: Site, relation: str) -> Rules:
    for part in dict.fromkeys(each for each in tree.walk(site.body) if site.name in each.names):
        for body in (replaced(site.body, {part: each}) for each in _neighbours(part)):
            yield Termwise(site.binder, relation, site.is_signed(relation), (tree.ONE,), (body,))


def _neighbours(part: Formula) -> list[Formula]:
    """The usual bounds on a function, from either side."""
    match part:
        case Call("floor", (u,)):
            return [u, u - 1]
        case Call("ceil", (u,)):
            return [u + 1, u]
        case Call("log", (u,)) if u.op == "add":
            return [u - 1, 1 - 1 / u]
        case Call("sin", (u,)):
            return [u, 2 * u / tree.PI]
    return []


def _under_tangent(site: Site, inside: Formula) -> Iterator[Formula]:
    """Jensen's inequality for a root, whose tangent is taken at the mean that the claim allows."""
    if site.first and site.last and site.target:
        mean = site.target / (site.last - site.first + int(site.binder.is_discrete))
        yield (inside / mean + mean) / 2


def _critical_points(site: Site) -> list[Term]:
    """Where the body turns, or one of its factors or exponents does, or it has a corner."""
    f = site.f
    curves = [f, *(base.term for base, _ in f.factors), *(a.args[0] for a in f.atoms if a.args)]
    curves += [site.term(part) for part in tree.walk(site.body) if part.op in ("exp", "add")]
    found: list[Term] = []
    for curve in dict.fromkeys(curves):
        with suppress(ArithmeticError):
            found += roots(site.slope(curve), site.name)
    for each in (each for each in f.atoms if each.kind in ("abs", "max")):
        branches = each.args if each.kind == "max" else (each.args[0], -each.args[0])
        found += roots(branches[0] - branches[1], site.name)
        for branch in branches:
            with suppress(ArithmeticError):
                found += roots(site.slope(atoms.replace(f, each, branch)), site.name)
    return list(dict.fromkeys(found))


def _by_envelope(site: Site, level: Term) -> Iterator[Term]:
    """Where the body meets the claimed bound, or moves with a parameter just as that does."""
    yield from roots(site.f - level, site.name)
    for name in sorted(level.variables & site.f.variables):
        mine, claimed = (site.known.tidy(atoms.derivative(f, name)) for f in (site.f, level))
        yield from roots(mine - claimed, site.name)
        yield from roots(mine / site.f - claimed / level, site.name)


def _points(site: Site) -> list[Formula]:
    found = _critical_points(site)
    if site.target is not None and not site.only_needs_value:
        with suppress(Unworkable):
            found += _by_envelope(site, site.term(site.target))
    points = [site.formula(each) for each in found]
    if site.binder.is_discrete:
        points = [tree.call(way, point) for point in points for way in ("floor", "ceil")]
        return [*filter(None, (site.first, site.last)), *points]
    ends = [end + step for end, step in ((site.first, 1), (site.last, -1)) if end]
    middle = [(site.first + site.last) / 2] if site.first and site.last else ends
    return [*points, *middle, tree.ZERO, *map(tree.Variable, sorted(site.binder.names))]


def extremes(site: Site, relation: str) -> Rules:
    if (site.kind in GREATEST) != (relation == "<="):
        yield from (Instance(site.binder, relation, point) for point in _points(site))
        for side in (-1, 1):
            with suppress(Unworkable):
                order, level = site.end_value(side, site.body)
                yield Approach(site.binder, relation, side, order, site.outer(level))
        return
    yield Everywhere(site.binder, relation, site.target or tree.ZERO)
    for point in (*_points(site), *filter(None, (site.first, site.last))):
        yield Everywhere(site.binder, relation, site.at(site.body, point))
    for side in (-1, 1):
        with suppress(Unworkable):
            yield Everywhere(site.binder, relation, site.outer(site.end_value(side, site.body)[1]))
    if site.only_needs_value:
        yield Everywhere(site.binder, relation, tree.Number(1000 if relation == "<=" else -1000))
