"""Lists of variables' names, as callers write them. Loads no SymPy, which `check` does without."""

from collections.abc import Iterable

from boundcalc._formula.names import canonical_name
from boundcalc._words import clipped
from boundcalc.errors import InputError


def names_of(names: object) -> list[str]:
    """ "n,m", ["n", "m"] and a pair of SymPy symbols are the same. None names nothing."""
    if names is None:
        return []
    items = [names] if isinstance(names, str) or getattr(names, "is_Symbol", False) else names
    if not isinstance(items, Iterable) or isinstance(items, dict | bytes):
        raise InputError(f"expected names of variables, such as 'n,m'; got {clipped(repr(names))}.")
    return [name for item in items for name in str(item).replace(",", " ").split()]


def variables_of(names: object) -> tuple[str, ...]:
    """The same, each in its one spelling."""
    return tuple(map(canonical_name, names_of(names)))
