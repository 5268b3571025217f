"""Turns a project's variables, papers, families, bounds and claims into the library's objects."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from boundcalc._api.names import names_of
from boundcalc._formula import tree
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import (
    Catalog,
    Condition,
    Definition,
    Family,
    Paper,
    Source,
    Statement,
    Variable,
)
from boundcalc._project.document import Entry
from boundcalc._values import seconds
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import FormulaError
from boundcalc.theorems import CATALOG
from boundcalc.theorems.notation import NOTATION

CLAIM_SECONDS = 30.0

# The names that families fill in, and the two that mean the same in every paper. The others are
# left free: in another paper n may count examples, and C may be a constant.
_COMMON_NAMES = ("eps", "delta", "d_H", "logC", "logC_n", "logC_star", "logPi")
COMMON = tuple(variable for variable in NOTATION if variable.name in _COMMON_NAMES)
_ENTRY_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,79}")


@dataclass(frozen=True)
class Claim:
    """The arguments of `check`. The ranges of declared variables are among `where`."""

    claim: str
    where: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    timeout: float = CLAIM_SECONDS


def named_entries(document: Entry, section: str) -> dict[str, Entry]:
    entries = document.entries(section)
    for name, entry in entries.items():
        if not _ENTRY_NAME.fullmatch(name):
            raise entry.error("a name is a letter, then up to 79 letters, digits, _, - or . signs.")
    return entries


def read_variables(document: Entry) -> list[Variable]:
    variables: dict[str, Variable] = {}
    for name, entry in document.entries("variables").items():
        entry.allow("meaning", "range", "whole", "counts", "per", "latex", "parameters", "random")
        fields = (
            entry.text("meaning"),
            entry.text("range"),
            entry.flag("whole"),
            tuple(map(canonical_name, entry.texts("parameters"))),
            _symbol(entry),
            entry.text("counts"),
            canonical_name(entry.text("per")),
        )
        with entry.blamed():
            variable = Variable(name, *fields, random=entry.flag("random"))
        if variables.setdefault(variable.name, variable) is not variable:
            raise entry.error(f"{variable.name} is declared twice. Keep one.")
    return list(variables.values())


def _symbol(entry: Entry) -> str:
    """The one field that is LaTeX. It must not be able to break the table that it lands in."""
    latex = entry.text("latex").strip().removeprefix("$").removesuffix("$")
    bare = re.sub(r"\\[{}]", "", latex)
    for number in range(1, len(entry.texts("parameters")) + 1):
        bare = bare.replace(f"#{number}", "")
    while (shorter := re.sub(r"\{([^{}]*)\}", r"\1", bare)) != bare and len(bare) < 200:
        bare = shorter
    if len(latex) >= 200 or re.search(r"[{}$%&#]|[^ -~]|\\\\|\\$|\^\^", bare):
        raise entry.error(
            "expected one short symbol in ASCII, such as '\\hat{R}_n', with balanced braces and "
            "no $, %, & or #.",
            "latex",
        )
    return latex


def read_papers(document: Entry) -> dict[str, Paper]:
    sources = (statement.source for statement in CATALOG)
    papers = {source.paper.key: source.paper for source in sources if source and source.paper}
    for key, entry in named_entries(document, "papers").items():
        required = ("authors", "title", "year")
        entry.allow(*required, "journal", "booktitle", "volume", "pages", needs=required)
        authors = tuple(" ".join(reversed(a.split(",", 1))).strip() for a in entry.texts("authors"))
        if key in papers:
            raise entry.error("the catalog already has a paper with this key. Leave this one out.")
        if not all(authors):
            raise entry.error("a name is empty. Leave it out.", "authors")
        papers[key] = Paper(
            key,
            authors,
            entry.text("title"),
            entry.whole("year") or 0,
            entry.text("journal"),
            entry.text("booktitle"),
            entry.value("volume"),
            entry.value("pages"),
        )
    return papers


def _formula(entry: Entry, key: str, variables: Sequence[Variable]) -> Formula:
    text = entry.value(key)
    with entry.blamed(key):
        return read(
            text,
            {variable.name for variable in variables if variable.parameters},
            let=entry.definitions(),
        )


def _conditions(entry: Entry, key: str, variables: Sequence[Variable]) -> list[Formula]:
    formulas = [_formula(item, key, variables) for item in entry.items(key)]
    with entry.blamed(key):
        for formula in formulas:
            if not tree.is_condition(formula):
                raise FormulaError(
                    f"'{clipped(to_text(formula))}' is not an inequality. Compare it with >= or <=."
                )
    return formulas


def _definitions(
    entry: Entry, variables: Sequence[Variable], assumes: Sequence[Formula] = (), side: Any = "both"
) -> list[Definition]:
    """Those for one side alone stand under a key of that name."""
    part, definitions = entry.part("definitions" if side == "both" else side), {}
    for spelling in part.fields:
        name, formula = canonical_name(spelling), _formula(part, spelling, variables)
        if tree.is_condition(formula) or name in tree.variables(formula):
            raise part.error("expected an expression in other variables.", spelling)
        if name in definitions:
            raise part.error(f"{name} is defined twice. Keep one.", spelling)
        definitions[name] = Definition(name, formula, assumes, side=side)
    return list(definitions.values())


def read_catalog(document: Entry, variables: Sequence[Variable]) -> Catalog:
    """The built-in entries, followed by the file's."""
    notation, papers, catalog = [*COMMON, *variables], read_papers(document), CATALOG
    for name, entry in named_entries(document, "families").items():
        entry.allow("title", "definitions", "upper", "lower", "assumes", "let")
        assumes, sides = _conditions(entry, "assumes", notation), ("both", "upper", "lower")
        definitions = [d for side in sides for d in _definitions(entry, notation, assumes, side)]
        if not definitions:
            raise entry.error("a family needs 'definitions'. Add some.")
        family = Family(name, entry.text("title", f"{name} family"), notation, definitions)
        with entry.blamed():
            catalog = catalog.extended(families=[family])
    for name, entry in named_entries(document, "bounds").items():
        if name in catalog:
            raise entry.error(f"{catalog[name].id} is taken. Choose a name such as my_{name}.")
        catalog = catalog.extended([_bound(name, entry, notation, papers, catalog)])
    return catalog


