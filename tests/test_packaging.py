"""Builds the wheel from the sdist, and uses it in a fresh environment outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run(*command, cwd, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_is_complete_and_does_each_job(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    copy, place = tmp_path / "copy", tmp_path / "environment"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "boundcalc", copy / "boundcalc", ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")

    files = [path for path in (copy / "boundcalc").rglob("*") if path.is_file()]
    expected = {path.relative_to(copy).as_posix() for path in files}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == expected
    assert "boundcalc/py.typed" in packed

    venv.create(place)
    pip = (sys.executable, "-m", "pip", "--python", place / "bin" / "python")
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=tmp_path)
    # Borrows the dependencies. A path added this way does not bring the editable checkout along.
    (packages,) = place.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(copy)
    (tmp_path / "sim.py").write_text("raise SystemExit('a user file shadowed the package')")

    words = "solve thm12 --for m --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05 --json"
    output = run(place / "bin" / "boundcalc", *words.split(), cwd=tmp_path)
    assert json.loads(output)["answer"] == {"m": "809234"}
    shutil.copy(ROOT / "examples" / "referee" / "paper.tex", tmp_path)
    words = "referee paper.tex --no-cache -o report.html --json"
    output = run(place / "bin" / "boundcalc", *words.split(), cwd=tmp_path, status=1)
    assert json.loads(output)["counts"]["suspect"] == 1  # The example's one planted slip.
    assert "<math" in (tmp_path / "report.html").read_text(encoding="utf-8")

    (tmp_path / "held.csv").write_text("loss\n" + "0\n" * 100)
    words = "certify held.csv delta=0.05 --json"
    output = run(place / "bin" / "boundcalc", *words.split(), cwd=tmp_path)
    # With no error in m trials, the exact limit is 1 - delta^(1/m).
    assert 0 <= float(json.loads(output)["mean"]["upper"]) - (1 - 0.05**0.01) < 1e-4

    words = "optimise x+4/x --over x --json"
    output = run(place / "bin" / "boundcalc", *words.split(), cwd=tmp_path)
    assert json.loads(output)["bound"] == "4"  # By AM-GM.

    script = "import boundcalc.sim as sim; print(sim.__file__)"
    assert str(place) in run(place / "bin" / "python", "-c", script, cwd=tmp_path)


def test_the_package_has_no_links_which_a_clone_on_windows_would_lose():
    assert [path for path in (ROOT / "boundcalc").rglob("*") if path.is_symlink()] == []
