"""Statements, families, and their binding to values."""

from boundcalc._model.catalog import Catalog
from boundcalc._model.family import Family
from boundcalc._model.parts import Condition, Definition, Erratum, Hypothesis, Sense
from boundcalc._model.source import Paper, Source
from boundcalc._model.statement import Statement
from boundcalc._model.variable import Variable

__all__ = [
    "Catalog",
    "Condition",
    "Definition",
    "Erratum",
    "Family",
    "Hypothesis",
    "Paper",
    "Sense",
    "Source",
    "Statement",
    "Variable",
]
