"""From Lemma 30, through (78) to (85), to Theorem 14."""

from dataclasses import replace
from functools import partial

from boundcalc._derive.bound import Bound, chance_of
from boundcalc._derive.combining import either, union_bound
from boundcalc._derive.constants import paired
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.implication import argue, discharge, weaken
from boundcalc._derive.optimising import optimise
from boundcalc._derive.rearranging import sample_size
from boundcalc._derive.shelf import Script, Shelf, only
from boundcalc._derive.substitution import specialise, substitute
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula
from boundcalc._prove.tidy import tidy

_proposed = partial(tidy, widen=True)
_SLACK = 7
"""The paper's k, the largest whole number for which 1/(9k) is at least 1/64."""


def equation_78(shelf: Shelf) -> Derivation:
    coin = shelf.cite("lem30")
    line = only(coin.concluded)

    def error(tosses: str) -> Formula:
        """At a number of tosses in units that make the exponent plain."""
        return _proposed(tree.substitute(line.rhs, {"m": read(f"({tosses})*(1 - beta^2)/beta^2")}))

    bound = argue(
        coin,
        "Each entry is a coin, tossed m/d_H times on average. The bound on its error is convex in "
        "the number of tosses, so Jensen's inequality puts that average in its place.",
        assumes=[*coin.assumed, "d_H >= 1"],
        concludes=tree.substitute(line, {"error": tree.Variable("mean_Err"), "m": read("m/d_H")}),
        provided=2 * error("(s + t)/2") <= error("s") + error("t"),
        declare=[shelf.printed.variables["mean_Err"]],
        title="Average over the entries",
    )
    return shelf.reached(bound)


def equation_80(shelf: Shelf) -> Derivation:
    mean, excess = shelf.cite("eq78"), shelf.cite("eq77", "(77)")
    identity = tree.equal(tree.Variable("alpha"), only(mean.concluded).rhs)
    often = argue(
        mean,
        "Call the right side alpha. Err is at most 1, so by Markov's inequality for 1 - Err it "
        "exceeds gamma alpha with probability above (alpha - gamma alpha)/(1 - gamma alpha).",
        assumes=[*mean.assumed, identity],
        concludes="Err > gamma*alpha",
        chance="(1 - gamma)*alpha",
        provided="(alpha - gamma*alpha)/(1 - gamma*alpha) >= (1 - gamma)*alpha",
        declare=[shelf.printed.variables["gamma"], excess.variables["Err"]],
        title="From the mean to a probability",
    )
    both = union_bound(often, excess)
    return shelf.reached(weaken(both, concludes="er_P > opt_P + gamma*alpha*beta"))


def equation_82(shelf: Shelf) -> Derivation:
    beta = "eps/delta*(1 - gamma)/gamma"
    bound = specialise(shelf.cite("eq80"), where=[f"beta == {beta}", "4*delta < 1 - gamma"])
    bound = discharge(bound, bound.required[1:])
    alpha = only(tuple(line.rhs for line in bound.assumed if line.lhs == tree.Variable("alpha")))
    bound = sample_size(substitute(bound, {"alpha": alpha}), "m")
    return shelf.reached(substitute(bound, {"beta": beta}, where=f"{beta} < 1"))


def equation_83(shelf: Shelf) -> Derivation:
    target = shelf.printed
    bound = substitute(
        shelf.cite("eq82"),
        {"gamma": "1 - a*delta"},
        where=["k > 2", "eps <= 1/(k*a)", "delta <= 1/(k*a)"],
        declare=[target.variables["a"], target.variables["k"]],
    )
    line = only(bound.required)
    largest = dict.fromkeys(["eps", "delta"], read("1/(k*a)"))
    worst = tree.substitute(_proposed(tree.mul(line.rhs, read("eps^2"))), largest)
    smaller = tree.rebuild(line, [line.lhs, _proposed(tree.div(worst, read("eps^2")))])
    bound = weaken(bound, requires=smaller, title="Take eps and delta at their largest")
    remark = "The outcome has a factor 1/eps^2 that print omits, and that (84) needs (erratum E4)."
    return shelf.reached(bound, *([] if shelf.repaired else [remark]))


def _by_dimension(shelf: Shelf) -> Bound:
    """(84) before its constants are rounded."""
    return optimise(replace(shelf, repaired=True).cite("eq83"), "a")


def equation_84(shelf: Shelf) -> Derivation:
    remark = "It starts from (83) with the factor 1/eps^2 that print omits (erratum E4)."
    return shelf.reached(_by_dimension(shelf), remark)


def equation_85(shelf: Shelf) -> Derivation:
    coin = substitute(shelf.cite("lem30"), {"m": "n*m"})
    bound = argue(
        coin,
        "Give all n tasks one point and one coin, and guess the coin by the majority of the "
        "learner's n labels. A wrong guess makes at least half of the tasks wrong, each at a cost "
        "of beta. Print takes them all to be wrong, but a learner may mix its labels (erratum E4).",
        concludes="er_P >= opt_P + beta/2",
        chance=only(coin.concluded).rhs,
        title="Reduce learning to guessing a coin",
    )
    bound = specialise(bound, where="delta < 1/4")
    likely = tree.Variable("delta") <= chance_of(bound)
    bound = sample_size(weaken(bound, requires=likely, chance="delta", title="Ask for delta"), "m")
    if not shelf.repaired:
        return shelf.reached(substitute(bound, {"beta": "eps"}, where="eps < 1"))
    line = only(bound.required)
    bound = argue(
        bound,
        "A strict requirement still holds at a slightly larger beta, where the excess is larger.",
        requires=line.lhs < line.rhs,
        concludes="er_P > opt_P + beta/2",
        title="Make the conclusion strict",
    )
    return shelf.reached(substitute(bound, {"beta": "2*eps"}, where="eps < 1/2"))


def _joined(shelf: Shelf, by_dimension: Bound) -> Bound:
    first = specialise(by_dimension, {"k": _SLACK})
    bound = either(first, shelf.cite("eq85"))
    line = only(bound.required)
    front = read("1/eps^2")
    entries = [tree.div(entry, front) for entry in line.rhs.args]
    if shelf.repaired:
        inside, title = tree.call("max", *entries), "Put 1/eps^2 in front"
    else:
        inside, title = (
            tree.add(*(tree.mul(tree.HALF, e) for e in entries)),
            "A max is at least the mean",
        )
    smaller = tree.rebuild(line, [line.lhs, tree.mul(front, _proposed(inside))])
    return weaken(bound, requires=smaller, title=title)


def theorem_14(shelf: Shelf) -> Derivation:
    remark = "The mean halves both terms, but print halves only the first (erratum E4)."
    found = shelf.reached(_joined(shelf, shelf.cite("eq84")), *([] if shelf.repaired else [remark]))
    unrounded = _joined(shelf, _by_dimension(shelf))
    place = "the bound on m, with (84) unrounded"
    pairs = paired(only(shelf.printed.required), only(unrounded.required), place)
    known = [constant.ours for constant in found.constants]
    sharper = [c for c, _ in pairs if c.ours not in known and unrounded.status == "proved"]
    return replace(found, constants=(*found.constants, *sharper))


SCRIPTS: dict[str, Script] = {
    "eq78": equation_78,
    "eq80": equation_80,
    "eq82": equation_82,
    "eq83": equation_83,
    "eq84": equation_84,
    "eq85": equation_85,
    "thm14": theorem_14,
}
