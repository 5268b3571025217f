"""The moves that take a goal towards plain limits on the unknown."""

from fractions import Fraction
from functools import partial

from boundcalc._derive.algebra import on_sides
from boundcalc._derive.enough.estimates import estimate
from boundcalc._derive.enough.growth import (
    NoRoute,
    is_fast,
    is_multiplied_out,
    is_slow,
    opened,
    spread,
    to_the,
)
from boundcalc._derive.enough.powers import FACTORS, in_powers
from boundcalc._derive.enough.route import Route
from boundcalc._derive.rules import Rule, s, u, v
from boundcalc._derive.trials import Trials
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, log
from boundcalc._prove.products import powers, product
from boundcalc._prove.tidy import size

_DEEPEST, _LONGEST = 40, 600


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
    return in_powers(route, goal)


def _taken_apart(route: Route, goal: Relation) -> list[Relation]:
    """Plainer goals, if the route chooses to have them."""
    smaller, larger = goal.args
    moving = [term for term in tree.terms_of(smaller) if route.moves(term)]
    fixed = tree.add(*(term for term in tree.terms_of(smaller) if term not in moving))
    rule: Rule
    if route.moves(larger):
        levels_off = moving and fixed != tree.ZERO and route.vanishes(tree.add(*moving), way=1)
        if levels_off and (factor := route.choose("middle", (None, *FACTORS))):
            rule = Relation(u, goal.op, v), u <= s, Relation(s, goal.op, v)
            return route.by(goal, rule, u=smaller, v=larger, s=factor * fixed)[:2]
        return []
    if len(moving) > 1 and route.choose("term by term", (False, True)):
        return _term_by_term(route, goal)
    has_root = any(n.denominator == 2 and route.moves(base) for base, n in powers(smaller))
    if has_root and route.choose("squared", (False, True)):
        rule = Relation(u, goal.op, v), Relation(u**2, goal.op, v**2), v >= 0
        squares = route.by(goal, rule, u=smaller, v=larger)[0]
        return [route.restated(squares, on_sides(goal, lambda side: to_the(side, tree.TWO)))]
    return []


def _term_by_term(route: Route, goal: Relation) -> list[Relation]:
    smaller, larger = goal.args
    terms = [term for term in smaller.args if route.moves(term) or route.moves(larger)]
    room = larger - tree.add(*(term for term in smaller.args if term not in terms))
    return route.shared_out(goal, terms, room)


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


def by_signs(route: Route, goal: Relation, trials: Trials) -> list[Relation] | None:
    """For a sign that the parts of a formula seem to share, the same of each part."""
    part, sign = goal.lhs, goal.op.replace("!=", ">")
    if goal.rhs != tree.ZERO or sign == "==":
        return None
    if "<" in sign:
        return [route.restated(goal, Relation(product(-part), tree.MIRRORED[sign], 0))]
    letters = [tree.Variable(f"u_{place}") for place in range(len(part.args))]
    values = {letter.name: each for letter, each in zip(letters, part.args, strict=True)}
    if isinstance(part, Power):
        n = part.exponent if isinstance(part.exponent, Number) else letters[1]
        least = sign if isinstance(n, Number) and n.p > 0 else ">"
        claim, given = letters[0] ** n, [Relation(letters[0], least, 0)]
    elif part.op == "log":
        claim, given = log(letters[0]), [Relation(letters[0], sign, 1)]
    elif part.op in ("add", "mul"):
        claim = tree.rebuild(part, letters)
        strict = [*part.args] if sign == ">" else []
        if strict and part.op == "add":
            positive = (term for term in part.args if trials.meet(term > 0).all())
            strict = [min(positive, key=route.moves, default=part.args[0])]
        given = [Relation(z, ">" if values[z.name] in strict else ">=", 0) for z in letters]
    else:
        return None
    if not trials.meet(
        *(on_sides(each, partial(tree.substitute, values=values)) for each in given)
    ).all():
        return None
    return route.by(goal, (Relation(claim, goal.op, 0), *given), **values)


def settle_logarithms(route: Route, goal: Relation) -> None:
    """Limits past which the logarithms that stand under roots or logarithms are large enough."""

    def visit(part: Formula, least: int | None) -> None:
        if part.op == "log" and route.moves(part):
            visit(part.args[0], 3)
            further = tree.substitute(part, {route.name: route.x * Fraction(2) ** route.way})
            wanted = part.args[0] >= (least or 0)
            if least and not route.trials.is_negative(further - part):
                for limit in (route.beyond(tree.ONE), wanted):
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
