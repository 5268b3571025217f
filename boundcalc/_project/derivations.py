"""A project's derivations. Each step names a function of `boundcalc.steps`, and its arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from boundcalc import steps
from boundcalc._derive.bound import Bound, stated
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.shelf import DerivedCatalog
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Variable
from boundcalc._project.declarations import COMMON
from boundcalc._project.document import Entry
from boundcalc._words import clipped, did_you_mean, listed

_CHAIN = ("start", "part", "repaired", "printed", "inequality", "where", "steps", "let")
_STEPS: dict[str, Callable[..., Bound]] = {
    name: getattr(steps, name)
    for name in steps.__all__
    if name.islower() and name not in ("start", "inequality", "compare")
}
_BOUNDS = ("by", "second", "others")
_WORDS = ("name", "because", "title")
_VALUES = ("chance", "count", "factor", "maximise", "minimise")
_MOST_STEPS = 200


def with_derivations(
    catalog: Catalog, entries: Mapping[str, Entry], variables: Sequence[Variable]
) -> DerivedCatalog:
    """The keys are checked now, and a derivation is replayed when it is first needed."""
    compared = {}
    for name, entry in entries.items():
        if name in catalog:
            raise entry.error(f"{catalog[name].id} is taken. To derive it, add compare = '{name}'.")
        _check_keys(entry, "title", "compare", "output", "standalone", "bare")
        if target := entry.text("compare"):
            with entry.blamed("compare"):
                compared[catalog[target].id] = name
    notation = {variable.name: variable for variable in (*COMMON, *variables)}
    scripts = {name: partial(_derived, name, entry, notation) for name, entry in entries.items()}
    return DerivedCatalog(catalog, scripts, compared)


def _check_keys(entry: Entry, *more: str) -> None:
    entry.allow(*_CHAIN, *more)
    if ("start" in entry.fields) == ("inequality" in entry.fields):
        raise entry.error("give either start, a result, or an inequality to prove.")
    if len(entry.items("steps")) > _MOST_STEPS:
        raise entry.error(f"there are more than {_MOST_STEPS} steps. Split the derivation.")
    for step in _steps_of(entry):
        name = step.text("step")
        if name not in _STEPS:
            hint = did_you_mean(name, _STEPS) or f" The steps are {listed(_STEPS)}."
            raise step.error(f"there is no step '{clipped(name)}'.{hint}", "step")
        _, *taken = inspect.signature(_STEPS[name]).parameters.values()
        needed = [each.name for each in taken if each.default is each.empty]
        step.allow("step", *(each.name for each in taken if each.name != "declare"), needs=needed)
        for key in set(_BOUNDS) & step.fields.keys():
            for item in step.items(key):
                if isinstance(item.fields[key], dict):
                    _check_keys(item.part(key))


def _steps_of(entry: Entry) -> list[Entry]:
    parts = (item.part("steps") for item in entry.items("steps"))
    return [
        Entry(entry.path, f"{entry.place}, step {number}", part.fields, entry.definitions())
        for number, part in enumerate(parts, start=1)
    ]


def _derived(
    name: str, entry: Entry, notation: Mapping[str, Variable], catalog: Catalog
) -> Derivation:
    bound = _chain(entry, notation, catalog)
    if not entry.text("compare"):
        return Derivation(stated(bound, name, entry.text("title")), bound)
    with entry.blamed("compare"):
        return steps.compare(bound, entry.text("compare"), catalog=catalog)


def _chain(entry: Entry, notation: Mapping[str, Variable], catalog: Catalog) -> Bound:
    def formulas(of: Entry, key: str, bound: Bound) -> list[Formula]:
        functions = [name for name, variable in bound.variables.items() if variable.parameters]
        texts, let = [item.value(key) for item in of.items(key)], entry.definitions()
        with of.blamed(key):
            return [
                read(text, functions, bound.variables.keys() - functions, let) for text in texts
            ]

    def start(name: str, **options: Any) -> Bound:
        bound = steps.start(name, catalog=catalog, **options)
        return replace(bound, variables={**notation, **bound.variables})

    def argument(step: Entry, key: str, bound: Bound) -> Any:
        if key in _BOUNDS:
            return [used(item, key) for item in step.items(key)]
        if key == "values":
            part = step.part(key)
            return {name: formulas(part, name, bound)[0] for name in step.values(key)}
        if key in _VALUES:
            step.value(key)
            return formulas(step, key, bound)[0]
        plain = step.text if key in _WORDS else step.whole if key == "figures" else None
        return plain(key) if plain else formulas(step, key, bound)

    def used(item: Entry, key: str) -> Bound:
        if isinstance(item.fields[key], dict):
            return _chain(item.part(key), notation, catalog)
        name = item.text(key)
        with item.blamed(key):
            return start(name)

    bound = Bound(notation)
    claim, where = (formulas(entry, key, bound) for key in ("inequality", "where"))
    name, part = entry.text("start"), entry.text("part") or None
    form = {key: entry.flag(key) for key in ("repaired", "printed")}
    with entry.blamed():
        if claim:
            bound = steps.inequality(claim, where=where, declare=list(notation.values()))
        else:
            bound = start(name, part=part, **form)
            bound = steps.specialise(bound, where=where) if where else bound
    for step in _steps_of(entry):
        given = {key: argument(step, key, bound) for key in step.fields if key != "step"}
        others = [other for key in _BOUNDS for other in given.pop(key, ())]
        if len(others) > 1 and "others" not in step.fields:
            raise step.error("this step takes one other bound. Take them in turn.")
        with step.blamed():
            bound = _STEPS[step.text("step")](bound, *others, **given)
    return bound
