"""Letters that keep the lines of an answer short."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from boundcalc._derive.algebra import on_sides, replaced
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._prove.tidy import size
from boundcalc._solve.closed_form import Case

_LETTERS, _MOST_LETTERS = "ABCDFHJL", 5
_SHORTEST_NAMED, _LEAST_SAVED, _LONGEST_LINE = 8, 12, 56


def abbreviated(case: Case, taken: Collection[str]) -> Case:
    for letter in [letter for letter in _LETTERS if letter not in taken][:_MOST_LETTERS]:
        lines = (*case.short, *case.short_provisos, *(value for _, value in case.names))
        if (part := _worth_a_letter(lines)) is None:
            break
        put = partial(replaced, term=part, value=tree.Variable(letter))
        case = Case(
            tuple(on_sides(limit, put) for limit in case.short),
            tuple(on_sides(proviso, put) for proviso in case.short_provisos),
            (*((name, put(value)) for name, value in case.names), (letter, part)),
        )
    return case


def _worth_a_letter(lines: Sequence[Formula]) -> Formula | None:
    """The recurring part that saves most, or else the sum that best halves a long line."""
    counts = Counter(part for line in lines for part in tree.walk(line, into_binders=False))
    saved = {
        part: (n - 1) * size(part) for part, n in counts.items() if size(part) >= _SHORTEST_NAMED
    }
    if max(saved.values(), default=0) >= _LEAST_SAVED:
        return max(saved, key=saved.__getitem__)
    line = max(lines, key=size)
    sums = (p for p in tree.walk(line, into_binders=False) if p.op == "add" and p is not line)
    half = min(sums, key=lambda part: abs(2 * size(part) - size(line)), default=None)
    is_needed = half is not None and size(line) > _LONGEST_LINE and size(half) > _LEAST_SAVED
    return half if is_needed else None
