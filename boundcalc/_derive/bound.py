"""A bound in the course of a derivation, with the steps that led to it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from boundcalc._derive import wording
from boundcalc._derive.algebra import is_constant, on_sides, restates
from boundcalc._derive.forms import shortest
from boundcalc._derive.proving import Check, Setting, Status
from boundcalc._derive.record import Line, Role, Step
from boundcalc._derive.sentences import notation, say
from boundcalc._document import BLANK, Document
from boundcalc._formula import reading, tree
from boundcalc._formula.reading import FormulaLike, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._model import Source, Statement, Variable
from boundcalc._model.parts import Sense
from boundcalc._model.variable import Range
from boundcalc._prove.algebra import same
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, InputError, UndecidedError

Formulas = FormulaLike | Sequence[FormulaLike]
Relations = tuple[Relation, ...]
Tidying = Literal["none", "plain", "full"]

_MET = "a condition that is now met"


@dataclass(frozen=True, eq=False, repr=False)
class Bound(wording.InSteps):
    """If `assumes` and `requires` hold, so does `concludes`, with probability at least `chance`.

    These four are SymPy views. A `chance` of None means always. The bound is only as good as its
    `steps`: see `status`.
    """

    variables: Mapping[str, Variable]
    assumed: Relations = ()
    required: Relations = ()
    concluded: Relations = ()
    probability: Formula | None = None
    steps: tuple[Step, ...] = ()

    @property
    def assumes(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self.assumed))

    @property
    def requires(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self.required))

    @property
    def concludes(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self.concluded))

    @property
    def chance(self) -> Any:
        return None if self.probability is None else to_sympy(self.probability)

    @property
    def checks(self) -> tuple[Check, ...]:
        """Every side condition raised so far."""
        return tuple(check for step in self.steps for check in step.checks)

    @property
    def status(self) -> Status:
        """ "proved" only if every side condition is. Premises and arguments are taken as given."""
        found = {check.status for check in self.checks}
        return "refuted" if "refuted" in found else "unproved" if "unproved" in found else "proved"

    def as_statement(self, id: str = "the derived bound", title: str = "") -> Statement:
        """For `solve`, `table`, `plot` and `plan`. Raises `UndecidedError` unless it is proved."""
        if faults := [check for check in self.checks if not check]:
            raise UndecidedError(f"{id} is not established: {faults[0]}.")
        require_unshifted(self, names_in(self), self.steps)
        return stated(self, id, title)

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            **{role: [*map(to_text, relations)] for role, relations in _by_role(self)},
            "chance": None if self.probability is None else to_text(self.probability),
            "steps": [step.to_json() for step in self.steps],
        }

    def laid_out(self, layout: wording.Layout) -> Document:
        names = notation(self.variables)
        faults = [check for check in self.checks if not check]
        return Document(
            "This bound is NOT established:" if faults else "",
            [
                wording.checks(faults, names, indent=2),
                wording.lines(lines_of(self), names, indent=0),
                *wording.sentences(
                    [*unsolved(self), *wording.standing(self.checks, self.steps)], names
                ),
                BLANK,
                *layout(self.steps, names),
            ],
        )

    def __repr__(self) -> str:
        return f"<Bound after {len(self.steps)} steps: {self.status}>"


def require_unshifted(bound: Bound, names: Collection[str], steps: Iterable[Step]) -> None:
    """Once one of these steps replaces n, d_H is its value at the new n, and not the usual d_H."""
    replaced = {name for step in steps for name in step.replaced}
    for part in (part for line in lines_of(bound) for part in tree.walk(line.tree)):
        if (name := tree.name_of(part)) and name in names:
            own = setting(bound).variable(name)
            if moved := replaced.intersection(
                (*own.parameters[len(part.args) :], *own.varies_with)
            ):
                raise InputError(
                    f"{name} changes with {min(moved)}, which a step replaced, so it now means "
                    f"something else. Substitute a formula or another name for {name}."
                )


def unargued(bound: Bound) -> list[Step]:
    """An argument says what its letters now mean, so the next step may rely on that."""
    return [step for step in bound.steps if step.kind != "argument"]


def noting(bound: Bound, **more: Any) -> Bound:
    """With more on the record of its last step."""
    return replace(bound, steps=(*bound.steps[:-1], replace(bound.steps[-1], **more)))


def stated(bound: Bound, id: str, title: str = "") -> Statement:
    """What the bound says, proved or not, with what its premises suppose and define."""
    premises = list(dict.fromkeys(step.premise for step in bound.steps if step.premise))
    replaced = {name for step in bound.steps for name in step.replaced}
    definitions = {d.name: d for premise in premises for d in premise.definitions}
    kept = [
        d
        for name, d in definitions.items()
        if replaced.isdisjoint(
            {name, *tree.variables(d.tree)} - {*setting(bound).variable(name).parameters}
        )
    ]
    argued = [step.note for step in bound.steps if step.kind == "argument"]
    statuses = {premise.status for premise in premises} | ({"cited"} if argued else set())
    families = {premise.family for premise in premises}
    chance = bound.probability
    likely = [] if chance is None else [f"with probability at least {to_text(chance)}"]
    return Statement(
        id,
        title,
        Source(id),
        notation=list(bound.variables.values()),
        hypotheses=list(dict.fromkeys(each for premise in premises for each in premise.hypotheses)),
        assumes=bound.assumed,
        requires=bound.required,
        sense=", ".join([*filter(None, dict.fromkeys(map(_lead, premises))), *likely]),
        concludes=bound.concluded,
        definitions=kept,
        family=families.pop() if len(families) == 1 and not replaced else None,
        side="lower" if any(premise.side == "lower" for premise in premises) else "upper",
        follows_from=[premise.id for premise in premises],
        remarks=[f"Argued, not machine-checked: {note}" for note in argued],
        status="fails" if "fails" in statuses else "cited" if "cited" in statuses else "holds",
        errata=list(dict.fromkeys(e for p in premises if p.status == "fails" for e in p.errata)),
    )


def _lead(premise: Statement) -> str:
    """Words such as "in expectation" or "for every learner", which algebra leaves in force."""
    assert isinstance(premise.sense, Sense)
    return premise.sense.lead


def _by_role(bound: Bound) -> list[tuple[Role, Relations]]:
    return [
        ("assumes", bound.assumed),
        ("requires", bound.required),
        ("concludes", bound.concluded),
    ]


def lines_of(bound: Bound) -> Iterator[Line]:
    yield from (Line(role, line) for role, relations in _by_role(bound) for line in relations)
    if bound.probability is not None:
        yield Line("chance", bound.probability)


def chance_of(bound: Bound) -> Formula:
    return tree.ONE if bound.probability is None else bound.probability


def names_in(bound: Bound) -> list[str]:
    return list(dict.fromkeys(n for line in lines_of(bound) for n in tree.variables(line.tree)))


def setting(bound: Bound, without: Formula | None = None) -> Setting:
    """What a step may use: the ranges, the assumptions and the requirements."""
    facts = [fact for fact in (*bound.assumed, *bound.required) if fact is not without]
    return Setting(bound.variables, facts)


def unsolved(bound: Bound) -> Iterator[str]:
    """A sentence for each requirement whose letter on the left is on the right too."""
    for line in bound.required:
        if isinstance(line.lhs, tree.Variable) and setting(bound).moves(line.rhs, line.lhs.name):
            yield say("Not solved for {}: the right side still depends on it.", line.lhs)


def read(bound: Bound, source: FormulaLike) -> Formula:
    """A formula in which the bound's symbolic functions may be called."""
    return reading.read(source, [name for name, v in bound.variables.items() if v.parameters])


