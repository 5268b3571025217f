"""Exact algebra on trees, by the kernel's terms. It does no search, and runs in the caller.

A symbolic function's value, a binder and an opaque part each count as one unknown number.
"""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property

from boundcalc._formula import tree
from boundcalc._formula.tree import Applied, Binder, Formula, Opaque, Relation
from boundcalc._kernel import atoms, limits
from boundcalc._kernel.atoms import Fact, Translator
from boundcalc._kernel.context import Context
from boundcalc._kernel.reading import assuming
from boundcalc._kernel.statement import Statement
from boundcalc._kernel.terms import ZERO, Term, Unworkable, variable
from boundcalc._prove import express, solving

_LENGTHS_OF_EXPANSIONS = (2, 4)


class Algebra:
    """Under hypotheses. Each answer speaks only of the points where its formulas have values."""

    def __init__(self, where: Iterable[Formula] = (), integers: Iterable[str] = ()) -> None:
        self._masks: dict[Hashable, tree.Variable] = {}
        self._hidden: dict[str, Formula] = {}
        self._where, self._integers = tuple(map(self._masked, where)), tuple(integers)

    @cached_property
    def _known(self) -> Context:
        return assuming(self._where, self._integers)

    def same(self, first: Formula, second: Formula) -> bool:
        """False means only that the kernel does not see them to be equal."""
        with suppress(ArithmeticError):
            return first == second or self._term(first - second) is ZERO
        return False

    def evident(self, claim: Formula) -> bool:
        """Whether the kernel sees at once that the claim has a value and is true."""
        if tree.has_binder(claim):
            return False
        with suppress(ArithmeticError):
            goals, trouble = Statement(
                self._masked(claim), self._where, self._integers
            ).obligations()
            return trouble is None and all(each.goal.is_evident for each in goals)
        return False

    def normal(self, formula: Formula) -> Formula:
        """As a quotient of factored polynomials. Raises `ArithmeticError` if it is too large."""
        return self._formula(self._term(formula))

    def expanded(self, formula: Formula) -> Formula:
        """As a sum, with one term for each product of functions."""
        return tree.substitute(express.expanded(self._term(formula), self._known), self._hidden)

    def conditions(self, claims: Iterable[Formula]) -> list[Relation]:
        """What the claims add to the hypotheses, put plainly. Nothing says that it is as strong."""
        with suppress(ArithmeticError):
            wider = assuming([*self._where, *map(self._masked, claims)], self._integers)
            new = (fact for fact in wider.facts if not (wider.is_empty or self._known.holds(fact)))
            plain = (
                tree.substitute(express.relation_of(f, self._known), self._hidden) for f in new
            )
            return [link for each in plain for link in tree.relations(each)]
        return []

    def derivative(self, formula: Formula, name: str) -> Formula | None:
        with suppress(ArithmeticError):
            return self._formula(atoms.derivative(self._term_in(formula, name), name))
        return None

    def roots(self, formula: Formula, name: str) -> list[Formula]:
        """Where the formula may be 0. These are candidates, and need not be all."""
        with suppress(ArithmeticError):
            return [*map(self._formula, solving.roots(self._term_in(formula, name), name))]
        return []

    def limit(self, formula: Formula, name: str) -> Formula | None:
        """As a variable that no hypothesis names grows. It may be `INFINITY` or its negative."""
        if name not in formula.names:
            return formula
        return self._limit_by_parts(formula, name) or self._limit_by_expansion(formula, name)

    def _limit_by_expansion(self, formula: Formula, name: str) -> Formula | None:
        far = self._known.plus(Fact(variable(name) - 1, ">"))
        for side, endless in ((1, tree.INFINITY), (-1, tree.MINUS_INFINITY)):
            for length in _LENGTHS_OF_EXPANSIONS:
                with suppress(ArithmeticError):
                    term = far.tidy(self._term_in(formula, name)) * side
                    found = limits.limit(term, name, None, 1, length, self._known, self._require)
                    return endless if found is None else self._formula(found * side)
        return None

    def _limit_by_parts(self, formula: Formula, name: str) -> Formula | None:
        """This keeps the author's form, and passes corners, which have no expansion."""
        if formula.op not in ("add", "mul", "max", "min", "log"):
            return None
        parts = [*filter(None, (self.limit(part, name) for part in formula.args))]
        endless = {tree.INFINITY, tree.MINUS_INFINITY}.intersection(parts)
        finite = [part for part in parts if part not in endless]
        if len(parts) < len(formula.args):
            return None
        if formula.op == "log":
            return tree.log(*finite) if finite and self.evident(finite[0] > 0) else None
        if not endless:
            return tree.rebuild(formula, parts)
        if formula.op in ("max", "min"):
            wins = tree.INFINITY if formula.op == "max" else tree.MINUS_INFINITY
            return wins if wins in endless else tree.call(formula.op, *finite or parts[:1])
        if formula.op == "add":
            return endless.pop() if len(endless) == 1 else None
        signs = [1 if self.evident(f > 0) else -1 if self.evident(f < 0) else 0 for f in finite]
        side = math.prod(signs) * (-1) ** parts.count(tree.MINUS_INFINITY)
        return side * tree.INFINITY if side else None

    def _require(self, fact: Fact) -> None:
        if not self._known.holds(fact):
            raise Unworkable("a sign is not evident")

    def _term(self, formula: Formula) -> Term:
        return self._known.tidy(Translator({}).term(self._masked(formula)))

    def _term_in(self, formula: Formula, name: str) -> Term:
        term = self._term(formula)
        if any(name in part.names for mask, part in self._hidden.items() if mask in term.variables):
            raise Unworkable("it is not known how a part depends on the variable")
        return term

    def _formula(self, term: Term) -> Formula:
        return tree.substitute(express.formula_of(term, self._known), self._hidden)

    def _masked(self, part: Formula) -> Formula:
        if not isinstance(part, Applied | Binder | Opaque):
            return tree.rebuild(part, [*map(self._masked, part.args)])
        key: Hashable = part
        if isinstance(part, Applied):
            with suppress(ArithmeticError):
                key = part.name, *(Translator({}).term(self._masked(each)) for each in part.args)
        mask = self._masks.setdefault(key, tree.Variable(f"~{len(self._masks)}"))
        self._hidden.setdefault(mask.name, part)
        return mask


def same(first: Formula, second: Formula) -> bool:
    return Algebra().same(first, second)
