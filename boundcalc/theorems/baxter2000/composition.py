"""The steps behind Theorems 6 and 7: Lemmas 28 and 29, and (70) to (76)."""

from boundcalc._model import Condition, Definition, Hypothesis, Statement, Variable
from boundcalc.theorems.baxter2000.capacity import (
    MONOTONE_NETWORK,
    NETWORK_CAPACITY,
    NETWORK_CONSTANTS,
    SMOOTH_NETWORK,
    THEOREM_6,
    THEOREM_7,
)
from boundcalc.theorems.baxter2000.paper import result
from boundcalc.theorems.notation import NOT_NEGATIVE


def _capacity(name: str, meaning: str, latex: str) -> Variable:
    return Variable(name, meaning, "[1, inf)", parameters=("r",), latex=latex, written_in="eps")


_RADIUS = Variable("eps", "radius")
_OUTPUTS = (
    Variable("u", "one output", "[0, 1]"),
    Variable("v", "another output", "[0, 1]"),
    Variable("y", "label", "[0, 1]"),
)
_LOSS_GAP = "abs((u - y)^2 - (v - y)^2)"
_POINTWISE = "This is the inequality at one example. The paper states its expectation."

LEMMA_28 = result(
    "lem28",
    "Lemma 28",
    "Capacity of a composition",
    notation=[
        Variable("eps1", "radius for the features"),
        Variable("eps2", "radius for the output maps"),
    ],
    hypotheses=THEOREM_6.hypotheses,
    concludes=["C_1(eps1 + eps2) <= C_F(eps1)*C_G(eps2)"],
)

LEMMA_29 = result(
    "lem29",
    "Lemma 29",
    "Capacity of a sum of classes",
    notation=[
        _RADIUS,
        _capacity(
            "C_sum",
            "capacity of the tuples that take one entry from each of n classes",
            r"\mathcal{C}(#1, \mathcal{H}_1 \oplus \dots \oplus \mathcal{H}_n)",
        ),
        _capacity(
            "C_prod",
            "product of the n classes' capacities",
            r"\prod_{i=1}^n \mathcal{C}(#1, \mathcal{H}_i)",
        ),
    ],
    definitions=[Definition("C_prod", "C(r)^n")],
    concludes=["C_sum(eps) <= C_prod(eps)"],
    remarks=["Unless C_prod is given, the n classes are taken to have one capacity, C."],
)

EQUATION_70 = result(
    "eq70",
    "(70)",
    "Features cost no more on n tasks than on one",
    notation=[
        _RADIUS,
        _capacity(
            "C_Fn",
            "capacity of the features, applied to n examples at once",
            r"\mathcal{C}_{\mathcal{G}_l^n}(#1, \overline{\mathcal{F}})",
        ),
    ],
    hypotheses=THEOREM_6.hypotheses,
    concludes=[Condition("C_Fn(eps) <= C_F(eps)", "(70)")],
)

BOUNDED = Hypothesis("h and g are bounded positive functions on one set")
EQUATION_71 = result(
    "eq71",
    "(71)",
    "Infima are as close as their functions",
    notation=[
        Variable("inf_h", "infimum of h", NOT_NEGATIVE, latex=r"\inf h"),
        Variable("inf_g", "infimum of g", NOT_NEGATIVE, latex=r"\inf g"),
        Variable("sup_gap", "supremum of |h - g|", NOT_NEGATIVE, latex=r"\sup |h - g|"),
    ],
    hypotheses=[BOUNDED],
    concludes=[Condition("abs(inf_h - inf_g) <= sup_gap", "(71)")],
)

EQUATION_73 = result(
    "eq73",
    "(73)",
    "Squared loss is Lipschitz in the output",
    notation=_OUTPUTS,
    concludes=[Condition(f"{_LOSS_GAP} <= 2*abs(u - v)", "(73)")],
    remarks=[_POINTWISE],
)

EQUATION_74 = result(
    "eq74",
    "(74)",
    "Squared loss is Lipschitz in the features",
    notation=[
        *_OUTPUTS,
        *NETWORK_CONSTANTS,
        Variable("w", "L1 distance between two feature vectors", NOT_NEGATIVE),
    ],
    assumes=["abs(u - v) <= b*w"],
    concludes=[Condition(f"{_LOSS_GAP} <= 2*b*w", "(74)")],
    remarks=[_POINTWISE],
)


def _layer_capacity(number: int, title: str, printed: str, repaired: str) -> Statement:
    label = f"({number})"
    return result(
        f"eq{number}",
        label,
        title,
        notation=[*NETWORK_CONSTANTS, _RADIUS],
        hypotheses=THEOREM_7.hypotheses,
        definitions=SMOOTH_NETWORK,
        concludes=[Condition(printed, label)],
        remarks=["The paper credits the last step to Haussler (1992), Theorem 11."],
        status="fails",
        errata=[NETWORK_CAPACITY],
    ).with_repair(
        hypotheses=MONOTONE_NETWORK,
        assumes=["eps <= 1"],
        concludes=[Condition(repaired, label)],
        remarks=[
            "This rests on Pollard's and Haussler's bound on the capacity of a monotone unit."
        ],
        status="cited",
    )


_FEATURE_CAPACITY = "C_F(eps) <= (2*e*b^2/eps)^(2*W)"

EQUATION_75 = _layer_capacity(
    75,
    "Capacity of the output units",
    "C_G(eps) <= (2*e*b/eps)^(2*k + 2)",
    "C_G(eps) <= (2*e*b^2/eps)^(2*k + 2)",
)
EQUATION_76 = _layer_capacity(
    76, "Capacity of the feature maps", _FEATURE_CAPACITY, _FEATURE_CAPACITY
)

STATEMENTS = (
    LEMMA_28,
    LEMMA_29,
    EQUATION_70,
    EQUATION_71,
    EQUATION_73,
    EQUATION_74,
    EQUATION_75,
    EQUATION_76,
)
