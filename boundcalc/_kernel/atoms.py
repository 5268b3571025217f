"""The functions that terms are built from, with substitution and derivatives.

The algebra of terms rests on the laws of these:

    log(u)        log|u|, for u != 0; so it splits over products whatever their signs
    abs(u)        |u|; its fractional powers are the roots
    exp, floor, max, pi
    pow(a, b), binomial(n, k)   taken as 0 where the formula language leaves them undefined

Of any other atom, only what its record says is known. One is `gamma`: derivative number `label` of
log z!. Each constructor returns a term with the same value wherever the function has one.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from flint import fmpq, fmpz

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.functions import FUNCTIONS, Function, log_factorial
from boundcalc._formula.tree import Formula
from boundcalc._kernel.terms import (
    CACHE_SIZE,
    NEVER_NEGATIVE,
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    NoValue,
    Poly,
    Rational,
    Term,
    Unworkable,
    add,
    atom,
    fraction,
    number,
    product,
    summands,
    variable,
)

PI = atom("pi").term
HALF = Fraction(1, 2)
_SMOOTH = ("var", "pi", "log", "exp", "abs")
BUILT_IN = (*_SMOOTH, "floor", "max", "pow", "binomial")
_SMALL_PRIMES = [n for n in range(2, 200) if fmpz(n).is_prime()]
_LARGEST_EXACT_COUNT = 2000


class Fact(NamedTuple):
    """`term` stands in `relation` to zero: one of >, >= and !=."""

    term: Term
    relation: str = ">="

    @property
    def strict(self) -> bool:
        return self.relation != ">="


def above_zero(term: Term, strict: bool) -> Fact:
    return Fact(term, ">" if strict else ">=")


def _pieces(term: Term) -> list[tuple[Term, Exponent]]:
    """|term| as a product of powers, with its coefficient split into small primes and a rest."""
    pieces: list[tuple[Term, Exponent]] = [(base.term, e) for base, e in term.factors]
    for whole, side in ((abs(int(term.coefficient.p)), 1), (int(term.coefficient.q), -1)):
        for prime in _SMALL_PRIMES:
            count = 0
            while whole % prime == 0:
                whole, count = whole // prime, count + side
            if count:
                pieces.append((number(prime), count))
            if whole == 1:
                break
        else:
            root = math.isqrt(whole)
            pieces.append((number(root), 2 * side) if root**2 == whole else (number(whole), side))
    return pieces


def lone_atom(term: Term, *kinds: str) -> Atom | None:
    """The atom that the term consists of, if it is of one of these kinds."""
    if len(term.factors) == 1 and term.coefficient == 1:
        base, exponent = term.factors[0]
        if exponent == 1 and isinstance(base, Atom) and base.kind in kinds:
            return base
    return None


def magnitude(term: Term, exponent: Exponent = 1) -> Term:
    """|term| to a rational power."""
    if term is ZERO:
        return ZERO if exponent > 0 else ZERO ** math.floor(exponent)
    factors = [
        (lone_atom(piece, *NEVER_NEGATIVE) or atom("abs", piece), power * exponent)
        for piece, power in _pieces(term)
    ]
    return product(1, factors)


@lru_cache(CACHE_SIZE)
def log(term: Term) -> Term:
    if term is ZERO:
        raise NoValue("a logarithm of zero")
    parts = []
    for piece, power in _pieces(term):
        if outer := lone_atom(piece, "exp", "abs"):
            parts.append((outer.args[0] if outer.kind == "exp" else log(outer.args[0])) * power)
        else:
            parts.append(atom("log", piece).term * power)
    return add(*parts)


@lru_cache(CACHE_SIZE)
def exp(term: Term) -> Term:
    has_sum_below = any(isinstance(base, Poly) and e < 0 for base, e in term.factors)
    result = ONE
    for part in [term] if has_sum_below else summands(term):
        unit, power = product(1, part.factors), fraction(part.coefficient)
        if inner := lone_atom(unit, "log"):
            result *= magnitude(inner.args[0], power)
        else:
            result *= product(1, [(atom("exp", unit), power)])
    return result


def floor(term: Term) -> Term:
    return atom("floor", term).term if term.factors else number(term.coefficient.floor())


def gamma(term: Term, order: int = 0) -> Term:
    return apply("gamma", (term,), order)


def record_of(kind: str, label: str | int = 0) -> Function:
    """The record of an atom that is not built in."""
    record = log_factorial.log_factorial(int(label)) if kind == "gamma" else FUNCTIONS.get(kind)
    if record is None or kind in BUILT_IN or record.unfolded or record.definition:
        raise Unworkable(f"the prover has no rules for {kind}")
    return record


def is_rough(each: Atom) -> bool:
    """Whether it may have a jump or a corner, and so is never differentiated."""
    if each.kind in BUILT_IN:
        return each.kind not in _SMOOTH
    return record_of(each.kind, each.label).derivatives is None


def apply(kind: str, args: tuple[Term, ...], label: str | int = 0) -> Term:
    if kind in _UNARY:
        return _UNARY[kind](*args)
    return atom(kind, *args, label=label).term if kind in BUILT_IN else _listed(kind, args, label)


_UNARY: dict[str, Callable[[Term], Term]]
_UNARY = {"log": log, "exp": exp, "abs": magnitude, "floor": floor}


@lru_cache(CACHE_SIZE)
def _listed(kind: str, args: tuple[Term, ...], label: str | int) -> Term:
    record = record_of(kind, label)
    for value in filter(None, map(_special_values(record).get, enumerate(args))):
        return instance(record, value, args)
    if record.turn and (turned := _turned(record, *record.turn, args[0])):
        return turned
    if (
        record.reflection
        and args[0].coefficient < 0
        and not (record.turn and _steps(record, record.turn[0], args[0]))
    ):
        return instance(record, record.reflection, [-args[0]])
    made = atom(kind, *args, label=label).term
    if record.ball and not any(arg.factors for arg in args):
        conditions = needs(made)
        if all(not c.term.factors and c.term.coefficient > 0 for c in conditions):
            exact = record.ball(*(arg.coefficient for arg in args))
            return number(exact) if isinstance(exact, fmpq) else made
    return made


def _steps(record: Function, step: Formula, angle: Term) -> Rational:
    """How many such steps the angle's constant part holds."""
    shares = (part / instance(record, step, [angle]) for part in summands(angle))
    return sum((share.coefficient for share in shares if not share.factors), fmpq(0))


