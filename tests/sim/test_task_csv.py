"""Every expected table is the one that the file's text spells out."""

from fractions import Fraction as F

import pytest

from boundcalc.errors import FileError
from boundcalc.sim._csv import read_tasks

TABLE = {"a": [(F(1, 2), -1), (2, F(1, 10))], "b": [(3, 4)]}
BODY = "a,0.5,-1\na,2,0.1\nb,3,4\n"


@pytest.fixture
def read(tmp_path):
    def run(text, column=None, encoding="utf-8"):
        (tmp_path / "points.csv").write_bytes(text.encode(encoding))
        return read_tasks(tmp_path / "points.csv", column)

    return run


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "task,x,y\n" + BODY,
        "animal,x,y\n" + BODY,
        "task,0,1\n" + BODY,
        "# task,x,y\n" + BODY,
        "\ufefftask,x,y\r\n" + BODY.replace("\n", "\r\n"),
        "My points 2024\n\n" + BODY,
        "My points,,\nSeed,42\n,,\ntask,x,y\n" + BODY + "\nSource: notebook 3\n",
        "task,x,y\na,0.5,-1\n\n,,\n# a,9,9\ntask,x,y\na,2,0.1\nb,3,4",
        "Punkte, Mai\ntask;x;y\na;0,5;-1\na;2;0,1\nb;3;4\n",
        "sep=;\na;0,5;-1;\na;2;0,1;\nb;3;4;\n",
        'a,"0,5",\u22121\na,2,"0,1"\nb,3,4\n',
        BODY.replace(",", "\t"),
        BODY.replace(",", "   "),
        BODY.replace(",", " , "),
        "x,y,Task ID\n1/2,-1,a\n3,4,b\n2,1E-01,a\n",
        ",task,x,y\n0,a,0.5,-1\n1,a,2,0.1\n2,b,3,4\n",
        "task,x,y,Notes\na,0.5,-1,checked\na,2,0.1,\nb,3,4,\n",
        ",a,0.5,-1\n,a,2,0.1\n,b,3,4\n",
    ],
)
def test_every_spelling_gives_the_same_table(read, text):
    assert read(text).tasks == TABLE


def test_titles_and_row_numbers_are_kept(read):
    table = read("Title\n\ntask\tx\ty\n" + BODY.replace(",", "\t"), encoding="utf-16")
    assert (table.columns, table.task_column) == (("x", "y"), "task")
    assert table.row_numbers == {"a": [4, 5], "b": [6]}


@pytest.mark.parametrize(
    ("text", "column", "tasks"),
    [
        ("1,5\n2,6\n1.0,7\n", None, {"1": [(5,), (7,)], "2": [(6,)]}),
        ("5,1\n6,2\n", 2, {"1": [(5,)], "2": [(6,)]}),
        ("x,site\n5,1\n6,2\n", "Site", {"1": [(5,)], "2": [(6,)]}),
        ("x,y\n5,1\n6,2\n", "none", {"1": [(5, 1), (6, 2)]}),
        ("x\n5\n6\n", "none", {"1": [(5,), (6,)]}),
        ("a;1,234\n", None, {"a": [(F(1234, 1000),)]}),
        ("a;1.234;1.000,5\n", None, {"a": [(1234, F(2001, 2))]}),
        ('a,"1,234",0.5\n', None, {"a": [(1234, F(1, 2))]}),
    ],
)
def test_task_column_and_decimal_mark(read, text, column, tasks):
    assert read(text, column).tasks == tasks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("task,x,y\n", "no rows of numbers"),
        ("a,1,oops\n" + BODY, "row 1, column 3: 'oops' is not a number"),
        ("a,NA,NA\n" + BODY, "row 1, column 2: 'NA' is not a number"),
        ("a,1\n" + BODY, "row 1, column 3: the value is missing"),
        (BODY + "b\n", "row 4, column 2: the value is missing"),
        ("task,x,y\n" + BODY + "b,1,5,2\n", "row 5 has 4 cells, not 3"),
        ("task,x,y\n" + BODY + ",1,2\n", "row 5 has no task"),
        (BODY + "b,nan,1\n", "row 4, column 2: 'nan' is not"),
        (BODY + "b,1/0,1\n", "'1/0' is not"),
        (BODY + "b,1e999999999,1\n", "is not a number"),
        (BODY + "Total,5.5,3.1\n", "row 4 is a total"),
        (BODY + "A,1,1\n", "row 4 has task 'A', and row 1 has 'a'"),
        ('a,"1,234"\n', "Write 1.2340 or 1234"),
        ("x,y\n1,2\n", "Name the task column"),
        ("0.5,1\n0.7,2\n", "Name the task column"),
    ],
)
def test_errors_name_the_row_and_the_cause(read, text, message):
    with pytest.raises(FileError, match=message):
        read(text)


def test_a_misspelt_task_column_gets_a_hint(read):
    with pytest.raises(FileError, match="Did you mean task"):
        read("task,x,y\n" + BODY, "tsak")
