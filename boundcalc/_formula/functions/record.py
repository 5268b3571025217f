"""What a function's record holds. Every fact is a formula in the record's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import arb, arb_series, fmpq

from boundcalc._formula.tree import Formula, Relation, Variable, call, substitute

Value: TypeAlias = fmpq | arb
"""An exact rational, or a ball that contains the true value."""

EXACT_BITS = 2**17
"""Rationals are kept exact up to about this size."""

u = Variable("u")
"""The parameter of a function of one argument."""

c = Variable("c")
"""The quantity that an `Estimate` leaves open."""


class Trend(NamedTuple):
    """Throughout a box where `when` holds, the function never moves against `way` in a parameter.

    A `strict` one never stands still either.
    """

    way: int
    parameter: Variable = u
    when: tuple[Relation, ...] = ()
    strict: bool = False


def rises(parameter: Variable = u, *when: Relation, strict: bool = False) -> Trend:
    return Trend(1, parameter, when, strict)


def falls(parameter: Variable = u, *when: Relation, strict: bool = False) -> Trend:
    return Trend(-1, parameter, when, strict)


class Values(NamedTuple):
    """Where `when` holds, the function lies from `least` to `most`. None is no bound.

    With `open`, it reaches neither.
    """

    least: Formula | None = None
    most: Formula | None = None
    open: bool = False
    when: tuple[Relation, ...] = ()


class Identity(NamedTuple):
    """Where `when` holds, the function is `value`. Applied over and over, identities must end."""

    value: Formula
    when: tuple[Relation, ...] = ()


class Estimate(NamedTuple):
    """Where `when` holds, the function is `form` for some c from `low` to `high`.

    It says how the function grows as its arguments do.
    """

    form: Formula
    low: Formula
    high: Formula
    when: tuple[Relation, ...] = ()


class Expansion(NamedTuple):
    """As u grows, the function is `factor` times (`series` + O(u^-`power`))."""

    factor: Formula
    series: Formula
    power: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Function:
    """All that is known of a function. What needs a field that is missing must refuse.

    A *defined* function has a `definition`, and any other field only sharpens what follows from
    that. A *primitive* has none, and its fields are trusted. All of them speak of the domain alone.
    """

    name: str
    parameters: tuple[Variable, ...] = (u,)
    variadic: bool = False
    """It takes any more arguments, and treats them all alike."""

    domain: tuple[Relation, ...]
    """It has a value exactly where all of these hold."""

    definition: Formula | None = None
    ball: Callable[..., Value] | None = None
    """Its value, for arguments in the domain. A ball that is not finite means "cannot tell"."""

    series: Callable[..., arb_series] | None = None
    """Its Taylor series, given its arguments'. Without it, `derivatives` give one more slowly."""

    floats: str | None = None
    """The name of its ufunc, in `numpy` or `scipy.special`."""

    derivatives: tuple[Formula, ...] | None = None
    """One for each parameter. Only if it is continuous, and smooth wherever these have values."""

    trends: tuple[Trend, ...] = ()
    values: tuple[Values, ...] = ()
    convex: bool = False
    identities: tuple[Identity, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    elasticity: Values | None = None
    """Of a positive function of a whole first argument: the slope of its log-log graph, on the
    steps to either side of that argument."""

    inverse: Formula | None = None
    """The last argument, wherever this has a value. Here u stands for the function's value."""

    unfolded: Formula | None = None
    """The same on the whole domain, as proofs take it up. A variadic one is unfolded in pairs."""

    as_sum: Formula | None = None
    """The same on the whole domain, as a finite sum."""

    reflection: Formula | None = None
    """Its value at -u, where the domain is symmetric."""

    turn: tuple[Formula, Formula] | None = None
    """A step, and the function's value at u plus that step. Four such steps are a period."""

    rise: Formula | None = None
    """Its value at u less that at u - 1, wherever it has both."""

    at_infinity: Callable[[int], Expansion] | None = None
    """Its asymptotic series, to a given length."""

    whole: bool = False
    """Its values are whole numbers."""

    steps: tuple[Variable, ...] = ()
    """The parameters of which only the whole part counts."""

    latex: str | None = None
    """#1, #2 are the arguments, #, is their list, #* that in brackets, and #i an unused letter.

    #^ is the first argument, in brackets unless it could carry an exponent.
    """

    sympy: str | None = None
    """SymPy's name for it. Without one, it is a SymPy function of our own."""

    variant_of: tuple[str, int] | None = None
    """It is written as that function with this number as a last argument."""

    def __call__(self, *arguments: Formula) -> Formula:
        return call(self.name, *arguments)

    def at(self, fact: Formula, arguments: Sequence[Formula]) -> Formula:
        """One of the record's formulas, for these arguments."""
        names = (parameter.name for parameter in self.parameters)
        return substitute(fact, dict(zip(names, arguments, strict=not self.variadic)))
