"""Bounds on one learnt model, from the errors that it makes.

A mean of N independent losses in [0, 1] obeys Chernoff's bound in kl, even if their means differ.
For a model of y bits in a prefix-free code, spend delta 2^-y: by Kraft's inequality that adds up to
at most delta. This gives the Occam bound, with the nm examples as the losses, and the bound for a
new task, with the n tasks' test errors.

PAC-Bayes. exp(N kl(emp, er)) is convex in emp, so its mean rises if each loss becomes a coin of the
same mean, and again if two coins get their average bias. For equal coins it is at most 2 sqrt(N)
(Maurer 2004). Average over the prior, apply Markov's inequality, change measure to the posterior,
and use the convexity of kl and the chain rule for KL.
"""

from typing import Any

from boundcalc._model import Statement, Variable
from boundcalc.theorems.baxter2000.paper import UNIT_LOSS
from boundcalc.theorems.notation import NOT_NEGATIVE, with_confidence
from boundcalc.theorems.own.source import own, proof_in

_NOTATION = (
    Variable("p", "bound on the true error", "(0, 1)"),
    Variable("q", "observed error, with the tasks weighing the same", "[0, 1)"),
    Variable("y_0", "bits of the shared part", NOT_NEGATIVE),
    Variable("y", "bits of a head, averaged over the tasks", NOT_NEGATIVE),
    Variable("KL0", "divergence of the shared posterior from its prior", NOT_NEGATIVE),
    Variable("KL_mean", "mean divergence of a head's posterior from its prior", NOT_NEGATIVE),
    Variable("transfer_risk", "expected error of the rule on a new task", "[0, 1]"),
)
CODED = "the model is written in a prefix-free code that is fixed before the data are seen"
BY_A_RULE = "a fixed rule fits each head from the shared part and its own task's training data"
PRIORS = (
    "the priors are fixed before the data are seen",
    "the heads are independent, given the shared part",
)


def _by_kl(id: str, name: str, title: str, budget: str, remark: str, **parts: Any) -> Statement:
    inverted = {"assumes": ["p >= q"], "requires": [f"kl(q, p) >= {budget}"]}
    return own(
        id, name, title, [remark, proof_in(__name__)], notation=_NOTATION, **inverted, **parts
    )


TESTED_RULE = _by_kl(
    "own.tested_rule",
    "Tested-rule bound",
    "Error on a new task, from the test errors of n drawn tasks",
    "(y_0*log(2) + log(1/delta))/n",
    "If the shared part saw none of these tasks, y_0 is 0. Heads fitted jointly with it must be "
    "fitted again by the rule.",
    hypotheses=[
        UNIT_LOSS,
        CODED,
        BY_A_RULE,
    ],
    sense=with_confidence("for every shared part"),
    concludes=["transfer_risk <= p"],
)

OCCAM = _by_kl(
    "own.occam",
    "Occam bound",
    "True error of a compressed model, from its training error",
    "((y_0 + n*y)*log(2) + log(1/delta))/(n*m)",
    "Score the decoded model, not the one before compression.",
    hypotheses=[UNIT_LOSS, CODED],
    sense=with_confidence("for every model"),
    concludes=["er_P <= p"],
)

PAC_BAYES = _by_kl(
    "own.pac_bayes",
    "PAC-Bayes bound",
    "True error of a posterior on n tasks, from its training error",
    "(KL0 + n*KL_mean + log(2*sqrt(n*m)) + log(1/delta))/(n*m)",
    "q is the exact mean over the posterior. An estimate of it needs a bound of its own.",
    hypotheses=[UNIT_LOSS, *PRIORS],
    sense=with_confidence("for every posterior"),
    concludes=["er_P <= p"],
)

STATEMENTS = (TESTED_RULE, OCCAM, PAC_BAYES)
