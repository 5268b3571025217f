"""Audit the catalog, or check one of its results."""

import os
from collections.abc import Iterable
from dataclasses import replace

from boundcalc._api.targets import catalog_or_default, form_of
from boundcalc._audit.checks import Examiner
from boundcalc._audit.report import Audit
from boundcalc._audit.run import Syllabus, examine, run, stated
from boundcalc._audit.verdict import ResultVerdict
from boundcalc._files import PathLike
from boundcalc._model import Catalog, Statement
from boundcalc._progress import Progress, silent
from boundcalc._values import seconds, whole
from boundcalc.errors import InputError
from boundcalc.finite import Family
from boundcalc.theorems import CATALOG
from boundcalc.theorems.syllabus import FOR_ANY_BOUND, SYLLABUS, YOUR_BOUNDS

MOST_SAMPLES = 100_000


def audit(
    results: str | Iterable[str] = (),
    *,
    catalog: Catalog | None = None,
    families: Family | PathLike | Iterable[Family | PathLike] = (),
    samples: int = Examiner.samples,
    seed: int = Examiner.seed,
    timeout: float = Examiner.seconds,
    progress: Progress = silent,
) -> Audit:
    """Check the `results` named, or else all of Baxter 2000, as printed and as repaired.

    A bound of your own is checked for its domain, its monotonicity and finite counterexamples.
    Every formula is read from `catalog`. Each test runs on all small models of its kind, on
    `samples` random ones, and on your `families` (`finite.Family` objects, or their files).
    `timeout` is the prover's time in seconds for each statement.
    """
    catalog = catalog_or_default(catalog)
    names = [results] if isinstance(results, str) else results
    if not isinstance(names, Iterable) or isinstance(names, Catalog):
        raise InputError("results must be a list of names. Pass a catalog as catalog=...")
    ids = list(dict.fromkeys(stated(catalog, str(name)).id for name in names))
    samples, seed = whole(samples, "samples", 0, MOST_SAMPLES), whole(seed, "seed", -(2**63))
    examiner = Examiner(catalog, _read(families), samples, seed, seconds(timeout))
    yours = {id: FOR_ANY_BOUND for id in ids if id not in CATALOG}
    if ids and len(yours) == len(ids):
        return run(examiner, Syllabus(yours, yours, headings=YOUR_BOUNDS), ids, progress)
    return run(examiner, replace(SYLLABUS, plans={**SYLLABUS.plans, **yours}), ids, progress)


def check_result(
    result: Statement, repaired: bool, printed: bool, timeout: float | None, catalog: Catalog | None
) -> ResultVerdict:
    """Whether a result is true. One that is only tested, argued, derived or cited is `unknown`."""
    statement = result.taken(form_of(repaired, printed or not repaired))
    limit = Examiner.seconds if timeout is None else seconds(timeout)
    examiner = Examiner(catalog_or_default(catalog), seconds=limit)
    notes = [f"Erratum {erratum.id}: {erratum.summary}." for erratum in result.errata]
    if result.repaired and not repaired:
        notes.append(f"For the repaired statement, run boundcalc check {result.id} --repaired.")
    # A statement of the caller's own is not the catalog's, whatever it is called.
    is_listed = any(result in (each, each.repaired) for each in examiner.catalog)
    finding = examine(statement, SYLLABUS.plans.get(result.id) if is_listed else None, examiner)
    return ResultVerdict(
        result.id, statement.name, finding, () if statement.is_repair else (*notes,)
    )


def _read(families: object) -> list[Family]:
    is_one = isinstance(families, str | os.PathLike) or not isinstance(families, Iterable)
    read = []
    for family in [families] if is_one else families:  # type: ignore[attr-defined]
        if not isinstance(family, Family | str | os.PathLike):
            raise InputError("families must hold boundcalc.finite.Family objects or file names.")
        read.append(family if isinstance(family, Family) else Family.load(family))
    return read
