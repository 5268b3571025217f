"""A cell for conditions that have no single answer: the ranges on which they hold."""

from boundcalc._document import typeset
from boundcalc._document.numbers import grouped, number_latex
from boundcalc._model.variable import End
from boundcalc._report.table_cells import Figure, Label, given
from boundcalc._solve.finding import Finding, Span, Value

_MOST_RANGES = 4


def ranges_cell(finding: Finding, digits: int | None, is_outward: bool) -> Label | None:
    """Such as (3.5, 4) ∪ (4, 4.5). A condition's ends move inward, and a conclusion's outward."""
    spans = finding.everywhere.spans
    if not 0 < len(spans) <= _MOST_RANGES:
        return None
    low, high = finding.problem.axis.bounds
    full, brief, latex = [], [], []
    for span in spans:
        start, end = _ends(span, digits, is_outward)
        left = "(" if _is_open(start, span.above, low) else "["
        right = ")" if _is_open(end, span.below, high) else "]"
        own = [given(edge.value) if edge else None for edge in (low, high)]
        cells = [figure or edge for figure, edge in zip((start, end), own, strict=True)]
        texts = [cell.text if cell else "" for cell in cells]
        briefs = [cell.brief if cell else "" for cell in cells]
        full.append(f"{left}{texts[0] or '-inf'}, {texts[1] or 'inf'}{right}")
        brief.append(f"{left}{grouped(briefs[0]) or '-∞'}, {grouped(briefs[1]) or '∞'}{right}")
        first, last = (number_latex(text) or r"\infty" for text in briefs)
        latex.append(rf"{left}{'' if briefs[0] else '-'}{first},\, {last}{right}")
    phrase = typeset(" ∪ ".join(brief), r" \cup ".join(latex))
    return Label([span.ends for span in spans], " or ".join(full), phrase)


def _ends(span: Span, digits: int | None, is_outward: bool) -> list[Figure | None]:
    lo, hi = span.ends
    if is_outward:
        ends = [
            None if lo is None else Figure(lo, "down"),
            None if hi is None else Figure(hi, "up"),
        ]
    else:
        # Neither end may pass the other, so a range of few digits keeps them.
        is_narrow = lo is not None and hi is not None and _is_narrow(lo, hi, min(digits or 4, 4))
        ends = [
            None if lo is None else Figure(lo, None if is_narrow else "up"),
            None if hi is None else Figure(hi, None if is_narrow else "down"),
        ]
    return [end.shortened(digits) if end and digits else end for end in ends]


def _is_narrow(lo: Value, hi: Value, digits: int) -> bool:
    return not Figure(lo, "up").shortened(digits).value < Figure(hi, "down").shortened(digits).value


def _is_open(figure: Figure | None, boundary: object, edge: End | None) -> bool:
    return boundary is not None if figure else edge is None or edge.is_open
