"""Steps that solve a requirement for a sample size."""

from dataclasses import replace

import sympy
from sympy import S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most, is_equation, positive, replaced, same
from boundcalc._derive.bound import Bound, advance, chance_of, read_value, setting, shown
from boundcalc._derive.implication import weaken
from boundcalc._derive.logarithms import Expander, is_variable_power
from boundcalc._derive.proving import Check, Setting, links
from boundcalc._derive.substitution import known_name
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, FormulaLike, parse
from boundcalc._words import clipped
from boundcalc.errors import InputError

_TANGENT = parse("log(t) <= t - 1")


def at_confidence(bound: Bound) -> Bound:
    """Require the chance of failure to be at most delta."""
    failure = setting(bound).tidy(tree.sub(S.One, chance_of(bound)))
    requires = [*bound.requires, at_least(sympy.Symbol("delta"), failure)]
    title = "Ask that the chance of failure be at most delta"
    return weaken(bound, requires=requires, chance="1 - delta", title=title)


def sample_size(bound: Bound, name: str = "m") -> Bound:
    """Solve a requirement such as delta >= A*exp(-c*m) for m, with every sign proved.

    A probability that depends on m is first required to be at least 1 - delta.
    If m also occurs outside the exponential, as in a growth function, the result is implicit and
    `linearise` can finish it. Assumptions that bound m from below join it in a max.
    """
    name = known_name(bound, name)
    symbol = sympy.Symbol(name)
    if name in tree.variables(chance_of(bound)):
        bound = at_confidence(bound)
    open_lines = [
        line
        for line in bound.requires
        if name in tree.variables(line) and line.lhs != symbol and not is_equation(line)
    ]
    if not open_lines:
        raise InputError(f"no requirement is left to solve for {name}.")
    known = Setting(bound.variables, [f for f in setting(bound).facts if f not in open_lines])
    isolator = _Isolator(known, symbol)
    requires = [isolator.solved(line) if line in open_lines else line for line in bound.requires]
    after = _with_floors_joined(replace(bound, requires=tuple(requires)), symbol)
    return advance(bound, after, f"Solve for {name}", isolator.checks)


def _with_floors_joined(bound: Bound, symbol: Formula) -> Bound:
    def is_floor(line: Formula) -> bool:
        is_explicit = symbol.name not in tree.variables(line.rhs)
        return bool(line.lhs == symbol and line.rel_op == ">=" and is_explicit)

    if not any(map(is_floor, bound.requires)):
        return bound
    floors = [
        link.rhs for f in (*bound.requires, *bound.assumes) if is_floor(f) for link in links(f)
    ]
    joined = at_least(symbol, tree.call(sympy.Max, *floors))
    return replace(
        bound,
        assumes=tuple(line for line in bound.assumes if not is_floor(line)),
        requires=(*(line for line in bound.requires if not is_floor(line)), joined),
    )


class _Isolator:
    """Undoes the operations around one occurrence of a variable, outermost first."""

    def __init__(self, known: Setting, symbol: Formula) -> None:
        self._known, self._symbol = known, symbol
        self.checks: list[Check] = []

    def solved(self, line: Formula) -> Formula:
        larger, smaller = tree.ordered_sides(line)
        is_above = self._carrier([larger, smaller]) is larger
        side, other = (larger, smaller) if is_above else (smaller, larger)
        while side != self._symbol:
            side, other, flips = self._undone(side, other)
            other, is_above = self._known.tidy(other), is_above != flips
        return (at_least if is_above else at_most)(side, other, "=" not in line.rel_op)

    def _carrier(self, parts: list[Formula]) -> Formula:
        """The part to follow: one with the variable in an exponential, or else outside any log."""

        def rank(part: Formula) -> tuple[bool, bool]:
            inner = [p for p in tree.walk(part) if self._symbol.name in tree.variables(p)]
            in_exp = any(p.func is sympy.exp for p in inner)
            return in_exp, not any(p.is_Function for p in inner)

        return max((p for p in parts if self._symbol.name in tree.variables(p)), key=rank)

    def _undone(self, side: Formula, other: Formula) -> tuple[Formula, Formula, bool]:
        """The inner part, what it is compared with, and whether the inequality turns round."""
        if side.is_Add:
            terms = list(tree.arguments_of(side))
            inner = terms.pop(terms.index(self._carrier(terms)))
            return inner, tree.sub(other, tree.add(*terms)), False
        if side.is_Mul:
            factors = list(tree.arguments_of(side))
            inner = factors.pop(factors.index(self._carrier(factors)))
            scale = self._known.tidy(tree.mul(*factors))
            if self._known.glance(positive(tree.neg(scale))):
                self._need(positive(tree.neg(scale)), "dividing by its negative turns the sign")
                return inner, tree.div(other, scale), True
            self._need(positive(scale), "both sides are divided by it")
            return inner, tree.div(other, scale), False
        if side.func is sympy.exp:
            self._need(positive(other), "its logarithm is taken")
            exponent = tidy(side.args[0])
            if tree.is_negated(exponent):
                return tree.neg(exponent), tree.log(tree.reciprocal(other)), True
            return exponent, tree.log(other), False
        if isinstance(side, sympy.log):
            self._need(positive(side.args[0]), "its logarithm is taken")
            return side.args[0], tree.call(sympy.exp, other), False
        if side.is_Pow and side.exp.is_Rational and side.exp.p:
            for value in (side.base, other):
                need = at_least(value, S.Zero, strictly=side.exp.p < 0)
                self._need(need, "both sides are raised to a power")
            return side.base, tree.power(other, 1 / side.exp), side.exp.p < 0
        if side.is_Pow and self._symbol.name not in tree.variables(side.base):
            self._need(positive(side.base), "its logarithm is taken")
            return tree.call(sympy.exp, tree.mul(side.exp, tree.log(side.base))), other, False
        raise InputError(
            f"cannot get {self._symbol} out of {clipped(shown(side))}. Bound that term first."
        )

    def _need(self, claim: Formula, purpose: str) -> None:
        if not (claim.lhs.is_Rational and claim.lhs.p > 0):
            self.checks.append(self._known.prove(claim, purpose))


