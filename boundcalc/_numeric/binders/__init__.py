"""Sums, products, integrals and extrema. They stand on every evaluator, and so plug into them."""

from functools import partial
from typing import get_args

from boundcalc._formula.tree import BinderKind
from boundcalc._numeric import point
from boundcalc._numeric.binders import moving, values
from boundcalc._numeric.slopes import Slopes
from boundcalc._numeric.tails import Tail

point.COMPILERS.update(dict.fromkeys(get_args(BinderKind), lambda node: partial(values.of, node)))
Slopes.of_binder = moving.jet
Tail.of_binder = moving.growth
