"""Expected figures are the papers' formulas, written out again here in mpmath or by hand."""

import csv
import io
import re
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc._report import table_series
from boundcalc.errors import (
    InputError,
    LimitError,
    MissingValueError,
    RangeError,
    UndecidedError,
    UnknownNameError,
)

FINITE = {"family": "finite", "spaces": 10, "size": 100, "eps": 0.1, "delta": 0.05}
SMALL = {"d_H": "20 + 0*n", "eps": 0.01, "delta": 0.01}


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(60):
        yield


def corollary_13(n, eps, delta="0.05", d=20):
    eps, delta = mpmath.mpf(eps), mpmath.mpf(delta)
    return int(
        mpmath.ceil(88 / eps**2 * (2 * d * mpmath.log(22 / eps) + mpmath.log(4 / delta) / n))
    )


def theorem_14(n, repaired=False):
    eps = delta = mpmath.mpf("0.01")
    confidence = mpmath.log(1 / (8 * delta * (1 - 2 * delta)))
    if repaired:
        return int(max(mpmath.mpf(20) / 308, (1 - 4 * eps**2) / (4 * n) * confidence) / eps**2)
    return int((mpmath.mpf(20) / 616 + (1 - eps**2) / n * confidence) / eps**2)


def test_the_first_varied_name_runs_down_and_the_second_across():
    table = bc.table(
        "cor13", "m", vary={"n": [1, 21], "ε": [0.1, 0.05]}, d_H="20 + 0*n", delta=0.05
    )
    assert table.columns == ["n", "m (eps=0.1)", "m (eps=0.05)"]
    assert table.rows == [[n, corollary_13(n, "0.1"), corollary_13(n, "0.05")] for n in (1, 21)]
    assert table.caption.endswith(
        "Corollary 13 of Baxter 2000 (repaired). Here d_H = 20, δ = 0.05."
    )


def test_a_long_table_has_a_row_for_each_pair():
    table = bc.table(
        "cor13", "m", vary=["n=1,2", "eps=0.5,0.25"], long=True, d_H="20 + 0*n", delta=0.05
    )
    pairs = [(n, eps) for n in (1, 2) for eps in ("0.5", "0.25")]
    lines = [f"{n},{eps},{corollary_13(n, eps)}" for n, eps in pairs]
    assert table.to_csv().splitlines() == ["n,eps,m", *lines]


def test_results_side_by_side_keep_their_guarantees_errata_and_repairs():
    table = bc.table(["cor13", "thm14"], "m", vary="n=1,100", **SMALL, printed=True)
    assert table.columns == ["n", "m (cor13)", "m (thm14)", "m (thm14 repaired)"]
    assert table.rows == [
        [n, corollary_13(n, "0.01", "0.01"), theorem_14(n), theorem_14(n, repaired=True)]
        for n in (1, 100)
    ]
    upper, lower = table.notes
    assert all(part in upper for part in ("er_P ≤ emp_z + ε", "E3", "least m"))
    assert all(part in lower for part in ("er_P > opt_P + ε", "E4", "lower bound"))
    for text in (table.to_latex(), table.to_markdown(), str(table), str(table.to_json())):
        assert "E4" in text
        assert "repaired" in text


def test_repaired_gives_the_repaired_figures_alone():
    table = bc.table("thm14", "m", vary="n=1", repaired=True, **SMALL)
    assert table.rows == [[1, theorem_14(1, repaired=True)]]
    assert "(repaired)" in table.caption


def test_each_result_takes_the_values_that_it_uses():
    table = bc.table(["m >= a*x", "m >= b*x"], "m", vary="x=1,2", a=3, b=5)
    assert table.rows == [[1, 3, 5], [2, 6, 10]]
    assert table.notes[0] == "Formula 1: m ≥ a*x. The least m from which it holds."


def test_a_name_with_two_meanings_is_pointed_out():
    network = {"family": "threshold", "d": 10, "l": 6, "k": 3}
    table = bc.table(["thm1", "thm12"], "m", n=1, eps=0.1, delta=0.05, **network)
    assert "VC dimension in Theorem 1 (repaired) and inputs in Theorem 12" in table.notes[-1]


