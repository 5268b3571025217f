"""The standard sums and integrals, and the law that compares a binder with one."""

from dataclasses import dataclass
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.tree import PI, Formula, Relation, Variable, call, exp, log
from boundcalc._kernel.rules import insist
from boundcalc._kernel.spans import Comparison, Span
from boundcalc._kernel.terms import Unworkable

i, a, b, n = map(Variable, "iabn")


class Total(NamedTuple):
    """Where `when` holds, `body` adds up to `value` as i runs from 0 to `last`, or without end."""

    title: str
    kind: str
    body: Formula
    value: Formula
    when: tuple[Formula, ...] = ()
    last: Formula | None = None


def _factorial(count: Formula) -> Formula:
    return call("factorial", count)


_SMALL = (a > -1, a < 1)
_ODD = 2 * i + 1
TOTALS = {
    "binomial": Total(
        "the binomial theorem",
        "sum",
        call("binomial", n, i) * a**i * b ** (n - i),
        (a + b) ** n,
        (n >= 0, tree.whole(n)),
        last=n,
    ),
    "geometric": Total("the geometric series", "sum", a**i, 1 / (1 - a), _SMALL),
    "exp": Total("the exponential series", "sum", a**i / _factorial(i), exp(a)),
    "log": Total("the series of log", "sum", a ** (i + 1) / (i + 1), -log(1 - a), (a >= -1, a < 1)),
    "artanh": Total(
        "the series of artanh", "sum", a**_ODD / _ODD, log((1 + a) / (1 - a)) / 2, _SMALL
    ),
    "atan": Total(
        "the series of atan", "sum", (-1) ** i * a**_ODD / _ODD, call("atan", a), (a >= -1, a <= 1)
    ),
    "sin": Total(
        "the series of sin", "sum", (-1) ** i * a**_ODD / _factorial(_ODD), call("sin", a)
    ),
    "cos": Total(
        "the series of cos", "sum", (-1) ** i * a ** (2 * i) / _factorial(2 * i), call("cos", a)
    ),
    "sinh": Total("the series of sinh", "sum", a**_ODD / _factorial(_ODD), call("sinh", a)),
    "cosh": Total("the series of cosh", "sum", a ** (2 * i) / _factorial(2 * i), call("cosh", a)),
    "squares": Total("Euler's sum of inverse squares", "sum", 1 / (i + 1) ** 2, PI**2 / 6),
    "fourths": Total("Euler's sum of inverse fourth powers", "sum", 1 / (i + 1) ** 4, PI**4 / 90),
    "gamma": Total(
        "the gamma integral",
        "integral",
        i ** (n - 1) * exp(-a * i**b),
        _factorial(n / b) / (n * a ** (n / b)),
        (n > 0, a > 0, b > 0),
    ),
    "beta": Total(
        "the beta integral",
        "integral",
        i ** (a - 1) * (1 - i) ** (b - 1),
        _factorial(a) * _factorial(b) * (a + b) / (a * b * _factorial(a + b)),
        (a > 0, b > 0),
        last=tree.ONE,
    ),
}


@dataclass(frozen=True)
class Standard(Comparison):
    """f is compared with `weight` times a standard body, whose i is the index less `start`.

    `arguments` are its a, b and n. The ranges agree, unless the surplus can only help.
    """

    name: str
    arguments: tuple[Formula, ...]
    weight: Formula
    start: Formula
    has_surplus: bool

    def bound(self, span: Span) -> Formula:
        total = TOTALS[self.name]
        values = dict(zip("abn", self.arguments, strict=True))
        for part in (*self.arguments, self.weight, self.start):
            span.admit(part)
        values["i"] = span.index - self.start
        body, value, *when = (
            tree.substitute(f, values) for f in (total.body, total.value, *total.when)
        )
        body = self.weight * body
        last = total.last and tree.substitute(total.last, values) + self.start
        insist(span.kind == total.kind and (span.last or not last))
        span.ask(*when, *([tree.whole(self.start)] if span.kind == "sum" else []))
        if span.first is None:
            raise Unworkable("the rule needs a finite end")
        if self.has_surplus:
            insist(self.relation in ("<=", ">="))
            span.ask(self.start <= span.first)
            if last and (top := span.unrounded(span.last, "floor")):
                span.ask(top < last + 1 if top != span.last else top <= last)
            span.premises.append(span.between(Relation(0, self.relation, body), self.start, last))
        else:
            insist(last or not span.last)
            span.ask(tree.equal(self.start, span.first))
            span.ask(*([tree.equal(span.last, last)] if span.last and last else []))
        if span.kind == "integral":
            span.ask_not_empty()
        self.ask_convergence(span)
        termwise = span.inside(Relation(span.body, self.relation, body))
        span.premises.append(termwise.given(*span.walls(span.index, self.start, last)))
        return self.weight * value
