"""The tangent-line method, for a sum of one function of each variable under one such condition."""

from collections.abc import Iterator

from boundcalc._kernel.atoms import Fact, above_zero, derivative, log, substitute_all
from boundcalc._kernel.rules import HERE, Lemma, Restate, Sides, Sum
from boundcalc._kernel.segments import Forget
from boundcalc._kernel.terms import ONE, ZERO, Term, add, summands, variable
from boundcalc._prove.attempts import Attempt, seems_true
from boundcalc._prove.polynomial.normal import after, has_symmetry, is_algebraic, ties
from boundcalc._prove.sampling import samples
from boundcalc._prove.solving import roots

_FEW = 4
_SHORT_BITS = 24


def tangent_lines(at: Attempt) -> Iterator[Attempt]:
    """Each summand is bounded by its tangent where the variables are equal, and these add up."""
    is_for_cones = len(at.names) <= _FEW and is_algebraic(at.term)
    if len(at.names) < 3 or is_for_cones or not ties(at.known) or not has_symmetry(at):
        return
    for fact in ties(at.known):
        first = at.names[0]
        level = substitute_all(fact.term, dict.fromkeys(at.names[1:], variable(first)))
        for value in (at.known.tidy(root) for root in roots(level, first) if not root.variables):
            centre = dict.fromkeys(at.names, value)
            if any(at.known.holds(Fact((variable(first) - value) * s, ">")) for s in (1, -1)):
                continue
            condition = next(filter(None, (_slices(g, centre) for g in _forms(fact.term))), None)
            for each in (at, *_in_logarithms(at)) if condition else ():
                if condition and (pieces := _slices(each.term, centre)):
                    yield from _peeled(each, pieces, condition, centre)
                    return


def _forms(term: Term) -> Iterator[Term]:
    """A term, and if it compares two products, one with its sign that compares their logarithms."""
    yield term
    if len(parts := sorted(summands(term), key=lambda part: part.coefficient)) == 2:
        yield log(parts[1]) - log(parts[0])


def _in_logarithms(at: Attempt) -> Iterator[Attempt]:
    """If the term is a product less a constant."""
    if 0 < len(at.term.atoms) == len(at.names):
        side = substitute_all(at.term, {at.names[0]: _zero_of_a_factor(at)})
        if not side.variables:
            yield after(at, Sides(at.term - side if side.coefficient < 0 else side, 0))


def _zero_of_a_factor(at: Attempt) -> Term:
    """Where the slope in the last variable vanishes, as the product then does."""
    return next(iter(roots(derivative(at.term, at.names[-1]), at.names[0])), ZERO)


def _slices(term: Term, centre: dict[str, Term]) -> dict[str, Term] | None:
    """What each variable adds as it leaves the centre, if these add up to the term's change."""
    middle = substitute_all(term, centre)
    found = {
        name: substitute_all(term, {k: v for k, v in centre.items() if k != name}) - middle
        for name in centre
    }
    return found if add(middle, *found.values()) is term else None


def _peeled(
    at: Attempt, pieces: dict[str, Term], condition: dict[str, Term], centre: dict[str, Term]
) -> Iterator[Attempt]:
    first = at.names[0]
    rate = substitute_all(
        derivative(pieces[first], first) / derivative(condition[first], first), centre
    )
    parts = [Fact(piece - rate * condition[name]) for name, piece in pieces.items()]
    if samples(at.known, at.term).allow(parts[0]):
        for part in parts:
            at = after(at, Sum(part))
        if at.steps and seems_true(at.goal):
            yield at.costing(-0.8)


def alone(at: Attempt) -> Iterator[Attempt]:
    """For a goal in one variable of many, keep of the hypotheses only its range."""
    others = sorted(at.known.variables - at.term.variables)
    if len(at.names) == 1 and len(others) > 1:
        x = variable(at.names[0])
        spans = ((x * side, at.known.range(x * side)) for side in (ONE, -ONE))
        ends = [
            Lemma(HERE, above_zero(signed - span.low, span.low_open))
            for signed, span in spans
            if span.low is not None and span.low.height_bits() < _SHORT_BITS
        ]
        at = after(at, Restate(), *ends) if ends else at
        for name in others:
            at = after(at, Forget(name, (), ())) if name in at.known.variables else at
        if at.steps and seems_true(at.goal):
            yield at.costing(-0.5)