def linearise(bound: Bound, name: str = "m", *, factor: FormulaLike = 2) -> Bound:
    """Replace m >= a*log(s*m) + b by m >= c*(a*log(c*a*s/(e*(c - 1))) + b), where c is `factor`.

    Any c > 1 will do, as the logarithm lies under the tangent line of slope (1 - 1/c)/a.
    """
    name = known_name(bound, name)
    symbol, c = sympy.Symbol(name), read_value(bound, factor)
    implicit = [
        line
        for line in bound.requires
        if line.lhs == symbol and line.rel_op[0] == ">" and name in tree.variables(line.rhs)
    ]
    if not implicit:
        raise InputError(f"no requirement has the form {name} >= a*log({name}) + b.")
    line = implicit[0]
    known = setting(bound, without=line)
    expander = Expander(known, is_variable_power)
    pairs = [(link, expander.everywhere(link.rhs)) for link in links(line)]
    checks, entries = list(expander.checks), []
    for link, right in pairs:
        if name not in tree.variables(right):
            entries.append(link.rhs)
            continue
        a, s, b = (known.tidy(part) for part in _coefficients(right, symbol))
        checks += [
            Setting({}).prove(_TANGENT, "the tangent line, for t > 0"),
            known.prove(at_least(c, S.One, strictly=True), "the factor c"),
            known.prove(positive(a), "the coefficient of the logarithm"),
            known.prove(positive(s), f"the coefficient of {name} in the logarithm"),
        ]
        stretch = tidy(tree.div(c, tree.mul(S.Exp1, tree.sub(c, S.One))))
        entries.append(tree.mul(c, tree.add(tree.mul(a, tree.log(tree.mul(stretch, a, s))), b)))
    explicit = tree.rebuild(line, [symbol, tree.call(sympy.Max, *entries)])
    after = replace(bound, requires=tuple(explicit if f is line else f for f in bound.requires))
    title = f"Bound log({name}) by a tangent line, with factor {shown(c)}"
    return advance(bound, after, title, checks)


def _coefficients(right: Formula, symbol: Formula) -> tuple[Formula, Formula, Formula]:
    """a, s and b, free of the variable x, such that the formula is exactly a*log(s*x) + b."""
    logs = (p for p in tree.walk(right) if isinstance(p, sympy.log))
    for log in (p for p in logs if symbol.name in tree.variables(p)):
        b = tidy(replaced(right, log, S.Zero))
        slope = tree.sub(replaced(right, log, S.One), b)
        try:
            ring = algebra.Ring(slope)
            a = tidy(ring.factored(ring.read(slope)))
        except ArithmeticError:
            break
        s = tidy(tree.substitute(log.args[0], {symbol.name: S.One}))
        is_free = symbol.name not in tree.variables(tree.add(a, b))
        if is_free and same(right, tree.add(tree.mul(a, tree.log(tree.mul(s, symbol))), b)):
            return a, s, b
    raise InputError(
        f"{clipped(shown(right))} is not a*log(s*{symbol}) + b. Bound the other terms in "
        f"{symbol} first."
    )
