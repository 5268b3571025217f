"""The arithmetic of the written proofs, built from the statements that they prove."""

from collections.abc import Iterator

from boundcalc._audit.checks import (
    Argument,
    Claim,
    claim_in,
)
from boundcalc._audit.comparisons import Joined
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Catalog, Statement
from boundcalc.theorems.baxter2000.checks.growth import ON_NETWORKS
from boundcalc.theorems.baxter2000.checks.sampling import ON_TAILS
from boundcalc.theorems.own.second_sample import with_growth

_PAGE = "boundcalc/theorems/own/second_sample.py"


def sharper_tail(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Chebyshev for the second sample, then Hoeffding for nm swaps, each of range at most 2."""
    count, some = tree.Variable("patterns"), "patterns >= 1"
    bound = tree.transform(
        statement.requires[0].right, lambda part: count if tree.name_of(part) == "Pi" else part
    )
    yield claim_in(statement, bound >= 1, some, "n*m*eps^2 < 2")
    yield claim_in(statement, "1/(4*n*m)/(eps/2)^2 <= 1/2", "n*m*eps^2 >= 2")
    yield claim_in(statement, bound >= read("2*patterns*exp(-2*(n*m*eps/2)^2/(4*n*m))"), some)


def union_bound(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Hoeffding for each of the spaces * size^n tuples, in logarithms."""
    enough = read("log(spaces) + n*log(size) - 2*n*m*eps^2 <= log(delta)")
    yield claim_in(statement, tree.substitute(enough, {"m": statement.requires[0].right}))


def layer_by_layer(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Sauer's lemma, within its range, for each unit: (how many, points seen, weights)."""
    sauer, factors = catalog["lem9"].taken("repaired"), []
    layers = ("l", "n*m", "d + 1"), ("k", "n*m", "l + 1"), ("n", "m", "k + 1")
    for units, points, weights in layers:
        sizes = {"m": read(points), "d": read(weights)}
        yield from (claim_in(statement, tree.substitute(side, sizes)) for side in sauer.assumed)
        factors.append(tree.substitute(sauer.concludes[0].right, sizes) ** read(units))
    stated, product = map(tree.expanded_log, (statement.concludes[0].right, tree.mul(*factors)))
    yield claim_in(statement, stated >= product)


_JOINED = "It is the tail bound, with the growth bound and its range put in at (n, 2m)."

PLANS = {
    "eq46prime": Plan([Argument(_PAGE, sharper_tail), ON_TAILS]),
    "growth.layers": Plan([Argument(_PAGE, layer_by_layer), ON_NETWORKS]),
    "eq46prime.layers": Plan([Joined(with_growth, ("eq46prime", "growth.layers"), _JOINED)]),
    "finite.union": Plan([Argument(_PAGE, union_bound)]),
}
