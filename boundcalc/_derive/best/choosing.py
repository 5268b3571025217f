"""Proves what a choice of the parameter gives, and that no other does better."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from boundcalc._derive.algebra import gap, is_constant, on_sides
from boundcalc._derive.best.landscape import Landscape
from boundcalc._derive.forms import in_short, shortest
from boundcalc._derive.proving import Check
from boundcalc._derive.rules import Reduction, c, needs_of, s, u, v, with_needs
from boundcalc._derive.sentences import say, shown
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation, log
from boundcalc._numeric import sign_of
from boundcalc._prove.tidy import needs, size
from boundcalc.errors import UndecidedError, UndefinedError

_TOLERANCE, ROUNDED = Fraction(1, 10**6), "by one part in a million"
_Y = tree.Variable("y_chosen")
_MOST_CHOICES = 4
_SECONDS_FOR_A_STEP = 3.0


class Choice(NamedTuple):
    """Where the provisos hold, `value` is allowed, and gives `bound` or better.

    `best` is the proof that no value does better than `bound`, if there is one.
    """

    value: Formula
    bound: Formula
    provisos: tuple[Relation, ...]
    best: Check | None = None


def choose(land: Landscape) -> Choice | None:
    """The best choice that is proved, or failing that a good one."""
    is_whole = land.known.variable(land.name).whole
    exact = land.exact_choices()[:_MOST_CHOICES]
    unproved = None
    for value in () if is_whole else exact:
        if choice := _allowed(land, value, *land.regime(value)):
            if check := no_better(land, choice):
                return choice._replace(best=check)
            unproved = unproved or (choice if check.status == "unproved" else None)
    if unproved:
        return unproved
    for value in (exact if is_whole else []) + land.simple_choices()[:_MOST_CHOICES]:
        if choice := _allowed(land, tree.call("ceil", value) if is_whole else value):
            return _enveloped(land, choice)
    return None


def _allowed(land: Landscape, value: Formula, *regime: Relation) -> Choice | None:
    """The choice, with the provisos under which it is in range and the objective has a value."""
    others = [fact for fact in land.known.facts if land.name not in fact.names]
    known = replace(land.known, facts=others, seconds=_SECONDS_FOR_A_STEP)
    is_allowed = np.isfinite(land.heights(land.trials(value)))

    def wanted(value: Formula) -> list[Relation]:
        placed = [on_sides(fact, partial(land.at, value=value)) for fact in land.constraints]
        return needs_of(value) + with_needs(placed, needs(land.at(land.objective, value)))

    real = value.args[0] if value.op == "ceil" else value
    needed = wanted(value) if real is value else [real > 0, *needs_of(real)]
    open_ = [need for need in needed if not land.trials.meet(need).all()]
    strict = [Relation(f.lhs, ">", 0) if f.op == ">=" and f.rhs == tree.ZERO else f for f in open_]
    plain = known.algebra(*open_).conditions(strict)
    plain = [each for each in plain if land.trials.meet(each)[is_allowed].mean() > 0.9]
    value = shortest(known.given(*plain), value)
    own = [on_sides(f, partial(shortest, known.given(*plain))) for f in open_]
    provisos = [*regime, *min(plain, own, key=lambda relations: sum(map(size, relations)))]
    for need in wanted(value):
        if not known.given(*provisos).prove(need, ""):
            if is_constant(need):
                return None
            provisos.append(on_sides(need, known.given(*provisos).tidy))
    if not land.trials.bear_out(*others, *provisos):
        return None
    bound = shortest(known.given(*provisos), land.at(land.objective, value))
    return Choice(value, bound, in_short(known, provisos))


def no_better(land: Landscape, choice: Choice) -> Check:
    """That no allowed value does better, shown inside the objective's rising and falling layers."""
    known = replace(land.known.given(*choice.provisos), seconds=_SECONDS_FOR_A_STEP)
    purpose = say("no {} does better", land.x)
    for turn in (land.x - _Y, _Y * log(land.x / _Y), None):
        reduction = Reduction(known)
        fact = _lifted(land, reduction, land.objective, land.sign, choice.value, turn)
        if fact is None:
            continue
        checks = (known.prove(leaf, purpose) for leaf in reduction.leaves(fact))
        fault = next((check for check in checks if not check), None)
        if fault is None and not (faults := reduction.faults):
            return Check(_ordered(choice.bound, land.objective, land.sign), purpose, "proved")
    return faults[0] if fault is None else fault


def _ordered(best: Formula, other: Formula, sign: int) -> Relation:
    return Relation(other, "<=", best) if sign > 0 else Relation(best, "<=", other)


def _lifted(
    land: Landscape,
    reduction: Reduction,
    part: Formula,
    sign: int,
    value: Formula,
    turn: Formula | None,
) -> Relation | None:
    goal = _ordered(land.at(part, value), part, sign)
    if (found := land.inside(part)) is None:
        return goal if turn is None else _by_tangents(land, reduction, part, sign, value, turn)
    inner, rises = found
    fact = _lifted(land, reduction, inner, sign if rises else -sign, value, turn)
    if fact is None:
        return None
    if inner in part.args:
        reduction.restated(goal, reduction.carried(part, inner, fact, rises))
    else:
        rule = u <= v, log(u) <= log(v), u > 0, v > 0
        reduction.restated(reduction.by(goal, rule, u=goal.lhs, v=goal.rhs)[0], fact)
    return goal


