"""What the audit covers: the catalog, and any bound of a user's."""

from boundcalc._audit.comparisons import if_derived
from boundcalc._audit.forms import Search
from boundcalc._audit.report import Headings
from boundcalc._audit.run import Plan, Syllabus
from boundcalc._audit.sanity import by_itself, has_a_value, is_monotone
from boundcalc.theorems.baxter2000.checks import capacities, coins, growth, metric, sampling
from boundcalc.theorems.baxter2000.contents import RESULTS
from boundcalc.theorems.forms import FORMS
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

FOR_ANY_BOUND = Plan(
    [by_itself, if_derived, Search(FORMS), has_a_value, is_monotone], is_recorded=False
)
YOUR_BOUNDS = Headings(
    "Your bounds",
    note="Passing these checks is no proof. Undeclared variables are taken to be positive.",
    subject="your bounds",
)
