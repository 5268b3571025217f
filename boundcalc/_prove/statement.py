"""Trusted. From a claim as typed to the goals that make it defined and true."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple, Self

import sympy
from sympy import S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_text
from boundcalc._formula.reading import read_together, to_sympy
from boundcalc._numeric import holds
from boundcalc._prove import atoms
from boundcalc._prove.atoms import Fact
from boundcalc._prove.context import Context, Goal, context, goal
from boundcalc._prove.terms import ONE, Term, Unworkable, add, fraction, number, variable
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, LimitError, UndecidedError, UndefinedError

_LARGEST_EXACT_COUNT = 2000


class Obligation(NamedTuple):
    """A goal, for a `source` that is a link of the claim or a part of it that needs a value."""

    source: Formula
    fact: Fact
    known: Context

    @property
    def is_claim(self) -> bool:
        return tree.is_condition(self.source)

    @property
    def goal(self) -> Goal:
        return goal(self.known, self.fact)


@dataclass(frozen=True)
class Statement:
    """The claim has a value and is true wherever every hypothesis has a value and is true."""

    claim: Formula
    where: tuple[Formula, ...]
    integers: tuple[str, ...]

    @classmethod
    def read(cls, claim: str, where: list[str], integers: list[str]) -> Self:
        formulas = list(map(to_sympy, read_together([claim, *where], numbers=integers)))
        for formula in formulas:
            if not tree.is_condition(formula):
                raise FormulaError(
                    f"'{clipped(to_text(formula))}' compares nothing. Write it as in x >= 0."
                )
        return cls(formulas[0], tuple(formulas[1:]), tuple(integers))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        names = (name for part in (self.claim, *self.where) for name in tree.variables(part))
        return tuple(dict.fromkeys(names))

    @cached_property
    def hypotheses(self) -> Context:
        """A hypothesis that the prover cannot express is left out, which only widens the domain."""
        facts: list[Fact] = []
        for link in (link for whole in self.where for link in tree.relations(whole)):
            reader = _Reader(None)
            try:
                for simple in _without_extremes(link):
                    facts += reader.facts(simple)
            except (Unworkable, ZeroDivisionError):
                pass
            facts += [obligation.fact for obligation in reader.obligations]
        return context(facts, self.integers)

    def size_of(self, link: Formula) -> Term:
        """The larger side of a link of the claim, by which to judge its margin."""
        return _Reader(self.hypotheses).term(tree.ordered_sides(link)[0])

    def obligations(self) -> tuple[list[Obligation], str | None]:
        """The goals in order, and the reason if the list is incomplete and so proves nothing."""
        reader = _Reader(self.hypotheses)
        try:
            links = [(link, reader.facts(link)) for link in tree.relations(self.claim)]
        except (Unworkable, ZeroDivisionError) as error:
            return ([], None) if self._is_true_of_numbers() else (reader.obligations, str(error))
        claims = [Obligation(link, fact, reader.known) for link, facts in links for fact in facts]
        return reader.obligations + claims, None

    def _is_true_of_numbers(self) -> bool:
        """A claim without variables needs no terms, if the certified evaluator confirms it."""
        try:
            return not tree.variables(self.claim) and holds(self.claim)
        except (UndefinedError, UndecidedError, LimitError):
            return False


def _without_extremes(relation: Formula) -> Iterator[Formula]:
    """x >= max(a, b) as x >= a and x >= b, and the like for min and abs."""
    if relation.rel_op in ("==", "!="):
        yield relation
        return
    larger, smaller = tree.ordered_sides(relation)
    if isinstance(smaller, sympy.Max):
        pairs = [(larger, part) for part in tree.arguments_of(smaller)]
    elif isinstance(smaller, sympy.Abs):
        pairs = [(larger, smaller.args[0]), (larger, tree.neg(smaller.args[0]))]
    elif isinstance(larger, sympy.Min):
        pairs = [(part, smaller) for part in tree.arguments_of(larger)]
    else:
        yield relation
        return
    for pair in pairs:
        yield from _without_extremes(
            tree.call(sympy.Ge if "=" in relation.rel_op else sympy.Gt, *pair)
        )


class _Reader:
    """Reads formulas as terms, and lists the facts on which their having a value rests.

    For a claim these are sufficient. For a hypothesis (`known` is None) they are necessary.
    """

    def __init__(self, known: Context | None) -> None:
        self._is_claim = known is not None
        self.known = known or context(())
        self.obligations: list[Obligation] = []

    def facts(self, relation: Formula) -> list[Fact]:
        larger, smaller = map(self.term, tree.ordered_sides(relation))
        if relation.rel_op == "==":
            return [Fact(larger - smaller), Fact(smaller - larger)]
        return [Fact(larger - smaller, relation.rel_op.replace("<", ">"))]

    def _need(self, part: Formula, term: Term, relation: str) -> None:
        fact = Fact(term, relation)
        if not self._is_claim:
            self.obligations.append(Obligation(part, fact, self.known))
        elif not self.known.holds(fact):
            self.obligations.append(Obligation(part, fact, self.known))
            self.known = self.known.plus(fact)

    def term(self, part: Formula) -> Term:
        if part.is_Rational:
            return number(Fraction(part.p, part.q))
        if part.is_Symbol:
            return variable(part.name)
        if part is S.Exp1 or part is S.Pi:
            return atoms.PI if part is S.Pi else atoms.exp(ONE)
        args = [self.term(argument) for argument in tree.arguments_of(part)]
        if part.is_Add:
            return add(*args)
        if part.is_Mul:
            return reduce(Term.__mul__, args)
        if part.is_Pow:
            return self._power(part, *args)
        return self._function(part, tree.FUNCTION_NAMES.get(part.func, str(part.func)), args)

    def _power(self, part: Formula, base: Term, exponent: Term) -> Term:
        if not exponent.factors:
            power = fraction(exponent.coefficient)
            if power.denominator > 1:
                self._need(part, base, ">" if power < 0 else ">=")
            elif power < 0:
                self._need(part, base, "!=")
            return atoms.raised(base, power)
        if self._is_claim:
            is_whole = self.known.is_whole(exponent)
            if not self.known.holds(Fact(exponent)):
                self._need(part, base, "!=" if is_whole else ">")
            elif not is_whole:
                self._need(part, base, ">=")
        return self.known.tidy(atoms.apply("pow", (base, exponent)))

    def _function(self, part: Formula, name: str, args: list[Term]) -> Term:
        x = args[0]
        if name in ("exp", "abs", "erfc", "floor"):
            return atoms.apply(name, (x,))
        if name == "log":
            self._need(part, x, ">")
            return atoms.log(x)
        if name in ("max", "min"):
            side = 1 if name == "max" else -1
            return reduce(lambda a, b: atoms.apply("max", (a, b)), [a * side for a in args]) * side
        if name in ("cosh", "sinh", "tanh"):
            even, odd = (atoms.exp(x) + atoms.exp(-x)) / 2, (atoms.exp(x) - atoms.exp(-x)) / 2
            return {"cosh": even, "sinh": odd, "tanh": odd / even}[name]
        if name in ("erf", "ceil"):
            return ONE - atoms.erfc(x) if name == "erf" else -atoms.floor(-x)
        if name in ("factorial", "binomial"):
            return self._count(part, name, args)
        if name == "kl":
            return self._relative_entropy(part, *args)
        raise Unworkable(f"the prover has no rules for {name}")

    def _count(self, part: Formula, name: str, args: list[Term]) -> Term:
        for argument in args:
            self._need(part, argument, ">=")
        values = [a.coefficient for a in args if not a.factors and a.coefficient.q == 1]
        if len(values) == len(args) and all(0 <= v <= _LARGEST_EXACT_COUNT for v in values):
            n, *k = (int(value.p) for value in values)
            return number(math.comb(n, *k) if k else math.factorial(n))
        if name == "factorial":
            return atoms.exp(atoms.gamma(args[0]))
        return atoms.apply(name, tuple(args))

    def _relative_entropy(self, part: Formula, p: Term, q: Term) -> Term:
        total = []
        for a, b in ((p, q), (ONE - p, ONE - q)):
            self._need(part, a, ">=")
            self._need(part, b, ">")
            own = self.known.tidy(atoms.apply("pow", (a, a)))  # 0 log 0 is log 0^0
            total.append(atoms.log(own) - a * atoms.log(b))
        return add(*total)
