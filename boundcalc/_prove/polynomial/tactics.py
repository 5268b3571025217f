"""The tactics that the search calls. Each closes a goal, but for lemmas, or yields nothing."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from boundcalc._kernel.atoms import Fact, substitute
from boundcalc._kernel.cones import Cones
from boundcalc._kernel.positivity import Combination, Part
from boundcalc._kernel.rules import Cases, Equal, Sum, Work
from boundcalc._kernel.terms import ZERO, Term, add, number, summands
from boundcalc._prove.attempts import Attempt, Tactic
from boundcalc._prove.budget import unbilled
from boundcalc._prove.polynomial import linear, normal
from boundcalc._prove.polynomial.coordinates import coordinates
from boundcalc._prove.polynomial.cutting import Cutter
from boundcalc._prove.polynomial.normal import by_degree, is_algebraic, is_equation, ties
from boundcalc._prove.polynomial.system import System
from boundcalc._prove.sampling import simplest_between
from boundcalc._prove.solving import as_line, by_power, is_sum
from boundcalc._prove.tactics_algebra import logarithms

_MOST_CELLS = 800
_EFFORT = 150_000
_MOST_LEMMAS = 12
_MOST_CORNERS = 24  # each needs a lemma, and a context of many lemmas is slow
_MOST_MEANS = 3
_THIN = fmpq(1, 10**5)


def _names(at: Attempt) -> int:
    return len(at.term.variables | at.known.variables)


def _combined(at: Attempt, system: System, parts: list[Part] | None) -> Iterator[Attempt]:
    if parts:
        lemmas = system.lemmas(factor for part in parts for factor in part.factors)
        if len(lemmas) > _MOST_LEMMAS:
            yield from _subtracted(at, parts, {lemma.fact.term for lemma in lemmas})
        else:
            found = at.trying(Combination(tuple(parts)), *lemmas, is_sure=True)
            yield from (each.costing(-0.5) for each in found)


def _subtracted(at: Attempt, parts: list[Part], laws: set[Term]) -> Iterator[Attempt]:
    """Each lemma is assumed in all that follow, which is slow. So take their parts off instead."""
    failure = -at.term
    weight = add(*(part.summands()[0] for part in parts if failure in part.factors)) / failure
    if weight is not ZERO and not weight.factors:
        for part in (part for part in parts if laws.intersection(part.factors)):
            at = normal.after(at, Sum(Fact(part.summands()[0] / weight)))
        yield from [at.costing(-0.9)] if at.steps else []


def combination(count: int, least_names: int) -> Tactic:
    """Add up products of at most `count` hypotheses, and of what is true of corners."""

    def tactic(at: Attempt) -> Iterator[Attempt]:
        corners = [each for each in at.term.surface if each.kind in ("abs", "max")]
        is_wide = _names(at) + max(0, len(corners) - 2) >= least_names
        if at.goal.fact.relation == "!=" or not is_wide or len(corners) > _MOST_CORNERS:
            return
        if len(summands(at.term)) == 2 and (plainer := list(logarithms(at))):
            yield from (each.costing(-0.6) for each in plainer)
            return
        if count > 1 and sum(each.kind in linear.RISING for each in at.term.surface) > 2:
            at = normal.ordered(at)
        if corners or ties(at.known):
            system = System(at.goal, linear.laws(at.goal))
            yield from _combined(at, system, linear.certificate(system, count))

    return tactic


def adverse_corners(at: Attempt) -> Iterator[Attempt]:
    """Of several corners, open first one that must be small: for the others, laws will do."""
    corners = [each for each in at.term.surface if each.kind in ("abs", "max")]
    parts = summands(at.term) if len(corners) > 2 and is_sum(at.term) else []
    doubtful = {each for part in parts if not at.known.holds(Fact(part)) for each in part.surface}
    for each in filter(doubtful.__contains__, corners):
        weight = by_power(at.term, each).get(1)
        if weight and at.known.holds(Fact(-weight)):
            gap = each.args[0] - each.args[1] if each.kind == "max" else each.args[0]
            yield from at.trying(Cases(Fact(gap)), is_sure=True)
            return


def definitions(at: Attempt) -> Iterator[Attempt]:
    """Putting in what an equation gives for a variable may be all that is needed."""
    for fact in (fact for fact in ties(at.known) if is_equation(at.known, fact)):
        for name in sorted(fact.term.variables & at.term.variables):
            line = as_line(fact.term, name)
            if line and at.known.tidy(substitute(at.term, name, line[1])) is ZERO:
                yield from at.trying(Equal(name, line[1]), is_sure=True)
                return


def cleared_equations(at: Attempt) -> Iterator[Attempt]:
    """Fix the sign of a divisor in an equation, which then is one on its numerator."""
    for fact in ties(at.known) if _names(at) > 2 else ():
        for base, _ in fact.term.factors if is_equation(at.known, fact) else ():
            if at.known.signs(base.term) == {1, -1}:
                found = at.trying(Cases(Fact(base.term, ">")), is_sure=True)
                yield from (each.costing(-0.5) for each in found)
                return


def squares(is_early: bool) -> Tactic:
    """Early for three variables or more; and then at a higher degree only under equations."""

    def tactic(at: Attempt) -> Iterator[Attempt]:
        if at.goal.fact.relation == "!=" or _names(at) < 2 + is_early or not is_algebraic(at.term):
            return
        with unbilled():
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


def cones(is_early: bool) -> Tactic:
    """Make the goal homogeneous, order its variables, and cut. Sums of roots are bounded first.

    A long search comes early only for a goal with symmetry, on which other tactics seldom work.
    """

    def tactic(at: Attempt) -> Iterator[Attempt]:
        if at.goal.fact.relation == "!=" or _names(at) < 2 or not is_algebraic(at.term):
            return
        is_urgent = _names(at) > 2 and normal.has_symmetry(at)
        if not is_early and (is_urgent or _names(at) == 2):
            return
        share = _EFFORT // 20 if is_early and not is_urgent else _EFFORT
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
            with unbilled():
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
