import json
import math
from fractions import Fraction

import pytest
from matplotlib.legend import Legend

import boundcalc as bc
from boundcalc.errors import FileError

NETWORK = {"d": 10, "l": 6, "k": 3, "eps": 0.1, "delta": 0.05}
LAW = "'m >= 25 + 56/n' --for m --vary n=1,2,8"


def with_points(source, **values):
    plot = bc.plot("m >= 25 + 56/(n*eps)", "m", {"eps": 1} | values, vary="n=1,8", points=source)
    return plot, plot.curves[-1]


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
def test_formats(cli, tmp_path, kind, start):
    run = cli(f"plot {LAW} -o {tmp_path}/a.{kind} --json")
    assert (tmp_path / f"a.{kind}").read_bytes().startswith(start)
    assert run.json["curves"][0]["y"] == ["81", "53", "32"]


def test_upper_and_lower_together_say_what_they_guarantee():
    plot = bc.plot(
        ["cor13", "thm14"], "m", vary="n=1,10", d_H="20 + 0*n", printed=True, eps=0.01, delta=0.01
    )
    upper, printed, repaired = plot.curves
    assert upper.y[1] == math.ceil(88e4 * (40 * math.log(2200) + math.log(400) / 10))
    assert repaired.y[1] == math.floor(2e5 / 308)
    assert "as printed" in printed.label
    assert "emp_z" in upper.label
    assert "opt_P" in repaired.label
    assert any("E4" in note for note in plot.notes)
    (axes,) = plot.figure().axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert axes.get_ylabel() == "examples per task $m$"


def test_the_plan_as_curves():
    plot = bc.plot(["plan", "thm12"], "m", NETWORK, family="threshold", vary="n=21,22")
    plan = bc.plan(family="threshold", n=21, **NETWORK)
    best, _, lower, theorem = (curve.y[0] for curve in plot.curves)
    assert best == plan.upper.m
    assert 0 < lower <= plan.lower.m
    assert theorem == 809_234


def test_a_route_to_new_tasks_is_drawn_only_where_n_is_enough():
    values = {"spaces": 5, "size": 3, "eps": 0.5, "delta": 0.5}
    new = bc.plot("plan", None, values, family="finite", vary="n=1,5000").curves[1]
    assert "er_Q" in new.label
    assert [m is None for m in new.y] == [True, False]


