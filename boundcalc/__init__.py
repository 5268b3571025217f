"""Solve, check and tabulate learning-theory bounds, with certified answers.

The public names are listed in ``__init__.pyi``. They load on first use, so that the command line
can print its help without importing SymPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
