"""A bound in the course of a derivation, with the steps that led to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import sympy

from boundcalc._derive import algebra
from boundcalc._derive.proving import Check, Setting, Status
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, FormulaLike, as_formula, parse, to_text
from boundcalc._model import Statement, Variable
from boundcalc._model.variable import Range
from boundcalc._words import clipped
from boundcalc.errors import FormulaError

Kind = Literal["premise", "algebra", "argument"]
Role = Literal["assumes", "requires", "concludes", "chance"]
Formulas = FormulaLike | Sequence[FormulaLike]

CONDITIONS: tuple[Role, ...] = ("assumes", "requires")
ROLES: tuple[Role, ...] = (*CONDITIONS, "concludes")


class Line(NamedTuple):
    role: Role
    formula: Formula


@dataclass(frozen=True, eq=False)
class Step:
    """One step, with the `lines` of the bound that it changed and the `checks` that it raised.

    A "premise" is taken as given. An "algebra" step is sound once its checks are proved. An
    "argument" is probabilistic or combinatorial: `note` gives it, and no machine has checked it.
    """

    title: str
    kind: Kind
    lines: tuple[Line, ...] = ()
    checks: tuple[Check, ...] = ()
    note: str = ""
    premise: Statement | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "kind": self.kind,
            "note": self.note or None,
            "lines": [{"role": role, "formula": to_text(f)} for role, f in self.lines],
            "checks": [check.to_json() for check in self.checks],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Bound:
    """If `assumes` and `requires` hold, so does `concludes`, with probability at least `chance`.

    A `chance` of None means always. The bound is only as good as its `steps`: see `status`.
    """

    variables: Mapping[str, Variable]
    assumes: tuple[Formula, ...] = ()
    requires: tuple[Formula, ...] = ()
    concludes: tuple[Formula, ...] = ()
    chance: Formula | None = None
    steps: tuple[Step, ...] = ()

    @property
    def checks(self) -> tuple[Check, ...]:
        """Every side condition raised so far."""
        return tuple(check for step in self.steps for check in step.checks)

    @property
    def status(self) -> Status:
        """ "proved" only if every side condition is. Premises and arguments are taken as given."""
        found = {check.status for check in self.checks}
        return "refuted" if "refuted" in found else "unproved" if "unproved" in found else "proved"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            **{role: [to_text(formula) for formula in getattr(self, role)] for role in ROLES},
            "chance": None if self.chance is None else to_text(self.chance),
            "steps": [step.to_json() for step in self.steps],
        }

    def __repr__(self) -> str:
        return f"<Bound after {len(self.steps)} steps: {self.status}>"

    def __str__(self) -> str:
        from boundcalc._derive.wording import bound_text

        return bound_text(self)

    def _repr_markdown_(self) -> str:
        return f"```text\n{self}\n```"


def lines_of(bound: Bound) -> Iterator[Line]:
    yield from (Line(role, formula) for role in ROLES for formula in getattr(bound, role))
    if bound.chance is not None:
        yield Line("chance", bound.chance)


def chance_of(bound: Bound) -> Formula:
    return sympy.S.One if bound.chance is None else bound.chance


def names_in(bound: Bound) -> list[str]:
    return list(dict.fromkeys(n for _, formula in lines_of(bound) for n in tree.variables(formula)))


def setting(bound: Bound, without: Formula | None = None) -> Setting:
    """What a step may use: the ranges, the assumptions and the requirements."""
    facts = [fact for fact in (*bound.assumes, *bound.requires) if fact is not without]
    return Setting(bound.variables, facts)


def read(bound: Bound, source: FormulaLike) -> Formula:
    """A formula in which the bound's symbolic functions may be called."""
    functions = [name for name, variable in bound.variables.items() if variable.parameters]
    return parse(source, functions) if isinstance(source, str) else as_formula(source)


def read_value(bound: Bound, source: FormulaLike) -> Formula:
    value = read(bound, source)
    if tree.is_condition(value):
        raise FormulaError(f"'{clipped(to_text(value))}' is a relation, not a value.")
    return value


def read_relations(bound: Bound, sources: Formulas) -> tuple[Formula, ...]:
    formulas = [
        read(bound, s) for s in (sources if isinstance(sources, list | tuple) else [sources])
    ]
    for formula in formulas:
        if not tree.is_condition(formula):
            raise FormulaError(
                f"'{clipped(to_text(formula))}' is not an inequality. Compare it with >= or <=."
            )
    return tuple(relation for formula in formulas for relation in tree.relations(formula))


def advance(
    before: Bound,
    after: Bound,
    title: str,
    checks: Iterable[Check] = (),
    *,
    because: str = "",
    note: str = "",
    tidied: bool = True,
) -> Bound:
    """`after`, with the step from `before` on record. `because` makes the step an argument."""
    old = set(lines_of(before))
    raised = list(checks)
    changes: dict[str, Any] = {}
    for role in ROLES:
        kept: list[Formula] = []
        for formula in getattr(after, role):
            if tidied and Line(role, formula) not in old:
                formula = setting(after, formula).tidy(formula)
            if role in CONDITIONS and _needs_no_hypothesis(formula):
                raised.append(
                    Setting(after.variables).prove(formula, "a condition that is now met")
                )
                if raised[-1]:
                    continue
            if not any(algebra.restates(other, formula) for other in kept):
                kept.append(formula)
        changes[role] = tuple(kept)
    if after.chance is not None:
        changes["chance"] = setting(after).tidy(after.chance)
    after = replace(after, **changes)
    lines = tuple(line for line in lines_of(after) if line not in old)
    distinct = {c.claim: c for c in raised if not (c and _is_trivial(c.claim))}
    kind: Kind = "argument" if because else "algebra"
    step = Step(title, kind, lines, tuple(distinct.values()), because or note)
    return replace(after, steps=(*after.steps, step))


def _is_trivial(claim: Formula) -> bool:
    """Such as 2 > 0 or x = x, which is not worth a line once it is checked."""
    sides = tree.arguments_of(claim)
    return sides[0] == sides[-1] or all(side.is_Rational for side in sides)


def _needs_no_hypothesis(relation: Formula) -> bool:
    return algebra.is_constant(relation) or algebra.same(relation.lhs, relation.rhs)


def merged(first: Bound, second: Bound) -> Bound:
    """The first bound, under the conditions of both.

    Where the two give a variable different ranges, what the second adds becomes an assumption.
    """
    variables = {**second.variables, **first.variables}
    used, assumes = names_in(first), [*first.assumes, *second.assumes]
    for name in names_in(second):
        theirs = setting(second).variable(name)
        ours = setting(first).variable(name) if name in used else theirs
        if theirs.parameters:
            ours = replace(ours, range=str(ours._bounds.narrowed(theirs._bounds)))
        else:
            ends = zip(ours._bounds, ours._bounds.narrowed(theirs._bounds), strict=True)
            added = Range(*(None if new == old else new for old, new in ends))
            assumes += added.conditions(sympy.Symbol(name))
        variables[name] = replace(ours, whole=ours.whole or theirs.whole)
    steps = tuple(dict.fromkeys((*first.steps, *second.steps)))
    requires = (*first.requires, *second.requires)
    return Bound(variables, tuple(assumes), requires, first.concludes, first.chance, steps)


def shown(formula: Formula) -> str:
    return to_text(formula, decimals=True)
