"""Checks on finite models. A check takes a statement, and gives a finding."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import Instance, failure, judge, plain_values, why_spared
from boundcalc._model import Catalog, Statement
from boundcalc._prove.verdict import written_out
from boundcalc._words import listed
from boundcalc.errors import LimitError, UndecidedError
from boundcalc.finite import Family

UNCHECKED = "Nothing was checked."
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
    """A counterexample to the printed form, which the repair must withstand.

    If `guarded`, the printed form's guards must exclude it.
    """

    build: Callable[[Statement], Instance]
    evidence: Literal["witness", "argued"] = "witness"
    guarded: bool = False

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        instance = self.build(statement)
        judgement = judge(statement, instance)
        name = getattr(self.build, "func", self.build).__name__.replace("_", " ")
        if judgement == "fails":
            return self._refutation(statement, instance)
        if not statement.is_repair:
            return Finding(faults=(f"the witness '{name}' does not refute it",))
        if judgement == "open":
            return Finding(faults=(f"the witness '{name}' may still refute it",))
        reason = why_spared(statement, instance)
        return Finding(details=(f"It withstands the witness '{name}': {reason}.",))

    def _refutation(self, statement: Statement, instance: Instance) -> Finding:
        details = [f"{instance.model} {failure(statement, instance)}"]
        if self.evidence == "argued":
            details.append("This is a written argument, whose arithmetic is certified.")
        found = Finding("fails", self.evidence, (*details,), witness=plain_values(instance.values))
        if self.guarded and not statement.is_repair and judge(statement, instance, True) == "fails":
            slip = "its guards have lost a side condition, and let the witness through"
            return replace(found, faults=(slip,))
        return found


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


def not_checked(statement: Statement, examiner: Examiner) -> Finding:
    errata = [f"Erratum {erratum.id}: {erratum.summary}." for erratum in statement.errata]
    known = errata if statement.status == "fails" else []
    return Finding("cited", "none", (UNCHECKED, *known, *statement.remarks))
