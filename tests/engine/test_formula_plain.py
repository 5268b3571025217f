"""The plain language, and formulas that arrive as Python objects."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

from boundcalc._formula.domain import domain
from boundcalc._formula.names import canonical_name
from boundcalc._formula.parser import parse
from boundcalc._formula.reading import assumed, read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Number, relations, substitute, variables
from boundcalc._numeric import evaluate, sign_of
from boundcalc.errors import AmbiguousFormulaError, FormulaError, InputError


@pytest.mark.parametrize("literal", ["0.1", ".5", "5.", "007", "1e-400", "2.5E+3", "0." + "3" * 60])
def test_a_literal_is_the_fraction_that_python_reads(literal):
    assert parse(literal) == Number(Fraction(literal))


def test_a_literal_may_be_longer_than_python_converts():
    assert parse("1" + "0" * 9000) == Number(10**9000)
    assert sign_of(parse("1e-1000000000")) == 1


@pytest.mark.parametrize(
    "number", [0.1, np.float64(0.1), np.float32(0.1), Decimal("0.1"), Fraction(1, 10)]
)
def test_a_python_number_is_the_decimal_that_was_typed(number):
    assert read(number) == Number(1, 10)
    assert read(-number) == Number(-1, 10)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), True, None, 1j, [1], sympy.oo])
def test_other_objects_are_refused(value):
    with pytest.raises(FormulaError):
        read(value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", -(2**2)),
        ("2^3^2", 2**3**2),
        ("2**-1*8", 4),
        ("24/4/2", 3),
        ("24/4*2", 12),
        ("7 - 2 - 1", 4),
        ("7 - -2", 9),
        ("2(3 + 4)(1 + 1)", 28),
        ("2*3!^2", 72),
        ("log(81, 3) + log2(8) + log10(100) + ln(e)", 10),
    ],
)
def test_precedence_is_that_of_school_arithmetic(text, expected):
    assert evaluate(parse(text)) == expected


def test_every_other_name_is_a_variable():
    names = ("N", "S", "E", "I", "O", "beta", "gamma", "lambda", "em", "kl", "oo", "x_1")
    assert variables(parse(" + ".join([*names, "e", "pi"]))) == names


def test_spellings_of_a_name_agree():
    assert {canonical_name(n) for n in ("eps", " epsilon", "varepsilon", "ε", "ϵ")} == {"eps"}
    assert variables(parse("epsilon_1 + eps_1 + m_epsilon + m_eps")) == ("eps_1", "m_eps")


def test_a_chain_is_its_links_in_order():
    links = relations(parse("0 < x <= 1 and y != 2"))
    assert [to_text(link) for link in links] == ["0 < x", "x <= 1", "y != 2"]


@pytest.mark.parametrize("text", ["x/x", "exp(log(x))", "sqrt(x)^2", "9^(9^9)", "x - x", "1/0"])
def test_nothing_is_simplified(text):
    assert to_text(parse(text)) == text


def test_substitution_is_simultaneous_and_does_not_evaluate():
    assert to_text(substitute(parse("x/y"), {"x": parse("y"), "y": parse("x + 1")})) == "y/(x + 1)"


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x^2 + 2^x + exp(x)", []),
        ("x/x", ["x != 0"]),
        ("1/log(x)", ["x > 0", "log(x) != 0"]),
        ("sqrt(x) + y^(-1/3)", ["x >= 0", "y > 0"]),
        ("x^y", ["x > 0 or x = 0 and y >= 0 or x < 0 and y = floor(y)"]),
        ("binomial(n, k)", ["n >= 0", "k >= 0"]),
        ("kl(p, q)", ["p >= 0", "q > 0", "p <= 1", "q < 1"]),
        ("binomial_sum(m, d)", ["m >= 0", "m = floor(m)", "d >= 0"]),
        ("lambertw(x, -1)", ["x >= -1/e", "x < 0"]),
    ],
)
def test_the_domain_is_that_of_real_analysis(text, conditions):
    assert [to_text(need.condition) for need in domain(parse(text))] == conditions


@pytest.mark.parametrize(
    ("text", "readings"),
    [("1/2n", r"1/\(2\*n\) or 1/2\*n"), ("e^ 2x", r"\^\(2\*x\) or \^2\*x"), ("64\nn", "a/b")],
)
def test_ambiguous_text_shows_both_readings(text, readings):
    with pytest.raises(AmbiguousFormulaError, match=readings):
        parse(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("(x + 1", "brackets"),
        ("x +", "ends too early"),
        ("sqr(x)", "Did you mean sqrt?"),
        ("n(k + 1)", "write n*(...)"),
        ("log + 1", "unexpected"),
        ("max(x)", "2 or more arguments"),
        ("1,000,000", "without commas"),
        ("max(10,000, x)", "without commas"),
        ("1 000", "operator is missing"),
        ("x > 0 for all x", "operator is missing"),
        ("5%", "5% is 0.05"),
        ("x => 1", "Write >="),
        ("e^{x}", "between $ signs"),
        ("x and y", "between two inequalities"),
        ("lambertw(x, 2)", "0 or -1"),
    ],
)
def test_an_error_names_the_cause(text, cause):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize("wrapper", ["{}", "${}$", "ε + {}"])
@pytest.mark.parametrize(
    "code",
    ["open('made', 'w')", "__import__('os').mkdir('made')", "x.__class__", "(lambda: 1)()"],
)
def test_text_is_never_run(code, wrapper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        parse(wrapper.format(code))
    assert list(tmp_path.iterdir()) == []


def test_a_sympy_expression_keeps_its_value_and_its_assumptions():
    m = sympy.Symbol("m", integer=True, positive=True)
    epsilon = sympy.Symbol("epsilon")
    source = sympy.Max(m, 3) * sympy.gamma(m) + 0.1 / epsilon
    assert evaluate(read(source), {"m": 5, "eps": Number(1, 20)}) == 5 * 24 + 2
    conditions, integers = assumed(source)
    assert ([to_text(c) for c in conditions], integers) == (["m > 0"], ["m"])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (sympy.zeta(sympy.Symbol("x")), "zeta"),
        (sympy.Symbol("e"), "Rename"),
        (sympy.true, "as text"),
    ],
)
def test_sympy_outside_the_language_is_refused(source, cause):
    with pytest.raises(FormulaError, match=cause):
        read(source)


@pytest.mark.parametrize("assumption", [{"even": True}, {"prime": True}, {"integer": False}])
def test_an_assumption_that_a_witness_could_break_is_refused(assumption):
    with pytest.raises(FormulaError, match="is not supported"):
        assumed(sympy.Symbol("k", **assumption) ** 2 >= 2 * sympy.Symbol("x"))
