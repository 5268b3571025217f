"""The settings of a training run."""

from dataclasses import dataclass

from boundcalc.sim.training._checks import MAX_UNITS, real, whole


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
        checked = {
            "l": whole("l", self.l, 1, MAX_UNITS),
            "k": whole("k", self.k, 1, MAX_UNITS),
            "decay": real("decay", self.decay, zero=True),
            "spread": real("spread", self.spread, 100),
            "history": whole("history", self.history, 1, 100),
            "patience": whole("patience", self.patience, 1, 10**6),
            "tolerance": real("tolerance", self.tolerance, 1, zero=True),
            "evaluations": whole("evaluations", self.evaluations, 1, 10**6),
            "starts": whole("starts", self.starts, 1, 1000),
            "fit_error": real("fit_error", self.fit_error, 1),
        }
        # Plain ints and floats, so that NumPy's numbers can be stored as JSON.
        for name, value in checked.items():
            object.__setattr__(self, name, value)