def _by_tangents(
    land: Landscape, reduction: Reduction, core: Formula, sign: int, value: Formula, turn: Formula
) -> Relation | None:
    """Each term lies on one side of its tangent, in x or in log x, and the slopes add up to 0."""
    algebra, facts, slopes = reduction.known.algebra(core), [], []
    trials = land.trials.only(np.isfinite(land.heights(land.trials(value))))
    trials = trials.having(_Y.name, trials(value))
    places = {land.name: trials(value) * np.array([[0.01], [0.5], [0.9], [1.1], [2], [100]])}
    for term in land.terms(core):
        if (slope := algebra.derivative(term, land.name)) is None:
            return None
        slopes.append(land.at(slope, value))
        tangent = _ordered(land.at(term, _Y) + land.at(slope, _Y) * turn, term, sign)
        is_wrong = trials.meet(tree.opposite(tangent), *land.constraints, more=places)
        if is_wrong.mean() > 0.1:
            return None
        facts.append(_for_any(land, reduction, tangent, {_Y.name: value}))
    total, goal = reduction.added(facts), _ordered(land.at(core, value), core, sign)
    rule = u <= v, u + s * c <= v, tree.equal(s, 0)
    change = -sign * tree.substitute(turn, {_Y.name: value})
    premise, *_ = reduction.by(goal, rule, u=goal.lhs, v=goal.rhs, s=tree.add(*slopes), c=change)
    reduction.restated(premise, total)
    return goal


def _for_any(
    land: Landscape, reduction: Reduction, claim: Relation, values: dict[str, Formula]
) -> Relation:
    """A claim about these values, as an instance of the same about any that are allowed."""
    letters = [tree.Variable(name) for name in values]
    given = [
        link
        for fact in reduction.known.hypotheses(claim, land.x)[0]
        for link in tree.relations(fact)
    ]
    given += [
        on_sides(f, partial(land.at, value=each))
        for f in given
        if land.name in f.names
        for each in letters
    ]
    own = [fact for fact in given if fact.names & {*values} or fact.names <= claim.names]
    own = [fact for fact in own if not (fact.names <= {*values} and fact.op == "==")]
    return reduction.use((claim, *dict.fromkeys(own)), **values)


def _enveloped(land: Landscape, choice: Choice) -> Choice:
    """A bound without the min, the max or the ceiling: each term is taken where it is worst."""
    value = choice.value
    if value.op not in ("min", "max", "ceil"):
        return choice
    others = [fact for fact in land.known.facts if land.name not in fact.names]
    known = replace(land.known, facts=[*others, *choice.provisos], seconds=_SECONDS_FOR_A_STEP)
    real = replace(known.variable(land.name), whole=False, range="(0, inf)")
    reduction = Reduction(replace(known, variables={**known.variables, land.name: real}))
    letters = [tree.Variable(f"{_Y.name}_{place}") for place in range(len(value.args))]
    values = {letter.name: each for letter, each in zip(letters, value.args, strict=True)}
    trials = land.trials.only(land.trials.meet(*choice.provisos))
    for name, each in values.items():
        trials = trials.having(name, trials(each))
    facts = []
    for term in land.terms(land.objective):
        taken = land.at(term, tree.rebuild(value, letters))
        options = [land.at(term, place) for place in (*letters, letters[0] + 1)]
        claims = [_ordered(taken, each, land.sign) for each in (*options, options[0] + options[1])]
        if not (true := [claim for claim in claims if trials.meet(claim).all()]):
            return choice
        whole = np.abs(trials(land.at(land.objective, value)))
        closest = min(true, key=lambda claim: np.nanmax(trials(gap(claim)) / whole))
        facts.append(_for_any(land, reduction, closest, values))
    total = reduction.added(facts)
    bound = total.args[land.sign < 0]
    goal = _ordered(land.at(land.objective, value), bound, land.sign)
    reduction.restated(goal, total)
    if not all(known.prove(leaf, "") for leaf in reduction.leaves(goal)) or reduction.faults:
        return choice
    return choice._replace(bound=shortest(known, bound))


def rounded(land: Landscape, figures: int) -> Choice:
    """For an objective with no other letter: a number that is best to one part in a million."""
    found = float(land.peak[0])
    simple = Number(Fraction(found).limit_denominator(100))
    purpose, sign = say("no {} does better", land.x), "<=" if land.sign > 0 else ">="
    value = Number(Fraction(f"{found:.{figures - 1}e}"))
    is_simple = np.isclose(float(simple.value), found, rtol=1e-6, atol=1e-12)
    for place in (*[simple] * bool(is_simple), value):
        if not _has_a_value(land.at(land.objective, place)):
            raise UndecidedError(
                f"the formula improves towards {land.name} = {shown(place)}, where it has no "
                f"value. Keep {land.name} to one side of that."
            )
    if is_simple:
        bound = land.known.tidy(land.at(land.objective, simple))
        if check := land.known.prove(Relation(land.objective, sign, bound), purpose):
            return Choice(simple, bound, (), check)
    bound = land.at(land.objective, value)
    bound = land.known.tidy(bound) if value.q == 1 else bound
    near = (1 + land.sign * _TOLERANCE * (-1 if land.trials.is_negative(bound) else 1)) * bound
    check = land.known.prove(Relation(land.objective, sign, near), say("{} {}", purpose, ROUNDED))
    return Choice(value, bound, (), check)


def _has_a_value(number: Formula) -> bool:
    try:
        sign_of(number)
    except UndefinedError:
        return False
    return True
