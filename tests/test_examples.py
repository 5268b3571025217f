"""Runs what is under examples/, on a copy."""

import math
import shutil
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def paper(tmp_path):
    for name in ("boundcalc.toml", "paper.tex"):
        shutil.copy(EXAMPLES / "paper" / name, tmp_path)
    return tmp_path


def test_the_papers_claims_are_proved_and_its_numbers_are_right(cli, paper):
    run = cli(["build", paper, "--json"])
    assert run.status == 0, run.out
    assert {claim["verdict"] for claim in run.json["claims"].values()} == {"proved"}
    # Proposition 1 of the paper, in floating point.
    for name, n in (("Alone", 1), ("Together", 20)):
        m = 200 * (math.log(256) + math.log(math.comb(1000, 3) / 0.01) / n)
        assert run.json["numbers"][name]["value"] == str(math.ceil(m))
    assert cli(["build", paper, "--check"]).status == 0


def test_the_paper_compiles_with_every_reference_resolved(cli, paper, pdflatex):
    cli(["build", paper])
    source = (paper / "paper.tex").read_text()
    pdflatex(source)
    subprocess.run(["bibtex", "document"], cwd=paper, check=True, capture_output=True)
    pdflatex(source)
    log = pdflatex(source).with_suffix(".log").read_text(errors="replace")
    assert "undefined" not in log


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    notebook = nbformat.read(folder / "tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # A result that fails to draw itself does not stop the cell.
    assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []
    assert any(
        "image/png" in o.get("data", {}) or "image/svg+xml" in o.get("data", {}) for o in outputs
    )
    shown = "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    assert all(
        text in shown
        for text in ("Certified: fails at", r"Proved: $\log(", r"Refuted: $\log(", "1 suspect")
    )
