"""The arithmetic of the written proofs, built from the statements that they prove."""

from collections.abc import Iterator

import sympy

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, parse, substitute
from boundcalc._model import Catalog, Statement
from boundcalc.theorems.audit.checks import Claim, claim_in
from boundcalc.theorems.own.second_sample import with_growth

_PATTERNS = sympy.Symbol("patterns")


def sharper_tail(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Chebyshev for the second sample, then Hoeffding for nm swaps, each of range at most 2."""
    bound = tree.transform(
        statement.requires[0].bound, lambda part: _PATTERNS if tree.name_of(part) == "Pi" else part
    )
    some = parse("patterns >= 1")
    yield claim_in(statement, tree.call(sympy.Ge, bound, sympy.S.One), some, parse("n*m*eps^2 < 2"))
    yield claim_in(statement, parse("1/(4*n*m)/(eps/2)^2 <= 1/2"), parse("n*m*eps^2 >= 2"))
    yield claim_in(statement, _at_least(bound, "2*patterns*exp(-2*(n*m*eps/2)^2/(4*n*m))"), some)


def union_bound(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Hoeffding for each of the spaces * size^n tuples, in logarithms."""
    enough = parse("log(spaces) + n*log(size) - 2*n*m*eps^2 <= log(delta)")
    yield claim_in(statement, substitute(enough, {"m": statement.requires[0].bound}))


def layer_by_layer(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Sauer's lemma, within its range, for each unit: (how many, points seen, weights)."""
    sauer, factors = _sound(catalog["lem9"]), []
    for units, points, weights in (
        ("l", "n*m", "d + 1"),
        ("k", "n*m", "l + 1"),
        ("n", "m", "k + 1"),
    ):
        sizes = {"m": parse(points), "d": parse(weights)}
        yield from (claim_in(statement, substitute(side, sizes)) for side in sauer.assumes)
        factors.append(tree.power(substitute(sauer.concludes[0].bound, sizes), parse(units)))
    logarithms = map(tree.expanded_log, (statement.concludes[0].bound, tree.mul(*factors)))
    yield claim_in(statement, tree.call(sympy.Ge, *logarithms))


def one_task_by_dimension(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """(46') at n = 1, with Sauer's lemma on 2m points, at the least eps that (5) allows."""
    sauer = _sound(catalog["lem9"])
    tail = with_growth(catalog["eq46prime"], sauer)
    yield from (claim_in(statement, side) for side in tail.assumes)
    chance = tree.expanded_log(substitute(tail.requires[0].bound, {"n": sympy.S.One}))
    at_radius = substitute(chance, {"eps": statement.requires[0].bound})
    yield claim_in(statement, tree.call(sympy.Le, at_radius, parse("log(delta)")))


def terms_of_lower_bound(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Printed Theorem 14 adds half of its repair's term in d_H to the whole of (85)."""

    def without_confidence(formula: Formula) -> Formula:
        return tree.transform(formula, lambda p: sympy.S.Zero if isinstance(p, sympy.log) else p)

    printed, repaired = (form.requires[0].bound for form in (statement, _sound(statement)))
    first = tree.mul(sympy.Integer(2), without_confidence(printed))
    yield claim_in(statement, tree.call(sympy.Eq, first, without_confidence(repaired)))
    second = substitute(printed, {"d_H": sympy.S.Zero})
    yield claim_in(statement, tree.call(sympy.Eq, second, catalog["eq85"].requires[0].bound))


def _sound(statement: Statement) -> Statement:
    return statement.repaired or statement


def _at_least(larger: Formula, smaller: str) -> Formula:
    return tree.call(sympy.Ge, larger, parse(smaller))
