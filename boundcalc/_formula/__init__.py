"""Formulas: text to SymPy and back."""
