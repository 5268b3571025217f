"""Settles exact ties, by bringing a formula's value at a point to a normal form."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Value
from boundcalc._formula.functions.record import u
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula, Relation
from boundcalc._numeric import forms
from boundcalc._numeric.forms import ONE, ZERO, Form, TooLarge, multiply
from boundcalc._numeric.node import Env, difference, fact_for, term_by_term, whole_ends

_MAX_CONSTANT_BITS = 2**17
_MOST_TERMS = 200


class _Quotient(NamedTuple):
    """top/bottom, where the bottom is not zero."""

    top: Form
    bottom: Form = ONE

    def plus(self, other: "_Quotient") -> "_Quotient":
        if self.bottom == other.bottom:
            return _Quotient(forms.add([self.top, other.top]), self.bottom)
        cross = [multiply(self.top, other.bottom), multiply(other.top, self.bottom)]
        return _quotient(forms.add(cross), multiply(self.bottom, other.bottom))

    def times(self, other: "_Quotient") -> "_Quotient":
        # Cancelled crosswise first, as in log(6)/log(10) times log(10).
        for a, b in ((self, other), (other, self)):
            if a.bottom != ONE and (ratio := _quotient(b.top, a.bottom)).bottom == ONE:
                return _quotient(multiply(a.top, ratio.top), b.bottom)
        return _quotient(multiply(self.top, other.top), multiply(self.bottom, other.bottom))

    def negated(self) -> "_Quotient":
        return _Quotient(multiply(self.top, forms.constant(-1)), self.bottom)

    def rational(self) -> Fraction | None:
        return forms.as_rational(self.top) if self.bottom == ONE else None


def _quotient(top: Form, bottom: Form) -> _Quotient:
    if len(bottom) == 1:
        return _Quotient(multiply(top, forms.whole_power(bottom, -1)))
    monomial, coefficient = next(iter(bottom))
    ratio = forms.constant(dict(top).get(monomial, 0) / coefficient)
    return _Quotient(ratio) if multiply(ratio, bottom) == top else _Quotient(top, bottom)


def _constant(number: fmpq) -> _Quotient:
    if number.height_bits() > _MAX_CONSTANT_BITS:
        raise TooLarge
    return _Quotient(forms.constant(Fraction(int(number.p), int(number.q))))


def _other(*description: object) -> _Quotient:
    return _Quotient(forms.atom("other", description))


def _undone(call: Formula) -> Formula | None:
    """x, if the call is f(g(x)) where f is the inverse of g."""
    *others, inner = call.args
    inner = inner.args[0] if inner.op == "fixed" else inner
    record = FUNCTIONS.get(inner.op)
    if record is None or record.inverse is None or record.inverse.op != call.op:
        return None
    names = [*(parameter.name for parameter in record.parameters[:-1]), u.name]
    inverse = tree.substitute(
        record.inverse, dict(zip(names, [*inner.args[:-1], inner], strict=True))
    )
    return inner.args[-1] if inverse.args == (*others, inner) else None


class Ties:
    """Normal forms at one point. Ask only about a node whose ball has been computed, which shows
    that every part of it is defined. `value` gives the balls that choose between branches."""

    def __init__(self, env: Env, value: Callable[[Formula, Env], Value]) -> None:
        self._env = env
        self._value = value

    def rational(self, node: Formula) -> fmpq | None:
        try:
            number = self._form(node).rational()
        except TooLarge:
            return None
        return None if number is None else fmpq(number.numerator, number.denominator)

    def identity(self, call: Formula) -> Formula | None:
        """What the first identity that is known to apply turns the call into."""
        for equal, conditions in FUNCTIONS[call.op].identities:
            if all(self._is_sure(call, condition) for condition in conditions):
                return fact_for(call, equal)
        return None

    def _is_sure(self, call: Formula, condition: Relation) -> bool:
        gap = fact_for(call, difference(condition))
        ball = self._ball(gap)
        size = ball if ball > 0 or ball < 0 else self.rational(gap)
        return size is not None and (size > 0) - (size < 0) in SIGNS_THAT_SATISFY[condition.op]

    def _ball(self, node: Formula) -> Value:
        return self._value(node, self._env)

    def _form(self, node: Formula) -> _Quotient:
        # Kept in the environment, or nested floors would cost twice as much with each level.
        key = ("form", node, *(id(self._env[name]) for name in sorted(node.names)))
        if key not in self._env:
            held = [self._env[name] for name in node.names]
            self._env[key] = (self._build(node), held)
        form: _Quotient = self._env[key][0]
        return form

    def _build(self, node: Formula) -> _Quotient:
        op = node.op
        if op in ("add", "mul"):
            combine = _Quotient.plus if op == "add" else _Quotient.times
            return reduce(combine, map(self._form, node.args))
        if op in ("fixed", "moving"):
            return self._form(node.args[0])
        if op in ("e", "pi"):
            return _Quotient(forms.exp(ONE) if op == "e" else forms.atom("pi"))
        ball = self._ball(node)
        if isinstance(ball, fmpq):
            return _constant(ball)
        if op == "name":
            return self._dyadic(ball)
        if isinstance(node, tree.Binder):
            return self._binder(node)
        if op == "log" and node.args[0].op == "pow" and self._ball(node.args[0].args[0]) > 0:
            # Without the power itself, which may be as large as 10^(10^9).
            base, exponent = map(self._form, node.args[0].args)
            return exponent.times(self._log(base))
        arguments = [self._form(argument) for argument in node.args]
        if op == "pow":
            return self._power(node, *arguments)
        if op == "log":
            return self._log(arguments[0])
        if op == "exp":
            return self._exp(arguments[0])
        if op in ("abs", "min", "max"):
            return self._branch(node, arguments) or _other(op, *arguments)
        return self._function(node, arguments)

    def _function(self, call: Formula, arguments: list[_Quotient]) -> _Quotient:
        record = FUNCTIONS[call.op]
        numbers = [self.rational(argument) for argument in call.args]
        if record.ball and None not in numbers and isinstance(exact := record.ball(*numbers), fmpq):
            return _constant(exact)
        if (undone := _undone(call)) is not None:
            return self._form(undone)
        if equal := self.identity(call):
            return self._form(equal)
        if record.definition and not record.whole:
            return self._form(fact_for(call, record.definition))
        return _other(call.op, *arguments)

    def _binder(self, binder: tree.Binder) -> _Quotient:
        if binder.is_discrete and not tree.is_endless(binder):
            first, last = map(self.rational, whole_ends(binder))
            if first is not None and last is not None and last - first < _MOST_TERMS:
                return self._form(term_by_term(binder, int(first.p), int(last.p)))
        values = (self._form(tree.Variable(name)) for name in sorted(binder.names))
        return _other(binder, *values)

    def _dyadic(self, ball: arb) -> _Quotient:
        if not ball.is_exact():
            raise TooLarge
        mantissa, exponent = map(int, ball.man_exp())
        scale = forms.whole_power(forms.constant(2), exponent)
        return _Quotient(multiply(forms.constant(mantissa), scale))

    def _power(self, node: Formula, base: _Quotient, exponent: _Quotient) -> _Quotient:
        number = exponent.rational()
        if number is not None and number.denominator == 1:
            top, bottom = base if number > 0 else reversed(base)
            count = abs(int(number))
            return _quotient(forms.whole_power(top, count), forms.whole_power(bottom, count))
        if not self._ball(node.args[0]) > 0:
            raise TooLarge
        if number is not None and base.bottom == ONE:
            return _Quotient(forms.positive_power(base.top, number))
        return self._exp(exponent.times(self._log(base)))

    def _log(self, argument: _Quotient) -> _Quotient:
        is_plain = argument.bottom == ONE
        return _Quotient(forms.log(argument.top)) if is_plain else _other("log", argument)

    def _exp(self, argument: _Quotient) -> _Quotient:
        is_plain = argument.bottom == ONE
        return _Quotient(forms.exp(argument.top)) if is_plain else _other("exp", argument)

    def _branch(self, node: Formula, arguments: list[_Quotient]) -> _Quotient | None:
        """The argument that abs, min or max picks, where that is certain."""
        options = [(form, self._ball(arg)) for form, arg in zip(arguments, node.args, strict=True)]
        if node.op == "abs":
            options.append((arguments[0].negated(), -options[0][1]))
        direction = -1 if node.op == "min" else 1
        for form, ball in options:
            if all(
                direction * (ball - rival_ball) > 0 or form.plus(rival.negated()).top == ZERO
                for rival, rival_ball in options
            ):
                return form
        return None
