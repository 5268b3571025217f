"""`derive`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from boundcalc._api.keywords import with_options
from boundcalc._api.targets import (
    Target,
    catalog_or_default,
    family_of,
    form_of,
    joined,
    named_result,
)
from boundcalc._derive.comparison import compare
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.premises import premise
from boundcalc._derive.shelf import DerivedCatalog
from boundcalc._formula.reading import FormulaLike, Let
from boundcalc._model import Catalog, Family, Statement
from boundcalc._solve import evaluate_statement
from boundcalc._words import listed
from boundcalc.errors import InputError
from boundcalc.theorems.baxter2000.derivations import IDS, replay

_EQUATION = re.compile(r"(?i)\s*(?:eq(?:uation)?[ ._-]*\(?|\()(\d+)\)?\s*")
_FORMULAS_ONLY = (
    "No step was taken: the prover compared the two statements directly. Only their formulas and "
    "probabilities were compared, not what they assume or mean in words."
)
_FIGURES = 8


@with_options
def derive(
    target: Target,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    start: str | Statement | None = None,
    let: Let = (),
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Derivation:
    """Replay a result's derivation and those of its premises, and compare it with the statement.

    With values, the printed and the derived bound are also evaluated. With `start`, nothing is
    replayed: the prover tests whether the target follows directly from that result.
    """
    catalog = catalog_or_default(catalog)
    form_of(repaired, printed)
    own = None if start is not None else _own(str(target).strip(), catalog)
    result = own.statement if own is not None else _result(target, catalog)

    def form(statement: Statement) -> Statement:
        return (statement.repaired or statement) if repaired else statement

    if start is not None:
        direct = compare(premise(form(_result(start, catalog))), form(result))
        found = replace(direct, remarks=(_FORMULAS_ONLY,))
    elif own is not None:
        found = own
    elif result.id in IDS and result.id in catalog:
        catalog = catalog.replacing(result)
        found = replay(result.id, catalog, repaired)
    else:
        raise InputError(_why_none(result))
    given = joined(values, keywords, let)
    if given or family:
        found = replace(found, figures=(*_figures(found, given, family_of(family, catalog)),))
    earlier: dict[Statement, Derivation] = {}
    _replay_premises(found, catalog, repaired, earlier)
    return replace(found, earlier=tuple(earlier.values()))


def _own(name: str, catalog: Catalog) -> Derivation | None:
    """A project's derivation."""
    return catalog.derivation(name) if isinstance(catalog, DerivedCatalog) else None


def _result(target: Target, catalog: Catalog) -> Statement:
    """An equation's number names the result that holds it, as (34) does Theorem 6."""
    number = _EQUATION.fullmatch(target) if isinstance(target, str) else None
    if number and f"eq{number[1]}" in catalog:
        return catalog[f"eq{number[1]}"]
    for statement in catalog if number else ():
        labels = (c.label for c in (*statement.requires, *statement.concludes, *statement.orders))
        if number and statement.id in IDS and any(f"({number[1]})" in label for label in labels):
            return statement
    found = named_result(target, catalog)
    if found is not None:
        return found
    if isinstance(target, str) and re.fullmatch(r"[\w. -]+", target):
        return catalog[target]
    raise InputError("derive takes a result such as thm2. To prove an inequality, use check.")


def _why_none(statement: Statement) -> str:
    return (
        f"no derivation of {statement.id} is on record, and derive does not search for one. "
        "It can test whether one result follows directly from another (--from RESULT). Chain "
        "steps under [derivations] in a project file, or with boundcalc.steps. "
        f"On record: {listed(IDS)}."
    )


def _replay_premises(
    derivation: Derivation, catalog: Catalog, repaired: bool, done: dict[Statement, Derivation]
) -> None:
    for used in derivation.premises:
        if used not in done and (written := _own(used.id, catalog)) not in (None, derivation):
            assert written is not None
            if written not in done.values():
                done[used] = written
                _replay_premises(written, catalog, repaired, done)
                done[used] = done.pop(used)
        elif used.id in IDS and used.id in catalog and used not in done:
            own = replay(used.id, catalog, repaired or used.is_repair)
            if own.statement is used:
                _replay_premises(own, catalog, repaired or used.is_repair, done)
                done[used] = own


def _figures(
    derivation: Derivation, given: Mapping[str, FormulaLike], family: Family | None
) -> Iterator[str]:
    printed, outcome = derivation.statement, derivation.outcome
    derived = printed.changed(requires=outcome.required, concludes=outcome.concluded)
    for name, statement in (("the statement", printed), ("the derivation", derived)):
        try:
            evaluation = evaluate_statement(statement, given, family, _FIGURES)
        except InputError as error:
            if statement is printed:
                raise
            yield f"The outcome has no figure at these values: {error}"
        else:
            bounds = listed(" ".join(line.formula.plain.split()) for line in evaluation._bounds())
            yield f"At the values given, {name} has {bounds}."
