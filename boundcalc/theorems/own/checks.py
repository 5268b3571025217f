"""The arithmetic of the written proofs, built from the statements that they prove."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from boundcalc._audit.comparisons import Joined
from boundcalc._audit.proofs import Argument, Claim, Steps, claim_in
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Catalog, Statement
from boundcalc.theorems.baxter2000.checks.growth import ON_NETWORKS
from boundcalc.theorems.baxter2000.checks.sampling import ON_TAILS
from boundcalc.theorems.baxter2000.paper import BOOLEAN, PERMISSIBLE, UNIT_LOSS
from boundcalc.theorems.baxter2000.threshold_networks import THRESHOLD_UNITS
from boundcalc.theorems.forms import ON_NOISE
from boundcalc.theorems.own.certificates import BY_A_RULE, CODED, PRIORS
from boundcalc.theorems.own.pools import SQUARED_LOSS
from boundcalc.theorems.own.second_sample import with_growth


def sharper_tail(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Chebyshev for the second sample, then Hoeffding for nm swaps, each of range at most 2."""
    count, some = tree.Variable("patterns"), "patterns >= 1"
    bound = tree.transform(
        statement.requires[0].right, lambda part: count if tree.name_of(part) == "Pi" else part
    )
    yield claim_in(statement, bound >= 1, some, "n*m*eps^2 < 2")
    yield claim_in(statement, "1/(4*n*m)/(eps/2)^2 <= 1/2", "n*m*eps^2 >= 2")
    yield claim_in(statement, bound >= read("2*patterns*exp(-2*(n*m*eps/2)^2/(4*n*m))"), some)


