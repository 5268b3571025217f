import json
from dataclasses import replace

import pytest

from boundcalc import theorems


def test_json_has_the_fixed_keys(cli):
    run = cli("audit lemma-9 lem31 --json")
    assert run.status == 0
    keys = ("id", "as_printed", "evidence")
    assert [tuple(map(entry.get, keys)) for entry in run.json["results"]] == [
        ("lem9", "fails", "witness"),
        ("lem31", "cited", "none"),
    ]
    assert run.json["results"][0]["repaired"]["evidence"] == "tested"


def test_the_exit_status_is_1_when_the_catalog_is_wrong(cli, monkeypatch):
    wrong = theorems.CATALOG.replacing(replace(theorems.CATALOG["lem9"], status="holds"))
    monkeypatch.setattr(theorems, "CATALOG", wrong)
    run = cli("audit lem9 --samples 0")
    assert run.status == 1
    assert run.out.startswith("The audit FAILS: the computation disagrees with the catalog on lem9")


def test_the_file_name_sets_the_format(cli, tmp_path):
    for name in ("report.tex", "report.json", "report.txt"):
        assert "Wrote" in cli(["audit", "lem31", "-o", tmp_path / name]).out
    assert (tmp_path / "report.tex").read_text().startswith(r"\documentclass")
    assert json.loads((tmp_path / "report.json").read_text())["passed"] is True
    assert "As printed: cited" in (tmp_path / "report.txt").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("lem99", "no result named"),
        ("--samples many", "invalid int"),
        ("--timeout nan", "positive number"),
        ("--models missing.json", "cannot read missing.json"),
        ("lem31 -o missing/report.tex", "cannot write"),
    ],
)
def test_bad_input_gets_one_line(cli, words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli(f"audit {words}")
    assert run.status == 2
    assert message in run.err
    assert run.err.count("\n") == 1


def test_running_out_of_time_is_neither_a_pass_nor_a_fault(cli):
    run = cli("audit lem30.tate --timeout 0.001 --json")
    assert run.status == 3
    assert (run.json["passed"], run.json["faults"]) == (False, [])
    assert run.json["steps"][0]["evidence"] == "none"


def test_force_replaces_a_file_written_by_hand(cli, tmp_path):
    (file := tmp_path / "audit.tex").write_text("mine")
    assert (cli(f"audit thm3 -o {file}").status, file.read_text()) == (2, "mine")
    assert cli(f"audit thm3 -o {file} --force").status == 0
    assert "Theorem 3" in file.read_text()
