"""Derive a sample size for a VC class from two results of your own, and test a draft against it."""

import boundcalc as bc
from boundcalc import steps

NOTATION = [
    bc.Variable("eps", "accuracy", "(0, 1]"),
    bc.Variable("delta", "chance of failure", "(0, 1)"),
    bc.Variable("gap", "largest gap between two samples' errors", "[0, 1]"),
    bc.Variable("Pi_H", "patterns on 2m points", "[1, inf)"),
]
SENSE = "with probability at least 1 - delta, for every hypothesis"

# What Markov's inequality and Hoeffding's lemma give for one pattern, at any t > 0.
chernoff = bc.Statement(
    "the Chernoff bound",
    notation=NOTATION,
    sense="with probability at least 1 - exp(m*t^2/2 - m*t*eps)",
    concludes=["gap <= eps"],
)

one = steps.optimise(steps.start(chernoff), "t")
every = steps.union_over(one, "Pi_H")
implicit = steps.sample_size(every, "m")
sauer = steps.substitute(steps.start("lem9", part="power", repaired=True), {"m": "2*m"})
explicit = steps.linearise(steps.bound_term(implicit, sauer), "m")
print(explicit)

for constant in (4, 3):
    draft = bc.Statement(
        f"the draft with {constant}",
        notation=NOTATION,
        assumes=["2*m >= d"],
        requires=[f"m >= {constant}/eps^2*(d*log(8/eps^2) + log(1/delta))"],
        sense=SENSE,
        concludes=["gap <= eps"],
    )
    comparison = steps.compare(explicit, draft)
    print(f"\n{draft.name}: {comparison.verdict}", *comparison.problems, sep="\n  ")
