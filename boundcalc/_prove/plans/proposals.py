"""Which rules to try on a statement, the likeliest first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Binder, Call, Formula, Relation
from boundcalc._kernel.atoms import Fact, above_zero, lone_atom
from boundcalc._kernel.laws import ADDITIVE, Cut, Peel, Proper, Reverse, Termwise
from boundcalc._kernel.logic import (
    Abstract,
    Absurd,
    Links,
    Since,
    Split,
    Unfold,
    binders,
    has_order,
    letters_for_binders,
    replaced,
)
from boundcalc._kernel.reading import without_extremes
from boundcalc._kernel.rules import NotEvident
from boundcalc._kernel.spans import Law
from boundcalc._kernel.statement import Direct, Evaluate, Reduction, Statement
from boundcalc._prove.express import relation_of
from boundcalc._prove.plans import integrals, orders, powers, sums, totals
from boundcalc._prove.plans.site import Site, goals_of, seems
from boundcalc._prove.plans.sums import Rules
from boundcalc._prove.sampling import samples

History = tuple[Reduction, ...]
"""The rules that led to a statement."""

Tactic = Callable[[], Rules]


def is_compound(statement: Statement) -> bool:
    claim = statement.claim
    is_evidently = statement.limit or has_order(claim) or binders(claim) or sums_by_name(claim)
    return bool(is_evidently or powers.preparations(statement))


def sums_by_name(formula: Formula) -> list[Formula]:
    parts = tree.walk(formula, into_binders=False)
    return [part for part in parts if isinstance(part, Call) and FUNCTIONS[part.op].as_sum]


def proposals(statement: Statement, history: History, explicit: bool) -> Rules:
    """With `explicit`, a claim near a limit is only proved from a threshold on."""
    try:
        for tactic in _tactics(statement, history, explicit):
            try:
                yield from tactic()
            except NotEvident as gap:
                yield from _settling(statement, gap)
            except ArithmeticError:
                continue
    except ArithmeticError:
        return


def _these(*rules: Reduction) -> Tactic:
    return lambda: iter(rules)


def _settling(statement: Statement, gap: NotEvident) -> Rules:
    """Prove the sign that a rule found missing, or split on it."""
    known, term = statement.hypotheses, gap.fact.term
    if term.variables <= set(statement.variables):
        side = samples(known, term).side(term) or 1
        case = relation_of(Fact(term * side, ">"), known)
        if case not in statement.where and tree.opposite(case) not in statement.where:
            yield Since(case) if seems(statement.always(case)) else Split(case)


def _tactics(statement: Statement, history: History, explicit: bool) -> Iterator[Tactic]:
    claim, known = statement.claim, statement.hypotheses
    if known.is_empty or not samples(known).points:
        yield _these(Absurd())
    links = tree.relations(claim)
    binder = next(iter(binders(claim)), None)
    is_exact = all(each.is_discrete and not tree.is_endless(each) for each in binders(claim))
    if not claim.names and not has_order(claim) and (claim.op != "==" or is_exact):
        yield _these(Evaluate())
    is_dear = bool(statement.limit and not explicit) or bool(sums_by_name(claim))
    if not binder and (not is_dear or goals_of(statement) == []):
        yield _these(Direct())
    if statement.limit and orders.is_threshold(claim, statement.limit):
        yield partial(orders.leading_terms, statement)
    elif not binder and (rules := powers.preparations(statement)):
        yield _these(*rules)
    elif len(links) > 1:
        yield _these(Links())
    elif calls := sums_by_name(claim):
        yield _these(Unfold(calls[0]))
    elif binder:
        yield from _for_binder(statement, binder, history)
    elif has_order(claim):
        yield partial(orders.constants, statement, links[0])
    elif statement.limit and not explicit:
        yield _these(Links()) if _has_halves(links[0]) else _these()
        yield partial(orders.leading_terms, statement)
        yield _these(Direct())
        if not _count(history, Since):
            yield partial(orders.logarithms, links[0])
    elif statement.limit and not (history and isinstance(history[-1], Since)):
        yield partial(orders.thresholds, statement, statement.limit)


def _has_halves(link: Relation) -> bool:
    return link.op == "==" or len(list(without_extremes(link))) > 1


def _count(history: History, kind: type[Reduction]) -> int:
    return sum(isinstance(rule, kind) for rule in history)


def _for_binder(statement: Statement, binder: Binder, history: History) -> Iterator[Tactic]:
    site = Site(statement, binder)
    if not site.only_needs_value:
        is_alone = binder in site.link.args and len(letters_for_binders(statement)) == 1
        if not is_alone or any(binder in binders(each) for each in statement.where):
            yield _these(Abstract())
    elif site.link.lhs == binder:
        yield _these(Proper())
    if (settled := _plain_ends(site) or _emptiness(site)) is not None:
        yield _these(*settled)
        return
    if binder.is_discrete:
        yield partial(sums.written_out, site)
        yield partial(sums.mirrored, site)
    if standard := _standard(site):
        yield _these(*standard)
        return
    if _is_remainder(site, history):
        yield partial(totals.completed, site)
    yield from _exact(site, history)
    if _has_halves(site.link) and not site.only_needs_value:
        yield _these(Links())
        return
    yield partial(_conditions_on_values, statement)
    if site.way is None:
        yield partial(orders.round_constants, site.link)
        yield _these(Since(binder >= 0)) if not _count(history, Since) else _these()
        return
    if statement.claim.names and not binder.names and not _count(history, Since):
        yield partial(integrals.by_evaluation, site, site.way)
    yield from _bounds(site, site.way, history)
    if site.link.op in ("<", ">"):
        yield from _bounds(site, site.way[0], history)
    if binder.is_discrete and binder.kind in ("sum", "product"):
        peeled = sum(isinstance(rule, Peel) and rule.leaves_rest for rule in history)
        yield partial(sums.first_terms, site, peeled)


def _plain_ends(site: Site) -> list[Reduction]:
    """Settle which argument of a min or max is the end."""
    for end in filter(None, (site.first, site.last)):
        for part in (each for each in tree.walk(end) if each.op in ("min", "max")):
            if len(part.args) == 2 and lone_atom(
                site.term(part) * (1 if part.op == "max" else -1), "max"
            ):
                cases = [part.args[0] <= part.args[1], part.args[0] >= part.args[1]]
                if not any(case in site.statement.where for case in cases):
                    return [*map(Since, filter(site.seems, cases)), Split(cases[0])][:1]
    return []


def _emptiness(site: Site) -> list[Reduction] | None:
    """The rules for a range that may be empty or reversed; None if it seems not to be."""
    if not (site.first and site.last):
        return None
    (filled,) = tree.relations(*site.walls(site.first, None, site.last))
    if filled.rhs.op == "floor" and site.binder.is_discrete:
        filled = filled.lhs <= filled.rhs.args[0]
    near, cases = site.statement.limit, [filled]
    if site.seems(filled):
        return None
    if near and near.name in filled.names:
        return [Since(filled), Since(tree.opposite(filled))]
    if site.seems(tree.opposite(filled)):
        backwards = site.last < site.first
        if site.kind != "integral" or site.seems(site.last >= site.first):
            return [Peel(site.binder, "==", 0, leaves_rest=False)]
        if site.seems(backwards):
            return [Reverse(site.binder, "==")]
        cases = [backwards]
    return [Split(case) for case in cases]


def _conditions_on_values(statement: Statement) -> Rules:
    """A binder under a root or a logarithm is first shown to have the sign that it needs."""
    hidden = {min(v.names): binder for binder, v in letters_for_binders(statement).items()}
    plain = Abstract().premises(statement)[-1]
    for each in plain.obligations()[0] if isinstance(plain, Statement) else ():
        if not each.is_claim and each.fact.term.variables & hidden.keys():
            fact = above_zero(each.fact.term, each.fact.strict)
            lemma = tree.substitute(relation_of(fact, each.known), hidden)
            if lemma != statement.claim:
                yield Since(lemma)
            return


def _standard(site: Site) -> list[Reduction]:
    with suppress(ArithmeticError):
        return list(totals.exact(site)) if site.kind in ADDITIVE else []
    return []


def _is_remainder(site: Site, history: History) -> bool:
    """Whether the claim bounds the distance from a standard sum to a part of it."""
    with suppress(ArithmeticError):
        is_distance = tree.ordered_sides(site.link)[1].op == "abs" and not _count(history, Cut)
        return is_distance and any(totals.completed(site))
    return False


def _inner_first(site: Site) -> Rules:
    """Put a closed form for a binder in the body."""
    inner = binders(site.body)[0]
    deeper = Site(site.inside(tree.equal(inner, inner)), inner)
    closed = integrals.closed if inner.kind == "integral" else sums.closed
    for rule in islice(
        chain(_standard(deeper), closed(deeper) if inner.kind in ADDITIVE else ()), 1
    ):
        if isinstance(rule, Law):
            body = replaced(site.body, {inner: rule.bound(deeper)})
            yield Termwise(site.binder, "==", False, (tree.ONE,), (body,))


def _exact(site: Site, history: History) -> Iterator[Tactic]:
    is_equation = site.link.op == "==" and not site.only_needs_value
    if site.kind in ADDITIVE and any(binders(site.body)):
        yield partial(_inner_first, site)
    if site.kind in ("sum", "product"):
        yield partial(sums.by_the_claim, site, "==") if is_equation else _these()
        yield partial(sums.closed, site)
    if site.kind == "integral":
        yield partial(integrals.by_the_claim, site, "==") if is_equation else _these()
        yield partial(integrals.corners, site)
    if site.kind in ADDITIVE and _has_halves(site.link):
        yield partial(integrals.against_others, site, "==") if is_equation else _these()
        yield from _dearer_exact(site, history)


def _dearer_exact(site: Site, history: History) -> Iterator[Tactic]:
    yield partial(sums.hypergeometric if site.kind == "sum" else integrals.closed, site)
    if not _count(history, Cut):
        yield partial(totals.completed, site)
    if not _count(history, Termwise):
        yield partial(integrals.summand_by_summand, site)


def _bounds(site: Site, relation: str, history: History) -> Iterator[Tactic]:
    def each(*tactics: Callable[[Site, str], Rules]) -> Iterator[Tactic]:
        return (partial(tactic, site, relation) for tactic in tactics)

    usual = [integrals.by_usual_bounds] * (_count(history, Termwise) < 2)
    if site.kind == "product":
        yield from each(sums.by_the_claim, sums.by_extreme_term)
        yield partial(sums.by_logarithms, site)
    elif site.kind not in ADDITIVE:
        yield from each(integrals.extremes)
    elif site.only_needs_value and not site.sign:
        yield from each(integrals.absolutely, *[sums.by_alternation] * (site.kind == "sum"))
    elif site.kind == "sum":
        yield from each(integrals.against_others, sums.by_alternation)
        yield from each(sums.by_the_claim, totals.within)
        yield from each(*usual)
        yield from each(sums.by_extreme_term, totals.by_ratio, sums.by_integral, sums.by_later_half)
        yield partial(orders.round_constants, site.link)
        yield from each(integrals.absolutely)
        yield from _dearer_exact(site, history)
        yield from each(sums.by_euler_maclaurin)
    else:
        yield from each(integrals.against_others, integrals.by_the_claim, totals.within)
        yield from each(*usual)
        yield from _dearer_exact(site, history)
        yield from each(integrals.by_parts, integrals.absolutely)
        yield partial(orders.round_constants, site.link)
    if site.kind in ADDITIVE:
        if _count(history, Termwise) < 2:
            yield from each(integrals.by_simpler_body)
        if not _count(history, Cut):
            yield from each(integrals.from_a_threshold)
        if _count(history, Cut) < 2:
            yield partial(integrals.halves, site)
