"""From Lemmas 20 to 24, through Theorem 18, to Theorems 2 to 4 and Corollary 27."""

from boundcalc._derive.algebra import replaced
from boundcalc._derive.bound import Bound
from boundcalc._derive.combining import bound_term, union_bound
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.implication import argue, discharge, weaken
from boundcalc._derive.optimising import optimise
from boundcalc._derive.rearranging import at_confidence, sample_size
from boundcalc._derive.sentences import say
from boundcalc._derive.shelf import Script, Shelf, only
from boundcalc._derive.substitution import specialise, substitute
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Applied
from boundcalc._prove.algebra import same
from boundcalc.errors import InputError
from boundcalc.theorems.notation import relative_gap

_COMPARED = {
    "Pr_sample": ("emp_z", "er_P"),
    "Pr_examples": ("emp_z", "emp_P"),
    "Pr_tasks": ("emp_P", "er_Q"),
    "Pr_total": ("emp_z", "er_Q"),
}
_HALVED = {"alpha": "alpha/2", "delta": "delta/2"}


def _meaning(name: str) -> str:
    chance, gap = Applied(name, tree.Variable("t")), read(relative_gap(*_COMPARED[name]))
    return say(
        "{} is by definition the chance that {} exceeds t anywhere in the class.", chance, gap
    )


def _as_chance(shelf: Shelf, bound: Bound, name: str) -> Bound:
    """From 'd_nu <= t with probability 1 - p' to 'Pr(t) <= p'."""
    line = only(bound.concluded)
    is_the_event = line.op[0] == "<" and same(line.lhs, read(relative_gap(*_COMPARED[name])))
    if not is_the_event or bound.probability is None:
        raise InputError(f"{to_text(line)} is not the event that {name} is about.")
    tail = Applied(name, line.rhs) <= 1 - bound.probability
    declare, title = [shelf.cite("lem23").variables[name]], "Write it as a chance"
    return argue(bound, _meaning(name), concludes=tail, chance=1, declare=declare, title=title)


def _as_event(bound: Bound, name: str) -> Bound:
    line = only(bound.concluded)
    if tree.name_of(line.lhs) != name or line.op[0] != "<":
        raise InputError(f"{to_text(line)} is no upper bound on {name}.")
    event = read(relative_gap(*_COMPARED[name])) <= line.lhs.args[0]
    chance = 1 - line.rhs
    return argue(
        bound, _meaning(name), concludes=event, chance=chance, title="Write it as an event"
    )


def theorem_18(shelf: Shelf) -> Derivation:
    ghost = substitute(
        shelf.cite("lem20"),
        {"Pr_ghost": "Pr_swap(t)"},
        because="Swaps leave the law of the double sample unchanged. So Pr_ghost is the mean of "
        "Pr_swap over samples, and is at most its value at the worst one.",
    )
    cover = shelf.cite("lem21")
    radius = only(cover.assumed)
    cover = substitute(
        cover,
        {"Pr_cover": "C_n(radius)*Pr_single(t)"},
        because="A least cover of the sample has at most C_n(radius) centres, and each adds at "
        "most the largest Pr_single to the sum.",
    )
    cover = specialise(cover, {"radius": radius.rhs})
    chain = bound_term(bound_term(ghost, cover), shelf.cite("lem22"))
    return shelf.reached(at_confidence(_as_event(chain, "Pr_sample")))


def corollary_19(shelf: Shelf) -> Derivation:
    return shelf.reached(sample_size(shelf.cite("thm18"), "m"))


def lemma_25(shelf: Shelf) -> Derivation:
    tuples = _as_chance(shelf, substitute(shelf.cite("cor19"), _HALVED), "Pr_sample")
    spaces = substitute(shelf.cite("lem24"), {"alpha": _HALVED["alpha"]})
    return shelf.reached(_as_event(bound_term(spaces, tuples), "Pr_examples"))


