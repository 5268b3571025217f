"""Runs the checks of a paper side by side, each once, and remembers what they found."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from typing import Any

from boundcalc._files import PathLike
from boundcalc._paper import cache
from boundcalc._paper.results import Link
from boundcalc._progress import Progress, silent
from boundcalc._prove.decide import decide
from boundcalc.errors import BoundcalcError

_MOST_JOBS_UNASKED = 8


@dataclass(frozen=True)
class Runner:
    """A job is a thread that waits for one of the prover's workers. -1 is one for each core."""

    seconds: float
    jobs: int = -1
    cache: bool | PathLike = False

    def run(
        self, checks: Mapping[str, Callable[[], Any]], progress: Progress = silent
    ) -> tuple[dict[str, Any], list[str]]:
        """What each check finds, and notes on the run. What is found before Ctrl-C is kept."""
        with cache.opened(self.cache) as kept:
            found = {key: kept.get(key, self.seconds) for key in checks}
            jobs = self.jobs if self.jobs > 0 else min(os.cpu_count() or 1, _MOST_JOBS_UNASKED)
            pool = ThreadPoolExecutor(jobs)
            try:
                keys = {pool.submit(checks[key]): key for key in checks if found[key] is None}
                for done, future in enumerate(as_completed(keys), start=1):
                    finding = found[keys[future]] = future.result()
                    # More time could change any finding but a proof.
                    is_final = finding.get("verdict") == "proved"
                    kept.put(keys[future], math.inf if is_final else self.seconds, finding)
                    progress(done, len(keys))
            finally:
                pool.shutdown(cancel_futures=True)
        return found, kept.notes

    def proofs(self, links: Iterable[Link], progress: Progress = silent) -> list[str]:
        """For each link the argument in words, or nothing."""
        keys = [(f"proof of {link.claim}", link) for link in links]
        checks = {key: partial(self._proof, link) for key, link in keys if link.claim}
        found, _ = self.run(checks, progress)
        return [found[key]["text"] if key in found else "" for key, _ in keys]

    def _proof(self, link: Link) -> dict[str, str]:
        assert link.claim
        try:
            return {
                "verdict": "proved",
                "text": decide(*link.claim, timeout=2 * self.seconds).explain(),
            }
        except BoundcalcError:
            return {"verdict": "unknown", "text": ""}
