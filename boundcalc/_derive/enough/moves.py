"""The moves that take a goal towards plain limits on the unknown."""

from fractions import Fraction
from functools import partial

from boundcalc._derive.algebra import coefficient, gap, on_sides, replaced
from boundcalc._derive.enough.estimates import estimate
from boundcalc._derive.enough.growth import (
    NoRoute,
    elasticity,
    is_fast,
    is_multiplied_out,
    is_slow,
    opened,
    spread,
    to_the,
)
from boundcalc._derive.enough.powers import FACTORS, in_powers
from boundcalc._derive.enough.route import Route
from boundcalc._derive.enough.signs import by_signs
from boundcalc._derive.rules import Rule, b, c, s, u, v
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, log
from boundcalc._prove.products import collected, gathered, powers, product, raised
from boundcalc._prove.tidy import size

_DEEPEST, _LONGEST = 60, 600
_WEIGHTS = tuple(map(Fraction, ("1", "1/3", "1/9", "3")))
"""The room that a term that falls may take, beside one that does not."""


def settle(route: Route, goal: Relation, is_main: bool = False, depth: int = 0) -> None:
    """Adds the limits that are enough for the goal."""
    if depth > _DEEPEST or size(goal) > _LONGEST:
        raise NoRoute
    if not route.moves(goal):
        return
    if not is_main and goal.lhs.op != "add" and (signs := by_signs(route, goal, route.trials)):
        for sign in signs:
            if route.moves(sign) and not route.holds_within(sign).all():
                settle(route, sign, False, depth + 1)
        return
    goal = route.rewritten(route.rising(goal), lambda side: opened(side, route.name))
    for turned in (goal, Relation(goal.rhs, tree.MIRRORED[goal.op], goal.lhs)):
        side, other = turned.args
        if route.moves(other):
            continue
        if side == route.x:
            route.limit(turned)
            route.answers += [turned] * is_main
            route.restated(goal, turned)
            return
        moving = [part for part in side.args if route.moves(part)]
        if len(moving) == 1 and (
            found := route.undone(turned, moving[0], route.trials.is_negative)
        ):
            route.restated(goal, turned)
            settle(route, found[0], is_main, depth + 1)
            return
    for each in _next(route, goal):
        settle(route, each, is_main, depth + 1)


def _next(route: Route, goal: Relation) -> list[Relation]:
    name = route.name
    if (outline := route.outlined(goal)) != goal:
        return [outline]
    if parts := _by_the_inverse_of_kl(route, goal):
        return parts
    if (tighter := route.tightened(goal, partial(estimate, route), True)) is not None:
        return [tighter]
    for part in tree.walk(goal):
        if part.op in ("max", "min") and route.moves(part):
            return route.cases(goal, part)
    if is_fast(goal, name):
        return _without_exponentials(route, goal)
    if parts := _taken_apart(route, goal):
        return parts
    if (tighter := route.tightened(goal, partial(_power_of_a_sum, route), False)) is not None:
        return [tighter]
    if is_slow(goal, name):
        return [_in_one_logarithm(route, goal)]
    return in_powers(route, goal)


def _by_the_inverse_of_kl(route: Route, goal: Relation) -> list[Relation]:
    """Pinsker's inequality, which is the other choice, loses much where the chances are small."""
    level, divergence = goal.args
    if divergence.op != "kl" or any(map(route.moves, (level, divergence.args[0]))):
        return []
    if goal.op != "<=" or not route.choose("kl", (True, False)):
        return []
    enough = v >= u + tree.sqrt(2 * u * s) + 2 * s
    rule = s <= tree.call("kl", u, v), enough, u >= 0, s >= 0, v > 0, v < 1
    return route.by(goal, rule, s=level, u=divergence.args[0], v=divergence.args[1])[:1]


