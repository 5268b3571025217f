"""Runs the checks on a catalog, and compares what they find with what the catalog records."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from boundcalc._audit.checks import Check, Examiner, Test, Witness, not_checked
from boundcalc._audit.findings import Entry, Finding
from boundcalc._audit.report import Audit, Headings
from boundcalc._model import Catalog, Statement
from boundcalc._progress import Progress, silent
from boundcalc.errors import InputError, UndecidedError


@dataclass(frozen=True)
class Plan:
    """`witnesses` are to refute the printed form and spare the repaired one.

    `checks` support the statement, or its repair if it has witnesses. The first that succeeds
    names the evidence, so a check that covers only a part must come later. `on_faulty` are
    further checks that the printed form was copied rightly. `needs` are the hypotheses in words
    that its models or its written proof rely on. Without `is_recorded`, nobody has given the
    statement a status, and only a counterexample is a fault.
    """

    checks: Sequence[Check]
    witnesses: Sequence[Witness] = ()
    on_faulty: Sequence[Check] = ()
    needs: Sequence[str] = ()
    is_recorded: bool = True


@dataclass(frozen=True)
class Syllabus:
    """What an audit covers: a plan for each id. Those not in `results` or `own` are steps."""

    plans: Mapping[str, Plan]
    results: Collection[str] = ()
    own: Collection[str] = ()
    headings: Headings = field(default_factory=Headings)


def run(
    examiner: Examiner, syllabus: Syllabus, ids: Sequence[str] = (), progress: Progress = silent
) -> Audit:
    """Audit the statements named, or else every one that has a plan."""
    chosen = ids or [s.id for s in examiner.catalog if s.id in syllabus.plans]
    entries = {}
    for done, id in enumerate(chosen):
        progress(done, len(chosen))
        entries[id] = _entry(stated(examiner.catalog, id), syllabus.plans.get(id), examiner)
    progress(len(chosen), len(chosen))
    traced = [entry if ids else _traced(entry, entries) for entry in entries.values()]
    results = tuple(entry for entry in traced if entry.id in syllabus.results)
    own = tuple(entry for entry in traced if entry.id in syllabus.own)
    steps = tuple(entry for entry in traced if entry not in results + own)
    return Audit(results, steps, own, examiner.seed, syllabus.headings)


def stated(catalog: Catalog, name: str) -> Statement:
    """A derivation that establishes nothing is audited too, as a statement without content."""
    try:
        return catalog[name]
    except (UndecidedError, InputError):
        if name not in catalog:
            raise
        return Statement(name, status="cited")


def examine(statement: Statement, plan: Plan | None, examiner: Examiner) -> Finding:
    """One form of a statement. The first check sets the evidence, unless another refutes it."""
    examiner = replace(examiner)  # restarts the clock
    if plan is None:
        return not_checked(statement, examiner)
    is_faulty_form = bool(plan.witnesses) and not statement.is_repair
    checks: Sequence[Check] = (
        (*plan.witnesses, *plan.on_faulty) if is_faulty_form else (*plan.checks, *plan.witnesses)
    )
    findings = [_safely(check, statement, examiner) for check in checks]
    for check in plan.checks:
        findings += check.on_families(statement, examiner) if isinstance(check, Test) else ()
    lacking = () if is_faulty_form else (h for h in plan.needs if not statement.supposes(h))
    faults = tuple(f"its checks rely on a hypothesis that it lacks: {words}" for words in lacking)
    found = _merged([*findings, Finding(faults=faults)])
    if not plan.is_recorded:
        refuted = [f"it is false. {found.details[0]}"] if found.status == "fails" else []
        status = "cited" if found.evidence == "none" else found.status
        return replace(found, status=status, faults=(*refuted, *found.faults))
    if found.status == statement.status:
        return found
    mismatch = f"the catalog records '{statement.status}', but the audit finds '{found.status}'"
    reason = f". {found.details[0]}" if found.status == "fails" else ""
    return replace(found, faults=(mismatch + reason, *found.faults))


def _entry(statement: Statement, plan: Plan | None, examiner: Examiner) -> Entry:
    printed = examine(statement, plan, examiner)
    repaired = examine(statement.repaired, plan, examiner) if statement.repaired else None
    if plan and plan.witnesses and not repaired:
        printed = replace(printed, faults=(*printed.faults, "the catalog has no repair for it"))
    return Entry(statement, printed, repaired)


def _safely(check: Check, statement: Statement, examiner: Examiner) -> Finding:
    """A statement may have been changed so far that a check cannot even read it."""
    try:
        return check(statement, examiner)
    except InputError as error:
        return Finding(faults=(f"a check cannot read it: {error}",))


def _merged(findings: Sequence[Finding]) -> Finding:
    refuting = [finding for finding in findings if finding.status == "fails"]
    settled = (f for f in findings if f.evidence != "none" or f.status == "cited")
    leader = refuting[0] if refuting else next(settled, Finding())
    others = [
        f for f in findings if f is not leader and (f in refuting or not refuting or not f.cases)
    ]
    return replace(
        leader,
        details=_joined(finding.details for finding in (leader, *others)),
        faults=_joined(finding.faults for finding in findings),
        unsettled=_joined(finding.unsettled for finding in findings),
        formulas=tuple(formula for finding in findings for formula in finding.formulas),
        scalar_steps=_joined(finding.scalar_steps for finding in findings),
        derived_from=() if refuting else _joined(finding.derived_from for finding in findings),
        models=0 if refuting else sum(finding.models for finding in findings),
        cases=0 if refuting else sum(finding.cases for finding in findings),
    )


def _joined(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for group in groups for line in group))


def _traced(entry: Entry, entries: Mapping[str, Entry]) -> Entry:
    """The entry, with each derivation followed down to what it rests on."""

    def grounds(id: str, seen: frozenset[str]) -> Iterator[tuple[str, str]]:
        if id not in entries or id in seen:
            yield id, "circular" if id in seen else "cited"
            return
        finding = entries[id].repaired or entries[id].printed
        if finding.status != "holds" or finding.evidence != "derived":
            kind = finding.evidence if finding.status == "holds" else finding.status
            yield id, "not settled" if kind == "none" else kind
            return
        for premise in finding.derived_from:
            yield from grounds(premise, seen | {id})

    def traced(finding: Finding) -> Finding:
        if finding.evidence != "derived":
            return finding
        leaves = dict(leaf for id in finding.derived_from for leaf in grounds(id, frozenset()))
        unsound = [
            f"it rests on {id}, which " + ("fails" if kind == "fails" else "rests on itself")
            for id, kind in leaves.items()
            if kind in ("fails", "circular")
        ]
        return replace(finding, rests_on=leaves, faults=(*finding.faults, *unsound))

    return replace(
        entry, printed=traced(entry.printed), repaired=entry.repaired and traced(entry.repaired)
    )
