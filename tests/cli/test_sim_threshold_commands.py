"""sim growth, sim shatter and sim samples, as a user runs them."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from boundcalc.sim import ThresholdNetwork, Weights

SQUARE = "a,0,0\na,1,0\na,0,1\na,1,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("square.csv").write_text(SQUARE)


def test_growth_of_one_unit_is_covers_formula(cli):
    rows = cli("sim growth d=2 l=1 k=1 m=1..6 --json").json["rows"]
    # m² - m + 2 ways to cut m points in the plane with a line.
    expected = [str(m * m - m + 2) for m in range(1, 7)]
    assert [row["count"] for row in rows] == [row["cover"] for row in rows] == expected


def test_growth_shows_each_bound_as_printed(cli):
    first, last = cli("sim growth d=2 l=2 k=2 n=2 m=1,8 d_H=3 --json").json["rows"]
    assert (first["eq51"], first["lem11"]) == (None, None)

    def sauer(m, d):
        return sum(math.comb(m, i) for i in range(d + 1))

    assert int(last["all"]) == 2**16
    assert int(last["sauer"]) == sauer(16, 3)
    assert int(last["sauer_network"]) == sauer(16, 3) ** 4 * sauer(8, 3) ** 2
    assert float(last["lem11"]) == pytest.approx((math.e * 8 / 3) ** 6)
    assert int(last["lem11_repaired"]) == sauer(16, 10)
    assert float(last["eq51"]) == pytest.approx((math.e * 16 * 5 / 18) ** 18)


def test_growth_reads_a_spreadsheets_file_and_says_what_a_count_means(cli):
    rows = [f"{task};{x};{y}" for task in "ab" for x in ("0", "0,5") for y in ("0", "1,5")]
    Path("p.csv").write_text("\n".join(["Meine Punkte", "", "task;x;y", *rows]), "utf-8-sig")
    run = cli("sim growth l=1 k=1 --points p.csv -o out.csv")
    assert "only a lower bound on the growth function" in run.out
    # Two tasks on a square, from tests/cases/growth.jsonl.
    assert [*csv.DictReader(Path("out.csv").read_text().splitlines())][-1]["count"] == "76"


def test_growth_past_the_budget_is_sampled_and_repeats(cli, monkeypatch):
    monkeypatch.setattr("boundcalc.sim._threshold.growth.LONG_SAMPLE", 10**7)
    command = "sim growth d=3 l=2 k=2 n=2 m=7 --seed 3"
    (exact,) = cli(f"{command} --json").json["rows"]
    (sampled,) = cli(f"{command} --budget 1e6 --json").json["rows"]
    assert (exact["exact"], sampled["exact"]) == (True, False)
    assert int(exact["count"]) / 2 < int(sampled["count"]) <= int(exact["count"])
    assert f"{int(sampled['count']):,}  lower bound" in cli(f"{command} --budget 1e6").out


def test_shatter_gives_a_missed_labelling_or_weights(cli):
    run = cli("sim shatter l=1 k=1 --points square.csv --json")
    assert (run.status, run.json["shattered"], run.json["missed"]) == (1, False, [[-1, 1, 1, -1]])
    run = cli("sim shatter l=2 k=1 --points square.csv labels=-++- --json")
    layers = run.json["weights"].items()
    weights = Weights(**{name: np.array(layer).astype(int) for name, layer in layers})
    labels = ThresholdNetwork(2, 2, 1).evaluate(weights, [[[0, 0], [1, 0], [0, 1], [1, 1]]])
    assert (run.status, labels.tolist()) == (0, [[-1, 1, 1, -1]])


def test_a_saved_witness_is_recognised(cli):
    (row,) = cli("sim shatter d=10 l=6 k=3 n=5 --save-points w.csv --json").json["rows"]
    assert float(row["thm16"]) <= row["m"] == 13 <= float(row["thm15"])
    labels = ",".join(["+--+-+++--+-+"] * 5)
    assert cli(f"sim shatter l=6 k=3 --points w.csv labels={labels} --json").json["shattered"]


def test_samples_on_given_distributions(cli):
    # With all weight on points of certain label, training error is true error.
    Path("d.csv").write_text("task,x,weight,p\na,0,1,1\na,1,0,0.5\nb,4,2,0\n")
    assert cli("sim samples network l=1 k=1 --points d.csv --json").json["rows"][0]["m"] == 1


@pytest.mark.parametrize(
    "command",
    [
        "growth d=2 l=2 k=2 n=2 m=1..5:step=2",
        "shatter d=3 l=1 k=1 n=1,2 --tries 2",
        "shatter l=1 k=1 --points square.csv",
        "samples d_H=2 ε=0.1,0.2",
        "samples majority d_H=2 --trials 1000",
        "samples network d=1 l=1 k=1 size=3 m=10,100",
    ],
)
def test_every_run_repeats_and_writes_its_files(cli, command):
    first = cli(f"sim {command} --seed 5 -o out.json --plot out.svg --json").json
    assert first["format"].startswith("boundcalc-sim-")
    assert first["version"] == 1
    assert json.loads(Path("out.json").read_text()) == first
    assert "<svg" in Path("out.svg").read_text()
    assert cli(f"sim {command} --seed 5 -o out.csv --json").json == first
    assert len(Path("out.csv").read_text().splitlines()) == 1 + len(first["rows"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("growth d=2", "needs l and k"),
        ("growth d=2 l=1 k=1 m=0", "m must be a whole number"),
        ("growth d=2 l=1 k=1 m=1..9999", "more than 1,000 values"),
        ("growth d=two l=1 k=1", "d must be a number"),
        ("growth d=2,3 l=1 k=1", "d must be a number, such as 0.25 or 1/3; got [2, 3]"),
        ("growth d=2 l=1 k=1 m=99999", "past the limit"),
        ("growth d=3 l=1 k=1 --points square.csv", "2 coordinates, but d = 3"),
        ("growth l=1 k=1 --points uneven.csv", "task 'b' (from row 5) has 1 points"),
        ("growth l=1 k=1 --points square.csv -o square.csv", "would be overwritten"),
        ("growth d=2 l=1 k=1 -o out.txt", "End it in .json, .csv, .tex or .md"),
        ("growth d=2 l=1 k=1 --seed -1", "the seed must be"),
        ("shatter l=1 k=1 --points square.csv labels=+-", "labels must be 1 x 4"),
        ("shatter d=1000 l=1000 k=1", "past the limit"),
        ("samples unifrom d_H=2", "Did you mean uniform?"),
        ("samples d_H=2 esp=0.1", "Did you mean eps?"),
        ("samples majority d_H=2 beta=0.001", "beta must exceed eps"),
        ("samples network l=1 k=1 --points odds.csv", "row 2: p must lie in [0, 1]"),
    ],
)
def test_bad_input_gets_one_line(cli, command, message):
    Path("uneven.csv").write_text(SQUARE + "b,0,0\n")
    Path("odds.csv").write_text("task,x,p\na,0,50\n")
    run = cli(f"sim {command}")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err
    assert Path("square.csv").read_text() == SQUARE