def _in_one_logarithm(route: Route, goal: Relation) -> Relation:
    """For a sum of logarithms of the unknown, each under a line in the logarithm of x itself."""
    own = log(raised(route.x, route.way))

    def change(part: Formula, above: bool) -> Relation | None:
        if part.op != "log" or part == own or not above:
            return None
        rate = elasticity(part, route.name, route.way)

        def claim(z: Formula) -> Relation:
            ratio = route.x / z if route.way > 0 else z / route.x
            return part <= tree.substitute(part, {route.name: z}) + rate * log(ratio)

        fact = route.at_pivot(claim, tree.ONE, True, route.beyond(tree.ONE))
        line = part <= tree.substitute(part, {route.name: tree.ONE}) + rate * own
        route.restated(line, fact)
        return line

    if (tighter := route.tightened(goal, change, into_logs=False)) is not None:
        return tighter
    excess = -gap(goal)
    slope, start = coefficient(excess, own), replaced(excess, own, tree.ZERO)
    if route.moves(slope) or route.moves(start):
        raise NoRoute
    return route.restated(goal, Relation(slope * own, goal.op, -start))


def _taken_apart(route: Route, goal: Relation) -> list[Relation]:
    """Plainer goals, if the route chooses to have them."""
    smaller, larger = goal.args
    moving = [term for term in tree.terms_of(smaller) if route.moves(term)]
    fixed = tree.add(*(term for term in tree.terms_of(smaller) if term not in moving))
    rule: Rule
    if cleared := _without_a_divisor(route, goal):
        return cleared
    if route.moves(larger):
        levels_off = moving and fixed != tree.ZERO and route.vanishes(tree.add(*moving), way=1)
        if levels_off and (factor := route.choose("middle", (None, *FACTORS))):
            rule = Relation(u, goal.op, v), u <= s, Relation(s, goal.op, v)
            return route.by(goal, rule, u=smaller, v=larger, s=factor * fixed)[:2]
        return []
    if len(moving) > 1 and (parts := _above_a_level(route, goal)):
        return parts
    is_window = not all(route.vanishes(term) or not is_slow(term, route.name) for term in moving)
    if len(moving) > 1 and route.choose("term by term", (is_window, not is_window)):
        return _term_by_term(route, goal)
    has_root = any(n.denominator == 2 and route.moves(base) for base, n in powers(smaller))
    if has_root and route.choose("squared", (False, True)):
        rule = Relation(u, goal.op, v), Relation(u**2, goal.op, v**2), v >= 0
        squares = route.by(goal, rule, u=smaller, v=larger)[0]
        return [route.restated(squares, on_sides(goal, lambda side: to_the(side, tree.TWO)))]
    return []


def _without_a_divisor(route: Route, goal: Relation) -> list[Relation]:
    """Multiplied through by a sum in the unknown, which loses nothing."""
    for side in goal.args:
        for base, count in powers(side):
            is_sum = count == -1 and base.op == "add" and not is_slow(base, route.name)
            if is_sum and route.choose("cleared", (True, False)):
                rule = Relation(u, goal.op, v), Relation(s * u, goal.op, s * v), s > 0
                scaled = route.by(goal, rule, u=goal.lhs, v=goal.rhs, s=base)[0]
                return [route.rewritten(scaled, product)]
    return []


def _above_a_level(route: Route, goal: Relation) -> list[Relation]:
    """A root that levels off needs its level, and halves what is left with the other terms."""
    smaller, room = goal.args
    for root in (t for t in smaller.args if t.op == "pow" and t.args[1] == tree.HALF):
        if route.vanishes(root) or not route.levels_off(root):
            continue
        terms = spread(root.args[0], route.name)
        fixed = [term for term in terms if term.degree == tree.ZERO and not route.moves(term.rest)]
        falling = [rest * route.x**degree for degree, rest in terms if (degree, rest) not in fixed]
        others = tree.add(*(term for term in smaller.args if term is not root))
        spare = c - tree.sqrt(b)
        rule = (
            Relation(tree.sqrt(s) + u, goal.op, c),
            v <= spare * (c + 3 * tree.sqrt(b)) / 4,
            Relation(u, goal.op, spare / 2),
            *(s <= b + v, s >= 0, b >= 0, spare > 0),
        )
        level = collected(tree.add(*(term.rest for term in fixed)))
        values = {"s": root.args[0], "u": others, "v": gathered(falling), "b": level}
        found = route.by(goal, rule, c=room, **values)
        route.by(found[2], (u <= u,), u=root.args[0])
        return found[:2]
    return []


