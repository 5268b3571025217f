"""Gathers the statements of every module into one catalog."""

from boundcalc._model import Catalog
from boundcalc.theorems import baxter1996, later_bounds
from boundcalc.theorems.baxter2000.contents import RESULTS, STEPS
from boundcalc.theorems.families import FAMILIES
from boundcalc.theorems.own import certificates, pools, second_sample, shattering

_OWN = (pools, shattering, certificates, second_sample)
CATALOG = Catalog(
    [
        *RESULTS,
        *STEPS,
        *baxter1996.STATEMENTS,
        *(s for module in _OWN for s in module.STATEMENTS),
        *later_bounds.STATEMENTS,
    ],
    FAMILIES,
)
