"""pdflatex is the judge: the `pdflatex` fixture fails on any error or overfull box."""

import shutil
import subprocess
import sys

import pytest

import boundcalc as bc
from boundcalc._document.latex_words import latex_text
from boundcalc._report.bibtex import bibtex
from boundcalc.theorems import CATALOG

NETWORK = {"family": "threshold", "d": 10, "l": 6, "k": 3}
AWKWARD = 'two_layer & 95% \\input{x} #1 $ ~^ [a] <b> "c" ε é ß ≥ x² 😀 中文 \x07'
LONG_SUM = "+".join(f"log(1 + a^{power})" for power in range(2, 14))


def in_document(body, packages="amsmath,amssymb,booktabs,graphicx", preamble=""):
    return (
        rf"\documentclass{{article}}\usepackage{{{packages}}}{preamble}"
        f"\\begin{{document}}\n{body}\n\\end{{document}}"
    )


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed (Debian: poppler-utils)")
    return subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def tables():
    return [
        bc.table(["thm12", "cor13", "thm14"], "m", vary="n=1,21", eps=0.01, delta=0.01, **NETWORK),
        bc.table("thm1", vary=["m=1..1e8:log=5", "d=10,1000"], delta=0.05, caption=AWKWARD),
        bc.table("thm8", "n,m", vary=["B=1,5", "eps=0.5,0.1,1e-9"], d=10, l=6, k=3, delta=0.05),
        bc.table("x*y", vary=["x=1..70", "y=1e6..1e7:lin=12"], label=AWKWARD),
        bc.table("x/y", vary=["x=1/3,pi,3^200", "y=0,7,3^200"], long=True, digits=80),
        bc.table(["x", "-x", "exp(x)"], vary="x=1000", headings=[AWKWARD, "W" * 120, "😀" * 20]),
        bc.table(["x", "2*x"], x=1, headings=["*", "[1]"], caption="W" * 300 + " word" * 130),
        bc.table(f"m >= max(b, {LONG_SUM})", "m", vary="a=1,2", b=f"sqrt({LONG_SUM})"),
        bc.table(
            "thm4", "m", vary=f"logC_n=1,{LONG_SUM}".replace("a", "r"), n=3, eps=0.1, delta=0.1
        ),
        bc.table(["thm12", "m >= n^2"], formulas=True, **NETWORK),
        bc.table(CATALOG, formulas=True),
    ]


@pytest.mark.parametrize("width", [345, 230])
def test_wide_long_and_awkward_tables_fit_the_page(tables, width, pdflatex):
    body = "\n".join(table.to_latex(width=width) for table in tables)
    pdf = pdflatex(in_document(body, preamble=rf"\setlength{{\textwidth}}{{{width}pt}}"))
    assert "Float too large" not in pdf.with_suffix(".log").read_text(errors="replace")


def test_tables_of_every_length_fit_the_page(pdflatex):
    tables = (
        bc.table("thm14", "m", vary=f"n=1..{rows}", d_H="20 + 0*n", eps=0.01, delta=0.01)
        for rows in range(24, 44, 2)
    )
    pdf = pdflatex(in_document("\\clearpage\n".join(table.to_latex() for table in tables)))
    assert "Float too large" not in pdf.with_suffix(".log").read_text(errors="replace")


def test_panels_lose_no_cell_and_count_as_one_table(tables, pdflatex):
    printed = text_of(pdflatex(in_document(tables[3].to_latex() + tables[0].to_latex())))
    assert {f"{cell:,}" for row in tables[3].rows for cell in row} <= set(printed.split())
    assert [f"Table {number}:" in printed for number in (1, 2, 3)] == [True, True, False]


@pytest.mark.parametrize(("index", "width"), [(1, 345), (3, 600), (9, 345)])
def test_a_standalone_table_loads_what_it_needs(tables, index, width, pdflatex):
    assert pdflatex(tables[index].to_latex(standalone=True, width=width)).exists()


def test_an_ordinary_table_needs_only_booktabs_and_takes_a_label(pdflatex):
    table = bc.table(
        "cor13", "m", vary="n=1,5", d_H="20 + 0*n", eps=0.1, delta=0.05, label="tab:my_sizes"
    )
    pdf = pdflatex(in_document(table.to_latex(), "booktabs"))
    assert r"\newlabel{tab:my_sizes}{{1}" in pdf.with_suffix(".aux").read_text()


def test_a_caption_is_printed_as_typed(pdflatex):
    table = bc.table("x", x=1, caption=r"layer & 95% \input{x} #1 ≥ 😀")
    printed = text_of(pdflatex(table.to_latex(standalone=True)))
    assert r"layer & 95% \input{x} #1 ≥ [U+1F600]" in printed


def test_what_tex_cannot_hold_is_refused():
    with pytest.raises(bc.errors.LimitError, match="too long for TeX"):
        bc.table("log(x)", vary="x=3^10000").to_latex()


def test_decimal_points_line_up():
    latex = bc.table("x/8", vary="x=1,4,80").to_latex()
    assert all(cell in latex for cell in ("$0.125$", r"$0.5\phantom{00}$", r"$10\phantom{.000}$"))


