"""The audit as a LaTeX document."""

import re
from collections.abc import Iterator

from boundcalc._document.latex_words import latex_text
from boundcalc._model import Statement
from boundcalc.theorems.audit.findings import COLUMNS, PROVENANCE, Audit, Entry

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\begin{document}
\raggedright
\section*{An audit of Baxter 2000, \emph{A Model of Inductive Bias Learning}}"""
_WIDTHS = (0.15, 0.16, 0.28, 0.30)
_KEY = (
    "proved: the prover's checker replayed a proof. derived: the derivation was replayed from the "
    "results named, in their repaired form where they have one. tested: true on finite models, "
    "which is no proof. witness: a counterexample computed in full. argued: a written argument, "
    "with its arithmetic certified. E1 to E11 are the entries of docs/errata.md."
)
_SIGNS = {
    **{sign: f"${sign}$" for sign in "<>"},
    **{name: f"$\\{name}$" for name in ("alpha", "beta", "delta", "kappa", "nu", "sigma")},
    "eps": r"$\varepsilon$",
    "Pi": r"$\Pi$",
    "<=": r"$\le$",
    ">=": r"$\ge$",
    "*": r"$\cdot$\allowbreak{}",
}
_MATHEMATICS = re.compile(r"([<>]=?|\*|(?<![\w.])[A-Za-z]\w*)")


def report(audit: Audit) -> str:
    lines = [_PREAMBLE, *(_text(line) + "\n" for line in (audit.headline, *audit.problems))]
    lines += [_text(PROVENANCE) + "\n", _text(_KEY)]
    for title, entries in audit.sections:
        lines += [rf"\subsection*{{{_text(title)}}}", *_table(entries)]
    lines.append(r"\section*{What was computed}")
    for entry in audit:
        lines += _details(entry)
    return "\n".join([*lines, r"\end{document}", ""])


def _table(entries: tuple[Entry, ...]) -> Iterator[str]:
    columns = "".join(rf">{{\raggedright\arraybackslash}}p{{{w}\linewidth}}" for w in _WIDTHS)
    yield rf"\begin{{longtable}}{{@{{}}{columns}@{{}}}}"
    yield rf"\toprule {' & '.join(COLUMNS)} \\ \midrule \endhead"
    yield r"\bottomrule \endfoot"
    yield from (" & ".join(map(_text, entry.row)) + r" \\" for entry in entries)
    yield r"\end{longtable}"


def _details(entry: Entry) -> Iterator[str]:
    yield rf"\subsubsection*{{{_text(f'{entry.statement.title} ({entry.id})')}}}"
    statements = (entry.statement, entry.statement.repaired)
    for statement, (form, finding) in zip(statements, entry.forms, strict=False):
        yield (statement or entry.statement).to_latex()
        yield from _chances(statement or entry.statement)
        verdict = _text(f"{form}: {finding.status}, {finding.grounds}.")
        yield rf"\emph{{{verdict}}} {_text(' '.join(finding.lines))}" + "\n"


def _chances(statement: Statement) -> Iterator[str]:
    """The catalog's own names for probabilities, which the paper writes out."""
    for name, variable in statement.variables.items():
        if name.startswith("Pr_"):
            yield _text(f"{name}(t): {variable.meaning}.") + "\n"


def _text(text: str) -> str:
    return "".join(map(_word, _MATHEMATICS.split(text)))


def _word(part: str) -> str:
    stem, _, subscript = part.partition("_")
    if stem.isalpha() and subscript.isalnum():
        return rf"{_word(stem)}$_\mathrm{{{subscript}}}$"
    # latex_text trims its argument, but the spaces between the words must stay.
    spaced = " " * part.startswith(" ") + latex_text(part) + " " * part.endswith(" ")
    return _SIGNS.get(part, spaced)
