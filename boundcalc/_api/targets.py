"""Turns what a caller names (a result, a formula, a family) into the engine's objects."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import cycle
from typing import Any, TypeAlias

from boundcalc._api.names import names_of
from boundcalc._formula.reading import (
    FormulaLike,
    Let,
    SymPyExpression,
    assumed,
    read,
    read_together,
)
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Variable, equal, is_condition, name_of
from boundcalc._model import Catalog, Family, Statement
from boundcalc._model.statement import Form as Form
from boundcalc._solve.evaluation import BARE
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, InputError

Target: TypeAlias = str | Statement | Formula | SymPyExpression
"""A result's name, a formula as text or SymPy, or a statement."""
Families: TypeAlias = str | Family | Sequence[str | Family | None] | None

_TEXT = frozenset([str])
_NAME_OF_A_RESULT = re.compile(
    r"(?i)(th(eore)?m|lem(ma)?|cor(ollary)?|eq(uation)?)[ ._-]*\(?\d+\)?'?|[a-z]+\d*\.[a-z][\w.]*"
)


def catalog_or_default(catalog: Catalog | None) -> Catalog:
    if catalog is not None:
        if not isinstance(catalog, Catalog):
            raise InputError("catalog must be a Catalog, as in catalog=load_project(path).catalog.")
        return catalog
    from boundcalc.theorems import CATALOG

    return CATALOG


def named_result(target: object, catalog: Catalog | None = None) -> Statement | None:
    """The statement that the target is or names, or None if the target is a formula."""
    if isinstance(target, Statement):
        return target
    if derived := getattr(target, "as_statement", None):
        return named_result(derived())
    if not isinstance(target, str) or re.search(r"[<>=*/^+\\]", target):
        return None
    catalog = catalog_or_default(catalog)
    name = target.strip()
    return catalog[name] if name in catalog or _NAME_OF_A_RESULT.fullmatch(name) else None


def form_of(repaired: bool, printed: bool) -> Form:
    if repaired and printed:
        raise InputError("a result is taken as printed or as repaired, not both. Leave one out.")
    return "repaired" if repaired else "printed" if printed else "sound"


def statement_of(
    target: Target,
    form: Form = "sound",
    catalog: Catalog | None = None,
    *,
    bare: bool = False,
    let: Let = (),
    where: Sequence[FormulaLike] = (),
    numbers: Collection[str] = (),
) -> Statement:
    """With `bare`, a formula that is no inequality is allowed too.

    `where` adds hypotheses, as a SymPy symbol's assumptions do. `numbers` are known to be numbers.
    """
    statement = named_result(target, catalog)
    if statement is not None:
        statement = statement.taken(form)
        return _assuming(statement, read_together(where, (), numbers, let)) if where else statement
    assert not isinstance(target, Statement)
    formula, *hypotheses = read_together([target, *where], (), numbers, let)
    hypotheses += [rule for source in (target, *where) for rule in assumed(source)[0]]
    if not bare and not is_condition(formula):
        if name := name_of(formula):
            return catalog_or_default(catalog)[name]
        raise FormulaError(
            f"'{clipped(to_text(formula))}' is neither a result nor an inequality. "
            "Write one such as 'm >= 100*log(m)', in quotes."
        )
    return _assuming(_typed(formula), hypotheses) if hypotheses else _typed(formula)


def _assuming(statement: Statement, hypotheses: Sequence[Formula]) -> Statement:
    repaired = statement.repaired and _assuming(statement.repaired, hypotheses)
    return statement.changed(assumes=[*statement.assumed, *hypotheses], repaired=repaired)


@lru_cache(maxsize=256)
def _typed(formula: Formula) -> Statement:
    condition = formula if is_condition(formula) else equal(Variable(BARE.name), formula)
    return Statement("the formula", to_text(formula, decimals=True), requires=[condition])


def family_of(family: str | Family | None, catalog: Catalog | None = None) -> Family | None:
    if family is None or isinstance(family, Family):
        return family
    return catalog_or_default(catalog).family(str(family))


def with_families(
    statements: Sequence[Statement], families: Families, catalog: Catalog | None
) -> tuple[list[Statement], Family | None]:
    """One family serves all. Several go one to a statement, or all to a lone statement."""
    if not isinstance(families, str | Sequence):
        return list(statements), family_of(families, catalog)
    named = names_of(families) if isinstance(families, str) else families
    chosen = [None if each == "none" else family_of(each, catalog) for each in named]
    if len(chosen) < 2:
        return list(statements), chosen[0] if chosen else None
    if len(statements) not in (1, len(chosen)):
        raise InputError(
            f"family names {len(chosen)} families for {len(statements)} targets. Give one for all, "
            "or one for each, with none for a target that takes none."
        )
    return list(map(_in_family, cycle(statements), chosen)), None


def _in_family(statement: Statement, family: Family | None) -> Statement:
    repaired = statement.repaired and _in_family(statement.repaired, family)
    return statement.changed(family=family, repaired=repaired) if family else statement


def joined(
    values: Mapping[str, Any] | None, keywords: Mapping[str, Any], let: Let = ()
) -> Mapping[str, Any]:
    """Values come as keywords, or in a mapping where a name such as lambda cannot be one."""
    if let:
        return {name: read(value, let=let) for name, value in joined(values, keywords).items()}
    if values is None:
        return keywords
    if not hasattr(values, "items"):
        raise InputError("give the values by name, as in eps=0.1 or {'eps': 0.1}.")
    if type(values) is dict and not keywords and _TEXT.issuperset(map(type, values)):
        return values
    named = {str(name): value for name, value in values.items()}
    if twice := named.keys() & keywords.keys():
        raise InputError(f"{min(twice)} is given twice. Keep one value.")
    return {**named, **keywords}
