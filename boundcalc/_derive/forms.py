"""The most readable of several equal forms. Each is a proposal, which the kernel accepts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from boundcalc._derive.algebra import is_constant, is_equation, is_variable_power
from boundcalc._derive.proving import Setting
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation, log
from boundcalc._prove.products import Monomial, collected, powers, product, raised
from boundcalc._prove.tidy import exponents_of, size

_LONGEST, _LONGEST_PROVISO, _MOST_LAYERS = 400, 60, 4


def shortest(known: Setting, formula: Formula) -> Formula:
    """Equal to the formula wherever that has a value."""
    found = _as_one_term(known, known.tidy(formula, widen=True))
    if found.op == "exp":
        found = known.tidy(tree.exp(shortest(known, found.args[0])))
    is_exponential = any(is_variable_power(base) for base, _ in powers(found))
    proposals = [found]
    if size(found) <= _LONGEST:
        proposals += _other_forms(known, found)
        proposals += map(tree.exp, _other_forms(known, log(found))) if is_exponential else ()
    for change in (_powers_joined, partial(_logs_joined, known)):
        proposals = [tree.transform(each, change) for each in dict.fromkeys(proposals)]
    joined = map(known.tidy, proposals)
    return next((each for each in sorted(joined, key=size) if known.accepts(found, each)), found)


def _as_one_term(known: Setting, formula: Formula) -> Formula:
    """For two powers in a plain proportion, which the kernel sees only in their logarithms."""
    if formula.op == "add" and len(formula.args) == 2 and is_variable_power(formula.args[0]):
        (first, second), algebra = formula.args, known.algebra(formula)
        with suppress(ArithmeticError):
            share = algebra.normal(tree.exp(algebra.normal(log(second / first))))
            is_positive = all(known.is_evident(each > 0) for each in (first, second, share))
            is_equal = is_positive and algebra.same(log(second / first), log(share))
            if is_equal and size(share) < size(second):
                return (1 + share) * first
    return formula


def _other_forms(known: Setting, formula: Formula) -> Iterator[Formula]:
    algebra = known.algebra(formula)
    with suppress(ArithmeticError):
        yield algebra.normal(formula)
        yield algebra.expanded(formula)
        yield from _without_a_root(known, formula)
        chances = [
            product(tree.add(*map(tree.neg, part.args[1:])) / part.args[0])
            for part in tree.walk(formula)
            if part.op == "add" and all(map(tree.is_negated, part.args[1:]))
        ]
        for pair in permutations(list(dict.fromkeys(chances))[:3], 2):
            divergence = tree.call("kl", *pair)
            yield algebra.normal(formula / divergence) * divergence


def _without_a_root(known: Setting, formula: Formula) -> Iterator[Formula]:
    """Factored as a polynomial in a square root, which takes the place of one letter."""
    root = tree.Variable(tree.fresh_name("root", known.variables))
    roots = [p for p in tree.walk(formula) if p.op == "pow" and p.args[1] == tree.HALF]
    sums = (b for part in roots for b in Monomial.of(part, roots=True).powers if b.op == "add")
    whole = (
        p.args[0] for p in roots if roots.count(p) > 1 or any(b.op == "add" for b in tree.walk(p))
    )
    for base in dict.fromkeys([*sums, *whole]):
        for name in tree.variables(base):
            for value in known.algebra(base, root).roots(base - root**2, name)[:1]:
                rational = tree.substitute(formula, {name: value})
                algebra = known.algebra(rational, root)
                for short in (algebra.normal(rational), algebra.expanded(rational)):
                    yield tree.substitute(short, {root.name: tree.sqrt(base)})


def _powers_joined(part: Formula) -> Formula:
    """(a/b)^n for a^n/b^n and for (b/a)^(-n), and one exponent for a power of a power."""
    if part.op not in ("mul", "pow") or not any(is_variable_power(b) for b, _ in powers(part)):
        return part
    bases: dict[Formula, list[Formula]] = {}
    rest = []
    for base, n in exponents_of(part).items():
        if isinstance(n, Number):
            rest.append(raised(base, n.value))
        elif base == tree.E:
            rest.append(base**n)
        else:
            is_negated = all(map(tree.is_negated, tree.terms_of(n)))
            way = -1 if is_negated else 1
            exponent = collected(tree.add(*(way * term for term in tree.terms_of(n))))
            bases.setdefault(exponent, []).append(raised(base, way))
    joined = ((product(tree.mul(*group)), n) for n, group in bases.items())
    return product(
        tree.mul(*rest, *(b.args[0] ** -n if tree.is_reciprocal(b) else b**n for b, n in joined))
    )


def _logs_joined(known: Setting, part: Formula) -> Formula:
    """log(a/b^2) for log(a) - 2*log(b), and log(1/x) for -log(x) where x is small."""
    weights: dict[Formula, Fraction] = {}
    rest = []
    for term in tree.terms_of(part):
        scale, found = Monomial.of(term)
        base = next(iter(found), tree.ONE)
        if base.op == "log" and found == {base: 1} and scale.denominator == 1 and abs(scale) < 17:
            weights[base.args[0]] = weights.get(base.args[0], 0) + scale
        else:
            rest.append(term)
    if len(weights) > 1:
        unit = math.gcd(*map(int, weights.values())) or 1
        inside = product(tree.mul(*(raised(base, n / unit) for base, n in weights.items())))
        return tree.add(unit * log(inside), *rest)
    for base, count in powers(part) if part.op == "mul" else ():
        name = tree.name_of(base.args[0]) if base.op == "log" and abs(count) == 1 else None
        if name and known.shrinks(name):
            return product(-part * raised(log(1 / base.args[0]) / base, count))
    return part


def in_short(known: Setting, provisos: Sequence[Relation]) -> tuple[Relation, ...]:
    """The same conditions, each put as plainly as is proved to mean the same."""
    kept = list(provisos)
    for place, proviso in enumerate(provisos):
        with suppress(ArithmeticError):
            others = known.given(*kept[:place], *kept[place + 1 :])
            plain = _plainly(others, proviso)
            if (
                size(plain) < size(proviso) <= _LONGEST_PROVISO
                and others.given(plain).glance(proviso)
                and others.given(proviso).glance(plain)
            ):
                kept[place] = plain
    return known.essential(kept)


def _plainly(known: Setting, condition: Relation) -> Relation:
    """A proposal for the same condition, with no outer root, logarithm, divisor or minus."""
    if is_equation(condition):
        return condition
    larger, smaller = tree.ordered_sides(condition)
    for _ in range(_MOST_LAYERS):
        difference = tree.transform(known.tidy(larger - smaller), partial(_logs_joined, known))
        terms = tree.terms_of(difference)
        larger = tree.add(*(term for term in terms if not tree.is_negated(term)))
        smaller = tree.add(*(-term for term in terms if tree.is_negated(term)))
        if tree.ZERO in (larger, smaller):
            scale, found = Monomial.of(difference)
            open_ = [base for base in found if not known.is_evident(base > 0)]
            if len(open_) != 1 or (open_ == [difference] and difference.op != "log"):
                break
            (base,) = open_
            sides = (base.args[0], tree.ONE) if base.op == "log" else (base, tree.ZERO)
            larger, smaller = sides[:: 1 if scale > 0 else -1]
            continue
        scale, found = Monomial.of(larger / smaller, roots=True)
        if not all(known.is_evident(base >= 0) for base in found):
            break
        degree = math.lcm(*(count.denominator for count in found.values()))
        scale **= degree
        larger, smaller = (
            product(tree.mul(Number(lead), *(raised(b, way * n * degree) for b, n in own)))
            for lead, way in ((scale.numerator, 1), (scale.denominator, -1))
            for own in [[pair for pair in found.items() if way * pair[1] > 0]]
        )
        break
    sign = ">=" if "=" in condition.op else ">"
    larger, smaller = known.tidy(larger), known.tidy(smaller)
    is_turned = is_constant(larger) or (size(smaller) < size(larger) and not is_constant(smaller))
    return (
        Relation(smaller, tree.MIRRORED[sign], larger)
        if is_turned
        else Relation(larger, sign, smaller)
    )
