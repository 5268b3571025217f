"""How the benchmarks of quick calls take their times."""

import resource
import time
from collections.abc import Callable, Sequence

ROUNDS = 9


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def in_turns(jobs: Sequence[Callable[[int], object]], calls: Sequence[int]) -> list[float]:
    """Each job's least time for a call. They take turns, so that a busy machine slows them all.

    A job never gets the same number twice, so no cache can hold its answer.
    """
    least = [float("inf")] * len(jobs)
    for turn in range(ROUNDS):
        for index, (job, count) in enumerate(zip(jobs, calls, strict=True)):
            start = cpu_seconds()
            for step in range(turn * count + 1, (turn + 1) * count + 1):
                job(step)
            least[index] = min(least[index], (cpu_seconds() - start) / count)
    return least
