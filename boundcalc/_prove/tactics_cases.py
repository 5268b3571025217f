"""Tactics that remove corners, factors and spare hypotheses, or that split the domain."""

from collections.abc import Iterator
from itertools import combinations, islice

from boundcalc._kernel.atoms import (
    Fact,
    above_zero,
    derivative,
    is_rough,
    needs,
    substitute,
    substitute_all,
)
from boundcalc._kernel.context import FALSE, context
from boundcalc._kernel.rules import (
    HERE,
    Cases,
    Contrapose,
    Equal,
    Lemma,
    NameFloor,
    Product,
    Restate,
)
from boundcalc._kernel.terms import ZERO, Atom, Poly, Term, number, product, variable
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.sampling import PLAIN, contains, samples, values_at
from boundcalc._prove.solving import as_line, roots
from boundcalc._prove.tactics_algebra import without_plain_roots

_FEW_VALUES = 40
_NARROW_BAND = 3
_FEW_HYPOTHESES = 3


def settle_sign(at: Attempt, term: Term, strict: bool = False) -> Iterator[Attempt]:
    """Prove the sign of a term if it seems to have one, and otherwise split on it."""
    guide = samples(at.known, at.term, term)
    side = guide.side(term)
    fact = above_zero(term * (side or 1), strict)
    if at.known.holds(fact):
        return
    if side and guide.points and guide.allow(fact):
        yield from at.then(Restate(), Lemma(HERE, fact))
        yield from (each.costing(20) for each in at.then(Cases(fact)))
    else:
        yield from at.then(Cases(fact))


def nonzero(at: Attempt) -> Iterator[Attempt]:
    if at.goal.fact.relation == "!=":
        for base, _ in at.term.factors:
            if not at.known.holds(Fact(base.term, "!=")):
                side = at.samples.side(base.term)
                if side:
                    yield from at.then(Restate(), Lemma(HERE, Fact(base.term * side, ">")))
                else:
                    yield from at.then(Cases(Fact(base.term, ">")))
                return


def equalities(at: Attempt) -> Iterator[Attempt]:
    """Use a hypothesis that holds with equality to remove a variable."""
    for fact in at.known.facts:
        if fact.relation == ">=" and at.known.holds(Fact(-fact.term)):
            options = [
                (n, root) for n in sorted(fact.term.variables) for root in roots(fact.term, n)
            ]
            options.sort(
                key=lambda o: (
                    o[0] in at.known.whole and not at.known.is_whole(o[1]),
                    not as_line(fact.term, o[0]),
                    o[1].size,
                )
            )
            found = (each for option in options for each in at.then(Equal(*option)))
            yield from islice(found, 2)
            return


def shrinking_equations(at: Attempt) -> Iterator[Attempt]:
    """An equation that makes the goal much smaller comes before any dearer method."""
    if any(Fact(-fact.term) in at.known.facts for fact in at.known.facts):
        plain = next(without_plain_roots(at), at)
        yield from (a for a in islice(equalities(plain), 1) if a.term.size < at.term.size / 2)


def factors(at: Attempt) -> Iterator[Attempt]:
    """Divide out the factors of known sign, and take the others one at a time."""
    known, strict = at.known, at.goal.fact.strict
    factor, unknown = number(abs(at.term.coefficient)), []
    for base, exponent in at.term.factors:
        piece = product(1, [(base, exponent)])
        sides = [side for side in (1, -1) if known.holds(above_zero(piece * side, strict))]
        if sides:
            factor *= piece * sides[0]
        else:
            unknown.append((base, exponent))
    if len(unknown) > 1 or (unknown and unknown[0][1] != 1):
        base, exponent = min(unknown, key=lambda f: (not at.samples.side(f[0].term), f[0].size))
        inner = base.args[0] if isinstance(base, Atom) and base.kind == "abs" else base.term
        yield from settle_sign(at, inner, strict or exponent < 0)
    elif factor.factors:
        yield from (each.costing(-0.15) for each in at.then(Product(factor)))


def corners(at: Attempt) -> Iterator[Attempt]:
    """Open up the innermost abs, max, floor, power or binomial, in the goal or a hypothesis."""
    for term in (at.term, *(fact.term for fact in at.known.facts)):
        barred = {a for part in (term, *(arg for a in term.atoms for arg in a.args))
                  for a in _with_whole_power(part)}  # fmt: skip
        for each in term.atoms:
            if is_rough(each) or each in barred:
                found = list(_open_up(at, each))
                if found:
                    yield from found
                    return


