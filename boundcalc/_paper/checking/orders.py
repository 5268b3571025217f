"""Links that hold only up to a constant: f = O(g), and f \\lesssim g."""

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.problems import Problem
from boundcalc._paper.checking.suspicion import LARGE, SMALL, Charge, customs_of, free_things
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question

_BIG_O = (r"O\left(#1\right)", r"\mathcal{O}\left(#1\right)")
_SLIGHT = tree.Number(1, 10)


def as_order(claim: Relation) -> Relation:
    """f = h + O(g) as |f - h| <~ g, and O(f) = O(g) as f <~ g. Any other claim as it is."""
    *rest, last = tree.terms_of(claim.rhs)
    bound, left = _bound_in(last), _bound_in(claim.lhs) or claim.lhs
    if bound is None or claim.op[0] == ">" or (rest and left != claim.lhs):
        return claim
    gap = tree.sub(left, tree.add(*rest))
    is_signed = claim.op == "==" and any(map(tree.is_negated, tree.terms_of(gap)))
    order = Relation(tree.call("abs", gap) if is_signed else gap, "<~", bound)
    return claim if any(things.each(order, things.Order)) else order


def _bound_in(term: Formula) -> Formula | None:
    return term.args[0] if isinstance(term, things.Order) and term.text in _BIG_O else None


def outgrown(problem: Problem, question: Question, ask: Asker) -> Charge | None:
    """It must fail whichever letter is the one that moves, and by more than a logarithm."""
    claim, meanings = problem.claim, problem.meanings
    letters = {name: things.letter(meanings[name]) for name in sorted(claim.names)}
    moving = {name: letter in LARGE for name, letter in letters.items() if letter in LARGE | SMALL}
    premises = [*problem.needed, *problem.premises, *next(customs_of(problem))]
    defined = {p.formula.args[0].names for p in premises if p.number >= 0 and p.formula.op == "=="}
    moving = {name: grows for name, grows in moving.items() if {name} not in defined}
    free = free_things(problem, premises)
    is_open = any(name in moving or not letters[name].isupper() for name in free)
    is_open |= not all(isinstance(meanings[name], Variable) for name in claim.names)
    if is_open or question.cited or question.unread or not question.is_in_chain:
        return None
    larger, smaller = tree.ordered_sides(claim)
    charge = None
    for name, grows in moving.items():
        limit = f"{name} -> {'oo' if grows else 0}"
        slack = Variable(name) ** (_SLIGHT if grows else -_SLIGHT)
        if ask(Relation(smaller, "<~", larger * slack), premises, 0.3, limit).witness is None:
            return None
        if charge is None and (reply := ask(claim, premises, 0.3, limit)).witness:
            reason = f"one side outgrows the other as {reply.along} grows in the witness"
            charge = Charge(problem, reply.witness, reason=reason)
    return charge
