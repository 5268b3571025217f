import argparse

from boundcalc._cli.common import Outcome, Parser
from boundcalc._cli.output import add_output, delivered
from boundcalc._cli.targets import add_project, catalog_of


def configure(parser: Parser) -> None:
    add_project(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.targets import catalog_or_default
    from boundcalc._report.cells import aligned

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
    result_rows = [
        [s.id, s.status, " ".join({e.id: 0 for e in s.errata}), s.title] for s in catalog
    ]
    family_rows = [[name, " ".join(f.inputs)] for name, f in catalog.families.items()]
    text = [
        aligned(["result", "as printed", "errata", "what it gives"], result_rows),
        aligned(["family", "values"], family_rows),
    ]
    return delivered(args, Outcome("\n\n".join(text), {"results": results, "families": families}))
