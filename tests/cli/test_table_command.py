"""The figures of Corollary 13 are checked against mpmath in tests/engine/test_table.py."""

import json
import os

import numpy as np
import pytest

import boundcalc as bc
from boundcalc._cli import common

SIZES = "table cor13 --for m --vary n=1,21 d_H=20+0*n eps=0.1 delta=0.05"
ROWS = [["1", "1937119"], ["21", "1900394"]]


def test_json_alone_is_printed_under_either_option(cli):
    assert cli(f"{SIZES} --json").json == cli(f"{SIZES} --format json").json
    assert cli(f"{SIZES} --json --format latex").json["rows"] == ROWS


def test_csv_is_alone_on_standard_output_and_its_notes_go_beside_it(cli):
    run = cli(f"{SIZES} --format csv")
    assert (run.status, run.out) == (0, "n,m\n1,1937119\n21,1900394\n")
    assert "erratum E3" in run.err


@pytest.mark.parametrize("targets", ["cor13 thm14", "cor13,thm14", "'Corollary 13' 'Theorem 14'"])
def test_several_results(cli, targets):
    run = cli(f"table {targets} --for m n=1 d_H=20 eps=0.01 delta=0.01 --printed --json")
    assert run.json["columns"] == ["m (cor13)", "m (thm14)", "m (thm14 repaired)"]


def test_formulas_are_told_from_values(cli):
    run = cli("table 'm >= a' 'm>=max(a,b)' a=2 'b=max(1,5)' --for m --json")
    assert run.json["rows"] == [["2", "5"]]


@pytest.mark.parametrize(
    ("name", "start"),
    [("t.tex", "% Needs"), ("t.md", "| n |"), ("t.CSV", "n,m"), ("t.json", "{"), ("t.bib", "@art")],
)
def test_the_output_name_gives_the_format(cli, tmp_path, name, start):
    assert cli(f"{SIZES} -o {tmp_path / name}").status == 0
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


def test_a_failure_leaves_the_old_file(cli, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    file = tmp_path / "t.json"
    cli(f"{SIZES} -o {file}")
    assert cli(f"{SIZES} extra=1 -o {file}").status == 2
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in cli(f"{SIZES} --digits 1 -o {file}").err
    assert json.loads(file.read_text())["rows"] == ROWS
    assert list(tmp_path.iterdir()) == [file]


def test_exit_status_is_1_only_if_no_cell_has_a_solution(cli):
    assert cli("table 'm <= a' --for m --vary a=0,1").status == 0
    assert cli("table 'm <= a' --for m --vary a=-1,0").status == 1


def test_a_long_table_reports_progress(cli, monkeypatch):
    monkeypatch.setattr(common, "_SECONDS_BEFORE_BAR", 0)
    run = cli("table x^2 --vary x=1..50 --json")
    assert "cells: 1 of 50" in run.err
    assert run.json["rows"][-1] == ["50", "2500"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("--format html", "Choose latex"),
        ("--format csv --standalone", "standalone is for LaTeX"),
        ("-o sizes.xlsx", "cannot tell a format"),
        ("--format latex --width 3.4", "in points"),
        ("--vary k", "cannot vary"),
        ("thm99", "no result named"),
        ("k 3", "with no space around ="),
        ("k = 3", "with no space around ="),
    ],
)
def test_bad_input_is_one_line(cli, extra, message):
    run = cli(f"{SIZES} {extra}")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


@pytest.mark.parametrize("name", ["thesis.tex", "refs.bib", "notes.md"])
def test_a_file_written_by_hand_is_replaced_only_by_force(cli, tmp_path, name):
    file = tmp_path / name
    file.write_text("mine")
    run = cli(f"{SIZES} -o {file}")
    assert (run.status, "--force" in run.err, file.read_text()) == (2, True, "mine")
    assert cli(f"{SIZES} -o {file} --force").status == 0
    assert cli(f"{SIZES} --digits 2 -o {file}").status == 0
    assert "mine" not in file.read_text()


def test_digits_may_be_a_numpy_integer():
    assert bc.table("x/3", x=1, digits=np.int64(3)).to_json()["rows"] == [["0.333"]]
