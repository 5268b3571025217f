"""Boolean families and threshold networks: Lemma 11 to Corollary 13, and Theorems 15 and 16."""

from boundcalc._derive.algebra import coefficient, is_constant, split
from boundcalc._derive.bound import Bound, setting
from boundcalc._derive.combining import bound_term
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.implication import argue, discharge, inequality, weaken
from boundcalc._derive.logarithms import expand_logs, take_logs
from boundcalc._derive.rearranging import linearise, sample_size
from boundcalc._derive.sentences import say
from boundcalc._derive.shelf import Script, Shelf, only
from boundcalc._derive.substitution import specialise, substitute
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Variable
from boundcalc.errors import InputError
from boundcalc.theorems.baxter2000.derivations.deviations import absolute
from boundcalc.theorems.notation import NOT_NEGATIVE

_JOINT_DIMENSION = Variable("D", "VC dimension on n copies of X", NOT_NEGATIVE, whole=True)
_MOST_POINTS_SHATTERED = "(2*n - 1)*d_H + n - 1"
_ONE_CLASS = (
    "A tuple is one hypothesis on n copies of X, and a matrix is nm points there. "
    "Call the VC dimension of that class D."
)
_BLOCKS = (
    "Cut each row of a shattered set into blocks of d_H + 1 points. Any n blocks would form a "
    "shattered matrix, so there are at most n - 1, and at most d_H points of each row are left. "
    "Some families attain this (erratum E2)."
)


def lemma_11(shelf: Shelf) -> Derivation:
    sauer = shelf.cite("lem9", "sum" if shelf.repaired else "power")
    values = {"m": "n*m", "d": "D", "Pi_H": "Pi(n, m)"}
    known = ["d_H >= 1", "D >= n*d_H"]
    bound = substitute(sauer, values, where=known, declare=[_JOINT_DIMENSION], because=_ONE_CLASS)
    if shelf.repaired:
        largest = tree.substitute(only(bound.concluded), {"D": read(_MOST_POINTS_SHATTERED)})
        because = f"{_BLOCKS} The sum grows with D, and bounds the patterns for every D and m."
        return shelf.reached(argue(bound, because, assumes=[], concludes=largest, title="Bound D"))
    bound = argue(
        bound,
        f"{_BLOCKS} Print takes D = n d_H, which needs more than is known.",
        assumes=[*bound.assumed, f"D <= {_MOST_POINTS_SHATTERED}"],
        provided="D <= n*d_H",
        title="Bound D",
    )
    return shelf.reached(substitute(bound, {"D": "n*d_H"}))


def theorem_12(shelf: Shelf) -> Derivation:
    bound = substitute(
        shelf.cite("thm18"),
        {"C_n": "Pi(n, 2*m)"},
        because="The proof of Theorem 18 covers the class on a double sample only. There a Boolean "
        "class has at most Pi(n, 2m) patterns, which cover it at every radius.",
    )
    floors = [tree.rebuild(line, [read("n*m"), line.rhs]) for line in bound.assumed]
    bound = argue(
        bound,
        "On independent tasks the sample error averages nm terms, so the Chebyshev step of "
        "Lemma 20 needs its floor only for nm. Print drops the floor without a word (erratum E5).",
        assumes=floors,
        title="Lower the floor on m",
    )
    bound = absolute(shelf, bound, "er_P")
    return shelf.reached(discharge(bound, bound.assumed))


def _growth_as_a_power(shelf: Shelf, dimension: str) -> Bound:
    """Lemma 11 at 2m. The repaired sum is weakened to Sauer's power at n times `dimension`."""
    growth = shelf.cite("lem11")
    if not shelf.repaired:
        return substitute(growth, {"m": "2*m"}, where="d_H >= 1")
    line = only(growth.concluded)
    if line.rhs.op != "binomial_sum":
        raise InputError("the repaired Lemma 11 is no sum of binomials.")
    points, most = line.rhs.args
    larger = read(f"n*({dimension})")
    growth = argue(
        growth,
        "A sum of binomial coefficients grows with its upper limit.",
        concludes=line.lhs <= tree.call("binomial_sum", points, larger),
        provided=most <= larger,
        title="Lengthen the sum",
    )
    sauer = shelf.cite("lem9", "power")
    sauer = argue(
        sauer,
        "The sets of at most d points have VC dimension d, and this many patterns.",
        concludes=tree.substitute(only(sauer.concluded), {"Pi_H": read("binomial_sum(m, d)")}),
        title="Apply it to the largest class",
    )
    sauer = substitute(sauer, {"m": points, "d": larger})
    return substitute(bound_term(growth, sauer), {"m": "2*m"})


def _implicit(shelf: Shelf, tail: str, dimension: str) -> Bound:
    solved = sample_size(shelf.cite(tail), "m")
    return expand_logs(bound_term(solved, _growth_as_a_power(shelf, dimension)))


def equation_49(shelf: Shelf) -> Derivation:
    return shelf.reached(_implicit(shelf, "thm12", "2*d_H + 1"))


