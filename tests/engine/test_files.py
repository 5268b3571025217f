"""Reading and writing files, and the versions of stored ones."""

import pytest

from boundcalc._files import built, read_text, write_file
from boundcalc._stored import Format, damage_reported, write_json
from boundcalc.errors import FileError

TEXTS = ["é", "x²≥0", "µ±1°", "Größe;Maß\n1,5;2\n", "{}{}\\\\%%$$^^__é", "δ – “q”", "名前,x\n", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_is_read_as_it_was_typed(tmp_path, encoding):
    for text in TEXTS:
        typed = text.encode(encoding, "replace").decode(encoding)
        (tmp_path / "a").write_bytes(typed.replace("\n", "\r\n").encode(encoding))
        assert read_text(tmp_path / "a") == typed


@pytest.mark.parametrize("name", ["thesis.tex", "REFS.BIB", "notes.md"])
def test_a_file_written_by_hand_needs_force(tmp_path, name):
    path = tmp_path / name
    path.write_text("Written by boundcalc, or so I say.")
    with pytest.raises(FileError, match="--force"):
        write_file(path, "table")
    assert path.read_text() == "Written by boundcalc, or so I say."
    write_file(path, "table", force=True)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_file(path, "second")
    assert path.read_text().startswith("second\n")
    for edited in ("mine " + path.read_text(), path.read_text() + "mine\n"):
        path.write_text(edited)
        with pytest.raises(FileError, match="edited since"):
            write_file(path, "third")
    path.write_text(built(path, "a table"))
    write_file(path, "fourth")
    assert path.read_text().startswith("fourth\n")


def test_a_link_does_not_hide_a_paper(tmp_path):
    (tmp_path / "paper.tex").write_text("mine")
    (tmp_path / "out.txt").symlink_to("paper.tex")
    with pytest.raises(FileError, match="--force"):
        write_file(tmp_path / "out.txt", "table")


def test_the_draft_of_a_killed_writer_is_swept_away(tmp_path):
    for name in (".t[1].csv.0123abcd.tmp", ".t[1].csv.mine.tmp"):
        (tmp_path / name).write_text("half")
    write_file(tmp_path / "t[1].csv", "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".t[1].csv.mine.tmp", "t[1].csv"]


def test_stored_files_name_their_format_and_version(tmp_path):
    kind, path = Format("boundcalc-thing", 2, "Make one."), tmp_path / "a.json"
    write_json(path, kind.stamped({"rows": [1]}))
    assert kind.load(path) == {"format": "boundcalc-thing", "version": 2, "rows": [1]}
    assert kind.checked({"format": kind.name, "version": 1})["version"] == 1
    for text, cause in [
        ('{"format": "boundcalc-thing", "version": 3}', "Upgrade"),
        ('{"format": "boundcalc-thing", "version": true}', "no valid format version"),
        ("[]", "not a boundcalc-thing file. Make one."),
        ('{"format": ', "not whole JSON"),
    ]:
        path.write_text(text)
        with pytest.raises(FileError, match=cause):
            kind.load(path)
    with pytest.raises(FileError, match="damaged"), damage_reported(path):
        {}["rows"]
