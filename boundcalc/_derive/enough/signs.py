"""The sign of a long formula, from the signs of its parts. Samples choose the split."""

from functools import partial

from boundcalc._derive.algebra import on_sides
from boundcalc._derive.enough.route import Route
from boundcalc._derive.trials import Trials
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation, log
from boundcalc._prove.products import product


def by_signs(route: Route, goal: Relation, trials: Trials) -> list[Relation] | None:
    """For a sign that the parts of a formula seem to share, the same of each part."""
    part, sign = goal.lhs, goal.op.replace("!=", ">")
    if goal.rhs != tree.ZERO or sign == "==":
        return None
    if "<" in sign:
        return [route.restated(goal, Relation(product(-part), tree.MIRRORED[sign], 0))]
    parts = _paired(part.args, trials) if part.op == "add" else [*part.args]
    letters = [tree.Variable(f"u_{place}") for place in range(len(parts))]
    values = {letter.name: each for letter, each in zip(letters, parts, strict=True)}
    if isinstance(part, Power):
        n = part.exponent if isinstance(part.exponent, Number) else letters[1]
        least = sign if isinstance(n, Number) and n.p > 0 else ">"
        claim, given = letters[0] ** n, [Relation(letters[0], least, 0)]
    elif part.op == "log":
        claim, given = log(letters[0]), [Relation(letters[0], sign, 1)]
    elif part.op in ("add", "mul") and len(parts) > 1:
        claim = tree.rebuild(part, letters)
        strict = parts if sign == ">" else []
        if strict and part.op == "add":
            positive = (term for term in parts if trials.meet(term > 0).all())
            strict = [min(positive, key=partial(_doubt, route), default=parts[0])]
        given = [Relation(z, ">" if values[z.name] in strict else ">=", 0) for z in letters]
    else:
        return None
    wanted = (on_sides(each, partial(tree.substitute, values=values)) for each in given)
    if not trials.meet(*wanted).all():
        return None
    return route.by(goal, (Relation(claim, goal.op, 0), *given), **values)


def _doubt(route: Route, term: Formula) -> tuple[bool, bool]:
    """How unlikely the term is to be shown positive."""
    return not route.trials.meet(term > 0).all(), route.moves(term)


def _paired(terms: tuple[Formula, ...], trials: Trials) -> list[Formula]:
    """With each negative term joined to a neighbour that outweighs it, the one before if it can."""
    groups: list[Formula] = []
    for term in sorted(terms, key=lambda each: each is terms[0] and tree.is_negated(each)):
        places = reversed(range(len(groups))) if not trials.meet(term >= 0).all() else ()
        place = next((at for at in places if trials.meet(groups[at] + term >= 0).all()), None)
        if place is None:
            groups.append(term)
        else:
            groups[place] += term
    return groups