def _turned(record: Function, step: Formula, value: Formula, angle: Term) -> Term | None:
    """The function of an angle whose constant part is less than one step, if it is not yet so."""
    steps = int(_steps(record, step, angle).floor())
    if not steps:
        return None
    angle -= instance(record, step, [angle]) * (steps - steps % 4)
    if not steps % 4:
        return apply(record.name, (angle,))
    return instance(record, value, [angle - instance(record, step, [angle])])


@cache
def _special_values(record: Function) -> dict[tuple[int, Term], Formula]:
    """The identities that hold at one value of one argument, by its place."""
    return {
        (place, Translator({}).term(when[0].rhs)): value
        for value, when in record.identities
        for place, parameter in enumerate(record.parameters)
        if len(when) == 1 and when[0].op == "==" and when[0].lhs == parameter
        if not when[0].rhs.names
    }


class Translator:
    """Makes a term that is equal to a formula wherever that has a value."""

    def __init__(self, values: Mapping[str, Term]) -> None:
        self.values = values

    def facts(self, relation: tree.Relation) -> list[Fact]:
        if relation.op not in tree.OPPOSITE:
            raise Unworkable("an order needs its constant")
        larger, smaller = map(self.term, tree.ordered_sides(relation))
        if relation.op == "==":
            return [Fact(larger - smaller), Fact(smaller - larger)]
        return [Fact(larger - smaller, relation.op.replace("<", ">"))]

    def term(self, part: Formula) -> Term:
        match part:
            case tree.Number(value):
                return number(value)
            case tree.Variable(name):
                return self.values.get(name) or variable(name)
            case tree.Constant() if part != tree.INFINITY:
                return PI if part == tree.PI else exp(ONE)
            case tree.Add(terms):
                return add(*map(self.term, terms))
            case tree.Mul(factors):
                return reduce(Term.__mul__, list(map(self.term, factors)))
            case tree.Power(base, exponent):
                return self.power(part, self.term(base), self.term(exponent))
            case tree.Call("gamma", (argument, tree.Number(order))):
                return gamma(self.term(argument), int(order))
            case tree.Call(_, arguments):
                return self.call(part, list(map(self.term, arguments)))
        raise Unworkable(f"the prover has no rules for {tree.name_of(part) or part.op}")

    def power(self, part: Formula, base: Term, exponent: Term) -> Term:
        if exponent.factors:
            return apply("pow", (base, exponent))
        return raised(base, fraction(exponent.coefficient))

    def call(self, part: Formula, args: list[Term]) -> Term:
        record = FUNCTIONS[part.op]
        if part.op in ("factorial", "binomial") and all(map(_is_small_count, args)):
            n, *k = (int(arg.coefficient.p) for arg in args)
            return number(math.comb(n, *k) if k else math.factorial(n))
        if record.variadic:
            return reduce(lambda a, b: self._written_out(record, [a, b]), args)
        return self._written_out(record, args)

    def _written_out(self, record: Function, args: list[Term]) -> Term:
        formula = record.unfolded or record.definition
        if formula is None:
            return apply(record.name, tuple(args))
        return self.unfolding(_at(record, args).values).term(formula)

    def unfolding(self, values: Mapping[str, Term]) -> "Translator":
        return Translator(values)


