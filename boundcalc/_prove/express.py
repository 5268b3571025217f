"""Terms as formulas for people to read."""

from fractions import Fraction

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import Context, context
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Exact,
    Exponent,
    Factors,
    Poly,
    Term,
    add,
    fraction,
    summands,
)
from boundcalc._prove.solving import as_line, by_power, is_sum


def rational(value: Exact) -> Formula:
    return tree.Number(fraction(value))


def formula_of(term: Term, known: Context | None = None) -> Formula:
    """The context only decides which way round to write things, and where bars can be dropped."""
    known = known or context(())
    coefficient, exponents = term.coefficient, []
    above: list[Formula] = []
    below: list[Formula] = []
    alone = len(term.factors) == 1 and term.factors[0][1] == 1
    sign, factors = _with_roots_joined(term, known)
    coefficient *= sign
    for base, exponent in sorted(factors, key=lambda f: (f[0].size, _name(f[0]))):
        if isinstance(base, Poly):
            if alone and abs(coefficient) == 1:
                return _sum([part * coefficient for part in base.summands], known)
            side = _orientation(base, known)
            if exponent % 2 and coefficient < 0 and len(known.signs(base.term) - {0}) > 1:
                side = -1
            coefficient *= side ** abs(int(exponent))
            inner = _sum([part * side for part in base.summands], known)
        elif base.kind == "exp":
            exponents.append(base.args[0] * exponent)
            continue
        else:
            inner = _atom(base, known)
        (above if exponent > 0 else below).append(_power(inner, max(exponent, -exponent)))
    if exponents:
        more_above, more_below = _exponential(add(*exponents), known)
        above, below = above + more_above, below + more_below
    top = tree.mul(int(coefficient.p), *above)
    return tree.div(top, tree.mul(int(coefficient.q), *below))


def _with_roots_joined(term: Term, known: Context) -> tuple[int, Factors]:
    """Terms hold 1/sqrt(u) as sqrt(|u|)/u. Returns a sign, and the factors with one power of u."""
    sign, powers = 1, dict(term.factors)
    for root, _ in term.factors:
        inside = root.args[0] if isinstance(root, Atom) and root.kind == "abs" else ONE
        sides = [side for side in (1, -1) if inside.factors and known.holds(Fact(inside * side))]
        if sides and not known.is_empty and inside.factors[0][0] in powers:
            more = powers.pop(inside.factors[0][0])
            sign, powers[root] = sign * sides[0] ** abs(int(more)), powers[root] + more
    return sign, tuple(factor for factor in powers.items() if factor[1])


def _name(base: Atom | Poly) -> str:
    return min(base.variables, default="")


def _power(base: Formula, exponent: Exponent) -> Formula:
    return tree.power(base, rational(Fraction(exponent)))


def _orientation(poly: Poly, known: Context) -> int:
    signs = known.signs(poly.term) - {0}
    return min(signs) if len(signs) == 1 else 1


def _sum(parts: list[Term], known: Context) -> Formula:
    ordered = sorted(parts, key=lambda part: (-part.size, min(part.variables, default="")))
    return tree.add(*sorted((formula_of(part, known) for part in ordered), key=tree.is_negated))


def _size(term: Term, known: Context) -> Formula:
    for side in (term, -term):
        if not known.is_empty and known.holds(Fact(side)):
            return formula_of(side, known)
    return tree.call("abs", formula_of(term, known))


def _atom(each: Atom, known: Context) -> Formula:
    if each.kind in ("var", "pi"):
        return Variable(str(each.label)) if each.kind == "var" else tree.PI
    if each.kind in ("log", "abs"):
        size = _size(each.args[0], known)
        return tree.log(size) if each.kind == "log" else size
    args = [formula_of(arg, known) for arg in each.args]
    if each.kind == "gamma":
        if not each.label:
            return tree.log(tree.call("factorial", *args))
        name = "psi" if each.label == 1 else f"psi_{int(each.label) - 1}"
        return tree.Applied(name, formula_of(each.args[0] + 1, known))
    return tree.power(*args) if each.kind == "pow" else tree.call(each.kind, *args)


def _exponential(total: Term, known: Context) -> tuple[list[Formula], list[Formula]]:
    """exp(total) as factors above and below the line: factorials, powers, and what is left."""
    above: list[Formula] = []
    below: list[Formula] = []
    for each in total.surface:
        groups = by_power(total, each) if each.kind in ("log", "gamma") and not each.label else {}
        weight = groups.get(1)
        if weight and set(groups) <= {0, 1} and all(not a.args for a in weight.surface):
            argument = each.args[0]
            base = (
                _size(argument, known)
                if each.kind == "log"
                else (tree.call("factorial", formula_of(argument, known)))
            )
            power = -weight if weight.coefficient < 0 else weight
            (above if power is weight else below).append(tree.power(base, formula_of(power, known)))
            total = groups.get(0, ZERO)
    if total is not ZERO:
        above.append(tree.E if total is ONE else tree.exp(formula_of(total, known)))
    return above, below


def _collected(term: Term) -> list[Term]:
    """The term as a sum with one part for each product of functions, if it is such a sum."""
    sums = [(base, e) for base, e in term.factors if isinstance(base, Poly) and e > 0]
    if len(sums) != 1 or sums[0][1] != 1:
        return [term]
    groups: dict[Factors, list[Term]] = {}
    for part in summands(sums[0][0].term):
        functions = tuple((b, e) for b, e in part.factors if b.size > 1 and b.variables)
        groups.setdefault(functions, []).append(part)
    if len(groups) == 1:
        return summands(term) if len(term.factors) == 1 else [term]
    parts = [add(*group) * (term / sums[0][0].term) for group in groups.values()]
    return [piece for part in parts for piece in (summands(part) if is_sum(part) else [part])]


def expanded(term: Term, known: Context) -> Formula:
    return _sum(_collected(term), known)


def relation_of(fact: Fact, known: Context) -> Relation:
    """A fact solved for a variable, or else with its negative terms moved to the right."""
    term = fact.term
    lines = [(name, line) for name in sorted(term.variables) if (line := as_line(term, name))]
    for name, (slope, root) in lines:
        if not slope.variables and context(()).signs(slope) in ({1}, {-1}):
            sign = fact.relation if context(()).holds(Fact(slope)) else tree.MIRRORED[fact.relation]
            return Relation(Variable(name), sign, expanded(root, known))
    parts = _collected(term)
    left = [part for part in parts if part.coefficient > 0]
    right = [-part for part in parts if part.coefficient < 0]
    return Relation(_sum(left, known), fact.relation, _sum(right, known))


def conditions_of(facts: tuple[Fact, ...], known: Context) -> list[Formula]:
    return chained([relation_of(fact, known) for fact in facts if fact.term is not ZERO])


def chained(links: list[Relation]) -> list[Formula]:
    """With two bounds on one variable joined in a chain."""
    found: list[Formula] = list(links)
    for low in (r for r in links if isinstance(r.lhs, Variable) and ">" in r.op):
        high = next((r for r in links if r in found and r.lhs == low.lhs and "<" in r.op), None)
        if high is not None:
            chain = tree.All(Relation(low.rhs, tree.MIRRORED[low.op], low.lhs), high)
            is_equation = low.rhs == high.rhs and (low.op, high.op) == (">=", "<=")
            found[found.index(low)] = tree.equal(*low.args) if is_equation else chain
            found.remove(high)
    return found


def exact_formula(values: dict[str, Term]) -> dict[str, Formula]:
    return {name: formula_of(value) for name, value in values.items()}
