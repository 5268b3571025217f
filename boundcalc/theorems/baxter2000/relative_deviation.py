"""Sample sizes for deviations in the distance d_nu: Theorem 18 to Corollary 27."""

from typing import Any

from boundcalc._model import Condition, Sense
from boundcalc.theorems.baxter2000.paper import (
    INDEPENDENT,
    PERMISSIBLE,
    false_by_the_metric,
    result,
)
from boundcalc.theorems.notation import relative_gap, with_confidence

_ON_FIXED_TASKS: dict[str, Any] = {
    "hypotheses": [
        PERMISSIBLE.worded("the class of n-tuples is permissible"),
        INDEPENDENT,
    ],
    "sense": with_confidence("for every tuple in the class"),
    "concludes": [f"{relative_gap('emp_z', 'er_P')} <= alpha"],
}
_FOR_EVERY_SPACE = "for every space in the family"

THEOREM_18 = false_by_the_metric(
    result(
        "thm18",
        "Theorem 18",
        "Tail bound for relative deviations on n tasks",
        assumes=["m >= 2/(alpha^2*nu)"],
        requires=[Condition("delta >= 4*C_n(alpha*nu/8)*exp(-alpha^2*nu*n*m/8)", "(53)")],
        **_ON_FIXED_TASKS,
        remarks=["The paper bounds the chance of failure, here called delta, by (53)."],
        follows_from=["lem20", "lem21", "lem22"],
    )
)

COROLLARY_19 = false_by_the_metric(
    result(
        "cor19",
        "Corollary 19",
        "Examples per task, for relative deviations",
        requires=[
            Condition(
                "m >= max(8/(alpha^2*nu*n)*log(4*C_n(alpha*nu/8)/delta), 2/(alpha^2*nu))", "(54)"
            )
        ],
        **_ON_FIXED_TASKS,
        follows_from=["thm18"],
    )
)

_ENOUGH_EXAMPLES = Condition(
    "m >= max(32/(alpha^2*nu*n)*log(8*C_n(alpha*nu/16)/delta), 8/(alpha^2*nu))"
)
_ENOUGH_TASKS = Condition(
    "n >= max(32/(alpha^2*nu)*log(8*C_star(alpha*nu/16)/delta), 8/(alpha^2*nu))", "(66)"
)

LEMMA_25 = false_by_the_metric(
    result(
        "lem25",
        "Lemma 25",
        "Examples per task, to estimate the drawn tasks",
        hypotheses=[PERMISSIBLE],
        requires=[_ENOUGH_EXAMPLES],
        sense=Sense.of("1 - delta/2", _FOR_EVERY_SPACE),
        concludes=[Condition(f"{relative_gap('emp_z', 'emp_P')} <= alpha/2", "(62)")],
        follows_from=["cor19", "lem24"],
    )
)

EQUATION_66 = result(
    "eq66",
    "(66)",
    "Tasks, to estimate the environment",
    hypotheses=[PERMISSIBLE],
    requires=[_ENOUGH_TASKS],
    sense=Sense.of("1 - delta/2", _FOR_EVERY_SPACE),
    concludes=[Condition(f"{relative_gap('emp_P', 'er_Q')} <= alpha/2", "(63)")],
    follows_from=["cor19"],
)

THEOREM_26 = false_by_the_metric(
    result(
        "thm26",
        "Theorem 26",
        "Tasks and examples, for relative deviations",
        hypotheses=[PERMISSIBLE],
        requires=[_ENOUGH_TASKS, _ENOUGH_EXAMPLES],
        sense=with_confidence(_FOR_EVERY_SPACE),
        concludes=[f"{relative_gap('emp_z', 'er_Q')} <= alpha"],
        follows_from=["lem23", "lem25", "eq66"],
    )
)

_RATE = "alpha*(1 - alpha)*eps"

COROLLARY_27 = false_by_the_metric(
    result(
        "cor27",
        "Corollary 27",
        "Tasks and examples, at the rate 1/eps",
        hypotheses=[PERMISSIBLE],
        requires=[
            f"n >= max(32/({_RATE})*log(8*C_star((1 - alpha)*eps/16)/delta), 8/({_RATE}))",
            f"m >= max(32/({_RATE}*n)*log(8*C_n((1 - alpha)*eps/16)/delta), 8/({_RATE}))",
        ],
        sense=with_confidence(_FOR_EVERY_SPACE),
        concludes=["er_Q < (1 + alpha)/(1 - alpha)*emp_z + eps"],
        remarks=["When the sample error is 0, the paper suggests alpha = 1/2."],
        follows_from=["thm26"],
    )
)

STATEMENTS = (THEOREM_18, COROLLARY_19, LEMMA_25, EQUATION_66, THEOREM_26, COROLLARY_27)
