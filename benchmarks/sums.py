"""Long sums against mpmath.fsum: time for each term, and peak memory, as the length grows.

    python benchmarks/sums.py

The rough sum has no smooth form, so it is taken term by term. Times are CPU seconds. Exits with 1
if time for each term or memory grows with the length.
"""

import sys
import time
import tracemalloc

import mpmath

import boundcalc as bc

LENGTHS = (10**4, 10**5, 10**6)
MOST_GROWTH = 1.5
SUMS = {
    "abs(sin(i^2))/i": lambda i: abs(mpmath.sin(i * i)) / i,
    "1/sqrt(i)": lambda i: 1 / mpmath.sqrt(i),
}


def seconds_for(work) -> tuple[float, object]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def measure(body: str, length: int) -> tuple[float, float, int]:
    """Our seconds, mpmath's, and our peak in bytes."""
    ours, found = seconds_for(lambda: bc.evaluate(f"sum({body}, i, 1, {length})").value)
    theirs, expected = seconds_for(lambda: mpmath.fsum(map(SUMS[body], range(1, length + 1))))
    assert mpmath.almosteq(found, expected, 1e-18)
    tracemalloc.start()
    bc.evaluate(f"sum({body}, i, 1, {length + 1})")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return ours, theirs, peak


def main() -> int:
    mpmath.mp.dps = 30
    bc.evaluate("sum(1/i, i, 1, 3)")
    is_met = True
    for body in SUMS:
        rows = [measure(body, length) for length in LENGTHS]
        for length, (ours, theirs, peak) in zip(LENGTHS, rows, strict=True):
            print(
                f"{body:16} {length:>9,} terms  {ours:6.2f} s  "
                f"{theirs / ours:6.1f} x mpmath  {peak / 1024:5.0f} KiB"
            )
        (short, _, small), (long, _, large) = rows[-2:]
        is_met &= long <= 10 * MOST_GROWTH * short and large <= MOST_GROWTH * max(small, 2**20)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
