"""A document as LaTeX that needs only standard packages, and never runs into the margin."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from boundcalc._document.blocks import (
    Aligned,
    Blank,
    Block,
    Display,
    Document,
    Rows,
    Section,
    Verbatim,
    present,
)
from boundcalc._document.latex_words import latex_text
from boundcalc._document.phrases import Phrase, Span, Text, words

_LONGEST_WORD = 20
_LETTERS_BETWEEN_BREAKS = 4
_LONGEST_SURELY_FITTING_FORMULA = 24
_LONGEST_UNWRAPPED_CELL = 24
_ROWS_IN_A_PIECE = 30
_TIGHT_SIGN = re.compile(r" (=|\\ensuremath\{\\to\}) ")
_BRACKETED_FRACTION = re.compile(r"\\left\(\\frac\{([\w\\ ]+)\}\{(\\?\w+)\}\\right\)")
_PACKAGES = {
    "amsmath": r"\\(operatorname|binom|boldsymbol|[lr][vV]ert|text\b|tag|begin\{(align|equation))",
    "amssymb": r"\\(mathbb|mathfrak|lesssim|gtrsim)\b",
    "booktabs": r"\\toprule",
    "graphicx": r"\\resizebox",
}


def as_latex(document: Document) -> str:
    headline = document.headline
    if isinstance(headline, Display):
        lines = list(_blocks([headline]))
    else:
        lines = [rf"\textbf{{{phrase_latex(headline)}}}\par"] if headline else []
    lines += _blocks(document.body)
    if notes := list(_blocks(document.notes)):
        lines += [r"\smallskip{\footnotesize", *notes, "}"]
    if any(r"\resizebox" in line for line in lines):
        # In a document without graphicx, a long formula keeps its size.
        lines.insert(0, r"\providecommand{\resizebox}[3]{\mbox{#3}}")
    return "\n".join([r"\begin{flushleft}", *lines, r"\end{flushleft}"])


def packages_for(latex: str) -> str:
    needed = [name for name, sign in _PACKAGES.items() if re.search(sign, latex)]
    return rf"\usepackage{{{','.join(needed)}}}" if needed else ""


def latex_page(body: str, geometry: str = "margin=2.5cm", two_column: bool = False) -> str:
    """A whole document around `body`, with the packages that it needs."""
    page = rf"\usepackage[{geometry}]{{geometry}}" if geometry else ""
    options = "[twocolumn]" if two_column else ""
    preamble = filter(None, [rf"\documentclass{options}{{article}}", packages_for(body), page])
    return "\n".join([*preamble, r"\begin{document}", body, r"\end{document}", ""])


def phrase_latex(text: Text) -> str:
    latex = "".join(map(_span, words(text).spans))
    # Neighbouring mathematics is one formula; $$ would open a display.
    return re.sub(r"(?<!\\)\$\$", " ", re.sub(" +", " ", latex)).strip()


def shrunk(latex: str, width: str) -> str:
    """At its natural size if that fits, and otherwise scaled to the width."""
    return rf"\resizebox{{\ifdim\width>{width}{width}\else\width\fi}}{{!}}{{{latex}}}"


def _span(span: Span) -> str:
    if span.latex is None:
        signed = span.plain.replace("<=", "≤").replace(">=", "≥")
        return _TIGHT_SIGN.sub(r"~\1~", " ".join(map(_breakable, signed.split(" "))))
    latex = slashed(span.latex)
    # TeX breaks a line at no point inside a bracket or a fraction, so a long one must shrink.
    is_long = any(map(_is_long, re.split(r" (?:[<>=]|\\le|\\ge) ", latex)))
    return shrunk(f"${latex}$", r"0.9\hsize") if is_long else f"${latex}$"


def slashed(latex: str) -> str:
    """For running text, where log(1/δ) can be read and a fraction within a fraction cannot."""
    return _BRACKETED_FRACTION.sub(r"(\1/\2)", latex)


def _is_long(latex: str) -> bool:
    return len(re.sub(r"\\[a-zA-Z]+|[{}_^ ]", "", latex)) > _LONGEST_SURELY_FITTING_FORMULA


def _breakable(word: str) -> str:
    latex = latex_text(word)
    if len(word) + 6 * latex.count("{[}U+") <= _LONGEST_WORD:
        return latex
    size = 1 if "{[}U+" in latex else _LETTERS_BETWEEN_BREAKS
    return r"\allowbreak{}".join(latex_text(word[i : i + size]) for i in range(0, len(word), size))


def _blocks(blocks: Iterable[Block], depth: int = 0) -> Iterator[str]:
    for block in present(blocks):
        match block:
            case Phrase():
                yield phrase_latex(block) + r"\par"
            case Display():
                yield _display(block)
            case Aligned():
                yield aligned_latex(block)
            case Rows():
                yield from _grid(block)
            case Section(title, body):
                if title and depth:
                    yield rf"\hspace*{{{depth - 1}em}}{phrase_latex(title)}\par"
                elif title:
                    yield rf"\smallskip\textbf{{{phrase_latex(title)}}}\par\nopagebreak"
                yield from _blocks(body, depth + bool(title))
            case Verbatim(text):
                for line in text.splitlines():
                    kept = r"\ ".join(map(_breakable, line.split(" ")))
                    yield rf"{{\small\ttfamily\strut {kept}\par}}"
            case Blank():
                yield r"\medskip"


def _in_maths(formula: Phrase) -> str:
    return " ".join(
        rf"\text{{{_span(span)}}}" if span.latex is None else span.latex for span in formula.spans
    )


def aligned_latex(block: Aligned) -> str:
    """A reason stands at the right of its formula, or under it where there is no room."""
    rows = []
    for word, formula, reason in block.grid():
        latex = _in_maths(formula)
        boxed = rf"$\displaystyle {latex}$"
        if r"\frac" in latex or _is_long(latex):
            latex = boxed = shrunk(boxed, r"\hsize" if reason else r"0.7\linewidth")
        if reason:
            why = rf"\hfill\penalty-5\hspace*{{1em plus 1fill}}{{\small {phrase_latex(reason)}}}"
            latex = rf"\parbox[t]{{\dimexpr\linewidth-6em}}{{\raggedleft {boxed}{why}}}"
        rows.append(rf"\text{{{phrase_latex(word)}}}\quad & {latex}")
    lines = [r"{\allowdisplaybreaks\begin{align*}", " \\\\[0.5ex]\n".join(rows), r"\end{align*}}"]
    return "\n".join(lines)


def _display(display: Display) -> str:
    formula = _in_maths(display.formula)
    if _is_long(formula):
        room = 0.98 - 0.12 * bool(display.tag) - 0.25 * bool(display.caption)
        formula = shrunk(rf"$\displaystyle {formula}$", rf"{room:.2f}\linewidth")
    if display.caption:
        caption = rf"\parbox{{0.23\linewidth}}{{\raggedright {phrase_latex(display.caption)}}}"
        tag = rf"\hfill {phrase_latex(display.tag)}" if display.tag else ""
        return rf"\smallskip{caption} $\displaystyle {formula}${tag}\par\smallskip"
    tag = rf" \tag*{{{phrase_latex(display.tag)}}}" if display.tag else ""
    return rf"\[ {formula}{tag} \]"


def _grid(rows: Rows) -> Iterator[str]:
    """Long grids are cut into pieces, between which a page or a column can end."""
    grid = rows.grid()
    lengths = [max(len(cell.plain) for cell in column) + 2 for column in zip(*grid, strict=True)]
    wide = sum(length for length in lengths if length > _LONGEST_UNWRAPPED_CELL)
    room = max(0.4, 0.95 - (sum(lengths) - wide) / 75)

    def row(cells: Sequence[Phrase]) -> str:
        texts = map(phrase_latex, cells)
        return "{}" + " & ".join(
            rf"\parbox[t]{{{room * length / wide:.2f}\linewidth}}{{\raggedright {text}\strut}}"
            if length > _LONGEST_UNWRAPPED_CELL
            else text
            for text, length in zip(texts, lengths, strict=True)
        )

    head = [row(grid.pop(0)) + r" \\ \midrule"] if rows.header else []
    sides = "".join(map(rows.side, range(len(lengths))))
    remaining = iter(grid)
    step = _ROWS_IN_A_PIECE // 2 if wide else _ROWS_IN_A_PIECE
    while piece := [row(cells) + r" \\" for cells in itertools.islice(remaining, step)]:
        lines = [r"\toprule", *head, *piece, r"\bottomrule"] if head else piece
        tabular = "\n".join([rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", *lines, r"\end{tabular}"])
        yield r"\smallskip" + shrunk(tabular, r"\linewidth") + r"\par\smallskip"
