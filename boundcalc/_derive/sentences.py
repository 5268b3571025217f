"""Sentences that hold formulas, so that those are typeset as mathematics."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from boundcalc._document import Phrase, joined, maths, prose, typeset
from boundcalc._formula.latex import name_to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import Variable
from boundcalc._words import listed

Notation = Mapping[str, str]

_SUBSCRIPTED = re.compile(r"\b([A-Za-z]{1,4}_[A-Za-z]+)\b")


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
    return joined(_prose(p) if isinstance(p, str) else maths(p, names) for p in parts)


def _prose(text: str) -> Phrase:
    """A name with a subscript is mathematics."""
    pieces = enumerate(_SUBSCRIPTED.split(text))
    return joined(typeset(p, name_to_latex(p)) if at % 2 else prose(p) for at, p in pieces)


def notation(variables: Mapping[str, Variable], *, functions: bool = True) -> Notation:
    return {n: v.latex for n, v in variables.items() if v.latex and (functions or not v.parameters)}
