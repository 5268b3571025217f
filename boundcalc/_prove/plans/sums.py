"""Proposals for sums and products."""

from collections.abc import Iterator
from contextlib import suppress

from boundcalc._formula import tree
from boundcalc._formula.tree import HALF, Formula
from boundcalc._kernel.laws import (
    MOST_TERMS,
    Alternating,
    Induct,
    Logarithms,
    Mirror,
    Peel,
    Staircase,
)
from boundcalc._kernel.logic import Split
from boundcalc._kernel.statement import Reduction
from boundcalc._kernel.terms import Term
from boundcalc._prove.plans import closed_forms
from boundcalc._prove.plans.site import Site
from boundcalc._prove.solving import moving_part

Rules = Iterator[Reduction]


def written_out(site: Site) -> Rules:
    if site.first and site.last:
        count = site.term(site.last - site.first + 1)
        if not count.factors and 0 < count.coefficient <= MOST_TERMS:
            yield Peel(site.binder, "==", int(count.coefficient.p), leaves_rest=False)


def _induct(site: Site, relation: str, partial: Formula) -> Rules:
    order, total = 0, partial
    if site.last is None:
        order, limit = site.end_value(1, partial)
        total = site.outer(limit)
    yield Induct(site.binder, relation, site.is_signed(relation), partial, order, total)


def _from_first(site: Site, relation: str, rising: Term | None) -> Rules:
    """Induction on a term that is only right up to a constant, which the first step fixes."""
    if rising is not None and site.first:
        first = site.term(site.first)
        if site.kind == "sum":
            rising += site.moved(site.f - rising, first)
        else:
            rising *= site.moved(site.f / rising, first)
        yield from _induct(site, relation, site.formula(rising))


def closed(site: Site) -> Rules:
    is_sum = site.kind == "sum"
    for each in (
        closed_forms.partial_sums(site) if is_sum else closed_forms.partial_products(site, site.f)
    ):
        yield from _from_first(site, "==", each)


def hypergeometric(site: Site) -> Rules:
    yield from _from_first(site, "==", closed_forms.hypergeometric_sum(site))


def by_the_claim(site: Site, relation: str) -> Rules:
    """The claim, read as a bound on every partial sum or on every tail."""
    target = site.target
    for partial in site.target_with(site.last, site.index):
        yield from _induct(site, relation, partial)
    if target is not None:
        for tail in site.target_with(site.first, site.index + 1):
            yield from _induct(
                site, relation, target - tail if site.kind == "sum" else target / tail
            )
        yield from _induct(site, relation, target)


def by_extreme_term(site: Site, relation: str) -> Rules:
    if site.first and site.last:
        count = site.formula(site.term(site.index - site.first + 1))
        for end in (site.last, site.first):
            term = site.at(site.body, end)
            yield from _induct(site, relation, count * term if site.kind == "sum" else term**count)


def by_later_half(site: Site, relation: str) -> Rules:
    """Terms that rise add up to at least half their number times the middle one."""
    if site.first and site.last and ">" in relation and site.sign > 0:
        middle = (site.first + site.last) / 2
        count = tree.call("max", site.index - middle, 0)
        yield from _induct(site, relation, count * site.at(site.body, middle))


def by_integral(site: Site, relation: str) -> Rules:
    if any(part.op == "binomial" for part in tree.walk(site.body)):
        return
    signed = site.is_signed(relation)
    for after in (False, True):
        yield Staircase(site.binder, relation, signed, site.body, after)
    # A product of factors that rise and fall: each is taken where it is worst.
    if site.side(slope := site.slope(site.f)) == 0:
        fixed = slope / moving_part(slope, site.name)
        if not site.side(fixed):
            yield Split(site.formula(fixed) >= 0)
        factors = []
        for factor in tree.factors_of(site.body):
            falls = site.side(site.slope(site.term(factor))) < 0
            factors.append(
                site.at(factor, site.index - 1) if falls == ("<" in relation) else factor
            )
        yield Staircase(site.binder, relation, signed, tree.mul(*factors), after=True)


def by_euler_maclaurin(site: Site, relation: str) -> Rules:
    """The midpoint rule, the trapezoid rule, and its first correction."""
    primitive = closed_forms.antiderivative(site)
    if primitive is not None:
        trapezoid = primitive + site.f / 2
        midpoint = site.moved(primitive, site.i + HALF.value)
        for rising in (midpoint, trapezoid, trapezoid + site.slope(site.f) / 12):
            with suppress(ZeroDivisionError):
                yield from _from_first(site, relation, rising)


def by_alternation(site: Site, relation: str) -> Rules:
    if site.first and not site.sign and len(relation) == 2:
        yield Alternating(site.binder, relation, 0 if site.last else 2)


def mirrored(site: Site) -> Rules:
    if site.last and not site.first:
        yield Mirror(site.binder, "==")


def by_logarithms(site: Site) -> Rules:
    yield Logarithms(site.binder, "==")


def first_terms(site: Site, peeled: int) -> Rules:
    """A bound by an integral gains most from setting the first few terms aside."""
    counts = (1,) if site.last or site.binder.names else (1, 8, 60)
    if peeled < (3 if len(counts) == 1 else 1):
        yield from (Peel(site.binder, "==", count, leaves_rest=True) for count in counts)
