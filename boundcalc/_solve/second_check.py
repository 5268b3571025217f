"""The search works on rewritten formulas. What it finds is checked again on those as typed."""

from itertools import chain

from boundcalc._formula.tree import SIGNS_THAT_SATISFY
from boundcalc._numeric import point
from boundcalc._numeric.node import difference, node_in
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Setting, Truth
from boundcalc._solve.partition import Segment
from boundcalc._solve.problem import Problem
from boundcalc.errors import LimitError, UndecidedError, UndefinedError


def check_again(problem: Problem, segments: list[Segment]) -> None:
    """Raises `UndecidedError` unless each settled segment has its truth at both of its ends."""
    axis, setting = problem.axis, _afresh(problem)
    for lo, hi, truth in segments:
        for x in (lo,) if hi is None or hi == lo else (lo, hi):
            if axis.is_whole or (x > axis.lo and (axis.hi is None or x < axis.hi)):
                check_at(problem, x, truth, setting)


def check_at(problem: Problem, x: Position, truth: Truth, setting: Setting | None = None) -> None:
    if truth is Truth.UNKNOWN:
        return
    if _holds(problem, x, setting or _afresh(problem)) is not (truth is Truth.HOLDS):
        raise UndecidedError(
            "not settled: the formula as typed did not confirm what the search found."
        )


def _afresh(problem: Problem) -> Setting:
    """Nothing that the search worked out is used again."""
    return Setting(problem.variable.name, problem.axis, problem.setting.numbers)


def _holds(problem: Problem, x: Position, setting: Setting) -> bool:
    number = problem.axis.number(x)

    def attempt() -> bool:
        env = setting.env_at(number)
        for link in chain(*problem.formulas):
            gap = node_in(difference(link), setting.unknown)
            if point.sign(gap, env) not in SIGNS_THAT_SATISFY[link.op]:
                return False
        return True

    try:
        return with_enough_precision(attempt, problem.axis.bits(x))
    except UndefinedError:
        return False
    except (LimitError, UndecidedError) as error:
        raise UndecidedError(f"not settled: {error}") from None
