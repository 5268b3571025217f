"""A binder in a claim, with what the search can guess about it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Power, Variable
from boundcalc._kernel.atoms import Fact, Translator, derivative, substitute
from boundcalc._kernel.context import Goal
from boundcalc._kernel.limits import TooShort
from boundcalc._kernel.logic import binders, letters_for_binders, replaced
from boundcalc._kernel.spans import Span
from boundcalc._kernel.statement import Evaluate, Reduction, Statement, Target
from boundcalc._kernel.terms import Term, Unworkable, variable
from boundcalc._prove.attempts import seems_true
from boundcalc._prove.budget import limited
from boundcalc._prove.express import expanded, formula_of
from boundcalc._prove.sampling import samples
from boundcalc._prove.solving import as_line, roots
from boundcalc.errors import BoundcalcError

ORDERS = (1, 2, 3, 5, 8)
_SECONDS_TO_EVALUATE = 0.5


@lru_cache(1024)
def goals_of(target: Target) -> list[Goal] | None:
    """Those that are not evident; None if the statement cannot be put as goals."""
    if isinstance(target, Goal):
        return [target]
    with suppress(ArithmeticError):
        obligations, trouble = target.obligations()
        goals = dict.fromkeys(each.goal for each in obligations)
        return None if trouble else [each for each in goals if not each.is_evident]
    return None


def seems(statement: Statement) -> bool:
    goals = goals_of(statement)
    return goals is not None and all(map(seems_true, goals))


def applied(rule: Reduction, statement: Statement) -> list[Target] | None:
    with suppress(ArithmeticError, BoundcalcError, TimeoutError):
        if not isinstance(rule, Evaluate):
            return rule.premises(statement)
        with limited(_SECONDS_TO_EVALUATE):
            return rule.premises(statement)
    return None


class Site(Span):
    """For guessing, each base of a power that moves with the index is taken to be positive.

    Where it may not be, a letter masks it in `term`, and `formula` takes the mask off again.
    """

    def __init__(self, statement: Statement, binder: Binder) -> None:
        super().__init__(statement, binder)
        (self.link,) = tree.relations(statement.claim)
        self.name, self.i = self.index.name, variable(self.index.name)
        self.known = self.inside(tree.All()).hypotheses
        self._masks: dict[Formula, Variable] = {}

    def seems(self, claim: Formula) -> bool:
        return seems(self.statement.always(claim))

    def masked(self, formula: Formula) -> Formula:
        def mask(part: Formula) -> Formula:
            if not isinstance(part, Power) or not part.exponent.names:
                return part
            base = part.base
            if self.name in base.names or self.name not in part.exponent.names:
                size = self.term(base)
                if self.known.holds(Fact(size)) and size.variables:
                    self.known = self.known.plus(Fact(size, ">"))
                return part
            if self.known.holds(Fact(self.term(base), ">")):
                return part
            if base not in self._masks:
                self._masks[base] = self.statement.fresh("b", self.index, *self._masks.values())
                self.known = self.known.plus(Fact(variable(self._masks[base].name), ">"))
            return self._masks[base] ** part.exponent

        return tree.transform(formula, mask)

    def term(self, formula: Formula) -> Term:
        term = Translator({}).term(self.masked(formula))
        return self.known.tidy(term)

    def formula(self, term: Term) -> Formula:
        is_size = self.body.op == "abs"
        bases = {m.name: tree.call("abs", b) if is_size else b for b, m in self._masks.items()}
        return tree.substitute(expanded(term, self.known), bases)

    @cached_property
    def f(self) -> Term:
        return self.term(self.body)

    def moved(self, term: Term, place: Term) -> Term:
        return self.known.tidy(substitute(term, self.name, place))

    def ratio(self, term: Term) -> Term:
        return self.known.tidy(self.moved(term, self.i + 1) / term)

    def slope(self, term: Term) -> Term:
        return self.known.tidy(derivative(term, self.name))

    def side(self, term: Term) -> int:
        return samples(self.known, term).side(term)

    @cached_property
    def sign(self) -> int:
        """That of the body, if it seems to have one."""
        return next((s for s in (1, -1) if seems(self.inside(s * self.body >= 0))), 0)

    def is_signed(self, relation: str) -> bool:
        return self.sign == (1 if "<" in relation else -1)

    @property
    def only_needs_value(self) -> bool:
        return self.link.op == "==" and self.link.lhs == self.link.rhs

    @cached_property
    def _margin(self) -> tuple[Term, str, dict[str, Formula]]:
        letters = letters_for_binders(self.statement)
        larger, smaller = tree.ordered_sides(self.link)
        margin = Translator({}).term(replaced(larger - smaller, letters))
        hidden = {min(letter.names): binder for binder, letter in letters.items()}
        return self.statement.hypotheses.tidy(margin), min(letters[self.binder].names), hidden

    @cached_property
    def way(self) -> str | None:
        """The side from which the claim needs the binder bounded."""
        if self.only_needs_value:
            is_least = self.kind in ("inf", "min_over")
            return (
                ">=" if is_least or (self.kind in ("sum", "integral") and self.sign < 0) else "<="
            )
        margin, name, _ = self._margin
        with suppress(ArithmeticError):
            known = self.statement.hypotheses
            slope = derivative(margin, name)
            known = known.plus(
                *(Fact(variable(n), ">") for n in slope.variables & self._margin[2].keys())
            )
            return {1: ">=", -1: "<="}.get(samples(known, slope).side(slope))
        return None

    @cached_property
    def target(self) -> Formula | None:
        """The value of the binder at which the claim is tight."""
        for mine, other in (self.link.args, self.link.args[::-1]):
            if mine == self.binder and self.binder not in binders(other):
                return other
        margin, name, hidden = self._margin
        found = (formula_of(root, self.statement.hypotheses) for root in roots(margin, name))
        return next((tree.substitute(root, hidden) for root in found), None)

    def target_with(self, end: Formula | None, place: Formula) -> Iterator[Formula]:
        """The target, if one end of the range were at this place."""
        if self.target is None or end is None or any(binders(self.target)):
            return
        end = end.args[0] if end.op in ("floor", "ceil") else end
        gap = self.term(end - place)
        for name in sorted(end.names & self.target.names):
            if line := as_line(gap, name):
                yield tree.substitute(self.target, {name: self.formula(line[1])})

    def end_value(self, side: int, formula: Formula) -> tuple[int, Term]:
        """The order of expansion at which the kernel finds a formula's limit, and that limit."""
        _, (term,) = self.read(self.inside(tree.All()).hypotheses, formula)
        with suppress(ArithmeticError):
            return 0, self.limit_at(side, term, 0)
        for order in ORDERS[:4]:
            with suppress(TooShort):
                return order, self.limit_at(side, term, order)
        raise Unworkable("no limit was found")

    def outer(self, term: Term) -> Formula:
        known = self.statement.hypotheses
        return expanded(known.tidy(term), known)
