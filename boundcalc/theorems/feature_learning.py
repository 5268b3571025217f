"""Learning a sigmoid network's features: Theorem 8."""

from boundcalc._model import Condition
from boundcalc.theorems import errata
from boundcalc.theorems.baxter import REPAIRED_METRIC, WITH_CONFIDENCE, result
from boundcalc.theorems.capacity import MONOTONE_NETWORK, NETWORK_CONSTANTS
from boundcalc.theorems.families import SIGMOID
from boundcalc.theorems.uniform_convergence import THEOREM_2

THEOREM_8 = result(
    "thm8",
    "Theorem 8",
    "Tasks and examples, for learning a network's features",
    notation=NETWORK_CONSTANTS,
    hypotheses=[*MONOTONE_NETWORK, REPAIRED_METRIC],
    family=SIGMOID,
    requires=THEOREM_2.requires,
    sense=f"{WITH_CONFIDENCE}, for every choice of the shared weights",
    concludes=[Condition("er_Q <= emp_z + eps", "(45)")],
    orders=[
        Condition("n >= 1/eps^2*(W*log(1/eps) + log(1/delta))", "(43)"),
        Condition("m >= 1/eps^2*((k + 1 + W/n)*log(1/eps) + 1/n*log(1/delta))", "(44)"),
    ],
    remarks=["The paper gives only the orders. The constants are those of Theorems 2 and 7."],
    follows_from=["thm2", "thm7"],
    errata=[errata.METRIC_IN_PROOF, errata.NETWORK_CAPACITY],
)

STATEMENTS = (THEOREM_8,)
