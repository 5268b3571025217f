"""The shapes that both printers look for in a formula."""

import re

from boundcalc._formula import tree
from boundcalc._formula.tree import Call, Formula, Relation

_DIVISORS = {1 / tree.log(base): f"log{base}" for base in (2, 10)}


def factors_with_logs(formula: Formula) -> list[Formula]:
    """The factors, with log(x)/log(2) as one call of log2, and log10 likewise."""
    factors: list[Formula] = []
    for factor in tree.factors_of(formula):
        if factor in _DIVISORS and factors and factors[-1].op == "log":
            factors[-1] = Call(_DIVISORS[factor], *factors[-1].args)
        else:
            factors.append(factor)
    return factors


def chains(condition: Formula) -> list[list[Relation] | Formula]:
    """Relations grouped into chains, in which each starts with the side that ends the last."""
    grouped: list[list[Relation] | Formula] = []
    for part in tree.conjuncts(condition):
        last = grouped[-1] if grouped else None
        if not isinstance(part, Relation):
            grouped.append(part)
        elif isinstance(last, list) and last[-1].rhs == part.lhs:
            last.append(part)
        else:
            grouped.append([part])
    return grouped


def filled(template: str, arguments: list[str]) -> str:
    """The template with its arguments in place of #1, #2 and so on."""
    return re.sub(r"(?<!\\)#(\d+)", lambda mark: arguments[int(mark[1]) - 1], template)
