"""Shorter ways to write a formula. A rewrite only proposes, and the kernel's terms accept."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from boundcalc._formula import tree
from boundcalc._formula.domain import conditions_of
from boundcalc._formula.tree import AnyOf, Binder, Call, Formula, Number, Power, Relation
from boundcalc._prove.algebra import Algebra
from boundcalc._prove.products import collected, is_single, powers, product, raised

_Facts = tuple[Formula, ...]
# Factoring scatters the author's order, so it must save more than a little.
_WORTH_FACTORING = 0.8


def tidy(
    formula: Formula,
    where: Iterable[Formula] = (),
    integers: Iterable[str] = (),
    *,
    widen: bool = False,
) -> Formula:
    """The same formula wherever the hypotheses hold, with a value in the same places.

    With `widen` it may have a value in more: x/x becomes 1.
    """
    facts = (*where, *(n for n in needs(formula) if widen and isinstance(n, Relation)))
    return _tidy(formula, tuple(dict.fromkeys(facts)), tuple(integers))


def accepts(
    old: Formula, new: Formula, where: Iterable[Formula] = (), integers: Iterable[str] = ()
) -> bool:
    """Whether, under the hypotheses, the two have a value in the same places and are equal."""
    facts, whole = tuple(where), tuple(integers)
    before, after = (
        [need for need in needs(formula) if not _is_met(need, facts, whole)]
        for formula in (old, new)
    )

    def given(conditions: list[Formula]) -> _Facts:
        return (*facts, *(each for each in conditions if isinstance(each, Relation)))

    return (
        Algebra(given(before), whole).same(old, new)
        and all(need in before or _is_met(need, given(before), whole) for need in after)
        and all(need in after or _is_met(need, given(after), whole) for need in before)
        and _binders(old) == _binders(new)
    )


@lru_cache(maxsize=8192)
def needs(formula: Formula) -> tuple[Formula, ...]:
    """The conditions under which a formula has a value, inner parts first."""
    inner = formula.args[isinstance(formula, Binder) :]
    return tuple(
        dict.fromkeys([*(n for part in inner for n in needs(part)), *conditions_of(formula)])
    )


def size(formula: Formula) -> int:
    """Roughly how much there is to read."""
    if isinstance(formula, Number):
        return int(formula != tree.MINUS_ONE)
    return sum(map(size, formula.args)) + isinstance(formula, Call) if formula.args else 2


@lru_cache(maxsize=8192)
def _is_met(need: Formula, where: _Facts, integers: tuple[str, ...]) -> bool:
    cases = need.args if isinstance(need, AnyOf) else (need,)
    return any(map(Algebra(where, integers).evident, cases))


def _binders(formula: Formula) -> set[Formula]:
    """No condition says where one has a value, so none may come or go."""
    return {part for part in tree.walk(formula, into_binders=False) if isinstance(part, Binder)}


@lru_cache(maxsize=8192)
def _tidy(formula: Formula, where: _Facts, integers: tuple[str, ...]) -> Formula:
    if not formula.args or isinstance(formula, Binder):
        return formula
    part = tree.rebuild(
        formula,
        [
            -_tidy(-inner, where, integers)  # or the minus would move into a bracket
            if formula.op == "add" and tree.is_negated(inner)
            else _tidy(inner, where, integers)
            for inner in formula.args
        ],
    )
    with suppress(ArithmeticError):
        for proposal in _proposals(part, where, integers):
            if proposal == part or accepts(part, proposal, where, integers):
                is_progress = size(proposal) < size(part)
                return _tidy(proposal, where, integers) if is_progress else proposal
    return part


def _proposals(part: Formula, where: _Facts, integers: tuple[str, ...]) -> Iterator[Formula]:
    """The best first. They need not be right."""
    if isinstance(part, Call):
        yield from _for_a_call(part, where, integers)
    elif part.op in ("add", "mul", "pow"):
        match part:
            case Power(Power(base, tree.TWO), tree.HALF):
                yield tree.call("abs", base)
        plain = collected(part)
        others = [collected(part, roots=True), product(_exponents_joined(part))]
        if any(base.op == "add" for term in tree.terms_of(part) for base, _ in powers(term)):
            short = factored(part, where)
            others += [short] if size(short) + 1 < _WORTH_FACTORING * (size(plain) + 1) else []
        yield from sorted((other for other in others if size(other) < size(plain)), key=size)
        yield plain


def _for_a_call(part: Call, where: _Facts, integers: tuple[str, ...]) -> Iterator[Formula]:
    inner = part.args[0]
    if not tree.variables(part) and isinstance(value := Algebra().normal(part), Number):
        yield value
    if part.op in ("min", "max"):
        yield tree.call(part.op, *dict.fromkeys(part.args))
    elif part.op in ("abs", "floor", "ceil"):
        yield from (inner, collected(0 - inner))
    elif part.op == "log" and inner.op == "exp":
        yield inner.args[0]
    elif part.op == "log" and isinstance(inner, Number) and inner.p == 1:
        yield -tree.log(inner.q)
    elif part.op == "exp":
        freed = product(tree.mul(*map(_exponential, tree.terms_of(inner))))
        is_plainer = size(freed) < size(part) + _logs_in(part) - _logs_in(freed)
        yield from [tree.E] if inner == tree.ONE else [freed] if is_plainer else []


def _logs_in(formula: Formula) -> int:
    return sum(part.op == "log" for part in tree.walk(formula))


def _exponential(term: Formula) -> Formula:
    """x^c for c*log(x)."""
    factors = list(tree.factors_of(term))
    logs = [factor for factor in factors if factor.op == "log"]
    if len(logs) != 1:
        return tree.exp(term)
    factors.remove(logs[0])
    return tree.power(logs[0].args[0], tree.mul(*factors))


def exponents_of(formula: Formula, *, roots: bool = False) -> dict[Formula, Formula]:
    """A product's bases, each with its whole exponent: a + b for x^a*x^b, a*b for (x^a)^b."""
    exponents: dict[Formula, list[Formula]] = {}
    for base, count in powers(formula, roots=roots):
        exponent: Formula = Number(count)
        while isinstance(base, Power) or base.op == "exp":
            base, inner = base.args if isinstance(base, Power) else (tree.E, base.args[0])
            exponent = tree.add(*(exponent * term for term in tree.terms_of(inner)))
        exponents.setdefault(base, []).append(exponent)
    return {base: collected(tree.add(*parts)) for base, parts in exponents.items()}


def _exponents_joined(formula: Formula) -> Formula:
    pairs = exponents_of(formula).items()
    return tree.mul(*(raised(b, n.value) if isinstance(n, Number) else b**n for b, n in pairs))


def factored(formula: Formula, where: _Facts = ()) -> Formula:
    """As a quotient of factored polynomials, in the parts that are not arithmetic."""
    masks: dict[Formula, tree.Variable] = {}

    def masked(part: Formula) -> Formula:
        is_whole_power = isinstance(part, Power) and powers(part)[0][1].denominator == 1
        if part.op in ("add", "mul") or (is_whole_power and not is_single(part)):
            return tree.rebuild(part, [*map(masked, part.args)])
        if isinstance(part, Number | tree.Variable):
            return part
        return masks.setdefault(part, tree.Variable(f"~part{len(masks):03}"))

    found = Algebra(where).normal(masked(formula))
    return collected(tree.substitute(found, {mask.name: part for part, mask in masks.items()}))
