"""A user's own functions and abbreviations, which are written out wherever they are used."""

import re
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from boundcalc._formula import tree
from boundcalc._formula.functions import Function
from boundcalc._formula.language import CONSTANTS, RESERVED, check_size, refuse_indexed
from boundcalc._formula.letters import NAME
from boundcalc._formula.names import canonical_name
from boundcalc._formula.tree import Applied, Binder, Formula, Relation, Variable
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_HEAD = re.compile(r"[\s$]*+(.+?)\s*+(?:((?:\\left)?\()|:?=|≔|\\coloneqq|\\triangleq)", re.DOTALL)


def function_names(texts: Sequence[str]) -> list[str]:
    """What the definitions call their functions, which must be known before any text is read."""
    heads = [_HEAD.match(text) if isinstance(text, str) else None for text in texts]
    for text, head in zip(texts, heads, strict=True):
        if not head or not NAME.fullmatch(name := canonical_name(head[1])):
            raise _malformed(str(text))
        if name in RESERVED or name in CONSTANTS:
            raise FormulaError(f"{name} has a meaning already. Give the definition another name.")
    return [canonical_name(head[1]) for head in heads if head and head[2]]


def records(texts: Sequence[str], equations: Sequence[Formula]) -> dict[str, Function]:
    """Each as a defined function. One may use another, in any order."""
    written: dict[str, tuple[tuple[Variable, ...], Formula]] = {}
    for text, equation in zip(texts, equations, strict=True):
        if not (isinstance(equation, Relation) and equation.op == "=="):
            raise _malformed(text)
        name, parts = tree.name_of(equation.lhs), equation.lhs.args
        parameters = tuple(dict.fromkeys(part for part in parts if isinstance(part, Variable)))
        if name is None or len(parameters) < len(parts):
            raise _malformed(text)
        if name in written:
            raise FormulaError(f"{name} is defined twice. Keep one definition.")
        for parameter in parameters:
            refuse_indexed(equation.rhs, parameter.name)
        written[name] = parameters, equation.rhs
    uses = {
        name: written.keys() & set(tree.variables(body)) - {p.name for p in parameters}
        for name, (parameters, body) in written.items()
    }
    defined: dict[str, Function] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            parameters, body = written[name]
            # A parameter gets a name that no text can hold, so that it meets no other letter.
            hidden = {p.name: Variable(f"{p.name}#") for p in parameters}
            body = written_out(tree.substitute(body, hidden), defined)
            defined[name] = Function(
                name=name, parameters=tuple(hidden.values()), domain=(), definition=body
            )
    except CycleError as error:
        raise FormulaError(f"{error.args[1][0]} is defined in terms of itself.") from None
    return defined


def written_out(
    formula: Formula, defined: Mapping[str, Function], bound: Collection[str] = ()
) -> Formula:
    if not defined:
        return formula
    inner = [bound] * len(formula.args)
    if isinstance(formula, Binder):
        inner[0] = {*bound, formula.index}
    arguments = [written_out(p, defined, b) for p, b in zip(formula.args, inner, strict=True)]
    name = tree.name_of(formula)
    if name is None or name not in defined or (name in bound and not isinstance(formula, Applied)):
        return tree.rebuild(formula, arguments)
    record = defined[name]
    assert record.definition is not None
    if len(arguments) != len(record.parameters):
        count = len(record.parameters)
        noun = "argument" if count == 1 else "arguments"
        raise FormulaError(f"{name} takes {count} {noun}; got {len(arguments)}.")
    if captured := sorted(record.definition.names.intersection(bound)):
        raise AmbiguousFormulaError(
            f"{captured[0]} is both an index and a letter of {name}, which is ambiguous: "
            f"make it an argument of {name}, or rename the index."
        )
    value = record.at(record.definition, arguments)
    check_size(value)
    return value


def _malformed(text: str) -> FormulaError:
    return FormulaError(
        f"'{clipped(text)}' is no definition. Write one as 'h(u) = u*log(u)' or 'L = log(2/delta)'."
    )