def _bound(
    name: str,
    entry: Entry,
    notation: Sequence[Variable],
    papers: Mapping[str, Paper],
    catalog: Catalog,
) -> Statement:
    entry.allow(
        *("requires", "concludes", "assumes", "definitions", "family", "side"),
        *("title", "place", "paper", "hypotheses", "sense", "remarks", "let"),
    )
    requires, concludes = (_conditions(entry, key, notation) for key in ("requires", "concludes"))
    if not (requires or concludes):
        raise entry.error("a bound needs 'requires' or 'concludes'. Add one.")
    key, family = entry.text("paper"), entry.text("family")
    if key and key not in papers:
        hint = did_you_mean(key, papers) or f" Add [papers.{clipped(key)}]."
        raise entry.error(f"there is no paper '{clipped(key)}'.{hint}", "paper")
    with entry.blamed("family"):
        own_family = catalog.family(family) if family else None
    return Statement(
        name,
        entry.text("title"),
        Source(entry.text("place") or name, papers.get(key)),
        notation=notation,
        hypotheses=entry.texts("hypotheses"),
        assumes=_conditions(entry, "assumes", notation),
        requires=list(map(Condition, requires)),
        sense=entry.text("sense"),
        concludes=list(map(Condition, concludes)),
        definitions=_definitions(entry, notation),
        family=own_family,
        side=entry.choice("side", "upper", "lower"),
        remarks=entry.texts("remarks"),
        status="cited",
    )


def read_claim(entry: Entry, variables: Sequence[Variable]) -> Claim:
    entry.allow("claim", "where", "integers", "timeout", "let", needs=["claim"])
    claim, where, timeout = (
        entry.text("claim"),
        entry.texts("where"),
        entry.real("timeout", CLAIM_SECONDS),
    )
    formulas = [*_conditions(entry, "claim", ()), *_conditions(entry, "where", ())]
    if entry.definitions():
        claim, *where = map(to_text, formulas)
    used = {name for formula in formulas for name in tree.variables(formula)}
    integers = list(map(canonical_name, names_of(entry.texts("integers"))))
    if stray := set(integers) - used:
        raise entry.error(f"the claim does not use '{clipped(min(stray))}'.", "integers")
    for variable in (variable for variable in variables if variable.name in used):
        where += map(to_text, variable.bounds.on(tree.Variable(variable.name)))
        integers += [variable.name] * variable.whole
    with entry.blamed("timeout"):
        return Claim(
            claim, tuple(dict.fromkeys(where)), tuple(dict.fromkeys(integers)), seconds(timeout)
        )
