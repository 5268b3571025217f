"""init, build, and the other commands on a project's entries."""

import math
import os
from pathlib import Path

import pytest

HEAD = 'format = "boundcalc-project"\nversion = 1\n'
TABLE = "[tables.{0}]\ntarget = 'x^2'\nvary.x = [{1}]\noutput = '{2}'\n"
OCCAM = "size=1000 eps=0.1 delta=0.05 --project boundcalc.toml --json"
SAMPLE_SIZE = math.ceil(50 * math.log(40_000))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*entries):
    Path("boundcalc.toml").write_text(HEAD + "\n".join(entries))


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_the_starter_builds_and_compiles(cli, pdflatex):
    assert cli("init").status == 0
    run = cli("build --json")
    assert (run.status, run.json["claims"]["exponential"]["verdict"]) == (0, "proved")
    assert (
        f"{{\\SampleSize}}{{\\ensuremath{{{SAMPLE_SIZE}}}}}"
        in Path("generated/numbers.tex").read_text()
    )
    pdflatex(
        r"\documentclass{article}\usepackage{booktabs}\input{generated/numbers}\begin{document}"
        r"\SampleSize{} and $m = \SampleSize$ \input{generated/sizes}\end{document}"
    )


def test_init_never_overwrites(cli):
    Path("boundcalc.toml").write_text("mine")
    assert [cli(f"init {where}").status for where in ("", ".", "paper", "paper")] == [2, 2, 0, 2]
    assert Path("boundcalc.toml").read_text() == "mine"
    assert cli("build paper --check").status == 1


def test_every_command_takes_the_files_entries(cli):
    cli("init")
    project = "--project boundcalc.toml"
    assert cli(f"solve occam --for m {OCCAM}").json["answer"] == {"m": str(SAMPLE_SIZE)}
    assert cli(f"table occam --for m {OCCAM}").json["rows"] == [[str(SAMPLE_SIZE)]]
    assert float(cli(f"eval occam {OCCAM}").json["value"]) == pytest.approx(50 * math.log(40_000))
    assert "Examples for a finite class" in cli(f"show occam {project}").out
    curve = "--for m --vary d=1,9 --family conjunctions eps=0.1 delta=0.1 -o p.svg"
    assert cli(f"plot occam {curve} {project}").status == 0
    assert "log(size)" in cli(f"simplify occam {project}").out
    assert "conjunctions" in cli(f"list {project}").out


def test_check_finds_stale_files_and_writes_nothing(cli):
    write(TABLE.format("a", 2, "out/a.tex"))
    assert (cli("build --check").status, Path("out").exists()) == (1, False)
    assert cli("build --json").json["files"] == {"out/a.tex": "written"}
    Path("out/a.tex").write_bytes(Path("out/a.tex").read_bytes().replace(b"\n", b"\r\n"))
    assert cli("build --check").status == 0
    write(TABLE.format("a", 3, "out/a.tex"))
    before = contents()
    assert cli("build --check --json").json["files"] == {"out/a.tex": "stale"}
    assert contents() == before


@pytest.mark.parametrize(
    ("entry", "status", "words"),
    [
        ("[claims.c]\nclaim = 'x^2 >= x'", 1, "refuted  c: x^2 >= x"),
        ("[claims.c]\nclaim = 'exp(x) >= 1 + x + x^3/6'\ntimeout = 1e-9", 3, "unknown  c"),
        ("[claims.c]\nclaim = 'log(x) <= x'", 2, "boundcalc.toml, [claims.c]: "),
        ("[tables.t]\ntarget = 'm < 0'\nfor = 'm'\noutput = 't.md'", 1, "1 marked none"),
        ("[numbers.X]\ntarget = 'm < 0'\nfor = 'm'\n[output]\nmacros = 'n.tex'", 1, "no solution"),
    ],
)
def test_the_exit_status_is_fit_for_ci(cli, entry, status, words):
    write(entry)
    run = cli("build")
    assert run.status == status
    assert words in run.out + run.err


def test_a_quoted_number_keeps_its_erratum(cli):
    values = "values = { n = 1, d_H = 20, eps = 0.01, delta = 0.01 }"
    entry = "[numbers.Few]\ntarget = 'thm14'\nfor = 'm'\nprinted = true"
    write(f"{entry}\n{values}\n[output]\nmacros = 'n.tex'")
    remark = "25,781   (refuted as printed; erratum E4; repaired: 6,362)"
    assert remark in cli("build").out
    assert remark in Path("n.tex").read_text()


def test_a_bad_entry_stops_every_write(cli):
    write(TABLE.format("a", 2, "a.csv"), TABLE.format("b", "'2 +'", "b.csv"))
    before = contents()
    assert cli("build").status == 2
    assert contents() == before


def test_a_failed_write_puts_the_earlier_files_back(cli, monkeypatch):
    def replace(source, target, real=os.replace):
        if Path(target).name == "c.csv":
            raise OSError(28, "No space left on device")
        real(source, target)

    write(TABLE.format("a", 2, "a.csv"))
    cli("build")
    write(*(TABLE.format(n[-1], 3, f"{n}.csv") for n in ("a", "new/deep/b", "c")))
    before = contents()
    monkeypatch.setattr(os, "replace", replace)
    assert "No space left" in cli("build").err
    assert contents() == before


def test_hand_written_latex_is_never_overwritten(cli):
    write(TABLE.format("a", 2, "a.csv"), TABLE.format("b", 2, "paper.tex"))
    Path("paper.tex").write_text(r"\documentclass{article}")
    before = contents()
    assert "paper.tex was not written by boundcalc" in cli("build").err
    assert contents() == before


def test_an_output_that_is_a_link_is_refused(cli):
    write(TABLE.format("a", 2, "a.csv"))
    Path("data.csv").write_text("mine")
    Path("a.csv").symlink_to("data.csv")
    assert cli("build").status == 2
    assert Path("data.csv").read_text() == "mine"


def test_a_missing_project_points_to_init(cli):
    assert "boundcalc init" in cli("build").err


def test_a_project_sets_a_table_for_its_page_and_shares_its_own_functions(cli):
    Path("boundcalc.toml").write_text("""format = "boundcalc-project"
version = 1
let = ["h(u) = u^2"]
[bounds.mine]
requires = "m >= h(n)"
[claims.square]
claim = "h(x) >= g(x)"
let = "g(u) = 2*u - 1"
[tables.t]
target = ["mine", "m >= h(n) + 1"]
for = "m"
vary = { n = [3] }
bare = true
font_size = "small"
output = "t.tex"
""")
    assert cli("build").status == 0
    latex = Path("t.tex").read_text()
    assert r"$3$ & $9$ & $10$ \\" in latex
    assert (r"{\small" in latex, r"\caption" in latex) == (True, False)
    assert cli("table t --project . --latex").out in latex
