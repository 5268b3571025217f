"""Baxter 1996. The paper gives orders of growth only, so no constant is stated here."""

from boundcalc._model import Erratum, Paper, Statement, Variable
from boundcalc.theorems.baxter2000.paper import REPAIRED_METRIC
from boundcalc.theorems.notation import NOT_NEGATIVE, NOTATION, with_confidence

BAXTER_1996 = Paper(
    key="baxter1996",
    authors=("Jonathan Baxter",),
    title="Learning Model Bias",
    year=1996,
    booktitle="Advances in Neural Information Processing Systems",
    volume="8",
)

_NOTATION = (
    *NOTATION,
    Variable("W_O", "weights for each task", whole=True, counts="weights per task"),
    Variable("W_R", "shared weights", whole=True, counts="shared weights"),
    Variable("a", "examples that each task needs for itself", NOT_NEGATIVE),
    Variable("b", "examples for the shared part, which the tasks divide", NOT_NEGATIVE),
    Variable("G", "gain: examples per task alone, over examples per task among n"),
)
_SQUARED_LOSS = "squared loss, with values in [0, 1]"
_NETWORK = "a network of Lipschitz units, with shared features"

SECOND_PAPER = Erratum("E10", "needs the metric (17'), and n W_O + W_R weights in the capacity")
THEOREM_1 = Statement(
    "baxter1996.thm1",
    "Tasks and examples, for learning a bias (orders only)",
    BAXTER_1996.at("Theorem 1"),
    notation=_NOTATION,
    hypotheses=[_SQUARED_LOSS],
    orders=["n >= 1/eps^2*log(C_star(eps)/delta)", "m >= 1/(n*eps^2)*log(C_n(eps)/delta)"],
    sense=with_confidence(
        "the space that does best on the sample has its error on a new task estimated to within eps"
    ),
    remarks=["The paper gives no constants. thm2 has the same orders, with constants."],
    status="fails",
    errata=[SECOND_PAPER],
).with_repair(hypotheses=[_SQUARED_LOSS, REPAIRED_METRIC])

LAW = Statement(
    "baxter1996.law",
    "Examples per task fall like a + b/n",
    BAXTER_1996.at("The a + b/n law"),
    notation=_NOTATION,
    hypotheses=[_SQUARED_LOSS, _NETWORK],
    requires=["m >= a + b/n"],
    orders=[
        "m >= 1/eps^2*((W_O + W_R/n)*log(1/eps) + 1/n*log(1/delta))",
        "n >= 1/eps^2*W_R*log(1/eps)",
    ],
    remarks=[
        "The paper gives a and b only up to O(.). An answer is as good as the a and b that you "
        "supply, from a fit or from a bound with constants."
    ],
    follows_from=["baxter1996.thm1"],
    errata=[SECOND_PAPER],
)

GAIN = Statement(
    "baxter1996.gain",
    "The gain from learning n tasks together",
    BAXTER_1996.at("The n-task gain"),
    notation=_NOTATION,
    hypotheses=[_SQUARED_LOSS, _NETWORK],
    requires=["G <= (W_O + W_R)/(W_O + W_R/n)"],
    remarks=[
        "This is a ratio of two O(.) upper bounds without their terms in delta, not of true "
        "sample sizes. It lies between 1 and n."
    ],
    follows_from=["baxter1996.law"],
    errata=[SECOND_PAPER],
)

STATEMENTS = (THEOREM_1, LAW, GAIN)
