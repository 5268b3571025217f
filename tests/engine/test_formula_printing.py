"""What the printers write reads back to the same value, and the LaTeX compiles."""

import pickle

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from boundcalc._formula.latex import to_latex
from boundcalc._formula.reading import read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import variables
from boundcalc._numeric import evaluate
from boundcalc.errors import LimitError, UndecidedError, UndefinedError

NAMES = ["x", "i", "f", "O", "W_0", "eps", "d_H", "rate", "Lambda", "n_all"]
NAMES += ["log_size", "x_1_hat", "m_star", "k_prime"]
POINT = {name: read(f"{index + 2}/7") for index, name in enumerate(NAMES)} | {"i": 3}
NUMBERS = ["0", "1", "2", "10", "0.05", "(1/3)", "1e-7", "3e25", "e", "pi"]
FORMS = [
    *("({} + {})", "({} - {})", "({}*{})", "({}*{})", "({}/{})", "({}*{}/{})", "(-{})"),
    *("({}^2)", "({}^-1)", "({}^(2/3))", "(2^tanh({}))", "({}^i)", "sqrt({})", "log({})"),
    *("log2({})", "log({}, 3)", "exp(erf({}))", "abs({})", "floor({})", "ceil({})"),
    *("max({}, {})", "min({}, {}, {})", "factorial(tanh({}))", "binomial({}, 2)", "erfc({})"),
    *("kl(1/3, {})", "binomial_sum(i, {})", "binomial_cdf({}, 5, 1/3)", "lambertw({})"),
    *("sin(atan({}))", "Phi({})", "Phi_inv(Phi(tanh({})))", "gamma_fn(2 + cos({}))"),
    *("kl_inv(1/3, {})", "sum(i*{} + 1, i, 1, 3)", "product(j + {}, j, 0, 1)"),
    *("integral(t*{}, t, 0, 2)", "inf(t + 1/t + {}, t, 0, oo)"),
]


def filled(parts):
    return st.builds(str.format, st.sampled_from(FORMS), parts, parts, parts)


EXPRESSIONS = st.recursive(st.sampled_from(NAMES + NUMBERS), filled, max_leaves=20)


def outcome(formula):
    try:
        return str(evaluate(formula, POINT, figures=12))
    except (UndefinedError, LimitError, UndecidedError) as error:
        return type(error)


@pytest.mark.parametrize(
    "printer",
    [to_text, lambda f: to_text(f, decimals=True), lambda f: f"${to_latex(f)}$"],
    ids=["text", "decimals", "latex"],
)
@settings(max_examples=100)
@given(text=EXPRESSIONS)
@example(text="x^(1/2e30)")
@example(text="f*(x + 1) + rate*(x + 1) + O^2*(x + 1) + W_0*(x + 1)")
@example(text="1/(i*x)/(-d_H)")
@example(text="x*binomial_sum(i, 2)*lambertw(-1/4, -1)")
def test_a_printed_expression_reads_back(printer, text):
    formula = read(text)
    again = read(printer(formula), numbers=NAMES)
    assert set(variables(again)) == set(variables(formula))
    assert outcome(again) == outcome(formula)


@settings(max_examples=100)
@given(text=EXPRESSIONS)
def test_a_formula_comes_back_from_sympy_and_from_a_pickle(text):
    formula = read(text)
    assert pickle.loads(pickle.dumps(formula)) == formula
    assert outcome(read(to_sympy(formula))) == outcome(formula)


@pytest.mark.parametrize("text", ["0 < x <= 1 and y != 2", "factorial(n) = m >= C(r/2)"])
def test_a_printed_statement_reads_back(text):
    formula = read(text, functions=["C"])
    assert to_text(formula) == text
    assert read(to_latex(formula), functions=["C"]) == formula


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("16/eps^2", r"\frac{16}{\varepsilon^{2}}"),
        ("2*3^n", r"2 \cdot 3^{n}"),
        ("log2(d_H)", r"\log_{2}(d_{H})"),
        ("p_1_hat + kappa_prime + m_star", r"\hat{p}_{1} + \kappa' + m^{*}"),
        ("f*(x + 1)", r"f \cdot (x + 1)"),
    ],
)
def test_latex_is_written_as_a_paper_would(text, latex):
    assert to_latex(read(text)) == latex


def test_notation_replaces_a_name():
    formula = read("C(eps/2)", functions=["C"])
    assert to_latex(formula, {"C": r"\mathcal{C}(#1)"}) == r"\mathcal{C}(\frac{\varepsilon}{2})"


def test_every_form_compiles(pdflatex):
    texts = [form.format(name, "0.05", "1e-7") for form in FORMS for name in NAMES[-4:]]
    texts += [*NUMBERS, "a__b_ + k_prime_star^2 + lambda_eps + x2", "0 < x <= 1 and y != 2"]
    body = "\n\n".join(f"${to_latex(read(text))}$" for text in texts)
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    assert pdflatex(start + body + r"\end{document}").stat().st_size > 0