def test_frontier_with_the_cheapest_design():
    line, design = bc.plot("m >= 1e4/n^2", frontier=True, task_cost=3).curves
    assert all(m == -(-(10**4) // n**2) for n, m in zip(line.x, line.y, strict=True))
    assert (design.x, design.y) == ((58,), (3,))


def test_twelve_curves_differ_without_colour_and_fit_the_column():
    plot = bc.plot("m >= a + 56/n", "m", vary={"n": "1..100", "a": range(12)}, labels="w" * 90)
    figure = plot.figure()
    lines = figure.axes[0].lines
    assert len({(repr(line._unscaled_dash_pattern), line.get_marker()) for line in lines}) == 12
    figure.draw_without_rendering()
    assert figure.findobj(Legend)[0].get_window_extent().width <= figure.bbox.width


def test_a_formula_that_all_curves_share_is_said_once():
    figure = bc.plot("m >= a + log(2/n)", "m", vary={"n": "1,2", "a": "3,4"}).figure()
    assert [t.get_text() for t in figure.findobj(Legend)[0].get_texts()] == ["$a = 3$", "$a = 4$"]
    assert r"\log(2/n)" in figure.get_supxlabel()


def test_gaps_and_numbers_past_a_float():
    plot = bc.plot("growth.layers", vary="m=1,4,1000", d=10, l=6, k=3, n=21)
    assert plot.curves[0].y[0] is None
    assert any("1 of 3 points" in note for note in plot.notes)
    sizes = [(66, 21000 / 11), (21, 21000 / 7), (84, 1000 / 4)]
    expected = sum(power * math.log10(math.e * base) for power, base in sizes)
    assert plot.figure().axes[0].lines[0].get_ydata()[-1] == pytest.approx(expected)


@pytest.mark.parametrize("text", ["$5 or $10", r"$\nosuch{$", r"\$x\$ 50%", "_hidden", "end\\"])
def test_users_text_stays_text(tmp_path, text):
    vary = {"n": [1, 2], "a": [3]}
    plot = bc.plot("m >= a/n", "m", vary=vary, labels=text, title=text)
    plot.save(tmp_path / "a.svg")
    figure = plot.figure()
    title = figure.axes[0]._left_title
    shown, is_maths = title._preprocess_math(title.get_text())
    assert (shown.strip(), is_maths) == (text, False)
    assert len(figure.findobj(Legend)[0].get_texts()) == 1


def test_points_from_a_simulation(cli, tmp_path):
    file = tmp_path / "s.json"
    cli(f"sim samples uniform d_H=2 n=1,2 eps=0.4,0.3 delta=0.2 --trials 200 -o {file}")
    rows = [row for row in json.loads(file.read_text())["rows"] if row["eps"] == 0.3]
    plot, points = with_points(file, eps=0.3)
    assert (points.kind, points.y) == ("sampled", tuple(row["m"] for row in rows))
    assert points.intervals == tuple((row["low"], row["high"]) for row in rows)
    assert any("2 of its 4 rows were measured at other values" in note for note in plot.notes)
    with pytest.raises(FileError, match="no row at the plot's eps"):
        with_points(file, eps=0.1)


def test_points_from_another_network_are_refused(tmp_path):
    document = {"network": {"d": 3, "l": 2, "k": 2}, "rows": [{"n": 1, "m": 9}]}
    (tmp_path / "s.json").write_text(json.dumps(document))
    with pytest.raises(FileError, match="no row at the plot's d, l and k"):
        bc.plot("thm12", "m", NETWORK, family="threshold", vary="n=1,2", points=tmp_path / "s.json")


def test_error_bars_under_titles_in_words(tmp_path):
    (tmp_path / "p.csv").write_text("N,M,M Low,M High\n1,9,7,12\n")
    assert with_points(tmp_path / "p.csv")[1].intervals == ((7, 12),)


@pytest.mark.parametrize(
    "text",
    [
        "n,m\n1,79.5\n5,41\n",
        "\ufeffRuns of May\n\nN;M;who\n5;41;Ann\n1;79,5;Bo\n9;;Cy\n",
        "m\tn\r\n79.5\t1\r\n41\t5\r\n",
        '{"rows": [{"n": 1, "m": 79.5}, {"n": "5", "m": "41"}, {"n": 9, "m": null}]}',
    ],
)
def test_points_however_saved(tmp_path, text):
    (tmp_path / "p.txt").write_text(text, encoding="utf-8")
    _, points = with_points(tmp_path / "p.txt")
    assert (points.x, points.y) == ((1, 5), (Fraction(159, 2), 41))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n1,2\n", "no column n"),
        ("n,m\n1,2\n2,x7\n", "row 3"),
        ("n,m,m\n1,2,3\n", "two columns"),
        ('{"rows": [{"n": 1, "m": true}]}', "not a number"),
        ('{"rows": [', "not whole JSON"),
        ('{"format": "boundcalc-sim-samples", "version": 99, "rows": []}', "Upgrade"),
    ],
)
def test_bad_points(tmp_path, text, message):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(FileError, match=message):
        with_points(tmp_path / "p.txt")


@pytest.mark.parametrize(
    "words",
    [
        LAW,
        f"{LAW} -o a.jpg",
        f"{LAW} n=3 -o a.png",
        f"{LAW} x=3 -o a.png",
        f"{LAW} --linear z -o a.png",
        f"{LAW} --points none.csv -o a.png",
        f"{LAW} --frontier -o a.png",
        "'m >= a/n' --for m --vary n=1,2 --vary a=1..99 -o a.png",
        "thm4 --for m -o a.png",
        "cor13 --for m --vary n=1,2 d_H=6/n eps=0.1 delta=5 -o a.png",
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    run = cli(f"plot {words}")
    assert (run.status, run.err.count("\n"), [*tmp_path.iterdir()]) == (2, 1, [])


def test_a_missing_error_bar_costs_only_itself_and_unfinished_runs_stand_apart(tmp_path):
    (tmp_path / "p.csv").write_text("n,m,low,high,unreached\n1,9,7,12,0\n2,8,NA,NA,0\n4,6,5,7,3\n")
    _, reached, unreached = with_points(tmp_path / "p.csv")[0].curves
    assert reached.intervals == ((7, 12), (8, 8))
    assert (unreached.x, "not always reached" in unreached.label) == ((4,), True)


@pytest.mark.parametrize(
    "setting", [{"text.usetex": True}, {"text.parse_math": False}, {"savefig.bbox": "tight"}]
)
def test_a_users_matplotlibrc_changes_nothing(tmp_path, setting):
    import matplotlib

    plot = bc.plot("m >= 56/n", "m", vary="n=1,8", title="5% of a_b")
    plot.save(tmp_path / "plain.svg")
    with matplotlib.rc_context(setting):
        plot.save(tmp_path / "own.svg")
    assert (tmp_path / "own.svg").read_bytes() == (tmp_path / "plain.svg").read_bytes()
