"""`referee` on the example paper, whose slip is sqrt(x/8) + sqrt(x/8) = sqrt(x/4)."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc._paper import referee

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "referee"
SLIP = r"\sqrt{\frac{T \ln N}{4}}. \qedhere"
TEXT = (EXAMPLE / "paper.tex").read_text()
LINE = TEXT[: TEXT.index(SLIP)].count("\n") + 1
RUN = "referee paper.tex --timeout 30"


@pytest.fixture(autouse=True)
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(EXAMPLE / "paper.tex", "paper.tex"))


def test_the_slip_is_the_one_suspect(cli):
    run = cli(f"{RUN} --json")
    (suspect,) = (link for link in run.json["links"] if link["verdict"] == "suspect")
    assert (run.status, suspect["file"], suspect["line"]) == (1, "paper.tex", LINE)
    assert {"reading", "assumed", "reductions", "witness", "reason"} <= suspect.keys()
    assert run.json["counts"]["proved"] >= 5
    assert cli(RUN).out.startswith(f"paper.tex:{LINE}: suspect")


def test_a_rerun_after_the_mend_checks_that_link_alone(paper, monkeypatch):
    assert not bc.referee(paper, timeout=30)
    judged, judge = [], referee.judge
    monkeypatch.setattr(referee, "judge", lambda *job: judged.append(job[0]) or judge(*job))
    paper.write_text("\n\n" + TEXT.replace(SLIP, SLIP.replace("4", "2")))
    review = bc.referee(paper, timeout=30)
    assert review
    assert [step.link.line for step in judged] == [LINE + 2]
    assert review.links[-1].verdict == "proved"


def test_a_fault_on_one_link_costs_only_that_link(paper, monkeypatch):
    judge = referee.judge
    monkeypatch.setattr(
        referee, "judge", lambda step, t: 1 / 0 if step.link.line == LINE - 1 else judge(step, t)
    )
    review = bc.referee(paper, timeout=30, cache=False)
    assert [link.verdict for link in review.links[-2:]] == ["unknown", "suspect"]
    assert "ZeroDivisionError" in review.links[-2].reason


def test_the_author_answers_in_a_comment_a_project_or_an_option(cli, paper):
    answer = f"accept paper.tex:{LINE} as a test"
    head = 'format = "boundcalc-project"\nversion = 1\n'
    Path("boundcalc.toml").write_text(f'{head}[referee]\nanswers = ["{answer}"]')
    assert cli(f"{RUN} --project .").status == 0
    assert cli(f"{RUN} --answer '{answer}'").status == 0
    paper.write_text(TEXT.replace(SLIP, SLIP + " % boundcalc: accept as a test"))
    assert cli(RUN).status == 0


def test_an_archive_names_its_own_paths_and_every_report_is_written(cli):
    Path("source/tex").mkdir(parents=True)
    Path("source/tex/main.tex").write_text(TEXT)
    shutil.make_archive("source", "gztar", "source")
    run = cli("referee source.tar.gz --timeout 30 -o a.html -o a.md -o a.json")
    assert (run.status, run.out.split(":")[0]) == (1, "tex/main.tex")
    assert Path("a.html").read_text().count("<dt>Proof") >= 5
    assert f"tex/main.tex:{LINE}" in Path("a.md").read_text()
    assert json.loads(Path("a.json").read_text())["counts"]["suspect"] == 1


@pytest.mark.parametrize("name", ["github-workflow.yml", "pre-commit-config.yaml"])
def test_the_commands_in_the_examples_fail_on_the_slip(cli, name):
    (command,) = re.findall(r"(?:run|entry): boundcalc (.*)", (EXAMPLE / name).read_text())
    assert cli([*shlex.split(command), "--timeout", "30"]).status == 1
    for report in re.findall(r"(?:sarif_file|path): (referee\S+)", (EXAMPLE / name).read_text()):
        assert Path(report).exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing.tex", "there is no file or folder"),
        ("empty.tex", "holds no text"),
        ("paper.tex -o paper.tex --force", "End it in .html"),
        ("paper.tex -o missing/a.html", "its folder is missing"),
        ("paper.tex --jobs 0", "jobs must be"),
        ("paper.tex --timeout 0", "timeout"),
        ("paper.tex --answer nonsense", "nonsense"),
    ],
)
def test_bad_input(cli, paper, words, message):
    Path("empty.tex").touch()
    run = cli(f"referee {words}")
    assert (run.status, message in run.err, paper.read_text()) == (2, True, TEXT), run.err
