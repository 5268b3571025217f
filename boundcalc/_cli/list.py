import argparse
from typing import TYPE_CHECKING

from boundcalc._cli.common import Outcome, Parser
from boundcalc._cli.output import add_output, delivered
from boundcalc._cli.targets import add_project, catalog_of

if TYPE_CHECKING:
    from boundcalc._model import Statement

_LAYERS = "threshold and relu also take widths=6,6,3 for l and k. They and linear take classes=5."
_PURPOSES = (
    "Upper bounds: the examples and tasks that are enough, or the error that they give",
    "Lower bounds",
    "Counts, capacities and steps of proofs",
)


def configure(parser: Parser) -> None:
    add_project(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.targets import catalog_or_default
    from boundcalc._document import BLANK, Document, Rows, Section, as_text

    catalog = catalog_or_default(catalog_of(args))
    results = [
        {
            "id": statement.id,
            "title": statement.title,
            "source": str(statement.source) if statement.source else None,
            "status": statement.status,
            "errata": list(dict.fromkeys(erratum.id for erratum in statement.errata)),
        }
        for statement in catalog
    ]
    families = [
        {"name": name, "title": family.title, "values": family.inputs}
        for name, family in catalog.families.items()
    ]
    by_purpose: dict[str, list[list[str]]] = {purpose: [] for purpose in _PURPOSES}
    for statement in catalog:
        by_purpose[_purpose(statement)].append([statement.id, statement.title, _remark(statement)])
    family_rows = [[name, f.title, " ".join(f.inputs)] for name, f in catalog.families.items()]
    sections = by_purpose | {"Families, for --family, and the values that each takes": family_rows}
    body = [
        block
        for title, rows in sections.items()
        for block in (BLANK, Section(title, [Rows(rows)], 0))
    ]
    text = as_text(Document("", body[1:], [_LAYERS]))
    return delivered(args, Outcome(text, {"results": results, "families": families}))


def _purpose(statement: "Statement") -> str:
    enough, too_few, steps = _PURPOSES
    return steps if not statement.requires else too_few if statement.side == "lower" else enough


def _remark(statement: "Statement") -> str:
    errata = " ".join(dict.fromkeys(erratum.id for erratum in statement.errata))
    if statement.status == "fails":
        return f"{'repaired' if statement.repaired else 'false as printed'}, see {errata}"
    return f"see {errata}" if errata else "cited" if statement.status == "cited" else ""
