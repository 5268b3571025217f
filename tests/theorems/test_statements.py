"""The catalog against the paper: each formula is typed here again, in plain floating point."""

import dataclasses
import re
from math import comb, e, exp, log, log2, sqrt

import pytest
import sympy

import boundcalc as bc
from boundcalc.errors import InputError
from boundcalc.theorems import CATALOG

EPS, DELTA, ALPHA, NU, N, M = 0.01, 0.002, 0.3, 0.7, 5, 40
W = 6 * 11 + 3 * 7
B_SQUARED = 2 * (5 * 3 / 4) * (1 + 5 * 6 / 4)
RATE = ALPHA * (1 - ALPHA) * EPS
SCALE = ALPHA**2 * NU
CONFIDENCE = log(1 / (8 * DELTA * (1 - 2 * DELTA)))
VALUES = {
    "eps": EPS, "delta": DELTA, "alpha": ALPHA, "nu": NU, "n": N, "m": M,
    "d": 10, "l": 6, "k": 3, "B": 5, "d_H": 4, "eps1": 0.004, "d_upper": 17, "d_lower": 2,
    "logC": "log(1/r)", "logC_n": "n*log(1/r)", "logC_star": "2*log(1/r)", "logPi": "n*log(m)",
    "logC_G": "log(1/r)", "logC_F": "2*log(1/r)", "W_O": 4, "W_R": 87, "a": 3, "b": 10,
}  # fmt: skip

