"""Opens stored results."""

from boundcalc._files import PathLike
from boundcalc.sim.training._bounds import check_accuracy
from boundcalc.sim.training._picture import Picture
from boundcalc.sim.training._runs import SurfaceRun, TransferRun
from boundcalc.sim.training._store import (
    SURFACE,
    TRANSFER,
    damage_reported,
    open_stored,
    records_from_json,
    runs_from_json,
    trial_of,
)
from boundcalc.sim.training._study import Study
from boundcalc.sim.training._surface import Surface
from boundcalc.sim.training._transfer import Transfer


def load(path: PathLike) -> Surface | Transfer:
    """Open a saved result. Its figures and bounds are worked out again from its runs."""
    data = open_stored(path, [SURFACE, TRANSFER], "Give a file that was written by save or -o.")
    result: Surface | Transfer
    with damage_reported(path):
        study = Study.from_json(data["settings"])
        if data["format"] == SURFACE:
            bound = data["bound"]
            eps, delta, _ = check_accuracy(bound["eps"], bound["delta"], bound["B"])
            runs = runs_from_json(SurfaceRun, data["runs"], study)
            result = Surface(study, tuple(runs), eps, delta, float(bound["B"]))
        else:
            fits = runs_from_json(TransferRun, data["runs"], study)
            pictures = records_from_json(Picture, data["pictures"])
            result = Transfer(study, tuple(fits), tuple(pictures))
            if not all(run.new_tasks for run in fits) or any(
                not len(it.across) == len(it.up) == len(it.ones) for it in pictures
            ):
                raise ValueError("parts that do not match")
        if [*map(trial_of, result.runs)] != study.trials():
            raise ValueError("runs that do not fill the grid")
    return result
