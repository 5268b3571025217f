"""The tables and the quoted numbers that a project asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from boundcalc._api.names import names_of
from boundcalc._api.table import statements_of, table
from boundcalc._api.targets import form_of, joined, with_families
from boundcalc._document.numbers import grouped, number_latex
from boundcalc._formula.names import GREEK_NAMES, SPELLINGS, canonical_name
from boundcalc._model import Catalog
from boundcalc._progress import Progress, silent
from boundcalc._project.document import Entry
from boundcalc._report.table import Table
from boundcalc._report.table_cells import Figure, Gap
from boundcalc._report.table_series import names_used
from boundcalc._solve.solver import DEFAULT_SECONDS
from boundcalc._words import clipped, listed
from boundcalc.errors import NoSolutionError, UndecidedError

_QUESTION = (
    *("target", "for", "values", "family", "let", "where", "reals"),
    *("repaired", "printed", "integers", "digits", "timeout"),
)
_LOOK = (
    *("vary", "formulas", "long", "caption", "label", "headings", "output"),
    *("standalone", "width", "bare", "notes", "font_size", "two_column"),
)


@dataclass(frozen=True)
class Request:
    """A call of `table`, made when it is needed."""

    entry: Entry
    arguments: tuple[Any, ...]
    options: Mapping[str, Any]
    uses: frozenset[str]

    def run(self, progress: Progress = silent) -> Table:
        with self.entry.blamed():
            return table(*self.arguments, **self.options, progress=progress)


@dataclass(frozen=True)
class Number:
    """A figure as the text quotes it. `repaired` is the repaired statement's, if that differs."""

    text: str
    latex: str
    repaired: str | None
    errata: tuple[str, ...]
    refuted: bool

    def __str__(self) -> str:
        remarks = ["refuted as printed"] if self.refuted else []
        remarks += [f"erratum {listed(self.errata)}"] if self.errata else []
        remarks += [f"repaired: {grouped(self.repaired)}"] if self.repaired else []
        return grouped(self.text) + f"   ({'; '.join(remarks)})" * bool(remarks)


def read_table(name: str, entry: Entry, catalog: Catalog, shared: Mapping[str, str]) -> Request:
    entry.allow(*_QUESTION, *_LOOK, needs=["target", "output"])
    part = entry.part("vary")
    vary = {
        key: part.value(key) if isinstance(value, str) else [i.value(key) for i in part.items(key)]
        for key, value in part.fields.items()
    }
    look = {
        "vary": vary,
        "formulas": entry.flag("formulas"),
        "long": entry.flag("long"),
        "caption": entry.text("caption"),
        "label": entry.text("label", f"tab:{name}"),
        "headings": entry.texts("headings"),
        "bare": entry.flag("bare"),
        "notes": entry.flag("notes", default=True),
        "font_size": entry.text("font_size", "normalsize"),
        "two_column": entry.flag("two_column"),
    }
    return _request(entry, catalog, {} if entry.flag("formulas") else shared, look)


def read_number(name: str, entry: Entry, catalog: Catalog, shared: Mapping[str, str]) -> Request:
    entry.allow(*_QUESTION, "take", needs=["target"])
    is_taken = name.startswith("end") or name in GREEK_NAMES or name in SPELLINGS
    if is_taken or not re.fullmatch("[A-Za-z]+", name):
        raise entry.error(
            "the name becomes a LaTeX command, so it takes letters only and must be new to LaTeX. "
            "Choose one such as SampleSize."
        )
    if len(entry.items("target")) > 1:
        raise entry.error("a number has one target.", "target")
    entry.text("take")
    return _request(entry, catalog, shared, {})


def _request(
    entry: Entry, catalog: Catalog, shared: Mapping[str, str], look: Mapping[str, Any]
) -> Request:
    targets = [item.value("target") for item in entry.items("target")]
    unknowns = list(map(canonical_name, names_of(entry.texts("for"))))
    values, families, let = entry.values("values"), entry.texts("family"), entry.definitions()
    repaired, printed = entry.flag("repaired"), entry.flag("printed")
    options = {
        "integers": entry.texts("integers"),
        "reals": entry.texts("reals"),
        "where": entry.texts("where"),
        "digits": entry.whole("digits"),
        "timeout": entry.real("timeout", DEFAULT_SECONDS),
    }
    with entry.blamed():
        statements = statements_of(
            targets, form_of(repaired, printed), catalog, bare=not unknowns, let=let
        )
        placed, family = with_families(statements, list(filter(None, families)), catalog)
        varied = dict.fromkeys(map(canonical_name, look.get("vary", ())), 1)
        own = {*map(canonical_name, values), *unknowns, *varied}
        offered = {name: value for name, value in shared.items() if name not in own}
        given = joined(
            None, {**offered, **values, **{k: 1 for k in varied if k not in values}}, let
        )
        used = frozenset().union(*(names_used(s, family, unknowns, given) for s in placed))
    values = {name: value for name, value in offered.items() if name in used} | values
    return Request(
        entry,
        (statements, unknowns, values),
        {
            "family": list(filter(None, families)),
            "catalog": catalog,
            "let": let,
            "printed": printed,
            **options,
            **look,
        },
        used,
    )


def quoted_number(request: Request) -> Number:
    result = request.run()
    (row,), names, entry = result._sheet.rows, result.columns, request.entry
    repairs = [name for name in names if name.endswith("(repaired)")]
    offered = [name for name in names if name not in repairs]
    take = entry.text("take") or (offered[0] if len(offered) == 1 else "")
    take = take if take in offered else canonical_name(take)
    if take not in offered:
        choices = listed((f'"{clipped(name)}"' for name in offered), "or")
        raise entry.error(f"say which figure to quote: take = {choices}.")
    cell = row[names.index(take)]
    if isinstance(cell, Gap):
        with entry.blamed():
            raise (UndecidedError if cell.text == "?" else NoSolutionError)(cell.note)
    if not isinstance(cell, Figure):
        raise entry.error(f"there is no single number to quote: it holds on {cell.brief}.")
    # A sentence quotes a few figures of a real number, unless it asks for so many.
    form = "text" if request.options["digits"] else "brief"
    text = getattr(cell, form)
    mended = (
        getattr(row[names.index(name)], form) for name in repairs if name.startswith(f"{take} (")
    )
    (target,) = result.to_json()["targets"]
    errata = () if target["is_repair"] else tuple(target["errata"])
    other = next((m for m in mended if m != text), None)
    return Number(text, number_latex(text), other, errata, target["refuted"])