def equation_66(shelf: Shelf) -> Derivation:
    on_tasks = substitute(
        shelf.cite("cor19"),
        {"n": 1, "m": "n", "C_n": "C_star(r)", "emp_z": "emp_P", "er_P": "er_Q"},
        because="The n tasks are one sample from Q, and the spaces' best errors are a class of "
        "losses on it. With one row the metrics (17) and (17') agree.",
    )
    return shelf.reached(substitute(on_tasks, _HALVED))


def lemma_23(shelf: Shelf) -> Derivation:
    halves = []
    for line in shelf.printed.required:
        name = tree.name_of(line.lhs)
        if name not in _COMPARED:
            raise InputError(f"{to_text(line)} bounds no chance that the lemma is about.")
        halves.append(_as_event(Bound(shelf.printed.variables, (), (line,), (line,)), name))
    both = union_bound(*halves)
    triangle = substitute(shelf.cite("lem17.triangle"), {"x": "emp_z", "y": "emp_P", "z": "er_Q"})
    return shelf.reached(_as_chance(shelf, bound_term(triangle, both), "Pr_total"))


def theorem_26(shelf: Shelf) -> Derivation:
    joined = bound_term(shelf.cite("lem23"), _as_chance(shelf, shelf.cite("eq66"), "Pr_tasks"))
    joined = bound_term(joined, _as_chance(shelf, shelf.cite("lem25"), "Pr_examples"))
    return shelf.reached(_as_event(joined, "Pr_total"))


def absolute(shelf: Shelf, relative: Bound, true_error: str) -> Bound:
    """From d_nu <= alpha to a plain difference of at most eps, at the best nu."""
    values = {"u": "emp_z", "v": true_error, "r": "0", "s": "0", "t": "0"}
    bound = bound_term(relative, substitute(shelf.cite("lem17", "(3), lower"), values))
    difference = read(f"abs(emp_z - {true_error})")
    alpha = replaced(only(bound.concluded).lhs, difference, tree.Variable("eps"))
    bound = substitute(bound, {"alpha": alpha}, where="eps <= 1")
    rate = tree.substitute(read("alpha^2*nu"), {"alpha": alpha})
    bound = optimise(bound, "nu", maximise=rate)
    bound = weaken(bound, concludes=f"{true_error} <= emp_z + eps", title="Keep one side")
    return discharge(bound, "eps <= 1")


def theorem_2(shelf: Shelf) -> Derivation:
    return shelf.reached(absolute(shelf, shelf.cite("thm26"), "er_Q"))


def theorem_4(shelf: Shelf) -> Derivation:
    return shelf.reached(absolute(shelf, shelf.cite("cor19"), "er_P"))


def theorem_3(shelf: Shelf) -> Derivation:
    one_task = substitute(
        shelf.cite("thm4"),
        {"n": 1, "C_n": "C(r)"},
        because="With one task and one space, the tuples are the space's hypotheses, and the "
        "metrics (17) and (17') agree.",
    )
    return shelf.reached(one_task)


def corollary_27(shelf: Shelf) -> Derivation:
    bound = shelf.cite("thm26")
    line = only(bound.concluded)
    bound = argue(
        bound,
        "The proof of Lemma 20 also covers the event d_nu >= alpha, so the same bound holds with "
        "a strict inequality (erratum E11). Print does not say so.",
        concludes=line.lhs < line.rhs,
        title="Make the conclusion strict",
    )
    bound = substitute(bound, {"nu": "(1 - alpha)*eps/alpha"})
    return shelf.reached(bound)


SCRIPTS: dict[str, Script] = {
    "thm18": theorem_18,
    "cor19": corollary_19,
    "lem23": lemma_23,
    "lem25": lemma_25,
    "eq66": equation_66,
    "thm26": theorem_26,
    "thm2": theorem_2,
    "thm4": theorem_4,
    "thm3": theorem_3,
    "cor27": corollary_27,
}
