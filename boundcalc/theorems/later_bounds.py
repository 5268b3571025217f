"""Bounds from other papers, in Baxter's letters: n tasks, and m examples for each.

They are cited, not checked, and they control different quantities. Each title says which.
"""

from collections.abc import Sequence
from typing import Any

from boundcalc._model import Definition, Paper, Source, Statement, Variable
from boundcalc.theorems.notation import (
    NOT_NEGATIVE,
    NOTATION,
    ONE_TASK_EXAMPLES,
    VC_DIMENSION,
    with_confidence,
)

_JMLR = "Journal of Machine Learning Research"

MAURER_2006 = Paper(
    key="maurer2006",
    authors=("Andreas Maurer",),
    title="Bounds for Linear Multi-Task Learning",
    year=2006,
    journal=_JMLR,
    volume="7",
    pages="117--139",
)
MAURER_2016 = Paper(
    key="maurer2016",
    authors=("Andreas Maurer", "Massimiliano Pontil", "Bernardino Romera-Paredes"),
    title="The Benefit of Multitask Representation Learning",
    year=2016,
    journal=_JMLR,
    volume="17",
    pages="1--32",
)
PENTINA_2014 = Paper(
    key="pentina2014",
    authors=("Anastasia Pentina", "Christoph H. Lampert"),
    title="A PAC-Bayesian Bound for Lifelong Learning",
    year=2014,
    booktitle="International Conference on Machine Learning",
    pages="991--999",
)
LANGFORD_2005 = Paper(
    key="langford2005",
    authors=("John Langford",),
    title="Tutorial on Practical Prediction Theory for Classification",
    year=2005,
    journal=_JMLR,
    volume="6",
    pages="273--306",
)
HANNEKE_2016 = Paper(
    key="hanneke2016",
    authors=("Steve Hanneke",),
    title="The Optimal Sample Complexity of PAC Learning",
    year=2016,
    journal=_JMLR,
    volume="17",
    pages="1--15",
)
BLUMER_1989 = Paper(
    key="blumer1989",
    authors=("Anselm Blumer", "Andrzej Ehrenfeucht", "David Haussler", "Manfred K. Warmuth"),
    title="Learnability and the Vapnik-Chervonenkis Dimension",
    year=1989,
    journal="Journal of the ACM",
    volume="36",
    pages="929--965",
)


def _cited(
    id: str, title: str, source: Source, notation: Sequence[Variable], **parts: Any
) -> Statement:
    return Statement(id, title, source, notation=(*NOTATION, *notation), status="cited", **parts)


LINEAR_MULTI_TASK = _cited(
    "maurer2006.margin",
    "Error on the training tasks, above the margin error, for a shared linear map",
    MAURER_2006.at("Theorem 1"),
    [
        Variable("t", "Hilbert-Schmidt norm of the shared operator", "[1, inf)"),
        Variable("c", "Hilbert-Schmidt norm of the covariance of the pooled inputs", "[0, 1]"),
        Variable("gamma", "margin", "(0, 1)"),
        Variable(
            "emp_gamma",
            "share of the sample within the margin or wrong",
            "[0, 1]",
            latex=r"\widehat{\mathrm{er}}_\gamma",
        ),
    ],
    hypotheses=[
        "the tasks are fixed, and share a symmetric linear operator",
        "inputs and each task's weights lie in the unit ball",
    ],
    requires=["eps >= 8*t/(gamma*sqrt(m))*sqrt(c + 1/n) + sqrt(log(4*t/(delta*gamma))/(2*n*m))"],
    sense=with_confidence("for every operator of norm t and all task weights"),
    concludes=["er_P <= emp_gamma + eps"],
    remarks=["The paper writes m for the tasks and n for the examples."],
)