def test_results_of_different_papers_are_headed_with_the_paper():
    table = bc.table(["thm1", "hanneke2016.majority"], "m", d=10, eps=0.1, delta=0.05)
    heading = table.to_latex().partition(r"\toprule")[2].partition(r"\midrule")[0]
    assert "Baxter 2000" in heading
    assert "Hanneke 2016" in heading
    assert re.findall(r"@\w+\{(\w+),", table.to_bibtex()) == ["baxter2000", "hanneke2016"]


def test_without_unknowns_the_bounds_are_evaluated():
    table = bc.table("thm1", vary="m=100,1e6", d=10, delta=0.05)
    for m, eps in table.rows:
        exact = mpmath.sqrt(32 * (10 * mpmath.log(2 * mpmath.e * m / 10) + mpmath.log(80)) / m)
        assert 0 <= mpmath.mpf(str(eps)) - exact < 1e-18
    assert "With ε ≥ 1 the guarantee is empty." in table.notes


def test_a_sample_size_is_shortened_upwards_and_a_lower_bound_downwards():
    table = bc.table(["cor13", "thm14"], "m", n=1, digits=2, printed=True, **SMALL)
    assert (corollary_13(1, "0.01", "0.01"), theorem_14(1)) == (276_179_174, 25_781)
    assert table.rows == [[280_000_000, 25_000, 6_300]]


@given(st.integers(1, 10**20), st.integers(1, 10**6), st.integers(1, 6), st.sampled_from("<>"))
def test_a_shortened_figure_still_satisfies_its_inequality(top, bottom, digits, sign):
    exact = Fraction(top, bottom)
    for unknown in ("x", None):
        table = bc.table(f"x {sign}= a", unknown, a=exact, digits=digits)
        shortened = Fraction(table.to_json()["rows"][0][0])
        brief = str(bc.table(f"x {sign}= a", unknown, a=exact)).split()[1].replace(",", "")
        for figure, count in ((shortened, digits), (Fraction(brief), 4)):
            excess = (figure - exact) * (1 if sign == ">" else -1)
            assert 0 <= excess <= exact * Fraction(10) ** (1 - count)
        assert (
            len(
                (Decimal(shortened.numerator) / shortened.denominator).normalize().as_tuple().digits
            )
            <= digits
        )


def test_a_concluded_bound_is_shortened_outwards():
    # Theorem 15 concludes d_H <= 182 log2(20 e) = 1049.2, and Theorem 16 that d_H >= 23.5.
    table = bc.table(["thm15", "thm16"], "d_H", n=1, d=10, l=6, k=3, digits=1)
    assert table.rows == [[2000, 20]]
    assert "greatest d_H that it allows" in table.notes[0]
    barely = bc.Statement("barely", concludes="x <= 1/2 + exp(-100)")
    assert bc.table(barely, "x", digits=2).rows == [[0.51]]
    assert bc.table(bc.Statement("just", concludes="x <= 1/2"), "x", digits=2).rows == [[0.5]]


def test_shortening_stays_inside_the_range_that_holds():
    chance = bc.Statement("s", notation=[bc.Variable("p", range="(0, 1)")], requires="p >= 0.9961")
    assert bc.table(chance, "p", digits=1).rows == [[0.997]]
    assert bc.table("123 <= m <= 123", "m", digits=1).rows == [[123]]


def test_the_second_of_two_unknowns_holds_at_the_first_as_it_is_shown():
    growing = "n >= a and m >= n^2"
    assert bc.table(growing, "n,m", vary="a=123").rows == [[123, 123, 15129]]
    # 16,000 would not do for n = 130.
    assert bc.table(growing, "n,m", vary="a=123", digits=2).rows == [[123, 130, 17000]]


def test_two_unknowns_of_a_result():
    ((n, m),) = bc.table("thm2", "n,m", **FINITE).rows
    assert n == int(mpmath.ceil(25600 * mpmath.log(1600)))
    assert m == int(mpmath.ceil(25600 * (mpmath.log(1600) / n + mpmath.log(100))))


def test_a_cell_without_a_solution_has_a_mark_and_a_note():
    table = bc.table("thm4", "n", vary="m=1000,100000", printed=True, **FINITE)
    floor = int(6400 * mpmath.log(100)) + 1
    assert table.rows == [[1000, None], [100000, 1]]
    assert table.notes[0] == f"(a) Theorem 4 has no solution for n: m must be at least {floor:,}."
    assert r"none$^{\mathrm{a}}$" in table.to_latex()
    assert "| none (a) |" in table.to_markdown()
    assert list(csv.reader(io.StringIO(table.to_csv())))[1] == ["1000", "none (a)", table.notes[0]]


