"""Learning a sigmoid network's features: Theorem 8."""

from boundcalc._model import Condition, Erratum
from boundcalc.theorems.baxter2000.capacity import (
    MONOTONE_NETWORK,
    NETWORK_CAPACITY,
    NETWORK_CONSTANTS,
)
from boundcalc.theorems.baxter2000.paper import REPAIRED_METRIC, result
from boundcalc.theorems.baxter2000.uniform_convergence import THEOREM_2
from boundcalc.theorems.families import SIGMOID
from boundcalc.theorems.notation import with_confidence

METRIC_IN_PROOF = Erratum("E1", "the proof needs the repaired metric (17'); no constant changes")
THEOREM_8 = result(
    "thm8",
    "Theorem 8",
    "Tasks and examples, for learning a network's features",
    notation=NETWORK_CONSTANTS,
    hypotheses=[*MONOTONE_NETWORK, REPAIRED_METRIC],
    family=SIGMOID,
    requires=THEOREM_2.requires,
    sense=with_confidence("for every choice of the shared weights"),
    concludes=[Condition("er_Q <= emp_z + eps", "(45)")],
    orders=[
        Condition("n >= 1/eps^2*(W*log(1/eps) + log(1/delta))", "(43)"),
        Condition("m >= 1/eps^2*((k + 1 + W/n)*log(1/eps) + 1/n*log(1/delta))", "(44)"),
    ],
    remarks=["The paper gives only the orders. The constants are those of Theorems 2 and 7."],
    follows_from=["thm2", "thm7"],
    errata=[METRIC_IN_PROOF, NETWORK_CAPACITY],
)

STATEMENTS = (THEOREM_8,)
