"""Input at and past the limits, and garbage: a formula or a named error, never anything else."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcalc._formula.latex import to_latex
from boundcalc._formula.names import canonical_name
from boundcalc._formula.parser import parse
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import variables
from boundcalc.errors import FormulaError, LimitError

NESTINGS = [
    ("(", ")"),
    ("log(", ")"),
    (r"\left(", r"\right)"),
    (r"\frac{1}{", "}"),
    (r"\sqrt{", "}"),
    (r"\log ", ""),
    (r"\sqrt ", ""),
    (r"\lceil ", r"\rceil"),
    (r"\pi^{", "}"),
    (r"\pi(1+", ")"),
    ("√", ""),
    ("ε^", ""),
]


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(opener, closer):
    assert "x" in variables(parse(opener * 40 + "x" + closer * 40))
    for depth in (60, 19_000 // len(opener + closer), 20_000):
        with pytest.raises(LimitError, match="limit"):
            parse(opener * depth + "x" + closer * depth)


@pytest.mark.parametrize(
    "text",
    ["x^" * 5000 + "x", r"\hat" * 4000 + " x", "$" + "|" * 19_000, "$" + "{" * 19_000],
    ids=["powers", "accents", "bars", "braces"],
)
def test_nesting_without_brackets_is_refused(text):
    with pytest.raises(LimitError, match="nested"):
        parse(text)


def test_a_deep_sympy_expression_is_refused():
    deep = sympy.Symbol("x")
    for _ in range(200):
        deep = sympy.log(deep, evaluate=False)
    with pytest.raises(LimitError, match="nested"):
        read(deep)


def test_the_length_limit_is_exact():
    assert to_text(parse("x" + " " * 19_999)) == "x"
    with pytest.raises(LimitError, match="20,000 characters"):
        parse("x" + " " * 20_000)


@pytest.mark.parametrize("text", ["½" * 19_000, "$" + "x" * 19_000], ids=["halves", "letters"])
def test_the_length_limit_holds_for_the_reading_too(text):
    with pytest.raises(LimitError, match="20,000 characters"):
        parse(text)


def test_a_list_of_names_cannot_multiply_a_formula_past_the_limit():
    with pytest.raises(LimitError, match="20,000 characters"):
        parse("a," * 4000 + r"a \le " + "x+" * 4000 + "x")


PLAIN_BITS = """x y eps e pi 0 1 2.5 1e-3 1e999999999999 . , + - * / ^ ** ! ( ( ) ) < <= = != and
    log( max( sqrt( binomial( lambertw( C( _ | % [ ] { }""".split()  # noqa: SIM905
TYPESET_BITS = r"""\frac \sqrt \log \ln \max \binom \over \choose \left \right \big \{ \} { } { }
    \lceil \rceil \lvert \rvert \| \epsilon \hat ' \prime \mathcal \mathrm{W} \text{ \operatorname
    \le \in \infty \sum \sum_{i=0}^ \Pr \Pr(\mathrm{Bin}( \, \quad \\ & $ \ \begin{align} \label
    {,} _{ ^{ _{-1} \cal ε ² ₁ √ ⌈ ⌉ − ≥ ½ 𝑥 ℋ ̂ ٣ O""".split()  # noqa: SIM905


def soup(bits):
    return st.lists(st.sampled_from([*bits, " "]), max_size=9).map("".join)


@settings(max_examples=600)
@given(st.one_of(soup(PLAIN_BITS), soup(PLAIN_BITS + TYPESET_BITS), st.text(max_size=12)))
def test_garbage_gives_a_formula_or_a_named_error(text):
    assert isinstance(canonical_name(text), str)
    try:
        formula = parse(text)
    except (FormulaError, LimitError) as error:
        message = str(error)
    else:
        message = to_text(formula) + to_latex(formula)
    assert len(message.splitlines()) == 1
