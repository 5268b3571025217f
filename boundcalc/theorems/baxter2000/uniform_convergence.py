"""Sample sizes for absolute deviations: Theorems 1 to 4."""

from boundcalc._model import Condition, Variable
from boundcalc.theorems.baxter2000.boolean import SAUER_RANGE
from boundcalc.theorems.baxter2000.paper import (
    BOOLEAN,
    PERMISSIBLE,
    false_by_the_metric,
    result,
)
from boundcalc.theorems.notation import ONE_TASK_EXAMPLES, VC_DIMENSION, with_confidence

_SAUER_APPLIES = "2*m >= d"

THEOREM_1 = result(
    "thm1",
    "Theorem 1",
    "Examples for one task, by VC dimension",
    notation=[VC_DIMENSION, ONE_TASK_EXAMPLES],
    hypotheses=[BOOLEAN],
    guards=[_SAUER_APPLIES],
    requires=[Condition("eps >= sqrt(32/m*(d*log(2*e*m/d) + log(4/delta)))", "(5)")],
    sense=with_confidence("for every hypothesis"),
    concludes=["er_P <= emp_z + eps"],
    remarks=["The paper cites this result, and writes the square root in place of eps."],
    status="fails",
    errata=[SAUER_RANGE],
).with_repair(guards=[], assumes=[_SAUER_APPLIES], follows_from=["eq46prime", "lem9"])

THEOREM_2 = false_by_the_metric(
    result(
        "thm2",
        "Theorem 2",
        "Tasks and examples, for learning a bias",
        hypotheses=["inputs and outputs are separable metric spaces", PERMISSIBLE],
        requires=[
            Condition("n >= max(256/eps^2*log(8*C_star(eps/32)/delta), 64/eps^2)", "(21)"),
            Condition("m >= max(256/(n*eps^2)*log(8*C_n(eps/32)/delta), 64/eps^2)", "(22)"),
        ],
        sense=with_confidence("for every space in the family"),
        concludes=[Condition("er_Q <= emp_z + eps", "(23)")],
        orders=[Condition("m >= 1/n*log(C_n(eps))", "(25)")],
        remarks=["(25) takes eps and delta as fixed."],
        follows_from=["thm26", "lem17"],
    )
)

THEOREM_3 = result(
    "thm3",
    "Theorem 3",
    "Examples for one task, by capacity",
    notation=[Variable("eps", "accuracy", "(0, 1)"), ONE_TASK_EXAMPLES],
    hypotheses=[PERMISSIBLE.worded("the hypothesis space is permissible")],
    requires=[Condition("m >= max(64/eps^2*log(4*C(eps/16)/delta), 16/eps^2)", "(24)")],
    sense=with_confidence("for every hypothesis"),
    concludes=["er_P <= emp_z + eps"],
    follows_from=["thm4"],
)

THEOREM_4 = false_by_the_metric(
    result(
        "thm4",
        "Theorem 4",
        "Examples per task, for n fixed tasks",
        hypotheses=[PERMISSIBLE],
        requires=[Condition("m >= max(64/(n*eps^2)*log(4*C_n(eps/16)/delta), 16/eps^2)", "(28)")],
        sense=with_confidence("for all n hypotheses that share a space"),
        concludes=["er_P <= emp_z + eps"],
        follows_from=["cor19"],
    )
)

STATEMENTS = (THEOREM_1, THEOREM_2, THEOREM_3, THEOREM_4)
