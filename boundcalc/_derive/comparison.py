"""Compares the outcome of a derivation with the statement that it should reach."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import sympy

from boundcalc._derive import algebra
from boundcalc._derive.bound import Bound, Step, chance_of, names_in, setting, shown
from boundcalc._derive.constants import Constant, paired
from boundcalc._derive.premises import as_bound
from boundcalc._derive.proving import Check, Setting, links
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula
from boundcalc._model import Statement

Verdict = Literal["derived", "partial", "unproved", "fails"]


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """A replayed derivation, and its comparison with the statement.

    verdict     "derived": the statement follows from the premises and the labelled arguments
                "partial": so do some of its conclusions, but the derivation omits `uncovered`
                "unproved": a side condition was not settled
                "fails": a step does not go through, or does not reach the statement. That is a
                fault of this derivation, and does not by itself make the statement false.
    problems    a line for each thing that is not proved, naming the constant or the condition
    comparison  the checks that the statement follows from `outcome`
    earlier     the derivations of its premises and of theirs, each after those that it uses
    figures     the printed and the derived bound at the values given, if any
    """

    statement: Statement
    outcome: Bound
    comparison: tuple[Check, ...] = ()
    constants: tuple[Constant, ...] = ()
    culprits: tuple[Constant, ...] = ()
    uncovered: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    stopped: str = ""
    earlier: tuple["Derivation", ...] = ()
    figures: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.outcome.steps

    @property
    def checks(self) -> tuple[Check, ...]:
        return (*self.outcome.checks, *self.comparison)

    @property
    def premises(self) -> tuple[Statement, ...]:
        return tuple(dict.fromkeys(step.premise for step in self.steps if step.premise))

    @property
    def graph(self) -> dict[str, list[str]]:
        """For each result that was derived on the way, the ids of its premises."""
        return {d.statement.id: [p.id for p in d.premises] for d in (*self.earlier, self)}

    @property
    def arguments(self) -> tuple[Step, ...]:
        """The probabilistic and combinatorial steps, which no machine has checked."""
        return tuple(step for step in self.steps if step.kind == "argument")

    @property
    def verdict(self) -> Verdict:
        found = {check.status for check in self.checks}
        if self.stopped or "refuted" in found:
            return "fails"
        return "unproved" if "unproved" in found else "partial" if self.uncovered else "derived"

    @property
    def problems(self) -> tuple[str, ...]:
        in_steps = [
            f"step {number}, {check}"
            for number, step in enumerate(self.steps, start=1)
            for check in step.checks
            if not check
        ]
        stopped = [self.stopped] if self.stopped else []
        at_the_end = [str(check) for check in self.comparison if not check]
        return (*stopped, *map(str, self.culprits), *in_steps, *at_the_end)

    def __bool__(self) -> bool:
        return self.verdict == "derived"

    def to_json(self) -> dict[str, Any]:
        outcome = self.outcome.to_json()
        return {
            "id": self.statement.id,
            "is_repair": self.statement.is_repair,
            "verdict": self.verdict,
            "problems": list(self.problems),
            "premises": [
                {"id": p.id, "is_repair": p.is_repair, "status": p.status} for p in self.premises
            ],
            "steps": outcome.pop("steps"),
            "outcome": outcome,
            "comparison": [check.to_json() for check in self.comparison],
            "constants": [constant.to_json() for constant in self.constants],
            "uncovered": list(self.uncovered),
            "remarks": list(self.remarks),
            "figures": list(self.figures),
            "graph": self.graph,
            "earlier": [derivation.to_json() for derivation in self.earlier],
        }

    def to_text(self, *, full: bool = False) -> str:
        """With `full`, the earlier derivations come first."""
        from boundcalc._derive.wording import derivation_text

        return "\n\n\n".join(map(derivation_text, [*(self.earlier if full else ()), self]))

    def to_latex(self, *, full: bool = False, standalone: bool = False) -> str:
        """The steps as `align*` displays, which need amsmath, amssymb and graphicx."""
        from boundcalc._derive.typesetting import derivation_latex, document

        body = "\n\n".join(map(derivation_latex, [*(self.earlier if full else ()), self]))
        return document(body) if standalone else body

    def __repr__(self) -> str:
        return f"<Derivation of {self.statement.name}: {self.verdict}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return f"```text\n{self}\n```"


def compare(
    bound: Bound, statement: Statement, part: str | None = None, printed: Bound | None = None
) -> Derivation:
    """Prove that the statement follows from the bound. Its guards are no part of what it says.

    `printed` stands in for the statement where that has been put in an equivalent form.
    """
    printed = printed or as_bound(statement, part, with_guards=False)
    variables = {**bound.variables, **printed.variables}
    variables |= {name: setting(printed).variable(name) for name in names_in(printed)}
    known = Setting(variables, setting(printed).facts).with_signs()
    checks = [*printed.checks, *_ranges(bound, known)]
    checks += [known.prove(line, "the derivation assumes it") for line in bound.assumes]
    checks += [known.prove(line, "the derivation requires it") for line in bound.requires]
    reached = known.given(*bound.concludes)
    checks += [reached.prove(line, "the statement concludes it") for line in printed.concludes]
    if bound.chance is not None and printed.concludes:
        claim = algebra.at_least(bound.chance, chance_of(printed))
        checks.append(known.prove(claim, "the probability"))
    is_refuted = any(check.status == "refuted" for check in checks)
    constants, culprits = _constants(bound, printed, statement, known, is_refuted)
    uncovered = [c.label for c in statement.concludes if part not in (None, c.label)]
    return Derivation(statement, bound, tuple(checks), constants, culprits, tuple(uncovered))


def _ranges(bound: Bound, known: Setting) -> Iterator[Check]:
    for name in names_in(bound):
        ours, theirs = setting(bound).variable(name), known.variable(name)
        is_inside = ours._bounds.narrowed(theirs._bounds) == theirs._bounds
        if is_inside and theirs.whole >= ours.whole:
            continue
        parameters = map(sympy.Symbol, ours.parameters)
        value = sympy.Function(name)(*parameters) if ours.parameters else sympy.Symbol(name)
        for need in known.membership(value, ours):
            yield known.prove(need, f"the range of {name} in the derivation")


def _constants(
    bound: Bound, printed: Bound, statement: Statement, known: Setting, is_refuted: bool
) -> tuple[tuple[Constant, ...], tuple[Constant, ...]]:
    """All that can be paired, and after a refutation those on the wrong side of their value."""
    labels = {c.formula: c.label for c in (*statement.requires, *statement.concludes)}
    ranges = Setting(known.variables, [f for f in printed.assumes if algebra.is_equation(f)])
    found: dict[tuple[Formula, Formula], Constant] = {}
    culprits: dict[str, Constant] = {}
    for role in ("requires", "concludes", "assumes"):
        for whole in getattr(printed, role):
            place = labels.get(whole) or f"the bound on {shown(whole.lhs)}"
            ours = [link for line in getattr(bound, role) for link in links(line)]
            for theirs, own in ((a, b) for a in links(whole) for b in ours):
                if algebra.is_equation(own) or own.rel_op[0] != theirs.rel_op[0]:
                    continue
                alike = tree.rebuild(own, tree.arguments_of(theirs))
                for constant, mixed in paired(alike, own, place):
                    found.setdefault((constant.printed, constant.derived), constant)
                    if constant.is_exact or not is_refuted:
                        continue
                    fact, goal = (own, mixed) if role == "concludes" else (mixed, own)
                    if ranges.given(fact).glance(goal).status == "refuted":
                        culprits[str(constant)] = constant
    return tuple(found.values()), tuple(culprits.values())
