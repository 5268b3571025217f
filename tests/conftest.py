import json
import shlex
import shutil
import subprocess
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from boundcalc._cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """No test reads or fills the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_cache_path", lambda name: folder)
        yield


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, on a shell-style string or a list of words."""

    def run(command):
        words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        capsys.readouterr()
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a whole LaTeX document; fail on an error or an overfull box. Returns the PDF."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed (Debian: texlive-latex-recommended)")

    def compile_document(source):
        (tmp_path / "document.tex").write_text(source, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "document.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert run.returncode == 0, run.stdout[-2000:]
        assert "Overfull" not in run.stdout, run.stdout[run.stdout.find("Overfull") :][:1000]
        return tmp_path / "document.pdf"

    return compile_document
