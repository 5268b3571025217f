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
from boundcalc._paper.checking.polynomials import expanded
from boundcalc._paper.checking.problems import Premise, problem_of
from boundcalc._paper.checking.reductions import Form, Reducer
from boundcalc._paper.checking.samples import TOLERANCE, has_binder
from boundcalc._paper.reading import things
from boundcalc._paper.reading.things import Inner, Norm, Operator

_MOST_EDITS = 800
_MOST_TRIES = 4
_LOOSEST, _TIGHT = 0.25, 0.03
_KINDS = ("sign", "number", "power", "function", "letter", "factor")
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
    claim: Relation, premises: Sequence[Premise], strays: Collection[str], ask: Asker
) -> Mend | None:
    """Each edit is tried in floating point, and the tightest of those that pass is proved."""
    premises = ask.measurable(claim, premises)
    samples = ask.samples(claim, premises)
    candidates, is_same = [], claim.lhs.names == claim.rhs.names
    is_measurable = len(samples) > 2 and not has_binder(claim)
    for edit, mended in dict.fromkeys(islice(_edited(claim, strays), _MOST_EDITS * is_measurable)):
        if edit.kind == "letter" and not edit.old.names <= {*strays} and not is_same:
            continue
        slack = samples.slack(mended)
        slack = slack[~np.isnan(slack)]
        # An edit that leaves room to spare everywhere mends nothing: it only gives way.
        if 2 * len(slack) > len(samples) and -TOLERANCE < slack.min() < _LOOSEST:
            candidates.append((max(float(slack.mean()), TOLERANCE), edit, mended, slack.min()))
    for mean, edit, mended, least in sorted(
        candidates, key=lambda c: (c[0], _KINDS.index(c[1].kind))
    )[:_MOST_TRIES]:
        if any(ask.proves(mended, some) for some in ask.selections(mended, premises)):
            return Mend(edit, mended, mean <= TOLERANCE, least < _TIGHT)
    return reversal(claim, premises, ask)


def reversal(claim: Relation, premises: Sequence[Premise], ask: Asker) -> Mend | None:
    turned = Relation(claim.lhs, tree.MIRRORED[claim.op], claim.rhs)
    if claim.op != "==" and any(
        ask.proves(turned, some) for some in ask.selections(turned, premises)
    ):
        return Mend(Edit("direction", claim, turned), turned, False, False)
    return None


def inner_mend(start: Form, reducer: Reducer, ask: Asker) -> Mend | None:
    """An edit within a sum or a norm that makes an equation follow from linearity alone."""
    claim, leaves = start.claim, things.leaves(start.claim)
    found = []
    for edit, mended in islice(_sides_edited(claim, leaves), _MOST_EDITS):
        if edit.kind != "factor" and (edit.kind != "letter" or things.stem(edit.old) != ""):
            left, right = (expanded(reducer.lasting[True](side)) for side in mended.args)
            found += [(edit, Form(mended, ()))] if left == right else []
    for edit, form in sorted(found, key=lambda pair: _KINDS.index(pair[0].kind))[:1]:
        problem = problem_of(reducer.normal(form, True), reducer)
        if ask.proves(problem.claim, [*problem.needed, *problem.premises]):
            return Mend(edit, None, True, True)
    return None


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
    is_open = isinstance(formula, Operator | Norm | Inner) or not things.is_thing(formula)
    for at, part in enumerate(
        formula.args[: 1 if isinstance(formula, Operator | Norm) else None] if is_open else ()
    ):
        if formula.op == "pow" and at and isinstance(part, Number):
            continue
        is_inner_term = formula.op != "mul" and (formula.op != "pow" or at > 0)
        for edit, new in _variants(part, names, is_inner_term):
            if not (isinstance(formula, tree.Binder) and at and not part.names):
                yield (
                    edit,
                    tree.rebuild(formula, [*formula.args[:at], new, *formula.args[at + 1 :]]),
                )


def _edits_of(
    formula: Formula, names: Sequence[Formula], is_term: bool
) -> Iterator[tuple[str, Formula]]:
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
            yield from (("number", Number(sign * other)) for other in others if other > 0)
        case Power(base, Number(power)) if power != -1:
            powers = [2 * power, power / 2, power + 1, power - 1, -power, 1 / power, Fraction(1)]
            yield from (("power", base**other) for other in powers if other)
        case Power(base, exponent) if exponent.names:
            yield from (("power", base ** (exponent + k)) for k in (1, -1))
        case _ if formula in names:
            yield from (("power", formula**k) for k in (Fraction(2), Fraction(1, 2)))
            yield "function", tree.log(formula)
            yield from (("letter", name) for name in names[:8])
        case tree.Call(name, arguments):
            if name in _SWAPS:
                yield "function", tree.call(_SWAPS[name], *arguments)
            if name in ("log", "abs", "ceil", "floor"):
                yield "function", arguments[0]
    if formula.op in ("mul", "log") and not is_term:
        yield "power", tree.sqrt(formula)


def _scaled(formula: Formula, scale: Fraction) -> Formula:
    front, *rest = tree.factors_of(formula)
    if isinstance(front, Number):
        return tree.mul(front.value * scale, *rest)
    return tree.mul(scale, formula)
