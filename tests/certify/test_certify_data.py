"""Every expected loss is worked out by hand from the rows shown."""

import io
import json
import pickle
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import boundcalc as bc

LOSSES = "task,loss\na,0\na,0.5\nb,1\nb,0.25\nb,0.25\n"


@pytest.fixture
def certify(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, options=""):
        Path("data.csv").write_text(text, encoding="utf-8")
        return cli(f"certify data.csv {options}")

    return run


def test_the_json_has_the_fixed_keys(certify):
    data = certify(LOSSES, "--task-column task delta=0.1 --json").json
    tasks = [(it["task"], it["size"], it["empirical"]) for it in data["tasks"]]
    assert tasks == [("a", 2, "0.25"), ("b", 3, "0.5")]
    assert data["mean"]["empirical"] == "0.375"
    assert F("0.375") < F(data["mean"]["upper"]) < F(data["new_task"]["upper"]) < 1
    assert data == bc.certify(pd.read_csv("data.csv"), task_column="task", delta=0.1).to_json()
    assert "independent draws" in data["assumptions"][0]


@pytest.mark.parametrize(
    ("text", "options", "mean"),
    [
        (LOSSES, "", "0.4"),
        ("0\n1\n0.5\n", "", "0.5"),
        ("loss\r\r\n0\r\r\n1\r\r\n0.5\r\r\n", "", "0.5"),
        ("Run 3\n\nid;Test Loss\n1;0,5\n2;25%\n\nSource: notebook\n", "", "0.375"),
        ("x\n1/3\n2/3\n", "", "0.5"),
        ("x\n０．５\n１\n", "", "0.75"),
        ("true_label,predicted_label\n1,1\n2,1\n", "", "0.5"),
        ("x\n1/3\n", "", "0.333333333334"),
        ("x\n1\n1e-999\n", "", "0.500000000001"),
        ("u,v\n0,True\n0,FALSE\n", "--loss-column 2", "0.5"),
        ("y,pred\ncat,cat\ndog,cat\ndog,dog\ncat,fox\n", "", "0.5"),
        ("u,v\n+1,1.0\n-1,-1\n0,False\n2,1\n", "--target-column u --prediction-column v", "0.25"),
        ("y,pred\n+,+\n-,+\n", "", "0.5"),
        ("y,pred\n1,0.5\n0,0.49\n0,0.9\n1,1\n", "--loss zero-one", "0.25"),
        ("y,pred\n1,0.5\n7,7.1\n", "--loss squared", "0.13"),
        ("y,pred\n1,0.5\n-7,-7.1\n", "--loss absolute", "0.3"),
        ("text,loss,note\nhi,0,\n#tag,1,\n#,1,\nso,0,x\n", "", "0.5"),
        ("loss,weight\n0,70\n1,90\n", "--loss-column loss", "0.5"),
        ("who,loss\np,1\np,1\np,1\nq,0\n", "--group-column who", "0.5"),
    ],
)
def test_losses_are_read_exactly(certify, text, options, mean):
    assert certify(text, f"{options} --json").json["mean"]["empirical"] == mean


def test_the_file_may_follow_the_values(certify, cli):
    assert certify(LOSSES, "delta=0.1").out == cli("certify delta=0.1 data.csv").out
    assert "name a CSV file" in cli("certify delta=0.1").err


def test_a_group_counts_once(certify):
    rows = "".join(f"{task},{task}{who},0\n" * 50 for task in "ab" for who in range(3))
    data = certify("task,who,loss\n" + rows, "--task-column task --group-column who --json").json
    assert data["mean"]["size"] == 6
    assert float(data["mean"]["upper"]) == pytest.approx(1 - 0.05 ** (1 / 6))


