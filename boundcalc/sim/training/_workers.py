"""Runs jobs here, on local cores with joblib, or on a Dask cluster."""

import re
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import threadpoolctl

from boundcalc import __version__
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError, RangeError
from boundcalc.sim.training._checks import whole

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_JOBS = 256
CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0


def check_workers(jobs: int, scheduler: str | None) -> None:
    if whole("jobs", jobs, -1, MAX_JOBS) == 0:
        raise RangeError("jobs must be at least 1, or -1 for every core; got 0.")
    if scheduler is None:
        return
    if jobs != 1:
        raise InputError("jobs and scheduler both say where to run. Give one of them.")
    port = re.fullmatch(r"(?:\w+://)?[^\s/]+:([0-9]{1,5})/?", str(scheduler))
    if not port or not 0 < int(port[1]) < 2**16:
        raise InputError(
            f"a scheduler's address looks like tcp://HOST:PORT; got '{clipped(str(scheduler))}'."
        )


def one_thread() -> AbstractContextManager[object]:
    """BLAS rounds large products differently on several threads, and workers have just one."""
    limit: AbstractContextManager[object] = threadpoolctl.threadpool_limits(1, user_api="blas")
    return limit


def results(
    work: Callable[[Job], Result], todo: Iterable[Job], jobs: int, scheduler: str | None
) -> Generator[Result, None, None]:
    """Each job's result as it finishes. Only a few jobs are under way at a time."""
    if scheduler is not None:
        yield from _on_cluster(work, iter(todo), scheduler.rstrip("/"))
    elif jobs == 1:
        for job in todo:
            with one_thread():
                result = work(job)
            yield result
    else:
        import joblib

        with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
            pool = joblib.Parallel(n_jobs=jobs, batch_size=1, return_as="generator_unordered")
            finished = pool(joblib.delayed(work)(job) for job in todo)
        try:
            # Not `yield from`, which would close it before the filter below is in place.
            for result in finished:
                yield result
        finally:
            # After an interruption joblib warns that results go unused, as they are meant to.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                finished.close()


def _on_cluster(
    work: Callable[[Job], Result], todo: Iterator[Job], address: str
) -> Iterator[Result]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "a scheduler needs Dask. Install it with: pip install distributed"
        ) from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(
            f"cannot reach a Dask scheduler at {clipped(address)}. Check that one runs there."
        ) from None
    with client:
        try:
            yield from _drain(client, work, todo)
        except BoundcalcError:
            raise
        except Exception as error:
            raise InputError(
                f"the Dask cluster at {clipped(address)} failed ({type(error).__name__}: "
                f"{clipped(str(error))}). Check that it still runs, and that its scheduler and "
                "workers have this version of boundcalc."
            ) from error


def _drain(client: Any, work: Callable[[Job], Result], todo: Iterator[Job]) -> Iterator[Result]:
    # The work carries the user's data, so it is sent once and not with each job.
    sent = client.submit(_Parcel(work).open, pure=False)
    finished: SimpleQueue[Any] = SimpleQueue()
    pending: set[Any] = set()
    staffed = time.monotonic()
    while True:
        threads = sum(client.nthreads().values())
        if threads:
            staffed = time.monotonic()
        elif time.monotonic() - staffed > WORKER_SECONDS:
            raise InputError(
                f"the Dask cluster has had no workers for {WORKER_SECONDS:g} seconds. Start some."
            )
        for job in islice(todo, max(0, 2 * max(threads, 1) - len(pending))):
            future = client.submit(_Parcel(job).hand_to, sent, pure=False)
            future.add_done_callback(finished.put)
            pending.add(future)
        if not pending:
            return
        try:
            future = finished.get(timeout=min(1, WORKER_SECONDS))
        except Empty:
            continue
        pending.remove(future)
        yield future.result()


class _Parcel:
    """Something sent to a worker, wrapped so that Dask does not take it apart."""

    def __init__(self, content: Any) -> None:
        self._content, self._version = content, __version__

    def open(self) -> Any:
        if self._version != __version__:
            raise RuntimeError(f"a worker has boundcalc {__version__}, not {self._version}")
        return self._content

    def hand_to(self, work: Callable[[Any], Result]) -> Result:
        return work(self.open())
