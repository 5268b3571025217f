"""A table of 10,000 certified cells against sympy.nsolve, and its time as cells are added.

    python benchmarks/table.py

The table's time runs from the call to finished LaTeX. SymPy does the same job on a sample of the
cells: it puts the cell's values into the equation and calls nsolve, which is handed a start within
a factor of 2 of the root. The time inside nsolve alone is shown too. Both sides are timed in CPU
seconds and take turns, so that a busy machine slows both. Exits with 1 if a target is missed.
"""

import math
import statistics
import sys
import time
from fractions import Fraction

import sympy
from grid import aligned

import boundcalc as bc
from boundcalc._cli.common import progress_bar

LEAST_SPEEDUP = 10
MOST_GROWTH_PER_CELL = 1.25
ROUNDS = 3
ACCURACIES = [Fraction(k, 500) for k in range(1, 101)]
SIZES = (10, 30, 100)
SAMPLE_STEP = 53

m, n, eps = sympy.symbols("m n eps", positive=True)
CONFIDENCE = sympy.log(80)  # log(4/delta) at delta = 0.05
WEIGHTS = 87 + 4 * n  # W + n(k + 1) for a 10-6-3 network

# Each case: the table's arguments, and the same condition written out for SymPy, as m - f(m) = 0.
CASES = {
    "Theorem 12, threshold 10-6-3": (
        "thm12",
        {"family": "threshold", "d": 10, "l": 6, "k": 3},
        m - 64 / (n * eps**2) * (CONFIDENCE + WEIGHTS * sympy.log(20 * sympy.E * m * n / WEIGHTS)),
    ),
    "(49) repaired, d_H = 20": (
        "eq49",
        {"repaired": True, "d_H": "20 + 0*n"},
        m - 64 / eps**2 * (41 * sympy.log(2 * sympy.E * m / 41) + CONFIDENCE / n),
    ),
}


def time_table(target: str, options: dict, tasks: int) -> tuple[float, list[list[int]]]:
    """Seconds for each cell, and the rows."""
    vary = {"n": range(1, tasks + 1), "eps": ACCURACIES}
    with progress_bar("cells") as progress:
        start = time.process_time()
        table = bc.table(target, "m", vary=vary, delta=0.05, progress=progress, **options)
        table.to_latex()
        seconds = time.process_time() - start
    return seconds / (tasks * len(ACCURACIES)), table.rows


def time_nsolve(equation: sympy.Expr, rows: list[list[int]]) -> tuple[float, float]:
    """Seconds for each cell, in all and inside nsolve. Each root must match the table's answer."""
    cells = [(row[0], *cell) for row in rows for cell in zip(ACCURACIES, row[1:], strict=True)]
    sample, seconds, inside = cells[::SAMPLE_STEP], 0.0, 0.0
    sympy.core.cache.clear_cache()  # an earlier round met these very cells
    for tasks, accuracy, answer in sample:
        start = time.process_time()
        one = equation.subs({n: tasks, eps: sympy.Rational(accuracy)})
        middle = time.process_time()
        root = sympy.nsolve(one, m, 2 ** answer.bit_length())
        end = time.process_time()
        seconds, inside = seconds + end - start, inside + end - middle
        if math.ceil(root) != answer:
            sys.exit(f"at n = {tasks}, eps = {accuracy}: the table has {answer}, nsolve {root}")
    return seconds / len(sample), inside / len(sample)


def main() -> int:
    lines, is_met = [], True
    for name, (target, options, equation) in CASES.items():
        time_nsolve(equation, time_table(target, options, 1)[1])  # imports and caches, both sides
        ours: dict[int, list[float]] = {size: [] for size in SIZES}
        theirs = []
        for _ in range(ROUNDS):
            for size in SIZES:
                seconds, rows = time_table(target, options, size)
                ours[size].append(seconds)
            theirs.append(time_nsolve(equation, rows))
        each = [statistics.median(ours[size]) for size in SIZES]
        peer, inside = map(statistics.median, zip(*theirs, strict=True))
        speedup, growth = peer / each[-1], each[-1] / each[0]
        is_met &= speedup >= LEAST_SPEEDUP and growth <= MOST_GROWTH_PER_CELL
        times = (f"{1000 * seconds:.2f}" for seconds in (*each, peer, inside))
        lines.append([name, *times, f"{speedup:.1f}", f"{inside / each[-1]:.1f}"])
    sizes = [f"{size * len(ACCURACIES):,} cells" for size in SIZES]
    print(
        aligned(["ms per cell", *sizes, "SymPy", "nsolve alone", "ratio", "to nsolve alone"], lines)
    )
    print(f"Targets (ratio >= {LEAST_SPEEDUP}, linear time): {'met' if is_met else 'MISSED'}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
