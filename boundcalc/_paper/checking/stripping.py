"""Takes off an operator or a function that both sides share. What is left is sufficient."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Call, Formula, Number, Opaque, Power, Relation, Variable
from boundcalc._paper.checking.forms import Facts, Form
from boundcalc._paper.checking.linearity import (
    EXTREMES,
    LINEAR,
    is_hidden,
    is_scale,
    noun,
    positive,
    renamed,
    weight,
)
from boundcalc._paper.checking.polynomials import without_common
from boundcalc._paper.reading import things
from boundcalc._paper.reading.things import (
    INFINITY,
    Between,
    Chance,
    Inner,
    Norm,
    Operator,
    leaves,
    mentions,
)
from boundcalc._paper.results import Origin


def linear_in(formula: Formula, like: Operator) -> Iterator[tuple[Operator, Formula]]:
    """The operators of that shape in which the formula is linear, each with its coefficient."""
    if isinstance(formula, Operator):
        if formula.shape == like.shape:
            yield formula, tree.ONE
        elif {formula.kind, like.kind} <= {*LINEAR} and not (
            mentions(like.span, formula.indices) or mentions(formula.span, like.indices)
        ):
            yield from linear_in(formula.body, like)
    elif formula.op == "add":
        for term in formula.args:
            yield from linear_in(term, like)
    elif formula.op == "mul":
        holders = [at for at, f in enumerate(formula.args) if any(linear_in(f, like))]
        if len(holders) == 1:
            others = tree.mul(*formula.args[: holders[0]], *formula.args[holders[0] + 1 :])
            for operator, coefficient in linear_in(formula.args[holders[0]], like):
                yield operator, others * coefficient


def with_terms(formula: Formula, like: Operator, terms: dict[Operator, Formula]) -> Formula:
    if not any(linear_in(formula, like)):
        return formula
    if isinstance(formula, Operator):
        return terms.get(formula) or formula.over(with_terms(formula.body, like, terms))
    return tree.rebuild(formula, [with_terms(part, like, terms) for part in formula.args])


def lone_pair(
    claim: Relation, alike: Collection[Operator]
) -> tuple[Operator, Operator, tuple[Formula, ...]] | None:
    """The two operators in which alone the sides differ, and what must then be positive."""
    left, right = without_common(*map(tree.terms_of, claim.args))
    if len(left) != 1 or len(right) != 1:
        return None
    factors = tree.factors_of(left[0])
    left, right = without_common(factors, tree.factors_of(right[0]))
    common = tree.mul(*without_common(factors, left)[0])
    match left, right:
        case [Operator() as one], [Operator() as other] if one in alike and other in alike:
            if claim.op == "==":
                return one, other, ()
            is_directed = one.kind == "int" and isinstance(one.span, Between)
            size = [weight(one)] if is_directed or "=" not in claim.op else []
            needs = (*things.things(common), *(part for part in size if part.names))
            is_fit = is_scale(common) and all(part.names or is_scale(part) for part in size)
            return (one, other, needs) if is_fit else None
    return None


def term_of(operator: Operator, index: Formula | None) -> Formula:
    """A sum is its number of terms times their mean, and the mean is taken last of all."""
    body = renamed(operator, index).body if index else operator.body
    return weight(operator) * body if operator.kind in LINEAR else body


def free_index(operator: Operator, claim: Formula) -> Formula | None:
    """Another letter for the index, if its own has a meaning outside."""
    if len(operator.indices) != 1 or not mentions(claim, operator.indices):
        return None
    name = things.shown(operator.indices[0]) + "'"
    while any(part == Variable(name) for part in tree.walk(claim)):
        name += "'"
    return Variable(name)


def conditions_to_strip(
    claim: Relation, operator: Operator, found: Sequence[Sequence[tuple[Operator, Formula]]]
) -> tuple[Formula, ...] | None:
    """The factors that must be positive if the operator is to be stripped. None if it cannot be."""
    if operator.indices[1:] and mentions(claim, operator.indices):
        return None
    if claim.op in ("<", ">") and operator.kind not in ("sum", "mean", "max", "min"):
        return None
    if operator.kind in LINEAR:
        return ()
    if operator.kind not in EXTREMES:
        return None
    # An extreme that works against the claim must be tried at every index: only one can be.
    ways: list[int] = []
    needs: list[Formula] = []
    for side, pairs in zip((-1, 1), found, strict=True):
        for _, coefficient in pairs:
            sign = -1 if tree.is_negated(coefficient) else 1
            if not is_scale(sign * coefficient):
                return None
            ways.append(sign * side * EXTREMES[operator.kind] * (-1 if ">" in claim.op else 1))
            needs += things.things(coefficient)
    is_fit = sorted(ways) == [-1, 1] or (claim.op != "==" and ways.count(-1) == 1)
    return tuple(needs) if is_fit else None


def ranges_of(operator: Operator) -> Iterator[tuple[Formula, Origin]]:
    span = operator.span
    if isinstance(span, Between):
        index, low, high = span.args
        is_real = operator.kind == "int"
        ends = [(low, index), (index, high), (low, high)]
        for at, (smaller, larger) in enumerate(ends):
            if not mentions(smaller + larger, [INFINITY]):
                fact = smaller < larger if is_real and at < 2 else smaller <= larger
                yield fact, "range" if at < 2 else "convention"
        if not is_real and isinstance(low, Number):
            yield tree.whole(index), "range"
    elif isinstance(description := span.args[0], Opaque) and description.text == things.SUCH_THAT:
        yield from ((part, "text") for part in description.args if isinstance(part, Relation))


def peeled(form: Form, throughout: Callable[[Form, Operator, bool], Facts]) -> Form | None:
    """Both sides are one rising function, or for an equation any function, of smaller sides."""
    claim = form.claim
    left, right = without_common(tree.terms_of(claim.lhs), tree.terms_of(claim.rhs))
    if len(left) != 1 or len(right) != 1:
        return None
    factors = tree.factors_of(left[0])
    left, right = without_common(factors, tree.factors_of(right[0]))
    if len(left) != 1 or len(right) != 1:
        return None
    one, other = _as_product(left[0], right[0]), _as_product(right[0], left[0])
    if type(one) is not type(other):
        return None
    common, is_equation = tree.mul(*without_common(factors, left)[0]), claim.op == "=="
    if not is_equation and (not is_scale(common) or "=" not in claim.op):
        return None
    if len(one.args) != len(other.args) or tree.rebuild(one, other.args) != other:
        return None
    changed = [(a, b) for a, b in zip(one.args, other.args, strict=True) if a != b]
    if len(changed) != 1 or (one.args[0] != changed[0][0] and not is_equation):
        return None
    ((a, b),) = changed
    is_root = isinstance(one, Power) and isinstance(one.exponent, Number) and one.exponent.q > 1
    is_rising = one.op in ("log", "exp", "floor", "ceil") or (is_root and is_scale(one.args[1]))
    premises, facts = form.premises, form.facts
    if isinstance(one, Chance):
        if not (isinstance(a, Relation) and isinstance(b, Relation) and a.op == b.op):
            return None
        a, b, step = a.lhs - a.rhs, b.lhs - b.rhs, "compares the two events"
        facts = tuple(p for p in facts if not _is_about_both(p[1], a, b))
    elif isinstance(one, Operator) and isinstance(other, Operator):
        if is_hidden(one) or one.shape != other.shape or mentions(claim, one.indices):
            return None
        if not is_equation:
            if one.kind != "prod" or things.is_tensor(one):
                return None
            a, b = (tree.call("abs", a), b) if "<" in claim.op else (a, tree.call("abs", b))
        facts = throughout(form, one, False)
        step, premises = f"strips {noun(one)}", (*premises, *ranges_of(one))
    elif is_rising or (is_equation and isinstance(one, Call | Power | Norm | Inner)):
        step = "strips a function that both sides share"
    else:
        return None
    needs = () if is_equation else things.things(common)
    form = form.after(Relation(a, claim.op, b), step)
    return replace(form, needs=(*form.needs, *positive(*needs)), premises=premises, facts=facts)


def _as_product(formula: Formula, like: Formula) -> Formula:
    """The exponential of a sum, as a product over the same span as `like`."""
    if formula.op != "exp" or not isinstance(like, Operator) or like.kind != "prod":
        return formula
    *scale, total = tree.factors_of(formula.args[0])
    is_sum = isinstance(total, Operator) and (total.kind, total.span) == ("sum", like.span)
    if not is_sum or mentions(tree.mul(*scale), like.indices):
        return formula
    return like.over(tree.exp(tree.mul(*scale, total.args[0])))


def _is_about_both(fact: Formula, one: Formula, other: Formula) -> bool:
    """A fact about what two events share may be the very event."""
    shared = set(things.things(one)) & set(things.things(other))
    return any(not isinstance(thing, Variable) for thing in shared.intersection(leaves(fact)))
