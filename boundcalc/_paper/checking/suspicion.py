"""Decides whether a link that fails for some values deserves a second look."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.linearity import SUMS_A_SERIES, is_hidden
from boundcalc._paper.checking.mends import Mend, mend_of
from boundcalc._paper.checking.problems import Premise, Problem
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question

SMALL = {rf"\{name}" for name in ("epsilon", "varepsilon", "delta", "eta", "alpha", "gamma")}
SMALL |= {"p", "q"}
_GENERIC = (Variable("C"), Variable("c"))
_DATA = frozenset([r"\ell", "l", "r", "g", "w", "x", "y", "z", "X", "Y", "Z"])
LARGE = frozenset([*"dHkKmMnNtT", r"\kappa"])


class Charge(NamedTuple):
    """A witness against a link, with the edit or the condition that would clear it."""

    problem: Problem
    witness: dict[str, str]
    mend: Mend | None = None
    condition: Formula | None = None
    reason: str = ""
    """Why it is suspect, if it has neither."""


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
    free = free_things(problem, premises)
    strays = strays_of(problem, question)
    loose = [] if mend else loose_things(problem)
    letters = [name for name in loose if isinstance(problem.meanings[name], Variable)]
    shared = claim.lhs.names & claim.rhs.names
    if loose and (loose != letters or len(loose) > 1 + bool(strays) or not shared):
        return rests_on(problem.meanings[next((n for n in loose if n not in letters), loose[0])])
    measurable = ask.measurable(claim, premises)
    fitting = (c for c in customs_of(problem) if len(ask.samples(claim, [*measurable, *c])) > 2)
    customs = next(fitting, [])
    if not ask.samples(claim, [*measurable, *customs]).break_it(claim):
        return _as_usual(claim, measurable, customs, problem, ask)
    dropped = {name for name in free - strays if not _may_cancel(name, problem)}
    unsigned = dropped - {*letters}
    firm = [p for p in premises if p.origin != "convention" or unsigned.isdisjoint(p.formula.names)]
    firm += [p for p in customs if _is_sign(p.formula) and p.formula.names <= shared]
    if not mend and not (dropped & claim.lhs.names and dropped & claim.rhs.names):
        ask.renew()
        lone = free_things(problem, [p for p in premises if p.number < 0])
        lone = {name for name in lone if not _may_cancel(name, problem) and claim.op != "=="}
        mend = mend_of(claim, firm, strays, lone, lone & free, ask)
    # Points that were moved onto a bound between two letters are no case of their own.
    unbounded = [p for p in (*measurable, *customs) if len(p.formula.names) == 1]
    if claim.op == "==" and ask.samples(claim, unbounded).often_meet(claim):
        return Excuse("it holds in some cases, and rests on which one applies")
    if question.is_limiting and not (mend and _survives_a_limit(mend, problem, measurable, ask)):
        return Excuse("the text says that it holds only in some sense or limit")
    if excuse := _excuse(problem, question, mend, free, strays):
        return excuse
    condition = None if free else _condition(claim, measurable, problem, ask)
    if condition is not None and _may_be_known(condition, problem, question):
        return Excuse(f"it holds if {to_text(condition)}", to_text(condition), True)
    is_evaluated = tree.has_binder(claim) or any(
        r.step == SUMS_A_SERIES for r in problem.form.reductions
    )
    is_evaluated &= claim.op == "==" and question.is_in_chain and not problem.one_sided
    if mend is None and condition is None and not is_evaluated:
        return Excuse("it rests on a fact that was not read")
    for facts in _from_elsewhere(problem):
        if ask.proves(claim, [*measurable, *facts]):
            said = _text_of(p for p in ask.needed(claim, facts, measurable) if p in facts)
            return Excuse(f"it holds if {said}, as is said elsewhere", said, True)
    is_odd = mend and mend.is_exact and len(measurable) < len(premises)
    if is_odd and ask(claim, premises, 0.2).verdict == "vacuous":
        # Facts from several cases clash, but a slip in algebra depends on none of them.
        premises = [*problem.needed, *measurable]
        problem = replace(problem, premises=tuple(p for p in problem.premises if p in measurable))
    if (witness := ask.witness(claim, [*premises, *customs])) is None:
        return _as_usual(claim, premises, customs, problem, ask)
    return Charge(problem, witness, mend, condition, "the sum or integral has another value")


def _survives_a_limit(mend: Mend, problem: Problem, premises: list[Premise], ask: Asker) -> bool:
    """Whether the slip remains however large or small its letters are."""
    claim = problem.claim
    if mend.is_exact or mend.edit.kind not in ("number", "power"):
        return mend.is_exact and mend.edit.kind != "sign"
    extremes = (
        bound
        for x in map(Variable, sorted(claim.names))
        for bound in (x >= 100, x <= tree.Number(1, 100))
    )
    samples = (ask.samples(claim, [*premises, Premise(bound, "convention")]) for bound in extremes)
    return all(len(some) < 3 or some.break_it(claim) for some in samples)


def _may_be_known(condition: Formula, problem: Problem, question: Question) -> bool:
    """A bound on data, such as a loss, is often given in words."""
    (thing,) = (problem.meanings[name] for name in condition.names)
    is_spoken_of = things.letter(thing) in question.unread or bool(question.cited)
    return not question.is_in_chain or is_spoken_of or things.letter(thing) in _DATA


def _as_usual(
    claim: Relation, premises: list[Premise], customs: list[Premise], problem: Problem, ask: Asker
) -> Excuse:
    """For a link at which no witness turns up."""
    if "necessary" in problem.form.kinds or claim != problem.claim:
        return Excuse("it rests on an argument that is not scalar", is_final=True)
    if ask.samples(claim, premises).break_it(claim) and ask.proves(claim, [*premises, *customs]):
        condition = _text_of(p for p in ask.needed(claim, customs, premises) if p not in premises)
        return Excuse(f"it holds if {condition}, as is usual", condition, True)
    return Excuse("", is_final=True)


def strays_of(problem: Problem, question: Question) -> set[str]:
    """The letters on one side that the section holds nowhere else. A word is none."""
    return {
        name
        for name in problem.one_sided
        if isinstance(thing := problem.meanings[name], Variable)
        and things.letter(thing) in question.strays
        and "mathrm" not in thing.name
    }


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
    terms = {
        t.names for part in tree.walk(claim) if part.op == "add" for t in part.args if _is_lone(t)
    }
    generic = [n for n in untied if problem.meanings[n] in _GENERIC and {n} not in terms]
    if claim.op != "==" and generic:
        return Excuse("its constant may change from line to line", is_final=True)
    is_slight = mend is not None and mend.edit.kind in ("sign", "number", "power")
    is_plain_slip = (
        mend is not None and mend.is_exact and (is_same or is_slight or mend.claim is None)
    )
    if (
        mend
        and mend.claim is not None
        and mend.edit.kind == "letter"
        and mend.edit.old.names <= strays
    ):
        (new,) = (problem.meanings[name] for name in mend.edit.new.names)
        is_known = isinstance(new, Variable) and things.letter(new) not in question.strays
        return None if is_known or claim.op == "==" else rests_on(new)
    if mend and mend.edit.kind == "factor" and claim.op != "==":
        # A factor that is left out may simply be at most 1, unless it is a count.
        added = (mend.edit.new.names - mend.edit.old.names) or mend.edit.new.names
        for name in sorted(added & problem.one_sided):
            if things.letter(problem.meanings[name]) not in LARGE:
                return rests_on(problem.meanings[name])
    is_firm = question.is_in_chain and "necessary" not in problem.form.kinds
    if mend and mend.edit.kind in ("letter", "factor") and not (is_firm or mend.claim is None):
        return Excuse("it rests on a fact that was not read")
    is_named = isinstance(things.bare(question.claim.lhs), Variable | things.Indexed | things.Value)
    if claim.op == "==" and tree.ZERO in claim.args and not question.is_in_chain:
        return Excuse("an equation to solve")
    if is_named and claim.op == "==" and not (is_slight and not free):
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
    free = sorted(free_things(problem, [*problem.needed, *problem.premises]))
    return [n for n in free if not _may_cancel(n, problem) and not _is_bounded(n, problem)]


def free_things(problem: Problem, premises: Sequence[Premise]) -> set[str]:
    """The things on one side only, of which the paper says no more than their sign."""
    tied = {
        name
        for premise in premises
        if premise.origin in ("text", "link", "user", "range") and not _is_sign(premise.formula)
        for name in premise.formula.names
        if premise.origin != "range" or len(premise.formula.names) > 1
    }
    return set(problem.one_sided) - tied


def _is_lone(term: Formula) -> bool:
    return isinstance(term, Variable) or isinstance(-term, Variable)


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
    left, right = map(tree.factors_of, problem.claim.args)
    signs += [Premise(f > 0, "convention") for f in left if f in right and f.op == "add"]
    sizes = [
        Premise(_usual_size(Variable(name), letter), "convention")
        for name in names
        if things.is_name(thing := problem.meanings[name])
        and (letter := things.letter(thing)) in (SMALL | LARGE)
    ]
    yield from ([*signs, *sizes], signs, [])


def _usual_size(name: Variable, letter: str) -> Formula:
    if letter in LARGE:
        return name >= 3
    return name <= tree.HALF if letter.endswith(("epsilon", "delta")) else name < 1


def _from_elsewhere(problem: Problem) -> Iterator[list[Premise]]:
    """A value such as 1/2 for a letter on both sides belongs to some example."""
    facts = [p for p in problem.elsewhere if not p.formula.names.isdisjoint(problem.claim.names)]
    facts = [
        fact
        for fact in facts
        if fact.formula.op != "=="
        or not isinstance(value := fact.formula.args[1], tree.Number)
        or value.q == 1
        or fact.formula.names & problem.one_sided
    ]
    yield from ([fact] for fact in facts)
    if facts[1:]:
        yield facts


def _condition(
    claim: Relation, premises: Sequence[Premise], problem: Problem, ask: Asker
) -> Formula | None:
    """A simple bound on one letter, under which an inequality is proved."""
    names = [Variable(n) for n in sorted(claim.names) if things.is_name(problem.meanings[n])]
    bounds: list[Formula] = []
    for x in names:
        letter = things.letter(problem.meanings[x.name])
        bounds += [x <= 1, x <= tree.HALF] if letter not in LARGE else []
        bounds += [x >= 1, x >= 3] if letter not in SMALL else []
    for bound in bounds[:16] if claim.op != "==" else ():
        bounded = [*premises, Premise(bound, "convention")]
        if len(ask.samples(claim, bounded)) > 2 and ask.proves(claim, bounded, 0.05):
            return bound
    return None


def lost_sum(problem: Problem, question: Question, ask: Asker) -> Charge | None:
    """A sum is bounded by something that still holds its index."""
    claim, start = question.claim, question.start
    larger, smaller = tree.ordered_sides(claim)
    pairs = [(smaller, larger), (larger, smaller)][: 1 + (claim.op == "==")]
    for side, other in pairs if start and not question.cited else ():
        for total in things.things(side):
            if not isinstance(total, things.Operator) or total.kind != "sum" or is_hidden(total):
                continue
            index = total.indices[:1]
            is_fixed = any(things.mentions(f, index) for f in (side, start or side))
            # The mean of one term may stand for the equal means of all.
            is_mean = any(things.each(total, things.Chance)) or any(
                operator.kind in ("mean", "sum") for operator in things.each(other, things.Operator)
            )
            is_alike = tree.factors_of(side)[:-1] == tree.factors_of(other)[:-1]
            is_alike &= things.letters(other) <= things.letters(side) | {*map(things.letter, index)}
            if is_fixed or is_mean or not is_alike or not things.holds_index(other, index):
                continue
            if witness := ask.witness(problem.claim, [*problem.needed, *problem.premises]):
                name = things.shown(index[0])
                reason = (
                    f"${name}$ is summed over on one side and free on the other: a sum may be lost"
                )
                return Charge(problem, witness, reason=reason)
    return None
