"""The kinds of check. Each takes a statement from the catalog under audit, and gives a finding."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import Instance, defined, failure, judge, plain_values
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc._prove.decide import decide
from boundcalc._prove.verdict import Verdict, written_out
from boundcalc._words import listed
from boundcalc.errors import LimitError, UndecidedError
from boundcalc.finite import Family

_LEAST_SECONDS = 0.01


@dataclass(frozen=True)
class Examiner:
    """`samples` is the number of random models for each test. `seconds` is for each statement."""

    catalog: Catalog
    families: Sequence[Family] = ()
    samples: int = 60
    seed: int = 0
    seconds: float = 30
    started: float = field(default_factory=time.monotonic, init=False)

    @property
    def seconds_left(self) -> float:
        return max(self.started + self.seconds - time.monotonic(), _LEAST_SECONDS)


Check = Callable[[Statement, Examiner], Finding]


@dataclass(frozen=True)
class Witness:
    """A counterexample to the printed form. If `guarded`, that form's guards must exclude it."""

    build: Callable[[Statement], Iterable[Instance]]
    evidence: Literal["witness", "argued"] = "witness"
    guarded: bool = False

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        for instance in self.build(statement):
            if judge(statement, instance) != "fails":
                continue
            details = [f"{instance.model} {failure(statement, instance)}"]
            if self.evidence == "argued":
                details.append("This is a written argument, whose arithmetic is certified.")
            is_open = self.guarded and not statement.is_repair and _slips_by(statement, instance)
            slip = "its guards have lost a side condition, and let the witness through"
            values = plain_values(instance.values)
            return Finding(
                "fails", self.evidence, tuple(details), (slip,) if is_open else (), witness=values
            )
        if statement.is_repair:
            return Finding()
        name = getattr(self.build, "func", self.build).__name__
        return Finding(faults=(f"the witness '{name}' does not refute it",))


def _slips_by(statement: Statement, instance: Instance) -> bool:
    return judge(statement, instance, with_guards=True) == "fails"


class Pool(NamedTuple):
    """Models to test on: all of one small kind, which `kind` names, then random ones."""

    kind: str
    fixed: Callable[[], Iterable[Any]]
    draw: Callable[[random.Random], Any] | None = None
    takes_families: bool = False


@dataclass(frozen=True)
class Test:
    """The statement on each model of a pool. `cases` measures its quantities on one model."""

    cases: Callable[[Statement, Any, random.Random], Iterable[Instance]]
    pool: Pool

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        rng = random.Random(f"{examiner.seed} {statement.id}")
        kind, fixed, draw, _ = self.pool
        models = [*fixed(), *(draw(rng) for _ in range(examiner.samples) if draw)]
        found = self._on(models, statement, rng)
        if found.status == "fails":
            return found
        if not found.cases:
            return Finding(faults=(*found.faults, "no finite model meets its hypotheses"))
        kind += ", and random ones" if draw and examiner.samples else ""
        summary = f"Holds exactly in {found.cases:,} cases on {found.models:,} models: {kind}."
        return Finding(
            "holds", "tested", (summary,), found.faults, models=found.models, cases=found.cases
        )

    def on_families(self, statement: Statement, examiner: Examiner) -> Iterator[Finding]:
        """The same test on each family that the user passed."""
        for number, family in enumerate(examiner.families if self.pool.takes_families else (), 1):
            try:
                found = self._on([family], statement, random.Random(examiner.seed))
            except (LimitError, UndecidedError):
                yield Finding(details=(f"Your family {number} is too large for this test.",))
                continue
            if found.status == "fails":
                story = f"Your family {number} is a counterexample. {found.details[0]}"
                yield Finding("fails", "witness", (story,), witness=found.witness)
            elif found.cases:
                yield Finding(details=(f"Your family {number} passes {found.cases} cases.",))
            else:
                yield Finding(details=(f"Your family {number} gives no case of this test.",))

    def _on(self, models: Iterable[Any], statement: Statement, rng: random.Random) -> Finding:
        passed: Counter[object] = Counter()
        faults: list[str] = []
        for model in dict.fromkeys(models):
            for instance in self.cases(statement, model, rng):
                judgement, values = judge(statement, instance), plain_values(instance.values)
                if judgement == "holds":
                    passed[instance.model] += 1
                elif judgement == "fails":
                    story = f"{_place(instance)}. {failure(statement, instance)}"
                    return Finding("fails", "witness", (f"Take {story}",), witness=values)
                elif judgement == "open" and not faults:
                    faults.append(f"it could not be confirmed on {_place(instance)}")
        return Finding(faults=tuple(faults), models=len(passed), cases=passed.total())


