"""Certified evaluation: exact rationals while they last, then Arb balls at rising precision."""

from boundcalc._numeric import binders
from boundcalc._numeric.certified import evaluate, holds, sign_of
from boundcalc._numeric.real import Real, Rounding

__all__ = ["Real", "Rounding", "binders", "evaluate", "holds", "sign_of"]
