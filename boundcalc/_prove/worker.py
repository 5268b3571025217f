"""Runs the prover in a process that is reused, and killed if it outlasts its time.

A signal cannot stop a call into C, and works only in the main thread; multiprocessing would import
the user's script again. So this is a plain subprocess. A request is a pickle with an id, and its
reply is the line of JSON that starts with that id: whatever else the process prints is skipped.
"""

import atexit
import json
import os
import pickle
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from boundcalc import errors

GRACE_SECONDS = 0.5
_SECONDS_TO_START = 120
_MOST_IDLE = 4
_MAIN = "from boundcalc._prove.jobs import serve; serve()"


class Overrun(errors.UndecidedError):
    """The worker gave no answer in time."""


class _Worker:
    def __init__(self) -> None:
        folders = [entry for entry in sys.path if isinstance(entry, str) and entry]
        path = os.pathsep.join([*folders, str(Path(errors.__file__).parents[1])])
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the caller to handle
        )
        if not self.exchange("start", {}, _SECONDS_TO_START):
            self.stop()
            raise errors.BoundcalcError(f"the prover could not start under {sys.executable}.")

    def exchange(self, job: str, request: dict[str, Any], seconds: float) -> bytes:
        """The reply to this request. It is empty if the worker died or ran out of time."""
        mark = secrets.token_hex(8).encode()
        message = pickle.dumps((mark, job, request, seconds))
        assert self.process.stdin
        assert self.process.stdout
        watchdog = threading.Timer(seconds + GRACE_SECONDS, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self.process.stdin.write(message)
            self.process.stdin.flush()
            reply = next((line for line in self.process.stdout if line.startswith(mark)), b"")
        except OSError:
            reply = b""
        except BaseException:
            self.stop()
            raise
        finally:
            watchdog.cancel()
        return reply[len(mark) :] if reply.endswith(b"\n") else b""

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


_idle: list[_Worker] = []  # list.pop and list.append are atomic, so threads need no lock


def _available() -> _Worker:
    with suppress(IndexError):
        while (found := _idle.pop()).process.poll() is not None:
            found.stop()
        return found
    return _Worker()


def call(job: str, request: dict[str, Any], seconds: float) -> Any:
    """Run a function of jobs.py, and raise its errors here. The start of a worker is not timed."""
    chosen = _available()
    reply = chosen.exchange(job, request, seconds)
    if reply and len(_idle) < _MOST_IDLE:
        _idle.append(chosen)
    else:
        chosen.stop()
    if not reply:
        raise Overrun(f"a computation was stopped at the limit of {seconds:g} s.")
    answer = json.loads(reply)
    if "error" in answer:
        raise getattr(errors, answer["error"], Overrun)(answer["message"])
    return answer["result"]


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()


_inherited: list[_Worker] = []


def _disown() -> None:
    """After a fork the workers belong to the parent."""
    _inherited.extend(_idle)
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