REPRESENTATION = _cited(
    "maurer2016.transfer",
    "Excess risk on a new task, for a learnt dictionary",
    MAURER_2016.at("Theorem 5"),
    [
        Variable("K", "atoms in the dictionary", whole=True, counts="atoms"),
        Variable("L", "Lipschitz constant of the activation"),
        Variable("B", "bound on the norm of the predictors"),
        Variable("tr", "trace norm of the pooled empirical covariance", NOT_NEGATIVE),
        Variable("lam", "spectral norm of the true covariance", NOT_NEGATIVE, latex=r"\lambda"),
        Variable("excess", "expected risk on a new task, less the least possible", NOT_NEGATIVE),
    ],
    hypotheses=[
        "the loss is 1-Lipschitz, with values in [0, 1]",
        "the squared norms of the atoms sum to at most K, and the activation is 0 at 0",
    ],
    requires=["eps >= sqrt(2*pi)*L*B*(K*sqrt(tr/n) + sqrt(K*lam/m)) + sqrt(8*log(4/delta)/n)"],
    sense=with_confidence("for the dictionary that minimises the error on all the samples"),
    concludes=["excess <= eps"],
    remarks=["The paper's Theorems 1 and 4 have unspecified constants, so they give no number."],
)

LIFELONG = _cited(
    "pentina2014.lifelong",
    "Transfer risk on a new task, above the empirical risk, for Gibbs predictors",
    PENTINA_2014.at("Theorem 1"),
    [
        Variable("KL0", "divergence of the hyperposterior from the hyperprior", NOT_NEGATIVE),
        Variable("KL_sum", "divergences of the n posteriors from the prior, summed", NOT_NEGATIVE),
        Variable("KL_mean", "mean divergence of a task's posterior from the prior", NOT_NEGATIVE),
        Variable("transfer_risk", "expected risk on a new task", "[0, 1]"),
    ],
    hypotheses=["the loss lies in [0, 1]"],
    definitions=[Definition("KL_sum", "n*KL_mean", identity=True)],
    requires=[
        "eps >= (KL0 + 1/8 + log(2/delta))/sqrt(n) + (KL0 + KL_sum)/(n*sqrt(m))"
        " + (1/8 + log(2/delta)/n)/sqrt(m)"
    ],
    sense=with_confidence("for every hyperposterior"),
    concludes=["transfer_risk <= emp_z + eps"],
    remarks=[
        "The tasks' divergences are averaged over the hyperposterior.",
        "Where the tasks' samples differ in size, m is the harmonic mean of the sizes.",
    ],
)

_ONE_CLASSIFIER = (
    ONE_TASK_EXAMPLES,
    Variable("k", "errors on the sample", NOT_NEGATIVE, whole=True, counts="errors"),
    Variable("prior", "prior probability of the classifier", "(0, 1]", latex="P(c)"),
    Variable("er_P", "true error", "[0, 1]", latex=r"\mathrm{er}_P"),
)
_ERROR_BOUND = Variable("p", "bound on the true error", vacuous_from=1)
_BIAS = Variable("p", "bound on the true error", "[0, 1]", vacuous_from=1)
_ZERO_ONE = "one task, with 0-1 loss"
_HELD_OUT = {
    "hypotheses": [_ZERO_ONE, "the classifier is chosen before the sample is drawn"],
    "sense": with_confidence("for that one classifier"),
}
_WITH_PRIOR = {
    "hypotheses": [_ZERO_ONE, "the prior is chosen before the sample is drawn"],
    "sense": with_confidence("for every classifier"),
}
_FROM_ABOVE = {"assumes": ["k <= m"], "concludes": ["er_P <= p"]}
_FROM_BELOW = {
    "assumes": ["k <= m"],
    "concludes": ["er_P >= p"],
    "side": "lower",
    "remarks": ["This is the upper bound, applied to the m - k right answers."],
}
_TWO_SIDES = "For a two-sided interval, give each side half of delta."

TEST_SET = _cited(
    "langford2005.test_set",
    "True error of a fixed classifier, by the binomial tail",
    LANGFORD_2005.at("Theorem 3.3"),
    [*_ONE_CLASSIFIER, _BIAS],
    requires=["delta >= binomial_cdf(k, m, p)"],
    **_HELD_OUT,
    **_FROM_ABOVE,
    remarks=["The least such p is the paper's binomial tail inversion.", _TWO_SIDES],
)

TEST_SET_LOWER = _cited(
    "langford2005.test_set_lower",
    "True error of a fixed classifier, from below",
    LANGFORD_2005.at("Mirrored Theorem 3.3"),
    [*_ONE_CLASSIFIER, _BIAS],
    requires=["delta >= binomial_cdf(m - k, m, 1 - p)"],
    **_HELD_OUT,
    **_FROM_BELOW,
)

