"""Terms as formulas for people to read."""

from fractions import Fraction

import sympy
from sympy import Rational, S, Symbol

from boundcalc._formula import Formula, tree
from boundcalc._prove.atoms import Fact
from boundcalc._prove.context import Context, context
from boundcalc._prove.solving import as_line
from boundcalc._prove.terms import ZERO, Atom, Exponent, Poly, Term, add, number, product, summands

_RELATIONS = {">": sympy.Gt, ">=": sympy.Ge, "!=": sympy.Ne}
_FLIPPED = {">": sympy.Lt, ">=": sympy.Le, "!=": sympy.Ne}


def rational(value: object) -> Formula:
    exact = number(value).coefficient
    return Rational(int(exact.p), int(exact.q))


def formula_of(term: Term, known: Context | None = None) -> Formula:
    """The context only decides which way round to write things, and where bars can be dropped."""
    known = known or context(())
    coefficient, exponents = term.coefficient, []
    above: list[Formula] = []
    below: list[Formula] = []
    alone = len(term.factors) == 1 and term.factors[0][1] == 1
    for base, exponent in sorted(term.factors, key=lambda f: (f[0].size, _name(f[0]))):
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
        total = formula_of(add(*exponents), known)
        above.append(S.Exp1 if total is S.One else tree.call(sympy.exp, total))
    top = tree.mul(rational(coefficient.p), *above)
    return tree.div(top, tree.mul(rational(coefficient.q), *below))


def _name(base: Atom | Poly) -> str:
    return min(base.variables, default="")


def _power(base: Formula, exponent: Exponent) -> Formula:
    return tree.power(base, rational(Fraction(exponent)))


def _orientation(poly: Poly, known: Context) -> int:
    signs = known.signs(poly.term) - {0}
    return min(signs) if len(signs) == 1 else 1


def _sum(parts: list[Term], known: Context) -> Formula:
    ordered = sorted(parts, key=lambda part: (part.coefficient < 0, -part.size))
    return tree.add(*(formula_of(part, known) for part in ordered))


def _size(term: Term, known: Context) -> Formula:
    for side in (term, -term):
        if not known.is_empty and known.holds(Fact(side)):
            return formula_of(side, known)
    return tree.call(sympy.Abs, formula_of(term, known))


def _atom(each: Atom, known: Context) -> Formula:
    if each.kind in ("var", "pi"):
        return Symbol(str(each.label)) if each.kind == "var" else S.Pi
    if each.kind in ("log", "abs"):
        size = _size(each.args[0], known)
        return tree.log(size) if each.kind == "log" else size
    args = [formula_of(arg, known) for arg in each.args]
    if each.kind == "gamma":
        if not each.label:
            return tree.log(tree.call(sympy.factorial, *args))
        name = "psi" if each.label == 1 else f"psi_{int(each.label) - 1}"
        return sympy.Function(name)(formula_of(each.args[0] + 1, known))
    return tree.power(*args) if each.kind == "pow" else tree.call(tree.FUNCTIONS[each.kind], *args)


def expanded(term: Term, known: Context) -> Formula:
    """A constant multiple of a sum is multiplied out; anything else stays factored."""
    is_multiple = len(term.factors) == 1 and term.factors[0][1] == 1
    return _sum(summands(term), known) if is_multiple else formula_of(term, known)


def relation_of(fact: Fact, known: Context) -> Formula:
    """A fact with its negative terms moved to the right."""
    term = fact.term
    for name in sorted(term.variables):
        line = as_line(term, name)
        if line and not line[0].factors and len(term.atoms) <= 2 and line[1].size <= 2:
            kinds = _RELATIONS if line[0].coefficient > 0 else _FLIPPED
            return tree.call(kinds[fact.relation], Symbol(name), expanded(line[1], known))
    if len(term.factors) != 1 or term.factors[0][1] != 1:
        return tree.call(_RELATIONS[fact.relation], formula_of(term, known), S.Zero)
    parts = summands(product(1 if term.coefficient > 0 else -1, term.factors))
    left = [part for part in parts if part.coefficient > 0]
    right = [-part for part in parts if part.coefficient < 0]
    return tree.call(_RELATIONS[fact.relation], _sum(left, known), _sum(right, known))


def conditions_of(facts: tuple[Fact, ...], known: Context) -> list[Formula]:
    """Facts as relations, with two bounds on one variable joined in a chain."""
    found = [relation_of(fact, known) for fact in facts if fact.term is not ZERO]
    for low in [r for r in found if r.lhs.is_Symbol and r.rel_op in (">", ">=")]:
        high = next((r for r in found if tree.is_condition(r) and not isinstance(r, sympy.And)
                     and r.lhs == low.lhs and r.rel_op in ("<", "<=")), None)  # fmt: skip
        if high is not None:
            flipped = tree.call(_FLIPPED[low.rel_op], low.rhs, low.lhs)
            found[found.index(low)] = tree.all_of([flipped, high])
            found.remove(high)
    return found


def exact_formula(values: dict[str, Term]) -> dict[str, Formula]:
    return {name: formula_of(value) for name, value in values.items()}
