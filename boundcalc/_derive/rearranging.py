"""Steps that solve a requirement for a sample size."""

from collections.abc import Iterable
from dataclasses import replace

from boundcalc._derive.algebra import coefficient, is_equation, is_variable_power, links, replaced
from boundcalc._derive.bound import Bound, advance, chance_of, read_value, setting
from boundcalc._derive.implication import weaken
from boundcalc._derive.logarithms import Expander
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.rules import Reduction, a, b, c, s, x
from boundcalc._derive.sentences import say, shown
from boundcalc._derive.substitution import known_name
from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike
from boundcalc._formula.tree import Call, E, Formula, Relation, log
from boundcalc._model.letters import LETTERS
from boundcalc._prove.algebra import same
from boundcalc._prove.tidy import tidy
from boundcalc._words import clipped
from boundcalc.errors import InputError

_WHY_A_SIGN = {
    "mul": "both sides are divided by it",
    "pow": "both sides are raised to a power",
    "exp": "its logarithm is taken",
    "log": "its logarithm is taken",
}


def at_confidence(bound: Bound) -> Bound:
    """Require the chance of failure to be at most delta."""
    delta = tree.Variable(LETTERS.failure)
    requires = [*bound.required, delta >= setting(bound).tidy(1 - chance_of(bound))]
    title = say("Ask that the chance of failure be at most {}", delta)
    return weaken(bound, requires=requires, chance=1 - delta, title=title)


def sample_size(bound: Bound, name: str = "m") -> Bound:
    """Solve a requirement such as delta >= A*exp(-c*m) for m, with every sign proved.

    A probability that depends on m is first required to be at least 1 - delta. If m also occurs
    outside the exponential, as in a growth function, the bound says that it is not solved, and
    `linearise` can finish it. Assumptions that bound m from below join it in a max.
    """
    unknown = tree.Variable(known_name(bound, name))
    if unknown.name in chance_of(bound).names:
        bound = at_confidence(bound)
    open_lines = [
        line
        for line in bound.required
        if unknown.name in line.names and line.lhs != unknown and not is_equation(line)
    ]
    if not open_lines:
        if any(f.lhs == unknown and setting(bound).moves(f.rhs, name) for f in bound.required):
            raise InputError(f"{name} is not solved for: both sides depend on it. Try linearise.")
        raise InputError(f"no requirement is left to solve for {unknown.name}.")
    known = Setting(bound.variables, [f for f in setting(bound).facts if f not in open_lines])
    checks: list[Check] = []
    solved = {line: _isolated(line, unknown, known, checks) for line in open_lines}
    after = replace(bound, required=tuple(solved.get(line, line) for line in bound.required))
    is_solved = not any(known.moves(line.rhs, unknown.name) for line in solved.values())
    title = "Solve for {}" if is_solved else "Rearrange for {}, which is not solved for yet"
    return advance(bound, _with_floors_joined(after, unknown), say(title, unknown), checks)


def _isolated(
    line: Relation, unknown: tree.Variable, known: Setting, checks: list[Check]
) -> Relation:
    """Undoes the operations around one occurrence of the unknown, outermost first."""

    def carrier(parts: Iterable[Formula]) -> Formula:
        """The part to follow: one with the unknown in an exponential, or else outside any call."""

        def rank(part: Formula) -> tuple[bool, bool]:
            inner = [each for each in tree.walk(part) if unknown.name in each.names]
            in_call = any(isinstance(each, Call | tree.Applied) for each in inner)
            return any(each.op == "exp" for each in inner), not in_call

        return max((part for part in parts if unknown.name in part.names), key=rank)

    reduction = Reduction(known)
    if carrier(tree.ordered_sides(line)) is not line.lhs:
        line = Relation(line.rhs, tree.MIRRORED[line.op], line.lhs)
    while (side := line.lhs) != unknown:
        found = reduction.undone(line, carrier(side.args), lambda f: bool(known.glance(f < 0)))
        if found is None:
            raise InputError(
                f"cannot get {unknown.name} out of {clipped(shown(side))}. Bound that term first."
            )
        line, *signs = found
        line = Relation(line.lhs, line.op, known.tidy(line.rhs))
        for sign in signs:
            sign = Relation(known.tidy(sign.lhs), sign.op, sign.rhs)
            checks.append(known.prove(sign, _WHY_A_SIGN.get(side.op, "it has a value")))
    checks += reduction.faults
    return line


