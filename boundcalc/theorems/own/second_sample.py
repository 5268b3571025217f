"""Baxter's route with better constants, and the bound for a finite family.

(46'). If nm eps^2 < 2, the right side is above 1. Otherwise draw a second sample. By Chebyshev's
inequality its error for a fixed h is within eps/2 of the true one with probability at least 1/2.
So it is enough to bound, and double, the chance that the two samples' errors differ by eps/2 for
some h. Swap each example with its counterpart on a fair coin. For each of the Pi(n, 2m) labellings
the difference is a mean of nm independent terms +a or -a with |a| <= 1, and Hoeffding's inequality
gives exp(-nm eps^2/8).

Layers. A unit with p inputs has VC dimension p + 1, so by Sauer's lemma it labels N >= p + 1 points
in at most (eN/(p + 1))^(p + 1) ways. Hidden units and features see nm points, and each head m. With
the layers before it fixed in turn, the counts multiply.

A finite family. Add Hoeffding's bound, exp(-2nm eps^2), over the spaces * size^n tuples.
"""

from typing import Any

from boundcalc._formula import tree
from boundcalc._model import Condition, Source, Statement
from boundcalc.theorems.baxter2000.boolean import ON_FIXED_BOOLEAN_TASKS
from boundcalc.theorems.baxter2000.paper import UNIT_LOSS
from boundcalc.theorems.baxter2000.threshold_networks import (
    SAUER_APPLIES_TO_EACH_UNIT,
    THRESHOLD_NETWORK,
)
from boundcalc.theorems.families import FINITE, THRESHOLD
from boundcalc.theorems.own.source import OWN, own, proof_in

_PROOF = proof_in(__name__)


def with_growth(tail: Statement, growth: Statement, **changes: Any) -> Statement:
    """A tail bound whose growth function is replaced by the upper bound that `growth` gives.

    The side conditions of `growth` are taken at the same arguments, such as (n, 2m).
    """
    (condition,) = tail.requires
    (call,) = (part for part in tree.walk(condition.tree) if tree.name_of(part) == "Pi")
    arguments = dict(zip(("n", "m"), call.args, strict=True))
    bound = tree.substitute(growth.conditions[0].right, arguments)
    bounded = tree.transform(condition.tree, lambda part: bound if part == call else part)
    parts: dict[str, Any] = {
        "hypotheses": (*tail.hypotheses, *growth.hypotheses),
        "assumes": (*tail.assumed, *(tree.substitute(side, arguments) for side in growth.assumed)),
        "requires": [Condition(bounded, condition.label)],
        "definitions": growth.definitions,
        "follows_from": (tail.id, growth.id),
    }
    return tail.changed(**parts | changes)


EQUATION_46_PRIME = own(
    "eq46prime",
    "(46')",
    "Sharper tail bound for n Boolean tasks",
    ["It has 2 and 8 where Theorem 12 has 4 and 64.", _PROOF],
    requires=[Condition("delta >= 2*Pi(n, 2*m)*exp(-eps^2*n*m/8)", "(46')")],
    **ON_FIXED_BOOLEAN_TASKS,
)

GROWTH_BY_LAYERS = own(
    "growth.layers",
    "Per-layer growth bound",
    "Growth function of a threshold network, layer by layer",
    [
        "The product is a step in Baxter's proof of Theorem 15, which omits its range and goes on "
        "to weaken it to (51).",
        _PROOF,
    ],
    **THRESHOLD_NETWORK,
    assumes=SAUER_APPLIES_TO_EACH_UNIT,
    concludes=[
        "Pi(n, m) <= (e*m*n/(d + 1))^(l*(d + 1))*(e*m*n/(l + 1))^(k*(l + 1))"
        "*(e*m/(k + 1))^(n*(k + 1))"
    ],
    follows_from=["lem9"],
)

SHARPEST_FOR_NETWORKS = with_growth(
    EQUATION_46_PRIME,
    GROWTH_BY_LAYERS,
    id="eq46prime.layers",
    title="Examples per task for a threshold network, by (46') and the per-layer growth bound",
    source=Source("(46') of this project, by layers"),
    family=THRESHOLD,
    remarks=[OWN, _PROOF],
)

FINITE_UNION = own(
    "finite.union",
    "Union bound",
    "Examples per task, for a finite family",
    ["It is the textbook argument, Hoeffding's inequality and a union bound, applied to n tasks."],
    notation=FINITE.notation,
    family=FINITE,
    hypotheses=["the family is finite", UNIT_LOSS],
    requires=["m >= (log(spaces) + n*log(size) + log(1/delta))/(2*n*eps^2)"],
    sense=EQUATION_46_PRIME.sense,
    concludes=EQUATION_46_PRIME.concludes,
)

STATEMENTS = (EQUATION_46_PRIME, GROWTH_BY_LAYERS, SHARPEST_FOR_NETWORKS, FINITE_UNION)
