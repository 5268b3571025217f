"""Steps that bring two bounds together."""

from dataclasses import replace

import sympy
from sympy import S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most, gap, is_equation, occurs, replaced
from boundcalc._derive.bound import Bound, advance, chance_of, merged, read_value, setting, shown
from boundcalc._derive.proving import Check, Setting, fresh_name
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula
from boundcalc._model import Variable
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError

_ANY_REAL = "(-inf, inf)"


def bound_term(bound: Bound, by: Bound) -> Bound:
    """Replace a term by the bound on it that `by` concludes, and prove that this is the safe way.

    The term is the left side of a conclusion of `by`, or failing that its right side. It is
    replaced in the requirements and the conclusions. The conditions of `by` are carried along.
    """
    after = replace(merged(bound, by), chance=_joint_chance(bound, by))
    lines = [*bound.requires, *bound.concludes]
    requires, concludes = list(bound.requires), list(bound.concludes)
    checks, terms = [], []
    for fact in by.concludes:
        sides = tree.arguments_of(fact)
        found = [s for s in sides if tree.variables(s) and any(occurs(s, f) for f in lines)]
        if not found or fact.rel_op == "!=":
            continue
        term, value = sides if found[0] is sides[0] else sides[::-1]
        if by.chance is not None and any(occurs(term, f) for f in requires):
            raise InputError("a requirement cannot rest on a bound that holds only by chance.")
        terms.append(clipped(shown(term)))
        # A requirement that is being replaced must not vouch for its own replacement.
        known = Setting(after.variables, [*after.assumes, *by.requires])
        for formulas, is_conclusion in ((requires, False), (concludes, True)):
            for place, line in enumerate(formulas):
                if occurs(term, line):
                    formulas[place] = replaced(line, term, value)
                    if not is_equation(fact):
                        checks.append(_monotone(known, line, fact, term, is_conclusion))
    if not terms:
        wanted = listed((clipped(shown(fact.lhs)) for fact in by.concludes), "or")
        raise InputError(
            f"the bound has no term {wanted}. Substitute first, so that the two agree."
            if wanted
            else "the second bound concludes nothing, so it bounds no term."
        )
    after = replace(after, requires=(*requires, *by.requires), concludes=tuple(concludes))
    return advance(bound, after, f"Replace {listed(terms)} by {_source(by)}", checks)


def _source(bound: Bound) -> str:
    names = dict.fromkeys(step.premise.name for step in bound.steps if step.premise)
    return f"the bound from {listed(names)}" if names else "the bound above"


def _monotone(
    known: Setting, line: Formula, fact: Formula, term: Formula, is_conclusion: bool
) -> Check:
    """A conclusion must get weaker as the term moves to its bound, and a requirement stronger."""
    is_smaller = tree.ordered_sides(fact)[1] is term
    value = fact.rhs if fact.lhs is term else fact.lhs
    if is_equation(line):
        return Check(line, "an equation is not monotone", "unproved", reason="weaken it first")
    taken = {*known.variables, *(n for f in (line, *known.facts) for n in tree.variables(f))}
    low, high = (sympy.Symbol(fresh_name(stem, taken)) for stem in ("x_low", "x_high"))
    here, there = (low, high) if is_smaller else (high, low)
    name = tree.name_of(term)
    ranges = {
        here.name: Variable(here.name, range=known.variable(name).range if name else _ANY_REAL),
        there.name: Variable(there.name, range=_ANY_REAL),
    }
    general = Setting({**known.variables, **ranges}, known.facts).given(at_most(low, high))

    def ordering(old: Formula, new: Formula) -> Formula:
        weak, strong = (new, old) if is_conclusion else (old, new)
        (weak_top, weak_bottom), (top, bottom) = map(tree.ordered_sides, (weak, strong))
        if weak_top == top:
            return at_most(weak_bottom, bottom)
        return (
            at_least(weak_top, top) if weak_bottom == bottom else at_least(gap(weak), gap(strong))
        )

    purpose = f"monotone in {clipped(shown(term))}"
    claim = ordering(replaced(line, term, here), replaced(line, term, there))
    if check := _prove_ordering(general, claim, f"{purpose}, for {shown(at_most(low, high))}"):
        return replace(check, claim=claim)
    # Not monotone on the whole range, but perhaps between the term and its bound.
    return known.given(fact).prove(ordering(line, replaced(line, term, value)), purpose)


def _prove_ordering(known: Setting, claim: Formula, purpose: str) -> Check:
    """Sides that differ in one argument of a rising function are compared in that argument."""
    larger, smaller = tree.ordered_sides(claim)
    while larger.func == smaller.func and len(larger.args) == len(smaller.args):
        pairs = zip(tree.arguments_of(larger), tree.arguments_of(smaller), strict=True)
        differing = [(a, b) for a, b in pairs if a != b]
        others = [a for a in tree.arguments_of(larger) if a in tree.arguments_of(smaller)]
        rising = sympy.Add | sympy.Max | sympy.Min | sympy.floor | sympy.ceiling
        scaled = larger.is_Mul and all(a.is_Rational and a.p > 0 for a in others)
        if len(differing) != 1 or not (isinstance(larger, rising) or scaled):
            break
        larger, smaller = differing[0]
    return known.glance(at_most(smaller, larger), purpose)


def union_bound(first: Bound, *others: Bound) -> Bound:
    """All the conclusions at once, under all the conditions. The chances of failure add up."""
    after = first
    for other in others:
        after = replace(
            merged(after, other),
            concludes=(*after.concludes, *other.concludes),
            chance=_joint_chance(after, other),
        )
    title = "Take the conclusions together" if after.chance is None else "Union bound"
    return advance(replace(first, concludes=()), after, title)


def union_over(bound: Bound, count: Formula | str | int) -> Bound:
    """The conclusion for each of `count` cases at once, given that it holds for any one of them."""
    size = read_value(bound, count)
    if bound.chance is None:
        raise InputError("a union bound needs a conclusion that holds with some probability.")
    failure = setting(bound).tidy(tree.sub(S.One, bound.chance))
    after = replace(bound, chance=tree.sub(S.One, tree.mul(size, failure)))
    check = setting(bound).prove(at_least(size, S.One), "there is a case")
    return advance(bound, after, f"Union bound over {shown(size)} cases", [check])


def _joint_chance(first: Bound, second: Bound) -> Formula | None:
    if first.chance is None or second.chance is None:
        return second.chance if first.chance is None else first.chance
    return tree.add(first.chance, second.chance, S.NegativeOne)


def either(first: Bound, second: Bound) -> Bound:
    """One conclusion by whichever of two routes asks less: m < A or m < B gives m < max(A, B)."""
    concluded = all(any(algebra.restates(f, g) for f in second.concludes) for g in first.concludes)
    if not (concluded and first.concludes and algebra.same(chance_of(first), chance_of(second))):
        raise InputError("the two bounds do not conclude the same. Weaken one first.")
    if len(first.requires) != 1 or len(second.requires) != 1:
        raise InputError("each bound must have one requirement, on the same variable.")
    (one,), (two,) = first.requires, second.requires
    if one.lhs != two.lhs or one.rel_op[0] != two.rel_op[0] or is_equation(one):
        raise InputError(f"both requirements must bound {shown(one.lhs)}, from the same side.")
    extreme = sympy.Max if one.rel_op[0] == "<" else sympy.Min
    strictest = two if "=" in one.rel_op else one
    joined = tree.rebuild(strictest, [one.lhs, tree.call(extreme, one.rhs, two.rhs)])
    after = replace(merged(first, second), requires=(joined,))
    return advance(first, after, "Take whichever requirement is easier to meet")