def _with_floors_joined(bound: Bound, unknown: tree.Variable) -> Bound:
    def is_floor(line: Relation) -> bool:
        return line.lhs == unknown and line.op == ">=" and unknown.name not in line.rhs.names

    if not any(map(is_floor, bound.required)):
        return bound
    floors = [
        link.rhs for f in (*bound.required, *bound.assumed) if is_floor(f) for link in links(f)
    ]
    return replace(
        bound,
        assumed=tuple(line for line in bound.assumed if not is_floor(line)),
        required=(
            *(line for line in bound.required if not is_floor(line)),
            unknown >= tree.call("max", *floors),
        ),
    )


def linearise(bound: Bound, name: str = "m", *, factor: FormulaLike = 2) -> Bound:
    """Replace m >= a*log(s*m) + b by m >= c*(a*log(c*a*s/(e*(c - 1))) + b), where c is `factor`.

    Any c > 1 will do, as the logarithm lies under the tangent line of slope (1 - 1/c)/a.
    """
    unknown, times = tree.Variable(known_name(bound, name)), read_value(bound, factor)
    implicit = [
        line
        for line in bound.required
        if line.lhs == unknown and line.op[0] == ">" and unknown.name in line.rhs.names
    ]
    if not implicit:
        raise InputError(f"no requirement has the form {name} >= a*log({name}) + b.")
    line = implicit[0]
    known = setting(bound, without=line)
    expander, reduction = Expander(known, is_variable_power), Reduction(known)
    tangent = c * (a * log(c / (E * (c - 1)) * a * s) + b)
    signs = {
        c > 1: "the factor",
        a > 0: "the coefficient of the logarithm",
        s > 0: say("the coefficient of {} in the logarithm", unknown),
    }
    rule = Relation(x, line.op, a * log(s * x) + b), Relation(x, line.op, tangent), *signs, x > 0
    checks: list[Check] = []
    entries = []
    for link in links(line):
        if unknown.name in link.rhs.names:
            goal = Relation(unknown, line.op, expander.everywhere(link.rhs))
            values = _coefficients(goal.rhs, unknown, known)
            link, *needs = reduction.by(goal, rule, x=unknown, c=times, **values)
            purposes = [*signs.values(), *["it has a value"] * len(needs)]
            checks += map(known.prove, needs, purposes)
        entries.append(link.rhs)
    explicit = Relation(unknown, line.op, tree.call("max", *entries))
    after = replace(bound, required=tuple(explicit if f is line else f for f in bound.required))
    title = say("Bound {} by a tangent line, with factor {}", log(unknown), times)
    return advance(bound, after, title, [*expander.checks, *checks, *reduction.faults])


def _coefficients(right: Formula, unknown: tree.Variable, known: Setting) -> dict[str, Formula]:
    """a, s and b, free of the unknown x, such that the formula is exactly a*log(s*x) + b."""
    for part in (p for p in tree.walk(right) if p.op == "log" and unknown.name in p.names):
        found = {
            "a": coefficient(right, part),
            "s": tidy(tree.substitute(part.args[0], {unknown.name: tree.ONE})),
            "b": tidy(replaced(right, part, tree.ZERO), widen=True),
        }
        is_free = not any(known.moves(value, unknown.name) for value in found.values())
        if is_free and same(right, found["a"] * log(found["s"] * unknown) + found["b"]):
            return found
    raise InputError(
        f"{clipped(shown(right))} is not a*log(s*{unknown.name}) + b. Bound the other terms in "
        f"{unknown.name} first."
    )
