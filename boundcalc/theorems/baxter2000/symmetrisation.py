"""The lemmas behind Theorems 18 and 26: Lemmas 17 and 20 to 24, and their steps."""

from boundcalc._model import Condition, Erratum, Hypothesis, Variable
from boundcalc.theorems.baxter2000.paper import (
    PERMISSIBLE,
    UNIT_LOSS,
    false_by_the_metric,
    result,
)
from boundcalc.theorems.notation import NOT_NEGATIVE, relative_gap

CHEBYSHEV_STEP = Erratum("E6", "the Chebyshev step is false for nu < 1; Lemma 20 itself stands")


def _chance(name: str, event: str, range: str = "[0, 1]") -> Variable:
    latex = rf"\Pr\nolimits_{{\mathrm{{{name}}}}}(#1)"
    return Variable(f"Pr_{name}", event, range, parameters=("t",), latex=latex)


_CHANCES = (
    _chance("sample", "chance that d_nu[emp_z, er_P] > t for some tuple"),
    _chance("ghost", "chance that d_nu > t between two samples' errors, for some tuple"),
    _chance("swap", "chance that d_nu > t between the halves after random swaps, for some tuple"),
    _chance("single", "chance that d_nu > t between the halves after random swaps, for one tuple"),
    _chance("cover", "Pr_single(t), summed over the centres of the cover", NOT_NEGATIVE),
    _chance("examples", "chance that d_nu[emp_z, emp_P] > t for some space"),
    _chance("tasks", "chance that d_nu[emp_P, er_Q] > t for some space"),
    _chance("total", "chance that d_nu[emp_z, er_Q] > t for some space"),
    _chance("near", "chance that one hypothesis has |emp_z - er_P| < t"),
    _chance("far", "chance that one hypothesis has d_nu[emp_z, er_P] >= t"),
)
_ERRORS = (
    *(Variable(name, "a nonnegative number", NOT_NEGATIVE) for name in "xyzrst"),
    *(Variable(name, "a number from 0 to 1", "[0, 1]") for name in "uv"),
)
FIXED_SAMPLE = Hypothesis("a sample of 2m rows is fixed")
_ENOUGH_FOR_CHEBYSHEV = "m >= 2/(alpha^2*nu)"

LEMMA_17 = result(
    "lem17",
    "Lemma 17",
    "Properties of the distance d_nu",
    notation=_ERRORS,
    assumes=["r <= s", "s <= t"],
    concludes=[
        Condition(f"{relative_gap('x', 'y')} >= 0", "(1), lower"),
        Condition(f"{relative_gap('x', 'y')} <= 1", "(1), upper"),
        Condition(f"{relative_gap('r', 's')} <= {relative_gap('r', 't')}", "(2), left"),
        Condition(f"{relative_gap('s', 't')} <= {relative_gap('r', 't')}", "(2), right"),
        Condition(f"{relative_gap('u', 'v')} >= abs(u - v)/(nu + 2)", "(3), lower"),
        Condition(f"{relative_gap('u', 'v')} <= abs(u - v)/nu", "(3), upper"),
    ],
    remarks=["The paper uses r and s in all three parts. Here each part has letters of its own."],
)

TRIANGLE = result(
    "lem17.triangle",
    "The triangle inequality",
    "d_nu is a metric",
    notation=_ERRORS,
    concludes=[f"{relative_gap('x', 'z')} <= {relative_gap('x', 'y')} + {relative_gap('y', 'z')}"],
    remarks=["Lemmas 20, 21 and 23 use this without proof."],
)

LEMMA_20 = result(
    "lem20",
    "Lemma 20",
    "From the true error to a second sample",
    notation=_CHANCES,
    hypotheses=[PERMISSIBLE.worded("the class is permissible")],
    assumes=[_ENOUGH_FOR_CHEBYSHEV],
    concludes=[Condition("Pr_sample(alpha) <= 2*Pr_ghost(alpha/2)", "(56)")],
    errata=[CHEBYSHEV_STEP],
)

CHEBYSHEV = result(
    "lem20.chebyshev",
    "The Chebyshev step of Lemma 20",
    "A second sample is near the true error",
    notation=_CHANCES,
    assumes=[_ENOUGH_FOR_CHEBYSHEV],
    concludes=["Pr_near(alpha*nu/2) >= 1 - er_P*(1 - er_P)/(m*nu*alpha^2/4)"],
    remarks=["The right side is at least 1/2."],
    status="fails",
    errata=[CHEBYSHEV_STEP],
).with_repair(
    concludes=["Pr_far(alpha/2) <= 1/(m*alpha^2*nu)"], remarks=["The right side is at most 1/2."]
)

LEMMA_21 = false_by_the_metric(
    result(
        "lem21",
        "Lemma 21",
        "From a class to its cover, under random swaps",
        notation=[*_CHANCES, Variable("radius", "radius of the cover under d_z", NOT_NEGATIVE)],
        hypotheses=[PERMISSIBLE.worded("the class is permissible"), FIXED_SAMPLE],
        assumes=["radius <= alpha*nu/8"],
        concludes=[Condition("Pr_swap(alpha/2) <= Pr_cover(alpha/4)", "(58)")],
    )
)

LEMMA_22 = result(
    "lem22",
    "Lemma 22",
    "Random swaps of one tuple's losses",
    notation=_CHANCES,
    hypotheses=[FIXED_SAMPLE, UNIT_LOSS],
    concludes=[Condition("Pr_single(alpha/4) <= 2*exp(-alpha^2*nu*m*n/8)", "(60)")],
)

LEMMA_23 = result(
    "lem23",
    "Lemma 23",
    "The two sources of error, joined",
    notation=_CHANCES,
    hypotheses=[PERMISSIBLE],
    requires=[
        Condition("Pr_examples(alpha/2) <= delta/2", "(62)"),
        Condition("Pr_tasks(alpha/2) <= delta/2", "(63)"),
    ],
    concludes=["Pr_total(alpha) <= delta"],
)

LEMMA_24 = result(
    "lem24",
    "Lemma 24",
    "From spaces to tuples",
    notation=_CHANCES,
    hypotheses=[PERMISSIBLE],
    concludes=["Pr_examples(alpha) <= Pr_sample(alpha)"],
)

STATEMENTS = (LEMMA_17, TRIANGLE, LEMMA_20, CHEBYSHEV, LEMMA_21, LEMMA_22, LEMMA_23, LEMMA_24)
