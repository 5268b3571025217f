"""Runs the examples in the manual, each page in a folder of its own, beside `examples/`.

A `console` block holds `$ boundcalc ...` or `$ cat FILE` lines, each followed by its output, in
which `...` stands for any text. A `pycon` block is a doctest. A block that opens with
`title="NAME"` is saved under that name for the examples after it.
"""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, cli):
    for example in re.split(r"^\$ ", block.replace("\\\n    ", " "), flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        program, *words = shlex.split(command, comments=True)
        if program == "cat":
            output = Path(*words).read_text(encoding="utf-8")
        else:
            assert program == "boundcalc"
            run = cli(words)
            output = run.out or run.err
        matches = doctest.OutputChecker().check_output(expected, output, FLAGS)
        assert matches, f"$ {command}\n{output}"


def run_doctest(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_print_what_the_page_shows(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, cli)
        elif language == "pycon":
            run_doctest(block, names)
        else:
            assert language != "python", "write Python examples as pycon, so that they run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_catalog_page_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_catalog.py"))
    stored = writer["PAGE"].read_text(encoding="utf-8")
    assert stored == writer["page"](), "run: python docs/write_catalog.py"
