"""Tactics that remove a variable by moving it to an end of its range."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import combinations

from boundcalc._kernel.atoms import Fact, above_zero, derivative, is_rough, substitute
from boundcalc._kernel.context import Context
from boundcalc._kernel.limits import TooShort
from boundcalc._kernel.rules import Cases, Product, Rule
from boundcalc._kernel.segments import DOWN, UP, Concave, Forget, Induction, Monotone
from boundcalc._kernel.terms import ONE, ZERO, Term, number, product, variable
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.polynomial.normal import is_equation
from boundcalc._prove.sampling import samples, sign_of
from boundcalc._prove.solving import as_line, by_power, moving_part, roots

Bounds = tuple[Fact, ...]

_ORDERS = (1, 2, 3, 5)


@lru_cache(4096)
def bounds(known: Context, name: str) -> tuple[Bounds, Bounds]:
    """The lower and the upper bounds that the hypotheses put on a variable, tightest first."""
    x = variable(name)
    found: dict[int, list[Fact]] = {DOWN: [], UP: []}
    guide = samples(known, x)
    for fact in known.facts:
        if name not in fact.term.variables:
            continue
        line = as_line(fact.term, name)
        for root in line[1:] if line else roots(fact.term, name):
            root = known.tidy(root)
            side = guide.side(line[0] if line and fact.relation != "!=" else x - root)
            bound = above_zero(root, fact.strict)
            if side and (line or _is_edge(known, fact, name, root)):
                found[-side].append(bound)
    span = known.range(x)
    for side, end, is_open in ((DOWN, span.low, span.low_open), (UP, span.high, span.high_open)):
        if end is not None and not found[side]:
            rounded = (
                end
                if end.height_bits() < 40
                else -side * ((-side * end * 64).floor()) / number(64).coefficient
            )
            found[side].append(above_zero(number(rounded), is_open))

    def slack(bound: Fact) -> tuple[int, bool]:
        rivals = next(group for group in found.values() if bound in group)
        side = DOWN if rivals is found[DOWN] else UP
        wins = (
            sign_of((p(bound.term) - p(rival.term)) * side)
            for rival in rivals
            for p in guide.points[::4]
        )
        return sum(wins) if len(rivals) > 1 else 0, not bound.strict

    return tuple(sorted(found[DOWN], key=slack)), tuple(sorted(found[UP], key=slack))


def _is_edge(known: Context, fact: Fact, name: str, root: Term) -> bool:
    """Whether a candidate root of a curved hypothesis is a true one, and not evidently far off."""
    try:
        there = substitute(fact.term, name, root)
    except ArithmeticError:
        return False
    guide = samples(known, root)
    return all(p(root).is_finite() and not sign_of(p(there)) for p in guide.points[::5])


def _each_first(options: Bounds) -> list[Bounds]:
    return [(first, *(b for b in options if b != first)) for first in options[:2]] or [()]


def _ends(at: Attempt, name: str, side: int) -> Iterator[tuple[Bounds, Bounds]]:
    """The choices of the bound to move to. Where two bounds cross, their order is worth a split."""
    lows, highs = bounds(at.known, name)
    for a, b in combinations(highs if side == UP else lows, 2):
        if not at.samples.side(a.term - b.term):
            at.hints.append(Fact(a.term - b.term))
    for choice in _each_first(highs if side == UP else lows):
        yield (lows, choice) if side == UP else (choice, highs)


def _first_order(at: Attempt, name: str, side: int, options: Bounds) -> int | None:
    """0 if the term has a value at the end, 1 if it takes a limit, None if it can have neither."""
    if not options:
        return 1
    try:
        substitute(at.term, name, options[0].term)
    except ArithmeticError:
        if options[0].strict:
            return 1
        at.hints.append(Fact((options[0].term - variable(name)) * side, ">"))
        return None
    return 0


def _with_limits(at: Attempt, build: Callable[[int], Rule]) -> list[Attempt]:
    for order in _ORDERS:
        try:
            return at.trying(build(order))
        except TooShort:
            continue
        except ZeroDivisionError:
            break
    return []


def _slope(at: Attempt, name: str, term: Term | None = None) -> Term | None:
    term = term or at.term
    if any(is_rough(each) and name in each.variables for each in term.atoms):
        return None
    return at.known.tidy(derivative(term, name))


def spare_variables(at: Attempt) -> Iterator[Attempt]:
    tied = (fact.term.variables for fact in at.known.facts if is_equation(at.known, fact))
    for name in sorted(at.known.variables.difference(at.term.variables, *tied)):
        if found := list(at.then(Forget(name, *bounds(at.known, name)))):
            yield from found
            return


def monotone_in(at: Attempt, name: str) -> Iterator[Attempt]:
    slope = _slope(at, name)
    side = -at.samples.side(slope) if slope else 0
    for lows, highs in _ends(at, name, side) if side else ():
        target = highs if side == UP else lows
        first = _first_order(at, name, side, target)
        if first is None:
            continue
        for steep in (False, True) if at.goal.fact.strict else (False,):
            found = _with_limits(
                at,
                lambda n: Monotone(name, lows, highs, side, first * n, steep),  # noqa: B023
            )
            if found:
                yield from found
                return
        if at.goal.fact.strict and target and not target[0].strict:
            at.hints.append(Fact((target[0].term - variable(name)) * side, ">"))


def monotone(at: Attempt) -> Iterator[Attempt]:
    for name in at.names:
        yield from monotone_in(at, name)


def divisors(at: Attempt, name: str) -> list[Term]:
    """What to divide by so that one transcendental atom, or the rest, stands alone."""
    found = []
    for each in at.term.surface:
        if name in each.variables and (each.args or len(at.term.atoms) > len(at.names)):
            groups = by_power(at.term, each)
            top = max(groups)
            if each.kind != "var" or top == 1:
                found.append(groups[top])
            if each.kind in ("exp", "abs", "var"):
                found.append(
                    product(1, [(each, top)]) * (ONE if each.kind == "var" else groups[top])
                )
            if each.kind in ("exp", "abs"):
                found += [groups.get(0, ONE), product(1, [(each, top)])]
    parts = dict.fromkeys(moving_part(term, name) for term in found)
    return [part for part in parts if part is not ONE and part.size < at.term.size]


def divided(at: Attempt, name: str) -> Iterator[Attempt]:
    for divisor in divisors(at, name):
        side = at.samples.side(divisor)
        if side:
            yield from at.then(Product(divisor * side))
        elif len(divisor.atoms) == len(divisor.variables):
            at.hints.extend(
                Fact(b.term, ">") for b, _ in divisor.factors if not at.samples.side(b.term)
            )


def monotone_after_dividing(at: Attempt) -> Iterator[Attempt]:
    for name in at.names:
        for each in divided(at, name):
            yield from monotone_in(each, name)


def _both_ends(at: Attempt, name: str, build: Callable[..., Rule]) -> list[Attempt]:
    lows, highs = bounds(at.known, name)
    low, high = _first_order(at, name, DOWN, lows), _first_order(at, name, UP, highs)
    if low is None or high is None:
        return []
    return _with_limits(at, lambda n: build(name, lows, highs, low * n, high * n))


def concave(at: Attempt) -> Iterator[Attempt]:
    for name in at.names:
        slope = _slope(at, name)
        bend = _slope(at, name, slope) if slope else None
        if (
            bend
            and at.samples.side(-bend) > 0
            and (bend is ZERO or not at.samples.side(slope or ONE))
        ):
            for steep in (False, True) if at.goal.fact.strict else (False,):
                if found := _both_ends(at, name, partial(Concave, steep=steep)):
                    yield from found
                    break


def induction(at: Attempt) -> Iterator[Attempt]:
    if not any(each.kind in ("gamma", "exp", "pow") for each in at.term.atoms):
        return
    for name in (name for name in at.names if name in at.known.whole):
        for side in (DOWN, UP):
            for lows, highs in _ends(at, name, side):
                first = 0 if (highs if side == UP else lows) else 1
                yield from _with_limits(
                    at,
                    lambda n: Induction(name, lows, highs, side, first * n),  # noqa: B023
                )


def divided_turning_points(at: Attempt) -> Iterator[Attempt]:
    """Split where the derivative of a quotient changes sign."""
    for name in at.names:
        for divisor in divisors(at, name):
            slope = _slope(at, name, at.term / divisor) if at.samples.side(divisor) else None
            for root in roots(slope, name) if slope and not at.samples.side(slope) else ():
                gap = variable(name) - at.known.tidy(root)
                if slope and not at.samples.side(gap) and at.samples.side(slope * gap):
                    yield from at.then(Cases(Fact(gap)))
