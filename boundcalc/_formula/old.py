"""Formulas: text to SymPy and back.

A formula is an unevaluated SymPy tree. SymPy's own simplification would turn x/x into 1 and lose
where it is defined, would compute 9^9^9, and decides signs and floors in floating point.
"""

from boundcalc._formula.language import is_typeset
from boundcalc._formula.latex import to_latex
from boundcalc._formula.names import canonical_name
from boundcalc._formula.old_convert import FormulaLike, as_formula, assumed, parse
from boundcalc._formula.old_domain import domain
from boundcalc._formula.old_tree import Formula, relations, substitute, variables
from boundcalc._formula.text import to_text

__all__ = [
    "Formula",
    "FormulaLike",
    "as_formula",
    "assumed",
    "canonical_name",
    "domain",
    "is_typeset",
    "parse",
    "relations",
    "substitute",
    "to_latex",
    "to_text",
    "variables",
]
