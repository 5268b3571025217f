"""Limits on one unknown: directly, or through the one logarithm in which it stands."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from boundcalc._derive.algebra import links, put_for
from boundcalc._derive.enough.edges import edges
from boundcalc._derive.enough.leaves import Leeway
from boundcalc._derive.enough.search import Enough, Problem
from boundcalc._derive.proving import Setting
from boundcalc._derive.sentences import say, shown
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Variable
from boundcalc._words import clipped
from boundcalc.errors import UndecidedError


def enough_for(
    conditions: Sequence[Relation], name: str, known: Setting, leeway: Leeway, of: str
) -> Enough:
    """The loss is measured against `of`. Raises `UndecidedError` if no route is proved."""
    parts = [part for each in conditions for part in tree.walk(each) if name in part.names]
    for binder in (part for part in parts if isinstance(part, tree.Binder)):
        raise UndecidedError(
            f"the unknown stands in {clipped(shown(binder))}. Put a bound in its place, which "
            "check can prove."
        )
    for inner in (part for part in parts if part.op == "log" and parts.count(part) > 1):
        if all(name not in put_for(inner, tree.ONE, each).names for each in conditions):
            with suppress(UndecidedError):
                return _through(inner, conditions, name, known, leeway)
            break
    return _directly(conditions, name, known, leeway, of)


def _through(
    inner: Formula, conditions: Sequence[Relation], name: str, known: Setting, leeway: Leeway
) -> Enough:
    """First for a positive letter in the place of a part, and then for the unknown within it."""
    y = tree.Variable(tree.fresh_name("y", known.variables))
    others = {other: each for other, each in known.variables.items() if other != name}
    outer = _directly(
        [put_for(inner, y, each) for each in conditions],
        y.name,
        replace(known, variables={**others, y.name: Variable(y.name)}),
        leeway,
        say("the exact answer for {}", inner),
    )
    limits = [link for f in outer.limits for link in links(Relation(inner, f.op, f.rhs))]
    within = known.given(*outer.provisos)
    found = _directly([*limits, inner > 0], name, within, leeway._replace(customs=()), "")
    presumes_a_value = outer.presumes_a_value or found.presumes_a_value
    return Enough(found.limits, outer.provisos + found.provisos, outer.losses, presumes_a_value)


def _directly(
    conditions: Sequence[Relation], name: str, known: Setting, leeway: Leeway, of: str
) -> Enough:
    sides = edges(conditions, name, known.given(*leeway.customs))
    for edge in sides:
        if found := Problem(conditions, name, known, leeway, edge, of).solved():
            return found
    if time.monotonic() > known.deadline:
        raise UndecidedError(
            f"no formula for {name} was proved to be enough in time. Raise --timeout."
        )
    cause = (
        f"no elementary formula for {name} was proved to be enough."
        if sides
        else f"the conditions hold for every positive {name} tried, or for none."
    )
    advice = (
        "Narrow the other variables with --where, or try --symbolic."
        if known.variables.keys() - {name}
        else "Leave out --sufficient for the exact answer."
    )
    raise UndecidedError(f"{cause} {advice}")
