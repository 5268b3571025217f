import argparse
from typing import TYPE_CHECKING

from boundcalc._cli.common import Outcome, Parser
from boundcalc._cli.output import add_output, delivered
from boundcalc._cli.targets import add_project, catalog_of

if TYPE_CHECKING:
    from boundcalc._model import Statement


def configure(parser: Parser) -> None:
    add_project(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.targets import catalog_or_default
    from boundcalc._document import BLANK, Document, Rows, as_text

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
    result_rows = [[statement.id, statement.title, _remark(statement)] for statement in catalog]
    family_rows = [[name, f.title, " ".join(f.inputs)] for name, f in catalog.families.items()]
    grids = [
        Rows(result_rows, ["result", "what it gives", "remark"]),
        Rows(family_rows, ["family", "what it is", "values"]),
    ]
    text = as_text(Document("", [grids[0], BLANK, grids[1]]))
    return delivered(args, Outcome(text, {"results": results, "families": families}))


def _remark(statement: "Statement") -> str:
    errata = " ".join(dict.fromkeys(erratum.id for erratum in statement.errata))
    if statement.status == "fails":
        return f"{'repaired' if statement.repaired else 'false as printed'}, see {errata}"
    return f"see {errata}" if errata else "cited" if statement.status == "cited" else ""