def _with_whole_power(term: Term) -> Iterator[Atom]:
    for base, exponent in term.factors:
        rows = [m for m, _ in base.monomials] if isinstance(base, Poly) else [((base, exponent),)]
        yield from (a for row in rows for a, e in row if a.kind == "abs" and e >= 1)


def _open_up(at: Attempt, corner: Atom) -> Iterator[Attempt]:
    first, last = corner.args[0], corner.args[-1]
    if corner.kind == "floor":
        yield from at.then(NameFloor(first, at.fresh_name("kjih")))
    elif corner.kind == "abs":
        yield from settle_sign(at, first)
    elif corner.kind == "max":
        yield from settle_sign(at, first - last)
    elif corner.kind == "pow":
        yield from settle_sign(at, last if first is ZERO else first, strict=True)
    else:
        yield from settle_sign(at, first - last + 1, strict=True)


def spare_hypotheses(at: Attempt) -> Iterator[Attempt]:
    """Do without the hypotheses that hold a function, or else without one that ties variables."""
    facts = at.known.facts
    needed = set(needs(at.term))
    ties = [f for f in facts if len(f.term.atoms) > 1 and f.term.variables and f not in needed]
    ties = [f for f in ties if f.relation != "!=" and not at.known.holds(Fact(-f.term))]
    curved = [f for f in ties if any(each.args and each.variables for each in f.term.atoms)]
    foreign = [fact for fact in ties if not fact.term.variables <= at.term.variables]
    for spare in (curved + foreign, curved, *([each] for each in curved[:_FEW_HYPOTHESES])):
        for each in at.assuming(f for f in facts if f not in spare) if spare else ():
            # One that the others imply is a lemma, and a help.
            wider = samples(context(f for f in facts if f not in spare), *(f.term for f in spare))
            if not all(map(wider.allow, spare)):
                yield each
                return


def factored_hypotheses(at: Attempt) -> Iterator[Attempt]:
    for fact in at.known.facts:
        if len(fact.term.factors) > 1 and fact.relation != "!=":
            for base, _ in sorted(fact.term.factors, key=lambda factor: factor[0].size):
                if found := list(settle_sign(at, base.term, strict=True)):
                    yield from found
                    return


def contradiction(at: Attempt) -> Iterator[Attempt]:
    """With no point in sight, the hypotheses may well contradict each other."""
    if at.goal.fact == FALSE:
        for fact in sorted(at.known.facts, key=lambda fact: -fact.term.size):
            yield from at.then(Contrapose(fact))
    elif not at.samples.points:
        yield from at.then(Restate(), Lemma(HERE, FALSE))


def contrapositive(at: Attempt) -> Iterator[Attempt]:
    for fact in at.known.facts:
        is_curved = any(not as_line(fact.term, name) for name in fact.term.variables)
        if is_curved or len(fact.term.atoms) > 2:
            yield from at.then(Contrapose(fact))


def harder_hypothesis(at: Attempt) -> Iterator[Attempt]:
    """Exchange the goal for a hypothesis that has more functions in it: bounds should be plain."""

    def functions(term: Term) -> int:
        return sum(a.kind in ("log", "exp", "erfc") for a in term.atoms if a.variables)

    for fact in at.known.facts:
        if functions(fact.term) > functions(at.term):
            yield from (each.costing(-0.55) for each in at.then(Contrapose(fact)))


def split_at(at: Attempt, name: str, point: Term) -> Iterator[Attempt]:
    point = at.known.tidy(point)
    gap = variable(name) - point
    if not samples(at.known, at.term, gap).side(gap):
        yield from at.then(Cases(Fact(gap)))


def turning_points(at: Attempt) -> Iterator[Attempt]:
    """Split where a derivative changes sign, so that the term is monotone on each side."""
    for name in at.names:
        try:
            slope = at.known.tidy(derivative(at.term, name))
        except ArithmeticError:
            continue
        if not at.samples.side(slope):
            for root in roots(slope, name):
                gap = variable(name) - root
                is_minimum = at.samples.side(slope * gap) > 0
                if is_minimum or len(at.names) == 1 or root.size < 6:
                    for each in split_at(at, name, root):
                        yield each.costing(
                            0 if not is_minimum else -0.55 if root.size < 20 else -0.25
                        )


