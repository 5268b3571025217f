"""Opens stored results."""

from boundcalc._files import PathLike
from boundcalc._stored import damage_reported, read_json
from boundcalc.sim.training._picture import Picture
from boundcalc.sim.training._runs import SurfaceRun, TransferRun
from boundcalc.sim.training._store import records_from_json, runs_from_json, trial_of, typed
from boundcalc.sim.training._study import Study
from boundcalc.sim.training._surface import Surface, checked_accuracy
from boundcalc.sim.training._transfer import Transfer


def load(path: PathLike) -> Surface | Transfer:
    """Open a saved result. Its figures and bounds are worked out again from its runs."""
    data = read_json(path)
    is_transfer = isinstance(data, dict) and data.get("format") == Transfer._format.name
    (Transfer if is_transfer else Surface)._format.checked(data, path)
    result: Surface | Transfer
    with damage_reported(path):
        study = Study.from_json(data["settings"])
        if not is_transfer:
            accuracy = [typed(float, data["bound"][name]) for name in ("eps", "delta", "B")]
            checked_accuracy(*accuracy)
            runs = runs_from_json(SurfaceRun, data["runs"], study)
            result = Surface(study, tuple(runs), *accuracy)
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