PRINTED = [
    ("thm1", "d m delta", [sqrt(32 / M * (10 * log(2 * e * M / 10) + log(4 / DELTA)))]),
    (
        "thm2",
        "eps delta n logC_n logC_star",
        [
            256 / EPS**2 * log(8 * (32 / EPS) ** 2 / DELTA),
            256 / (N * EPS**2) * log(8 * (32 / EPS) ** N / DELTA),
        ],
    ),
    ("thm3", "eps delta logC", [64 / EPS**2 * log(4 * 16 / EPS / DELTA)]),
    ("thm4", "eps delta n logC_n", [64 / (N * EPS**2) * log(4 * (16 / EPS) ** N / DELTA)]),
    ("lem5", "eps n logC_n", [(1 / EPS) ** N, 1 / EPS]),
    ("thm6", "eps eps1 n logC_G logC_F", [0.004**-N * 0.006**-2, EPS**-2]),
    (
        "thm7",
        "eps n d l k B",
        [2 * (4 * N + W) * log(4 * e * B_SQUARED / EPS), 2 * W * log(2 * e * B_SQUARED / EPS)],
    ),
    ("lem9", "d m", [(e * M / 10) ** 10, sum(comb(M, i) for i in range(11))]),
    ("lem10", "n d_upper d_lower", [3, 2.5, 2]),
    ("lem11", "n m d_H", [(e * M / 4) ** (4 * N)]),
    ("thm12", "n m eps logPi", [4 * (2 * M) ** N * exp(-(EPS**2) * N * M / 64)]),
    ("cor13", "n eps delta d_H", [88 / EPS**2 * (8 * log(22 / EPS) + log(4 / DELTA) / N)]),
    ("eq49", "n m eps delta d_H", [64 / EPS**2 * (4 * log(2 * e * M / 4) + log(4 / DELTA) / N)]),
    ("thm14", "n eps delta d_H", [(4 / 616 + (1 - EPS**2) / N * CONFIDENCE) / EPS**2]),
    ("thm15", "n d l k", [2 * (W / N + 4) * log2(20 * e)]),
    ("thm16", "n d l k", [(W // (2 * N) + 4) / 2]),
    ("eq51", "n m d l k", [(e * M * N * 10 / (W + 4 * N)) ** (W + 4 * N)]),
    ("thm18", "n m alpha nu logC_n", [4 * (8 / ALPHA / NU) ** N * exp(-SCALE * N * M / 8)]),
    (
        "cor19",
        "n alpha nu delta logC_n",
        [8 / (SCALE * N) * log(4 * (8 / ALPHA / NU) ** N / DELTA)],
    ),
    (
        "thm26",
        "n alpha nu delta logC_n logC_star",
        [
            32 / SCALE * log(8 * (16 / ALPHA / NU) ** 2 / DELTA),
            32 / (SCALE * N) * log(8 * (16 / ALPHA / NU) ** N / DELTA),
        ],
    ),
    (
        "cor27",
        "n alpha eps delta logC_n logC_star",
        [
            32 / RATE * log(8 * (16 / (1 - ALPHA) / EPS) ** 2 / DELTA),
            32 / (RATE * N) * log(8 * (16 / (1 - ALPHA) / EPS) ** N / DELTA),
        ],
    ),
    ("baxter1996.law", "n a b", [5]),
    ("baxter1996.gain", "n W_O W_R", [91 / (4 + 87 / N)]),
]
REPAIRED = [
    ("lem11", "n m d_H", [sum(comb(N * M, i) for i in range(9 * 4 + 4 + 1))]),
    ("eq49", "n m eps delta d_H", [64 / EPS**2 * (9 * log(2 * e * M / 9) + log(4 / DELTA) / N)]),
    ("thm14", "n eps delta d_H", [max(4 / 308, (1 - 4 * EPS**2) * CONFIDENCE / (4 * N)) / EPS**2]),
]


@pytest.mark.parametrize(
    ("result", "names", "expected", "repaired"),
    [(*row, False) for row in PRINTED] + [(*row, True) for row in REPAIRED],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_bounds_match_the_paper(result, names, expected, repaired):
    found = bc.evaluate(
        result,
        {name: VALUES[name] for name in names.split()},
        repaired=repaired,
        printed=not repaired,
    )
    assert [float(value) for value in found.values.values()] == pytest.approx(expected, rel=1e-11)


def test_the_repair_of_corollary_13_acts_only_at_dimension_zero():
    def m(d_H, repaired):
        return bc.solve(
            "cor13",
            "m",
            n=732,
            eps=0.5,
            delta=0.5,
            d_H=d_H,
            repaired=repaired,
            printed=not repaired,
        )["m"]

    # 352 log 8 = 731.96, so the printed form is content with one example.
    assert m(0, False) == 1
    assert m(0, True) == m(1, True) == m(1, False)


def test_the_feature_family_composes_by_theorem_6():
    values = {name: VALUES[name] for name in ("eps", "delta", "n", "logC_G", "logC_F")}
    found = bc.evaluate("thm4", values, family="features", split=0.25)
    capacity = N * log(16 * 4 / EPS) + 2 * log(16 * 4 / 3 / EPS)
    assert float(found) == pytest.approx(64 / (N * EPS**2) * (log(4 / DELTA) + capacity))


def test_the_threshold_family_uses_theorem_16_in_a_lower_bound():
    values = {name: VALUES[name] for name in ("eps", "delta", "n", "d", "l", "k")}
    found = bc.evaluate("thm14", values, family="threshold", repaired=True, digits=15)
    expected = max(6 / 308, (1 - 4 * EPS**2) * CONFIDENCE / (4 * N)) / EPS**2
    assert float(found) == pytest.approx(expected)
    values["n"] = 1000
    assert float(bc.evaluate("thm14", values, family="threshold", repaired=True)) == (
        pytest.approx(2 / 308 / EPS**2)
    )


def test_the_finite_growth_function_counts_tuples_and_ignores_a_capacity():
    values = {"n": N, "m": M, "eps": EPS, "family": "finite"}
    found = bc.evaluate("thm12", spaces=10, size=3, **values)
    assert float(found) == pytest.approx(4 * 10 * 3**N * exp(-(EPS**2) * N * M / 64))
    with pytest.raises(InputError, match="does not use 'logC_n'"):
        bc.evaluate("thm12", logC_n="n*log(1/r)", spaces=10, size=3, **values)


def test_statements_are_immutable_sympy_expressions():
    theorem = CATALOG["thm4"]
    assert isinstance(theorem.requires[0].formula, sympy.GreaterThan)
    with pytest.raises(dataclasses.FrozenInstanceError):
        theorem.requires = ()


def test_every_reference_resolves_and_every_failure_has_an_erratum():
    for statement in CATALOG:
        for each in filter(None, (statement, statement.repaired)):
            assert [name for name in each.follows_from if name not in CATALOG] == []
        assert statement.status != "fails" or (statement.errata and statement.repaired), statement


def test_a_statement_of_ones_own():
    hoeffding = bc.Statement(
        "hoeffding",
        notation=[bc.Variable("delta", range="(0, 1)")],
        requires="m >= log(2/delta)/(2*eps^2)",
    )
    # log(40)/0.02 = 184.4
    assert bc.solve(hoeffding, "m", eps=0.1, delta=0.05)["m"] == 185
    with pytest.raises(InputError, match="two results are named"):
        CATALOG.extended([dataclasses.replace(hoeffding, id="Theorem 4")])


def test_every_statement_and_closed_form_compiles(pdflatex):
    statements = [each for s in CATALOG for each in (s, s.repaired) if each]
    forms = [bc.solve_symbolic("eq49", "m"), bc.solve_symbolic("thm2", "n,m")]
    body = [s.to_latex() for s in statements] + [rf"\[{form.latex}\]" for form in forms]
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert pdflatex("\n\n".join([preamble, *body, r"\end{document}"])).exists()


def test_no_formula_in_words_reaches_latex_as_ascii():
    forms = [form for s in CATALOG for form in (s, s.repaired) if form]
    lines = {line for form in forms for line in form.to_latex().splitlines()[2:]}
    words = (
        re.sub(r"\$[^$]*\$", "", line) for line in lines if not line.startswith((r"\[", r"\textbf"))
    )
    leak = re.compile(r"\\text(less|greater|ascii)|\\_|\{\[\}|\b(eps|delta|max)\b|[=+/*]")
    assert [text for text in words if leak.search(text)] == []
    assert r"at least $1 - \delta$" in CATALOG["thm8"].to_latex()
