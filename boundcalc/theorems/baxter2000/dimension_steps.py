"""The steps behind Lemma 9, Corollary 13 and Theorems 15 and 16."""

from boundcalc._model import Condition, Definition, Variable
from boundcalc.theorems.baxter2000.boolean import LEMMA_10
from boundcalc.theorems.baxter2000.paper import result
from boundcalc.theorems.baxter2000.threshold_networks import (
    GROWTH_RANGE,
    SAUER_APPLIES_TO_EACH_UNIT,
    THEOREM_16,
    THRESHOLD_NETWORK,
)
from boundcalc.theorems.notation import ONE_TASK_EXAMPLES, VC_DIMENSION

_SOLUTION = Variable("x", "a value that is large enough")
_DIMENSIONS = (LEMMA_10.variables["d_upper"], LEMMA_10.variables["d_lower"])

SAUER_SUM = result(
    "lem9.sum",
    "The scalar half of Lemma 9",
    "A sum of binomial coefficients from above",
    notation=[VC_DIMENSION, ONE_TASK_EXAMPLES],
    assumes=["m >= d"],
    concludes=["binomial_sum(m, d) <= (e*m/d)^d"],
)

NATURAL_LOG_TOOL = result(
    "cor13.tool",
    "The tool of Corollary 13",
    "A solution of x >= a log x",
    notation=[_SOLUTION, Variable("a", "coefficient", "[1, inf)")],
    definitions=[Definition("x", "(1 + 1/e)*a*log((1 + 1/e)*a)", identity=True)],
    concludes=["x >= a*log(x)"],
)

BINARY_LOG_TOOL = result(
    "thm15.tool",
    "The tool of Theorem 15",
    "A solution of x > a log2 x",
    notation=[_SOLUTION, Variable("a", "coefficient", "(1, inf)")],
    definitions=[Definition("x", "2*a*log2(2*a)", identity=True)],
    concludes=["x > a*log2(x)"],
)

EQUATION_52 = result(
    "eq52",
    "(52)",
    "Rows too long for a threshold network to shatter",
    **THRESHOLD_NETWORK,
    guards=SAUER_APPLIES_TO_EACH_UNIT,
    requires=[Condition("m > (W/n + k + 1)*log2(e*m*n*(k + l + 1)/(W + n*(k + 1)))", "(52)")],
    concludes=["d_H < m"],
    follows_from=["eq51"],
    status="fails",
    errata=[GROWTH_RANGE],
).with_repair(guards=[], assumes=SAUER_APPLIES_TO_EACH_UNIT)

BARTLETT = result(
    "thm16.bartlett",
    "Bartlett's bound in Theorem 16",
    "VC dimension of a whole threshold network, from below",
    notation=_DIMENSIONS,
    **THRESHOLD_NETWORK,
    assumes=THEOREM_16.assumed,
    concludes=["d_upper >= d*l + l*(k - 1)/2 + 1"],
    remarks=["The paper credits this to Bartlett (1993), Theorem 13."],
    side="lower",
    status="cited",
)

OUTPUT_DIMENSION = result(
    "thm16.output",
    "The output units in Theorem 16",
    "VC dimension of the output unit, with the features fixed",
    notation=_DIMENSIONS,
    **THRESHOLD_NETWORK,
    assumes=THEOREM_16.assumed,
    concludes=["d_lower >= k + 1"],
    remarks=["Take as features the signs of k inputs, and k + 1 vertices of the cube as points."],
    side="lower",
)

STATEMENTS = (SAUER_SUM, NATURAL_LOG_TOOL, BINARY_LOG_TOOL, EQUATION_52, BARTLETT, OUTPUT_DIMENSION)
