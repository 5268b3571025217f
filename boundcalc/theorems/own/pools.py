"""Uniform bounds from a pool of c samples, of which the one in hand is a random part.

Extend task i's sample to a pool of M = cm draws, and call the added draws the ghost. Write
r(m) = ((c - 1)m - 1)/c, and V for the sum over the tasks of 1/(n^2 r(m_i)).

The gap. Given the sample, the ghost's error has mean er. So by Jensen's inequality
E exp(s sup(er - emp)) <= E sup exp(s (ghost - emp)). Fix the pools, bound the supremum by the sum
over the loss arrays, and shuffle each pool. In one task let Y_j be the mean loss that is left after
j draws. It is a martingale whose step j has range 1/(M - j), and ghost - emp = c (Y_m - Y_0)
(Serfling 1974). As c^2 sum_{j <= m} 1/(M - j)^2 <= 1/r(m), Hoeffding's lemma gives

    (*)  E exp(s sup(er - emp)) <= arrays * exp(s^2 V/8).

Markov's inequality at s = 4 eps/V ends the proof.

The relative form. Let Z be the supremum of nm kl(emp, (emp + (c - 1) er)/c) over the tuples with
emp < er, and Z' the same with the ghost for er, which makes the second argument the pool's mean p.
For one array, Maclaurin's inequality within each task and AM-GM across them give
E exp(-s nm emp) <= (1 - p + p exp(-s))^(nm). So Pr{Z' >= t} <= arrays * exp(-t). By convexity
Z <= E[Z' | sample], so Pr{Z >= t} <= E max(Z' - t + 1, 0) <= arrays * exp(1 - t). Last, that kl
falls as emp rises, since c p (1 - p) >= u (1 - u) for u from emp to p.

Excess error. For a fixed g, er(h) - er(g) <= (er - emp)(h) + (emp - er)(g). Spend half of delta on
the gap, and half on Hoeffding's inequality for g. Let er(g) fall to the optimum.

New tasks. Take a task with its sample as one example, whose loss under a space is the least
training error. A pool of cn of them has cnm points, so the gap for one task of size n gives the
first root. By Jensen's inequality on (*), the second bounds E sup(er - emp) within one task.

Sigmoid networks. Round each hidden output, and each later weight, to the middle of one of G equal
cells. No loss moves by more than (2KB/G)(k + 1 + KBk(3l/2 + 1)). As sigma is monotone and
continuous, a rounded hidden unit is a threshold unit on Gt points with d + 1 inputs. Apply the
bounds above to the rounded class, and pay for the rounding on each of er and emp.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Definition, Family, Statement, Variable
from boundcalc.theorems.baxter2000.capacity import (
    MONOTONE_NETWORK,
    NETWORK_CONSTANTS,
    SMOOTH_NETWORK,
)
from boundcalc.theorems.baxter2000.paper import PERMISSIBLE, UNIT_LOSS
from boundcalc.theorems.families import SIGMOID
from boundcalc.theorems.notation import EPS_AT_MOST_ONE, with_confidence
from boundcalc.theorems.own.counts import cover
from boundcalc.theorems.own.source import own, proof_in

_MOST_DISTINCT_SIZES = 100
_COUNTS = ("logArrays", "logShared", "logHead")
_POOL = Variable("c", "samples in a pool, chosen before the data are seen", "[2, inf)", whole=True)
SQUARED_LOSS = (*MONOTONE_NETWORK, "the labels lie in [0, 1]")
_FOR_ALL_TUPLES = "for all n hypotheses that share a space"


def _effective(size: str) -> str:
    """c r(m). The size stands once, so that its range over an interval is exact."""
    return f"((c - 1)*{size} - 1)"


def _gap(count: str, failure: str = "1/delta") -> str:
    return f"sqrt(c*({count} + log({failure}))/(2*n*{_effective('m')}))"


def _new_task(groups: str, head: str) -> str:
    of_tasks = f"sqrt(c*({groups} + log(1/delta))/(2*{_effective('n')}))"
    return f"{of_tasks} + sqrt(c*{head}/(2*{_effective('m')}))"


def _pooled(
    id: str,
    name: str,
    title: str,
    *remarks: str,
    notation: Sequence[Variable] = (),
    definitions: Sequence[Definition] = (Definition("logArrays", "logPi(n, m)"),),
    **parts: Any,
) -> Statement:
    shared = {"hypotheses": [UNIT_LOSS, PERMISSIBLE], "assumes": ["(c - 1)*m > 1"]}
    return own(
        id,
        name,
        title,
        [*remarks, proof_in(__name__)],
        notation=[_POOL, *notation],
        definitions=[Definition("c", "16"), *definitions],
        **shared | parts,
    )


_ON_THE_GAP: dict[str, Any] = {
    "sense": with_confidence(_FOR_ALL_TUPLES),
    "concludes": ["er_P <= emp_z + eps"],
}
_ON_NEW_TASKS: dict[str, Any] = {
    "assumes": ["(c - 1)*m > 1", "(c - 1)*n > 1"],
    "sense": with_confidence("for every space in the family"),
    "concludes": ["er_Q <= emp_z + eps"],
}
_NOT_MONOTONE = "The first root grows with m, so too many examples for a given n can fail too."

GAP = _pooled(
    "own.gap",
    "Gap bound",
    "Examples per task, for n fixed tasks, by counting on pools",
    "It is one-sided. For both sides, halve delta.",
    requires=[f"eps >= {_gap('logArrays(n, c*m)')}"],
    **_ON_THE_GAP,
)

RELATIVE = _pooled(
    "own.relative",
    "Relative bound",
    "Examples per task for a true error, given a small sample error",
    notation=[
        Variable("q", "error on the sample", "[0, 1)"),
        Variable("eps", "bound on the true error", EPS_AT_MOST_ONE.range, vacuous_from=1),
    ],
    assumes=["eps > q"],
    requires=["n*m*kl(q, (q + (c - 1)*eps)/c) >= logArrays(n, c*m) + 1 + log(1/delta)"],
    sense=with_confidence(f"{_FOR_ALL_TUPLES} and have a sample error of at most q"),
    concludes=["er_P <= eps"],
)

EXCESS = _pooled(
    "own.excess",
    "Excess bound",
    "Examples per task, to come near the best in the family",
    "If the minimum is missed, add what it is missed by to eps.",
    requires=[f"eps >= {_gap('logArrays(n, c*m)', '2/delta')} + sqrt(log(2/delta)/(2*n*m))"],
    sense=with_confidence("for the tuple with the least sample error"),
    concludes=["er_P <= opt_P + eps"],
    follows_from=["own.gap"],
)

NEW_TASK = _pooled(
    "own.new_task",
    "New-task bound",
    "Tasks and examples, for the best head on a new task",
    _NOT_MONOTONE,
    requires=[f"eps >= {_new_task('logGroups(c*n*m)', 'logHead(c*m)')}"],
    **_ON_NEW_TASKS,
    follows_from=["own.gap"],
)


def _rounded(step: str) -> dict[str, Any]:
    return {
        "notation": [
            *NETWORK_CONSTANTS,
            Variable("step", "most that rounding moves a loss, chosen before the data are seen"),
            Variable("G", "cells that make the rounding so fine", whole=True),
            Variable("logF", "log of the rounded feature maps on the pools", latex=r"\log \Phi"),
        ],
        "definitions": [
            *SMOOTH_NETWORK,
            Definition("step", step),
            Definition("G", "ceil(2*K*B*(k + 1 + K*B*k*(3*l/2 + 1))/step)"),
            Definition("logF", f"l*log({cover('d + 1', 'G*c*n*m')}) + k*(l + 1)*log(G)"),
        ],
        "hypotheses": SQUARED_LOSS,
        "family": SIGMOID,
    }


SIGMOID_GAP = _pooled(
    "own.gap.sigmoid",
    "Sigmoid gap bound",
    "Examples per task for a sigmoid network, with squared loss",
    requires=[f"eps >= {_gap('logF + n*(k + 1)*log(G)')} + 2*step"],
    **_rounded("eps/64"),
    **_ON_THE_GAP,
    follows_from=["own.gap"],
)

SIGMOID_NEW_TASK = _pooled(
    "own.new_task.sigmoid",
    "Sigmoid new-task bound",
    "Tasks and examples for a sigmoid network's features, with squared loss",
    _NOT_MONOTONE,
    requires=[f"eps >= {_new_task('logF', '(k + 1)*log(G)')} + 4*step"],
    **_rounded("eps/128"),
    **_ON_NEW_TASKS,
    follows_from=["own.new_task"],
)

STATEMENTS = (GAP, RELATIVE, EXCESS, NEW_TASK, SIGMOID_GAP, SIGMOID_NEW_TASK)


@lru_cache(maxsize=32)
def gap_for_sizes(sizes: tuple[int, ...], family: Family | None) -> Statement:
    """The gap bound for tasks of these sizes, which weigh the same. It has no n and no m."""
    return _for_sizes(GAP, sizes, _gap_for(sizes, family, "1/delta"))


@lru_cache(maxsize=32)
def excess_for_sizes(sizes: tuple[int, ...], family: Family | None) -> Statement:
    spread = " + ".join(f"{tasks}/{low}" for (low, _), tasks in brackets(sizes).items())
    hoeffding = f"sqrt(({spread})*log(2/delta)/2)/n"
    return _for_sizes(EXCESS, sizes, f"{_gap_for(sizes, family, '2/delta')} + {hoeffding}")


def _gap_for(sizes: Sequence[int], family: Family | None, failure: str) -> str:
    groups = brackets(sizes)
    variance = " + ".join(f"{tasks}/{_effective(str(low))}" for (low, _), tasks in groups.items())
    if family and any(definition.name == "logHead" for definition in family.definitions):
        heads = " + ".join(f"{tasks}*logHead(c*{high})" for (_, high), tasks in groups.items())
        count = f"logShared(c*{sum(sizes)}) + {heads}"
    else:
        count = f"logArrays(n, c*{max(sizes)})"
    return f"sqrt(c*({variance})*({count} + log({failure}))/2)/n"


def _for_sizes(statement: Statement, sizes: Sequence[int], radius: str) -> Statement:
    return statement.changed(
        assumes=[f"(c - 1)*{min(sizes)} > 1", f"n == {len(sizes)}"],
        requires=[tree.Variable("eps") >= read(radius, _COUNTS)],
        definitions=[*statement.definitions, Definition("n", len(sizes))],
    )


def brackets(sizes: Sequence[int]) -> Counter[tuple[int, int]]:
    """The sizes from below and above, to as many leading bits as leave few distinct ones."""
    bits = max(sizes).bit_length()
    while True:
        cells = [1 << max(size.bit_length() - bits, 0) for size in sizes]
        found = Counter((m - m % cell, m | cell - 1) for m, cell in zip(sizes, cells, strict=True))
        if len(found) <= _MOST_DISTINCT_SIZES or bits == 1:
            return found
        bits -= 1
