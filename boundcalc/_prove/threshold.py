"""The best constant in a claim: bisect with the refuter, then prove the side that survives."""

from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Number, substitute
from boundcalc._kernel.certificate import described
from boundcalc._kernel.logic import has_order
from boundcalc._kernel.statement import Statement
from boundcalc._kernel.terms import Rational, number
from boundcalc._numeric import holds
from boundcalc._numeric.real import Rounding, rounded
from boundcalc._prove.budget import Budget, OutOfTime
from boundcalc._prove.express import rational
from boundcalc._prove.inquiry import Inquiry, Result
from boundcalc._prove.sampling import simplest_between
from boundcalc._prove.settling import inquiry_into
from boundcalc.errors import InputError, NoSolutionError, UndecidedError, UndefinedError

_DECADES = (1, -1, 3, -3, 9, -9, 30, 100, 1000)
_SIZES = [fmpq(1), fmpq(2), fmpq(1, 2), *(fmpq(10) ** k for k in _DECADES)]
_PROBES = [*_SIZES, fmpq(0), *(-size for size in _SIZES)]
_MOST_PROBES = 80
_SMALLEST_SCALE, _WIDEST_SCALE = fmpq(1, 10**6), fmpq(1)


class _Hunt:
    def __init__(self, statement: Statement, name: str, budget: Budget) -> None:
        self.statement, self.name, self.budget = statement, name, budget
        self.is_whole = name in statement.integers
        links = [link for whole in statement.where for link in tree.relations(whole)]
        self._limits = [link for link in links if tree.variables(link) == (name,)]
        self._others = [link for link in links if link not in self._limits]
        self.refuted: tuple[Rational, Result] | None = None
        self.proved: tuple[Rational, Result] | None = None

    def _inquiry(self, value: Rational) -> Inquiry:
        if not self.budget:
            raise OutOfTime
        parts = (self.statement.claim, *self._others)
        claim, *where = (substitute(part, {self.name: rational(value)}) for part in parts)
        integers = tuple(name for name in self.statement.integers if name != self.name)
        return inquiry_into(Statement(claim, tuple(where), integers))

    def probes(self) -> list[Rational]:
        """Values that the hypotheses allow, including some near the numbers that they mention."""
        marks = [
            fmpq(p.p, p.q)
            for link in self._limits
            for p in tree.walk(link)
            if isinstance(p, Number)
        ]
        near = [(a + b) / 2 for a in marks for b in marks]
        near += [mark + step for step in (1, -1, fmpq(1, 10**9), fmpq(-1, 10**9)) for mark in marks]
        values = [
            v
            for v in dict.fromkeys([*_PROBES[:3], *near, *_PROBES])
            if v.q == 1 or not self.is_whole
        ]
        return [v for v in values if self.allows(v)]

    def allows(self, value: Rational) -> bool:
        with suppress(UndefinedError):
            return all(holds(link, {self.name: value}) for link in self._limits)
        return False

    def fails_at(self, value: Rational) -> bool:
        """Whether a quick search, begun at the last counterexample, refutes the claim."""
        inquiry, result = self._inquiry(value), None
        inquiry.check_values()
        if self.refuted:
            texts = self.refuted[1]["witness"].items()
            last = {name: read(text) for name, text in texts}
            result = inquiry.refutation_near(
                {n: fmpq(v.p, v.q) for n, v in last.items() if isinstance(v, Number)}
            )
        if result := result or inquiry.quick_refutation():
            self.refuted = value, {**described(inquiry.statement), **result}
        return bool(result)

    def settle(self, value: Rational, share: float) -> str:
        result = self._inquiry(value).settle(self.budget.share(share))
        if result["verdict"] == "proved":
            self.proved = value, result
        elif result["verdict"] == "refuted":
            self.refuted = value, result
        return str(result["verdict"])

    def confirm(self, value: Rational, refutation: Result) -> None:
        """The witness as it is printed must break the statement as it was typed."""
        witness = {name: read(text) for name, text in refutation["witness"].items()}
        if not inquiry_into(self.statement).failure_at({**witness, self.name: rational(value)}):
            raise UndecidedError("the counterexample could not be confirmed on the claim as typed.")

    def bracket(self) -> Rational:
        """A value that survives the refuter. `refuted` then holds one that does not."""
        survivor, undefined = None, {}
        values = self.probes()
        for tried, value in enumerate(values, 1):
            try:
                if not self.fails_at(value) and (survivor is None or not self.refuted):
                    survivor = value
            except UndefinedError as error:
                undefined[value] = error
            if survivor is not None and self.refuted:
                return survivor
            if tried == len(values) < _MOST_PROBES and undefined and survivor is not None:
                # The claim may fail just before it stops having a value.
                nearest = min(undefined, key=lambda other: abs(other - survivor))
                values += filter(self.allows, [self.between(survivor, nearest)])
        if undefined and survivor is None and not self.refuted:
            raise next(iter(undefined.values()))
        found = "fails at" if self.refuted else "was not refuted at"
        raise NoSolutionError(
            f"the claim {found} {'every' if self.refuted else 'any'} value of {self.name} that was "
            "tried, so no best constant was found. Check the claim and its conditions."
        )

    def between(self, a: Rational, b: Rational) -> Rational:
        """A short decimal near the middle, on a logarithmic scale if the ends are far apart."""
        low, high = (a, b) if a < b else (b, a)
        middle = (low + high) / 2
        if low * high > 0 and not fmpq(1, 20) < low / high < 20:
            middle = (low if low > 0 else high) * (
                high / low if low > 0 else low / high
            ).floor().isqrt()
            high = low + abs(middle) / 4
        if self.is_whole:
            return fmpq(middle.floor())
        unit = fmpq(10) ** (len(str((high - low).p)) - len(str((high - low).q)) - 2)
        return fmpq(round(middle / unit)) * unit


