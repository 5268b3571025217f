"""Boolean families and their dimension function: Lemma 9 to Theorem 14.

The repair of Lemma 11. Let d = d_H(n). Chop the rows of a shattered set into blocks of d + 1
points. Any n blocks make a shattered matrix, since blocks of one row can use one hypothesis. So
there are fewer than n blocks, and at most d points remain in each row. The bound is attained: take
disjoint sets A and B of sizes n(d + 1) - 1 and d, and for each subset of A the space of its
indicator and those of all subsets of B. The rows A, B, ..., B are shattered.

The repair of Corollary 13. By Lemma 11 a shattered set has at most 3nd points. Put u = eps^2 m/d
and t = log(4/delta)/(nd). By (46') and Lemma 9 it is enough that
u/8 >= 3 log(2eu/3) + 6 log(1/eps) + t. (47) gives t <= u/88, 6 log(1/eps) <= 3u/88 and u > 544, and
from there on 7u/88 >= 3 log(2eu/3).

The repair of Theorem 14. The first entry is (84) at k = 7. For the second, give every task one coin
of bias just above 2 eps, and read the majority of the learner's n labels as a guess at it. A wrong
guess has half of the tasks wrong, an excess above eps. Apply Lemma 30 with nm tosses.
"""

from typing import Any

from boundcalc._formula.reading import read
from boundcalc._formula.tree import substitute
from boundcalc._model import Condition, Erratum, Hypothesis, Sense, Variable
from boundcalc.theorems.baxter2000.paper import BOOLEAN, PERMISSIBLE, result
from boundcalc.theorems.notation import (
    EPS_AT_MOST_ONE,
    NOT_NEGATIVE,
    ONE_TASK_EXAMPLES,
    VC_DIMENSION,
    with_confidence,
)

ON_FIXED_BOOLEAN_TASKS: dict[str, Any] = {
    "notation": [EPS_AT_MOST_ONE],
    "hypotheses": [BOOLEAN, PERMISSIBLE],
    "sense": with_confidence("for all n hypotheses that share a space"),
    "concludes": ["er_P <= emp_z + eps"],
}

SAUER_RANGE = Erratum("E9", "false unless the sample is large enough for Sauer's lemma")
LEMMA_9 = result(
    "lem9",
    "Lemma 9",
    "Sauer's lemma",
    notation=[
        VC_DIMENSION,
        ONE_TASK_EXAMPLES,
        Variable("Pi_H", "patterns on m points", "[1, inf)", latex=r"\Pi_{\mathcal{H}}(m)"),
    ],
    guards=["m >= d"],
    concludes=[
        Condition("Pi_H <= (e*m/d)^d", "power"),
        Condition("Pi_H <= binomial_sum(m, d)", "sum"),
    ],
    remarks=["The paper cites this result, with the sum between the two sides of the first line."],
    status="fails",
    errata=[SAUER_RANGE],
).with_repair(guards=[], assumes=["m >= d"])

LEMMA_10 = result(
    "lem10",
    "Lemma 10",
    "The dimension function against VC dimensions",
    notation=[
        Variable(
            "d_upper",
            "VC dimension of the union of the spaces",
            NOT_NEGATIVE,
            whole=True,
            latex=r"\overline{d}",
        ),
        Variable(
            "d_lower",
            "largest VC dimension of one space",
            NOT_NEGATIVE,
            whole=True,
            latex=r"\underline{d}",
        ),
    ],
    concludes=[
        Condition("d_H >= max(floor(d_upper/n), d_lower)", "maximum"),
        Condition("d_H >= (floor(d_upper/n) + d_lower)/2", "mean"),
        Condition("d_upper >= d_lower", "order"),
    ],
    side="lower",
)

