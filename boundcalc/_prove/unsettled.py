"""How far a search that did not finish has got: what it established, and what it left open."""

from collections.abc import Iterator

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import context, negation
from boundcalc._kernel.reading import Obligation
from boundcalc._kernel.rules import Cases, Product, Restate, Sides
from boundcalc._prove.express import conditions_of, relation_of
from boundcalc._prove.search import Branch, Node
from boundcalc._words import listed

Piece = tuple[tuple[Fact, ...], bool]
"""The cases that mark out a part of the domain, and whether the goal is proved there."""

_DEPTH = 3


def account(obligations: list[Obligation], nodes: list[Node]) -> tuple[list[str], list[str]]:
    """A goal assumes the conditions for having a value before it, so any open ones are stated."""
    established: list[str] = []
    left_open: list[str] = []
    assumed: list[str] = []
    for place, (obligation, node) in enumerate(zip(obligations, nodes, strict=True)):
        subject = _subject(obligation, obligations[:place])
        proviso = f", provided that {listed(assumed)}" if assumed else ""
        for cases, is_proved in _pieces(node, _DEPTH):
            conditions = ", ".join(map(to_text, conditions_of(_needed(cases), obligation.known)))
            line = f"{subject} " + (f"for {conditions}" if conditions else "on the whole domain")
            if is_proved and not (assumed and node.start.known.is_empty):
                established.append(line + proviso)
            else:
                left_open.append(line)
        if not (obligation.is_claim or node.proof):
            assumed.append(_condition(obligation))
    return established, left_open


def _condition(obligation: Obligation) -> str:
    return to_text(relation_of(obligation.fact, obligation.known))


def _subject(obligation: Obligation, earlier: list[Obligation]) -> str:
    """What one goal says. An equation has two, and a function may need several conditions."""
    source = obligation.source
    if not obligation.is_claim and not obligation.fact.term.factors:  # as -2 > 0 for (-2)^x
        return f"{to_text(source)} is defined"
    if not obligation.is_claim:
        return f"{_condition(obligation)} (a condition for {to_text(source)} to be defined)"
    if source.op != "==":
        return to_text(source)
    is_second = sum(each.source == source for each in earlier) % 2
    return to_text(tree.Relation(source.args[0], "<=" if is_second else ">=", source.args[1]))


def _needed(cases: tuple[Fact, ...]) -> tuple[Fact, ...]:
    """Without the cases that later ones imply."""
    return tuple(fact for n, fact in enumerate(cases) if not context(cases[n + 1 :]).holds(fact))


def _pieces(node: Node, depth: int) -> list[Piece]:
    """Parts that cover the node's domain, with as many of them proved as the search managed."""
    for branch in sorted(node.branches, key=lambda b: b.cost) if depth and not node.proof else ():
        pieces = [
            ((*cases, *more), is_proved)
            for cases, child in _parts(branch)
            for more, is_proved in _pieces(child, depth - 1)
        ]
        if any(is_proved for _, is_proved in pieces):
            return pieces
    return [((), node.proof is not None)]


def _parts(branch: Branch) -> Iterator[tuple[tuple[Fact, ...], Node]]:
    """The goals that a branch comes down to, each with its cases; none unless it merely splits.

    A goal's own hypotheses would not do, since it drops those on variables that it has lost.
    """
    nodes = {child.start.goal: child for child in branch.children}
    cases: tuple[Fact, ...] = ()
    parts = []
    for _, step, goals in branch.attempt.steps:
        rule = step.rule
        aside = goals[: -2 if isinstance(rule, Cases) else -1]
        if not isinstance(rule, Cases | Product | Sides | Restate):
            return
        if not all(nodes[goal].proof for goal in aside):
            return
        if isinstance(rule, Cases):
            parts.append(((*cases, rule.fact), nodes[goals[-2]]))
            cases += (negation(rule.fact),)
    yield from parts
    yield cases, nodes[branch.attempt.steps[-1].premises[-1]]
