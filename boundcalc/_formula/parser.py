"""From text to a formula: the choice of a reader, and the refusal of a reading in doubt."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from boundcalc._formula import language
from boundcalc._formula.language import MAX_LENGTH, Scope, is_latex, is_typeset
from boundcalc._formula.plain import read_plain
from boundcalc._formula.tree import Formula
from boundcalc.errors import AmbiguousFormulaError, FormulaError

# In a string that is not raw, \tau is a tab and "au". A tab may also indent, and a line may end.
_EATEN_BACKSLASH = re.compile(
    r"[\a\x08\f\v\r][A-Za-z]|(?<![\n\t])\t[A-Za-z]{2}|\t(au|anh?|heta|imes|ext|frac|ilde|ag|op?)\b"
    r"|(?<!\r)\n(u|eq?|abla|ot|otag|otin|onumber|icefrac|orm|ewline|[lg]eq)(?![A-Za-z])"
)
_AS_ON_A_PAGE = re.compile(
    rf"\||_\{{|(?<!\w)(?:{'|'.join(language.RESERVED)})\b(?!\s*+\()|\b(sin|cos|tan) ++(?!and\b)\w"
)
_THOUSANDS = re.compile(r"\d,0\d\d\b")
_EQUATION_NUMBER = re.compile(r"(?:\b\d++|\))\s++(\(\d{1,3}(?:\.\d{1,2})?\))\s*+$")
_STACKED = re.compile(r"[\w)](?<!\band)[^\S\n]*+\n\s*+(?!and\b)[\w(√]")


def parse(text: str, functions: Collection[str] = (), numbers: Collection[str] = ()) -> Formula:
    """Read an expression or a chain of relations.

    `functions` are symbolic, such as C(r). `numbers` have a value, and so are no functions.
    """
    return parse_together([text], functions, numbers)[0]


def parse_together(
    texts: Iterable[str], functions: Collection[str] = (), numbers: Collection[str] = ()
) -> list[Formula]:
    """Read texts that speak of the same letters, such as a claim and its hypotheses."""
    readings = [(text, *_reading(text, frozenset(functions))) for text in texts]
    known = {"pi", *numbers}.union(*(scope.alone for _, _, scope in readings))
    glyphs: dict[tuple[str, bool], str] = {}
    for text, _, scope in readings:
        for doubt in scope.doubts:
            if doubt.letter not in (known if doubt.yields_to_value else scope.alone):
                raise AmbiguousFormulaError(doubt.message)
        for letter in sorted(scope.called & known):
            raise AmbiguousFormulaError(
                f"{letter}(...) is ambiguous, as {letter} is a variable too: write {letter}*(...) "
                "for a product, or rename the variable."
            )
        # A plain name has no font, and so may stand for a typeset one of any.
        for name, glyph in scope.glyphs.items():
            if glyphs.setdefault((name, is_typeset(text)), glyph) != glyph:
                raise language.two_forms(name)
    return [formula for _, formula, _ in readings]


def as_read(text: str) -> Formula:
    """The reading of a text whose doubts have been settled."""
    return _reading(text, frozenset())[0]


@lru_cache(maxsize=2048)
def _reading(text: str, functions: frozenset[str]) -> tuple[Formula, Scope]:
    if len(text) > MAX_LENGTH:
        raise language.too_long()
    _refuse_misleading(text)
    scope = Scope(functions)
    try:
        if is_typeset(text) or _is_loosely_written(text):
            from boundcalc._formula.tex_statements import read_typeset

            formula = read_typeset(text, scope)
        else:
            formula = read_plain(text, scope)
    except RecursionError:
        raise language.too_deep() from None
    language.check_size(formula)
    language.check_places(formula)
    return formula, scope


def _is_loosely_written(text: str) -> bool:
    """Plain text with |t|, ln 80 or x_{t+1} is read as text copied from a page is."""
    return bool(_AS_ON_A_PAGE.search(text)) and text.count("{") == text.count("_{")


def _refuse_misleading(text: str) -> None:
    """Text that might parse, but not as it was meant."""
    if _EATEN_BACKSLASH.search(text):
        raise FormulaError(
            "a backslash has become a control character. In Python, write LaTeX as r'...', and in "
            "JSON double each backslash. After a true tab or line break, put a space."
        )
    if not text.replace("$", "").strip():
        raise FormulaError("the formula is empty. Write one such as 'm >= 100*log(m)'.")
    if _THOUSANDS.search(text):
        raise FormulaError("write numbers without commas, as in 1000000 or 0.005.")
    if not is_latex(text) and _STACKED.search(text):
        raise AmbiguousFormulaError(
            "a line break between two factors is ambiguous, as text copied from a PDF loses its "
            "fraction bars: write a*b or a/b."
        )
    if not is_typeset(text) and (label := _EQUATION_NUMBER.search(text)):
        raise language.equation_number(label[1])
