"""Trees from the SymPy formulas that parts of the engine still hold, whatever their names."""

from typing import Any

from boundcalc._formula.tree import Formula


def either(formula: Any) -> Formula:
    if isinstance(formula, Formula):
        return formula
    from boundcalc._formula.sympy_view import _Adoption

    adoption = _Adoption()
    adoption._claim = lambda named, owner: str(named.name)  # type: ignore[method-assign]
    return adoption.formula(formula, {}, -1000)
