"""The arithmetic of the written proofs, built from the statements that they prove."""

from collections.abc import Iterator

import sympy

from boundcalc._formula import Formula, parse, substitute, tree
from boundcalc._model import Catalog, Statement
from boundcalc.theorems.audit.checks import Claim, claim_in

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


def too_long_to_shatter(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """At the least m that (52) allows, (51) would leave no more than 2^(nm) patterns."""
    growth = _sound(catalog["eq51"])
    yield from (claim_in(statement, side) for side in growth.assumes)
    shattered = tree.mul(parse("n*log(2)"), statement.requires[0].bound)
    yield claim_in(
        statement, tree.call(sympy.Ge, shattered, tree.expanded_log(growth.concludes[0].bound))
    )


def _sound(statement: Statement) -> Statement:
    return statement.repaired or statement


def _at_least(larger: Formula, smaller: str) -> Formula:
    return tree.call(sympy.Ge, larger, parse(smaller))