def _is_small_count(term: Term) -> bool:
    value = term.coefficient
    return not term.factors and value.q == 1 and 0 <= value <= _LARGEST_EXACT_COUNT


def _at(record: Function, args: Sequence[Term]) -> Translator:
    return Translator({p.name: arg for p, arg in zip(record.parameters, args, strict=False)})


def instance(record: Function, formula: Formula, args: Sequence[Term]) -> Term:
    """One of a record's formulas, at these arguments."""
    return _at(record, args).term(formula)


def conditions(record: Function, when: Sequence[Formula], args: Sequence[Term]) -> list[Fact]:
    """Some of a record's conditions, at these arguments."""
    if not all(isinstance(each, tree.Relation) for each in when):
        raise Unworkable(f"the prover cannot state a condition on {record.name}")
    facts = _at(record, args).facts
    return [fact for each in when for link in tree.relations(each) for fact in facts(link)]


def raised(term: Term, exponent: Exponent) -> Term:
    """A power of a term, which must not be negative unless the exponent is whole."""
    return term ** int(exponent) if exponent.denominator == 1 else magnitude(term, exponent)


class Rewriter:
    """Rebuilds terms from the inside out. Subclasses say what becomes of an atom."""

    def __init__(self) -> None:
        self._done: dict[Base, Term] = {}

    def skips(self, base: Base) -> bool:
        return False

    def atom(self, old: Atom) -> Term:
        args = tuple(map(self, old.args))
        return old.term if args == old.args else apply(old.kind, args, old.label)

    def power(self, base: Base, exponent: Exponent) -> Term:
        if base not in self._done:
            if isinstance(base, Atom):
                self._done[base] = self.atom(base)
            else:
                parts = tuple(map(self, base.summands))
                self._done[base] = base.term if parts == base.summands else add(*parts)
        return raised(self._done[base], exponent)

    def __call__(self, term: Term) -> Term:
        coefficient: Rational = term.coefficient
        factors: list[tuple[Base, Exponent]] = []
        for base, exponent in term.factors:
            if self.skips(base):
                factors.append((base, exponent))
            else:
                piece = self.power(base, exponent)
                coefficient *= piece.coefficient
                factors += piece.factors
        return product(coefficient, factors)


class Replacer(Rewriter):
    def __init__(self, old: Atom, new: Term) -> None:
        super().__init__()
        self._done[old] = new
        self._variables = old.variables

    def skips(self, base: Base) -> bool:
        return not self._variables <= base.variables


@lru_cache(CACHE_SIZE)
def replace(term: Term, old: Atom, new: Term) -> Term:
    """The term with `new` for an atom. Raises `NoValue` if that plainly has no value."""
    return Replacer(old, new)(term)