def best_constant(statement: Statement, name: str, tolerance: str, budget: Budget) -> Result:
    if has_order(statement.claim):
        raise InputError(f"an order hides its constant. Write it out, as in f <= {name}*g.")
    hunt, exact = _Hunt(statement, name, budget), number(Fraction(tolerance)).coefficient

    def goal_width(value: Rational) -> Rational:
        return (
            fmpq(1)
            if hunt.is_whole
            else exact * min(_WIDEST_SCALE, max(abs(value), _SMALLEST_SCALE))
        )

    def are_apart(value: Rational, other: Rational) -> bool:
        return bool(abs(value - other) > (1 if hunt.is_whole else goal_width(value) / 4))

    with suppress(OutOfTime):
        safe = hunt.bracket()
        while hunt.refuted and not hunt.proved:
            good = safe
            while are_apart(good, hunt.refuted[0]):
                middle = hunt.between(good, hunt.refuted[0])
                good = good if hunt.allows(middle) and hunt.fails_at(middle) else middle
            if not hunt.allows(good):  # the hypotheses leave a gap, so go to its other edge
                barred, good = good, safe
                while are_apart(good, barred):
                    middle = hunt.between(good, barred)
                    good, barred = (middle, barred) if hunt.allows(middle) else (good, middle)
            _prove_near(hunt, good, safe, goal_width(good))
            if hunt.refuted[0] == safe:
                break
    if not (hunt.refuted and hunt.proved):
        known = (
            f"; it fails at {name} = {_decimal(hunt.refuted[0], 'nearest')}" if hunt.refuted else ""
        )
        raise UndecidedError(
            f"the claim was proved for no value of {name} in the time given{known}."
        )
    hunt.confirm(*hunt.refuted)
    low, high = sorted([hunt.refuted[0], hunt.proved[0]])
    figures = len(str((max(-low, high) / (high - low)).floor())) + 3
    return {
        "name": name,
        "claim": to_text(statement.claim),
        "lower": _decimal(low, "down", figures),
        "upper": _decimal(high, "up", figures),
        "is_tight": bool(high - low <= goal_width(high) * (1 if hunt.is_whole else 2)),
        "proved_at": _exactly(hunt.proved[0]),
        "refuted_at": _exactly(hunt.refuted[0]),
        "proof": hunt.proved[1],
        "refutation": hunt.refuted[1],
    }


def _prove_near(hunt: _Hunt, good: Rational, safe: Rational, width: Rational) -> None:
    """Prove the claim as close to the refuted value as will work, or refute a further value."""
    assert hunt.refuted
    bad = hunt.refuted[0]
    side = 1 if good > bad else -1
    # The best constant is often a simple fraction, and easier to prove than its neighbours.
    simple = simplest_between(*sorted([bad + side * width / 10**6, good + side * width / 4]))
    values = [simple] if simple.q < 1000 and not hunt.is_whole else []
    values += [good if hunt.is_whole else hunt.between(good, good + side * width / 2)]
    values += [hunt.between(good, good + side * width * 10**k) for k in (2, 4, 6)]
    for value in [*(v for v in values if (safe - v) * side > 0 and hunt.allows(v)), safe]:
        if hunt.settle(value, share=0.35) != "unknown":
            return
    raise OutOfTime


def _decimal(value: Rational, rounding: Rounding, figures: int = 0) -> str:
    return str(rounded(value, rounding, max(figures, 40 if value.q == 1 else 20)))


def _exactly(value: Rational) -> str:
    return to_text(rational(value), decimals=value.q > 1000)
