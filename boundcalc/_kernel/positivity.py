"""Rules for goals in many variables: certificates of positivity, symmetry, and scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from boundcalc._kernel.atoms import Fact, above_zero, needs, raised, substitute_all
from boundcalc._kernel.context import context, negation
from boundcalc._kernel.rules import Rule, Work, insist
from boundcalc._kernel.terms import ONE, ZERO, Term, add, variable

_MAX_DEGREE = 12


class Part(NamedTuple):
    """The product of `factors` and, if there is a `basis` b, of the sum of gram[i][j] b_i b_j.

    `gram` is the lower triangle of a symmetric matrix of numbers.
    """

    factors: tuple[Term, ...]
    basis: tuple[Term, ...] = ()
    gram: tuple[tuple[Term, ...], ...] = ()

    def summands(self) -> list[Term]:
        weight = reduce(Term.__mul__, self.factors, ONE)
        return [
            weight * entry * self.basis[i] * self.basis[j] * (1 if i == j else 2)
            for i, row in enumerate(self.gram)
            for j, entry in enumerate(row)
        ] or [weight]


def squares_in(gram: Sequence[Sequence[fmpq]]) -> list[tuple[fmpq, list[fmpq]]] | None:
    """The matrix as a sum of d v v' with each d > 0, or None if it is not positive semidefinite."""
    rest, found = [list(row) for row in gram], []
    while rest:
        *column, pivot = rest.pop()
        if pivot < 0 or (not pivot and any(column)):
            return None
        if pivot:
            vector = [entry / pivot for entry in column]
            found.append((pivot, [*vector, fmpq(1)]))
            for row, entry in zip(rest, column, strict=True):
                if entry:
                    row[:] = [old - entry * share for old, share in zip(row, vector, strict=False)]
    return found


@dataclass(frozen=True)
class Combination(Rule):
    """If the goal failed, no part would be negative and one would be positive; yet they sum to 0.

    A factor is -f or is evidently not negative, unless another in its part is evidently zero.
    """

    parts: tuple[Part, ...]

    def apply(self, work: Work) -> None:
        failure, holds, is_positive = negation(work.fact), work.known.holds, False
        for part in self.parts:
            insist([len(row) for row in part.gram] == list(range(1, len(part.basis) + 1)))
            insist(not any(entry.factors for row in part.gram for entry in row))
            others = [factor for factor in part.factors if factor is not failure.term]
            work.require_values(*others, *part.basis)
            if any(holds(Fact(-factor)) and holds(Fact(factor)) for factor in others):
                continue
            work.require(*map(Fact, others))
            insist(squares_in([[e.coefficient for e in row] for row in part.gram]) is not None)
            is_positive = is_positive or (
                not part.basis
                and (failure.strict or len(others) == len(part.factors))
                and all(holds(Fact(factor, ">")) for factor in others)
            )
        total = add(*(each for part in self.parts for each in part.summands()))
        insist(is_positive and work.known.tidy(total) is ZERO)


@dataclass(frozen=True)
class PowerMean(Rule):
    """A weighted mean grows with its power. This holds the inequalities of Cauchy and Hölder.

    With W the sum of the weights, the sum of the parts is W times the mean of part/weight. So it
    is at least W times their mean of a power below 1, and at most that of a power above 1.
    """

    parts: tuple[Term, ...]
    weights: tuple[Term, ...]
    power: int

    def apply(self, work: Work) -> None:
        insist(self.parts and 0 < abs(self.power) <= _MAX_DEGREE)
        work.require_values(*self.parts, *self.weights)
        work.require(*(Fact(weight, ">") for weight in self.weights))
        work.require(*(above_zero(part, self.power < 0) for part in self.parts))
        pairs, total = zip(self.parts, self.weights, strict=True), add(*self.weights)
        inside = add(*(work.known.tidy(w * (part / w) ** self.power) for part, w in pairs))
        known = work.known.plus(Fact(total, ">"), above_zero(inside, self.power < 0))
        mean = known.tidy(total * raised(inside / total, Fraction(1, self.power)))
        side = 1 if self.power < 0 else -1
        rest = add(work.term, *(part * -side for part in self.parts)) + mean * side
        work.prove("rest", Fact(rest, work.fact.relation), known)


def permuted(fact: Fact, cycle: Sequence[str]) -> Fact:
    """Each variable of the cycle gives way to the next."""
    spare = variable("#spare")
    moves = {cycle[-1]: spare, **{a: variable(b) for a, b in reversed([*pairwise(cycle)])}}
    return Fact(substitute_all(fact.term, {**moves, "#spare": variable(cycle[0])}), fact.relation)


@dataclass(frozen=True)
class Symmetry(Rule):
    """Permuting these variables keeps the hypotheses true and f the same.

    If every permutation does, they may be taken in falling order. If rotations do, the last may be
    taken to be the least. A rotation and one swap generate every permutation.
    """

    names: tuple[str, ...]
    only_rotations: bool

    def apply(self, work: Work) -> None:
        insist(len(set(self.names)) == len(self.names) > 1)
        insist(len({name in work.known.whole for name in self.names}) == 1)
        kept = context(work.known.facts, work.known.whole)  # which may say less than was given
        for cycle in [self.names] if self.only_rotations else [self.names, self.names[:2]]:
            insist(permuted(work.fact, cycle).term - work.term is ZERO)
            work.require_values(work.term)
            for image in (permuted(fact, cycle) for fact in work.known.facts):
                work.require(*needs(image.term), image, known=kept)
        terms = list(map(variable, self.names))
        pairs = [(x, terms[-1]) for x in terms[:-1]] if self.only_rotations else pairwise(terms)
        work.prove("goal", work.fact, work.known.plus(*(Fact(a - b) for a, b in pairs)))


@dataclass(frozen=True)
class Rescale(Rule):
    """With new = size^(1/degree), multiplying the variables by new/size^(1/degree) changes nothing.

    Then `new` counts as a variable of its own, so a hypothesis on the size is one on `new` alone.
    Of the hypotheses as they were, `kept` remain.
    """

    names: tuple[str, ...]
    size: Term
    degree: int
    new: str
    kept: tuple[Fact, ...]

    def apply(self, work: Work) -> None:
        insist(1 <= self.degree <= _MAX_DEGREE)
        insist(self.new not in (*self.names, *self.size.variables, *work.known.whole))
        insist(all(self.new not in fact.term.variables for fact in self.kept))
        scale = work.fresh(self.new)
        kept = [Fact(self.size, ">"), *self.kept]
        work.require(*(need for fact in kept for need in (*needs(fact.term), fact)))
        kept.append(Fact(scale, ">"))
        kept += [
            Fact((scale - 1) * side)
            for side in (1, -1)
            if work.known.holds(Fact((self.size - 1) * side))
        ]
        known = context(kept, work.known.whole)
        moves = {name: variable(name) * variable("#one") for name in self.names}
        moves["#one"] = known.tidy(scale / raised(self.size, Fraction(1, self.degree)))
        *facts, target = (
            Fact(substitute_all(fact.term, moves), fact.relation)
            for fact in (*work.known.facts, work.fact)
        )
        work.prove("goal", target, known.plus(*facts))
