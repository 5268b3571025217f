"""`referee`."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from boundcalc._api.keywords import with_options
from boundcalc._files import PathLike
from boundcalc._paper.judging import DEFAULT_SECONDS, Finding, Step, judge, links_of, steps_of
from boundcalc._paper.reports.review import Review
from boundcalc._paper.results import Link
from boundcalc._paper.running import Runner
from boundcalc._paper.source import read_manuscript
from boundcalc._processes import check_workers
from boundcalc._progress import Progress, silent
from boundcalc._prove.decide import decide
from boundcalc._values import seconds
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, FileError

if TYPE_CHECKING:
    from boundcalc._project.project import Project

__all__ = ["Link", "Review", "referee"]

_TOKENS_READ_AS_THE_PROVER_STARTS = 20_000


@with_options
def referee(
    paper: PathLike,
    *,
    project: "PathLike | Project | None" = None,
    answers: str | Sequence[str] = (),
    jobs: int = -1,
    timeout: float = DEFAULT_SECONDS,
    cache: bool | PathLike = True,
    progress: Progress = silent,
) -> Review:
    """Check every step of a paper. `paper` is its main .tex file, its folder, or an archive.

    `answers` are the author's, in the words that follow "% boundcalc:"; `project` may hold more.
    `timeout` is for each link. `cache` is a folder for findings, or False to keep none.
    """
    check_workers(jobs)
    runner = Runner(seconds(timeout), jobs, cache)
    said = [answers] if isinstance(answers, str) else list(answers)
    if project is not None:
        from boundcalc._project.project import Project, load_project

        said += (project if isinstance(project, Project) else load_project(project)).answers
    manuscript = read_manuscript(paper)
    if not any(token.text.strip() for tokens in manuscript.documents for token in tokens):
        raise FileError(
            " ".join([f"{paper} holds no text. Name the main file.", *manuscript.notes])
        )
    with ThreadPoolExecutor(1) as meanwhile:
        if sum(map(len, manuscript.documents)) > _TOKENS_READ_AS_THE_PROVER_STARTS:
            meanwhile.submit(decide, "x^2 >= 0")
        steps = steps_of(manuscript.documents, said)
    checks = {step.key: partial(_judged, step, runner.seconds) for step in steps if step.is_open}
    findings, notes = runner.run(checks, progress)
    links = tuple(links_of(steps, findings))
    return Review(Path(paper).resolve().name, links, (*manuscript.notes, *notes), runner)


def _judged(step: Step, seconds: float) -> Finding:
    """Papers hold every kind of formula, and a fault of ours on one must cost only that link."""
    try:
        return judge(step, seconds)
    except Exception as error:
        if type(error) is BoundcalcError:  # The prover cannot start.
            raise
        cause = clipped(f"{type(error).__name__}: {error}")
        return {"verdict": "unknown", "reason": f"boundcalc failed on it ({cause})"}
