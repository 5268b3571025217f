"""The steps behind Theorem 14: Lemma 30, and (77) to (85)."""

from typing import Any

from boundcalc._model import Condition, Definition, Erratum, Hypothesis, Sense, Variable
from boundcalc.theorems.baxter2000.boolean import FOR_EVERY_LEARNER, LOWER_BOUND, THEOREM_14
from boundcalc.theorems.baxter2000.paper import result
from boundcalc.theorems.notation import NOT_NEGATIVE

SLUD_STEP = Erratum(
    "E6", "the step by Slud's inequality is false for odd m; Lemma 30 itself stands"
)
LOST_FACTOR = Erratum("E4", "true, but the next step needs a factor 1/eps^2 that print omits")
EMPTY_RANGE = Erratum("E4", "true, but empty unless k > 2")

HIDDEN_BIAS = Hypothesis("a coin has bias (1 + beta)/2 or (1 - beta)/2, with equal odds")
_BIAS = Variable("beta", "bias: a label is right with chance (1 + beta)/2", "(0, 1)")
_COIN: dict[str, Any] = {
    "notation": [
        _BIAS,
        Variable("m", "tosses", whole=True, counts="tosses"),
        Variable("error", "chance that the guess is wrong", "[0, 1]", latex=r"\mathrm{error}"),
    ],
    "hypotheses": [HIDDEN_BIAS],
}
HARD_TASKS = (
    "each task is uniform on its row of a shattered matrix",
    "the label at each entry has bias (1 + beta)/2 or (1 - beta)/2, with equal odds",
)
_SHARE = Variable("gamma", "share of the expected error that is claimed", "(0, 1)")
_SLACK = Variable("k", "how far eps and delta are below their limit")
_NO_LEARNER_SUCCEEDS: dict[str, Any] = {
    "hypotheses": THEOREM_14.hypotheses,
    "sense": Sense.of("delta", lead=FOR_EVERY_LEARNER, strict=True),
    "concludes": THEOREM_14.concludes,
    "side": "lower",
}


def _guessing_error(tosses: str, factor: str = "1/4") -> str:
    return f"{factor}*(1 - sqrt(1 - exp(-{tosses}*beta^2/(1 - beta^2))))"


LEMMA_30 = result(
    "lem30",
    "Lemma 30",
    "The error of any guess at a coin's bias",
    **_COIN,
    sense="for every way of guessing the bias from m tosses",
    concludes=[f"error > {_guessing_error('m')}"],
    side="lower",
    errata=[SLUD_STEP],
)

SLUD = result(
    "lem30.slud",
    "The Slud step of Lemma 30",
    "A binomial tail against a normal tail",
    **_COIN,
    concludes=["binomial_cdf(m/2, m, (1 + beta)/2) >= erfc(sqrt(m*beta^2/(1 - beta^2))/sqrt(2))/2"],
    side="lower",
    status="fails",
    errata=[SLUD_STEP],
).with_repair(
    concludes=[f"error >= {_guessing_error('m', '1/2')}"],
    remarks=["This replaces both Slud's and Tate's inequality, by the Bhattacharyya coefficient."],
)

TATE = result(
    "lem30.tate",
    "The Tate step of Lemma 30",
    "A normal tail from below",
    notation=[Variable("x", "standard deviations", NOT_NEGATIVE)],
    concludes=["erfc(x/sqrt(2))/2 >= 1/2*(1 - sqrt(1 - exp(-x^2)))"],
    side="lower",
)

EQUATION_77 = result(
    "eq77",
    "(77)",
    "The error on the hard tasks",
    notation=[_BIAS, Variable("Err", "share of the entries that are labelled wrongly", "[0, 1]")],
    hypotheses=HARD_TASKS,
    concludes=[
        Condition("er_P == opt_P + beta*Err", "(77)"),
        Condition("opt_P == (1 - beta)/2", "optimum"),
    ],
)

