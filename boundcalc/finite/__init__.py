"""Finite models in exact arithmetic: growth functions, covers, swaps and Bayes errors."""

from boundcalc.finite._covering import capacity, covering_number, distance
from boundcalc.finite._decisions import bayes_error, binomial_tail
from boundcalc.finite._family import Family
from boundcalc.finite._features import FeatureFamily
from boundcalc.finite._growth import count_patterns, dimension, growth, joint_dimension
from boundcalc.finite._laws import (
    Law,
    environment_gap,
    sample_gap,
    space_gap,
    swap_gap,
    two_sample_gap,
)
from boundcalc.finite._search import Bracket

__all__ = [
    "Bracket",
    "Family",
    "FeatureFamily",
    "Law",
    "bayes_error",
    "binomial_tail",
    "capacity",
    "count_patterns",
    "covering_number",
    "dimension",
    "distance",
    "environment_gap",
    "growth",
    "joint_dimension",
    "sample_gap",
    "space_gap",
    "swap_gap",
    "two_sample_gap",
]
