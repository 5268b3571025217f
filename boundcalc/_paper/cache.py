"""Findings kept between runs, so that a rerun checks only what changed.

They lie in the user's cache folder and never with the paper: a source that came with its own cache
could call its steps proved. A finding serves only the very code that made it.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

import boundcalc.errors
from boundcalc._files import PathLike

_FILE = "referee-1.sqlite"
_DAYS_KEPT = 90
_DAY = 24 * 60 * 60
_TABLE = "CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, day INT, seconds REAL, value)"


class Cache:
    """A fault of the file costs only time. It ends the use of the cache, and is left in `notes`."""

    def __init__(self, folder: Path | None) -> None:
        self.notes: list[str] = []
        self._folder, self._today = folder, int(time.time() // _DAY)
        self._database: sqlite3.Connection | None = None
        if folder is not None:
            with self._faults_noted():
                folder.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(folder / _FILE, isolation_level=None)
        self._run("PRAGMA synchronous = OFF")
        self._run(_TABLE)
        self._run("DELETE FROM findings WHERE day < ?", self._today - _DAYS_KEPT)

    def get(self, key: str, seconds: float) -> Any:
        """What was found with at least this much time, or None."""
        query = "SELECT value FROM findings WHERE key = ? AND seconds >= ?"
        with self._faults_noted():
            for (value,) in self._run(query, _digest(key), seconds):
                return json.loads(value)
        return None

    def put(self, key: str, seconds: float, value: object) -> None:
        row = _digest(key), self._today, seconds, json.dumps(value)
        self._run("REPLACE INTO findings VALUES (?, ?, ?, ?)", *row)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._faults_noted():
            if self._database:
                return self._database.execute(statement, values).fetchall()
        return []

    @contextmanager
    def _faults_noted(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error) as error:
            self.notes.append(
                f"The cache {self._folder}/{_FILE} was not used ({error}). Delete it."
            )
            self.close()


def opened(choice: bool | PathLike) -> closing[Cache]:
    """`choice` is a folder, True for the usual one, or False for none."""
    if isinstance(choice, bool):
        return closing(Cache(platformdirs.user_cache_path("boundcalc") if choice else None))
    return closing(Cache(Path(choice)))


def _digest(key: str) -> str:
    return hashlib.sha256(_code() + key.encode(errors="replace")).hexdigest()


@cache
def _code() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(boundcalc.errors.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()
