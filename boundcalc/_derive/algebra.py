"""Finding and moving the parts of a formula. Equality is the kernel's."""

from collections.abc import Callable, Iterator

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Relation
from boundcalc._prove.algebra import Algebra, same
from boundcalc._prove.products import powers, raised
from boundcalc._prove.tidy import tidy


def is_constant(formula: Formula) -> bool:
    return not tree.variables(formula)


def is_equation(relation: Relation) -> bool:
    return relation.op in ("==", "!=")


def is_variable_power(base: Formula) -> bool:
    """Such as (e*m/d)^d, or exp(x)."""
    return base.op in ("pow", "exp") and not is_constant(base.args[-1])


def gap(relation: Relation) -> Formula:
    """The larger side less the smaller."""
    return tree.sub(*tree.ordered_sides(relation))


def restates(fact: Relation, claim: Relation, algebra: Algebra | None = None) -> bool:
    """Whether the claim is the fact with its terms moved, or with < weakened to <=."""
    if fact == claim or "~" in fact.op + claim.op:
        return fact == claim
    is_weaker = "=" in claim.op or "=" not in fact.op
    fits = fact.op == claim.op if is_equation(fact) or is_equation(claim) else is_weaker
    return fits and (algebra or Algebra()).same(gap(fact), gap(claim))


def on_sides(relation: Relation, change: Callable[[Formula], Formula]) -> Relation:
    return Relation(change(relation.lhs), relation.op, change(relation.rhs))


def links(relation: Relation) -> Iterator[Relation]:
    """Single relations that together say the same: x >= max(a, b) is x >= a and x >= b."""
    larger, smaller = tree.ordered_sides(relation)
    extreme = smaller if smaller.op == "max" else larger if larger.op == "min" else None
    if is_equation(relation) or extreme is None:
        yield relation
        return
    for entry in extreme.args:
        left, right = (entry if side is extreme else side for side in relation.args)
        yield from links(Relation(left, relation.op, right))


def replaced(formula: Formula, term: Formula, value: Formula) -> Formula:
    """With `value` wherever `term` stands outside a binder, however it is arranged there."""
    if formula == term or (
        formula.op == term.op and formula.names == term.names and same(formula, term)
    ):
        return value
    if isinstance(formula, Binder):
        return formula
    new = [replaced(argument, term, value) for argument in formula.args]
    return formula if new == list(formula.args) else tree.rebuild(formula, new)


def put_for(part: Formula, value: Formula, condition: Relation) -> Relation:
    """Unlike `replaced`, it takes no other spelling of the part, whose domain might be smaller."""

    def within(formula: Formula) -> Formula:
        if formula == part or isinstance(formula, Binder):
            return value if formula == part else formula
        return tree.rebuild(formula, [*map(within, formula.args)])

    return on_sides(condition, within)


def occurs(term: Formula, formula: Formula) -> bool:
    return replaced(formula, term, tree.INFINITY) != formula


def split(formula: Formula, belongs: Callable[[Formula], bool]) -> tuple[Formula, Formula]:
    """A product as the factors that pass the test, and the others."""
    parts = [(raised(base, count), belongs(base)) for base, count in powers(formula)]
    return (
        tree.mul(*(part for part, passes in parts if passes)),
        tree.mul(*(part for part, passes in parts if not passes)),
    )


def coefficient(formula: Formula, term: Formula) -> Formula:
    """Of a term in which the formula is linear. Like any rewrite, it is only a proposal."""

    def inside(part: Formula) -> Formula:
        if not occurs(term, part):
            return tree.ZERO
        if part.op == "add":
            return tree.add(*map(inside, part.args))
        moving = [each for each in part.args if occurs(term, each)]
        if part.op == "mul" and len(moving) == 1:
            return tree.mul(*(inside(each) if each in moving else each for each in part.args))
        return replaced(part, term, tree.ONE) - replaced(part, term, tree.ZERO)

    return tidy(inside(formula), widen=True)
