"""Steps that bring two bounds together."""

from dataclasses import replace

from boundcalc._derive.algebra import gap, is_equation, occurs, on_sides, replaced, restates
from boundcalc._derive.bound import Bound, advance, chance_of, merged, noting, read_value, setting
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.randomness import Sample
from boundcalc._derive.rules import Reduction, c, s, t, u, v
from boundcalc._derive.sentences import say, series, shown
from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._model import Variable
from boundcalc._prove.algebra import same
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError

_ANY_REAL = "(-inf, inf)"


def bound_term(bound: Bound, by: Bound) -> Bound:
    """Replace a term by the bound on it that `by` concludes, and prove that this is the safe way.

    The term is the left side of a conclusion of `by`, or failing that its right side. It is
    replaced in the requirements and the conclusions. The conditions of `by` are carried along.
    """
    after = replace(merged(bound, by), probability=_joint_chance(bound, by))
    lines = [*bound.required, *bound.concluded]
    required, concluded = list(bound.required), list(bound.concluded)
    # A requirement that is being replaced must not vouch for its own replacement.
    known = Setting(after.variables, [*after.assumed, *by.required])
    checks, terms = [], []
    for fact in by.concluded:
        found = [s for s in fact.args if tree.variables(s) and any(occurs(s, f) for f in lines)]
        if not found or fact.op == "!=":
            continue
        term = found[0]
        if by.probability is not None and any(occurs(term, line) for line in required):
            raise InputError("a requirement cannot rest on a bound that holds only by chance.")
        terms.append(term)
        for relations in (required, concluded):
            for place, line in enumerate(relations):
                if occurs(term, line):
                    relations[place] = _put(line, term, fact.rhs if term is fact.lhs else fact.lhs)
                    if not is_equation(fact):
                        checks.append(_monotone(known, line, fact, term, relations is concluded))
    if not terms:
        wanted = listed((clipped(shown(fact.lhs)) for fact in by.concluded), "or")
        raise InputError(
            f"the bound has no term {wanted}. Substitute first, so that the two agree."
            if wanted
            else "the second bound concludes nothing, so it bounds no term."
        )
    after = replace(after, required=(*required, *by.required), concluded=tuple(concluded))
    names = dict.fromkeys(step.premise.name for step in by.steps if step.premise)
    source = f"the bound from {listed(names)}" if names else "the bound above"
    return advance(bound, after, say("Replace {} by {}", series(terms), source), checks)


def _put(line: Relation, term: Formula, value: Formula) -> Relation:
    return on_sides(line, lambda side: replaced(side, term, value))


def _monotone(
    known: Setting, line: Relation, fact: Relation, term: Formula, is_conclusion: bool
) -> Check:
    """A conclusion must get weaker as the term moves to its bound, and a requirement stronger."""
    if is_equation(line):
        return Check(line, "an equation is not monotone", "unproved", reason="weaken it first")
    taken = {*known.variables, *(n for f in (line, *known.facts) for n in tree.variables(f))}
    pairs = [pair for pair in ("st", "uv", "xy") if taken.isdisjoint(pair)]
    names = pairs[0] if pairs else [tree.fresh_name(stem, taken) for stem in "st"]
    low, high = map(tree.Variable, names)
    here, there = (low, high) if tree.ordered_sides(fact)[1] is term else (high, low)
    name = tree.name_of(term)
    ranges = {
        here.name: Variable(here.name, range=known.variable(name).range if name else _ANY_REAL),
        there.name: Variable(there.name, range=_ANY_REAL),
    }
    general = Setting({**known.variables, **ranges}, known.facts).given(low <= high)

    def ordering(old: Relation, new: Relation) -> Relation:
        weak, strong = (new, old) if is_conclusion else (old, new)
        (weak_top, weak_bottom), (top, bottom) = map(tree.ordered_sides, (weak, strong))
        if weak_top == top:
            return weak_bottom <= bottom
        return top <= weak_top if weak_bottom == bottom else gap(strong) <= gap(weak)

    purpose = say("monotone in {}", term)
    claim = ordering(_put(line, term, here), _put(line, term, there))
    if _is_ordered(general, claim):
        return Check(claim, say("{}, for {}", purpose, low <= high), "proved")
    # Not monotone on the whole range, but perhaps between the term and its bound.
    moved = _put(line, term, fact.rhs if term is fact.lhs else fact.lhs)
    return known.given(fact).prove(ordering(line, moved), purpose)


