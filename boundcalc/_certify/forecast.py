"""The sizes at which the bounds would reach a target, if the mean losses stayed as they are.

None stands for a target that is out of reach.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import special

from boundcalc._certify.bounds import Budget, divergence, estimated_mean_bound

MOST = 10**12


def sizes_for(
    means: Sequence[float], target: float, budget: Budget, *, zero_one: bool = False
) -> list[int | None]:
    """For each mean, the least size of a sample whose limit is the target or less."""
    q = np.array(means)
    with np.errstate(divide="ignore", over="ignore"):
        enough = np.ceil(float(budget) / divergence(q, target)).clip(min=1)
    is_reached = (q < target) & (divergence(q, target) > 0) & (enough <= MOST)
    low, high = np.zeros_like(q), np.where(is_reached, enough, 1)
    risk = math.exp(-float(budget))
    # The exact binomial limit is below Chernoff's, so it needs no more examples.
    while zero_one and risk and (high - low > 1).any():
        middle = np.ceil((low + high) / 2)
        holds = special.betaincc(q * middle + 1, middle - q * middle, target) <= risk
        low, high = np.where(holds, low, middle), np.where(holds, middle, high)
    return [int(size) if ok else None for size, ok in zip(high, is_reached, strict=True)]


def floor_for_mean(sizes: Sequence[int], mean: float, target: float, budget: Budget) -> int | None:
    """The least size to which the smaller tasks must be filled up. They gain the most."""
    (total,) = sizes_for([mean], target, budget)
    if total is None:
        return None
    counts, equal = Counter(sizes), -(-total // len(sizes))
    if equal > max(counts):
        return equal

    def is_enough(floor: int) -> bool:
        filled = Counter[int]()
        for size, count in counts.items():
            filled[max(size, floor)] += count
        return estimated_mean_bound(filled, mean, budget)[0] <= target

    return bisect_left(range(equal), True, lo=min(*counts, equal), key=is_enough)
