"""Statements, families, and their binding to values."""

from boundcalc._model.catalog import Catalog
from boundcalc._model.source import Paper, Source
from boundcalc._model.statement import Condition, Definition, Erratum, Family, Statement
from boundcalc._model.variable import Variable

__all__ = [
    "Catalog",
    "Condition",
    "Definition",
    "Erratum",
    "Family",
    "Paper",
    "Source",
    "Statement",
    "Variable",
]
