"""Where a build may write, and writing all of its files or none."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from boundcalc._files import read_text, require_replaceable, write_file
from boundcalc._project.document import Entry
from boundcalc._words import clipped, listed
from boundcalc.errors import FileError


def output_path(entry: Entry, key: str, suffixes: Collection[str], taken: set[str]) -> Path:
    """A file in the project's folder that no other entry writes. It is added to `taken`."""
    name = entry.text(key).replace("\\", "/")
    path = entry.path.parent / name
    if not name.isprintable() or path.suffix.lower() not in suffixes:
        raise entry.error(f"'{clipped(name)}' must end in {listed(suffixes, 'or')}.", key)
    try:
        real, is_link = path.resolve(), path.is_symlink()
    except (OSError, RuntimeError):
        raise entry.error(f"'{clipped(name)}' cannot name a file.", key) from None
    is_inside = real.is_relative_to(entry.path.parent.resolve()) and not PureWindowsPath(name).drive
    if is_link or not is_inside:
        raise entry.error(
            f"'{clipped(name)}' is a link or is outside the project's folder. Name a file in it.",
            key,
        )
    # On Windows and macOS, names that differ only in case are one file.
    if str(real).lower() in taken:
        raise entry.error(f"'{clipped(name)}' is already in use. Choose another name.", key)
    taken.add(str(real).lower())
    return path


def is_current(path: Path, content: str) -> bool:
    """Line ends do not count: Git changes them on Windows."""
    return path.is_file() and read_text(path) == content


def write_all(files: Mapping[Path, str], force: bool) -> None:
    """If any file cannot be written, those before it are put back as they were."""
    before = {path: _replaceable(path, force) for path in files}
    folders = {folder for path in files for folder in path.parents if not folder.exists()}
    touched = []
    try:
        for path, content in files.items():
            _make_folder(path.parent)
            touched.append(path)
            write_file(path, content.encode(), force=True)
    except BaseException:
        for path in touched:
            with suppress(OSError, FileError):
                if (old := before[path]) is None:
                    path.unlink()
                else:
                    write_file(path, old, force=True)
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise


def _replaceable(path: Path, force: bool) -> bytes | None:
    """The file's bytes, if it exists. A slip such as output = "paper.tex" must not cost a paper."""
    if not path.exists():
        return None
    if not path.is_file():
        raise FileError(f"cannot write {path}: it is not a file. Name another output.")
    if not force:
        require_replaceable(path)
    return path.read_bytes()


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {folder}: {error.strerror}.") from error
