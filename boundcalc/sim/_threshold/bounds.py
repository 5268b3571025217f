"""The figures that measurements are set beside. Every formula comes from the catalog."""

from fractions import Fraction

from boundcalc._model import Statement
from boundcalc._model.binding import Given, bind
from boundcalc._numeric import Real, Rounding, evaluate
from boundcalc._solve import solve_statement
from boundcalc.errors import RangeError
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.theorems import CATALOG


def growth_bounds(
    network: ThresholdNetwork, n: int, m: int, d_H: int
) -> dict[str, Fraction | None]:
    """Upper bounds on the patterns of n x m points; None outside a bound's range."""
    d, l, k = network.d, network.l, network.k

    def sauer(points: int, inputs: int) -> int:
        # The sum holds at every size, unlike the power beside it. A unit's VC dimension is its
        # number of weights.
        (total,) = (c.bound for c in CATALOG["lem9"].conditions if c.label == "sum")
        return int(evaluate(total, {"m": points, "d": inputs + 1}))

    hidden = sauer(n * m, d)
    return {
        "sauer": Fraction(hidden),
        "sauer_network": Fraction(hidden**l * sauer(n * m, l) ** k * sauer(m, k) ** n),
        "lem11": _value(CATALOG["lem11"], "up", n=n, m=m, d_H=d_H),
        "lem11_repaired": _value(_repaired("lem11"), "up", n=n, m=m, d_H=d_H),
        "eq51": _value(CATALOG["eq51"], "up", n=n, m=m, d=d, l=l, k=k),
    }


def dimension_range(network: ThresholdNetwork, n: int) -> tuple[Fraction | None, Fraction | None]:
    """Theorems 16 and 15 on d_H(n); None for a network outside a theorem's conditions."""
    values = {"n": n, **vars(network)}
    return _value(CATALOG["thm16"], "down", **values), _value(CATALOG["thm15"], "up", **values)


def sufficient_examples(
    network: ThresholdNetwork | None, n: int, d_H: int, eps: Fraction, delta: Fraction
) -> dict[str, int | None]:
    """Theorem 12 and Corollary 13, for the network or else for all labellings of n x d_H points."""
    values = {"n": n, "eps": eps, "delta": delta}
    if network is not None:
        return {name: _examples(CATALOG[name], values, network) for name in ("thm12", "cor13")}
    return {
        # No sample has more patterns than the matrix has labellings.
        "thm12": _examples(CATALOG["thm12"], {**values, "logPi": f"n*{d_H}*log(2)"}),
        "cor13": _examples(CATALOG["cor13"], {**values, "d_H": d_H}),
    }


def insufficient_examples(
    n: int, d_H: int, eps: Fraction, delta: Fraction
) -> dict[str, int | None]:
    """The greatest m that Theorem 14 calls too few, as printed and repaired."""
    values = {"n": n, "d_H": d_H, "eps": eps, "delta": delta}
    return {
        "thm14": _examples(CATALOG["thm14"], values),
        "thm14_repaired": _examples(_repaired("thm14"), values),
    }


def guaranteed_accuracy(
    network: ThresholdNetwork, n: int, m: int, delta: Fraction
) -> Fraction | None:
    """The least eps that Theorem 12 gives the network."""
    return _solved(CATALOG["thm12"], "eps", {"n": n, "m": m, "delta": delta}, network)


def _repaired(name: str) -> Statement:
    return CATALOG[name].repaired or CATALOG[name]


def _value(statement: Statement, rounding: Rounding, **values: int) -> Fraction | None:
    try:
        binding = bind(statement, values, bounds_only=True)
    except RangeError:
        return None
    (condition,) = binding.parts.conditions
    return _fraction(evaluate(condition.bound, binding.numbers, rounding))


def _examples(
    statement: Statement, values: Given, network: ThresholdNetwork | None = None
) -> int | None:
    m = _solved(statement, "m", values, network)
    return None if m is None else int(m)


def _solved(
    statement: Statement, unknown: str, values: Given, network: ThresholdNetwork | None
) -> Fraction | None:
    """None where the values break a side condition, or nothing satisfies the statement."""
    family = CATALOG.family("threshold") if network else None
    sizes = vars(network) if network else {}
    try:
        answer = solve_statement(statement, [unknown], {**values, **sizes}, family).answer
    except RangeError:
        return None
    return None if answer is None else _fraction(answer[unknown])


def _fraction(value: int | Real) -> Fraction:
    return Fraction(value if isinstance(value, int) else str(value))
