"""Families of hypothesis spaces. Each takes its formulas from the statements that prove them."""

from collections.abc import Collection, Sequence
from functools import cache, partial

from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula
from boundcalc._model import Definition, Family, Statement, Variable
from boundcalc._model.letters import LETTERS
from boundcalc.theorems.baxter2000.capacity import (
    NETWORK_CAPACITY,
    NETWORK_CONSTANTS,
    SMOOTH_NETWORK,
    THEOREM_6,
    THEOREM_7,
)
from boundcalc.theorems.baxter2000.threshold_networks import EQUATION_51, THEOREM_15, THEOREM_16
from boundcalc.theorems.notation import NOTATION, SHARED_WEIGHTS
from boundcalc.theorems.own import counts


def _bound(statement: Statement, index: int = 0, **values: str) -> Formula:
    formulas = {name: read(text) for name, text in values.items()}
    return tree.substitute(statement.conditions[index].right, formulas)


def _log_of_power(power: Formula) -> Formula:
    base, exponent = power.args
    return exponent * tree.log(base)


def _sigmoid_capacity(name: str, index: int, **values: str) -> Definition:
    formula = _bound(THEOREM_7, index, eps="r", **values)
    return Definition(name, formula, assumes=["r <= 1"], errata=[NETWORK_CAPACITY])


_LOG_TUPLES = "log(spaces) + n*log(size)"

FINITE = Family(
    "finite",
    "finite family",
    notation=[
        *NOTATION,
        Variable("spaces", "hypothesis spaces", whole=True, counts="spaces"),
        Variable("size", "hypotheses in each space", whole=True, counts="hypotheses"),
    ],
    definitions=[
        Definition("logC_star", "log(spaces)"),
        Definition("logC_n", _LOG_TUPLES),
        Definition("logC", "log(size)"),
        # No sample has more patterns than there are tuples.
        Definition("logPi", _LOG_TUPLES),
        counts.ARRAYS,
        *(Definition(name, "log(spaces)") for name in ("logShared", "logGroups")),
        Definition("logHead", "log(size)"),
    ],
)

SIGMOID = Family(
    "sigmoid",
    "sigmoid network",
    shape=("d", "l", "k"),
    notation=[*NOTATION, *NETWORK_CONSTANTS],
    definitions=[
        *SMOOTH_NETWORK,
        _sigmoid_capacity("logC_n", 0),
        _sigmoid_capacity("logC_star", 1),
        # One space: the features are fixed, and only one output unit is left to learn.
        _sigmoid_capacity("logC", 0, n="1", W="0"),
    ],
)

_CLASSES = Variable("classes", "classes of each head", "[2, inf)", whole=True, counts="classes")
_TITLES = {
    "threshold": "threshold network",
    "relu": "ReLU network",
    "linear": "linear heads on frozen features",
}
_BAXTERS_COUNTS = (
    Definition("logPi", _log_of_power(_bound(EQUATION_51)), assumes=EQUATION_51.guarded),
    Definition("d_H", _bound(THEOREM_15), side="upper"),
    Definition("d_H", _bound(THEOREM_16), assumes=THEOREM_16.assumed, side="lower"),
)


def _classifiers(name: str, given: Collection[str] = ()) -> Family:
    return _counted(
        name, () if name == "linear" else LETTERS.layers_among(given), "classes" in given
    )


@cache
def _counted(name: str, layers: tuple[str, ...], has_classes: bool) -> Family:
    # With two classes, the arrays that are counted are those of the predictions too.
    boolean: Sequence[Definition] = [Definition("logPi", "logArrays(n, m)")]
    if name == "linear":
        losses = counts.of_linear_heads(has_classes)
        boolean = [*boolean, Definition("d_H", "k + 1")]
    elif name == "relu":
        losses = counts.of_relu_layers(layers, has_classes)
    else:
        losses = counts.of_threshold_layers(layers, has_classes)
        boolean = _BAXTERS_COUNTS if layers == LETTERS.two_layers else boolean
    if has_classes:
        boolean = [d.changed(assumes=(*d.assumed, "classes <= 2")) for d in boolean]
    widths = [Variable(w, f"units in layer {j}", whole=True) for j, w in enumerate(layers, 1)]
    return Family(
        name,
        _TITLES[name],
        [*widths, *NOTATION, _CLASSES],
        [*(SHARED_WEIGHTS if layers == LETTERS.two_layers else ()), *boolean, *losses],
        shape=("d", *layers) if layers else (),
        variant=partial(_classifiers, name),
    )


THRESHOLD, RELU, LINEAR = map(_classifiers, _TITLES)

FEATURES = Family(
    "features",
    "feature family",
    notation=[*NOTATION, Variable("split", "share of the radius for the output maps", "(0, 1)")],
    definitions=[
        Definition(
            "logC_n", tree.expanded_log(_bound(THEOREM_6, eps1="split*r", eps2="(1 - split)*r"))
        ),
        Definition("logC_star", tree.log(_bound(THEOREM_6, 1, eps="r"))),
        Definition("logC", "log(C_G(r))"),
        Definition("split", "1/2"),
    ],
)

FAMILIES = (FINITE, SIGMOID, THRESHOLD, RELU, LINEAR, FEATURES)
