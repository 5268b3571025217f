"""What any bound should satisfy, whatever it is about: it has a value, and more data never hurt."""

from contextlib import suppress
from dataclasses import replace

from boundcalc._audit.checks import Examiner
from boundcalc._audit.findings import Finding
from boundcalc._audit.proofs import Claim, claim_in
from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Statement
from boundcalc._model.expansion import expand
from boundcalc._prove.verdict import Verdict, written_out
from boundcalc._words import listed
from boundcalc.errors import UndefinedError, VacuousError

_SHARE_OF_THE_TIME = 1 / 10


def _decided(claim: Claim, examiner: Examiner) -> Verdict:
    return claim.decided(examiner.seconds * _SHARE_OF_THE_TIME)


def _with_ranges(statement: Statement) -> Statement:
    """An undeclared variable is positive, as it is for `solve`."""
    parts = [*(c.tree for c in (*statement.requires, *statement.concludes)), *statement.assumed]
    parts += [] if statement.chance is None else [statement.chance]
    names = {
        name for part in (*parts, *(d.tree for d in statement.definitions)) for name in part.names
    }
    return statement.changed(notation=[*map(statement.variable, names), *statement.notation])


def by_itself(statement: Statement, examiner: Examiner) -> Finding:
    """A proof, if the conclusions are true of all numbers. If not, that says nothing against it."""
    required = [condition.tree for condition in statement.requires]
    general = statement.changed(definitions=[d for d in statement.definitions if d.identity])
    claims = (claim_in(general, c.tree, *required) for c in statement.concludes)
    with suppress(UndefinedError, VacuousError):
        if statement.concludes and all(_decided(claim, examiner) for claim in claims):
            return Finding(
                "holds", "proved", ("The prover's checker replayed a proof of each line.",)
            )
    return Finding()


def has_a_value(statement: Statement, examiner: Examiner) -> Finding:
    """Its conditions wherever its side conditions hold, and its conclusions wherever those do."""
    statement, required = _with_ranges(statement), [c.tree for c in statement.requires]
    if not statement.conditions:
        return Finding()
    left_open = []
    chance = [] if statement.chance is None else [statement.chance <= 1]
    for formula in (*required, *(c.tree for c in statement.concludes), *chance):
        claim = claim_in(statement, formula, *([] if formula in required else required))
        for part, need in domain(claim.formula):
            # A power's domain has alternatives, of which the first is a positive base.
            plain = need if isinstance(need, Relation) else need.args[0]
            try:
                verdict = _decided(claim._replace(formula=plain), examiner)
            except VacuousError:
                return Finding(faults=("no values meet its side conditions",))
            except UndefinedError:
                left_open.append(to_text(part))
                continue
            if verdict.verdict == "refuted" and plain is need:
                at = written_out(verdict.witness or {})
                return Finding(
                    faults=(
                        f"{to_text(part)} has no value at {at}. Add a side condition, or a range",
                    )
                )
            left_open += [] if verdict else [to_text(part)]
    if left_open:
        return Finding(details=(f"Domain: not proved for {listed(dict.fromkeys(left_open))}.",))
    return Finding(details=("Domain: proved to have a value wherever it applies.",))


def is_monotone(statement: Statement, examiner: Examiner) -> Finding:
    """A larger sample, radius or chance of failure keeps an upper bound met. Less keeps a lower."""
    letters, is_required = statement.letters, bool(statement.requires)
    statement = _with_ranges(statement.posed_for([letters.examples, letters.failure]))
    expansion = expand(statement, statement.family, frozenset(), (), False)
    conditions = [r for c in expansion.conditions for r in tree.conjuncts(c.tree)]
    if not statement.requires:
        return Finding()
    sides = [side.tree for side in expansion.side_conditions]
    bare = statement.changed(assumes=[], definitions=[], notation=[*expansion.declared.values()])
    names = set().union(*(c.names for c in conditions)).difference(*expansion.ignores.values())
    alone = {tree.name_of(c.args[0]) for c in conditions}
    sizes = [
        n
        for n in sorted(names)
        if n in (letters.examples, letters.tasks) or (n in alone and statement.variable(n).whole)
    ]
    # In a conclusion, a radius is what is guaranteed. Only the chance of failure buys anything.
    is_bought = statement.chance is not None and statement.chance.op == "add"
    levels = letters.small if is_required else [letters.failure] * is_bought
    verdicts = {}
    for name in (*sizes, *(level for level in levels if level in names)):
        with suppress(UndefinedError, VacuousError):
            verdicts[name] = _stays_met(bare, conditions, sides, name, examiner)
    broken = {name: v for name, v in verdicts.items() if v.verdict == "refuted"}
    lines = {
        name: f"it is met at {written_out(v.witness or {})}, but not with {_moved(name)} for {name}"
        for name, v in broken.items()
    }
    # A bound may trade one size against another, but not be hurt by all of them.
    # One that only concludes may be about a total, which does grow.
    excused = [] if is_required and broken.keys() >= {*sizes} else sizes
    groups = {
        "proved in": [name for name, verdict in verdicts.items() if verdict],
        "no exception found in": [name for name, v in verdicts.items() if v.verdict == "unknown"],
        "not so in": [*broken],
    }
    summary = "; ".join(f"{words} {listed(group)}" for words, group in groups.items() if group)
    return Finding(
        details=(f"Monotone: {summary}.",) if summary else (),
        faults=tuple(
            f"it is not monotone: {line}" for name, line in lines.items() if name not in excused
        ),
    )


def _moved(name: str) -> str:
    return f"{name}_new"


def _stays_met(
    statement: Statement,
    conditions: list[Formula],
    sides: list[Formula],
    name: str,
    examiner: Examiner,
) -> Verdict:
    old, new, variable = tree.Variable(name), tree.Variable(_moved(name)), statement.variable(name)
    statement = statement.changed(notation=[*statement.notation, replace(variable, name=new.name)])

    def moved(formula: Formula) -> Formula:
        return tree.substitute(formula, {name: new})

    given = [new >= old if statement.side == "upper" else new <= old, *sides, *map(moved, sides)]
    if variable.vacuous_from:
        given += [old <= variable.vacuous_from, new <= variable.vacuous_from]
    moving = [r for c in conditions if name in c.names for r in tree.relations(c)]
    # That each margin grows is more than is needed, and often easier to prove.
    margins = [tree.sub(*tree.ordered_sides(r)) for r in moving if r.op not in ("==", "!=")]
    if len(margins) == len(moving):
        grows = tree.all_of(moved(margin) >= margin for margin in margins)
        if verdict := _decided(claim_in(statement, grows, *given), examiner):
            return verdict
    stays = tree.all_of(map(moved, moving))
    return _decided(claim_in(statement, stays, *given, *conditions), examiner)