EQUATION_78 = result(
    "eq78",
    "(78)",
    "The expected share of wrong entries",
    notation=[
        _BIAS,
        Variable("mean_Err", "expected share of wrong entries", "[0, 1]", latex=r"\mathbb{E}\,Err"),
    ],
    hypotheses=HARD_TASKS,
    assumes=["d_H >= 1"],
    sense="for every learner",
    concludes=[Condition(f"mean_Err > {_guessing_error('m/d_H')}", "(78)")],
    remarks=["(79) calls the right side alpha."],
    side="lower",
    follows_from=["lem30"],
)

EQUATION_80 = result(
    "eq80",
    "(80)",
    "When the hard tasks defeat every learner",
    notation=[_BIAS, _SHARE, Variable("alpha", "the right side of (78)", "(0, 1)")],
    definitions=[Definition("alpha", EQUATION_78.concludes[0].right, identity=True)],
    assumes=["d_H >= 1"],
    requires=[
        Condition("delta <= (1 - gamma)*alpha", "(80), first"),
        Condition("eps <= gamma*alpha*beta", "(80), second"),
    ],
    **_NO_LEARNER_SUCCEEDS,
    remarks=["The conclusion is (81)."],
    follows_from=["eq77", "eq78"],
)

EQUATION_82 = result(
    "eq82",
    "(82)",
    "Too few examples, with gamma free",
    notation=[_SHARE],
    assumes=["4*delta < 1 - gamma"],
    requires=[
        Condition(
            "m <= d_H*((delta/eps)^2*(gamma/(1 - gamma))^2 - 1)"
            "*log((1 - gamma)^2/(8*delta*(1 - gamma - 2*delta)))",
            "(82)",
        )
    ],
    **_NO_LEARNER_SUCCEEDS,
    follows_from=["eq80"],
)

_WITH_A = "(1 - 2/k)*log(a^2/(8*(a - 2)))"

EQUATION_83 = result(
    "eq83",
    "(83)",
    "Too few examples, at gamma = 1 - a delta",
    notation=[_SLACK, Variable("a", "(1 - gamma)/delta", "(4, inf)")],
    assumes=["k > 2", "eps <= 1/(k*a)", "delta <= 1/(k*a)"],
    requires=[Condition(f"m <= d_H/a^2*{_WITH_A}", "(83)")],
    **_NO_LEARNER_SUCCEEDS,
    follows_from=["eq82"],
    errata=[LOST_FACTOR],
).with_repair(requires=[Condition(f"m <= d_H/(a^2*eps^2)*{_WITH_A}", "(83)")])

_SMALL_ENOUGH = ("eps <= 1/(9*k)", "delta <= 1/(9*k)")

EQUATION_84 = result(
    "eq84",
    "(84)",
    "Too few examples, by the dimension function",
    notation=[_SLACK],
    assumes=["k >= 1", *_SMALL_ENOUGH],
    requires=[Condition("m <= d_H*(1 - 2/k)/(220*eps^2)", "(84)")],
    **_NO_LEARNER_SUCCEEDS,
    follows_from=["eq83"],
    errata=[EMPTY_RANGE],
).with_repair(assumes=["k > 2", *_SMALL_ENOUGH])

_CONFIDENCE_TERM = "1/n*log(1/(8*delta*(1 - 2*delta)))"

EQUATION_85 = result(
    "eq85",
    "(85)",
    "Too few examples, by the confidence",
    notation=[
        Variable("eps", "accuracy", "(0, 1)"),
        Variable("delta", "chance of failure", "(0, 1/4)"),
    ],
    requires=[Condition(f"m < (1 - eps^2)/eps^2*{_CONFIDENCE_TERM}", "(85)")],
    **_NO_LEARNER_SUCCEEDS,
    follows_from=["lem30"],
    status="fails",
    errata=[LOWER_BOUND],
).with_repair(requires=[Condition(f"m < (1 - 4*eps^2)/(4*eps^2)*{_CONFIDENCE_TERM}", "(85)")])

STATEMENTS = (
    LEMMA_30,
    SLUD,
    TATE,
    EQUATION_77,
    EQUATION_78,
    EQUATION_80,
    EQUATION_82,
    EQUATION_83,
    EQUATION_84,
    EQUATION_85,
)
