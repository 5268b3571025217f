"""Options in Python, spelled as on the command line.

The calls take a variable's value as a keyword, so an option that they lack would pass for one.
"""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from boundcalc._words import nearest
from boundcalc.errors import InputError, UnknownNameError

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# The command line repeats an option where Python takes a list.
_SPELLINGS = {
    "integer": "integers",
    "real": "reals",
    "heading": "headings",
    "label": "labels",
    "answer": "answers",
    "corners": "points",
    "maximize": "maximise",
}
_ELSEWHERE = {
    "task_cost example_cost": "Costs are for cheapest(...), and for best_within(budget=...).",
    "budget": "Call best_within(budget=...).",
    "frontier max_tasks corners": "Call frontier(...).",
    "symbolic sufficient": "Call solve_symbolic(...).",
    "unknown unknowns for_": "Name the unknown after the target, as in solve('thm4', 'm').",
    "output o force format": "Call save(path) on the result.",
    "latex standalone width": "Call to_latex(...) on the result.",
    "notes no_notes bare font_size two_column": "Write notes=False and the like in to_latex(...).",
    "json": "Call to_json() on the result.",
    "explain": "Call explain() on the verdict.",
    "certificate": "Call save_certificate(path) on the verdict.",
    "project": "Write project=load_project(path).",
}
_ADVICE = {name: advice for names, advice in _ELSEWHERE.items() for name in names.split()}


def with_options(call: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Takes the command line's name for an option too, and names an option that is not there."""
    parameters = inspect.signature(call).parameters.values()
    own = {p.name for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)}
    takes_values = any(p.kind is p.VAR_KEYWORD for p in parameters)
    spellings = {a: b for a, b in _SPELLINGS.items() if b in own and a not in own}

    @wraps(call)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        for name in keywords.keys() & spellings.keys() if spellings else ():
            if not _is_variable(name, args) and spellings[name] not in keywords:
                keywords[spellings[name]] = keywords.pop(name)
        if "project" in keywords and "catalog" in own and hasattr(keywords["project"], "catalog"):
            keywords["catalog"] = vars(keywords.pop("project"))["catalog"]
        if not takes_values and (strays := keywords.keys() - own):
            raise _no_such_option(call, min(strays), own)
        try:
            return call(*args, **keywords)
        except InputError as error:
            stray = _taken_for_a_value(str(error), keywords, own)
            if stray is None or _is_variable(stray, args):
                raise
            raise _no_such_option(call, stray, own) from None

    return checked


def _is_variable(name: str, args: Sequence[object]) -> bool:
    return bool(args and re.search(rf"\b{re.escape(name)}\b", str(args[0])))


def _taken_for_a_value(message: str, keywords: Mapping[str, Any], own: set[str]) -> str | None:
    for name in keywords.keys() - own:
        is_blamed = f"'{name}'" in message or f"value of {name}:" in message
        is_option = name in _ADVICE or isinstance(keywords[name], bool) or _near(name, own)
        if is_blamed and is_option and "Did you mean" not in message:
            return name
    return None


def _near(name: str, own: Collection[str]) -> str | None:
    return nearest(name, own, cutoff=0.8)


def _no_such_option(call: Callable[..., Any], name: str, own: Collection[str]) -> InputError:
    near = _near(name, own)
    advice = f"Did you mean {near}?" if near else f"Its options are {', '.join(sorted(own))}."
    if name.startswith("no_") and name[3:] in own:
        advice = f"Write {name[3:]}=False."
    return UnknownNameError(f"{call.__name__} has no argument {name}. {_ADVICE.get(name, advice)}")
