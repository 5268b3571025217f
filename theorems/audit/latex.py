"""The audit as a LaTeX document."""

import re
from collections.abc import Iterator

from boundcalc._report.cells import latex_text
from boundcalc.theorems.audit.findings import COLUMNS, PROVENANCE, Audit, Entry

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,longtable}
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
_RELATIONS = {"<=": r"$\le$", ">=": r"$\ge$", "<": "$<$", ">": "$>$", "*": r"$\cdot$\allowbreak{}"}


def report(audit: Audit) -> str:
    lines = [_PREAMBLE, *(_text(line) + "\n" for line in (audit.headline, *audit.faults))]
    lines += [_text(PROVENANCE) + "\n", _text(_KEY)]
    for title, entries in audit.sections:
        lines += [rf"\subsection*{{{_text(title)}}}", *_table(entries)]
    lines.append(r"\section*{What was computed}")
    for entry in audit:
        lines.append(rf"\subsubsection*{{{_text(f'{entry.name}: {entry.title}')}}}")
        for form, finding in entry.forms:
            verdict = _text(f"{form}: {finding.status}, {finding.grounds}.")
            lines.append(rf"\emph{{{verdict}}} {_text(' '.join(finding.lines))}" + "\n")
    return "\n".join([*lines, r"\end{document}", ""])


def _table(entries: tuple[Entry, ...]) -> Iterator[str]:
    columns = "".join(rf">{{\raggedright\arraybackslash}}p{{{w}\linewidth}}" for w in _WIDTHS)
    yield rf"\begin{{longtable}}{{@{{}}{columns}@{{}}}}"
    yield rf"\toprule {' & '.join(COLUMNS)} \\ \midrule \endhead"
    yield r"\bottomrule \endfoot"
    yield from (" & ".join(map(_text, entry.row)) + r" \\" for entry in entries)
    yield r"\end{longtable}"


def _text(text: str) -> str:
    parts = re.split(r"(<=|>=|<|>|\*)", text)
    return "".join(_RELATIONS.get(part) or _spaced(part) for part in parts)


def _spaced(part: str) -> str:
    """`latex_text` trims its argument, but the spaces beside a sign must stay."""
    return " " * part.startswith(" ") + latex_text(part) + " " * part.endswith(" ")
