"""Formulas: the tree, the table of functions, and the readers and printers."""
