"""The rules for inverse functions, for angles, and for powers of a negative number."""

from dataclasses import dataclass

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, Rewriter, above_zero
from boundcalc._kernel.context import Context, context
from boundcalc._kernel.reading import Reader
from boundcalc._kernel.rules import Rule, Work, insist
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Poly,
    Term,
    Unworkable,
    add,
    product,
    summands,
)

CIRCULAR = ("sin", "cos")
_MOST_TURNS = 12


def _rewritten(work: Work, rewrite: Rewriter, *more: Fact) -> None:
    """Prove the goal with terms that are equal to the old ones wherever the hypotheses hold."""
    *facts, target = (Fact(rewrite(f.term), f.relation) for f in (*work.known.facts, work.fact))
    work.prove("goal", target, context([*facts, *more], work.known.whole))


@dataclass(frozen=True)
class Invert(Rule):
    """A function's value gets a name. It lies in the function's range, and has that inverse."""

    value: Term
    new: str

    def apply(self, work: Work) -> None:
        name = work.fresh(self.new)
        ((call, _),) = self.value.factors
        if not isinstance(call, Atom) or self.new in call.variables | work.known.whole:
            raise Unworkable("the rule does not apply")
        work.require_values(call.term)
        record = atoms.record_of(call.kind, call.label)
        ranges: list[Fact] = []
        for least, most, is_open, when in record.values:
            for bound, side in ((least, 1), (most, -1)):
                if bound is not None and work.known.meets(record, when, call.args):
                    gap = name - atoms.instance(record, bound, call.args)
                    ranges.append(above_zero(gap * side, is_open))
        if record.inverse is None:
            raise Unworkable(f"the prover knows no inverse of {call.kind}")
        reader = Reader(work.known.plus(*ranges))
        reader.values = dict(zip((p.name for p in record.parameters), call.args, strict=True))
        reader.values["u"] = name
        gap = reader.term(record.inverse) - call.args[-1]
        insist(not reader.obligations)
        _rewritten(work, atoms.Replacer(call, name), *ranges, Fact(gap), Fact(-gap))


@dataclass(frozen=True)
class Angles(Rule):
    """Sines and cosines are expanded by the addition formulas, in those of one `angle`.

    If `square` is sin or cos, its square then gives way to 1 less the square of the other.
    """

    angle: Term
    square: str

    def apply(self, work: Work) -> None:
        insist(self.square in (*CIRCULAR, "") and self.angle is not ZERO)
        work.require_values(self.angle)
        _rewritten(work, _Expander(self.angle, self.square))


@dataclass(frozen=True)
class Circle(Rule):
    """The sine and cosine of an angle get names. Their squares add up to 1."""

    angle: Term
    sine: str
    cosine: str

    def apply(self, work: Work) -> None:
        names = work.fresh(self.sine), work.fresh(self.cosine)
        insist(
            self.sine != self.cosine
            and not {self.sine, self.cosine} & (work.known.whole | self.angle.variables)
        )
        work.require_values(self.angle)
        gap = names[0] ** 2 + names[1] ** 2 - 1
        facts, target = [*work.known.facts, Fact(gap), Fact(-gap)], work.fact
        for kind, name in zip(CIRCULAR, names, strict=True):
            value = atoms.apply(kind, (self.angle,))
            call = atoms.lone_atom(value, kind)
            if call is None:
                raise Unworkable("the rule does not apply")
            signs = [Fact(value * side, sign) for side in (1, -1) for sign in (">", ">=")]
            facts += filter(work.known.holds, signs)
            *facts, target = (
                Fact(atoms.replace(f.term, call, name), f.relation) for f in (*facts, target)
            )
        work.prove("goal", target, context(facts, work.known.whole))


class _Expander(Rewriter):
    def __init__(self, angle: Term, square: str) -> None:
        super().__init__()
        self._angle = angle
        self._sin, self._cos = (atoms.apply(kind, (angle,)) for kind in CIRCULAR)
        self._gone, self._kept = (self._sin, self._cos)[:: 1 if square == "sin" else -1]
        self._reduces = bool(square)

    def atom(self, old: Atom) -> Term:
        if old.kind not in CIRCULAR:
            return super().atom(old)
        inner = self(old.args[0])
        ratios = [part / self._angle for part in (inner, *summands(inner))]
        whole = (int(r.coefficient.p) for r in ratios if not r.factors and r.coefficient.q == 1)
        turns = next(whole, 0)
        insist(abs(turns) <= _MOST_TURNS)
        sin, cos = (atoms.apply(kind, (inner - self._angle * turns,)) for kind in CIRCULAR)
        step = self._sin if turns > 0 else -self._sin
        for _ in range(abs(turns)):
            sin, cos = sin * self._cos + cos * step, cos * self._cos - sin * step
        return sin if old.kind == "sin" else cos

    def power(self, base: Base, exponent: Exponent) -> Term:
        term = super().power(base, exponent)
        gone = atoms.lone_atom(self._gone, *CIRCULAR) or atoms.lone_atom(-self._gone, *CIRCULAR)
        if gone is None or not self._reduces:
            return term
        result = product(term.coefficient, ())
        for factor, power in term.factors:
            parts = factor.summands if isinstance(factor, Poly) else None
            if parts:
                result *= add(*(self._reduced(part, gone) for part in parts)) ** int(power)
            else:
                result *= self._reduced(product(1, [(factor, power)]), gone)
        return result

    def _reduced(self, monomial: Term, gone: Atom) -> Term:
        pairs = max(0, int(dict(monomial.factors).get(gone, 0)) // 2)
        return monomial * ((ONE - self._kept**2) / gone.term**2) ** pairs


@dataclass(frozen=True)
class Parity(Rule):
    """A whole term is even or odd. That settles the signs of the powers of negative numbers."""

    whole: Term

    def apply(self, work: Work) -> None:
        insist(work.known.is_whole(self.whole))
        work.require_values(self.whole)
        for parity in (0, 1):
            _rewritten(work, _Signer(work.known, self.whole, parity))


class _Signer(Rewriter):
    def __init__(self, known: Context, whole: Term, parity: int) -> None:
        super().__init__()
        self._known = known
        self._patterns = [(ZERO, 1), (ONE, -1), (whole - parity, 1), (whole - parity + 1, -1)]

    def atom(self, old: Atom) -> Term:
        if old.kind == "pow" and self._known.holds(Fact(-old.args[0], ">")):
            for pattern, sign in self._patterns:
                if self._known.is_whole((old.args[1] - pattern) / 2):
                    return atoms.exp(old.args[1] * atoms.log(old.args[0])) * sign
        return super().atom(old)