HOEFFDING = _cited(
    "langford2005.hoeffding",
    "True error of a fixed classifier, by Hoeffding's inequality",
    LANGFORD_2005.at("Corollary 3.8"),
    [*_ONE_CLASSIFIER, _ERROR_BOUND],
    assumes=["k <= m"],
    requires=["p >= k/m + sqrt(log(1/delta)/(2*m))"],
    **_HELD_OUT,
    concludes=["er_P <= p"],
)

OCCAM = _cited(
    "langford2005.occam",
    "True error of a learnt classifier, by its prior and the binomial tail",
    LANGFORD_2005.at("Theorem 4.1"),
    [*_ONE_CLASSIFIER, _BIAS],
    requires=["delta >= binomial_cdf(k, m, p)/prior"],
    **_WITH_PRIOR,
    **_FROM_ABOVE,
    remarks=[_TWO_SIDES],
)

OCCAM_LOWER = _cited(
    "langford2005.occam_lower",
    "True error of a learnt classifier, from below",
    LANGFORD_2005.at("Mirrored Theorem 4.1"),
    [*_ONE_CLASSIFIER, _BIAS],
    requires=["delta >= binomial_cdf(m - k, m, 1 - p)/prior"],
    **_WITH_PRIOR,
    **_FROM_BELOW,
)

OCCAM_HOEFFDING = _cited(
    "langford2005.occam_hoeffding",
    "True error of a learnt classifier, by its prior and Hoeffding's inequality",
    LANGFORD_2005.at("Corollary 4.2"),
    [*_ONE_CLASSIFIER, _ERROR_BOUND],
    assumes=["k <= m"],
    requires=["p >= k/m + sqrt((log(1/prior) + log(1/delta))/(2*m))"],
    **_WITH_PRIOR,
    concludes=["er_P <= p"],
)

PAC_BAYES = _cited(
    "langford2005.pac_bayes",
    "True error of a Gibbs classifier, by kl inversion",
    LANGFORD_2005.at("Theorem 5.1"),
    [
        *_ONE_CLASSIFIER,
        Variable("p", "bound on the true error", "(0, 1)"),
        Variable("q", "mean error of the posterior on the sample", "[0, 1]"),
        Variable("KL", "divergence of the posterior from the prior", NOT_NEGATIVE),
    ],
    hypotheses=_WITH_PRIOR["hypotheses"],
    assumes=["p >= q"],
    requires=["kl(q, p) >= (KL + log((m + 1)/delta))/m"],
    sense=with_confidence("for every posterior"),
    concludes=["er_P <= p"],
)

_REALISABLE = (VC_DIMENSION, ONE_TASK_EXAMPLES, _ONE_CLASSIFIER[-1])
_NO_NOISE = [_ZERO_ONE, "some hypothesis in the space has no error"]

OPTIMAL_PAC = _cited(
    "hanneke2016.majority",
    "True error of Hanneke's majority vote, without noise",
    HANNEKE_2016.at("Theorem 2"),
    [*_REALISABLE, Variable("eps", "accuracy", "(0, 1)")],
    hypotheses=_NO_NOISE,
    requires=["m >= floor(1800/eps*(d + log(18/delta)))"],
    sense=with_confidence("for the paper's majority vote of consistent learners"),
    concludes=["er_P <= eps"],
    remarks=["The constants are those of the theorem's proof."],
)

CONSISTENT = _cited(
    "blumer1989.consistent",
    "True error of any consistent learner, without noise",
    BLUMER_1989.at("The consistency bound"),
    _REALISABLE,
    hypotheses=_NO_NOISE,
    requires=["eps >= 2/m*(d*log2(max(2*e*m/d, 2)) + log2(2/delta))"],
    sense=with_confidence("for every hypothesis without error on the sample"),
    concludes=["er_P <= eps"],
    remarks=["This is the form in Lemma 4 of Hanneke 2016. The original was not consulted."],
)

STATEMENTS = (
    LINEAR_MULTI_TASK,
    REPRESENTATION,
    LIFELONG,
    TEST_SET,
    TEST_SET_LOWER,
    HOEFFDING,
    OCCAM,
    OCCAM_LOWER,
    OCCAM_HOEFFDING,
    PAC_BAYES,
    OPTIMAL_PAC,
    CONSISTENT,
)
