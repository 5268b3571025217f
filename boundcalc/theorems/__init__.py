"""The catalog: published results as data, each with its errata and repaired form.

`CATALOG["Theorem 4"]` is a `Statement`, and `CATALOG.family("threshold")` a `Family`. The modules
of this package are not public.
"""

from boundcalc.theorems.catalog import CATALOG

__all__ = ["CATALOG"]
