"""Proposals for powers that terms cannot take as they stand."""

from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from boundcalc._formula import tree
from boundcalc._formula.tree import Add, Formula, Number, Power, Relation
from boundcalc._kernel.logic import Generalise, Since
from boundcalc._kernel.statement import Reduction, Statement
from boundcalc._prove.attempts import seems_true
from boundcalc._prove.plans.site import seems

_HIGH = 8


@lru_cache(1024)
def preparations(statement: Statement) -> list[Reduction]:
    """Empty if the powers need none."""
    parts = tree.walk(statement.claim, into_binders=False)
    powers = [part for part in parts if isinstance(part, Power)]
    with suppress(ArithmeticError):
        return _signs_of_exponents(statement, powers) or _names_for_bases(statement, powers)
    return []


def _signs_of_exponents(statement: Statement, powers: list[Power]) -> list[Reduction]:
    """A base may be zero only once its exponent is known not to be negative."""
    moving = [power for power in powers if power.exponent.names]
    for each in statement.obligations()[0] if moving else ():
        if each.source in moving and each.fact.strict and not seems_true(each.goal):
            sign = each.source.args[1] >= 0
            if sign not in statement.where and seems(statement.always(sign)):
                return [Since(sign)]
    return []


def _names_for_bases(statement: Statement, powers: list[Power]) -> list[Reduction]:
    """Of a sum whose power is too long to expand, keep only how it compares with others."""
    high = (p for p in powers if isinstance(p.exponent, Number) and abs(p.exponent.value) >= _HIGH)
    bases = tuple(dict.fromkeys(power.base for power in high if isinstance(power.base, Add)))
    if not bases or statement.obligations()[1] is None:
        return []
    pairs = [*combinations(bases, 2), *((base, Number(k)) for base in bases for k in (0, 1))]
    lemma = tree.all_of(link for pair in pairs for link in _order(statement, *pair))
    return [Generalise(bases) if lemma in statement.where else Since(lemma)]


def _order(statement: Statement, left: Formula, right: Formula) -> list[Relation]:
    links = (Relation(left, sign, right) for sign in ("<", ">", "<=", ">="))
    return [link for link in links if seems(statement.always(link))][:1]
