"""Decides whether a link that fails for some values deserves a second look."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.mends import Mend, mend_of
from boundcalc._paper.checking.problems import Premise, Problem
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question

_SMALL = {rf"\{name}" for name in ("epsilon", "varepsilon", "delta", "eta", "alpha", "gamma")}
_SMALL |= {"p", "q"}
_LARGE = frozenset("dkKmMnNtT")


class Charge(NamedTuple):
    """A witness against a link, with the edit or the condition that would clear it."""

    problem: Problem
    witness: dict[str, str]
    mend: Mend | None = None
    condition: Formula | None = None


class Excuse(NamedTuple):
    reason: str
    condition: str = ""
    is_final: bool = False
    """No other form of the link may be held against it."""
    proof: Sequence[Premise] = ()
    """The premises that prove it after all."""


def examine(problem: Problem, question: Question, ask: Asker) -> Charge | Excuse:
    claim = problem.claim
    claim = Relation(claim.lhs, {"<": "<=", ">": ">="}.get(claim.op, claim.op), claim.rhs)
    premises = [*problem.needed, *problem.premises]
    free = _free(problem, premises)
    strays = {n for n in problem.one_sided if isinstance(problem.meanings[n], Variable)}
    strays = {n for n in strays if things.letter(problem.meanings[n]) in question.strays}
    loose = loose_things(problem)
    letters = [name for name in loose if isinstance(problem.meanings[name], Variable)]
    shared = claim.lhs.names & claim.rhs.names
    if loose and (loose != letters or len(loose) > 1 + bool(strays) or not shared):
        thing = things.shown(
            problem.meanings[next((n for n in loose if n not in letters), loose[0])]
        )
        return Excuse(
            f"it rests on a fact about ${thing}$ that is not scalar, or not stated nearby"
        )
    is_lax = claim != problem.claim or "necessary" in problem.form.kinds
    if is_lax and ask.proves(claim, premises):
        return Excuse("it holds in the simplest case, and rests on an argument", is_final=True)
    for customs in customs_of(problem):
        if (reply := ask(claim, [*premises, *customs], 0.25)).verdict != "vacuous":
            break
    if reply.verdict == "proved":
        used = [p for p in ask.needed(claim, customs, premises) if p not in premises]
        if not used:
            return Excuse("", is_final=True, proof=premises)
        condition = to_text(tree.all_of(things.unique(premise.formula for premise in used)))
        return Excuse(f"it holds if {condition}, as is usual", condition, True)
    if reply.verdict != "refuted" or reply.witness is None:
        return Excuse("")
    firm = [p for p in premises if p.origin != "convention" or free.isdisjoint(p.formula.names)]
    firm += [p for p in premises if p not in firm and p.formula.names <= {*letters}]
    mend = mend_of(claim, firm, strays, ask)
    if excuse := _excuse(problem, question, mend, free, strays):
        return excuse
    for fact in _from_elsewhere(problem):
        if ask.proves(claim, [*premises, *fact]):
            used = [p for p in ask.needed(claim, fact, premises) if p in fact]
            condition = to_text(tree.all_of(premise.formula for premise in used))
            return Excuse(f"it holds if {condition}, as is said elsewhere", condition, True)
    condition = None if mend and mend.is_exact else _condition(claim, premises, problem, ask)
    if condition is not None and (question.is_limiting or not question.is_in_chain):
        return Excuse(f"it holds if {to_text(condition)}", to_text(condition), True)
    if mend is None and (condition is None or free):
        return Excuse("it fails for some values, so it rests on a fact that was not read")
    return Charge(problem, reply.witness, mend, condition)


def _excuse(
    problem: Problem, question: Question, mend: Mend | None, free: set[str], strays: set[str]
) -> Excuse | None:
    """What in sight could justify the link, weighed against how plainly it is a slip."""
    claim = problem.claim
    is_same = not problem.one_sided
    is_plain_slip = mend is not None and mend.is_exact and (is_same or mend.edit.kind == "sign")
    if mend and mend.edit.kind == "letter" and mend.edit.old.names <= strays:
        return None
    if (
        things.is_thing(things.bare(claim.lhs))
        and isinstance(claim.lhs, Variable)
        and claim.op == "=="
    ):
        return Excuse("a definition, or an equation to solve")
    if mend and mend.edit.kind == "letter" and not is_same:
        return Excuse("it puts one quantity for another, by a fact that was not read")
    if is_plain_slip and question.is_in_chain:
        return None
    if question.cited:
        return Excuse(f"a reason is given: {question.cited}")
    letters = {things.letter(problem.meanings[name]) for name in claim.names}
    if (unread := sorted(letters & question.unread)) and not is_plain_slip:
        return Excuse(f"the text says something of ${unread[0]}$ that is not scalar")
    return None


def loose_things(problem: Problem) -> list[str]:
    """Those on one side only that nothing in sight can remove."""
    free = sorted(_free(problem, [*problem.needed, *problem.premises]))
    return [n for n in free if not _may_cancel(n, problem) and not _is_bounded(n, problem)]


def _free(problem: Problem, premises: Sequence[Premise]) -> set[str]:
    """The things on one side only, of which the paper says no more than their sign."""
    tied = {
        name
        for premise in premises
        if premise.origin in ("text", "link", "user", "range") and not _is_sign(premise.formula)
        for name in premise.formula.names
        if premise.origin != "range" or len(premise.formula.names) > 1
    }
    return set(problem.one_sided) - tied


def _is_sign(fact: Formula) -> bool:
    return (
        isinstance(fact, Relation)
        and tree.ZERO in fact.args
        and all(not p.args for p in fact.args)
        and fact.op != "=="
    )


def _may_cancel(name: str, problem: Problem) -> bool:
    return sum(part == Variable(name) for part in tree.walk(problem.claim)) > 1


def _is_bounded(name: str, problem: Problem) -> bool:
    """Whether an inequality may drop it for its sign alone."""
    is_shared = bool(problem.claim.lhs.names & problem.claim.rhs.names)
    is_ranged = any(p.origin == "range" and p.formula.names == {name} for p in problem.premises)
    return problem.claim.op != "==" and is_shared and is_ranged


def customs_of(problem: Problem) -> Iterator[list[Premise]]:
    """What a paper may leave unsaid: things are positive, an epsilon is small, and n is large."""
    names = sorted(problem.claim.names)
    signs = [Premise(Variable(name) > 0, "convention") for name in names]
    sizes = [
        Premise(Variable(name) < 1 if letter in _SMALL else Variable(name) >= 2, "convention")
        for name in names
        if things.is_name(thing := problem.meanings[name])
        and (letter := things.letter(thing)) in (_SMALL | _LARGE)
    ]
    yield from ([*signs, *sizes], signs, [])


def _from_elsewhere(problem: Problem) -> Iterator[list[Premise]]:
    facts = [p for p in problem.elsewhere if not p.formula.names.isdisjoint(problem.claim.names)]
    yield from ([fact] for fact in facts)
    if facts[1:]:
        yield facts


def _condition(
    claim: Relation, premises: Sequence[Premise], problem: Problem, ask: Asker
) -> Formula | None:
    """A simple bound on one letter, under which an inequality is proved."""
    names = [Variable(n) for n in sorted(claim.names) if things.is_name(problem.meanings[n])]
    bounds: list[Formula] = [b for x in names for b in (x <= 1, x >= 1, x <= tree.HALF, x >= 3)]
    for bound in bounds[:16] if claim.op != "==" else ():
        if ask.proves(claim, [*premises, Premise(bound, "convention")], 0.05):
            return bound
    return None