def read_value(bound: Bound, source: FormulaLike) -> Formula:
    value = read(bound, source)
    if tree.is_condition(value):
        raise FormulaError(f"'{clipped(to_text(value))}' is a relation, not a value.")
    return value


def read_relations(bound: Bound, sources: Formulas) -> Relations:
    several = (
        sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
    )
    return single(read(bound, source) for source in several)


def single(conditions: Iterable[Formula]) -> Relations:
    """The links of all the chains."""
    found: list[Relation] = []
    for condition in conditions:
        if not tree.is_condition(condition):
            raise FormulaError(
                f"'{clipped(to_text(condition))}' is not an inequality. Compare it with >= or <=."
            )
        if any(part.op in ("or", "<~", ">~") for part in tree.conjuncts(condition)):
            raise InputError(
                "a derivation cannot hold 'or' or an order. Take the cases one at a time, and "
                "name the order's constant."
            )
        found += tree.relations(condition)
    return tuple(found)


def advance(
    before: Bound,
    after: Bound,
    title: str,
    checks: Iterable[Check] = (),
    *,
    because: str = "",
    tidying: Tidying = "plain",
) -> Bound:
    """`after`, with the step from `before` on record. `because` makes the step an argument."""
    old, raised = set(lines_of(before)), list(checks)
    # A new requirement is tidied under the assumptions alone, so that no two vouch for each other.
    settled = Setting(after.variables, [f for f in after.assumed if Line("assumes", f) in old])
    knowns = settled, Setting(after.variables, after.assumed), setting(after)
    parts = []
    for (role, relations), known in zip(_by_role(after), knowns, strict=True):
        kept: list[Relation] = []
        for line in relations:
            if tidying != "none" and Line(role, line) not in old:
                is_full = tidying == "full" and role == "concludes"
                line = on_sides(line, partial(shortest, known) if is_full else known.tidy)
            is_idle = role == "assumes" and Line(role, line) not in old and known.is_evident(line)
            if role != "concludes" and (is_idle or is_constant(line) or same(line.lhs, line.rhs)):
                others = [fact for fact in settled.facts if fact != line]
                raised.append(replace(settled, facts=others).prove(line, _MET))
                if raised[-1]:
                    continue
            if not any(restates(other, line) for other in kept):
                kept.append(line)
        parts.append(tuple(kept))
    chance = after.probability and setting(after).tidy(after.probability)
    after = Bound(after.variables, parts[0], parts[1], parts[2], chance, after.steps)
    lines = tuple(line for line in lines_of(after) if line not in old)
    distinct = {(c.relation, c.status): c for c in raised if not (c and _is_trivial(c.relation))}
    step = Step(title, "argument" if because else "algebra", lines, (*distinct.values(),), because)
    return replace(after, steps=(*after.steps, step))