def corollary_13(shelf: Shelf) -> Derivation:
    factor, _ = split(shelf.definition("cor13.tool", "x"), is_constant)
    remarks = ["The factor of the tangent line is the one in the paper's tool."]
    if shelf.repaired:
        implicit = _implicit(shelf, "eq46prime", "3*max(d_H, 1)")
        remarks += ["The printed route would give 2 d_H + 1 for d_H, so this one starts at (46')."]
    else:
        implicit = specialise(shelf.cite("eq49"), where="d_H >= 1")
        remarks += ["The printed substitution for a omits the factor 2e/d_H and the term in delta."]
    explicit = _with_root_taken(linearise(implicit, "m", factor=factor))
    return shelf.reached(explicit, *remarks)


def _with_root_taken(bound: Bound) -> Bound:
    """Write log(c/eps^2) as 2 log(sqrt(c)/eps), and put the common factor in front."""
    line = only(bound.required)
    logs = [p for p in tree.walk(line) if p.op == "log"]
    accuracy, confidence = (
        only(tuple({p for p in logs if name in tree.variables(p)})) for name in ("eps", "delta")
    )
    eps, n, known = tree.Variable("eps"), tree.Variable("n"), setting(bound, without=line)
    front = known.tidy(coefficient(line.rhs, confidence) * n)
    root = tree.sqrt(known.tidy(accuracy.args[0] * eps**2))
    weight = known.tidy(2 * coefficient(line.rhs, accuracy) / front)
    rewritten = line.lhs >= front * (weight * tree.log(root / eps) + confidence / n)
    return weaken(bound, requires=rewritten, title="Take the square out of the logarithm")


_LAYERS = (("l", "d + 1", "n*m"), ("k", "l + 1", "n*m"), ("n", "k + 1", "m"))
"""For each layer: its units, the weights of one unit, and the points that it sees."""


def equation_51(shelf: Shelf) -> Derivation:
    sauer = shelf.cite("lem9", "power")
    powers, floors = [], []
    for units, weights, points in _LAYERS:
        at = {"m": read(points), "d": read(weights)}
        unit = tree.substitute(only(sauer.concluded).rhs, at)
        powers.append(tree.power(unit, read(units)))
        floors += [tree.substitute(line, at) for line in sauer.assumed]
    product = argue(
        sauer,
        "A threshold unit with p weights has VC dimension p. Once the layers below are fixed it "
        "sees fixed points, so the units' counts of patterns multiply.",
        assumes=floors,
        concludes=read("Pi(n, m)", ["Pi"]) <= tree.mul(*powers),
        title="Apply it to each unit",
    )
    bound = take_logs(product)
    # By convexity the sum of x log(emn/x) is largest when every x equals their weighted mean.
    tangent = inequality("log(e*m*n/x) <= log(e*m*n/mean) + mean/x - 1")
    for size in ("d + 1", "l + 1", "n*(k + 1)"):
        bound = bound_term(bound, substitute(tangent, {"x": size}))
    bound = substitute(bound, {"mean": "(l*(d + 1) + k*(l + 1) + n*(k + 1))/(l + k + 1)"})
    printed = substitute(take_logs(shelf.printed), {"W": shelf.definition("eq51", "W")})
    return shelf.reached(bound, "Both sides are compared in logarithms.", printed=printed)


def equation_52(shelf: Shelf) -> Derivation:
    growth = take_logs(shelf.cite("eq51"))
    unshattered = argue(
        Bound(growth.variables),
        say(
            "A matrix with fewer than {} patterns is not shattered, and nor is a longer one.",
            read("2^(n*m)"),
        ),
        requires="n*m*log(2) > log(Pi(n, m))",
        concludes="d_H < m",
        title="The dimension function, by its definition",
    )
    return shelf.reached(sample_size(bound_term(unshattered, growth), "m"))


def theorem_15(shelf: Shelf) -> Derivation:
    implicit = shelf.cite("eq52")
    bound = linearise(implicit, "m")
    bound = discharge(bound, [line for line in bound.assumed if "m" in tree.variables(line)])
    threshold = only(bound.required).rhs
    bound = specialise(bound, where=tree.equal(tree.Variable("m0"), threshold))
    bound = weaken(bound, requires="m > m0", title="Call the right side m0")
    bound = discharge(substitute(bound, {"m": "floor(m0) + 1"}), "floor(m0) + 1 > m0")
    bound = weaken(bound, concludes="d_H <= m0", title="Use that d_H is whole")
    remark = "The tangent line at the paper's factor 2 gives a smaller constant than its tool."
    return shelf.reached(substitute(bound, {"m0": threshold}), remark)


def theorem_16(shelf: Shelf) -> Derivation:
    whole = weaken(shelf.cite("thm16.bartlett"), concludes="d_upper >= W/2")
    bound = bound_term(shelf.cite("lem10", "mean"), whole)
    return shelf.reached(bound_term(bound, shelf.cite("thm16.output")))


SCRIPTS: dict[str, Script] = {
    "lem11": lemma_11,
    "thm12": theorem_12,
    "eq49": equation_49,
    "cor13": corollary_13,
    "eq51": equation_51,
    "eq52": equation_52,
    "thm15": theorem_15,
    "thm16": theorem_16,
}
