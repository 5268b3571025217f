"""Tactics that transform the goal: logarithms, powers, new variables and sums."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, above_zero, substitute
from boundcalc._kernel.rules import Rename, Sides, Sum
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Poly,
    Term,
    add,
    product,
    summands,
    variable,
)
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.solving import by_power, is_sum, roots
from boundcalc._prove.tactics_segments import bounds

_MAX_RENAMES = 24


def is_polynomial(term: Term) -> bool:
    return not any(each.args and each.variables for each in term.surface)


def grouped_by(term: Term, *kinds: str) -> dict[Term, Term]:
    """The term as a sum of products of atoms of these kinds, each with its coefficient."""
    groups: dict[Term, list[Term]] = {}
    for part in summands(term):
        chosen = [
            (b, e)
            for b, e in part.factors
            if isinstance(b, Atom) and b.kind in kinds and b.variables
        ]
        key = product(1, chosen)
        groups.setdefault(key, []).append(part / key)
    return {key: add(*parts) for key, parts in groups.items()}


def _compare(at: Attempt, piece: Term, power: int) -> Iterator[Attempt]:
    """Put one piece of the sum on a side of its own."""
    side = at.samples.side(piece)
    if side:
        yield from at.then(Sides(piece if side > 0 else at.term - piece, power))
        if side > 0 and not power and not at.samples.side(piece - at.term):
            at.hints.append(Fact(piece - at.term, ">"))


def logarithms(at: Attempt) -> Iterator[Attempt]:
    groups = grouped_by(at.term, "exp") if is_sum(at.term) else {}
    if len(groups) == 2:
        key = max(groups, key=lambda key: key.size)
        exact = any(a.kind in ("log", "gamma") or len(a.variables) > 1 for a in key.atoms)
        piece = max((key * c for key, c in groups.items()), key=at.samples.side)
        is_deep = any(not is_polynomial(a.args[0]) for a in at.term.surface if a.kind == "abs")
        penalty = 0.4 if is_deep else -0.3 * exact
        yield from (each.costing(penalty) for each in _compare(at, piece, 0))
    elif 2 < len(groups) <= 5:
        for key, coefficient in groups.items():
            piece = key * coefficient
            if key is not ONE and at.samples.side(piece) == at.samples.side(piece - at.term):
                yield from _compare(at, piece, 0)


def _root_degree(term: Term, root: Atom) -> int:
    parts = [term, *(arg for each in term.atoms for arg in each.args)]
    powers: list[Exponent] = [
        e
        for part in parts
        if root in part.surface
        for s in _leaves(part)
        for b, e in s.factors
        if b is root
    ]
    return math.lcm(*(e.denominator for e in powers))


def _leaves(term: Term) -> list[Term]:
    return [term, *(s for base, _ in term.factors if isinstance(base, Poly) for s in base.summands)]


def powers(at: Attempt) -> Iterator[Attempt]:
    """Remove a root by raising both sides to a power."""
    if not is_sum(at.term):
        return
    radicals = [each for each in at.term.surface if each.kind == "abs" and each.variables]
    for root in radicals:
        groups = by_power(at.term, root)
        degree = max(groups).denominator
        if len(groups) == 2 and 1 < degree <= 6:
            piece = at.term - groups[min(groups)]
            is_deep = not is_polynomial(root.args[0])
            yield from (each.costing(-0.5 * is_deep) for each in _compare(at, piece, degree))
            is_only = len(radicals) == 1 and at.samples.side(piece) > 0
            if is_only and not at.samples.side(piece - at.term):
                at.hints.append(Fact(piece - at.term))
    if len(radicals) > 1:
        positive = [part for part in summands(at.term) if at.samples.side(part) > 0]
        yield from at.then(Sides(add(*positive), 2))


def rename(at: Attempt, name: str, forward: Term, target: Term | None = None) -> Iterator[Attempt]:
    """Let a new variable stand for `forward`, solving `target` (by default new = forward)."""
    new = at.fresh_name()
    span, u = at.known.range(forward), variable(new)
    facts = [
        above_zero((u - end) * side, is_open)
        for end, is_open, side in ((span.low, span.low_open, 1), (span.high, span.high_open, -1))
        if end is not None and end.height_bits() < 24
    ]
    if not facts and len(signs := at.known.signs(forward) - {0}) == 1:
        facts = [above_zero(u * max(signs), 0 not in at.known.signs(forward))]
    for back in roots(target or forward - u, name)[:4]:
        try:
            if at.known.tidy(substitute(back, new, forward) - variable(name)) is not ZERO:
                continue
        except ArithmeticError:
            continue
        yield from at.then(Rename(name, new, forward, back, tuple(facts)))
        return


def live_variables(term: Term) -> frozenset[str]:
    """The variables of the largest factor, which is where the difficulty lies."""
    return max((base for base, _ in term.factors), key=lambda b: b.size, default=term).variables


def _subterms(at: Attempt) -> list[Term]:
    moving = [each for each in at.term.atoms if each.args and each.variables]
    logs = [each.args[0] for each in moving if each.kind == "log"]
    found = [a / b for a, b in combinations(logs, 2)] + [a * b for a, b in combinations(logs, 2)]
    found += [each.args[0] for each in moving]
    found += [atoms.log(key) for key in grouped_by(at.term, "exp") if key is not ONE]
    for a, b in combinations(map(variable, at.names), 2):
        found += [a / b, a * b, a - b]
    return [term for term in dict.fromkeys(found) if len(term.variables) > 1]


def fewer_variables(at: Attempt) -> Iterator[Attempt]:
    """A change of variable after which one variable is gone, or only a factor."""
    count = len(live_variables(at.term))
    for forward in _subterms(at)[:_MAX_RENAMES] if count > 1 else ():
        if _is_invariant(at, forward):
            for name in sorted(forward.variables):
                for each in rename(at, name, forward):
                    if len(live_variables(each.term)) < count:
                        yield each
                        return


def _is_invariant(at: Attempt, forward: Term) -> bool:
    """A quick test: along a level curve of `forward`, the term changes by a simple factor."""
    try:
        for a, b in combinations(sorted(forward.variables), 2):
            along = atoms.derivative(at.term, a) * atoms.derivative(forward, b)
            along -= atoms.derivative(at.term, b) * atoms.derivative(forward, a)
            if along is ZERO or not any(
                base.size >= at.term.size for base, _ in (along / at.term).factors
            ):
                return True
    except ArithmeticError:
        pass
    return False


def _name_root(at: Attempt, holder: Term, root: Atom) -> Iterator[Attempt]:
    if root.kind == "abs" and root.variables and is_polynomial(root.args[0]):
        inside, degree = root.args[0], _root_degree(holder, root)
        for side in (1, -1):
            if 1 < degree <= 12 and at.known.holds(Fact(inside * side)):
                forward = atoms.magnitude(inside, Fraction(1, degree))
                target = inside * side - variable(at.fresh_name()) ** degree
                for name in sorted(inside.variables):
                    yield from rename(at, name, forward, target)


def without_roots(at: Attempt) -> Iterator[Attempt]:
    for root in at.term.atoms:
        yield from _name_root(at, at.term, root)


def without_plain_roots(at: Attempt) -> Iterator[Attempt]:
    """Name every root of a single variable, in the goal and in the hypotheses."""
    current = at
    for _ in at.term.variables | at.known.variables:
        holders = [current.term, *(fact.term for fact in current.known.facts)]
        plain = [(term, each) for term in holders for each in term.atoms if each.size == 2]
        current = next((a for pair in plain for a in _name_root(current, *pair)), current)
    if current is not at:
        yield current.costing(-0.2)


def new_variables(at: Attempt) -> Iterator[Attempt]:
    """Name the argument of a function, or a logarithm that stands inside another function."""
    moving = [each for each in at.term.atoms if each.args and each.variables]
    inner = {a for each in moving for a in each.args[0].atoms}
    found = [each.args[0] for each in moving if each.args[0].size > 1]
    found += [
        each.term for each in moving if each.kind == "log" and (each in inner or len(at.names) == 1)
    ]
    found += [each.term for each in moving if each.kind == "exp" and each in inner]
    found += _subterms(at)[:3]
    for forward in list(dict.fromkeys(found))[:8]:
        for name in sorted(forward.variables):
            yield from rename(at, name, forward)


def shifts(at: Attempt) -> Iterator[Attempt]:
    """Measure every variable from a bound, so that a polynomial may show only positive terms."""
    if not is_polynomial(at.term):
        return
    current = at
    for _ in range(len(at.names) + 1):
        choices = [
            (len(bound.term.variables), side, name, bound.term)
            for name in current.names
            for side, options in zip((1, -1), bounds(current.known, name), strict=True)
            for bound in options[:1]
            if bound.term is not ZERO and (side > 0 or not bounds(current.known, name)[0])
        ]
        if not choices:
            return
        _, side, name, bound = max(choices, key=lambda choice: choice[:2])
        following = next(rename(current, name, (variable(name) - bound) * side), None)
        if following is None:
            return
        current = following
        if current.goal.is_evident:
            yield current
            return
    yield current


def _parts(at: Attempt, parts: list[Term]) -> Iterator[Attempt]:
    """Peel these parts off the sum, one after another."""
    current: Attempt | None = at
    for part in parts:
        current = next(take_part(current, part), None) if current else None
    if current and current is not at:
        yield current


def take_part(at: Attempt, part: Term) -> Iterator[Attempt]:
    part = at.known.tidy(part)
    if part is ZERO or part is at.term or not at.samples.allow(Fact(part)):
        return
    rest = at.term - part
    if at.samples.allow(Fact(rest)):
        strict = at.goal.fact.strict and at.samples.vanishes_somewhere(rest)
        strict = strict or (at.goal.fact.strict and at.known.holds(Fact(part, ">")))
        yield from at.then(Sum(above_zero(part, strict)))


def squares(at: Attempt) -> Iterator[Attempt]:
    """Complete the square in an atom."""
    for each in at.term.surface if is_sum(at.term) else ():
        groups = by_power(at.term, each)
        top = max(groups)
        half = Fraction(top) / 2
        if (
            each.variables
            and half in groups
            and (half.denominator == 1 or each.kind in ("exp", "abs"))
        ):
            a, b = groups[top], groups[half]
            yield from take_part(at, a * (product(1, [(each, half)]) + b / (a * 2)) ** 2)


def bernstein(at: Attempt) -> Iterator[Attempt]:
    """Write a polynomial in a bounded variable with powers of its distances from the two ends."""
    for each in at.term.surface if is_sum(at.term) else ():
        name = str(each.label)
        if each.kind != "var" or any(name in a.variables for a in at.term.surface if a.args):
            continue
        lows, highs = bounds(at.known, name)
        degree = int(max(by_power(at.term, each)))
        if not (lows and highs and 1 < degree <= 8):
            continue
        low, high, x, t = lows[0].term, highs[0].term, each.term, variable("#t")
        spread = substitute(at.term, name, (low + high * t) / (t + 1)) * (t + 1) ** degree
        parts = [
            c * (x - low) ** int(k) * (high - x) ** (degree - int(k)) / (high - low) ** degree
            for k, c in by_power(spread, t.atoms[0]).items()
        ]
        if all(at.samples.side(part) > 0 for part in parts):
            yield from _parts(at, parts[:-1])


def hypotheses(at: Attempt) -> Iterator[Attempt]:
    """Subtract the multiple of a hypothesis that cancels an atom or a monomial."""
    mine = {product(1, part.factors): part.coefficient for part in summands(at.term)}
    for fact in at.known.facts:
        if fact.relation == "!=" or len(fact.term.atoms) < 2 or not is_sum(fact.term):
            continue
        weights = []
        for each in fact.term.surface:
            if each.variables and each in at.term.surface:
                own, other = by_power(at.term, each), by_power(fact.term, each)
                if max(own) >= max(other):
                    extra = product(1, [(each, max(own) - max(other))])
                    weights.append(own[max(own)] / other[max(other)] * extra)
        for part in summands(fact.term):
            weights.append(ONE * mine.get(product(1, part.factors), 0) / part.coefficient)
        for weight in dict.fromkeys(weights):
            yield from take_part(at, fact.term * weight)


def groups(at: Attempt) -> Iterator[Attempt]:
    """Split off the terms that hold one atom or one variable, when both halves seem positive."""
    if not is_sum(at.term):
        return
    parts = summands(at.term)
    found = [
        add(*(p for p in parts if each in p.atoms)) for each in at.term.atoms if each.variables
    ]
    for part in dict.fromkeys(found):
        yield from take_part(at, part)


def spare_terms(at: Attempt) -> Iterator[Attempt]:
    """Drop the terms that hold one function, if they evidently can only help."""
    parts = summands(at.term) if is_sum(at.term) and len(at.names) > 1 else []
    for each in (each for each in at.term.surface if each.args and each.variables and parts):
        spare = add(*(part for part in parts if each in part.surface))
        if at.known.holds(Fact(spare)):
            yield from (attempt.costing(-0.2) for attempt in take_part(at, spare))


def leading_terms(at: Attempt) -> Iterator[Attempt]:
    """Split off the terms of highest degree, which often make an inequality of their own."""
    if is_sum(at.term) and not is_polynomial(at.term) and len(at.names) > 1:
        parts = summands(at.term)
        degrees = [sum(e for b, e in p.factors if b.size == 1 and b.variables) for p in parts]
        top = [part for part, degree in zip(parts, degrees, strict=True) if degree == max(degrees)]
        yield from (each.costing(-0.2) for each in take_part(at, add(*top)))