def _term_by_term(route: Route, goal: Relation) -> list[Relation]:
    smaller, larger = goal.args
    terms = [term for term in smaller.args if route.moves(term) or route.moves(larger)]
    room = larger - tree.add(*(term for term in smaller.args if term not in terms))
    weights = [Fraction(1)] * len(terms)
    if not all(falling := [*map(route.vanishes, terms)]) and any(falling):
        weight = route.choose("weight", _WEIGHTS)
        weights = [weight if falls else Fraction(1) for falls in falling]
        # A term that creeps up needs what it starts from, so only the rest is shared.
        for place, term in enumerate(terms):
            if is_slow(term, route.name) and route.choose("start", (True, False)):
                start = route.named(tree.substitute(term, {route.name: tree.ONE}))
                terms[place], room = term - start, room - start
    return route.shared_out(goal, terms, room, weights)


def _without_exponentials(route: Route, goal: Relation) -> list[Relation]:
    smaller, larger = goal.args
    if smaller.op == "add":
        return _term_by_term(route, goal)
    if larger.op == "add" and route.moves(larger):
        moving = [product(-term) for term in larger.args if route.moves(term)]
        room = tree.add(*(term for term in larger.args if not route.moves(term)))
        if room == tree.ZERO:
            raise NoRoute
        return [route.restated(goal, Relation(smaller + tree.add(*moving), goal.op, room))]
    if smaller == tree.ZERO or larger == tree.ZERO:
        raise NoRoute
    rule = Relation(u, goal.op, v), Relation(log(u / v), goal.op, 0), u > 0, v > 0
    return route.by(goal, rule, u=smaller, v=larger)[:1]


def _power_of_a_sum(route: Route, part: Formula, above: bool) -> Relation | None:
    """A root of a sum is at most the sum of the roots. Otherwise the highest term stands in."""
    if not isinstance(part, Power) or is_slow(part, route.name) or is_multiplied_out(part):
        return None
    try:
        terms = spread(part.base, route.name)
    except NoRoute:
        return None
    trials, base, n = route.trials, part.base, part.exponent
    degrees = {term.degree for term in terms}
    if len(terms) == 1:
        return None
    if len(degrees) == 1:
        joined = tree.add(*(term.rest for term in terms)) * route.x ** terms[0].degree
        rises = not trials.is_negative(n)
        return route.carried(
            part, base, base <= joined if above == rises else joined <= base, rises
        )
    top = max(degrees, key=lambda degree: route.way * trials.typical(degree))
    lead = product(tree.add(*(rest for degree, rest in terms if degree == top)) * route.x**top)
    rest = tree.add(*(product(rest * route.x**degree) for degree, rest in terms if degree != top))
    rises = not trials.is_negative(n)
    is_upper = above == rises
    helps = trials.is_negative(rest) == is_upper
    is_root = isinstance(n, Number) and 0 < n.value < 1
    if above and is_root and not helps:
        rule = s**n <= u**n + v**n, s <= u + v, s >= 0, u >= 0, v >= 0
        return route.use(rule, s=base, u=lead, v=rest)
    factor = Fraction(1) if helps else route.choose("margin", FACTORS)
    fact = base <= factor * lead if is_upper else lead / factor <= base
    return route.carried(part, base, fact, rises)


def settle_logarithms(route: Route, goal: Relation) -> None:
    """Limits past which the logarithms that stand under roots or logarithms are large enough."""

    def visit(part: Formula, least: int | None) -> None:
        if part.op == "log" and route.moves(part):
            visit(part.args[0], 3)
            wanted = part.args[0] >= (least or 0)
            if least and not route.falls(part):
                unit = route.beyond(tree.ONE)
                for limit in (*[unit] * bool(route.trials.meet(unit).mean() > 0.5), wanted):
                    if not route.holds_within(wanted).all():
                        before = list(route.limits)
                        settle(route, limit)
                        if limit is not wanted and not route.holds_within(wanted).all():
                            route.limits = before
        elif route.moves(part):
            is_power = part.op == "pow" and part.args[1] != tree.ONE
            for inner in part.args:
                visit(inner, least or (1 if is_power else None))

    visit(goal, None)