UNEQUAL_ROWS = Erratum("E2", "Lemma 11 is false as printed; it holds with 2 d_H + 1 for d_H")
LEMMA_11 = result(
    "lem11",
    "Lemma 11",
    "The growth function, by the dimension function",
    guards=["m >= d_H"],
    concludes=["Pi(n, m) <= (e*m/d_H)^(n*d_H)"],
    follows_from=["lem9"],
    status="fails",
    errata=[UNEQUAL_ROWS],
).with_repair(guards=[], concludes=["Pi(n, m) <= binomial_sum(n*m, (2*n - 1)*d_H + n - 1)"])

MISSING_FLOOR = Erratum("E5", "the proof skips the condition m >= 16/eps^2, which does no harm")
THEOREM_12 = result(
    "thm12",
    "Theorem 12",
    "Tail bound for n Boolean tasks, by the growth function",
    requires=[Condition("delta >= 4*Pi(n, 2*m)*exp(-eps^2*n*m/64)", "(46)")],
    **ON_FIXED_BOOLEAN_TASKS,
    remarks=["The paper bounds the chance of failure, here called delta, by (46)."],
    follows_from=["thm18"],
    errata=[MISSING_FLOOR],
)


def _with_dimension(condition: Condition, dimension: str) -> Condition:
    formula = substitute(condition.tree, {"d_H": read(dimension)})
    return Condition(formula, condition.label)


_EXPLICIT = Condition("m >= 88/eps^2*(2*d_H*log(22/eps) + 1/n*log(4/delta))", "(47)")
_IMPLICIT = Condition("m >= 64/eps^2*(d_H*log(2*e*m/d_H) + 1/n*log(4/delta))", "(49)")

ZERO_DIMENSION = Erratum("E3", "false at d_H = 0; true with max(d_H, 1) for d_H")
COROLLARY_13 = result(
    "cor13",
    "Corollary 13",
    "Examples per task, by the dimension function",
    requires=[_EXPLICIT],
    **ON_FIXED_BOOLEAN_TASKS,
    follows_from=["eq49"],
    status="fails",
    errata=[ZERO_DIMENSION],
).with_repair(
    requires=[_with_dimension(_EXPLICIT, "max(d_H, 1)")], follows_from=["eq46prime", "lem11"]
)

EQUATION_49 = result(
    "eq49",
    "(49)",
    "Examples per task, in implicit form",
    guards=["2*m >= d_H"],
    requires=[_IMPLICIT],
    **ON_FIXED_BOOLEAN_TASKS,
    follows_from=["thm12", "lem11"],
    status="fails",
    errata=[UNEQUAL_ROWS],
).with_repair(
    guards=[], assumes=["2*m >= 2*d_H + 1"], requires=[_with_dimension(_IMPLICIT, "2*d_H + 1")]
)

TWO_HYPOTHESES = Hypothesis("the family holds at least two hypotheses")
FOR_EVERY_LEARNER = "for every learner there are n tasks on which"
_CONFIDENCE_TERM = "log(1/(8*delta*(1 - 2*delta)))"

LOWER_BOUND = Erratum("E4", "false as printed; its confidence term is too large")
THEOREM_14 = result(
    "thm14",
    "Theorem 14",
    "Examples per task that are too few for any learner",
    notation=[
        Variable("eps", "accuracy", "(0, 1/64)"),
        Variable("delta", "chance of failure", "(0, 1/64)"),
    ],
    hypotheses=[BOOLEAN, TWO_HYPOTHESES],
    requires=[f"m < 1/eps^2*(d_H/616 + (1 - eps^2)/n*{_CONFIDENCE_TERM})"],
    sense=Sense.of("delta", lead=FOR_EVERY_LEARNER),
    concludes=["er_P > opt_P + eps"],
    side="lower",
    follows_from=["lem30"],
    status="fails",
    errata=[LOWER_BOUND],
).with_repair(requires=[f"m < 1/eps^2*max(d_H/308, (1 - 4*eps^2)/(4*n)*{_CONFIDENCE_TERM})"])

STATEMENTS = (LEMMA_9, LEMMA_10, LEMMA_11, THEOREM_12, COROLLARY_13, EQUATION_49, THEOREM_14)
