"""Decides whether a link that fails for some values deserves a second look."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.mends import Mend, mend_of, reversal
from boundcalc._paper.checking.problems import Premise, Problem
from boundcalc._paper.checking.samples import has_binder
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question

_SMALL = {rf"\{name}" for name in ("epsilon", "varepsilon", "delta", "eta", "alpha", "gamma")}
_SMALL |= {"p", "q"}
_GENERIC = (Variable("C"), Variable("c"))
_LARGE = frozenset("dkKmMnNtT")


class Charge(NamedTuple):
    """A witness against a link, with the edit or the condition that would clear it."""

    problem: Problem
    witness: dict[str, str]
    mend: Mend | None = None
    condition: Formula | None = None


class Excuse(NamedTuple):
    """Why a link is not suspect. With no reason, it should follow but was not settled."""

    reason: str
    condition: str = ""
    is_final: bool = False
    """No other form of the link may be held against it."""


def examine(
    problem: Problem, question: Question, ask: Asker, mend: Mend | None = None
) -> Charge | Excuse:
    """`mend` is an edit that is already known to mend it."""
    claim = problem.claim
    claim = Relation(claim.lhs, {"<": "<=", ">": ">="}.get(claim.op, claim.op), claim.rhs)
    premises = [*problem.needed, *problem.premises]
    free = _free(problem, premises)
    strays = {n for n in problem.one_sided if isinstance(problem.meanings[n], Variable)}
    strays = {n for n in strays if things.letter(problem.meanings[n]) in question.strays}
    loose = [] if mend else loose_things(problem)
    letters = [name for name in loose if isinstance(problem.meanings[name], Variable)]
    shared = claim.lhs.names & claim.rhs.names
    if loose and (loose != letters or len(loose) > 1 + bool(strays) or not shared):
        return rests_on(problem.meanings[next((n for n in loose if n not in letters), loose[0])])
    measurable = ask.measurable(claim, premises)
    fitting = (c for c in customs_of(problem) if len(ask.samples(claim, [*measurable, *c])) > 2)
    customs = next(fitting, [])
    if not has_binder(claim) and not ask.samples(claim, [*measurable, *customs]).break_it(claim):
        return _as_usual(claim, measurable, customs, problem, ask)
    firm = [p for p in premises if p.origin != "convention" or free.isdisjoint(p.formula.names)]
    firm += [p for p in premises if p not in firm and p.formula.names <= {*letters}]
    firm += [p for p in customs if _is_sign(p.formula) and p.formula.names <= shared]
    is_dropped = any(not _may_cancel(name, problem) and name not in letters for name in free)
    mend = mend or (reversal(claim, firm, ask) if is_dropped else mend_of(claim, firm, strays, ask))
    if excuse := _excuse(problem, question, mend, free, strays):
        return excuse
    condition = None if free else _condition(claim, measurable, problem, ask)
    if condition is not None and not question.is_in_chain:
        return Excuse(f"it holds if {to_text(condition)}", to_text(condition), True)
    if mend is None and condition is None:
        return Excuse("it rests on a fact that was not read")
    for facts in _from_elsewhere(problem):
        if ask.proves(claim, [*measurable, *facts]):
            said = _text_of(p for p in ask.needed(claim, facts, measurable) if p in facts)
            return Excuse(f"it holds if {said}, as is said elsewhere", said, True)
    reply = ask(claim, [*premises, *customs], 0.5)
    if reply.witness is None:
        return _as_usual(claim, premises, customs, problem, ask)
    return Charge(problem, reply.witness, mend, condition)


def _as_usual(
    claim: Relation, premises: list[Premise], customs: list[Premise], problem: Problem, ask: Asker
) -> Excuse:
    """For a link at which no witness turns up."""
    if "necessary" in problem.form.kinds or claim != problem.claim:
        return Excuse("it holds in the simplest case, and rests on an argument", is_final=True)
    if ask.samples(claim, premises).break_it(claim) and ask.proves(claim, [*premises, *customs]):
        condition = _text_of(p for p in ask.needed(claim, customs, premises) if p not in premises)
        return Excuse(f"it holds if {condition}, as is usual", condition, True)
    return Excuse("", is_final=True)


def rests_on(thing: Formula) -> Excuse:
    return Excuse(f"it rests on what is known of ${things.shown(thing)}$")


def _text_of(premises: Iterable[Premise]) -> str:
    return " and ".join(dict.fromkeys(to_text(premise.formula) for premise in premises))


def _excuse(
    problem: Problem, question: Question, mend: Mend | None, free: set[str], strays: set[str]
) -> Excuse | None:
    """What in sight could justify the link, weighed against how plainly it is a slip."""
    claim = problem.claim
    is_same = not problem.one_sided
    untied = claim.names - {
        n
        for p in problem.premises
        if p.number >= 0 and not _is_sign(p.formula)
        for n in p.formula.names
    }
    if claim.op != "==" and any(problem.meanings[name] in _GENERIC for name in untied):
        return Excuse("its constant may change from line to line", is_final=True)
    if question.is_limiting and not (mend and mend.is_exact and mend.edit.kind != "sign"):
        return Excuse("the text says that it holds only in some sense or limit")
    is_slight = mend is not None and mend.edit.kind in ("sign", "number", "power")
    is_plain_slip = (
        mend is not None and mend.is_exact and (is_same or is_slight or mend.claim is None)
    )
    if mend and mend.edit.kind == "letter" and mend.edit.old.names <= strays:
        return None
    is_firm = question.is_in_chain and "necessary" not in problem.form.kinds
    if mend and mend.edit.kind in ("letter", "factor") and not (is_firm or mend.claim is None):
        return Excuse("it rests on a fact that was not read")
    if isinstance(claim.lhs, Variable) and claim.op == "==" and not (is_slight and not free):
        return Excuse("a definition, or an equation to solve")
    if (question.is_in_chain or problem.form.written_out) and (
        is_plain_slip or (mend and is_slight and mend.is_tight)
    ):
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
