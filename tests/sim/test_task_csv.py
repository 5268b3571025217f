"""Every expected table is the one that the file's text spells out."""

from fractions import Fraction as F
from types import SimpleNamespace

import pytest

from boundcalc.errors import FileError
from boundcalc.sim._task_table import read_tasks

TABLE = {"a": [(F(1, 2), -1), (2, F(1, 10))], "b": [(3, 4)]}
BODY = "a,0.5,-1\na,2,0.1\nb,3,4\n"


@pytest.fixture
def read(tmp_path):
    def run(text, column=None, encoding="utf-8"):
        (tmp_path / "points.csv").write_bytes(text.encode(encoding))
        found = read_tasks(tmp_path / "points.csv", column)
        points = found.exact()
        return SimpleNamespace(
            tasks={name: [*map(tuple, points[rows])] for name, rows in found.tasks.items()},
            columns=tuple(found.table.titles[i] for i in found.columns),
            row_numbers={name: [*found.table.rows[rows]] for name, rows in found.tasks.items()},
        )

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
        # R's write.table, with and without a known title; a pandas index that repeats.
        '"task" "x" "y"\n"1" "a" 0.5 -1\n"2" "a" 2 0.1\n"3" "b" 3 4\n',
        '"site"\t"u"\t"v"\n"7"\t"a"\t0.5\t-1\n"2"\t"a"\t2\t0.1\n"3"\t"b"\t3\t4\n',
        ",task,x,y\n0,a,0.5,-1\n1,a,2,0.1\n0,b,3,4\n",
        "Unnamed: 0,site,x,y\n0,a,0.5,-1\n1,a,2,0.1\n0,b,3,4\n",
        ",x,y\n" + BODY,
        # Units under the header.
        "task,x,y\n,mg,years\n" + BODY,
        "task,x,y\n,,-\n" + BODY,
        "```csv\ntask,x,y\n" + BODY + "```\n",
        "site,u,v\n-,[mg],(years)\n" + BODY,
        "| task | x | y |\n|---|--:|--:|\n| a | 0.5 | -1 |\n| a | 2 | 0.1 |\n| b | 3 | 4 |\n",
        "task,x,y\na,50%,-1\na,2,10 %\nb,3,4\n",
        "# made in May, 2024, by hand\n" + BODY + "# one, two, three, four\n",
        "My points\n" + BODY.replace(",", " "),
    ],
)
def test_every_spelling_gives_the_same_table(read, text):
    assert read(text).tasks == TABLE


def test_titles_and_row_numbers_are_kept(read):
    table = read("Title\n\ntask\tx\ty\n" + BODY.replace(",", "\t"), encoding="utf-16")
    assert table.columns == ("x", "y")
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
        ("a;1.937;0.5\n", None, {"a": [(F(1937, 1000), F(1, 2))]}),
        ("a;1.937;0,5\n", None, {"a": [(1937, F(1, 2))]}),
        ("a,1.937\n", None, {"a": [(F(1937, 1000),)]}),
        ("task,x\n# 1,5\n# 2,6\n", None, {"# 1": [(5,)], "# 2": [(6,)]}),
        ("task,x\n#1,5\nb,6\n", None, {"#1": [(5,)], "b": [(6,)]}),
        ("x,task\n5,a\n# 6,a\n", None, {"a": [(5,)]}),
        ("task,x,y\na,True,FALSE\n", None, {"a": [(1, 0)]}),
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
        ("task;x\na;1.937\na;2\n", "row 2, x: '1.937' may be a decimal or have a thousands"),
        ("task,month,x\na,3/2024,1\n", "row 2, month: '3/2024' may be a date"),
        ("task,x\n1,5\n# 2,6\n", "row 3 may be a comment, or belong to a task named '# 2'"),
        ("x,y\n" + BODY, "row 2 has 3 cells, not 2"),
        ("task,x\na,0,5\na,1,5\n", "Quote numbers that have a decimal comma"),
        ("task,x,y\nc,oops,oops\n" + BODY, "row 2, x: 'oops' is not"),
        ("task,x,y\n" + BODY + "c,,\n", "row 5, x: the value is missing"),
        ("a,1\na,2\ntask,x\nz,3\n", "row 1 looks like data, but the header is row 3"),
        ('task,x\na,1\n"b,2\nb,3\n', "row 3 cannot be split into cells. Is a quote left open"),
        (",x,y\n0,1,2\n0,3,4\n", "Name the task column"),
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
