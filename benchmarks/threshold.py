"""Exact counting against one linear program for each labelling, and at its largest stated sizes.

    python benchmarks/threshold.py

Times are CPU seconds on one thread. Needs SciPy. Exits with 1 if a target is missed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import itertools
import resource
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from grid import aligned
from scipy.optimize import linprog

from boundcalc.sim import ThresholdNetwork, separable_labellings

LEAST_SPEEDUP = 100
MOST_CUBE_SECONDS = 10
MOST_MEGABYTES = 1000
FUNCTIONS_ON_THE_5_CUBE = 94_572

T = TypeVar("T")


def timed(job: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    start = time.process_time()
    results = [job() for _ in range(repeats)]
    return results[0], (time.process_time() - start) / repeats


def by_linear_programs(points: np.ndarray) -> set[tuple[int, ...]]:
    rows = np.column_stack([points, np.ones(len(points))])
    cost, margins = np.zeros(rows.shape[1]), -np.ones(len(rows))
    return {
        signs
        for signs in itertools.product((-1, 1), repeat=len(rows))
        if linprog(cost, -np.array(signs)[:, None] * rows, margins, bounds=(None, None)).success
    }


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> int:
    rng = np.random.default_rng(0)
    points = rng.integers(-100, 101, size=(12, 3))
    ours, our_time = timed(lambda: separable_labellings(points), repeats=20)
    theirs, their_time = timed(lambda: by_linear_programs(points))
    speedup = their_time / our_time
    agree = {*map(tuple, ours.tolist())} == theirs

    vertices = list(itertools.product((0, 1), repeat=5))
    cube, cube_time = timed(lambda: separable_labellings(vertices))

    matrix = rng.integers(-1000, 1001, size=(3, 6, 3))
    count, count_time = timed(lambda: ThresholdNetwork(3, 2, 2).count_patterns(matrix))
    memory = peak_megabytes()

    met = [
        agree and speedup >= LEAST_SPEEDUP,
        len(cube) == FUNCTIONS_ON_THE_5_CUBE and cube_time <= MOST_CUBE_SECONDS,
        memory <= MOST_MEGABYTES,
    ]
    rows = [
        ("12 points in 3 dimensions", len(ours), our_time,
         f"{speedup:,.0f} times as fast as linprog ({their_time:.1f} s)"),
        ("the 5-cube", len(cube), cube_time, ""),
        ("(d,l,k,n,m) = (3,2,2,3,6)", count, count_time, f"process peak {memory:.0f} MB"),
    ]  # fmt: skip
    cells = [
        [job, f"{found:,}", f"{seconds:.4f}", "met" if ok else "MISSED", note]
        for (job, found, seconds, note), ok in zip(rows, met, strict=True)
    ]
    print(aligned(["job", "patterns", "seconds", "target", ""], cells))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
