"""Elementary bounds on the parts of a condition. Each is a rule, so is proved before it counts."""

from boundcalc._derive.enough.growth import is_raised
from boundcalc._derive.enough.names import WORTH_A_NAME
from boundcalc._derive.enough.route import Route
from boundcalc._derive.rules import Rule, c, u, v
from boundcalc._formula import tree
from boundcalc._formula.tree import E, Formula, Power, Relation, call, exp, log
from boundcalc._prove.algebra import Algebra
from boundcalc._prove.products import collected
from boundcalc._prove.tidy import size

_MOSTLY, _WORTH_EXPANDING = 0.9, 0.8
_SUM, _TAIL = call("binomial_sum", u, v), call("binomial_cdf", u, v, c)
_COUNTS = tree.whole(u), tree.whole(v)
_COIN = u >= 0, v >= 1, c > 0, c < 1, *_COUNTS
_ABOVE: dict[str, list[Rule]] = {
    "abs": [(call("abs", u) <= call("max", u, -u),)],
    "floor": [(call("floor", u) <= u,)],
    "ceil": [(call("ceil", u) <= u + 1,)],
    "erfc": [(call("erfc", u) <= exp(-(u**2)), u >= 0)],
    "Phi": [(call("Phi", u) <= exp(-(u**2) / 2) / 2, u <= 0)],
    "binomial": [(call("binomial", u, v) <= (E * u / v) ** v, u >= v, v >= 1)],
    "binomial_sum": [
        (Relation(_SUM, "<=", (E * u / v) ** v), u >= v, v >= 1, *_COUNTS),
        (Relation(_SUM, "<=", (E * (u + v) / v) ** v), u >= 0, v >= 1, *_COUNTS),
    ],
    "binomial_cdf": [
        (Relation(_TAIL, "<=", exp(-((v * c - u) ** 2 / (2 * variance)))), u < v * c, *_COIN)
        for variance in (v * c, v - u, v / 4)
    ],
    "kl_inv": [
        (call("kl_inv", u, v) <= u + rise, u >= 0, u <= 1, v >= 0)
        for rise in (tree.sqrt(v / 2), tree.sqrt(2 * u * v) + 2 * v)
    ],
}
_BELOW: dict[str, list[Rule]] = {
    "floor": [(u - 1 <= call("floor", u),)],
    "ceil": [(u <= call("ceil", u),)],
    "erf": [(1 - exp(-(u**2)) <= call("erf", u), u >= 0)],
    "Phi": [(1 - exp(-(u**2) / 2) / 2 <= call("Phi", u), u >= 0)],
    "binomial_sum": [(Relation(1, "<=", _SUM), u >= 0, v >= 0, *_COUNTS)],
    "binomial_cdf": [
        (1 - exp(-((u + 1 - v * c) ** 2 / (2 * variance))) <= _TAIL, u + 1 > v * c, *_COIN)
        for variance in (u + 1, v / 4)
    ],
    "factorial": [((u / E) ** u <= call("factorial", u), u >= 1)],
    "kl": [(2 * (v - u) ** 2 <= call("kl", u, v), u >= 0, u <= 1, v > 0, v < 1)],
}


_Instance = tuple[Rule | None, dict[str, Formula]]


def estimate(route: Route, part: Formula, above: bool) -> Relation | None:
    """The fact that the part is at most (or, not `above`, at least) something plainer."""
    if not route.moves(part):
        return None
    for propose in (*_FROM_EITHER_SIDE, *_FROM_ABOVE * above):
        rule, values = propose(route, part, above) or (None, {})
        if rule:
            fact = route.use(rule, **values)
            bound = tree.transform(fact.args[above], _cancelled)
            plain = part <= bound if above else bound <= part
            route.restated(plain, fact)
            return plain
    return None


def _cancelled(part: Formula) -> Formula:
    if part.op != "add":
        return part
    plain, expanded = collected(part), Algebra().expanded(part)
    return expanded if size(expanded) < _WORTH_EXPANDING * size(plain) else plain


def _of_a_function(route: Route, part: Formula, above: bool) -> _Instance | None:
    if rules := (_ABOVE if above else _BELOW).get(part.op):
        return route.choose(part.op, rules), dict(zip("uvc", part.args, strict=False))
    return None