def contacts(at: Attempt) -> Iterator[Attempt]:
    """Split where the two sides meet."""
    for name in at.names:
        span = at.known.range(variable(name))
        others = [variable(other) for other in at.names if other > name]
        for point in [*others, *(number(v) for v in PLAIN if contains(span, v))]:
            try:
                if at.known.tidy(substitute(at.term, name, point)) is ZERO:
                    yield from (each.costing(-0.3) for each in split_at(at, name, point))
            except ArithmeticError:
                continue


def boundaries(at: Attempt) -> Iterator[Attempt]:
    """Set aside an edge of the domain on which an earlier tactic broke down."""
    for fact in sorted(at.hints, key=lambda fact: fact.term.size):
        if at.known.holds(Fact(fact.term)) and not at.known.holds(fact):
            yield from (each.costing(-0.25) for each in at.then(Cases(fact)))
            return


def hinted_splits(at: Attempt) -> Iterator[Attempt]:
    """Split off the cases that stood in the way of the earlier tactics."""
    names = at.term.variables | at.known.variables
    for fact in sorted(dict.fromkeys(at.hints), key=lambda fact: fact.term.size)[:4]:
        if fact.term.variables <= names and not at.known.holds(fact):
            yield from at.then(Cases(fact))


def whole_values(at: Attempt) -> Iterator[Attempt]:
    """Split a whole variable where the goal fails between integers, or halve a short range."""
    whole = [name for name in at.names if name in at.known.whole]
    if not whole:
        return
    relaxed = samples(context(at.known.facts), at.term)
    failures = [values_at(point) for point in relaxed.points if point(at.term) < 0]
    for name in whole:
        span = at.known.range(variable(name))
        if span.low is not None and span.high is not None and span.high - span.low <= _FEW_VALUES:
            cut = ((span.low + span.high) / 2).floor()
            yield from (a.costing(-0.5) for a in at.then(Cases(Fact(variable(name) - cut, ">"))))
        elif failures:
            last = max((values[name] for values in failures if values[name].q > 1), default=None)
            if last is not None and abs(last) < 10**4:
                yield from at.then(Cases(Fact(variable(name) - last.floor(), ">")))


def narrow_bands(at: Attempt) -> Iterator[Attempt]:
    """Go through the few values that a whole combination of variables can take."""
    for fact in at.known.facts:
        is_whole = len(fact.term.variables) > 1 and at.known.is_whole(fact.term)
        if is_whole and not fact.strict and at.known.holds(Fact(-fact.term + _NARROW_BAND)):
            yield from (a.costing(-0.5) for a in at.then(Cases(Fact(fact.term, ">"))))
            return


def symmetric_orderings(at: Attempt) -> Iterator[Attempt]:
    """Put in order the variables of a polynomial that vanishes where they are all equal."""
    if len(at.names) > 2 and len(at.term.atoms) == len(at.names):
        first, *others = at.names
        if substitute_all(at.term, dict.fromkeys(others, variable(first))) is ZERO:
            for a, b in combinations(at.names, 2):
                for each in split_at(at, a, variable(b)):
                    yield each.costing(-0.6)
                    return


def first_values(at: Attempt) -> Iterator[Attempt]:
    """Take the least value of a whole variable, or a closed end, as a case of its own."""
    for fact in at.known.facts:
        if not fact.strict and at.known.is_whole(fact.term):
            yield from at.then(Cases(Fact(fact.term, ">")))


def quadrants(at: Attempt) -> Iterator[Attempt]:
    """Fix the sign of a variable of a polynomial."""
    if len(at.term.atoms) == len(at.names) > 1:
        yield from islice(
            (a.costing(-0.3) for name in at.names for a in split_at(at, name, ZERO)), 1
        )


def orderings(at: Attempt) -> Iterator[Attempt]:
    """Split on which of two variables is the larger, or on whether one exceeds 0 or 1."""
    if len(at.names) > 1:
        for a, b in combinations(at.names, 2):
            yield from split_at(at, a, variable(b))
    for name in at.names:
        yield from split_at(at, name, ZERO)
        yield from split_at(at, name, number(1))