def test_many_cells_with_one_cause_share_one_note():
    table = bc.table(["thm4", "n >= log(m - 40)"], "n", vary="m=1..30", **FINITE)
    marks = {(gap["column"], gap["mark"]) for gap in table.to_json()["gaps"]}
    assert marks == {(1, "none"), (2, "n/a")}
    assert len([note for note in table.notes if note.startswith("(")]) == 2
    assert not table.has_figures


def test_a_result_is_marked_where_it_does_not_apply():
    table = bc.table("thm14", "m", vary="eps=0.1,0.01", n=1, d_H=20, delta=0.01, repaired=True)
    assert [row[1] for row in table.rows] == [None, theorem_14(1, repaired=True)]
    assert "must lie in (0, 1/64)" in table.notes[0]


def test_a_solution_set_without_one_answer_is_described():
    table = bc.table("(m - 5)^2 <= a", "m", vary="a=4")
    assert (table.rows, table.to_json()["rows"]) == ([[4, [(3, 7)]]], [["4", "[3, 7]"]])
    table = bc.table("(x-1)*(x-2)*(x-3)*(x-4)*(x-5)*(x-6)*(x-7)*(x-8)*(x-9)*(x-10) <= 0", "x")
    assert table.to_json()["gaps"][0]["mark"] == "many"
    assert "9 ≤ x ≤ 10" in table.notes[0]


def test_undecided_cells_are_marked_and_many_end_the_table(monkeypatch):
    def give_up(*_):
        raise UndecidedError("not settled.")

    monkeypatch.setattr(table_series, "solve_statement", give_up)
    table = bc.table("m >= a", "m", vary="a=1,2")
    assert (table.is_decided, table.rows) == (False, [[1, None], [2, None]])
    with pytest.raises(UndecidedError, match="At a = 6"):
        bc.table("m >= a", "m", vary="a=1..1000")


@pytest.mark.parametrize("digits", [None, 3])
def test_markdown_csv_and_json_hold_the_same_cells(digits):
    table = bc.table(["eps >= 1/sqrt(m)", "10^20/m"], vary="m=1,3,1e9", digits=digits)
    data = table.to_json()
    header, _, *body = table.to_markdown().partition("\n\n")[0].splitlines()
    markdown = [line.strip("| ").split(" | ") for line in [header, *body]]
    assert (
        markdown
        == list(csv.reader(io.StringIO(table.to_csv())))
        == [data["columns"], *data["rows"]]
    )
    assert data["rows"][0][2] == "1" + "0" * 20


def test_a_heading_is_no_formula_in_a_spreadsheet_and_no_markup_in_markdown():
    table = bc.table(["x", "-x"], vary="x=1", headings=["=1+1", "a|*b*"], caption="<b>")
    assert table.to_csv() == "x,'=1+1,a|*b*\n1,1,-1\n"
    assert r"| a\|\*b\* |" in table.to_markdown()
    assert r"\<b\>" in table.to_markdown()


def test_a_table_of_formulas_has_conditions_errata_and_repairs():
    parts = {part: text for _, part, text in bc.table("thm14", formulas=True, printed=True).rows}
    assert list(parts) == ["given", "for", "if", "then", "erratum", "repaired"]
    assert "ε ∈ (0, 1/64)" in parts["for"]
    assert "d_H/616" in parts["if"]
    assert "max(d_H/308" in parts["repaired"]


def test_a_filled_in_formula_gives_the_same_answer():
    rows = bc.table("thm4", formulas=True, **FINITE).rows
    (condition,) = (text for _, part, text in rows if part == "if")
    assert bc.solve(condition, "m", n=1)["m"] == int(mpmath.ceil(6400 * mpmath.log(80_000)))


