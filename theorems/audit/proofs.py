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


def _at_least(larger: Formula, smaller: str) -> Formula:
    return tree.call(sympy.Ge, larger, parse(smaller))
