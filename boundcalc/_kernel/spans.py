"""What the laws of binders share: a binder's range, and how a bound on it enters a claim."""

from abc import abstractmethod
from dataclasses import dataclass, replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Relation
from boundcalc._kernel.atoms import Fact, above_zero, needs, needs_to_be_smooth, substitute
from boundcalc._kernel.context import Context, goal
from boundcalc._kernel.limits import MAX_ORDER, limit
from boundcalc._kernel.logic import binders, has_order, has_value, letters_for_binders, replaced
from boundcalc._kernel.reading import Reader
from boundcalc._kernel.rules import demand, insist, moved
from boundcalc._kernel.statement import Reduction, Statement, Target
from boundcalc._kernel.terms import Term, Unworkable

WEAK = {"<": "<=", "<=": "<=", "==": "==", ">=": ">=", ">": ">="}


class Span:
    """A binder in a statement, with the premises that a law has asked for so far.

    `index` is no variable of the statement, and `body` is written in it. `first` and `last` are
    the ends, rounded inward if the index is whole, and None if infinite.
    """

    def __init__(self, statement: Statement, binder: Formula) -> None:
        if not isinstance(binder, Binder):
            raise Unworkable("the rule does not apply")
        self.statement, self.binder, self.kind = statement, binder, binder.kind
        self.index = statement.fresh(binder.index)
        self.body = tree.substitute(binder.body, {binder.index: self.index})
        self.premises: list[Target] = []
        self.first = self._end(binder.low, tree.MINUS_INFINITY, "ceil")
        self.last = self._end(binder.high, tree.INFINITY, "floor")

    def _end(self, end: Formula, endless: Formula, rounding: str) -> Formula | None:
        if end == endless:
            return None
        self.premises += has_value(self.statement, end)
        if not self.binder.is_discrete:
            return end
        known = self.statement.hypotheses
        return end if known.is_whole(Reader(known).term(end)) else tree.call(rounding, end)

    def at(self, formula: Formula, place: Formula) -> Formula:
        return tree.substitute(formula, {self.index.name: place})

    def over(
        self, body: Formula, low: Formula | None = None, high: Formula | None = None
    ) -> Binder:
        """A binder of the same kind, by default with the same ends."""
        ends = low or self.binder.low, high or self.binder.high
        return Binder(self.kind, body, self.index.name, *ends)

    def walls(self, place: Formula, first: Formula | None, last: Formula | None) -> list[Formula]:
        sign = "<=" if self.binder.is_discrete else "<"
        pairs = ((first, place), (place, last))
        return [Relation(below, sign, above) for below, above in pairs if below and above]

    def unrounded(self, end: Formula | None, rounding: str) -> Formula | None:
        """A whole number is at most floor(u) just if it is at most u, and likewise for ceil."""
        return end.args[0] if end and end.op == rounding and self.binder.is_discrete else end

    def between(self, claim: Formula, first: Formula | None, last: Formula | None) -> Statement:
        """That the claim holds for every index from `first` to `last`."""
        ends = self.unrounded(first, "ceil"), self.unrounded(last, "floor")
        outer = self.statement.always(claim).given(*self.walls(self.index, *ends))
        whole = (self.index.name,) if self.binder.is_discrete else ()
        return replace(outer, integers=outer.integers + whole)

    def inside(self, claim: Formula) -> Statement:
        return self.between(claim, self.first, self.last)

    def ask(self, *claims: Formula) -> None:
        for claim in claims:
            self.admit(claim)
            self.premises.append(self.statement.always(claim))

    def ask_inside(self, claim: Formula) -> None:
        self.admit(claim, self.index.name)
        self.premises.append(self.inside(claim))

    def ask_not_empty(self) -> None:
        if self.first and self.last:
            self.ask(*self.walls(self.first, None, self.last))

    def admit(self, formula: Formula, *also: str) -> None:
        """A law's arguments speak of the statement's variables, and at most of the index too."""
        insist(formula.names <= {*self.statement.variables, *also})

    def read(self, known: Context, *formulas: Formula) -> tuple[Context, list[Term]]:
        """Terms for formulas, which are asked to have values, and what is known once they have."""
        reader = Reader(known)
        terms = [reader.term(formula) for formula in formulas]
        self.premises += [each.goal for each in reader.obligations]
        return reader.known, [reader.known.tidy(term) for term in terms]

    def compare(self, known: Context, left: Term, relation: str, right: Term) -> None:
        for sign, gap in (("<", right - left), (">", left - right)):
            if sign in relation or relation == "==":
                self.premises.append(goal(known, above_zero(gap, relation == sign)))

    def limit_at(self, side: int, term: Term, order: int) -> Term:
        """The finite limit of a term at the upper (1) or lower end. Order 0 is by continuity."""
        place, name = self.last if side > 0 else self.first, self.index.name
        known, ends = self.read(self.statement.hypotheses, *filter(None, [place]))
        if not order:
            insist(ends)
            needs_to_be_smooth(term, name)
            demand(known, *(moved(need, name, ends[0]) for need in needs(term)))
            return substitute(term, name, ends[0])

        def require(fact: Fact) -> None:
            demand(known, fact)

        insist(0 < order <= MAX_ORDER)
        found = limit(term, name, ends[0] if ends else None, side, order, known, require)
        if found is None:
            raise Unworkable("the limit is infinite")
        return found