def _of_an_extreme(route: Route, part: Formula, above: bool) -> _Instance | None:
    """A min is at most any entry. A max is at most the entry that is seen to be its largest."""
    if part.op not in ("min", "max"):
        return None
    values = {f"u_{place}": each for place, each in enumerate(part.args)}
    letters = [*map(tree.Variable, values)]
    whole, sign = call(part.op, *letters), "<=" if above else ">="
    if (part.op == "min") == above:
        wins = {z: route.trials.meet(Relation(values[z.name], sign, part)).sum() for z in letters}
        entry = route.choose("entry", sorted(letters, key=lambda z: -wins[z]))
        return (whole <= entry if above else entry <= whole,), values
    for entry in letters:
        if route.trials.meet(Relation(part, sign, values[entry.name])).mean() >= _MOSTLY:
            others = (Relation(z, sign, entry) for z in letters if z != entry)
            rule = whole <= entry if above else entry <= whole, *others
            return route.choose("largest", (rule, None)), values
    return None


def _to_first_order(route: Route, part: Formula, above: bool) -> _Instance | None:
    """For exp(u) where u tends to 0, and for log(u) where it tends to 1."""
    rules: list[Rule]
    if part.op == "exp" and route.vanishes(part.args[0]):
        parabola, chord = (exp(u) <= 1 + u + u**2, u <= 1), (exp(u) <= 1 + 2 * u, u >= 0, u <= 1)
        rules = [parabola, chord] if above else [(1 + u <= exp(u),)]
    elif part.op == "log" and route.vanishes(part):
        rules = [(log(u) <= u - 1 if above else 1 - 1 / u <= log(u), u > 0)]
    else:
        return None
    is_small = abs(route.trials.typical(part if part.op == "log" else part.args[0])) < 1
    options = [*rules, None] if is_small else [None, *rules]
    return route.choose(part.op, options), {"u": part.args[0]}


def _by_its_limit(route: Route, part: Formula, above: bool) -> _Instance | None:
    """For a logarithm that levels off. That it keeps to one side is left to the prover."""
    if part.op != "log" or route.falls(part) == above or not route.levels_off(part):
        return None
    if (end := route.far_value(part)) is None:
        return None
    return (u <= v, u <= v), {"u": part, "v": end} if above else {"u": end, "v": part}


def _of_a_decay(route: Route, part: Formula, above: bool) -> _Instance | None:
    if not isinstance(part, Power) or route.moves(part.base):
        return None
    if tree.ONE not in tree.terms_of(part.base):
        return None
    rule = (1 - u) ** v <= exp(-u * v), u < 1, v >= 0
    return route.choose("decay", (None, rule)), {"u": collected(1 - part.base), "v": part.exponent}


def _without_minuses(route: Route, part: Formula, above: bool) -> _Instance | None:
    """Constants that are taken from a sum, and are small beside it, only make signs harder."""
    trials, terms = route.trials, part.args if part.op == "add" else ()
    minuses = [term for term in terms if not route.moves(term) and trials.meet(term <= 0).all()]
    kept = tree.add(*(term for term in terms if term not in minuses))
    if not minuses or trials.meet(kept <= 2 * part).mean() < _MOSTLY:
        return None
    rule = u + v <= u, v <= 0
    options = (rule, None) if size(part) < WORTH_A_NAME else (rule,)
    return route.choose("minuses", options), {"u": kept, "v": tree.add(*minuses)}


def _of_a_power_and_a_constant(route: Route, part: Formula, above: bool) -> _Instance | None:
    """In a logarithm, from which the exponent can then come out."""
    terms = tree.terms_of(part.args[0]) if part.op == "log" else ()
    moving = [term for term in terms if route.moves(term)]
    if not len(terms) > len(moving) == 1:
        return None
    if not any(map(is_raised, tree.factors_of(moving[0]))):
        return None
    rest = tree.add(*(term for term in terms if term not in moving))
    return (log(u + v) <= log(u) + log(1 + v), u >= 1, v >= 0), {"u": moving[0], "v": rest}


_FROM_EITHER_SIDE = _of_a_function, _of_an_extreme, _to_first_order, _by_its_limit
_FROM_ABOVE = _of_a_decay, _without_minuses, _of_a_power_and_a_constant
