"""Proposals that compare a sum or an integral with a standard one."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.tree import Power
from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Translator
from boundcalc._kernel.laws import Cut, Peel, Termwise
from boundcalc._kernel.limits import limit
from boundcalc._kernel.logic import Split, replaced
from boundcalc._kernel.rules import demand
from boundcalc._kernel.standard import TOTALS, Standard
from boundcalc._kernel.terms import ONE, ZERO, Term, product
from boundcalc._prove.express import formula_of
from boundcalc._prove.plans.closed_forms import falling_factorials
from boundcalc._prove.plans.site import Site
from boundcalc._prove.plans.sums import Rules
from boundcalc._prove.solving import by_power


class Match(NamedTuple):
    """The body is `weight` times that of a standard total, whose own index is 0 at `start`."""

    name: str
    weight: Term
    start: Term
    a: Term = ONE
    b: Term = ONE
    n: Term = ONE

    def rule(self, site: Site, relation: str, has_surplus: bool) -> Standard:
        weight, start, *arguments = map(site.formula, self[1:])
        signed = site.is_signed(relation)
        return Standard(
            site.binder, relation, signed, self.name, tuple(arguments), weight, start, has_surplus
        )


def _body(site: Site, match: Match) -> Term:
    letters = {key: formula_of(v, site.known) for key, v in zip("abn", match[3:], strict=True)}
    letters["i"] = site.index - formula_of(match.start)
    return site.term(tree.substitute(TOTALS[match.name].body, letters))


def _weighed(site: Site, match: Match) -> Iterator[Match]:
    weight = site.known.tidy(site.f / _body(site, match))
    if site.name not in weight.variables:
        yield match._replace(weight=weight)


def _series(site: Site) -> Iterator[Match]:
    """A series is known by the ratio of its terms."""
    if site.first is None or site.f is ZERO:
        return
    ratio, first = site.ratio(site.f), site.term(site.first)
    if any(each.args and site.name in each.variables for each in ratio.surface):
        return
    for name in (name for name, total in TOTALS.items() if total.kind == "sum" and not total.last):
        for start in dict.fromkeys([first, ZERO, ONE, -ONE]):
            with suppress(ArithmeticError):
                plain = Match(name, ONE, start)
                unit = site.ratio(_body(site, plain))
                if site.name not in (ratio / unit).variables:
                    is_square = site.ratio(_body(site, plain._replace(a=ONE * 2))) is unit * 4
                    a = atoms.raised(ratio / unit, Fraction(1, 1 + is_square))
                    yield from _weighed(site, plain._replace(a=site.known.tidy(a)))
                    break


def _binomial_parts(site: Site) -> tuple[Term, Term, Term, Term] | None:
    """(n, b, p, g), where the body is binomial(n, i) p g for a polynomial p and a geometric g."""
    parts = list(tree.walk(site.body))
    call = next((p for p in parts if p.op == "binomial" and p.args[1] == site.index), None)
    if call is None or site.name in call.args[0].names:
        return None
    rest = site.term(replaced(site.body, {call: tree.ONE}))
    plain = [(b, e) for b, e in rest.factors if site.i.atoms[0] in b.term.surface and e > 0]
    polynomial, b = product(1, plain), ONE
    for power in (p for p in parts if isinstance(p, Power) and site.name in p.exponent.names):
        if site.slope(site.term(power.exponent)) is -ONE and site.name not in power.base.names:
            b *= site.moved(site.ratio(site.term(power)), ONE) ** -1
    is_geometric = site.name not in site.ratio(rest / polynomial).variables
    return (site.term(call.args[0]), b, polynomial, rest / polynomial) if is_geometric else None


def _binomials(site: Site) -> Iterator[Match]:
    """i (i - 1) binomial(n, i) is n (n - 1) binomial(n - 2, i - 2), and so on."""
    if found := _binomial_parts(site):
        n, b, polynomial, rest = found
        terms = list(falling_factorials(site, polynomial))
        if len(terms) == 1:
            degree = int(max(by_power(polynomial, site.i.atoms[0])))
            a = site.ratio(rest) * b
            weight = terms[0][0] * site.moved(terms[0][1], n) * site.moved(rest, ONE * degree)
            weight /= site.known.tidy(atoms.exp((n - degree) * atoms.log(b)))
            yield Match("binomial", weight, ONE * degree, a, b, n - degree)


def _integrals(site: Site) -> Iterator[Match]:
    """The gamma and beta integrals are known by the logarithmic derivative of the body."""
    x, growth = site.i, site.slope(site.f) / site.f
    with suppress(ArithmeticError):
        at_zero = site.moved(growth * x, ZERO)
        rest = at_zero - growth * x
        with suppress(ArithmeticError):
            b = x * site.slope(rest) / rest
            if site.name not in b.variables:
                a = site.moved(rest, ONE) / b
                yield from _weighed(site, Match("gamma", ONE, ZERO, a, b, at_zero + 1))
        b = rest / x * (ONE - x) + 1
        if site.name not in b.variables:
            yield from _weighed(site, Match("beta", ONE, ZERO, at_zero + 1, b))


def _matches(site: Site) -> list[Match]:
    return (
        list(_integrals(site)) if site.kind == "integral" else [*_binomials(site), *_series(site)]
    )


def _last(match: Match) -> Term | None:
    last = TOTALS[match.name].last
    return Translator({"n": match.n}).term(last) + match.start if last else None


def exact(site: Site) -> Rules:
    for match in _matches(site) if site.first else ():
        if _last(match) is (site.last and site.term(site.last)):
            gap = match.start - site.term(site.first or tree.ZERO)
            if gap is ZERO:
                yield match.rule(site, "==", has_surplus=False)
            elif match.name == "binomial" and not gap.factors and gap.coefficient > 0:
                yield Peel(site.binder, "==", 1, leaves_rest=True)
    if site.kind == "sum" and _binomial_parts(site):
        factors = tree.factors_of(site.body)
        kept = [
            f
            for f in factors
            if any(site.name in a.variables for a in site.term(f).surface if a.args)
        ]
        call, rest = tree.mul(*kept), (f for f in factors if f not in kept)
        terms = list(falling_factorials(site, site.term(tree.mul(*rest))))
        if len(terms) > 1:
            weights = tuple(site.formula(weight) for weight, _ in terms)
            bodies = tuple(site.formula(falling) * call for _, falling in terms)
            yield Termwise(site.binder, "==", False, weights, bodies)


def completed(site: Site) -> Rules:
    """The whole of a standard sum, less the part that is missing."""
    for match in _matches(site) if site.first and site.kind == "sum" else ():
        last = _last(match)
        if match.start is not site.term(site.first or tree.ZERO):
            yield Cut(site.binder, "==", site.formula(match.start), -1)
        elif site.last and match.name != "geometric":
            yield Cut(site.binder, "==", site.formula(last) if last else tree.INFINITY, 1)


def within(site: Site, relation: str) -> Rules:
    """Part of a standard total is at most the whole, and more so once its terms are tilted."""
    for match in _matches(site) if site.is_signed(relation) else ():
        for chance in map(site.formula, (match.a, match.b) if match.name == "binomial" else ()):
            if not (site.seems(chance > 0) or site.seems(chance <= 0)):
                yield Split(chance > 0)
                return
        yield match.rule(site, relation, has_surplus=True)
        for edge in (site.last, site.first) if match.name in ("binomial", "exp") else ():
            if edge is not None and edge.names and site.term(edge) is not _last(match):
                for tilted in _tilted(site, match, site.term(edge) - match.start):
                    yield tilted.rule(site, relation, has_surplus=True)
                # The best tilt has no value where only one term is left, or none is left out.
                plain = site.formula(site.term(edge))
                for case in (plain > 0, plain < site.formula(match.n)):
                    if not (
                        match.name == "exp" or site.seems(case) or site.seems(tree.opposite(case))
                    ):
                        yield Split(case)
                        break
        if match.name == "exp" and site.first:
            first = site.term(site.first)
            yield Match("exp", site.moved(site.f, first), first, match.a).rule(site, relation, True)


def _tilted(site: Site, match: Match, k: Term) -> Iterator[Match]:
    """Chernoff's method: the term at i is weighted by t^(i - k), for the t that papers choose."""
    a, b, n = match[3:]
    if floor := next((each for each in k.surface if each.kind == "floor"), None):
        k = atoms.replace(k, floor, floor.args[0])
    mean = n * a / (a + b)
    tilts = [k / n * b / a, k / mean, atoms.exp((k - mean) * 4 / n), k * b / ((n - k) * a)]
    for t in [k / a] if match.name == "exp" else tilts:
        yield match._replace(weight=match.weight * atoms.exp(-k * atoms.log(t)), a=a * t)


def by_ratio(site: Site, relation: str) -> Rules:
    """A geometric series from the first term, with the ratio at one end or the other."""
    if site.first and site.is_signed(relation):
        first, ratio = site.term(site.first), site.ratio(site.f)
        ratios = [site.moved(ratio, first)]
        with suppress(ArithmeticError):
            far = limit(ratio, site.name, None, 1, 2, site.known, lambda f: demand(site.known, f))
            ratios += [far] if far else []
        for each in ratios:
            yield Match("geometric", site.moved(site.f, first), first, each).rule(
                site, relation, True
            )
