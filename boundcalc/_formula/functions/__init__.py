"""The function table. A record in one of this folder's modules is all that a function needs."""

from collections.abc import Sequence

from boundcalc._formula import tree
from boundcalc._formula.functions import circular, counting, elementary, entropy, normal
from boundcalc._formula.functions.record import Function, Value
from boundcalc._formula.tree import Call, Formula, Number
from boundcalc.errors import FormulaError

__all__ = ["FUNCTIONS", "NAMES", "Function", "Value", "apply", "defined", "written"]

FUNCTIONS = {
    record.name: record
    for module in (elementary, circular, counting, entropy, normal)
    for record in vars(module).values()
    if isinstance(record, Function)
}
_BASES = {"log2": 2, "log10": 10}
_VARIANTS = {record.variant_of: record for record in FUNCTIONS.values() if record.variant_of}

NAMES = (*(name for name, record in FUNCTIONS.items() if not record.variant_of), "sqrt", *_BASES)
"""What may be written before a bracket."""


def apply(name: str, arguments: Sequence[Formula]) -> Formula:
    """The formula that is written name(arguments), for one of `NAMES`."""
    record = FUNCTIONS.get(name)
    least = len(record.parameters) if record else 1
    branches = [0, *(number for owner, number in _VARIANTS if owner == name)]
    takes_another = name == "log" or len(branches) > 1
    is_open = record is not None and record.variadic
    if len(arguments) < least or (len(arguments) > least + takes_another and not is_open):
        more = " or more" if is_open else f" or {least + 1}" if takes_another else ""
        noun = "argument" if least == 1 and not more else "arguments"
        raise FormulaError(f"{name} takes {least}{more} {noun}; got {len(arguments)}.")
    if name == "sqrt":
        return tree.sqrt(arguments[0])
    if name in _BASES:
        return apply("log", [*arguments, Number(_BASES[name])])
    if not takes_another or len(arguments) == least:
        return Call(name, *arguments)
    *rest, last = arguments
    if name == "log":
        return tree.log(rest[0]) / tree.log(last)
    if not isinstance(last, Number) or last.value not in branches:
        listed = " or ".join(map(str, branches))
        raise FormulaError(f"the second argument of {name} is its branch: {listed}.")
    return Call(_VARIANTS[name, last.p].name if last.p else name, *rest)


def written(formula: Call) -> tuple[str, tuple[Formula, ...]]:
    """The name and the arguments that `apply` turns into this call."""
    variant = FUNCTIONS[formula.op].variant_of
    return (
        (variant[0], (*formula.args, Number(variant[1]))) if variant else (formula.op, formula.args)
    )


def defined(formula: Call) -> Formula | None:
    """The call written out by its function's definition, which may have a wider domain."""
    record = FUNCTIONS[formula.op]
    return None if record.definition is None else record.at(record.definition, formula.args)