@pytest.mark.parametrize("cell", ["", "NA", "nan", "-", "#DIV/0!", "oops", "inf", "1.5", "-1e-50"])
@pytest.mark.parametrize("row", [2, 3, 4])
@pytest.mark.parametrize("layout", ["{task},{loss}", "{loss},{task}"])
def test_a_bad_loss_is_named_by_its_row(certify, cell, row, layout):
    cells = [("task", "loss"), ("first", "0"), ("b", "1"), ("my last task", "0.5")]
    cells[row - 1] = cells[row - 1][0], cell
    text = "".join(layout.format(task=task, loss=loss) + "\n" for task, loss in cells)
    run = certify(text, "--task-column task")
    assert run.status == 2
    assert f"row {row}, loss:" in run.err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("loss\n0\n\n1\n", "", "row 3 is empty, so a value may be missing"),
        ('loss\n0\n1\n""\n', "", "row 4, loss"),
        ('loss\n0\n1\n""', "", "row 4, loss"),
        ('""\n0\n1\n', "", "row 1, column 1"),
        ("text,loss\nhi,0\n#tag,NA\nso,1\n", "", "row 3, loss"),
        ("text,loss\nwhat a day,0\nthe cat sat on the mat,\n", "", "row 3, loss"),
        ("loss id\n0 1\n 1\n1 3\n", "", "row 3 lacks a value"),
        ("id,loss\n1,0,1\n2,0,1\n", "", "Quote numbers that have a decimal comma"),
        ("id,loss\n1,0\n2,1\nmean,0.5\nstd,0.5\n", "", "row 5 is a total"),
        ("loss,count\n0,1\n1,99\n", "", "count may say how often a row counts"),
        *((f"{it}\n1\n0\n", "", "A loss is 0 where") for it in ("passed", "is_ok", "F1", "pred")),
        ("task\n1\n0\n", "", "cannot tell the losses"),
        ('{"loss": 0}\n{"loss": 1}\n', "", "this is JSON"),
        ("y,pred\n-1,0\n1,1\n", "", "'0' is none of the targets"),
        ("y,pred\n1,0\n2,1\n3,2\n", "", "'0' is none of the targets"),
        ("y,pred\n01,1\n10,10\n", "", "'1' is none of the targets"),
        ("loss\n0\nerror: timed out\n", "", "row 3, loss"),
        ("NA\n0\n1\n", "", "row 1"),
        ("loss\n1.00000000000000000000000000000000000000000000000001\n", "", "must lie in [0, 1]"),
        ("id,loss\n1,0\n2,1\nMean,0.5\n", "", "row 4 is a total"),
        ("correct\n1\n0\n", "", "A loss is 0 where all went well"),
        ("loss,error\n1,0\n", "", "the loss may be loss or error"),
        ("y,pred\n1,0.7\n", "", "row 2, pred: '0.7' is no class label"),
        ("y,pred\n1,0.7\n0,-2.5\n", "--loss zero-one", "row 3, pred: a probability must"),
        ("y,pred\n1,2.5\n", "--loss squared", "must be within 1 of y"),
        ("y,pred\n1,1\nNA,NA\n", "", "row 3, y: 'NA' marks a missing value"),
        ("y,pred\nyes,1\nno,0\n", "", "'1' is none of the targets"),
        ("y,pred\ncat,Cat\ndog,dog\n", "", "'Cat' is none of the targets"),
        ("y,pred\n1,1\n", "--loss hinge", "loss must be zero-one, squared or absolute"),
        ("y,p\n1,1\n", "--target-column y --prediction-column y", "the target and prediction"),
        (LOSSES, "--loss-column loss --target-column task", "but not both"),
        (LOSSES, "--loss-column los", "Did you mean loss"),
        (LOSSES, "--loss loss", "--loss-column"),
        (LOSSES, "delta=5", "For 5%, write 0.05"),
        (LOSSES, "target=y", "target_column"),
        (LOSSES, "-o data.csv", "would be overwritten"),
        ("t,g,loss\na,p,0\nb,p,0\n", "--task-column t --group-column g", "another task in row 2"),
    ],
)
def test_what_is_in_doubt_is_refused(certify, text, options, message):
    run = certify(text, options)
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize(
    "data",
    [
        [0.1, 0.2],
        np.array([0.1, 0.2]),
        pd.Series([F(1, 10), F(1, 5)], name="anything"),
        {"y": [0, 1], "loss": ["0.1", "0.2"]},
        io.StringIO("id,loss\n1,0.1\n2,0.2\n"),
        io.BytesIO("loss\r\n0.1\r\n0.2".encode("utf-16")),
    ],
)
def test_python_data(data):
    result = bc.certify(data)
    assert result.mean.empirical == 0.15
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    "data",
    [
        [0, None],
        np.ma.array([0.0, 1.0], mask=[False, True]),
        pd.DataFrame({"loss": pd.array([0, None], dtype="Int64")}),
        {"y": ["a", None], "pred": ["a", None]},
    ],
)
def test_a_missing_value_in_python_is_named_by_its_index(data):
    with pytest.raises(bc.InputError, match="row 1"):
        bc.certify(data)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("task,loss\na,0\n#a,1\n# slow\na,1\n", "read as comments: 3 and 4."),
        ("task,loss\na,0\nNA,1\n", "'NA' in row 3 was read as a task's name."),
    ],
)
def test_a_row_that_may_mean_something_else_is_named(certify, text, note):
    assert note in certify(text, "--task-column task --json").json["notes"][0]