def _place(instance: Instance) -> str:
    model = instance.model
    if isinstance(model, Family) and len(model.hypotheses) * model.points <= 40:
        spaces = ("; ".join(" ".join(map(str, h)) for h in space) for space in model.spaces)
        model = "the spaces " + listed(f"[{space}]" for space in spaces)
    return f"{model}, at {written_out(plain_values(instance.values))}"


class Claim(NamedTuple):
    """An inequality for the prover."""

    formula: Formula
    where: Sequence[Formula] = ()
    integers: Sequence[str] = ()


def claim_in(statement: Statement, formula: Formula | str, *hypotheses: Formula | str) -> Claim:
    """The formula under the statement's ranges, and those side conditions that bear on it."""
    formula = defined(statement, read(formula), ())
    names, where = set(tree.variables(formula)), []
    waiting = [defined(statement, read(part), ()) for part in (*statement.assumed, *hypotheses)]
    while linked := [part for part in waiting if names.intersection(tree.variables(part))]:
        where += linked
        waiting = [part for part in waiting if part not in linked]
        names.update(*map(tree.variables, linked))
    declared = {variable.name: variable for variable in statement.notation}
    variables = [declared[name] for name in sorted(names & declared.keys())]
    where += [r for v in variables for r in v.bounds.on(tree.Variable(v.name))]
    return Claim(formula, where, [variable.name for variable in variables if variable.whole])


def proof(statement: Statement, examiner: Examiner) -> Finding:
    """For a statement that is nothing but inequalities between its free variables."""
    required = [condition.tree for condition in statement.requires]
    claims = [claim_in(statement, c.tree, *required) for c in statement.concludes]
    verdict = _first_unproved(claims, examiner)
    if verdict is None:
        return Finding("holds", "proved", ("The prover's checker replayed a proof of each line.",))
    if verdict.verdict == "refuted":
        return Finding("fails", "witness", (_refutation(verdict),), witness=verdict.witness)
    return _unsettled(verdict)


@dataclass(frozen=True)
class Argument:
    """A written proof. `claims` builds its arithmetic from the statements, for the prover."""

    page: str
    claims: Callable[[Statement, Catalog], Iterable[Claim]]

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        claims = list(self.claims(statement, examiner.catalog))
        verdict = _first_unproved(claims, examiner)
        if verdict is None:
            proved = "; ".join(to_text(claim.formula) for claim in claims)
            story = f"The proof is written out in {self.page}. The prover certified: {proved}."
            return Finding("holds", "argued", (story,))
        if verdict.verdict == "refuted":
            return Finding(faults=(f"its proof in {self.page} breaks. {_refutation(verdict)}",))
        return _unsettled(verdict)


@dataclass(frozen=True)
class Agreement:
    """Identities between a false statement and others, which show that it was copied rightly."""

    claims: Callable[[Statement, Catalog], Iterable[Claim]]

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        verdict = _first_unproved(self.claims(statement, examiner.catalog), examiner)
        if verdict is None or verdict.verdict != "refuted":
            return Finding() if verdict is None else _unsettled(verdict)
        return Finding(
            faults=(f"it is not made of the terms of its proof. {_refutation(verdict)}",)
        )


def not_checked(statement: Statement, examiner: Examiner) -> Finding:
    errata = [f"Erratum {erratum.id}: {erratum.summary}." for erratum in statement.errata]
    known = errata if statement.status == "fails" else []
    return Finding("cited", "none", ("Nothing was checked.", *known, *statement.remarks))


def _first_unproved(claims: Iterable[Claim], examiner: Examiner) -> Verdict | None:
    verdicts = (decide(*claim, timeout=examiner.seconds_left) for claim in claims)
    return next((verdict for verdict in verdicts if verdict.verdict != "proved"), None)


def _unsettled(verdict: Verdict) -> Finding:
    return Finding(unsettled=(f"the prover did not settle {verdict.claim} in the time given",))


def _refutation(verdict: Verdict) -> str:
    return f"{verdict.fails} is false at {written_out(verdict.witness or {})}."
