"""Runs jobs here, on local cores with joblib, or on a Dask cluster.

Wherever a job runs it has one BLAS thread, because BLAS rounds large products differently on
several. A local worker leaves Ctrl-C to its parent, and ends when the parent does.
"""

import os
import re
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from numbers import Integral
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from boundcalc import __version__
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError, RangeError

Job = TypeVar("Job")
Answer = TypeVar("Answer")

MAX_JOBS = 256
CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0
_SECONDS_BETWEEN_LOOKS = 0.2


def end_with_parent(parent: int) -> None:
    """For a worker to call first, with the id of the process that started it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    # Windows gives an orphan no new parent, so there is nothing to watch.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def one_blas_thread() -> AbstractContextManager[object]:
    """Sets the limit at once. A `with` block lifts it again."""
    import threadpoolctl

    limit: AbstractContextManager[object] = threadpoolctl.threadpool_limits(1, user_api="blas")
    return limit


def check_workers(jobs: int, scheduler: str | None = None) -> None:
    if not isinstance(jobs, Integral) or not (jobs == -1 or 1 <= jobs <= MAX_JOBS):
        raise RangeError(
            f"jobs must be from 1 to {MAX_JOBS}, or -1 for every core; got {clipped(str(jobs))}."
        )
    if scheduler is None:
        return
    if jobs != 1:
        raise InputError("jobs and scheduler both say where to run. Give one of them.")
    port = re.fullmatch(r"(?:\w+://)?[^\s/]+:([0-9]{1,5})/?", str(scheduler))
    if not port or not 0 < int(port[1]) < 2**16:
        raise InputError(
            f"a scheduler's address looks like tcp://HOST:PORT; got '{clipped(str(scheduler))}'."
        )


def results(
    work: Callable[[Job], Answer], todo: Iterable[Job], jobs: int = 1, scheduler: str | None = None
) -> Generator[Answer, None, None]:
    """Each job's result as it finishes. Closing the generator stops the jobs under way."""
    if scheduler is not None:
        yield from _on_cluster(_Work(work), todo, scheduler.rstrip("/"))
    elif jobs == 1:
        for job in todo:
            with one_blas_thread():
                answer = work(job)
            yield answer
    else:
        yield from _on_cores(_Work(work), todo, jobs)


class _Work(Generic[Job, Answer]):
    """A function as a worker runs it."""

    def __init__(self, function: Callable[[Job], Answer]) -> None:
        self._function, self._version = function, __version__

    def __call__(self, job: Job) -> Answer:
        if self._version != __version__:
            raise RuntimeError(f"a worker has boundcalc {__version__}, not {self._version}")
        # For good, as a Dask nanny sets it: other threads of this worker may be in mid-job.
        one_blas_thread()
        return self._function(job)


def _on_cores(work: _Work[Job, Answer], todo: Iterable[Job], jobs: int) -> Iterator[Answer]:
    import joblib

    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=end_with_parent, initargs=(os.getpid(),)
    ):
        pool = joblib.Parallel(n_jobs=jobs, batch_size=1, return_as="generator_unordered")
        with _interrupts_ignored():
            finished = pool(map(joblib.delayed(work), todo))
    try:
        # Not `yield from`, which would close it before the filter below is in place.
        for result in finished:  # noqa: UP028
            yield result
    finally:
        # After an interruption joblib warns that results go unused, as they are meant to.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            finished.close()


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Processes started meanwhile inherit this, and so are deaf to Ctrl-C while they load."""
    with ExitStack() as stack:
        handler = signal.getsignal(signal.SIGINT)
        if handler is not None and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, handler)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield


def _on_cluster(work: _Work[Job, Answer], todo: Iterable[Job], address: str) -> Iterator[Answer]:
    """Joblib's Dask back end does not serve: it waits for ever on a job whose worker died."""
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
            # The work carries the user's data, so it is sent once. Each job is wrapped in a
            # function so that Dask does not take it apart.
            sent = client.submit(lambda: work, pure=False)
            futures = [client.submit(lambda do, job=it: do(job), sent, pure=False) for it in todo]
            yield from _as_completed(client, futures)
        except BoundcalcError:
            raise
        except Exception as error:
            raise InputError(
                f"the Dask cluster at {clipped(address)} failed ({type(error).__name__}: "
                f"{clipped(str(error))}). Check that it still runs, and that its scheduler and "
                "workers have this version of boundcalc."
            ) from error


def _as_completed(client: Any, futures: list[Any]) -> Iterator[Any]:
    finished: SimpleQueue[Any] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    left = len(futures)
    while left:
        try:
            future = finished.get(timeout=WORKER_SECONDS)
        except Empty:
            if not client.nthreads():
                raise InputError("the Dask cluster has no workers. Start some.") from None
        else:
            left -= 1
            yield future.result()
