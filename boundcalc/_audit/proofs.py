"""Checks that ask the prover."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundcalc._audit.checks import Examiner
from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import defined, without_calls
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc._model.variable import function_names
from boundcalc._prove.decide import decide
from boundcalc._prove.verdict import Verdict, written_out
from boundcalc._words import listed

_PROVED = "Machine-proved under its side conditions"


class Claim(NamedTuple):
    """An inequality for the prover. `written` is it, then the hypotheses that are its own."""

    formula: Formula
    where: Sequence[Formula] = ()
    integers: Sequence[str] = ()
    written: Sequence[Formula] = ()

    def __str__(self) -> str:
        claim, *given = map(to_text, self.written or [self.formula])
        return f"{claim}, given {listed(given)}" if given else claim

    def decided(self, seconds: float) -> Verdict:
        return decide(self.formula, self.where, self.integers, seconds)


def claim_in(statement: Statement, formula: Formula | str, *hypotheses: Formula | str) -> Claim:
    """The formula under the statement's ranges, and those side conditions that bear on it.

    Each value of a symbolic function, such as C(eps/8), is a variable with that function's range.
    """
    functions = function_names(statement.notation)
    asked, *given = (read(part, functions) for part in (formula, *hypotheses))
    parts = (asked, *statement.assumed, *given)
    (claim, *waiting), calls = without_calls([defined(statement, part, ()) for part in parts])
    names, where = set(claim.names), []
    while linked := [part for part in waiting if not part.names or names & part.names]:
        where += linked
        waiting = [part for part in waiting if part not in linked]
        names.update(*(part.names for part in linked))
    owners = {name: calls[name].name if name in calls else name for name in sorted(names)}
    ranged = {
        k: statement.declared[owner] for k, owner in owners.items() if owner in statement.declared
    }
    where += [r for name, v in ranged.items() for r in v.bounds.on(tree.Variable(name))]
    return Claim(
        claim, where, [name for name, variable in ranged.items() if variable.whole], (asked, *given)
    )


@dataclass(frozen=True)
class Steps:
    """The scalar steps of a written proof.

    `lemmas` stand alone, each as a claim and its hypotheses. The rest of the proof arrives at
    `facts`, from which the conclusions must follow, or at conditions that are `enough`, which must
    follow from the statement's. `free` are defaults that the proof does not rely on.
    """

    lemmas: Sequence[Sequence[str]] = ()
    facts: Sequence[str] = ()
    enough: Sequence[str] = ()
    free: Sequence[str] = ()

    def __call__(self, statement: Statement, catalog: Catalog) -> Iterator[Claim]:
        kept = [d for d in statement.definitions if d.name not in self.free]
        statement = statement.changed(definitions=kept)
        required = [condition.tree for condition in statement.requires]
        yield from (claim_in(statement, *lemma) for lemma in self.lemmas)
        yield from (claim_in(statement, condition, *required) for condition in self.enough)
        for conclusion in statement.concludes if self.facts else ():
            yield claim_in(statement, conclusion.tree, *required, *self.facts)


def proof(statement: Statement, examiner: Examiner) -> Finding:
    """For a statement that is nothing but inequalities between its free variables."""
    required = [condition.tree for condition in statement.requires]
    claims = [claim_in(statement, c.tree, *required) for c in statement.concludes]
    verdict = first_unproved(claims, examiner)
    if verdict is None:
        return Finding("holds", "proved", ("The prover's checker replayed a proof of each line.",))
    if verdict.verdict == "refuted":
        return Finding("fails", "witness", (refutation(verdict),), witness=verdict.witness)
    return _unsettled(verdict)


@dataclass(frozen=True)
class Argument:
    """A written proof. `claims` builds its arithmetic from the statements, for the prover."""

    page: str
    claims: Callable[[Statement, Catalog], Iterable[Claim]]

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        claims = list(self.claims(statement, examiner.catalog))
        verdict = first_unproved(claims, examiner)
        if verdict is None:
            steps = tuple(str(claim) for claim in claims if claim.formula not in claim.where)
            story = (f"Its proof is in {self.page}.", *(f"{_PROVED}: {step}." for step in steps))
            quoted = tuple(formula for claim in claims for formula in claim.written)
            return Finding("holds", "argued", story, scalar_steps=steps, formulas=quoted)
        if verdict.verdict == "refuted":
            return Finding(faults=(f"its proof in {self.page} breaks. {refutation(verdict)}",))
        return _unsettled(verdict)


@dataclass(frozen=True)
class Agreement:
    """Identities between a false statement and others, which show that it was copied rightly."""

    claims: Callable[[Statement, Catalog], Iterable[Claim]]

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        verdict = first_unproved(self.claims(statement, examiner.catalog), examiner)
        if verdict is None or verdict.verdict != "refuted":
            return Finding() if verdict is None else _unsettled(verdict)
        return Finding(faults=(f"it is not made of the terms of its proof. {refutation(verdict)}",))


def first_unproved(claims: Iterable[Claim], examiner: Examiner) -> Verdict | None:
    verdicts = (claim.decided(examiner.seconds_left) for claim in claims)
    return next((verdict for verdict in verdicts if verdict.verdict != "proved"), None)


def _unsettled(verdict: Verdict) -> Finding:
    return Finding(unsettled=(f"the prover did not settle {verdict.claim} in the time given",))


def refutation(verdict: Verdict) -> str:
    return f"{verdict.fails} is false at {written_out(verdict.witness or {})}."