def _is_trivial(claim: Formula) -> bool:
    """Such as 2 > 0 or x = x, which is not worth a line once it is checked."""
    return claim.args[0] == claim.args[-1] or all(isinstance(side, Number) for side in claim.args)


def merged(first: Bound, second: Bound) -> Bound:
    """The first bound, under the conditions of both.

    Where the two give a variable different ranges, what the second adds becomes an assumption.
    """
    used, assumed = names_in(first), [*first.assumed, *second.assumed]
    variables = {**second.variables, **first.variables}
    variables |= {name: setting(first).variable(name) for name in used}
    for name in names_in(second):
        theirs = setting(second).variable(name)
        ours = setting(first).variable(name) if name in used else theirs
        narrow = ours.bounds.narrowed(theirs.bounds)
        if theirs.parameters:
            ours = replace(ours, range=str(narrow))
        else:
            ends = zip(ours.bounds, narrow, strict=True)
            added = Range(*(None if new == old else new for old, new in ends))
            assumed += added.on(tree.Variable(name))
        variables[name] = replace(
            ours, whole=ours.whole or theirs.whole, random=ours.random or theirs.random
        )
    if not ({*first.steps} & {*second.steps}):
        require_unshifted(first, names_in(second), unargued(first))
        require_unshifted(second, used, unargued(second))
    return replace(
        first,
        variables=variables,
        assumed=tuple(assumed),
        required=(*first.required, *second.required),
        steps=tuple(dict.fromkeys((*first.steps, *second.steps))),
    )
