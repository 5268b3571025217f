"""Runs as JSON, and the loop that keeps a checkpoint while an experiment runs."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from boundcalc._files import PathLike, write_file
from boundcalc._processes import check_workers, results
from boundcalc._progress import Progress
from boundcalc._stored import Format, damage_reported
from boundcalc._words import clipped
from boundcalc.errors import FileError
from boundcalc.sim.training._environments import Environment
from boundcalc.sim.training._runs import SurfaceRun, TransferRun
from boundcalc.sim.training._study import Study, Trial

Run = TypeVar("Run", SurfaceRun, TransferRun)
Record = TypeVar("Record", bound=NamedTuple)

CHECKPOINT = Format("boundcalc.checkpoint", 1, "Name another file as the checkpoint.")
_LARGEST_STORED = 1e50


def records_to_json(kind: type[Record], records: Iterable[Record]) -> dict[str, Any]:
    rows = [[[*cell] if isinstance(cell, tuple) else cell for cell in row] for row in records]
    return {"columns": [*kind._fields], "values": rows}


def records_from_json(kind: type[Record], data: dict[str, Any]) -> list[Record]:
    if data["columns"] != [*kind._fields]:
        raise ValueError("other columns")
    types = kind.__annotations__.values()
    return [kind._make(typed(*it) for it in zip(types, row, strict=True)) for row in data["values"]]


def runs_from_json(kind: type[Run], data: dict[str, Any], study: Study) -> list[Run]:
    runs = records_from_json(kind, data)
    for cell in (cell for run in runs for cell in run):
        if isinstance(cell, tuple) and len(cell) != len(study.new_m):
            raise ValueError("a curve of the wrong length")
        if min(cell if isinstance(cell, tuple) else [cell]) < 0:
            raise ValueError("a negative count or error")
    return runs


def typed(wanted: Any, value: Any) -> Any:
    if get_origin(wanted) is tuple:
        return tuple(typed(get_args(wanted)[0], item) for item in value)
    if wanted is float and type(value) is int:
        value = float(value)
    if type(value) is not wanted or not abs(value) < _LARGEST_STORED:
        raise ValueError("not a value of its column")
    return value


def by_cell(runs: Iterable[Run]) -> dict[tuple[int, int], list[Run]]:
    cells: dict[tuple[int, int], list[Run]] = {}
    for run in runs:
        cells.setdefault((run.n, run.m), []).append(run)
    return cells


def trial_of(run: Run) -> Trial:
    return Trial(run.n, run.m, run.seed)


def carry_out(
    kind: type[Run],
    measure: Callable[[Environment, Study, Sequence[Trial]], list[Run]],
    environment: Environment,
    study: Study,
    *,
    checkpoint: PathLike | None,
    jobs: int,
    scheduler: str | None,
    progress: Progress,
) -> tuple[Run, ...]:
    """Measure the trials that the checkpoint lacks, saving it after every job."""
    check_workers(jobs, scheduler)
    trials = study.trials()
    done: dict[Trial, Run] = {}
    # Each run is turned into text once, so that saving stays quick however many there are.
    lines: list[str] = []
    fields = {"settings": study.to_json(), "runs": records_to_json(kind, [])}
    opening = json.dumps(CHECKPOINT.stamped(fields)).removesuffix("]}}")

    def note(runs: Iterable[Any]) -> None:
        for run in runs:
            done[trial_of(run)] = run
            if checkpoint is not None:
                lines.append(json.dumps(run))

    def save() -> None:
        if checkpoint is not None:
            write_file(checkpoint, "\n".join([opening, ",\n".join(lines) + "]}}\n"]).encode())

    if checkpoint is not None and os.path.isfile(checkpoint) and os.path.getsize(checkpoint):
        note(_resumed(kind, checkpoint, study, trials))
    missing = [trial for trial in trials if trial not in done]
    progress(len(done), len(trials))
    if missing:
        # Saving first shows at once if the file cannot be written.
        save()
        work: Callable[[list[Trial]], Any] = partial(measure, environment, study)
        with closing(results(work, study.jobs(missing), jobs, scheduler)) as finished:
            for job in finished:
                note(job)
                save()
                progress(len(done), len(trials))
    return tuple(done[trial] for trial in trials)


def _resumed(kind: type[Run], path: PathLike, study: Study, trials: Sequence[Trial]) -> list[Run]:
    data = CHECKPOINT.load(path)
    with damage_reported(path):
        saved = Study.from_json(data["settings"])
        if bool(saved.new_m) != bool(study.new_m):
            other = "transfer" if saved.new_m else "surface"
            raise FileError(f"{path} is the checkpoint of a {other} experiment. Name another file.")
        before, now = _settings(saved), _settings(study)
        for name in before | now:
            if before.get(name) != now.get(name):
                was, wanted = (clipped(str(it.get(name)), 50) for it in (before, now))
                raise FileError(
                    f"{path} was started with {name} = {was}, not {wanted}. "
                    "Use the same settings, or name another file."
                )
        runs: list[Run] = runs_from_json(kind, data["runs"], study)
        if not {*map(trial_of, runs)} <= {*trials}:
            raise ValueError("a run outside the grid")
    return runs


def _settings(study: Study) -> dict[str, Any]:
    """With the environment's first, as they decide the others' defaults."""
    about = study.environment
    own = {f"the environment's {name}": about[name] for name in about if name != "notes"}
    return {"environment": None} | own | study.to_json() | {"environment": about["name"]}
