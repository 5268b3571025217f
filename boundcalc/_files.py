"""Reading users' text files, and writing files whole or not at all."""

import glob
import math
import os
import shutil
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from boundcalc._words import clipped, listed
from boundcalc.errors import FileError, InputError, LimitError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 64 * 2**20

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# People write these by hand, so one is replaced only if its last line shows that it is ours.
_COMMENTS = {".tex": "% {}\n", ".bib": "% {}\n", ".md": "\n<!-- {} -->\n"}
_BUILT = "Written by boundcalc build. Edit the project file, not this one."


def read_text(path: PathLike, limit: int = MAX_FILE_BYTES) -> str:
    """A file's text with plain newlines, whether saved as UTF-8, UTF-16 or Windows-1252."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit // 2**20} MiB.")
    return decoded(data, path)


def decoded(data: bytes, name: PathLike, *last_resorts: str) -> str:
    from charset_normalizer import from_bytes

    # Formulas look like noise to the library's scores, so the first encoding that fits is taken.
    encodings = [*_ENCODINGS, *last_resorts]
    fitting = from_bytes(data, cp_isolation=encodings, threshold=math.inf)
    best = min(fitting, key=lambda match: encodings.index(match.encoding), default=None)
    if best is None or "\0" in str(best):
        raise FileError(f"{name} is not a text file. Save it as UTF-8 text.")
    return str(best).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def write_file(path: PathLike, content: str | bytes, *, force: bool = False) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was.

    A .tex, .bib or .md file that is someone's own work is replaced only with `force`. Text for
    such a file gains a last line by which it is known again; bytes are written as they are.
    """
    data = _signed(path, content).encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as /dev/stdout, must not be replaced.
            Path(path).write_bytes(data)
            return
        if not force:
            require_replaceable(path)
        _replace(Path(path).resolve(), data)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}.") from error


def require_replaceable(path: PathLike) -> None:
    """Call it before a long run, to fail early."""
    if is_own_work(path):
        raise FileError(
            f"{path} was not written by boundcalc, or was edited since, so nothing was written. "
            "Name another file, or replace it with --force (in Python, force=True)."
        )


def is_own_work(path: PathLike) -> bool:
    """Whether a .tex, .bib or .md file holds anything that boundcalc did not write."""
    if not (_comment(path, "") and os.path.isfile(path)):
        return False
    try:
        text = read_text(path)
    except (FileError, LimitError):
        return True
    body, _, _ = text.rpartition(
        _comment(path, "Written by boundcalc").partition(" -->")[0].rstrip()
    )
    is_built = text.startswith(built(path, "").strip())
    return bool(text.strip()) and not is_built and text != _signed(path, body)


def built(path: PathLike, content: str) -> str:
    """With a first line that tells readers, and later builds, that the file is generated."""
    comment = _comment(path, _BUILT)
    return comment[1:] + "\n" + content if comment.startswith("\n") else comment + content


def _comment(path: PathLike, text: str) -> str:
    suffixes = (Path(name).suffix.lower() for name in (path, os.path.realpath(path)))
    return next(filter(None, map(_COMMENTS.get, suffixes)), "").format(text)


def _signed(path: PathLike, text: str) -> str:
    if not _comment(path, ""):
        return text
    text = text.removesuffix("\n") + "\n"
    return text + _comment(path, f"Written by boundcalc, checksum {zlib.crc32(text.encode()):08x}")


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except FileNotFoundError:
        # Another writer of this file finished first, and swept our draft away.
        if not target.exists():
            raise
    finally:
        draft.unlink(missing_ok=True)
    sweep_drafts(target)


def sweep_drafts(target: Path) -> None:
    """Remove what a writer of this file left behind when it was killed."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            draft.unlink()


def checked_ending(path: PathLike, endings: Collection[str]) -> str:
    ending = Path(path).suffix.lower()
    if ending not in endings:
        known = listed(filter(None, endings), "or")
        raise InputError(f"cannot tell a format from {clipped(str(path))}. End it in {known}.")
    return ending