def test_progress_counts_every_case():
    calls = []
    bc.table("x*y", vary=["x=1..3", "y=1,2"], progress=lambda *call: calls.append(call))
    assert calls == [(done, 6) for done in range(1, 7)]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"vary": "n=1,2", "delta": 5}, RangeError, "For 5%, write 0.05"),
        ({"vary": "n=1,2"}, MissingValueError, "delta"),
        ({"vary": "n=1,2", "detla": 0.1}, UnknownNameError, "Did you mean delta"),
        ({"vary": "N=1,2", "delta": 0.1}, UnknownNameError, "Did you mean n"),
        ({"vary": "eps=0.1,0.2"}, InputError, "both varied and given"),
        ({"vary": "m=1,2"}, InputError, "both varied and sought"),
        ({"vary": ["a=1", "b=1", "c=1"]}, InputError, "one variable or two"),
        ({"vary": ["n=1..1000", "delta=0.1..0.2:lin=1000"]}, LimitError, "1,000,000 cases"),
        ({"digits": 0}, RangeError, "digits"),
        ({"headings": ["a", "b"]}, InputError, "one heading for each"),
        ({"formulas": True}, InputError, "neither solves nor varies"),
        ({"caption": "x" * 2000}, LimitError, "caption"),
    ],
)
def test_bad_input_is_an_error_and_not_a_table_of_marks(options, error, message):
    with pytest.raises(error, match=message):
        bc.table("cor13", "m", d_H="20 + 0*n", eps=0.1, **options)


def test_a_family_for_each_result():
    finite, sigmoid = {"spaces": 10, "size": 100}, {"d": 10, "l": 6, "k": 3, "B": 1}
    shared = {"n": 5, "eps": 0.1, "delta": 0.05}
    alone = [
        bc.solve("thm4", "m", family=family, **values, **shared)["m"]
        for family, values in (("finite", finite), ("sigmoid", sigmoid))
    ]
    for targets, families in (
        (["thm4", "thm4"], ["finite", "sigmoid"]),
        ("thm4", "finite,sigmoid"),
    ):
        table = bc.table(targets, "m", family=families, **finite, **sigmoid, **shared)
        assert (table.columns, table.rows) == (["m (thm4 finite)", "m (thm4 sigmoid)"], [alone])
    with pytest.raises(bc.InputError, match="2 families for 3 targets"):
        bc.table(["thm2", "thm3", "thm4"], "m", family=["finite", "none"])


def test_own_functions_serve_targets_values_and_varied_values():
    table = bc.table("h(x) + y", vary="x=1,h(2)", y="h(3)", let="h(u) = u^2")
    assert [row[1] for row in table.rows] == [10, 25]


def test_a_cell_shows_the_ranges_where_no_single_value_answers():
    table = bc.table("abs(1/(x - a)) > 2", "x", vary="a=4")
    assert table.to_json()["rows"] == [["4", "(3.5, 4) or (4, 4.5)"]]
    assert r"$(3.5,\, 4) \cup (4,\, 4.5)$" in table.to_latex()
    table = bc.table("x^2 + 3*x + c <= 0", "x", vary="c=2,1", reals="x", digits=2)
    # The roots at c = 1 are (-3 ± sqrt(5))/2, or -2.618 and -0.382, and the ends move inward.
    assert [row[1] for row in table.to_json()["rows"]] == ["[-2, -1]", "[-2.6, -0.39]"]
    assert str(bc.table("x^2 + 1 > 0", "x", real="x")).splitlines()[1].strip() == "(-∞, ∞)"


def test_the_ends_of_a_narrow_range_do_not_pass_each_other():
    table = bc.table("abs(x - 1.2345) <= 0.00001", "x", digits=2)
    assert table.to_json()["rows"] == [["[1.23449, 1.23451]"]]


def test_confidence_limits_round_outward_and_reach_the_edge():
    """Clopper and Pearson's 95% limits for 7 of 20 are 0.15391 and 0.59219 (SciPy's beta.ppf)."""
    upper = bc.table("binomial_cdf(k, 20, p) <= 0.025", "p", vary="k=7", digits=3)
    lower = bc.table("1 - binomial_cdf(k - 1, 20, p) <= 0.025", "p", vary="k=7", digits=3)
    assert [table.to_json()["rows"][0][1] for table in (lower, upper)] == ["0.153", "0.593"]
    assert bc.table("langford2005.test_set", "p", vary="k=10", m=10, delta=0.05).rows == [[10, 1]]


def test_a_cell_outside_the_hypotheses_says_so():
    table = bc.table("m >= n(n + 1)", "m", vary="n=1,3", where="n >= 2")
    assert table.rows == [[1, None], [3, 12]]
    assert "n ≥ 2" in table.notes[0]


def test_short_formulas_head_their_own_columns():
    latex = bc.table(["log(1/m)", "1/m"], vary="m=1,2").to_latex(bare=True)
    assert r"$m$ & $\log(1/m)$ & $\frac{1}{m}$ \\" in latex
