"""The rules for many variables, in words."""

from fractions import Fraction
from functools import reduce
from itertools import pairwise

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Variable
from boundcalc._kernel.atoms import raised
from boundcalc._kernel.cones import Cones
from boundcalc._kernel.context import FALSE, Context, Goal
from boundcalc._kernel.polynomials import Ring
from boundcalc._kernel.positivity import Combination, Part, PowerMean, Rescale, Symmetry, squares_in
from boundcalc._kernel.rules import Rule
from boundcalc._kernel.terms import ONE, ZERO, Term, add, number
from boundcalc._prove.express import expanded, formula_of

Words = list[str | Formula]

_LONGEST_SQUARES = 12
_SHORT_BITS = 40


def opening(rule: Rule, target: Goal) -> Words:
    """What leads up to the rule's premises. Nothing if the rule is not one of these."""
    known = target.context
    match rule:
        case Combination():
            return _combination(rule, target)
        case Cones():
            return _cones(rule, target)
        case Symmetry(names, True):
            return ["Rotating the variables changes nothing, so let ", Variable(names[-1]),
                    " be the least. That leaves "]  # fmt: skip
        case Symmetry(names, False):
            order = _listed([Variable(a) >= Variable(b) for a, b in pairwise(names)])
            return ["By symmetry, let ", *order, ". That leaves "]
        case Rescale(_, size, degree, new):
            root = formula_of(raised(size, Fraction(1, degree)), known)
            words: Words = ["Put ", Variable(new), " = ", root, ", and multiply each variable by "]
            return [*words, tree.div(Variable(new), root), ", which is 1. This becomes "]
        case PowerMean(parts, weights, power):
            name = "the Cauchy-Schwarz inequality" if power in (-1, 2) else "Hölder's inequality"
            total = tree.add(*(formula_of(part, known) for part in parts))
            chosen = _listed([formula_of(weight, known) for weight in weights])
            return ["Bound ", total, f" by {name}, with the weights ", *chosen, ". That leaves "]
    return []


def _listed(items: list[Formula]) -> Words:
    return [word for item in items for word in (", ", item)][1:]


def _combination(rule: Combination, target: Goal) -> Words:
    """As an identity for the left side, if its failure is used once and times a number."""
    known, failure = target.context, -target.fact.term
    using = [part for part in rule.parts if failure in part.factors]
    weight = add(*(each for part in using for each in part.summands())) / failure
    is_direct = bool(using) and not weight.factors and target.fact != FALSE
    parts = [part for part in rule.parts if not (is_direct and part in using)]
    scale = ONE / weight if is_direct else ONE
    total = tree.add(*(each for part in parts for each in _written(part, scale, known)))
    if is_direct:
        return ["The left side equals ", total, ", in which no term is negative"]
    return ["Otherwise ", total, " would be positive, but it is identically 0"]


def _written(part: Part, scale: Term, known: Context) -> list[Formula]:
    factors = [expanded(factor, known) for factor in part.factors if factor.factors]
    scale = reduce(Term.__mul__, (factor for factor in part.factors if not factor.factors), scale)

    def times(weight: Term, *more: Formula) -> Formula:
        first = [] if weight is ONE and (factors or more) else [formula_of(weight, known)]
        return tree.mul(*first, *factors, *more)

    if not part.basis:
        return [] if ZERO in part.factors else [times(scale)]
    squares = squares_in([[entry.coefficient for entry in row] for row in part.gram]) or []
    bits = max((entry.height_bits() for _, vector in squares for entry in vector), default=0)
    if len(squares) > _LONGEST_SQUARES or bits > _SHORT_BITS:
        return [times(ONE, Variable(f"SumOf{len(squares)}Squares"))]
    found = []
    for weight, vector in squares:
        base = add(*map(Term.__mul__, part.basis, vector))
        weight *= base.coefficient**2
        base /= number(base.coefficient)
        found.append(times(scale * weight, *[expanded(base, known) ** 2] * (base is not ONE)))
    return found


def _cones(rule: Cones, target: Goal) -> Words:
    known = target.context
    words: Words = (
        ["Remove the roots by comparing powers. "] if Ring([target.fact.term]).roots else []
    )
    for span in rule.spans:
        x, ends = (
            formula_of(span.power, known),
            [expanded(e, known) for e in (*span.low, *span.high)],
        )
        words += [", " if span is not rule.spans[0] else "Write "]
        if len(ends) == 2:
            words += [x, " as a mean of ", ends[0], " and ", ends[1]]
        elif ends:
            words += [x, " by its distance from ", ends[0]]
        else:
            words += [x, " by its size, for either sign"]
    pieces = 1 + sum(sum(map(bool, cut.ray)) - 1 for cut in rule.cuts if cut.place < 0)
    words.append(f". On each of {pieces} cones of these" if pieces > 1 else ". In these")
    words.append(" coordinates, no coefficient is negative")
    return words + [", after AM-GM"] * any(cut.means for cut in rule.cuts)