def _is_ordered(known: Setting, goal: Relation) -> bool:
    """Sides that differ in one argument of a rising function are compared in that argument."""
    smaller, larger = goal.args
    pairs = zip(smaller.args, larger.args, strict=False)
    differing = [(one, two) for one, two in pairs if one != two]
    others = [part for part in smaller.args if part in larger.args]
    is_scaled = smaller.op == "mul" and all(isinstance(n, Number) and n.p > 0 for n in others)
    is_rising = is_scaled or smaller.op in ("add", "max", "min", "floor", "ceil")
    if not (is_rising and smaller.op == larger.op and len(differing) == 1):
        return bool(known.glance(goal))
    rest, values = [c] if others else [], {"u": differing[0][0], "v": differing[0][1]}
    values |= {"c": tree.rebuild(smaller, others)} if others else {}
    low, high = (tree.rebuild(smaller, [inner, *rest]) for inner in (u, v))
    reduction = Reduction(known)
    inner, *signs = reduction.by(goal, (low <= high, u <= v, *[c > 0] * is_scaled), **values)
    if reduction.faults or not all(map(known.glance, signs)):
        return bool(known.glance(goal))
    return _is_ordered(known, inner)


def union_bound(first: Bound, *others: Bound) -> Bound:
    """All the conclusions at once, under all the conditions. The chances of failure add up."""
    after = first
    for other in others:
        after = replace(
            merged(after, other),
            concluded=(*after.concluded, *other.concluded),
            probability=_joint_chance(after, other),
        )
    title = "Take the conclusions together" if after.probability is None else "Union bound"
    return advance(replace(first, concluded=()), after, title)


def union_over(bound: Bound, count: FormulaLike) -> Bound:
    """The conclusion for each of `count` cases at once, given that it holds for any one of them."""
    size, known = read_value(bound, count), setting(bound)
    if bound.probability is None:
        raise InputError("a union bound needs a conclusion that holds with some probability.")
    after = replace(bound, probability=1 - size * known.tidy(1 - bound.probability))
    check = known.prove(size >= 1, "there is a case")
    sample = Sample(bound, bound)
    checks = [check, *sample.in_a_parameter(size)]
    after = advance(bound, after, say("Union bound over {} cases", size), checks)
    return noting(after, fixed=sample.taken_as_fixed([size]))


def _joint_chance(first: Bound, second: Bound) -> Formula | None:
    if first.probability is None or second.probability is None:
        return first.probability or second.probability
    return first.probability + second.probability - 1


def either(first: Bound, second: Bound) -> Bound:
    """One conclusion by whichever of two routes asks less: m < A or m < B gives m < max(A, B)."""
    concluded = all(any(restates(f, g) for f in second.concluded) for g in first.concluded)
    if not (concluded and first.concluded and same(chance_of(first), chance_of(second))):
        raise InputError("the two bounds do not conclude the same. Weaken one first.")
    if len(first.required) != 1 or len(second.required) != 1:
        raise InputError("each bound must have one requirement, on the same variable.")
    (one,), (two,) = first.required, second.required
    if one.lhs != two.lhs or one.op[0] != two.op[0] or is_equation(one):
        raise InputError(f"both requirements must bound {shown(one.lhs)}, from the same side.")
    extreme = tree.call("max" if one.op[0] == "<" else "min", s, t)
    joined = Relation(u, two.op if "=" in one.op else one.op, extreme)
    rule = Relation(u, two.op, t), joined, tree.opposite(Relation(u, one.op, s))
    reduction = Reduction(setting(first))
    easier, *_ = reduction.by(two, rule, u=one.lhs, s=one.rhs, t=two.rhs)
    after = replace(merged(first, second), required=(easier,))
    return advance(first, after, "Take whichever requirement is easier to meet", reduction.faults)