def substitute(term: Term, name: str, value: Term) -> Term:
    return replace(term, atom("var", label=name), value)


def substitute_all(term: Term, values: Mapping[str, Term]) -> Term:
    for name, value in values.items():
        term = substitute(term, name, value)
    return term


@lru_cache(CACHE_SIZE)
def needs(term: Term) -> tuple[Fact, ...]:
    """The facts that hold exactly where the term has a value, the inner ones first."""
    facts: list[Fact] = []
    for each in term.surface:
        facts += [fact for arg in each.args for fact in needs(arg)]
        if each.kind == "log" and each.args[0].factors:
            facts.append(Fact(each.args[0], "!="))
        elif each.kind not in BUILT_IN:
            record = record_of(each.kind, each.label)
            facts += conditions(record, record.domain, each.args)
    facts += [Fact(base.term, "!=") for base, exponent in term.factors if exponent < 0]
    return tuple(dict.fromkeys(facts))


def needs_to_be_smooth(term: Term, name: str) -> tuple[Fact, ...]:
    """Facts under which the term has derivatives of every order in one variable.

    If this returns at all, the term is also continuous in that variable wherever it has a value.
    """
    facts = list(needs(term))
    for each in (each for each in term.atoms if name in each.variables):
        if is_rough(each):
            raise Unworkable("the term may have a jump or a corner")
        if each.kind == "abs":
            facts.append(Fact(each.args[0], "!="))
        elif each.kind not in BUILT_IN:
            record = record_of(each.kind, each.label)
            for fact in conditions(record, _for_derivatives(record), each.args):
                facts += [*needs(fact.term), fact]
    return tuple(facts)


@cache
def _for_derivatives(record: Function) -> list[Formula]:
    """Where the derivatives have values. Those of log z! have them wherever it has."""
    slopes = () if record.name == "gamma" else record.derivatives or ()
    return [need.condition for slope in slopes for need in domain(slope) if need.condition.names]


@lru_cache(CACHE_SIZE)
def derivative(term: Term, name: str) -> Term:
    """The derivative, valid where `needs_to_be_smooth` holds."""
    return add(*_product_rule(term, name))


def _product_rule(term: Term, name: str) -> list[Term]:
    return [
        product(term.coefficient, [*term.factors, (base, -1)]) * _slope(base, name) * exponent
        for base, exponent in term.factors
        if name in base.variables
    ]


@lru_cache(CACHE_SIZE)
def _slope(base: Base, name: str) -> Term:
    if isinstance(base, Poly):
        return add(*(piece for part in base.summands for piece in _product_rule(part, name)))
    if base.kind == "var":
        return ONE
    if is_rough(base):
        raise Unworkable("the term may have a jump or a corner")
    inner = base.args[0]
    if base.kind == "log":
        outer = [inner**-1]
    elif base.kind in ("exp", "abs"):
        outer = [base.term if base.kind == "exp" else base.term / inner]
    else:
        record = record_of(base.kind, base.label)
        outer = [instance(record, slope, base.args) for slope in record.derivatives or ()]
    return add(*(a * derivative(arg, name) for a, arg in zip(outer, base.args, strict=True)))


@lru_cache(CACHE_SIZE)
def linear_in(poly: Poly, unknown: Atom) -> tuple[Term, Term] | None:
    """(a, b) with poly = a*unknown + b, if the unknown is on its surface to the power 1 only."""
    slope: list[Term] = []
    rest: list[Term] = []
    for part in poly.summands:
        exponent = dict(part.factors).get(unknown, 0)
        if exponent not in (0, 1):
            return None
        (slope if exponent else rest).append(part)
    return add(*slope) / unknown.term, add(*rest)


def expansion(kind: str, label: str | int, z: Term, length: int) -> tuple[Term, Term, int]:
    """(a, s, p), where the function is a*(s + O(z^-p)) as its argument z grows."""
    record = record_of(kind, label)
    if record.at_infinity is None:
        raise Unworkable(f"the prover does not know how {kind} ends")
    factor, series, power = record.at_infinity(length)
    return instance(record, factor, [z]), instance(record, series, [z]), power
