"""The files of a paper, on disk or in an archive. Nothing outside is read, and nothing unpacked."""

import gzip
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from boundcalc._files import PathLike, decoded
from boundcalc._formula.source import Token
from boundcalc._paper.source.lexer import tokens_of
from boundcalc._words import clipped
from boundcalc.errors import FileError, LimitError

MAX_FILES = 20_000
MAX_ARCHIVE_BYTES = 512 * 2**20
MAX_SOURCE_BYTES = 16 * 2**20
MAX_KEPT_BYTES = 64 * 2**20

_NO_SOURCE = re.compile(r"(?i).*\.(pdf|png|jpe?g|e?ps|svg|gif|tiff?|zip|gz|mp4|csv|dat|bib|np[yz])")
_CLASS = re.compile(r"(?m)^[^%\n]*\\document(?:class|style)\s*(?:\[[^]]*\])?\s*\{([^}]*)\}")
_BEGINNING = re.compile(r"(?m)^[^%\n]*\\begin\s*\{document\}")


class Folder:
    """Names are paths from the folder's top. `mains` are the documents to read."""

    def __init__(self, paper: PathLike) -> None:
        path = Path(paper)
        if not (path.is_dir() or path.is_file()):
            raise FileError(f"there is no file or folder {paper}. Name the main .tex file.")
        self.path = path
        self.top = path if path.is_dir() else path.parent
        self._packed = None if path.is_dir() else _unpacked(path)
        self.is_archive = self._packed is not None
        self.read_names: set[str] = set()
        self.mains = self._documents() if path.is_dir() or self.is_archive else [path.name]

    def shown(self, name: str) -> str:
        """The path from the current folder, or the path inside the archive."""
        return name if self.is_archive else Path(os.path.relpath(self.top / name)).as_posix()

    def tokens(self, name: str) -> list[Token]:
        self.read_names.add(name)
        return tokens_of(self.text(name), self.shown(name))

    def text(self, name: str) -> str:
        if self._packed is not None:
            data = self._packed[name]
        else:
            try:
                with open(self.top / name, "rb") as file:
                    data = file.read(MAX_SOURCE_BYTES + 1)
            except OSError as error:
                raise FileError(f"cannot read {self.shown(name)}: {error.strerror}.") from error
        if len(data) > MAX_SOURCE_BYTES:
            raise LimitError(f"{name} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB.")
        if data.startswith(b"%PDF"):
            raise FileError(f"{self.shown(name)} is a PDF. Name its LaTeX source.")
        # A stray byte in a comment or a name is no reason to lose a chapter.
        return decoded(data, self.shown(name), "latin_1")

    def find(self, names: Sequence[str], folders: Sequence[str], is_required: bool) -> str | None:
        paths = [posixpath.normpath(posixpath.join(f, name)) for f in folders for name in names]
        inside = [path for path in paths if self._is_inside(path)]
        found = next(filter(self._exists, inside), None)
        if found is None and is_required:
            # Windows and macOS take a name in any case.
            lowered = {path.lower() for path in inside}
            found = next((name for name in self._names if name.lower() in lowered), None)
        if found is None and len(inside) < len(paths):
            raise FileError(
                f"{clipped(names[-1])} lies outside the paper's folder, and was not read. "
                "Name a folder that holds both."
            )
        if found is None and is_required:
            raise FileError(f"{clipped(names[-1])} is missing, and was left out.")
        return found

    def _is_inside(self, name: str) -> bool:
        if self.is_archive or not name.isprintable():
            return not name.startswith(("/", "../")) and name.isprintable()
        return Path(os.path.realpath(self.top / name)).is_relative_to(os.path.realpath(self.top))

    def _exists(self, name: str) -> bool:
        return os.path.isfile(self.top / name) if self._packed is None else name in self._packed

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._packed or islice(self._walk(), MAX_FILES))

    def _walk(self) -> Iterator[str]:
        for folder, inner, files in islice(os.walk(self.top), MAX_FILES):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            names = (Path(folder, file).relative_to(self.top).as_posix() for file in files)
            sources = (name for name in names if name.lower().endswith((".tex", ".ltx")))
            yield from (name for name in sources if self._is_inside(name) and self._exists(name))

    def _documents(self) -> list[str]:
        """Every whole document, as a paper and its supplement are; or else every .tex file."""
        sources = [name for name in self._names if name.lower().endswith((".tex", ".ltx"))]
        if not sources:
            raise FileError(f"{self.path} holds no .tex file. Name the paper's LaTeX source.")
        sources.sort(key=lambda name: name.count("/"))
        documents = []
        for name in sources:
            try:
                text = self.text(name)
            except FileError:
                continue
            kind = _CLASS.search(text)
            is_part = kind and kind[1] in ("subfiles", "standalone")
            if (kind or _BEGINNING.search(text)) and not is_part:
                documents.append((not _BEGINNING.search(text), name))
        return [name for _, name in sorted(documents, key=lambda each: each[0])] or sources


def _unpacked(path: Path) -> dict[str, bytes] | None:
    """The sources in an archive. Its kind is told by content: arXiv's downloads have no ending."""
    try:
        with open(path, "rb") as file:
            start = file.read(262)
        if start.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                files = (each for each in archive.infolist() if not each.is_dir())
                return _kept(path, ((f.filename, f.file_size, archive.open(f)) for f in files))
        if start.startswith((b"\x1f\x8b", b"BZh", b"\xfd7zXZ")) or start[257:] == b"ustar":
            if start.startswith(b"\x1f\x8b") and not tarfile.is_tarfile(path):
                with gzip.open(path) as single:
                    return {
                        f"{path.stem.removesuffix('.tex')}.tex": single.read(MAX_SOURCE_BYTES + 1)
                    }
            with tarfile.open(path) as tar:
                members = ((m.name, m.size, tar.extractfile(m) if m.isreg() else None) for m in tar)
                return _kept(path, members)
    except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as e:
        raise FileError(f"cannot read the archive {path}: {clipped(str(e))}.") from e
    return None


def _kept(path: Path, members: Iterator[tuple[str, int, IO[bytes] | None]]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    total = kept = 0
    for count, (member, size, content) in enumerate(members, start=1):
        name = posixpath.normpath(member.replace("\\", "/"))
        is_source = not (_NO_SOURCE.fullmatch(name) or re.search(r"^/|(^|/)\.|__MACOSX", name))
        total, kept = total + size, kept + size * is_source
        if count > MAX_FILES or total > MAX_ARCHIVE_BYTES or kept > MAX_KEPT_BYTES:
            raise LimitError(
                f"{path} is past the limit of {MAX_FILES:,} files, {MAX_ARCHIVE_BYTES >> 20} MiB "
                f"unpacked, or {MAX_KEPT_BYTES >> 20} MiB of text. Leave out figures and data."
            )
        if is_source and content:
            files[name] = content.read(size)
    return files
