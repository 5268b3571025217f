"""How the benchmarks print their figures."""

from boundcalc._document import Document, Rows, as_text


def aligned(header, rows) -> str:
    return as_text(Document("", [Rows(list(rows), header, "lr")]))
