"""Looks for one small edit that makes a false claim provable."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Number, Power, Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.forms import Form
from boundcalc._paper.checking.polynomials import expanded, terms_in_order, tidy
from boundcalc._paper.checking.problems import Premise, problem_of
from boundcalc._paper.checking.reductions import Reducer
from boundcalc._paper.checking.samples import TOLERANCE, Samples
from boundcalc._paper.reading import things
from boundcalc._paper.reading.things import Chance, Inner, Norm, Operator

_MOST_EDITS = 800
_MOST_TRIES = 4
_MOST_TERMS_APART = 8
_LOOSEST, _TIGHT = 0.25, 0.03
_KINDS = ("sign", "number", "power", "function", "letter", "factor")
_SIGNS = frozenset([r"\sigma", r"\epsilon", r"\varepsilon", r"\xi", "g", "Z"])
_SWAPS = {"ceil": "floor", "floor": "ceil", "min": "max", "max": "min"}


class Edit(NamedTuple):
    kind: str  # one of _KINDS, or "direction"
    old: Formula
    new: Formula


class Mend(NamedTuple):
    edit: Edit
    claim: Relation | None
    """The reading with the edit, unless that lies within a thing."""
    is_exact: bool
    """The two sides become equal."""
    is_tight: bool
    """They come close somewhere."""

    def __str__(self) -> str:
        if self.claim is None:
            return f"${things.shown(self.edit.new)}$ for ${things.shown(self.edit.old)}$"
        if self.edit.kind == "direction":
            return f"the other way round: {to_text(self.claim)}"
        return f"{to_text(self.edit.new)} for {to_text(self.edit.old)}: {to_text(self.claim)}"


def mend_of(
    claim: Relation,
    premises: Sequence[Premise],
    strays: Collection[str],
    lone: Collection[str],
    dropped: Collection[str],
    ask: Asker,
) -> Mend | None:
    """Each edit is tried in floating point, and the tightest of those that pass is proved.

    The `lone` variables stand on one side only, and the `dropped` are those of them that no fact
    bounds. But for these, the sides must become equal.
    """
    own = [premise for premise in premises if premise.number < 0]
    premises = ask.measurable(claim, premises)
    samples = ask.samples(claim, premises)
    may_swap = claim.op == "==" and claim.lhs.names == claim.rhs.names
    is_measurable = len(samples) > 2 or not claim.names
    candidates, larger = [], tree.ordered_sides(claim)[0]
    for edit, mended in dict.fromkeys(islice(_edited(claim, strays), _MOST_EDITS * is_measurable)):
        if edit.kind == "letter" and not edit.old.names <= {*strays} and not may_swap:
            continue
        slack = samples.slack(mended)
        slack = slack[~np.isnan(slack)]
        if (4 if tree.has_binder(claim) else 2) * len(slack) <= len(
            samples
        ) or slack.min() < -TOLERANCE:
            continue
        least = samples.least_slack(mended) if slack.max() > TOLERANCE else 0
        # Where a bound stands for a term, twice the rest would mend it too.
        if edit.kind not in ("sign", "letter") and not larger.names.isdisjoint(dropped):
            continue
        # If it needs none of the paper's facts, they bound nothing.
        spare = dropped if not lone or ask.samples(claim, own).break_it(mended) else lone
        swapped = edit.old.names | edit.new.names if edit.kind == "letter" else frozenset()
        if spare := {*spare} - swapped:
            least = 0 if _is_exact_without(mended, spare, samples) else 1
        # An edit that leaves room to spare everywhere mends nothing: it only gives way.
        if least < (_TIGHT if edit.kind in ("sign", "factor") else _LOOSEST):
            candidates.append((max(float(slack.mean()), TOLERANCE), edit, mended, least))
    candidates.sort(
        key=lambda c: (c[0] > TOLERANCE and c[1].kind == "factor", c[0], _KINDS.index(c[1].kind))
    )
    for mean, edit, mended, least in candidates[:_MOST_TRIES]:
        if any(ask.proves(mended, some, 0.3) for some in ask.selections(mended, premises)):
            return Mend(edit, mended, mean <= TOLERANCE, least < _TIGHT)
    turned = Relation(claim.lhs, tree.MIRRORED[claim.op], claim.rhs)
    if claim.op == "==" or (dropped and not _is_exact_without(claim, dropped, samples)):
        return None
    if any(ask.proves(turned, some) for some in ask.selections(turned, premises)):
        return Mend(Edit("direction", claim, turned), turned, False, False)
    return None


def _is_exact_without(claim: Relation, dropped: Collection[str], samples: Samples) -> bool:
    """Whether the sides agree if those variables are all 0, as terms, or all 1, as factors."""
    if not any(side.names.isdisjoint(dropped) for side in claim.args):
        return False
    sides = (
        tree.substitute(tree.equal(*claim.args), dict.fromkeys(dropped, neutral))
        for neutral in (tree.ZERO, tree.ONE)
    )
    return any(
        isinstance(equation, Relation) and (samples.slack(equation) > -TOLERANCE).all()
        for equation in sides
    )


def inner_mend(start: Form, reducer: Reducer, ask: Asker) -> Mend | None:
    """An edit within a sum or a norm that makes an equation follow from linearity alone."""
    claim, leaves = start.claim, things.leaves(start.claim)
    normal, found = reducer.lasting[True], []
    if len(terms_in_order(normal(claim.lhs) - normal(claim.rhs))) > _MOST_TERMS_APART:
        return None
    for edit, mended in islice(_sides_edited(claim, leaves), _MOST_EDITS):
        if edit.kind == "sign" and _may_be_symmetric(edit.old, claim):
            continue
        if edit.kind != "factor" and (edit.kind != "letter" or things.stem(edit.old) != ""):
            left, right = (expanded(normal(side)) for side in mended.args)
            found += [(edit, Form(mended, ()))] if left == right else []
    for edit, form in sorted(found, key=lambda pair: _KINDS.index(pair[0].kind))[:1]:
        problem = problem_of(reducer.normal(form, True), reducer)
        if ask.proves(problem.claim, [*problem.needed, *problem.premises]):
            return Mend(edit, None, True, True)
    return None


def _may_be_symmetric(term: Formula, claim: Formula) -> bool:
    """Whether it is within an event, or a random sign within an expectation."""
    is_signed = not _SIGNS.isdisjoint(things.letters(term)) and any(
        operator.kind == "mean" and term in tree.walk(operator.body)
        for operator in things.each(claim, Operator)
    )
    return is_signed or any(term in tree.walk(c.args[0]) for c in things.each(claim, Chance))


def _edited(claim: Relation, strays: Collection[str]) -> Iterator[tuple[Edit, Relation]]:
    names = [Variable(name) for name in tree.variables(claim)]
    for name in (name for name in names if name.name in strays):
        for other in names:
            renamed = tree.substitute(claim, {name.name: other})
            if other != name and isinstance(renamed, Relation):
                yield Edit("letter", name, other), renamed
    yield from _sides_edited(claim, names)


def _sides_edited(claim: Relation, names: Sequence[Formula]) -> Iterator[tuple[Edit, Relation]]:
    for edit, right in _variants(claim.rhs, names, True):
        yield edit, Relation(claim.lhs, claim.op, right)
    for edit, left in _variants(claim.lhs, names, True):
        yield edit, Relation(left, claim.op, claim.rhs)


def _variants(
    formula: Formula, names: Sequence[Formula], is_term: bool
) -> Iterator[tuple[Edit, Formula]]:
    for kind, new in _edits_of(formula, names, is_term):
        if new != formula:
            yield Edit(kind, formula, new), new
    is_open = isinstance(formula, Operator | Norm | Inner | Chance) or not things.is_thing(formula)
    for at, part in enumerate(
        formula.args[: 1 if isinstance(formula, Operator | Norm | Chance) else None]
        if is_open
        else ()
    ):
        if formula.op == "pow" and at and isinstance(part, Number):
            continue
        is_inner_term = formula.op != "mul" and (formula.op != "pow" or at > 0)
        for edit, new in _variants(part, names, is_inner_term):
            if not (isinstance(formula, tree.Binder) and at):
                yield (
                    edit,
                    tree.rebuild(formula, [*formula.args[:at], new, *formula.args[at + 1 :]]),
                )


def _edits_of(
    formula: Formula, names: Sequence[Formula], is_term: bool
) -> Iterator[tuple[str, Formula]]:
    if isinstance(formula, Relation):
        return
    if is_term and formula != tree.ZERO:
        yield "sign", -formula
        if not isinstance(formula, Number):
            yield from (("number", _scaled(formula, k)) for k in (Fraction(2), Fraction(1, 2)))
        for name in names[:8] if formula.op != "add" else ():
            yield from (("factor", formula * name**k) for k in (1, -1))
    match formula:
        case Number(value) if value:
            size, sign = abs(value), 1 if value > 0 else -1
            others = [2 * size, size / 2, 1 / size, size + 1, size - 1, size**2, 4 * size, size / 4]
            others += [Fraction(1), size + Fraction(1, size.denominator)]
            others += [Fraction(size.numerator, max(size.denominator + k, 1)) for k in (1, -1)]
            yield from (("number", Number(sign * other)) for other in others if other > 0)
        case Power(base, Number(power)) if power != -1:
            powers = [2 * power, power / 2, power + 1, power - 1, -power, 1 / power, Fraction(1)]
            yield from (("power", base**other) for other in powers if other)
        case Power(base, exponent) if exponent.names:
            yield from (
                ("power", base**e) for e in (exponent + 1, exponent - 1, tidy(1 - exponent))
            )
        case _ if formula in names:
            yield from (("power", formula**k) for k in (Fraction(2), Fraction(1, 2)))
            yield "function", tree.log(formula)
            yield from (("letter", name) for name in names[:8])
        case tree.Call(function, arguments):
            if function in _SWAPS:
                yield "function", tree.call(_SWAPS[function], *arguments)
            if function in ("log", "abs", "ceil", "floor"):
                yield "function", arguments[0]
    if formula.op in ("mul", "log") and not is_term:
        yield "power", tree.sqrt(formula)


def _scaled(formula: Formula, scale: Fraction) -> Formula:
    front, *rest = tree.factors_of(formula)
    if isinstance(front, Number):
        return tree.mul(front.value * scale, *rest)
    return tree.mul(scale, formula)
