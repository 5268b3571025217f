"""The search works on rewritten formulas. What it finds is checked again on those as typed."""

from boundcalc._numeric import point
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Truth
from boundcalc._solve.partition import Segment
from boundcalc._solve.problem import Problem
from boundcalc.errors import LimitError, UndecidedError, UndefinedError


def check_again(problem: Problem, segments: list[Segment]) -> None:
    """Raises `UndecidedError` unless each settled segment has its truth at both of its ends."""
    axis = problem.axis
    for lo, hi, truth in segments:
        for x in (lo,) if hi is None or hi == lo else (lo, hi):
            if axis.is_whole or (x > axis.lo and (axis.hi is None or x < axis.hi)):
                check_at(problem, x, truth)


def check_at(problem: Problem, x: Position, truth: Truth) -> None:
    if truth is not Truth.UNKNOWN and _holds(problem, x) is not (truth is Truth.HOLDS):
        raise UndecidedError(
            "not settled: the formula as typed did not confirm what the search found."
        )


def _holds(problem: Problem, x: Position) -> bool | None:
    env = problem.setting.numbers | {problem.variable.name: problem.axis.number(x)}

    def attempt() -> bool:
        return all(point.satisfies(link, env) for group in problem.formulas for link in group)

    try:
        return with_enough_precision(attempt, problem.axis.bits(x))
    except UndefinedError:
        return False
    except (LimitError, UndecidedError):
        return None
