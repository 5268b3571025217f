"""Which results have a derivation, and how one is replayed."""

from boundcalc._derive.bound import Bound
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.shelf import Shelf
from boundcalc._model import Catalog
from boundcalc.errors import InputError, UnknownNameError
from boundcalc.theorems.baxter2000.derivations import (
    capacities,
    deviations,
    dimensions,
    lower_bounds,
)

_SCRIPTS = {
    **deviations.SCRIPTS,
    **capacities.SCRIPTS,
    **dimensions.SCRIPTS,
    **lower_bounds.SCRIPTS,
}
IDS = tuple(_SCRIPTS)
"""The results that have a derivation, each after those that it starts from."""


def replay(result_id: str, catalog: Catalog, repaired: bool = False) -> Derivation:
    """Derive a result from the catalog's premises, and compare it with the catalog's statement.

    With `repaired`, both are taken in their repaired form where they have one. Premises are taken
    as given: a verdict of "derived" is no better than they are.
    """
    shelf = Shelf(catalog, catalog[result_id].id, repaired)
    if shelf.id not in _SCRIPTS:
        raise UnknownNameError(f"{shelf.target.name} has no derivation to replay.")
    try:
        return _SCRIPTS[shelf.id](shelf)
    except InputError as error:
        # A premise has changed so much that a step no longer applies to it.
        stopped = f"a step does not apply to its premise: {str(error).rstrip('.')}"
        return Derivation(shelf.target, Bound({}), stopped=stopped)
