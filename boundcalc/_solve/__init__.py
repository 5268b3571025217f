"""Certified solution and evaluation of statements."""

from boundcalc._solve.evaluation import Evaluation, evaluate_statement
from boundcalc._solve.solution import Solution
from boundcalc._solve.solver import solve_statement

__all__ = ["Evaluation", "Solution", "evaluate_statement", "solve_statement"]