def test_every_kind_of_character_compiles(pdflatex):
    codes = [*range(0x2600), *range(0x2600, sys.maxunicode, 997), *range(0xFB00, 0xFB07)]
    spelled = {latex for code in codes if "U+" not in (latex := latex_text(f"a{chr(code)}"))}
    assert all(latex.isascii() for latex in spelled)
    assert pdflatex(in_document("\\raggedright " + " ".join(sorted(spelled)), "booktabs")).exists()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("e\u0301 é", r"{\'{e}} {\'{e}}"),
        ("ε ≥ 1", r"\ensuremath{\varepsilon} \ensuremath{\ge} 1"),
        ("R\u0302 ≠", r"{\^{R}} \ensuremath{\ne}"),
        ("ﬁx²", r"fix\textsuperscript{2}"),
    ],
)
def test_unicode_is_spelled_in_latex(text, latex):
    assert latex_text(text) == latex


def test_bibtex_reads_every_entry(pdflatex, tmp_path):
    odd = bc.Paper("odd", ("Paul Erdős", "Å & Co"), "95% of {PAC ε_1", 2020)
    entries = bc.table(CATALOG, formulas=True).to_bibtex() + bibtex([odd])
    (tmp_path / "all.bib").write_text(entries)
    document = in_document(r"\sloppy\nocite{*}\bibliographystyle{plain}\bibliography{all}")
    pdflatex(document)
    run = subprocess.run(["bibtex", "document"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "Warning" in run.stdout) == (0, False), run.stdout
    assert (tmp_path / "document.bbl").read_text().count(r"\bibitem") == entries.count("@")
    pdflatex(document)


@pytest.fixture(scope="module")
def sampled():
    return bc.sim.uniform_samples(d_H=[2, 4], n=2, eps=0.3, delta=0.2, trials=100)


@pytest.mark.parametrize("options", [{}, {"two_column": True, "font_size": "footnotesize"}])
def test_every_table_compiles_in_two_columns_asked_or_not(tables, sampled, options, pdflatex):
    body = "\n\\clearpage\n".join(table.to_latex(**options) for table in [*tables[:5], sampled])
    pdf = pdflatex(in_document(body).replace("{article}", "[twocolumn]{article}"))
    assert "Float too large" not in pdf.with_suffix(".log").read_text(errors="replace")


def test_only_a_wide_table_spans_both_columns(tables):
    assert r"\begin{table*}" in tables[0].to_latex(two_column=True)
    assert r"\begin{table}" in bc.table("x", vary="x=1,2").to_latex(two_column=True)


def test_a_thousand_rows_are_all_printed(pdflatex):
    printed = text_of(pdflatex(bc.table("2*x", vary="x=1..1000").to_latex(standalone=True)))
    assert {f"{2 * x:,}" for x in range(1, 1001)} <= set(printed.split())


@pytest.mark.parametrize("options", [{"bare": True}, {"notes": False}])
def test_an_empty_cell_and_a_refuted_figure_keep_their_reasons(options, pdflatex):
    table = bc.table(
        "thm14", "m", vary="eps=0.01,0.5", n=2, d_H=20, delta=0.01, printed=True, **options
    )
    latex = table.to_latex()
    printed = " ".join(text_of(pdflatex(in_document(f"\\noindent{latex}"))).split())
    assert "does not apply" in printed
    assert "Refuted as printed" in printed
    assert "probability" not in printed
    assert (r"\begin{table}" in latex) != ("bare" in options)


def test_a_bare_tabular_goes_into_the_authors_own_float(tables, tmp_path, pdflatex):
    tables[0].save(tmp_path / "cells.tex", bare=True, font_size="small")
    float_ = r"\begin{table}\centering\input{cells}\caption{Mine}\end{table}"
    assert "1,190,933,226" in text_of(pdflatex(in_document(float_)))


def test_notes_take_a_few_lines(tables, pdflatex):
    printed = text_of(pdflatex(tables[0].to_latex(standalone=True)))
    assert len(printed[printed.index("Each figure") :].strip().splitlines()) <= 4


def test_captions_and_headings_take_mathematics():
    latex = bc.table("x", x=1, caption=r"At $\delta \le 10^{-3}$", headings="$x_1^2$").to_latex()
    assert r"\caption{At $\delta \le 10^{-3}$." in latex
    assert "$x_1^2$" in latex


@pytest.mark.parametrize(
    ("command", "figure"),
    [
        # Theorem 12's figure is the one in the release's README; the others are by hand.
        ("plan --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05", "809,234"),
        ("plan 'm >= 6000/n' --frontier --max-tasks 3", "3,000"),
        ("plan 'm >= 1e4/n^2' --task-cost 3", "348"),
        ("sim growth d=1 l=1 k=1 n=1 m=3", "6"),
    ],
)
def test_plans_and_simulations_are_tables_too(cli, command, figure, tmp_path, pdflatex):
    assert (
        cli(f"{command} -o {tmp_path}/a.tex --two-column --standalone --caption Mine").status == 0
    )
    printed = text_of(pdflatex((tmp_path / "a.tex").read_text()))
    assert "Table 1: Mine" in printed
    assert figure in printed.split()
