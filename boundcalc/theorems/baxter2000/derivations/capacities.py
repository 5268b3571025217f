"""Capacities: Lemma 5 and Theorems 6 to 8."""

from dataclasses import replace

from boundcalc._derive.bound import Bound
from boundcalc._derive.combining import bound_term, union_bound
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.implication import argue
from boundcalc._derive.logarithms import expand_logs, take_logs
from boundcalc._derive.orders import Orders
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.sentences import say, series
from boundcalc._derive.shelf import Script, Shelf, only
from boundcalc._derive.substitution import specialise, substitute
from boundcalc._formula import tree
from boundcalc._formula.tree import Applied
from boundcalc._model import Condition, Variable

_HIDDEN_BY_THE_O = ("kappa", "kappa_prime")


def lemma_5(shelf: Shelf) -> Derivation:
    bound = substitute(
        shelf.cite("lem29"),
        {"C_sum": "C_n(r)", "C_prod": "C_1(r)^n"},
        because="Take the union of the spaces for each of the n classes. Their sum contains every "
        "tuple that shares a space, and a cover of it covers those.",
    )
    if not shelf.repaired:
        remark = "The left half is false under the printed metric (erratum E1)."
        return shelf.reached(bound, remark, part="(30), right")
    radius, weight = tree.Variable("eps"), Variable("w", range="[0, 1]")
    left = argue(
        Bound(bound.variables),
        "Give all n tasks one law. If a tuple is within eps of n copies of h, then by convexity "
        "the mean of its entries is within eps of h. So the means of a cover's centres cover one "
        "task; Definition 4 lets centres lie outside the class.",
        concludes=Applied("C_n", radius) >= Applied("C_1", radius),
        provided="abs(w*u + (1 - w)*v - h) <= w*abs(u - h) + (1 - w)*abs(v - h)",
        declare=[weight, *(Variable(name, range="(-inf, inf)") for name in "uvh")],
        title="Average the centres of a cover",
    )
    return shelf.reached(union_bound(bound, left))


def _tuples(shelf: Shelf) -> Bound:
    """(34)."""
    composed = substitute(
        shelf.cite("lem28"),
        {"C_1": "C_n(r)", "C_F": "C_Fn(r)", "C_G": "C_sum(r)"},
        declare=[shelf.cite("lem29").variables["C_sum"], shelf.cite("eq70").variables["C_Fn"]],
        because="The n-task class is itself a composition: one feature map on all n examples, "
        "then a sum of n output maps.",
    )
    composed = substitute(composed, {"eps1": "eps2", "eps2": "eps1"})
    outputs = substitute(
        shelf.cite("lem29"),
        {"C_prod": "C_G(r)^n", "eps": "eps1"},
        because="Each of the n classes is the class of output maps.",
    )
    features = substitute(shelf.cite("eq70"), {"eps": "eps2"})
    return bound_term(bound_term(composed, outputs), features)


def _spaces(shelf: Shelf) -> Bound:
    """(35), at the radius eps1 + eps2."""
    infima = shelf.cite("eq71")
    stretch = tree.substitute(only(infima.concluded).rhs, {"sup_gap": tree.ONE})
    radius = tree.Variable("eps")
    covered = Applied("C_star", radius) <= Applied("C_F", radius / stretch)
    bound = argue(
        infima,
        "By (71), two spaces' best errors on a task differ by at most the distance of their "
        "feature maps under it. Average over Q: a cover of the features under the mean task "
        "is then a cover of the best errors.",
        concludes=covered,
        title="Cover the best errors by the features",
    )
    return substitute(bound, {"eps": "eps1 + eps2"})


def theorem_6(shelf: Shelf) -> Derivation:
    printed = substitute(shelf.printed, {"eps": shelf.definition("thm6", "eps")})
    return shelf.reached(union_bound(_tuples(shelf), _spaces(shelf)), printed=printed)


def theorem_7(shelf: Shelf) -> Derivation:
    halves = {"eps1": "eps/2", "eps2": "eps/2"}
    tuples = specialise(shelf.cite("thm6", "(34)"), halves)
    for id in ("eq75", "eq76"):
        tuples = bound_term(tuples, substitute(shelf.cite(id), {"eps": "eps/2"}))
    spaces = bound_term(specialise(shelf.cite("thm6", "(35)"), halves), shelf.cite("eq76"))
    constants = {name: shelf.definition("thm7", name) for name in ("kappa", "kappa_prime")}
    return shelf.reached(
        take_logs(union_bound(tuples, spaces)),
        "The paper prints neither the split of eps nor the values of kappa and kappa_prime. "
        "(73) and (74) enter through the first steps of (75) and (76).",
        printed=substitute(shelf.printed, constants),
    )


def theorem_8(shelf: Shelf) -> Derivation:
    bound = expand_logs(shelf.cite("thm2"))
    capacities = [
        p for line in bound.required for p in tree.walk(line) if p.args and tree.name_of(p)
    ]
    for radius in dict.fromkeys(capacity.args[0] for capacity in capacities):
        bound = bound_term(bound, substitute(shelf.cite("thm7"), {"eps": radius}))
    printed = shelf.printed
    identity = tree.equal(tree.Variable("W"), shelf.definition("thm7", "W"))
    found = shelf.reached(bound, printed=replace(printed, assumed=(*printed.assumed, identity)))
    orders = [_is_of_order(bound, order) for order in shelf.target.orders]
    return replace(found, comparison=(*found.comparison, *orders))


def _is_of_order(bound: Bound, order: Condition) -> Check:
    """The requirement is at most a constant times the order, in the order's own variables."""
    right = only(tuple(f.rhs for f in bound.required if f.lhs == order.tree.args[0]))
    chosen = [name for name in tree.variables(right) if name not in _HIDDEN_BY_THE_O]
    orders = Orders(Setting(bound.variables), chosen, right)
    printed = orders.leading(order.right)
    is_within = all(orders.is_dominated(term, printed) for term in orders.leading(right))
    hidden = series(map(tree.Variable, _HIDDEN_BY_THE_O))
    purpose = say(
        "{}, for {} and a K that depends only on {}", order.label, series(orders.regime), hidden
    )
    claim = right <= tree.Variable("K") * order.right
    return Check(claim, purpose, "proved" if is_within else "unproved")


SCRIPTS: dict[str, Script] = {
    "lem5": lemma_5,
    "thm6": theorem_6,
    "thm7": theorem_7,
    "thm8": theorem_8,
}
