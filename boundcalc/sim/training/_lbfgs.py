"""L-BFGS on many independent problems at once.

Every round evaluates one trial point for each problem. A problem whose trial is accepted turns to
a new direction; the others shorten their step. So none waits for another's line search, and no
problem's arithmetic depends on which others are in the batch.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from boundcalc.sim.training._examples import Floats
from boundcalc.sim.training._recipe import Recipe

_ARMIJO = 1e-4
_LEAST_CURVATURE = 1e-20


class Problems(Protocol):
    def __call__(self, points: Floats, /) -> tuple[Floats, Floats]:
        """The value and the gradient of each problem at its own point."""

    def keep(self, rows: NDArray[np.bool_], /) -> None:
        """Drop the other problems."""


class Curvature:
    """Each problem's last steps s and gradient changes y, as an inverse Hessian.

    This is the compact form of Byrd, Nocedal and Schnabel (1994). It keeps the inverse of the
    triangle R[i, j] = s_i . y_j (i no newer than j), so a few products replace the two loops.
    """

    def __init__(self, gradient: Floats, history: int) -> None:
        count, size = gradient.shape
        self._steps = np.zeros((count, history, size), gradient.dtype)
        self._changes = np.zeros_like(self._steps)
        self._inverse = np.zeros((count, history, history), gradient.dtype)
        self._diagonal = np.zeros((count, history, 1), gradient.dtype)
        self._seen = np.zeros(count, np.intp)
        # The first step has length 1.
        self._scale = 1 / np.sqrt(np.vecdot(gradient, gradient) + _LEAST_CURVATURE)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        for name, array in vars(self).items():
            setattr(self, name, array[rows])

    def learn(self, wanted: NDArray[np.bool_], step: Floats, change: Floats) -> NDArray[np.bool_]:
        """Put a pair in the place of the oldest, where it curves upward. Says where it did."""
        curvature, length = np.vecdot(step, change), np.vecdot(change, change)
        usable: NDArray[np.bool_] = wanted & (np.minimum(curvature, length) > _LEAST_CURVATURE)
        (rows,) = usable.nonzero()
        slot = self._seen[rows] % self._steps.shape[1]
        curvature = curvature[rows]
        self._seen += usable
        self._scale[rows] = curvature / length[rows]
        self._diagonal[rows, slot, 0] = curvature
        self._steps[rows, slot], self._changes[rows, slot] = step[rows], change[rows]
        # The oldest pair's column holds only its diagonal entry, so clearing its row removes it.
        self._inverse[rows, slot] = 0
        column = (self._inverse @ (self._steps @ change[:, :, None]))[rows, :, 0]
        self._inverse[rows, :, slot] = column / -curvature[:, None]
        self._inverse[rows, slot, slot] = 1 / curvature
        return usable

    def newton_step(self, gradient: Floats) -> Floats:
        """The inverse Hessian times the gradient."""
        column = gradient[:, :, None]
        first = self._inverse @ (self._steps @ column)
        scaled = (column - self._changes.mT @ first) * self._scale[:, None, None]
        second = self._inverse.mT @ (self._diagonal * first - self._changes @ scaled)
        step: Floats = (scaled + self._steps.mT @ second)[:, :, 0]
        return step


def minimise(problems: Problems, start: Floats, recipe: Recipe) -> Floats:
    """The best point that each problem reaches from its row of `start`."""
    best, running = start.copy(), np.arange(len(start))
    point = start.copy()
    value, gradient = problems(point)
    curvature = Curvature(gradient, recipe.history)
    stride, earlier = np.ones_like(value), value.copy()
    # A trial that overflows has no finite value, and is refused like any other bad trial.
    with np.errstate(all="ignore"):
        for evaluation in range(2, recipe.evaluations + 1):
            step = curvature.newton_step(gradient) * -stride[:, None]
            trial = point + step
            new_value, new_gradient = problems(trial)
            slope, rise = np.vecdot(gradient, step), new_value - value
            accepted = rise <= np.minimum(_ARMIJO * slope, 0)
            curved = curvature.learn(accepted, step, new_gradient - gradient)
            # Refused: go to the least point of the parabola. Accepted on a downward curve: further.
            shorter = np.fmin(np.fmax(slope / (2 * (slope - rise)), 0.1), 0.5)
            stride = np.where(curved, 1, stride * np.where(accepted, 2, shorter))
            np.copyto(point, trial, where=accepted[:, None])
            np.copyto(gradient, new_gradient, where=accepted[:, None])
            np.copyto(value, new_value, where=accepted)

            if evaluation % recipe.patience == 0:
                best[running] = point
                gaining = earlier - value > recipe.tolerance * np.abs(earlier)
                if not gaining.any():
                    break
                problems.keep(gaining)
                curvature.keep(gaining)
                running, point, gradient = running[gaining], point[gaining], gradient[gaining]
                value, stride = value[gaining], stride[gaining]
                earlier = value.copy()
    best[running] = point
    return best
