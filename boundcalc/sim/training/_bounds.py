"""What the theorems say about the network that was trained. The catalog holds the formulas.

The catalog is imported on use, so that training alone, as on a worker, does not load SymPy.
"""

from typing import Any, NamedTuple

from boundcalc.sim.training._checks import real
from boundcalc.sim.training._study import Study


class Theory(NamedTuple):
    """At one n: the gain that Baxter 1996 predicts, and the least m that Theorem 4 accepts.

    Theorem 4 is about one shared network, so unshared networks have no `examples`.
    """

    gain: float
    examples: int | None
    errata: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"predicted_gain": self.gain, "thm4": self.examples and str(self.examples)}


def check_accuracy(eps: object, delta: object, B: object) -> tuple[float, float, float | None]:
    return real("eps", eps, 1), real("delta", delta, 1), None if B is None else real("B", B, 1e50)


def theory(study: Study, n: int, eps: float, delta: float, B: float) -> Theory:
    from boundcalc._formula.old import parse, substitute
    from boundcalc._model.binding import bind
    from boundcalc._numeric import evaluate
    from boundcalc.theorems import CATALOG

    def bound(result: str, wrapped: str = "x", **values: float | str) -> tuple[Any, Any]:
        given = {"d": study.d, "l": study.recipe.l, "k": study.recipe.k, **values}
        binding = bind(CATALOG[result], given, CATALOG.family("sigmoid"), bounds_only=True)
        formula = substitute(parse(wrapped), {"x": binding.parts.conditions[0].bound})
        return evaluate(formula, binding.numbers), binding.expansion.errata

    def gain(tasks: int) -> float:
        return float(bound("baxter1996.gain", n=tasks, W_O="k + 1", W_R="W")[0])

    # The measured gain is against the least n of the grid, which need not be 1.
    predicted = gain(n) / gain(study.n[0])
    if study.control == "unshared":
        return Theory(predicted, None, ())
    examples, errata = bound("thm4", "ceil(x)", n=n, eps=eps, delta=delta, B=B)
    return Theory(predicted, examples, tuple(f"Erratum {it.id}: {it.summary}." for it in errata))
