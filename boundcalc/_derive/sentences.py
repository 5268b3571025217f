"""Sentences that hold formulas, so that those are typeset as mathematics."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from boundcalc._document import Phrase, joined, maths, prose
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import Variable
from boundcalc._words import listed

Notation = Mapping[str, str]


class Sentence(str):
    """To a caller it is plain text."""

    parts: tuple[str | Formula, ...] = ()


def shown(formula: Formula) -> str:
    return to_text(formula, decimals=True)


def say(template: str, *fillers: str | Formula) -> Sentence:
    """The template, with a formula, words or another sentence in place of each {}."""
    parts: list[str | Formula] = []
    for words, filler in zip_longest(template.split("{}"), fillers, fillvalue=""):
        parts += [words, *(filler.parts if isinstance(filler, Sentence) else [filler])]
    sentence = Sentence("".join(p if isinstance(p, str) else shown(p) for p in parts))
    sentence.parts = tuple(filter(lambda part: part != "", parts))
    return sentence


def series(items: Iterable[str | Formula], between: str | None = None) -> Sentence:
    """a, b and c; or with `between` between them."""
    fillers = list(items)
    holes = ["{}"] * len(fillers)
    return say(listed(holes) if between is None else between.join(holes), *fillers)


def phrase(text: str, names: Notation | None = None) -> Phrase:
    parts = text.parts if isinstance(text, Sentence) else (text,)
    return joined(prose(p) if isinstance(p, str) else maths(p, names) for p in parts)


def notation(variables: Mapping[str, Variable], *, functions: bool = True) -> Notation:
    return {n: v.latex for n, v in variables.items() if v.latex and (functions or not v.parameters)}