@pytest.mark.parametrize("kind", [list, np.array])
def test_the_columns_of_an_array_count_from_one(kind):
    result = bc.certify(kind([(7, 0, 1), (8, 0, 1)]), task_column=1, loss_column=2)
    assert [(it.task, it.empirical) for it in result.tasks] == [("7", 0), ("8", 0)]


@pytest.mark.parametrize("data", [{0, 1}, 0.5, None, pd.DataFrame({"a": [0]}).groupby("a")])
def test_what_has_no_rows_is_refused(data):
    with pytest.raises(bc.InputError, match="data must be a path, a data frame or a list"):
        bc.certify(data)


def test_a_score_and_a_confidence_are_pointed_out():
    score, confidence = bc.certify({"correct": [1]}, loss_column=1, delta=0.95).notes
    assert "certify 1 minus it" in score
    assert "give delta=0.05" in confidence


def test_the_plot_names_a_few_tasks_in_order_of_their_bounds():
    result = bc.certify({"task": [*"aabb"], "loss": [1, 0, 0, 0]}, task_column="task")
    (axes,) = result.plot().axes
    assert [it.get_text() for it in axes.get_xticklabels()] == ["b", "a"]
    assert sorted(axes.lines[0].get_xydata().tolist()) == [[0, 0], [1, 0.5]]


def test_lists_in_cells_are_refused():
    with pytest.raises(bc.InputError, match="pred holds lists"):
        bc.certify({"y": [1, 2], "pred": [[1], [2]]})


def test_files_keep_users_text_as_text(certify, pdflatex):
    text = LOSSES.replace("a,", "=50% of $x_1$ \\input{a},")
    for options in ("-o t.tex --plot t.pdf", "-o t.md", "-o t.csv", "-o t.json"):
        assert certify(text, f"--task-column task target=0.6 {options}").status == 0
    result = bc.certify("data.csv", task_column="task", target=0.6)
    assert json.loads(Path("t.json").read_text()) == result.to_json()
    assert Path("t.csv").read_text().startswith("task,size,empirical,upper,more\n'=50%")
    assert r"| =50% of \$x\_1\$ \\input{a} | 2 | 0.2500 |" in result._repr_markdown_()
    assert result.to_latex() in Path("t.tex").read_text()
    pdflatex(result.to_latex(standalone=True))
    drawn = [line.get_ydata()[0] for line in result.plot().axes[0].lines]
    assert drawn[-3:] == [float(result.mean.upper), float(result.new_task.upper), 0.6]


def test_the_screen_shows_the_worst_of_many_tasks_and_a_file_all():
    data = {"task": [f"t{i}" for i in range(100)], "loss": np.arange(100) / 1000}
    result = bc.certify(data, task_column="task")
    assert "t99 " in str(result)
    assert "t0 " not in str(result)
    assert "| t0 " in result.to_markdown()