@dataclass(frozen=True)
class Law(Reduction):
    """Wherever a certain bound has a value, the binder has one and stands in `relation` to it.

    So the claim holds if it does with the bound for the binder, and moves the right way with it.
    """

    binder: Formula
    relation: str

    @abstractmethod
    def bound(self, span: Span) -> Formula:
        """The bound. What it rests on is asked of `span`."""

    def premises(self, statement: Statement) -> list[Target]:
        (link,) = tree.relations(statement.claim)
        insist(self.binder in binders(link) and self.relation in WEAK)
        insist(not (has_order(link) and all(self.binder in binders(side) for side in link.args)))
        span = Span(statement, self.binder)
        bound = self.bound(span)
        span.admit(bound)
        if self.relation != "==":
            gains = {self.relation, link.op} <= {"<", ">"}
            span.premises.append(self._trend(statement, link, gains))
            link = Relation(link.lhs, WEAK[link.op], link.rhs) if gains else link
        return [*span.premises, replace(statement, claim=replaced(link, {self.binder: bound}))]

    def _trend(self, statement: Statement, link: Relation, strict: bool) -> Statement:
        """The margin of the link is no smaller at the binder's value than at the bound."""
        larger, smaller = tree.ordered_sides(link)
        parts = (part for part in tree.terms_of(larger - smaller) if self.binder in binders(part))
        margin, letters = tree.add(*parts), letters_for_binders(statement)
        bound = statement.fresh("B", *letters.values())
        true, bounded = (replaced(margin, letters | more) for more in ({}, {self.binder: bound}))
        sign = "==" if link.op in ("==", "!=") else ">" if strict else ">="
        where = [replaced(each, letters) for each in statement.where]
        where += [
            Relation(letters[self.binder], self.relation, bound),
            tree.equal(bounded, bounded),
        ]
        return Statement(Relation(true, sign, bounded), tuple(where), statement.integers)


@dataclass(frozen=True)
class Comparison(Law):
    """A law that may bound a series or an integral on one side only, which shows no convergence.

    If `signed`, the terms have the sign that does. Otherwise convergence is a premise.
    """

    signed: bool

    def ask_convergence(self, span: Span) -> None:
        is_finite = span.binder.is_discrete and span.first and span.last
        if self.relation != "==" and not is_finite:
            if self.signed:
                span.ask_inside(Relation(0, WEAK[self.relation], span.body))
            else:
                span.premises += has_value(span.statement, self.binder)
