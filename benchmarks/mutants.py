"""Mutates each constant and each hypothesis of the catalog, and audits each mutant.

    python benchmarks/mutants.py [RESULT ...]

A statement is taken as repaired. A mutant is `true` if the prover shows that the original implies
it, or if the audit proves, derives or argues it. It is `caught` if the audit finds a fault, and
`left open` if that ends as incomplete. Any other is `beyond` its checks, and is printed.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from boundcalc._audit.checks import Examiner, Test
from boundcalc._audit.proofs import claim_in
from boundcalc._audit.run import Plan, examine
from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Number
from boundcalc._model import Condition, Statement
from boundcalc._prove.settling import settle
from boundcalc.errors import InputError, VacuousError
from boundcalc.theorems import CATALOG
from boundcalc.theorems.syllabus import SYLLABUS

SECONDS, GLANCE = 300, 0.5


def neighbours(number: Number) -> list[Fraction]:
    """255 and 257 for 256, and 1/3 and 1/5 for 1/4."""
    if number.q == 1:
        return [number.value - 1, number.value + 1]
    return [Fraction(number.p, number.q + step) for step in (-1, 1)]


def variants(formula: Formula) -> Iterator[Formula]:
    """With one number changed, other than those that only spell a minus, a quotient or a root."""
    if isinstance(formula, Number):
        yield from map(Number, neighbours(formula))
    for at, part in enumerate(formula.args):
        is_exponent = formula.op == "pow" and at == 1
        is_spelling = part == tree.MINUS_ONE and (is_exponent or formula.op == "mul")
        if not is_spelling and not (is_exponent and part == tree.HALF):
            for changed in variants(part):
                yield tree.rebuild(formula, [*formula.args[:at], changed, *formula.args[at + 1 :]])


def mutants(statement: Statement) -> Iterator[tuple[str, Statement]]:
    def spliced(items, at, *new):
        return [*items[:at], *new, *items[at + 1 :]]

    for field in ("requires", "concludes"):
        conditions = getattr(statement, field)
        for at, condition in enumerate(conditions):
            for formula in variants(condition.tree):
                changed = spliced(conditions, at, Condition(formula, condition.label))
                yield to_text(formula), statement.changed(**{field: changed})
    for at, side in enumerate(statement.assumed):
        yield f"without {to_text(side)}", statement.changed(assumes=spliced(statement.assumed, at))
        for formula in variants(side):
            changed = spliced(statement.assumed, at, formula)
            yield f"assumes {to_text(formula)}", statement.changed(assumes=changed)
    for at, words in enumerate(statement.hypotheses):
        yield f"without '{words}'", statement.changed(hypotheses=spliced(statement.hypotheses, at))


def fate(mutant: Statement, original: Statement) -> str:
    has_its_words = mutant.hypotheses == original.hypotheses
    if has_its_words and is_weaker(mutant, original):
        return "true"
    listed = CATALOG[original.id]
    catalog = CATALOG.replacing(listed.changed(repaired=mutant) if listed.repaired else mutant)
    examiner, plan = Examiner(catalog, seconds=SECONDS), SYLLABUS.plans[original.id]
    # One check at a time, the quick ones first, since the first to object settles it.
    checks = sorted(plan.checks, key=lambda check: isinstance(check, Test))
    witnesses = Plan([], plan.witnesses, needs=plan.needs)
    evidence = set()
    for part in (witnesses, *(Plan([check]) for check in checks)):
        found = examine(mutant, replace(part, is_recorded=False), examiner)
        if found.faults:
            return "caught"
        evidence.add("open" if found.unsettled else found.evidence)
    if "open" in evidence:
        return "left open"
    is_shown = bool(evidence & {"proved", "derived", "argued"})
    return "true" if has_its_words and is_shown else "beyond"


def is_weaker(mutant: Statement, original: Statement) -> bool:
    own, wanted = ([c.tree for c in s.requires] for s in (mutant, original))
    given = [c.tree for c in original.concludes]
    lacking = (f for f in (*wanted, *original.assumed) if f not in (*own, *mutant.assumed))
    claims = [claim_in(mutant, condition, *own) for condition in lacking]
    changed = (c.tree for c in mutant.concludes if c.tree not in given)
    claims += [claim_in(mutant, conclusion, *own, *given) for conclusion in changed]
    try:
        return all(settle(c.formula, c.where, c.integers, GLANCE) for c in claims)
    except VacuousError:
        return True
    except InputError:
        return False


def main(ids: list[str]) -> Counter[str]:
    fates: Counter[str] = Counter()
    for listed in map(CATALOG.__getitem__, ids) if ids else CATALOG:
        original = listed.taken("repaired")
        is_checked = original.id in SYLLABUS.plans and original.status != "cited"
        own: Counter[str] = Counter()
        for name, mutant in mutants(original):
            outcome = fate(mutant, original) if is_checked else "of a result that is only cited"
            own[outcome] += 1
            if outcome in ("beyond", "left open"):
                print(f"  {outcome}: {name}")
        print(f"{original.id}: {summary(own)}", flush=True)
        fates += own
    print(f"In all: {summary(fates)}")
    return fates


def summary(fates: Counter[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in fates.most_common()) or "none"


if __name__ == "__main__":
    main(sys.argv[1:])
