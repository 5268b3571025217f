"""Networks of threshold units: (51) and Theorems 15 and 16."""

from typing import Any

from boundcalc._model import Condition, Erratum, Hypothesis
from boundcalc.theorems.baxter2000.paper import result
from boundcalc.theorems.notation import SHARED_WEIGHTS

THRESHOLD_UNITS = Hypothesis(
    "a network of threshold units with one hidden layer and any real weights"
)
THRESHOLD_NETWORK: dict[str, Any] = {
    "hypotheses": [THRESHOLD_UNITS],
    "definitions": SHARED_WEIGHTS,
}
SAUER_APPLIES_TO_EACH_UNIT = ("m >= k + 1", "n*m >= max(d, l) + 1")

GROWTH_RANGE = Erratum("E8", "(51) needs m >= k + 1 and n m >= max(d, l) + 1")
EQUATION_51 = result(
    "eq51",
    "(51)",
    "Growth function of a threshold network",
    **THRESHOLD_NETWORK,
    guards=SAUER_APPLIES_TO_EACH_UNIT,
    concludes=[
        Condition("Pi(n, m) <= (e*m*n*(k + l + 1)/(W + n*(k + 1)))^(W + n*(k + 1))", "(51)")
    ],
    follows_from=["lem9"],
    status="fails",
    errata=[GROWTH_RANGE],
).with_repair(guards=[], assumes=SAUER_APPLIES_TO_EACH_UNIT)

GROWTH_RANGE_IN_PROOF = Erratum("E8", "the proof uses (51) without its range; the result stands")
THEOREM_15 = result(
    "thm15",
    "Theorem 15",
    "Dimension function of a threshold network, from above",
    **THRESHOLD_NETWORK,
    concludes=["d_H <= 2*(W/n + k + 1)*log2(2*e*(k + l + 1))"],
    follows_from=["eq51"],
    errata=[GROWTH_RANGE_IN_PROOF],
)

CITED_DIMENSION = Erratum("E8", "one step is misstated, and a cited theorem was not checked")
THEOREM_16 = result(
    "thm16",
    "Theorem 16",
    "Dimension function of a threshold network, from below",
    **THRESHOLD_NETWORK,
    assumes=["d >= 3", "l >= k", "k <= d"],
    concludes=["d_H >= (floor(W/(2*n)) + k + 1)/2"],
    side="lower",
    follows_from=["lem10"],
    errata=[CITED_DIMENSION],
)

STATEMENTS = (EQUATION_51, THEOREM_15, THEOREM_16)
