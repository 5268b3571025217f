"""What the audit of the catalog covers."""

from boundcalc._audit.report import Headings
from boundcalc._audit.run import Syllabus
from boundcalc.theorems.baxter2000.checks import capacities, coins, growth, metric, sampling
from boundcalc.theorems.baxter2000.contents import RESULTS
from boundcalc.theorems.own import checks

SYLLABUS = Syllabus(
    metric.PLANS | capacities.PLANS | growth.PLANS | sampling.PLANS | coins.PLANS | checks.PLANS,
    results={statement.id for statement in RESULTS},
    own=checks.PLANS.keys(),
    headings=Headings(
        "Results of Baxter 2000",
        "Steps of its proofs",
        "This project's own bounds, which are not in the paper",
        "The findings are this project's own: model-derived, and not peer reviewed.",
    ),
)