def layer_by_layer(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Sauer's lemma, within its range, for each unit: (how many, points seen, weights)."""
    sauer, factors = catalog["lem9"].taken("repaired"), []
    layers = ("l", "n*m", "d + 1"), ("k", "n*m", "l + 1"), ("n", "m", "k + 1")
    for units, points, weights in layers:
        sizes = {"m": read(points), "d": read(weights)}
        yield from (claim_in(statement, tree.substitute(side, sizes)) for side in sauer.assumed)
        factors.append(tree.substitute(sauer.concludes[0].right, sizes) ** read(units))
    stated, product = map(tree.expanded_log, (statement.concludes[0].right, tree.mul(*factors)))
    yield claim_in(statement, stated >= product)


def _argued(module: str, claims: Callable[[Statement, Catalog], Iterable[Claim]]) -> Argument:
    return Argument(f"boundcalc/theorems/own/{module}.py", claims)


def _on_pools(*enough: str, lemmas: Sequence[Sequence[str]] = ()) -> Argument:
    return _argued(
        "pools", Steps(lemmas, enough=enough, free=["c", "logArrays", "step", "G", "logF"])
    )


def _certificate(losses: str, cost: str, *needs: str) -> Plan:
    enough = ["p >= q", f"{losses}*kl(q, p) >= {cost} + log(1/delta)"]
    return Plan([_argued("certificates", Steps(enough=enough))], needs=[UNIT_LOSS, *needs])


def _radius(count: str, size: str, tasks: str = "1") -> str:
    """The eps at which Markov's inequality on (*) gives exp(-count) for each array."""
    return f"sqrt(({count})/(2*{tasks}*({size} - ({size} + 1)/c)))"


_ARRAYS = "logArrays(n, c*m)"
_HALF_EACH, _GROUPS = f"{_ARRAYS} + log(2/delta)", "logGroups(c*n*m) + log(1/delta)"
_VARIANCE = ["c^2*(1/(c*m - m - 1/2) - 1/(c*m - 1/2)) <= c/((c - 1)*m - 1)"]
_TELESCOPE = ["1/u^2 <= 1/(u - 1/2) - 1/(u + 1/2)", "u >= 1"]
_KL_FALLS = ["c*p*(1 - p) >= u*(1 - u)", "q <= u", "u <= p", "p <= (q + c - 1)/c"]
_HEAD = "(k + 1)*log(G)"
_ROUNDING = Steps(
    [["2*K*(k*B*K*(l*B/(2*G) + (l + 1)*B/G) + (k + 1)*B/G) <= step"]], free=["step", "K"]
)
_ROUNDED_COUNT = Steps(
    [["logF >= l*log(2*binomial_sum(G*c*n*m - 1, d + 1)) + k*(l + 1)*log(G)"]], free=["G", "c"]
)
_ROUNDED = (_argued("pools", _ROUNDING), _argued("pools", _ROUNDED_COUNT))
_CANTELLI = Steps(
    [["v/(v + t^2) < 1 - delta", "v > 0", "t > sqrt(v*delta/(1 - delta))"]],
    enough=[
        "1/sqrt(2*pi*(m/(row + floor(spare/n)) + 2)) - eps > sqrt(1/(4*n*m)*delta/(1 - delta))"
    ],
    free=["row", "spare"],
)
_UNION = Steps(enough=["log(spaces) + n*log(size) - 2*n*m*eps^2 <= log(delta)"])
_JOINED = "It is the tail bound, with the growth bound and its range put in at (n, 2m)."
_ANY_CLASS = (UNIT_LOSS, PERMISSIBLE)

PLANS = {
    "own.gap": Plan(
        [
            _on_pools(
                f"eps >= {_radius(f'{_ARRAYS} + log(1/delta)', 'm', 'n')}",
                lemmas=[_TELESCOPE, _VARIANCE],
            ),
            ON_NOISE,
        ],
        needs=_ANY_CLASS,
    ),
    "own.relative": Plan(
        [
            _on_pools(
                "eps > q",
                f"{_ARRAYS} + 1 - n*m*kl(q, (q + (c - 1)*eps)/c) <= log(delta)",
                lemmas=[_KL_FALLS],
            )
        ],
        needs=_ANY_CLASS,
    ),
    "own.excess": Plan(
        [_on_pools(f"eps - sqrt(log(2/delta)/(2*n*m)) >= {_radius(_HALF_EACH, 'm', 'n')}")],
        needs=_ANY_CLASS,
    ),
    "own.new_task": Plan(
        [_on_pools(f"eps >= {_radius(_GROUPS, 'n')} + {_radius('logHead(c*m)', 'm')}")],
        needs=_ANY_CLASS,
    ),
    "own.gap.sigmoid": Plan(
        [
            _on_pools(f"eps - 2*step >= {_radius(f'logF + n*{_HEAD} + log(1/delta)', 'm', 'n')}"),
            *_ROUNDED,
        ],
        needs=SQUARED_LOSS,
    ),
    "own.new_task.sigmoid": Plan(
        [
            _on_pools(
                f"eps - 2*step >= {_radius('logF + log(1/delta)', 'n')} + {_radius(_HEAD, 'm')}"
            ),
            *_ROUNDED,
        ],
        needs=SQUARED_LOSS,
    ),
    "own.too_few": Plan([_argued("shattering", _CANTELLI)], needs=[BOOLEAN]),
    "own.tested_rule": _certificate("n", "y_0*log(2)", CODED, BY_A_RULE),
    "own.occam": _certificate("n*m", "(y_0 + n*y)*log(2)", CODED),
    "own.pac_bayes": _certificate("n*m", "KL0 + n*KL_mean + log(2*sqrt(n*m))", *PRIORS),
    "eq46prime": Plan(
        [_argued("second_sample", sharper_tail), ON_TAILS], needs=[BOOLEAN, PERMISSIBLE]
    ),
    "growth.layers": Plan(
        [_argued("second_sample", layer_by_layer), ON_NETWORKS], needs=[THRESHOLD_UNITS]
    ),
    "eq46prime.layers": Plan(
        [Joined(with_growth, ("eq46prime", "growth.layers"), _JOINED)],
        needs=[BOOLEAN, PERMISSIBLE, THRESHOLD_UNITS],
    ),
    "finite.union": Plan(
        [_argued("second_sample", _UNION), ON_NOISE], needs=[UNIT_LOSS, "the family is finite"]
    ),
}
