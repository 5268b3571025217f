"""The settings of a training run, and the limits on its size."""

from dataclasses import dataclass, fields

from boundcalc._values import positive, whole
from boundcalc.errors import InputError

MAX_TASKS = MAX_UNITS = 1000
MAX_EXAMPLES = 100_000
MAX_SEED = 2**32

_MOST = {"l": MAX_UNITS, "k": MAX_UNITS, "history": 100, "starts": 1000}
_BELOW = {"spread": 100, "tolerance": 1, "fit_error": 1}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Layer sizes, decay and optimiser settings. The defaults reproduce Baxter 1996.

    Attributes:
        l: Hidden units.
        k: Features, which all tasks share.
        decay: The loss gains `decay * |weights|^2 / examples`, counting all tasks' examples.
        spread: Weights start uniform on (-spread, spread).
        history: Steps that L-BFGS remembers.
        patience: Evaluations between two looks at the progress made.
        tolerance: A start ends once `patience` evaluations gain less than this share of the loss.
        evaluations: A start ends after this many evaluations in any case.
        starts: Most starts for one run. The start with the least training error is kept.
        fit_error: A run has fitted, and takes no more starts, when its training error is below it.
    """

    l: int = 6
    k: int = 4
    decay: float = 0.003
    spread: float = 0.5
    history: int = 8
    patience: int = 50
    tolerance: float = 0.005
    evaluations: int = 1000
    starts: int = 5
    fit_error: float = 0.002

    def __post_init__(self) -> None:
        # Plain ints and floats, so that NumPy's numbers can be stored as JSON.
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if field.type is int:
                value = whole(value, name, most=_MOST.get(name, 10**6))
            else:
                zero = name in ("decay", "tolerance")
                value = float(positive(value, name, _BELOW.get(name, 1e6), zero=zero))
            object.__setattr__(self, name, value)


def as_recipe(recipe: object, default: Recipe) -> Recipe:
    if not isinstance(recipe, Recipe | None):
        raise InputError("recipe must be a Recipe, as in Recipe(l=8, k=3).")
    return recipe or default
