"""The tactics that the search calls. Each closes a goal, but for lemmas, or yields nothing."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.cones import Cones
from boundcalc._kernel.positivity import Combination, Part
from boundcalc._kernel.rules import HERE, Cases, Lemma, Restate, Sum, Work
from boundcalc._kernel.terms import number, product, summands
from boundcalc._prove.attempts import Attempt, Tactic
from boundcalc._prove.polynomial import linear, normal
from boundcalc._prove.polynomial.coordinates import coordinates
from boundcalc._prove.polynomial.cutting import Cutter
from boundcalc._prove.polynomial.normal import by_degree, is_algebraic, is_equation, ties
from boundcalc._prove.polynomial.system import System
from boundcalc._prove.sampling import simplest_between
from boundcalc._prove.solving import by_power, is_sum

_MOST_CELLS = 800
_MOST_MEANS = 3
_THIN = fmpq(1, 10**5)


def _names(at: Attempt) -> int:
    return len(at.term.variables | at.known.variables)


def _combined(at: Attempt, system: System, parts: list[Part] | None) -> Iterator[Attempt]:
    if parts:
        lemmas = system.lemmas(factor for part in parts for factor in part.factors)
        for each in at.trying(Combination(tuple(parts)), *lemmas, is_sure=True):
            yield each.costing(-0.5)


def combination(count: int, least_names: int) -> Tactic:
    """Add up products of at most `count` hypotheses, and of what is true of corners."""

    def tactic(at: Attempt) -> Iterator[Attempt]:
        corners = [each for each in at.term.surface if each.kind in ("abs", "max")]
        is_wide = _names(at) + max(0, len(corners) - 2) >= least_names
        if at.goal.fact.relation != "!=" and is_wide and (corners or ties(at.known)):
            system = System(at.goal, linear.laws(at.goal))
            yield from _combined(at, system, linear.certificate(system, count))

    return tactic


def adverse_corners(at: Attempt) -> Iterator[Attempt]:
    """Of several corners, open first one that must be small: for the others, laws will do."""
    corners = [each for each in at.term.surface if each.kind in ("abs", "max")]
    for each in corners if len(corners) > 2 and is_sum(at.term) else ():
        weight = by_power(at.term, each).get(1)
        if weight and at.known.holds(Fact(-weight)):
            gap = each.args[0] - each.args[1] if each.kind == "max" else each.args[0]
            yield from at.trying(Cases(Fact(gap)), is_sure=True)
            return


def cleared_equations(at: Attempt) -> Iterator[Attempt]:
    """An equation with divisors of unknown sign is one on its numerator."""
    for fact in ties(at.known) if _names(at) > 2 else ():
        above = Fact(product(1, [factor for factor in fact.term.factors if factor[1] > 0]))
        is_new = above.term.factors != at.term.factors and not is_equation(at.known, above)
        if is_new and is_equation(at.known, fact):
            yield from at.then(Restate(), Lemma(HERE, above), Lemma(HERE, Fact(-above.term)))
            return


def squares(is_early: bool) -> Tactic:
    """Early for three variables or more; and then at a higher degree only under equations."""

    def tactic(at: Attempt) -> Iterator[Attempt]:
        if at.goal.fact.relation == "!=" or _names(at) < 2 + is_early or not is_algebraic(at.term):
            return
        from boundcalc._prove.polynomial.squares import certificate

        at = normal.without_known_factors(at)
        has_equation = any(is_equation(at.known, fact) for fact in ties(at.known))
        early = [] if _names(at) == 2 else [0, 1, 2] if has_equation else [0]
        for extra in (extra for extra in range(3) if (extra in early) == is_early):
            for each in _with_short_constant(
                normal.ordered(at) if extra and ties(at.known) else at
            ):
                system = System(each.goal)
                yield from _combined(each, system, certificate(system, extra, _MOST_CELLS))

    return lambda at: islice(tactic(at), 1)


def _with_short_constant(at: Attempt) -> Iterator[Attempt]:
    """A margin too thin for floating point may be there only for the sake of rounding."""
    yield at
    parts = summands(at.term)
    scale = max((abs(part.coefficient) for part in parts if part.factors), default=0)
    constant = sum(part.coefficient for part in parts if not part.factors)
    if scale and constant:
        margin = constant - simplest_between(constant / scale - _THIN, constant / scale) * scale
        if margin and (constant / scale).q * _THIN > 1:
            yield from at.then(Sum(Fact(number(margin), ">")))


def cones(effort: int) -> Tactic:
    """Make the goal homogeneous, order its variables, and cut. Sums of roots are bounded first."""

    def tactic(at: Attempt) -> Iterator[Attempt]:
        if at.goal.fact.relation == "!=" or _names(at) < 2 or not is_algebraic(at.term):
            return
        share = effort if _names(at) > 2 else effort // 20
        if any(e % 2 and e < 0 and {1, -1} <= at.known.signs(b.term) for b, e in at.term.factors):
            at = normal.without_known_factors(at)
        at = normal.rescaled(at)
        if any(is_equation(at.known, fact) for fact in at.known.facts):
            return
        for each, portion in _versions(at):
            with suppress(ArithmeticError):
                yield from _cut(each, share // portion)

    return lambda at: islice(tactic(at), 1)


def _versions(at: Attempt) -> Iterator[tuple[Attempt, int]]:
    """Forms of the goal, the most promising first, each with the inverse of its share of effort."""
    renamed = normal.without_plain_roots(at)
    has_few_roots = len(normal.rooted_parts(at.term)) < 2
    for stage in [] if has_few_roots else [at] if renamed is at else [at, renamed]:
        if len(normal.rooted_parts(renamed.term)) > 2 or len(at.names) > 4:
            from boundcalc._prove.polynomial.means import bounds

            for rule in islice(bounds(stage), _MOST_MEANS):
                if (bounded := normal.after(stage, rule)) is not stage:
                    is_ready = len(normal.rooted_parts(bounded.term)) < 3
                    yield bounded if is_ready else normal.without_plain_roots(bounded), 5
    if has_few_roots and renamed is not at:
        yield at, 3
    yield renamed, 1


def _cut(at: Attempt, effort: int) -> Iterator[Attempt]:
    at = normal.ordered(normal.without_known_factors(at))
    if at.goal.is_evident:
        yield at
        return
    facts = [f for f in at.known.facts if f.relation != "!=" and f.term.factors]
    plain = [f for f in facts if max(by_degree(f.term), default=2) == 1]
    for chosen in (plain, facts) if plain != facts else (plain,):
        spans, hypotheses = coordinates(at.goal, chosen)
        first, groups = Cones(spans, hypotheses, ()).start(Work(at.goal, ()))
        cutter = Cutter(groups, effort)
        cuts = cutter.cuts(first)
        if cuts is not None:
            found = at.trying(Cones(spans, hypotheses, cuts), is_sure=True)
            yield from (each.costing(-0.5) for each in found)
        if not cutter.seems_false:
            return
