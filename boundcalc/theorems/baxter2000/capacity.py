"""Bounds on capacities: Lemma 5 and Theorems 6 and 7.

Lemma 5, left, under (17'). Give all tasks one measure. If (g_1, ..., g_n) is within eps of
(h, ..., h), then by convexity the mean of the g_i is within eps of h. The printed argument loses a
factor n under either metric.

Theorem 6 under (17'). Cover the feature maps under the mixture of the n tasks, and then the heads
under each of the n image measures.

The repair of Theorem 7. One fact is cited, from Pollard and Haussler: a monotone unit with p
weights has L1 capacity at most (2e/r)^(2p) for r <= 1. Cover each hidden unit at radius r, and then
each feature, given the covered hidden layer. A feature moves by at most r (1 + KBl) in the mean,
and the loss by 2KBk times that. So r = eps/b^2 covers the feature maps with (2eb^2/eps)^(2W) balls.
The heads need (4e/eps)^(2k + 2), and b^2 >= 2. Theorem 6 joins the two.
"""

from boundcalc._model import Condition, Definition, Erratum, Hypothesis, Variable
from boundcalc.theorems.baxter2000.paper import false_by_the_metric, result
from boundcalc.theorems.notation import SHARED_WEIGHTS

LEMMA_5 = false_by_the_metric(
    result(
        "lem5",
        "Lemma 5",
        "Capacity for n tasks against capacity for one",
        concludes=[
            Condition("C_n(eps) <= C_1(eps)^n", "(30), right"),
            Condition("C_n(eps) >= C_1(eps)", "(30), left"),
        ],
        remarks=["(31) is the logarithm of (30)."],
        follows_from=["lem29"],
    )
)

COMPOSED = Hypothesis("each space composes a fixed class of output maps with one feature map")
THEOREM_6 = result(
    "thm6",
    "Theorem 6",
    "Capacity of a feature family",
    hypotheses=[COMPOSED],
    definitions=[
        Definition("eps", "eps1 + eps2", identity=True),
        Definition("eps2", "eps - eps1", assumes=["eps1 < eps"], identity=True),
    ],
    concludes=[
        Condition("C_n(eps) <= C_G(eps1)^n*C_F(eps2)", "(34)"),
        Condition("C_star(eps) <= C_F(eps)", "(35)"),
    ],
    remarks=["The radius is split as eps = eps1 + eps2."],
    follows_from=["lem28", "lem29"],
)

NETWORK_CONSTANTS = (
    Variable("b", "Lipschitz constant of the layers", "[1, inf)"),
    Variable("B", "bound on the weights"),
    Variable("K", "slope of the squashing function"),
    Variable("kappa", "constant in (41)"),
    Variable("kappa_prime", "constant in (42)", latex=r"\kappa'"),
)
SMOOTH_NETWORK = (
    *SHARED_WEIGHTS,
    Definition("kappa", "4*e*b^2"),
    Definition("kappa_prime", "2*e*b^2"),
    Definition("b", "sqrt(2*max(1, K*B*k)*(1 + K*B*l))"),
    Definition("K", "1/4"),
)
_NETWORK = "a network with one hidden layer, bounded weights and squared loss"
MONOTONE = Hypothesis("sigma is monotone and Lipschitz, with values in [0, 1]", "monotone")
MONOTONE_NETWORK = (_NETWORK, MONOTONE)

NETWORK_CAPACITY = Erratum(
    "E7", "Theorem 7 needs a monotone sigma and eps <= 1, and its kappa grows with the widths"
)
THEOREM_7 = result(
    "thm7",
    "Theorem 7",
    "Capacity of a sigmoid feature network",
    notation=[*NETWORK_CONSTANTS, Variable("eps", "radius")],
    hypotheses=[_NETWORK, "sigma is Lipschitz, with values in [0, 1]"],
    definitions=SMOOTH_NETWORK,
    concludes=[
        Condition("log(C_n(eps)) <= 2*((k + 1)*n + W)*log(kappa/eps)", "(41)"),
        Condition("log(C_star(eps)) <= 2*W*log(kappa_prime/eps)", "(42)"),
    ],
    remarks=[
        "The paper says only that kappa and kappa_prime exist. Their values follow from its "
        "proof, and the value of b is this project's."
    ],
    follows_from=["thm6"],
    status="fails",
    errata=[NETWORK_CAPACITY],
).with_repair(hypotheses=MONOTONE_NETWORK, assumes=["eps <= 1"])

STATEMENTS = (LEMMA_5, THEOREM_6, THEOREM_7)
